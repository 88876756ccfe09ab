//! Notes what code names literally, so that its files can be read before they are needed.

use bunraku_syntax::tree;

use super::{Lowering, canonical_name};
use crate::Name;
use crate::program::Mention;

impl Lowering<'_> {
    pub(super) fn mention_call(&mut self, name: Name, arguments: &[tree::Expr]) {
        let words = arguments.iter().filter_map(literal_text);
        let in_module = |path: &&str| !path.starts_with('/');
        match name.as_str() {
            "include" | "contain" | "require" => {
                self.mentions.extend(words.map(canonical_name).map(Mention::Class))
            }
            "template" => {
                self.mentions.extend(words.filter(in_module).map(Name::new).map(Mention::Erb))
            }
            "epp" => self.mentions.extend(words.filter(in_module).map(Name::new).map(Mention::Epp)),
            "create_resources" => {
                self.mentions.extend(words.take(1).map(canonical_name).map(Mention::Type))
            }
            _ => self.mentions.push(Mention::Function(name)),
        }
    }

    pub(super) fn mention_declaration(&mut self, type_name: Name, bodies: &[tree::ResourceBody]) {
        if type_name.as_str() != "class" {
            return self.mentions.push(Mention::Type(type_name));
        }
        let titles = bodies.iter().filter_map(|body| literal_text(&body.title));
        self.mentions.extend(titles.map(canonical_name).map(Mention::Class));
    }
}

fn literal_text(expr: &tree::Expr) -> Option<&str> {
    match &expr.kind {
        tree::ExprKind::String(text) | tree::ExprKind::Name(text) => Some(text),
        _ => None,
    }
}
