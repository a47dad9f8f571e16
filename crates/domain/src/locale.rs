//! The languages of pages and mail.

crate::text_enum! {
    #[derive(Default)]
    pub enum Locale {
        #[default]
        English = "en",
        Japanese = "ja",
    }
}

impl Locale {
    fn from_tag(tag: &str) -> Option<Self> {
        <Self as crate::TextEnum>::parse(&tag.trim().split(['-', '_']).next()?.to_ascii_lowercase())
    }

    /// The first supported one in a space-separated list, as `ui_locales` has it.
    pub fn from_list(tags: &str) -> Option<Self> {
        tags.split(' ').find_map(Self::from_tag)
    }

    pub fn from_accept_language(header: &str) -> Option<Self> {
        let weighted = header.split(',').filter_map(|item| {
            let (tag, weight) = item.split_once(';').unwrap_or((item, "q=1"));
            Some((Self::from_tag(tag)?, weight.trim().strip_prefix("q=")?.parse::<f32>().ok()?))
        });
        weighted
            .filter(|(_, weight)| *weight > 0.0)
            .reduce(|best, next| if next.1 > best.1 { next } else { best })
            .map(|(locale, _)| locale)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_wanted_supported_language_wins() {
        assert_eq!(Locale::from_list("fr ja-JP en"), Some(Locale::Japanese));
        assert_eq!(Locale::from_accept_language("en;q=0.5, fr, JA-jp;q=0.8"), Some(Locale::Japanese));
        assert_eq!(Locale::from_accept_language("en-US,ja"), Some(Locale::English));
        assert_eq!(Locale::from_accept_language("ja;q=0, de"), None);
    }
}
