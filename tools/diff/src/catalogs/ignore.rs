//! Patterns for what a comparison leaves out.

use std::str::FromStr;
use std::sync::Arc;

use bunraku_model::catalog::Resource;
use wildmatch::WildMatchPattern;

/// A pattern in which `*` is any text and nothing else is special.
type Pattern = WildMatchPattern<'*', '\0'>;

/// Resources to leave out, as in `File[/tmp/*]`, or an attribute of them, as in `File[*].owner`.
#[derive(Clone, Debug)]
pub struct Ignore {
    text: Arc<str>,
    type_name: Pattern,
    title: Pattern,
    attribute: Option<Pattern>,
}

impl Ignore {
    /// The rule as it was written.
    pub fn text(&self) -> &Arc<str> {
        &self.text
    }

    /// Whether this covers one attribute of a resource or, given `None`, all of it.
    pub(super) fn matches(&self, resource: &Resource, attribute: Option<&str>) -> bool {
        self.attribute.as_ref().is_none_or(|own| attribute.is_some_and(|name| own.matches(name)))
            && self.type_name.matches(&resource.type_name)
            && self.title.matches(&resource.title)
    }
}

impl FromStr for Ignore {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Ignore, Self::Err> {
        let parse = || {
            let (type_name, rest) = text.split_once('[').filter(|(name, _)| !name.is_empty())?;
            let (title, rest) = rest.rsplit_once(']')?;
            let attribute = match rest {
                "" => None,
                _ => Some(Pattern::new(rest.strip_prefix('.').filter(|name| !name.is_empty())?)),
            };
            let unquote = |quote| title.strip_prefix(quote)?.strip_suffix(quote);
            let title = unquote('\'').or_else(|| unquote('"')).unwrap_or(title);
            let title = match type_name.eq_ignore_ascii_case("class") {
                true => Pattern::new_case_insensitive(title),
                false => Pattern::new(title),
            };
            let type_name = Pattern::new_case_insensitive(type_name);
            Some(Ignore { text: text.into(), type_name, title, attribute })
        };
        parse().ok_or("expected Type[title] or Type[title].attribute, where * is any text")
    }
}
