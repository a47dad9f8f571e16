//! Single values as spreadsheets and other products spell them.

use std::borrow::Cow;

use auth_domain::json::Json;
use auth_domain::time::Timestamp;

pub(super) type Read<T> = Result<T, String>;

/// How database exports write an empty cell.
fn is_null(cell: &str) -> bool {
    matches!(cell, "null" | "NULL" | "\\N")
}

fn needs_escape(value: &str) -> bool {
    value.starts_with(['=', '+', '-', '@', '＝', '＋', '－', '＠', '\t', '\r', '\''])
        || is_null(value)
        || looks_reformatted(value)
}

/// Where the list separator is a semicolon, a spreadsheet begins a new cell after each one, quoted or not.
fn needs_escape_after_semicolon(part: &str) -> bool {
    needs_escape(part.trim_start_matches([' ', '"']))
}

/// An apostrophe in front keeps a spreadsheet from running a cell as a formula.
pub(super) fn escape(value: &str) -> Cow<'_, str> {
    let value =
        with_later_parts(
            value,
            |part| if needs_escape_after_semicolon(part) { format!("'{part}") } else { part.to_owned() },
        );
    if needs_escape(&value) { format!("'{value}").into() } else { value }
}

fn with_later_parts(value: &str, change: impl Fn(&str) -> String) -> Cow<'_, str> {
    match value.split_once(';') {
        Some((first, rest)) => format!("{first};{}", rest.split(';').map(change).collect::<Vec<_>>().join(";")).into(),
        None => value.into(),
    }
}

/// Auth0 puts the apostrophe before every string, needed or not.
pub(super) fn is_escaped_needlessly(cell: &str) -> bool {
    cell.trim().strip_prefix('\'').is_some_and(|value| !needs_escape(value))
}

pub(super) fn unescape(cell: &str, all_are_escaped: bool) -> Json {
    let cell = cell.trim();
    if is_null(cell) {
        return Json::Null;
    }
    let value = cell.strip_prefix('\'').filter(|value| all_are_escaped || needs_escape(value)).unwrap_or(cell);
    let bare = |part: &str| {
        part.strip_prefix('\'').filter(|bare| needs_escape_after_semicolon(bare)).unwrap_or(part).to_owned()
    };
    Json::String(with_later_parts(value, bare).into_owned())
}

pub(super) fn is_blank(value: &Json) -> bool {
    matches!(value, Json::Null) || value.as_str().is_some_and(|text| text.trim().is_empty())
}

pub(super) fn text(value: &Json) -> Read<&str> {
    match value {
        Json::String(text) => Ok(text.trim()),
        Json::Number(digits) => Ok(digits.get()),
        _ => Err("must be text".to_owned()),
    }
}

/// As in `1001.0` or `1.23E+17`: what a spreadsheet makes of a numeric id.
pub(super) fn looks_reformatted(cell: &str) -> bool {
    let has_decimals = cell.split_once(['.', ',']).is_some_and(|(_, decimals)| matches!(decimals, "0" | "00"));
    (has_decimals || cell.contains("E+") || cell.contains("e+")) && cell.replace(',', ".").parse::<f64>().is_ok()
}

pub(super) fn reformatted(id: &str) -> String {
    format!("is {id}, a number that was reformatted on its way here. Export it again, and keep the column as text")
}

pub(super) fn subject(value: &Json) -> Read<&str> {
    match value {
        Json::Number(digits) if looks_reformatted(digits.get()) => Err(reformatted(digits.get())),
        _ => text(value),
    }
}

pub(super) fn flag(value: &Json) -> Read<bool> {
    if let Json::Bool(flag) = value {
        return Ok(*flag);
    }
    match text(value)?.to_lowercase().as_str() {
        "true" | "t" | "yes" | "y" | "1" | "はい" | "○" | "wahr" | "vrai" | "verdadero" => Ok(true),
        "false" | "f" | "no" | "n" | "0" | "いいえ" | "×" | "falsch" | "faux" | "falso" => Ok(false),
        other => Err(format!("must be true or false, not {other:.40}")),
    }
}

/// RFC 3339, Unix time, or a date that begins with its year. One without a zone is in UTC.
pub(super) fn time(value: &Json) -> Read<Timestamp> {
    const LATEST_IN_SECONDS: i64 = 99_999_999_999;
    let text = text(value)?;
    let unix = || match text.parse().ok().filter(|_| (9..=13).contains(&text.len()))? {
        seconds @ 0..=LATEST_IN_SECONDS => Some(Timestamp::from_seconds(seconds)),
        milliseconds => Some(Timestamp(milliseconds)).filter(|time| time.0 > 0),
    };
    let year_first = || {
        let (date, clock) = text.trim_end_matches(" UTC").split_once([' ', 'T']).unwrap_or((text, "0:00"));
        let parts: Vec<&str> = date.split(['-', '/', '.', '年', '月', '日']).filter(|part| !part.is_empty()).collect();
        let ([year, month, day], (hour, rest)) = (<[&str; 3]>::try_from(parts).ok()?, clock.split_once(':')?);
        let spelled = format!("{year}-{month:0>2}-{day:0>2}T{hour:0>2}:{rest}");
        Timestamp::parse(&spelled).or_else(|| Timestamp::parse(&format!("{spelled}Z"))).filter(|_| year.len() == 4)
    };
    Timestamp::parse(text)
        .or_else(unix)
        .or_else(year_first)
        .ok_or_else(|| format!("is {text:.40}, which is not a date that begins with its year. Write it as 2030-01-31 12:00, or remove the column"))
}

/// A JSON array, or names with commas, semicolons or bars between them.
pub(super) fn list(value: Json) -> Read<Json> {
    match value.as_str().map(str::trim) {
        Some(text) if text.starts_with('[') => structured(value),
        Some(text) => {
            let names = text.split([',', ';', '|', '、', '\n']).map(str::trim).filter(|name| !name.is_empty());
            Ok(Json::Array(names.map(|name| Json::String(name.to_owned())).collect()))
        }
        None => Ok(value),
    }
}

/// JSON, which a CSV cell holds as text.
pub(super) fn structured(value: Json) -> Read<Json> {
    match &value {
        Json::String(text) => Json::parse(text.as_bytes()).map_err(|error| format!("must be JSON. {error}")),
        _ => Ok(value),
    }
}
