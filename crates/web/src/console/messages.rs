//! The API's English messages, put into the language of a page.

use auth_domain::locale::Locale;

use super::messages_ja::{MESSAGES, TERMS};

#[derive(Debug, Clone, PartialEq)]
pub(super) struct Message {
    pub text: String,
    /// English on any page when there is no translation.
    pub locale: Locale,
}

impl Message {
    pub fn new(locale: Locale, detail: &str) -> Self {
        Self::translated(locale, "", detail).unwrap_or_else(|| Self::english(detail.to_owned()))
    }

    /// Shown under the field, so it need not name it.
    pub fn about_field(locale: Locale, detail: &str) -> Self {
        let lacks_subject = detail.starts_with("must") || detail.starts_with("is ");
        Self::translated(locale, "", detail)
            .unwrap_or_else(|| Self::english(if lacks_subject { format!("This {detail}.") } else { detail.to_owned() }))
    }

    pub fn about_item(locale: Locale, item: &str, detail: &str) -> Self {
        Self::translated(locale, &format!("「{item}」："), detail)
            .unwrap_or_else(|| Self::english(format!("“{item}” {detail}.")))
    }

    /// The column's name is cut short, since every row of a file may repeat it.
    pub fn about_column(locale: Locale, pointer: &str, detail: &str) -> Self {
        match pointer.trim_start_matches('/') {
            "" => Self::new(locale, detail),
            column => Self::translated(locale, &format!("{column:.100}："), detail)
                .unwrap_or_else(|| Self::english(format!("{column:.100} {detail}"))),
        }
    }

    fn english(text: String) -> Self {
        Self { text, locale: Locale::English }
    }

    fn translated(locale: Locale, lead: &str, detail: &str) -> Option<Self> {
        match locale {
            Locale::English => None,
            Locale::Japanese => Some(Self { text: format!("{lead}{}", japanese(detail, japanese_part)?), locale }),
        }
    }
}

fn japanese(english: &str, translate_part: fn(&str) -> Option<String>) -> Option<String> {
    let (wording, parts) =
        MESSAGES.iter().find_map(|&(key, wording)| Some((wording, variable_parts(key, english)?)))?;
    let mut pieces = wording.split(['{', '}']);
    let mut text = pieces.next()?.to_owned();
    for part in parts {
        let translated = if pieces.next()? == "translated" { translate_part(part) } else { None };
        text.push_str(translated.as_deref().unwrap_or(part));
        text.push_str(pieces.next()?);
    }
    Some(text)
}

/// Goes one level deep and no further, whatever the part holds.
fn japanese_part(english: &str) -> Option<String> {
    match TERMS.iter().find(|(term, _)| *term == english) {
        Some(&(_, wording)) => Some(wording.to_owned()),
        None => japanese(english, |_| None),
    }
}

/// What `text` has in place of each `{}` of `key`. One pass: a part ends where the key's next words first occur.
fn variable_parts<'a>(key: &str, text: &'a str) -> Option<Vec<&'a str>> {
    let Some((before_last, end)) = key.rsplit_once("{}") else { return (key == text).then(Vec::new) };
    let mut separators = before_last.split("{}");
    let mut rest = text.strip_prefix(separators.next()?)?.strip_suffix(end)?;
    let mut parts = Vec::new();
    for separator in separators {
        let (part, after) = rest.split_once(separator)?;
        parts.push(part);
        rest = after;
    }
    parts.push(rest);
    Some(parts)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn in_japanese(detail: &str) -> String {
        Message::new(Locale::Japanese, detail).text
    }

    #[test]
    fn a_key_fits_only_the_whole_text() {
        assert_eq!(variable_parts("is required", "is required"), Some(vec![]));
        assert_eq!(variable_parts("is required", "is required for Apple"), None);
        assert_eq!(variable_parts("from {} to {}.", "from 1 to 2 to 3."), Some(vec!["1", "2 to 3"]));
        for text in ["from 1 to 2", "not from 1 to 2.", "from 1."] {
            assert_eq!(variable_parts("from {} to {}.", text), None, "{text}");
        }
        assert_eq!(variable_parts("ab{}bc", "abc"), None);
    }

    #[test]
    fn what_users_wrote_is_copied_as_it_is() {
        for name in ["{}", "{translated}", "session", "is required", "名前` is repeated."] {
            let detail = format!("The property `{name}` is repeated.");
            assert_eq!(in_japanese(&detail), format!("プロパティ「{name}」が重複しています。"));
        }
    }

    #[test]
    fn a_marked_part_is_translated_one_level_deep() {
        assert_eq!(
            in_japanese("must be a count, such as 5, with numbers above zero"),
            "回数を1以上の整数で入力してください（例：5）。"
        );
        assert_eq!(
            in_japanese("must be JSON. must be JSON. is required"),
            "JSON で指定してください。JSON で指定してください。is required"
        );
    }

    #[test]
    fn a_message_without_an_entry_stays_english_and_says_so() {
        let message = Message::about_item(Locale::Japanese, "x", "must rhyme");
        assert_eq!(message, Message { text: "“x” must rhyme.".to_owned(), locale: Locale::English });
    }

    #[test]
    fn every_entry_is_reached_and_keeps_its_parts() {
        for &(key, wording) in MESSAGES {
            assert_eq!(key.matches("{}").count(), wording.matches('{').count(), "{key}");
            let expected = wording.replace("{translated}", "{}").replace("{}", "7");
            assert_eq!(in_japanese(&key.replace("{}", "7")), expected);
        }
    }
}
