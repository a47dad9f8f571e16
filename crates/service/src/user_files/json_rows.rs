//! JSON Lines and JSON arrays, read a row at a time.

use std::cell::Cell;
use std::fmt;
use std::io::{self, BufRead, Read};

use auth_domain::Result;
use auth_domain::json::Json;
use auth_domain::time::Timestamp;
use serde::de::{self, Deserializer, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::columns::Columns;
use super::{Leftovers, MAX_ROW_BYTES, Row, unreadable};

/// Rows that each name their own members; most name the same as the row before.
struct Objects<'a> {
    now: Timestamp,
    columns: Option<Columns>,
    leftovers: Leftovers,
    take: &'a mut dyn FnMut(Row) -> Result<()>,
}

impl<'a> Objects<'a> {
    fn new(now: Timestamp, take: &'a mut dyn FnMut(Row) -> Result<()>) -> Self {
        Self { now, columns: None, leftovers: Leftovers::default(), take }
    }

    fn user(&mut self, text: &[u8]) -> Result<Json> {
        let Json::Object(members) = Json::parse(text)? else { return Err(unreadable("it is not a JSON object")) };
        let (names, values): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        let columns = match self.columns.take().filter(|columns| columns.headers == names) {
            Some(columns) => columns,
            None => {
                let columns = Columns::new(names)?;
                let room = 200_usize.saturating_sub(self.leftovers.unused_columns.len());
                self.leftovers.unused_columns.extend(columns.unused().take(room).map(|(_, name)| name.clone()));
                columns
            }
        };
        self.columns.insert(columns).user(values.into_iter(), self.now)
    }

    fn row(&mut self, line: u64, text: &[u8]) -> Result<()> {
        let user = self.user(text);
        let lacks_subject = self.columns.as_ref().is_some_and(|columns| columns.lacks_subject(&user));
        (self.take)(Row { line, user, lacks_subject })
    }
}

pub(super) fn read_lines(
    text: &mut dyn BufRead,
    now: Timestamp,
    take: &mut dyn FnMut(Row) -> Result<()>,
) -> Result<Leftovers> {
    let (mut objects, mut buffer) = (Objects::new(now, take), Vec::new());
    for line in 1.. {
        buffer.clear();
        match text.take(MAX_ROW_BYTES).read_until(b'\n', &mut buffer).map_err(unreadable)? as u64 {
            0 => break,
            MAX_ROW_BYTES => return Err(unreadable(format!("line {line} is longer than 4 MiB"))),
            _ if buffer.trim_ascii() == b"{" => {
                return Err(unreadable(format!(
                    "the object on line {line} spans several lines. Put each user on one line, or all of them in one array"
                )));
            }
            _ if buffer.trim_ascii().is_empty() => {}
            _ => objects.row(line, &buffer)?,
        }
    }
    Ok(objects.leftovers)
}

#[derive(Default)]
struct Position {
    line_ends: Cell<u64>,
    row_bytes: Cell<u64>,
}

/// The JSON reader takes a byte at a time, so this count is exactly where it stands.
struct Counting<'a>(&'a mut dyn BufRead, &'a Position);

impl Read for Counting<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let count = self.0.read(buffer)?;
        self.1.line_ends.update(|ends| ends + buffer[..count].iter().filter(|&&byte| byte == b'\n').count() as u64);
        self.1.row_bytes.update(|bytes| bytes + count as u64);
        if self.1.row_bytes.get() > MAX_ROW_BYTES {
            Err(io::Error::other("a row is longer than 4 MiB"))
        } else {
            Ok(count)
        }
    }
}

struct Array<'a>(Objects<'a>, &'a Position);

impl<'de> Visitor<'de> for Array<'_> {
    type Value = Leftovers;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an array of users")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Leftovers, A::Error> {
        while let Some(item) = items.next_element::<Box<RawValue>>()? {
            self.1.row_bytes.set(0);
            let line = self.1.line_ends.get() + 1 - item.get().matches('\n').count() as u64;
            self.0.row(line, item.get().as_bytes()).map_err(de::Error::custom)?;
        }
        Ok(self.0.leftovers)
    }
}

pub(super) fn read_array(
    text: &mut dyn BufRead,
    now: Timestamp,
    take: &mut dyn FnMut(Row) -> Result<()>,
) -> Result<Leftovers> {
    let position = Position::default();
    let mut json = serde_json::Deserializer::from_reader(Counting(text, &position));
    let read = json.deserialize_seq(Array(Objects::new(now, take), &position));
    read.and_then(|leftovers| json.end().map(|()| leftovers))
        .map_err(|error| unreadable(format!("the JSON array cannot be read: {error}")))
}
