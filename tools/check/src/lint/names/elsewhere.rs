//! What any other file may say about a name. Only a rule that is about to report asks this, since
//! it reads the whole environment.

use std::sync::Arc;

use bunraku_hiera::{Classes, Format, read_data};
use bunraku_primitives::regex::Regex;
use bunraku_syntax::parse;
use bunraku_syntax::tree::{Expr, ExprKind};
use bunraku_syntax::visit::{self, Visitor};
use rustc_hash::FxHashSet;
use smol_str::SmolStr;

use super::{Names, canonical};
use crate::FileKind;
use crate::index::{Kind, Outline};
use crate::lint::file::type_name;

/// What the code and the data of an environment do with Hiera's keys.
#[derive(Default)]
pub struct Keys {
    /// The keys of lookups, and whatever else stands in quotes and could be passed to one.
    looked_up: FxHashSet<SmolStr>,
    /// The start and the end of each key that code puts together.
    computed: FxHashSet<(String, String)>,
    with_options: FxHashSet<String>,
    option_patterns: Vec<Regex>,
}

impl Names<'_> {
    /// Whether a default, an override or a collector anywhere may give a defined type an attribute.
    pub fn is_amended(&self, type_name: &str, attribute: &str) -> bool {
        let mut known = self.knowledge.amended.lock();
        let given = known.entry(canonical(type_name)).or_insert_with_key(|name| {
            let mut amendments = Amendments { name, given: FxHashSet::default() };
            for outline in self.index.all().iter().chain([&self.outline]) {
                let mut types = outline.uses.iter().filter(|it| it.kind == Kind::DataType);
                if types.any(|it| it.name.trim_start_matches("::").eq_ignore_ascii_case(name)) {
                    amendments.tree(&parse(outline.source.text(), self.index.dialect()).tree);
                }
            }
            Arc::new(amendments.given)
        });
        given.contains(attribute) || given.contains("*")
    }

    /// Whether code or data may look up a key by itself.
    pub fn is_looked_up(&self, key: &str) -> bool {
        let keys = self.keys();
        let fits = |(start, end): &(String, String)| key.starts_with(start) && key.ends_with(end);
        keys.looked_up.contains(key) || keys.computed.iter().any(fits)
    }

    /// Whether `lookup_options` may merge or convert the values of a key.
    pub fn has_options(&self, key: &str) -> bool {
        let keys = self.keys();
        keys.with_options.contains(key)
            || keys.option_patterns.iter().any(|it| it.is_match(key).unwrap_or(true))
    }

    fn keys(&self) -> &Keys {
        self.knowledge.keys.get_or_init(|| {
            let mut keys = Keys::default();
            self.index.all().iter().for_each(|outline| keys.add(outline));
            for (module, _) in self.index.modules() {
                let templates = self.index.references_in(Kind::Template, module).into_iter();
                let files = templates.filter(|it| it.ends_with(".erb"));
                let files = files.filter_map(|it| self.index.locate(Kind::Template, &it));
                files
                    .filter_map(|it| self.index.read(&it))
                    .for_each(|it| keys.add_quoted(it.text()));
            }
            keys
        })
    }
}

impl Keys {
    fn add(&mut self, outline: &Outline) {
        if !FileKind::of(outline.path()).is_some_and(FileKind::is_data) {
            self.add_quoted(outline.source.text());
        }
        for used in &outline.uses {
            match used.kind {
                Kind::Key => drop(self.looked_up.insert(used.name.clone())),
                Kind::Setting if used.name == "lookup_options" => self.add_options(outline),
                Kind::Function if used.name == "lookup" || used.name.starts_with("hiera") => {
                    let rest = &outline.source.text()[used.span.end as usize..];
                    self.computed.extend(fixed_ends(rest));
                }
                _ => {}
            }
        }
    }

    fn add_quoted(&mut self, code: &str) {
        let after_quotes =
            memchr::memchr2_iter(b'\'', b'"', code.as_bytes()).map(|at| &code[at + 1..]);
        let names = after_quotes.filter_map(|rest| {
            let is_name = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b':');
            let (name, after) = rest.split_at(rest.bytes().position(|byte| !is_name(byte))?);
            (name.contains(':') && after.starts_with(['\'', '"', '.'])).then_some(name)
        });
        self.looked_up.extend(names.map(SmolStr::from));
    }

    fn add_options(&mut self, outline: &Outline) {
        let Ok(data) = read_data(&outline.source, Format::Yaml, Classes::Any) else { return };
        let options = data.value.as_hash().and_then(|all| all.get("lookup_options")?.as_hash());
        for key in options.into_iter().flat_map(|it| it.keys()).filter_map(|key| key.as_str()) {
            match key.starts_with('^') {
                true => self.option_patterns.extend(Regex::new(key)),
                false => drop(self.with_options.insert(key.to_owned())),
            }
        }
    }
}

/// The `a::` and the `::b` of a text that starts with `("a::${x}::b"`.
fn fixed_ends(arguments: &str) -> Option<(String, String)> {
    let key = arguments.trim_start().strip_prefix('(')?.trim_start().strip_prefix('"')?;
    let (start, rest) = key.split_once('"')?.0.split_once('$')?;
    let end = rest.rsplit_once('}').map_or("", |(_, end)| end);
    let end = end.split('.').next().unwrap_or_default();
    (start.len() + end.len() > 0).then(|| (start.to_owned(), end.to_owned()))
}

struct Amendments<'a> {
    name: &'a str,
    given: FxHashSet<String>,
}

impl<'t> Visitor<'t> for Amendments<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        let amendment = match &expr.kind {
            ExprKind::ResourceDefaults(it) | ExprKind::ResourceOverride(it) => {
                Some((&it.target, &it.attributes))
            }
            ExprKind::Collector(it) => Some((&it.type_name, &it.attributes)),
            _ => None,
        };
        if let Some((target, attributes)) = amendment
            && type_name(target).is_some_and(|it| canonical(it) == self.name)
        {
            self.given.extend(attributes.iter().map(|it| it.name.text.to_string()));
        }
        visit::walk_expr(self, expr);
    }
}
