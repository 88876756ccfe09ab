//! Completion in Hiera's files.

use bunraku_check::index::Kind;

use super::{Item, Offer, facts};
use crate::cursor::word_at_end;
use crate::server::{Document, Server};

impl Server<'_> {
    /// `line` ends at the cursor. `has_plain_keys` tells whether a key is what starts a line.
    pub(super) fn offer_in_data<'a>(
        &self,
        document: &Document,
        line: &'a str,
        has_plain_keys: bool,
    ) -> Offer<'a> {
        let typed = word_at_end(line);
        let before = &line[..line.len() - typed.len()];
        let call = before.trim_end_matches(['\'', '"', '\\']);
        let items = if let Some(path) = facts::path_in_data(line) {
            return self.facts(document, &path);
        } else if ["%{lookup(", "%{alias(", "%{hiera("].iter().any(|it| call.ends_with(it)) {
            self.keys(document, typed, "")
        } else if !has_plain_keys {
            Vec::new()
        } else if call.is_empty() {
            self.keys(document, typed, if before.is_empty() { ": " } else { "" })
        } else if call.trim() == "-" && typed.contains("::") {
            self.definitions(&[Kind::Class], typed)
        } else {
            let key = call
                .strip_suffix(": ")
                .and_then(|key| key.trim_matches(['\'', '"']).rsplit_once("::"));
            let choices = key.and_then(|(class, name)| {
                Some(self.choices(self.index().find(Kind::Class, class)?.parameter(name)?))
            });
            // YAML reads words such as `on` and `no` as flags, so a string gets its quotes.
            let spell = |(word, is_string)| {
                if is_string && call == before { format!("'{word}'") } else { word }
            };
            choices.into_iter().flatten().map(|choice| Item::plain(spell(choice), None)).collect()
        };
        Offer { typed, items }
    }
}
