//! The log: one JSON object per line on standard error. Lines gather in a buffer that a thread
//! writes out, so a request pays for no system call and a stalled reader stalls no request.

use std::fmt::{self, Write as _};
use std::io::Write as _;
use std::time::Duration;

use auth_domain::time::Clock;
use parking_lot::{Condvar, Mutex};
use tracing::field::{Field, Visit};
use tracing::level_filters::LevelFilter;
use tracing::{Event, Level, Metadata, Subscriber, span};

const GATHER_FOR: Duration = Duration::from_millis(20);
const MAX_BUFFERED_BYTES: usize = 4 * 1024 * 1024;

struct Buffer {
    lines: Vec<u8>,
    dropped: u64,
}

static BUFFER: Mutex<Buffer> = Mutex::new(Buffer { lines: Vec::new(), dropped: 0 });
static FILLED: Condvar = Condvar::new();

pub(crate) fn start(level: Level) {
    if tracing::subscriber::set_global_default(JsonLines { level, clock: Clock::default() }).is_err() {
        return;
    }
    std::panic::set_hook(Box::new(|panic| tracing::error!(reason = %panic, "panic")));
    std::thread::spawn(|| {
        loop {
            FILLED.wait_while(&mut BUFFER.lock(), |buffer| buffer.lines.is_empty());
            std::thread::sleep(GATHER_FOR);
            flush();
        }
    });
}

pub(crate) fn flush() {
    let mut stderr = std::io::stderr().lock();
    let Buffer { lines, dropped } = std::mem::replace(&mut *BUFFER.lock(), Buffer { lines: Vec::new(), dropped: 0 });
    // With standard error gone there is nowhere left to complain.
    let _ = stderr.write_all(&lines);
    if dropped > 0 {
        tracing::warn!(dropped, "log lines were dropped, because standard error was not read fast enough");
    }
}

struct JsonLines {
    level: Level,
    clock: Clock,
}

impl Subscriber for JsonLines {
    /// Libraries are left out: some of them log the credentials that they handle.
    fn enabled(&self, metadata: &Metadata<'_>) -> bool {
        metadata.is_event() && *metadata.level() <= self.level && metadata.target().starts_with("auth_")
    }

    fn max_level_hint(&self) -> Option<LevelFilter> {
        Some(self.level.into())
    }

    fn event(&self, event: &Event<'_>) {
        let mut line = Line { json: Vec::with_capacity(384), text: String::new() };
        let _ = write!(line.json, r#"{{"time":"{}","level":"{}""#, self.clock.now(), event.metadata().level());
        event.record(&mut line);
        line.json.extend(b"}\n");

        let mut buffer = BUFFER.lock();
        if buffer.lines.len() < MAX_BUFFERED_BYTES {
            buffer.lines.extend(line.json);
            FILLED.notify_one();
        } else {
            buffer.dropped += 1;
        }
    }

    fn new_span(&self, _: &span::Attributes<'_>) -> span::Id {
        span::Id::from_u64(1)
    }

    fn record(&self, _: &span::Id, _: &span::Record<'_>) {}

    fn record_follows_from(&self, _: &span::Id, _: &span::Id) {}

    fn enter(&self, _: &span::Id) {}

    fn exit(&self, _: &span::Id) {}
}

struct Line {
    json: Vec<u8>,
    text: String,
}

fn member(json: &mut Vec<u8>, field: &Field, value: &(impl serde::Serialize + ?Sized)) {
    [",\"", field.name(), "\":"].iter().for_each(|part| json.extend(part.as_bytes()));
    // Text and numbers always serialise, and a vector takes any write.
    let _ = serde_json::to_writer(json, value);
}

impl Visit for Line {
    fn record_str(&mut self, field: &Field, value: &str) {
        member(&mut self.json, field, value);
    }

    fn record_i64(&mut self, field: &Field, value: i64) {
        member(&mut self.json, field, &value);
    }

    fn record_u64(&mut self, field: &Field, value: u64) {
        member(&mut self.json, field, &value);
    }

    fn record_debug(&mut self, field: &Field, value: &dyn fmt::Debug) {
        self.text.clear();
        let _ = write!(self.text, "{value:?}");
        member(&mut self.json, field, &self.text);
    }
}
