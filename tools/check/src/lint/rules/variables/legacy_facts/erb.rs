//! The variables and facts that an ERB template reads.

use bunraku_model::legacy_facts;
use bunraku_syntax::with_stack;
use ruby_prism::{
    CallNode, DefinedNode, EmbeddedVariableNode, InstanceVariableReadNode, Location, Visit,
};
use rustc_hash::FxHashSet;

use super::{Form, Read};
use crate::index::ruby::span;
use crate::lint::file::File;

pub fn reads<'a>(file: &File<'a>) -> Vec<Read<'a>> {
    let text = file.text;
    let is_word = |char: char| char.is_ascii_alphanumeric() || char == '_';
    let mut words =
        text.split(['@', '\'', '"', ':']).filter_map(|it| it.split(|it| !is_word(it)).next());
    if !words.any(|word| legacy_facts::find(word).is_some())
        || crate::file::check_erb(file.source, file.dialect).is_some()
    {
        return Vec::new();
    }
    let code = code_in_place(text);
    let mut finder =
        Finder { text, reads: Vec::new(), assigned: FxHashSet::default(), is_replaceable: true };
    bunraku_ruby::with_parser_stack(&code, || finder.visit(&ruby_prism::parse(&code).node()));
    let Finder { mut reads, assigned, .. } = finder;
    reads.retain(|read| read.form == Form::Global || !assigned.contains(read.name));
    reads
}

/// The template with blanks for all but its code, so that an offset in one is that in the other.
fn code_in_place(template: &str) -> Vec<u8> {
    let (mut code, mut at) = (vec![b' '; template.len()], 0);
    while let Some(start) = template[at..].find("<%").map(|offset| at + offset + 2) {
        at = start;
        if template[start..].starts_with('%') {
            continue;
        }
        let Some(end) = template[start..].find("%>").map(|offset| start + offset) else { break };
        let inner = template[start..end].trim_end_matches('-');
        let statements = inner.trim_start_matches(['=', '-']);
        if !inner.starts_with('#') {
            let start = start + inner.len() - statements.len();
            code[start..start + statements.len()].copy_from_slice(statements.as_bytes());
        }
        (code[end], at) = (b'\n', end + 2);
    }
    code
}

struct Finder<'a> {
    text: &'a str,
    reads: Vec<Read<'a>>,
    /// The instance variables that the template sets itself.
    assigned: FxHashSet<&'a str>,
    is_replaceable: bool,
}

impl<'a> Finder<'a> {
    fn text(&self, location: &Location) -> &'a str {
        self.text.get(span(location).range()).unwrap_or_default()
    }

    fn add(&mut self, name: &'a str, location: &Location, form: Form) {
        let span = span(location);
        self.reads.push(Read { name, span, form, is_replaceable: self.is_replaceable });
    }

    /// The name in `@facts['name']`, `scope['::name']`, `scope.lookupvar('name')` and the like.
    fn named_by(&self, call: &CallNode) -> Option<(&'a str, Form)> {
        let key = call.arguments()?.arguments().iter().next()?;
        let name = self.text(&key.as_string_node()?.content_loc());
        let receiver = self.text(&call.receiver()?.location());
        let is_facts = || {
            let variable = receiver.trim_start_matches("scope").trim_start_matches(".lookupvar");
            receiver != "facts"
                && variable.trim_matches(['@', '[', ']', '(', ')', '\'', '"', ':']) == "facts"
        };
        match (call.name().as_slice(), name.strip_prefix("::")) {
            (b"[]" | b"lookupvar", Some(name)) if receiver == "scope" => Some((name, Form::Global)),
            (b"[]" | b"lookupvar", None) if receiver == "scope" => Some((name, Form::Bare)),
            (b"[]", None) if is_facts() => Some((name, Form::Global)),
            _ => None,
        }
    }

    /// Visits code in which only a variable can stand for a variable.
    fn pinned(&mut self, visit: impl FnOnce(&mut Self)) {
        let outer = std::mem::replace(&mut self.is_replaceable, false);
        visit(self);
        self.is_replaceable = outer;
    }

    fn assign(&mut self, name: &Location) {
        self.assigned.insert(self.text(name).trim_start_matches('@'));
    }
}

impl<'pr> Visit<'pr> for Finder<'_> {
    fn visit_instance_variable_read_node(&mut self, node: &InstanceVariableReadNode<'pr>) {
        let location = node.location();
        self.add(self.text(&location).trim_start_matches('@'), &location, Form::Bare);
    }

    fn visit_instance_variable_write_node(
        &mut self,
        node: &ruby_prism::InstanceVariableWriteNode<'pr>,
    ) {
        self.assign(&node.name_loc());
        self.visit(&node.value());
    }

    fn visit_instance_variable_or_write_node(
        &mut self,
        node: &ruby_prism::InstanceVariableOrWriteNode<'pr>,
    ) {
        self.assign(&node.name_loc());
        self.visit(&node.value());
    }

    fn visit_call_node(&mut self, node: &CallNode<'pr>) {
        match self.named_by(node).filter(|(name, _)| !name.contains(':')) {
            Some((name, form)) => self.add(name, &node.location(), form),
            None => with_stack(|| ruby_prism::visit_call_node(self, node)),
        }
    }

    fn visit_defined_node(&mut self, node: &DefinedNode<'pr>) {
        self.pinned(|this| ruby_prism::visit_defined_node(this, node));
    }

    fn visit_embedded_variable_node(&mut self, node: &EmbeddedVariableNode<'pr>) {
        self.pinned(|this| ruby_prism::visit_embedded_variable_node(this, node));
    }
}
