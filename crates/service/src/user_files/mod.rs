//! Files of users: CSV, JSON Lines or a JSON array, as we and other products export them.

mod cells;
mod columns;
mod csv_rows;
mod decode;
pub mod export;
pub mod import;
mod json_rows;

use std::collections::BTreeSet;
use std::io::{BufRead, BufReader, Read};
use std::path::Path;

use auth_domain::json::Json;
use auth_domain::time::Timestamp;
use auth_domain::{Code, Error, Result};
pub use decode::{Decoded, Encoding};

/// Stops a quote or bracket that is never closed from taking the whole file into memory.
const MAX_ROW_BYTES: u64 = 4 * 1024 * 1024;
const LOOK_AHEAD_BYTES: u64 = 64 * 1024;

auth_domain::text_enum! {
    pub enum Format {
        Csv = "csv",
        JsonLines = "jsonl",
        Json = "json",
    }
}

impl Format {
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_ascii_lowercase().as_str() {
            "csv" | "tsv" => Some(Self::Csv),
            "jsonl" | "ndjson" => Some(Self::JsonLines),
            "json" => Some(Self::Json),
            _ => None,
        }
    }
}

pub struct Row {
    /// Where the row begins, from 1.
    pub line: u64,
    /// An `ImportedUser`, not yet validated.
    pub user: Result<Json>,
    /// The file has a column of old ids, and this row's is empty.
    pub lacks_subject: bool,
}

/// What a file held besides its rows.
#[derive(Debug, Default)]
pub struct Leftovers {
    pub unused_columns: BTreeSet<String>,
    pub lines_above_header: u64,
}

fn unreadable(problem: impl ToString) -> Error {
    Code::InvalidRequest.saying(problem.to_string())
}

/// Hands each row of a UTF-8 text to `take`. An error means that the rest cannot be read.
pub fn read_rows(
    mut text: impl Read,
    named: Option<Format>,
    now: Timestamp,
    take: &mut dyn FnMut(Row) -> Result<()>,
) -> Result<Leftovers> {
    let mut start = Vec::new();
    text.by_ref().take(LOOK_AHEAD_BYTES).read_to_end(&mut start).map_err(unreadable)?;
    let whole: &mut dyn BufRead = &mut BufReader::new(start.as_slice().chain(text));
    // Auth0 names its JSON Lines `.json`, so between the two the content decides.
    match start.trim_ascii_start().first().filter(|_| named != Some(Format::Csv)) {
        Some(b'[') => json_rows::read_array(whole, now, take),
        Some(b'{') => json_rows::read_lines(whole, now, take),
        None if named.is_some_and(|format| format != Format::Csv) => Ok(Leftovers::default()),
        Some(_) if named.is_some() => Err(unreadable("it is named as JSON, but does not begin with [ or {")),
        _ => csv_rows::read(&start, whole, now, take),
    }
}

#[cfg(test)]
mod tests;
