//! The texts of pages and mail, from the Fluent files under `locales/`.

use std::sync::OnceLock;

use auth_domain::TextEnum;
use auth_domain::locale::Locale;
use fluent_bundle::FluentResource;
use fluent_bundle::concurrent::FluentBundle;
pub use fluent_bundle::{FluentArgs as Arguments, FluentValue as Argument};

fn source(locale: Locale) -> &'static str {
    match locale {
        Locale::English => concat!(include_str!("../locales/en.ftl"), include_str!("../locales/console-en.ftl")),
        Locale::Japanese => concat!(include_str!("../locales/ja.ftl"), include_str!("../locales/console-ja.ftl")),
    }
}

fn bundle(locale: Locale) -> &'static FluentBundle<FluentResource> {
    static BUNDLES: [OnceLock<FluentBundle<FluentResource>>; Locale::ALL.len()] = [const { OnceLock::new() }; _];
    BUNDLES[locale as usize].get_or_init(|| {
        let mut bundle = FluentBundle::new_concurrent(vec![locale.as_str().parse().expect("a valid language tag")]);
        // Bidi marks would wrap a code, and break copying it.
        bundle.set_use_isolating(false);
        let resource = FluentResource::try_new(source(locale).to_owned()).expect("the built-in texts parse");
        bundle.add_resource(resource).expect("the built-in texts have distinct ids");
        bundle
    })
}

pub fn has_text(id: &str) -> bool {
    bundle(Locale::English).has_message(id)
}

pub fn text(locale: Locale, id: &str, arguments: Option<&Arguments<'_>>) -> String {
    let bundle = bundle(locale);
    let mut problems = Vec::new();
    let pattern = bundle.get_message(id).and_then(|message| message.value());
    let text = pattern.map(|pattern| bundle.format_pattern(pattern, arguments, &mut problems).into_owned());
    debug_assert!(text.is_some() && problems.is_empty(), "the text {id} is missing or lacks an argument: {problems:?}");
    text.unwrap_or_else(|| id.to_owned())
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    #[test]
    fn every_language_has_the_same_texts() {
        let ids = |locale| -> BTreeSet<&str> {
            let messages =
                source(locale).lines().filter(|line| line.starts_with(|first: char| first.is_ascii_lowercase()));
            messages.map(|line| line.split('=').next().unwrap().trim()).collect()
        };
        for &locale in Locale::ALL {
            assert_eq!(ids(locale), ids(Locale::English));
            assert!(ids(locale).iter().all(|id| bundle(locale).has_message(id)));
        }
    }
}
