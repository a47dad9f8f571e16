//! Cursor pagination. A cursor is the last item's sort key, so writes meanwhile shift nothing.

use auth_domain::id::Id;
use auth_domain::input::{self, Input, Opaque, Read};
use auth_domain::json::Json;
use auth_domain::{Error, Result, input_object};
use auth_store::Page;
use schemars::JsonSchema;
use serde::Serialize;
use serde_json::{Value, json};

const DEFAULT_LIMIT: usize = 50;
const MAX_LIMIT: usize = 200;

pub struct PageSize;

impl Input for PageSize {
    type Value = usize;

    fn read(json: &Json) -> Read<usize> {
        let size = input::string(json)?.parse().ok().filter(|size| (1..=MAX_LIMIT).contains(size));
        size.ok_or_else(|| format!("must be a whole number from 1 to {MAX_LIMIT}").into())
    }

    fn schema() -> Value {
        json!({ "type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT })
    }
}

input_object! {
    #[derive(Default)]
    pub struct Paging {
        /// How many items a page has at most.
        limit: Option<PageSize>,
        /// The `next_cursor` of the page before, with the same filters.
        cursor: Option<Opaque<400>>,
    }
}

#[derive(Debug, Serialize, JsonSchema)]
#[schemars(rename = "{T}List")]
pub struct Listing<T> {
    pub data: Vec<T>,
    /// Null on the last page.
    pub next_cursor: Option<String>,
}

impl<T> Listing<T> {
    pub fn whole(data: Vec<T>) -> Self {
        Self { data, next_cursor: None }
    }

    pub fn map<U>(self, convert: impl FnMut(T) -> U) -> Listing<U> {
        Listing { data: self.data.into_iter().map(convert).collect(), next_cursor: self.next_cursor }
    }
}

pub(crate) fn bad_cursor() -> Error {
    Error::invalid_field("/cursor", "must be a next_cursor of this list")
}

impl Paging {
    pub fn largest() -> Self {
        Self { limit: Some(MAX_LIMIT), cursor: None }
    }

    /// One more than the page holds, to learn whether another follows.
    pub(crate) fn rows_to_fetch(&self) -> i64 {
        self.limit.unwrap_or(DEFAULT_LIMIT) as i64 + 1
    }

    pub(crate) fn page<I: Id>(&self) -> Result<Page> {
        let after = self.cursor.as_deref().map(|cursor| I::parse(cursor).ok_or_else(bad_cursor)).transpose()?;
        Ok(Page { after: after.map(|id| *id.as_bytes()), limit: self.rows_to_fetch() })
    }

    pub(crate) fn listing<T, K: ToString>(&self, rows: Vec<T>, cursor_of: impl Fn(&T) -> K) -> Listing<T> {
        self.listing_of_some(rows, false, cursor_of)
    }

    /// With `cut_short`, more follow although these rows may not fill the page.
    pub(crate) fn listing_of_some<T, K: ToString>(
        &self,
        mut rows: Vec<T>,
        cut_short: bool,
        cursor_of: impl Fn(&T) -> K,
    ) -> Listing<T> {
        let limit = self.limit.unwrap_or(DEFAULT_LIMIT);
        let more = cut_short || rows.len() > limit;
        rows.truncate(limit);
        Listing { next_cursor: rows.last().filter(|_| more).map(|last| cursor_of(last).to_string()), data: rows }
    }
}
