## The console
