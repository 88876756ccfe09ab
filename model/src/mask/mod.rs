//! Keeping secrets out of reports and messages.

mod fold;
mod matcher;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bunraku_primitives::with_stack;
use fold::Folded;
use matcher::Matcher;
use rustc_hash::FxHashSet;

use crate::catalog::Catalog;
use crate::diagnostic::Details;
use crate::{Diagnostic, Source, Value};

const MASKED: &str = "[masked]";
/// A shorter secret is masked only as a whole word, or it would garble all text.
const SHORTEST_FRAGMENT: usize = 4;
/// A part of a secret that is this long is taken for a secret itself: a line of one that a
/// template indents, or the start of one that a message cuts short.
const TELLING_LENGTH: usize = 12;
/// How Hiera's stand-in for an encrypted value starts.
const PLACEHOLDER: &str = "placeholder-";

/// The texts that a report must not show.
///
/// A secret is found in any case, and through the quoting and escapes of shells, strings, URLs and
/// XML. The first search builds one matcher for all of them, so add them all before it.
#[derive(Clone, Debug, Default)]
pub struct Mask<'a> {
    secrets: FxHashSet<String>,
    /// The values that are secret only where nothing else stands with them.
    whole_values: FxHashSet<String>,
    /// The length of the longest secret.
    longest: usize,
    matcher: OnceLock<Matcher>,
    outer: Option<&'a Mask<'a>>,
}

impl<'a> Mask<'a> {
    /// A mask that also covers what another does, such as a node's within a fleet's. It borrows
    /// that one's matcher, which would cost more to build for each node than the node's compile.
    pub fn within(outer: Option<&'a Mask<'a>>) -> Mask<'a> {
        Mask { outer, ..Mask::default() }
    }

    /// Adds a secret.
    pub fn add(&mut self, secret: &str) {
        let secret = secret.trim();
        if secret.is_empty() || self.secrets.contains(secret) {
            return;
        }
        let lines = secret.lines().map(str::trim).filter(|line| line.len() >= TELLING_LENGTH);
        self.secrets.extend(lines.map(str::to_owned));
        self.secrets.insert(secret.to_owned());
        self.longest = self.longest.max(secret.len());
        self.matcher.take();
    }

    /// Adds another mask's own secrets.
    pub fn add_all(&mut self, other: &Mask) {
        self.secrets.extend(other.secrets.iter().cloned());
        self.whole_values.extend(other.whole_values.iter().cloned());
        self.longest = self.longest.max(other.longest);
        self.matcher.take();
    }

    /// Adds a value that is too short to look for in a text, and is masked where it stands alone.
    pub fn add_whole_value(&mut self, text: &str) {
        self.whole_values.insert(text.to_owned());
    }

    /// Whether it has no secrets of its own.
    pub fn is_empty(&self) -> bool {
        self.secrets.is_empty()
    }

    /// Those of `texts` that are part of one of this mask's own secrets.
    pub fn parts<'t>(&self, texts: impl IntoIterator<Item = &'t str>) -> Vec<&'t str> {
        let fitting = texts.into_iter().filter(|text| text.len() <= self.reach());
        let folded: Vec<_> =
            fitting.map(|text| (text, Vec::from_iter(Matcher::forms(text)))).collect();
        let matcher = Matcher::new(folded.iter().flat_map(|(_, forms)| forms).cloned());
        let views = Vec::from_iter(self.secrets.iter().flat_map(|secret| Folded::views(secret)));
        let found: FxHashSet<_> = views.iter().flat_map(|view| matcher.all_in(view)).collect();
        let parts =
            folded.into_iter().filter(|(_, forms)| forms.iter().any(|it| found.contains(&**it)));
        parts.map(|(text, _)| text).collect()
    }

    /// How far from a part of a text a secret that touches it can reach, blanks aside.
    pub fn reach(&self) -> usize {
        self.nested().map(|mask| mask.longest).max().unwrap_or(0) * fold::LONGEST_ESCAPE
    }

    /// Stands for this mask's own secrets, so that what it has covered once can serve again.
    pub fn fingerprint(&self) -> u64 {
        let digest = |secret| BuildHasherDefault::<DefaultHasher>::new().hash_one(secret);
        self.secrets.iter().map(digest).fold(0, u64::wrapping_add)
    }

    /// This mask, and those that it is within.
    fn nested(&self) -> impl Iterator<Item = &Mask<'a>> {
        std::iter::successors(Some(self), |mask| mask.outer)
    }

    /// Adds each string and number in a value, but not the keys of its hashes.
    pub fn add_values(&mut self, value: &Value) {
        with_stack(|| match value {
            Value::Array(items) => items.iter().for_each(|item| self.add_values(item)),
            Value::Hash(entries) => {
                let data = entries.iter().filter(|(key, _)| key.as_str() != Some("__ptype"));
                data.for_each(|(_, item)| self.add_values(item));
            }
            Value::Sensitive(inner) => self.add_values(inner),
            Value::String(text) => self.add(text),
            Value::Int(_) | Value::BigInt(_) | Value::Float(_) => self.add(&value.to_string()),
            _ => {}
        });
    }

    /// Adds the `Sensitive` values of a catalog, which code may also have put elsewhere unwrapped.
    pub fn add_sensitive_values(&mut self, catalog: &Catalog) {
        for resource in &catalog.resources {
            for (name, value) in &resource.parameters {
                match resource.sensitive_parameters.contains(name) {
                    true => self.add_values(value),
                    false => self.add_nested(value),
                }
            }
        }
    }

    fn add_nested(&mut self, value: &Value) {
        match value {
            _ if is_sensitive(value) => self.add_values(value),
            Value::Array(items) => {
                with_stack(|| items.iter().for_each(|item| self.add_nested(item)))
            }
            Value::Hash(entries) => {
                let parts = entries.iter().flat_map(|(key, item)| [key, item]);
                with_stack(|| parts.for_each(|part| self.add_nested(part)));
            }
            Value::Object(_) => self.add_nested(&value.to_rich_data().unwrap_or_default()),
            _ => {}
        }
    }

    /// The text with each secret replaced by a marker. It keeps its number of lines.
    pub fn apply(&self, text: &str) -> String {
        self.cover(text, false)
    }

    /// Masks a message, which may quote only the start of a long value.
    pub fn apply_to_message(&self, message: &str) -> String {
        self.cover(message, true)
    }

    /// Masks the messages of a diagnostic, and the source lines that are shown with it.
    pub fn apply_to_diagnostic(&self, diagnostic: &mut Diagnostic) {
        self.apply_to_diagnostics(std::slice::from_mut(diagnostic));
    }

    /// Likewise for several, which often show the same files.
    pub fn apply_to_diagnostics(&self, diagnostics: &mut [Diagnostic]) {
        let mut done: Vec<[Arc<Source>; 2]> = Vec::new();
        for diagnostic in diagnostics {
            let Details { message, place, labels, trace, hints, .. } = &mut **diagnostic;
            for place in place.iter_mut().chain(labels.iter_mut().map(|label| &mut label.place)) {
                let known = done.iter().position(|[source, _]| Arc::ptr_eq(source, &place.source));
                let at = known.unwrap_or_else(|| {
                    done.push([place.source.clone(), self.blot(&place.source)]);
                    done.len() - 1
                });
                place.source = done[at][1].clone();
            }
            let labels = labels.iter_mut().chain(trace).map(|label| &mut label.message);
            for text in labels.chain(hints).chain([message]) {
                *text = self.apply_to_message(text);
            }
        }
    }

    /// A source with a star for each byte of a secret, so that all its spans still hold.
    fn blot(&self, source: &Arc<Source>) -> Arc<Source> {
        let found = self.find(source.text(), false);
        if found.is_empty() {
            return source.clone();
        }
        let mut bytes = source.text().as_bytes().to_vec();
        found.into_iter().flatten().for_each(|at| match bytes[at] {
            b'\n' | b'\r' => {}
            _ => bytes[at] = b'*',
        });
        let text = String::from_utf8_lossy(&bytes);
        match source.path() {
            Some(path) => Source::file(path.clone(), text),
            None => Source::inline(text),
        }
    }

    /// Masks plain data.
    pub fn apply_to_value(&self, value: &Value) -> Value {
        with_stack(|| match value {
            _ if is_sensitive(value) => "[sensitive]".into(),
            _ if tagged(value, "Binary").is_some() => "[binary]".into(),
            Value::Array(items) => items.iter().map(|item| self.apply_to_value(item)).collect(),
            Value::Hash(entries) => (entries.iter())
                .map(|(key, item)| (self.apply_to_value(key), self.apply_to_value(item)))
                .collect(),
            Value::Undef | Value::Bool(_) => value.clone(),
            _ if !self.whole_values.is_empty()
                && self.whole_values.contains(&value.to_string()) =>
            {
                MASKED.into()
            }
            Value::String(text) => self.apply(text).into(),
            _ if self.find(&value.to_string(), false).is_empty() => value.clone(),
            _ => MASKED.into(),
        })
    }

    /// Whether plain data holds a secret, or a stand-in for one.
    pub fn finds_secret_in(&self, value: &Value) -> bool {
        self.apply_to_value(value) != *value || value.to_string().contains(PLACEHOLDER)
    }

    fn cover(&self, text: &str, may_cut: bool) -> String {
        let mut found = self.find(text, may_cut);
        found.sort_unstable_by_key(|range| range.start);
        let (mut result, mut done) = (String::new(), 0);
        for range in found {
            if range.end <= done {
                continue;
            }
            if range.start >= done {
                result.extend([&text[done..range.start], MASKED]);
            }
            let newlines = text[range.start.max(done)..range.end].matches('\n');
            result.extend(newlines.flat_map(|newline| [newline, MASKED]));
            done = range.end;
        }
        result + &text[done..]
    }

    /// Where the text has a secret, or the start of one if it may cut them short.
    fn find(&self, text: &str, may_cut: bool) -> Vec<Range<usize>> {
        let masks = || self.nested().filter(|mask| !mask.secrets.is_empty());
        let mut found = Vec::new();
        for view in masks().next().into_iter().flat_map(|_| Folded::views(text)) {
            for mask in masks() {
                let matcher = mask.matcher.get_or_init(|| {
                    Matcher::new(mask.secrets.iter().flat_map(|it| Matcher::forms(it)))
                });
                matcher.find(&view, text, may_cut, &mut found);
            }
        }
        found
    }
}

/// The content of a value that the wire format tags with this type.
pub fn tagged<'a>(value: &'a Value, type_name: &str) -> Option<&'a Value> {
    let entries = value.as_hash()?;
    entries
        .get("__pvalue")
        .filter(|_| entries.get("__ptype").and_then(Value::as_str) == Some(type_name))
}

/// Whether a value is `Sensitive`, as itself or in the wire format.
pub fn is_sensitive(value: &Value) -> bool {
    matches!(value, Value::Sensitive(_)) || tagged(value, "Sensitive").is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn mask(secrets: &[&str]) -> Mask<'static> {
        let mut mask = Mask::default();
        secrets.iter().for_each(|secret| mask.add(secret));
        mask
    }

    #[test]
    fn a_secret_is_found_however_it_is_escaped() {
        let mask = mask(&[r#"Grü$e & "it's" 5%41\now"#]);
        let forms = [
            r#"GRÜ$E & "IT'S" 5%41\NOW"#,
            r#"Gr\ü\$e\ \&\ \"it\'s\"\ 5\%41\\now"#,
            r#"Grü$e & "it'\''s" 5%41\now"#,
            r#"Grü$$e & ""it''s"" 5%%41\now"#,
            r"Grü$e &amp; &quot;it&#39;s&quot; 5%41\now",
            r"Grü$e &amp;amp; &amp;quot;it&amp;#x27;s&amp;quot; 5%41\now",
            r#"Gr\u00fc$e \u0026 \"it's\" 5%41\\now"#,
            r#"Gr\xC3\xBC$e & \\\"it's\\\" 5%41\\\\now"#,
            "Gr%C3%BC%24e+%26+%22it%27s%22+5%2541%5Cnow",
        ];
        for form in forms {
            assert_eq!(mask.apply(&format!("<{form}>")), "<[masked]>", "{form}");
        }
    }

    #[test]
    fn each_part_of_a_secret_is_found_also_within_another() {
        let mask = mask(&["url=A-Long-Password%21@db"]);
        let parts = ["a-long-password!@db", "a-long-password!", "a-long-passw", "long", "url"];
        let others = ["a-long-password?", "a-long-password!@db2", "''"];
        assert_eq!(mask.parts(parts.into_iter().chain(others)), parts);
    }

    #[test]
    fn secrets_with_one_start_are_told_apart() {
        let mask = mask(&["a long shared start", "a long shared start, one", "a long shared z"]);
        assert_eq!(mask.apply("a long shared start, one."), "[masked].");
        assert_eq!(mask.apply("a long shared start, two."), "[masked], two.");
        assert_eq!(mask.apply("a long shared stop"), "a long shared stop");
        assert_eq!(mask.apply_to_message("a long shared s..."), "[masked]...");
    }
}
