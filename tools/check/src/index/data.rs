//! The outline of a Hiera data file.

use std::sync::Arc;

use bunraku_formats::yaml::locate_keys;
use bunraku_model::{Source, Span};

use super::outline::{Kind, Outline, Use};

impl Outline {
    /// The keys that YAML or JSON sets, as far as it can be read, and those that it interpolates.
    pub fn of_data(source: &Arc<Source>) -> Outline {
        let text = source.text();
        let mention = |kind, name: &str, start: usize, end: usize| {
            let span = Span::new(start as u32, end as u32);
            Use { kind, name: name.into(), span, scope: 0, owner: None }
        };
        let settings = locate_keys(text).into_iter();
        let settings = settings.map(|(key, at)| mention(Kind::Setting, &key, at.start, at.end));
        let lookups = text.match_indices("%{").filter_map(|(at, _)| {
            let rest = &text[at + 2..];
            let rest =
                ["lookup(", "alias(", "hiera("].iter().find_map(|it| rest.strip_prefix(it))?;
            // YAML may have the quotes doubled or escaped.
            let rest = rest.trim_start_matches(['\'', '"', '\\']);
            let key = rest.split(['\'', '"', '\\', ')', '\n']).next()?;
            let start = text.len() - rest.len();
            Some(mention(Kind::Key, root_of(key), start, start + key.len()))
        });
        Outline { uses: settings.chain(lookups).collect(), ..Outline::empty(source) }
    }
}

/// The part of a dotted key that a data file sets.
pub(super) fn root_of(key: &str) -> &str {
    match key.strip_prefix(['\'', '"']) {
        Some(quoted) => quoted.split(['\'', '"']).next().unwrap_or(quoted),
        None => key.split('.').next().unwrap_or(key),
    }
}
