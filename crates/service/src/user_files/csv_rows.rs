//! CSV as spreadsheets save it: any common delimiter, a title above the header, and empty rows.

use std::cmp::Reverse;
use std::io::{self, BufRead, Read};

use auth_domain::json::Json;
use auth_domain::time::Timestamp;
use auth_domain::{Error, Result};
use csv::{Reader, ReaderBuilder, StringRecord};

use super::columns::Columns;
use super::{Leftovers, MAX_ROW_BYTES, Row, cells, unreadable};

const DELIMITERS: [u8; 4] = *b",;\t|";
const PADDING_KEPT: usize = 100;
const HEADER_WITHIN_ROWS: usize = 30;

fn reader<R: Read>(delimiter: u8, text: R) -> Reader<R> {
    ReaderBuilder::new().delimiter(delimiter).has_headers(false).flexible(true).from_reader(text)
}

/// The delimiter and the row's index with which the most columns are known.
fn find_header(start: &[u8]) -> Option<(u8, usize)> {
    let candidates = DELIMITERS.into_iter().flat_map(|delimiter| {
        let rows = reader(delimiter, start).into_records().take(HEADER_WITHIN_ROWS).map_while(Result::ok).enumerate();
        rows.filter_map(move |(index, row)| {
            Some(((Reverse(Columns::recognized(row.iter())?), Reverse(row.len()), index), delimiter))
        })
    });
    candidates.min_by_key(|(rank, _)| *rank).map(|((.., index), delimiter)| (delimiter, index))
}

/// Hands over one line at a time, so that it knows on which line the CSV reader's last row ended.
/// The reader's own count is off after CRLF and after empty lines.
struct ByLine<'a> {
    text: &'a mut dyn BufRead,
    line: u64,
    last_byte: u8,
    /// The first line with anything on it, and the bytes, since the last row.
    row_start: Option<u64>,
    row_bytes: u64,
}

impl Read for ByLine<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let available = self.text.fill_buf()?;
        let line_end =
            available.iter().position(|byte| matches!(byte, b'\n' | b'\r')).map_or(available.len(), |at| at + 1);
        let count = (&available[..line_end]).read(buffer)?;
        self.text.consume(count);
        let Some((&first, &last)) = buffer[..count].first().zip(buffer[..count].last()) else { return Ok(0) };
        if self.last_byte == b'\n' || (self.last_byte == b'\r' && first != b'\n') {
            self.line += 1;
        }
        self.last_byte = last;
        if !matches!(first, b'\n' | b'\r') {
            self.row_start.get_or_insert(self.line);
        }
        self.row_bytes += count as u64;
        if self.row_bytes > MAX_ROW_BYTES {
            let line = self.row_start.unwrap_or(self.line);
            return Err(io::Error::other(format!(
                "the row on line {line} is longer than 4 MiB; is a quote there never closed?"
            )));
        }
        Ok(count)
    }
}

/// Reads the next row, and gives the line that it begins on.
fn next_row(rows: &mut Reader<ByLine<'_>>, row: &mut StringRecord) -> Result<Option<u64>> {
    let found = rows.read_record(row).map_err(unreadable)?;
    let source = rows.get_mut();
    source.row_bytes = 0;
    Ok(found.then(|| source.row_start.take().unwrap_or(source.line)))
}

pub(super) fn read(
    start: &[u8],
    text: &mut dyn BufRead,
    now: Timestamp,
    take: &mut dyn FnMut(Row) -> Result<()>,
) -> Result<Leftovers> {
    let (delimiter, rows_above) = find_header(start).ok_or_else(|| {
        unreadable(format!(
            "none of the first {HEADER_WITHIN_ROWS} rows is a header with a column of addresses, such as `email`"
        ))
    })?;
    let mut rows = reader(delimiter, ByLine { text, line: 1, last_byte: 0, row_start: None, row_bytes: 0 });
    let (mut row, mut leftovers) = (StringRecord::new(), Leftovers::default());
    for _ in 0..=rows_above {
        leftovers.lines_above_header = next_row(&mut rows, &mut row)?.unwrap_or(1) - 1;
    }
    // Spreadsheets pad a row with empty cells, up to thousands.
    let width = row.iter().rev().skip_while(|header| header.trim().is_empty()).count().max(row.len().min(PADDING_KEPT));
    let columns = Columns::new(row.iter().take(width).map(|header| header.trim().to_owned()).collect())?;
    let header = row.clone();
    let (nameless, named): (Vec<_>, Vec<_>) = columns.unused().partition(|(_, header)| header.is_empty());
    leftovers.unused_columns.extend(named.into_iter().map(|(_, header)| header.clone()));

    while let Some(line) = next_row(&mut rows, &mut row)? {
        // Exports that were joined end to end repeat their header.
        if row.iter().all(|cell| cell.trim().is_empty()) || row == header {
            continue;
        }
        let filled = nameless.iter().filter(|(index, _)| row.get(*index).is_some_and(|cell| !cell.trim().is_empty()));
        leftovers.unused_columns.extend(filled.map(|(index, _)| format!("column {}, which has no header", index + 1)));
        let user = user(&columns, &row, delimiter, now);
        take(Row { line, lacks_subject: columns.lacks_subject(&user), user })?;
    }
    Ok(leftovers)
}

fn user(columns: &Columns, row: &StringRecord, delimiter: u8, now: Timestamp) -> Result<Json> {
    let width = columns.headers.len();
    if row.iter().skip(width).any(|cell| !cell.trim().is_empty()) {
        return Err(unreadable(format!(
            "it has more cells than the header's {width}; a value that holds the delimiter needs quotes"
        )));
    }
    let looks_like_a_row = |line: &str| line.contains('@') && line.matches(char::from(delimiter)).count() + 1 >= width;
    if row.iter().any(|cell| cell.lines().skip(1).any(looks_like_a_row)) {
        return Err(unreadable(
            "a quote here is not closed, and has swallowed the rows after it; those are not imported",
        ));
    }
    let cell = |index: Option<usize>| index.and_then(|index| row.get(index)).unwrap_or_default().trim();
    if let Some(index) = columns.subject().filter(|&index| cells::looks_reformatted(cell(Some(index)))) {
        return Err(Error::invalid_field(
            format!("/{}", columns.headers[index]),
            cells::reformatted(cell(Some(index))),
        ));
    }
    let all_are_escaped = [columns.email(), columns.subject()].map(cell).into_iter().any(cells::is_escaped_needlessly);
    columns.user(row.iter().map(|cell| cells::unescape(cell, all_are_escaped)), now)
}
