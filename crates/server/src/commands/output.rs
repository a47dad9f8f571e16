//! A command's result on standard output, and its progress on a terminal.

use std::io::{ErrorKind, Write};

use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use serde::Serialize;

use crate::failure::Outcome;

#[derive(Clone, Copy)]
pub(super) struct Output {
    pub json: bool,
}

impl Output {
    pub fn report(self, result: &impl Serialize, in_words: &str) -> Outcome {
        if self.json { print(&serde_json::to_string(result)?) } else { print(in_words) }
    }
}

/// A reader that has seen enough, such as `head`, is no failure.
pub(super) fn print(text: &str) -> Outcome {
    match writeln!(std::io::stdout(), "{text}") {
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error.into()),
        _ => Ok(()),
    }
}

/// It draws on standard error, if that is a terminal.
pub(super) fn progress_bar(label: &'static str) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} {wide_bar} {percent}% {eta}").expect("the template is valid");
    ProgressBar::no_length().with_style(style).with_message(label).with_finish(ProgressFinish::AndClear)
}

/// A bar that is told the work done and the work in all.
pub(super) fn progress(label: &'static str) -> impl FnMut(u64, u64) + Send {
    let bar = progress_bar(label);
    move |done, total| {
        bar.set_length(total);
        bar.set_position(done);
    }
}
