//! A consistent, checked copy of the database, taken beside running writers.

use std::path::Path;

use auth_domain::{Error, Result};
use rusqlite::Connection;
use rusqlite::backup::{Backup, StepResult};

use super::statement::failure;

const PAGES_PER_STEP: i32 = 1024;

pub(super) fn write(source: &Connection, to: &Path, progress: &mut dyn FnMut(u64, u64)) -> Result<()> {
    // An open read transaction pins one version; without it each commit would restart the copy.
    source
        .execute_batch("BEGIN")
        .and_then(|()| source.query_one("SELECT count(*) FROM sqlite_schema", [], |_| Ok(())))
        .map_err(failure)?;
    let mut target = Connection::open(to).map_err(failure)?;
    let backup = Backup::new(source, &mut target).map_err(failure)?;
    loop {
        let step = backup.step(PAGES_PER_STEP).map_err(failure)?;
        let state = backup.progress();
        progress((state.pagecount - state.remaining).unsigned_abs().into(), state.pagecount.unsigned_abs().into());
        match step {
            StepResult::Done => break,
            StepResult::More => {}
            _ => return Err(Error::unavailable("the backup's file is locked")),
        }
    }
    drop(backup);
    let verdict: String = target.query_row("PRAGMA quick_check(1)", [], |row| row.get(0)).map_err(failure)?;
    if verdict != "ok" {
        return Err(Error::internal(format!("the copy is damaged: {verdict}")));
    }
    target.close().map_err(|(_, error)| failure(error))
}
