//! Lowering of definitions, parameters and the slots of variables.

use std::mem;
use std::sync::{Arc, OnceLock};

use bunraku_primitives::regex::{Flags, Regex};
use bunraku_syntax::tree;
use smol_str::format_smolstr;

use super::{Lowering, canonical_name, last_use};
use crate::program::{
    Code, Definition, DefinitionKind, Layout, Parameter, Slot, is_reserved_variable,
};
use crate::types::capitalize_segments;
use crate::{Name, Semantics, Span, name};

impl Lowering<'_> {
    /// Lowers a class or a defined type.
    pub(super) fn resource_definition(
        &mut self,
        kind: DefinitionKind,
        definition: &tree::Definition,
    ) {
        let name = canonical_name(&tree::qualify(self.namespace, &definition.name.text));
        let parent = definition.parent.as_ref().map(|parent| match self.semantics.relative_names {
            // A leading `::` matters when the name is looked up.
            true => Name::new(&parent.text.to_lowercase()),
            false => canonical_name(&parent.text),
        });
        self.mentions.extend(parent.map(crate::program::Mention::Class));
        let outer_namespace = mem::replace(&mut self.namespace, name.as_str());
        let mut code = self.scoped_code(&definition.parameters, &definition.body);
        self.namespace = outer_namespace;
        if kind == DefinitionKind::Class {
            for parameter in &mut code.parameters {
                parameter.lookup_key = Some(Name::new(&[&name, "::", &parameter.name].concat()));
            }
        }
        self.definitions.push(Arc::new(Definition {
            title: Name::new(&capitalize_segments(&name)),
            parent,
            ..self.definition(kind, name, Arc::new(code), definition.name.span)
        }));
    }

    pub(super) fn function(&mut self, function: &tree::Definition) {
        let code =
            self.local_code(&function.parameters, function.return_type.as_ref(), &function.body);
        let name = canonical_name(&function.name.text);
        let definition =
            self.definition(DefinitionKind::Function, name, Arc::new(code), function.name.span);
        self.definitions.push(Arc::new(definition));
    }

    pub(super) fn node(&mut self, node: &tree::Node) {
        let code = Arc::new(self.scoped_code(&[], &node.body));
        let semantics = self.semantics;
        for host in &node.matches {
            let pattern = match &host.kind {
                tree::ExprKind::Regex(pattern) => Some(Regex::lazy(pattern.clone(), Flags::NONE)),
                _ => None,
            };
            self.definitions.push(Arc::new(Definition {
                pattern,
                parent: node.parent.as_ref().map(|parent| match &parent.kind {
                    // Dialect 3.2 looks for a node whose name has the quotes.
                    tree::ExprKind::String(name)
                        if semantics.relative_names && parent.span.range().len() > name.len() =>
                    {
                        Name::new(&format!("\"{name}\""))
                    }
                    _ => node_name(parent, semantics),
                }),
                ..self.definition(
                    DefinitionKind::Node,
                    node_name(host, semantics),
                    Arc::clone(&code),
                    host.span,
                )
            }));
        }
    }

    pub(super) fn definition(
        &self,
        kind: DefinitionKind,
        name: Name,
        code: Arc<Code>,
        span: Span,
    ) -> Definition {
        let (module, place, types_resolved) =
            (self.module, self.source.place(span), OnceLock::new());
        Definition {
            kind,
            name,
            title: name,
            pattern: None,
            parent: None,
            may_share_name: self.semantics.joins_classes,
            code,
            module,
            is_application: false,
            place,
            types_resolved,
        }
    }

    /// Lowers code whose variables live in a scope of their own.
    pub(super) fn scoped_code(
        &mut self,
        parameters: &[tree::Parameter],
        body: &tree::Block,
    ) -> Code {
        let mut layout = layout_of(parameters);
        for implicit in
            [name!("title"), name!("name"), name!("module_name"), name!("caller_module_name")]
        {
            layout.declare(implicit);
        }
        let outer = (self.scope.replace(layout), mem::take(&mut self.frames));
        let parameters = parameters.iter().map(|parameter| self.parameter(parameter)).collect();
        let body = self.block(body);
        let layout = mem::replace(&mut self.scope, outer.0).unwrap_or_default();
        self.frames = outer.1;
        Code { parameters, return_type: None, layout, body }
    }

    /// Lowers code whose variables live in a frame: a lambda, a function or a template.
    pub(super) fn local_code(
        &mut self,
        parameters: &[tree::Parameter],
        return_type: Option<&tree::Expr>,
        body: &tree::Block,
    ) -> Code {
        self.frames.push(layout_of(parameters));
        let parameters = parameters.iter().map(|parameter| self.parameter(parameter)).collect();
        let return_type = return_type.map(|data_type| self.expr(data_type));
        let mut body = self.block(body);
        last_use::mark(&mut body);
        Code { parameters, return_type, layout: self.frames.pop().unwrap_or_default(), body }
    }

    fn parameter(&mut self, parameter: &tree::Parameter) -> Parameter {
        Parameter {
            name: Name::new(&parameter.name.text),
            data_type: parameter.data_type.as_ref().map(|data_type| self.expr(data_type)),
            default: parameter.default.as_ref().map(|default| self.expr(default)),
            captures_rest: parameter.captures_rest,
            span: Span { start: parameter.span.start, end: parameter.name.span.end },
            lookup_key: None,
            key_noted: Default::default(),
            is_reserved: self.semantics.reserved_variables
                && is_reserved_variable(&parameter.name.text),
        }
    }

    /// Where a variable that is read here was last given a slot. The language has no loops, so
    /// an assignment that stands later in the text cannot have run yet.
    pub(super) fn slot_to_read(&self, name: Name) -> Slot {
        if self.semantics.older_constructs {
            return Slot::ByName;
        }
        if let Some((innermost, outer)) = self.frames.split_last() {
            if let Some(slot) = innermost.slot(name) {
                return Slot::Local(slot);
            }
            if outer.iter().any(|frame| frame.slot(name).is_some()) {
                return Slot::ByName;
            }
        }
        self.scope.as_ref().and_then(|scope| scope.slot(name)).map_or(Slot::ByName, Slot::Scope)
    }

    pub(super) fn slot_to_assign(&mut self, name: Name) -> Slot {
        match (self.frames.last_mut(), &mut self.scope) {
            _ if self.semantics.older_constructs => Slot::ByName,
            // Assigning to these fails, which the slow way checks.
            _ if is_reserved_variable(&name) => Slot::ByName,
            (Some(frame), _) => Slot::Local(frame.declare(name)),
            (None, Some(scope)) => Slot::Scope(scope.declare(name)),
            (None, None) => Slot::ByName,
        }
    }
}

fn layout_of(parameters: &[tree::Parameter]) -> Layout {
    let mut layout = Layout::default();
    for parameter in parameters {
        layout.declare(Name::new(&parameter.name.text));
    }
    layout
}

fn node_name(host: &tree::Expr, semantics: &Semantics) -> Name {
    match &host.kind {
        tree::ExprKind::String(name) | tree::ExprKind::Name(name) => {
            Name::new(&name.to_lowercase())
        }
        tree::ExprKind::Regex(pattern) if semantics.text_values => {
            Name::new(&pattern_title(pattern, semantics))
        }
        tree::ExprKind::Regex(pattern) => {
            Name::new(&format_smolstr!("__node_regexp__{}", pattern_title(pattern, semantics)))
        }
        _ => name!("default"),
    }
}

/// What is left of a node's pattern in its title. The punctuation of a `(?…)` group is spelt
/// out, so that patterns which differ only in a look-around do not collide.
fn pattern_title(pattern: &str, semantics: &Semantics) -> String {
    let pattern = pattern.to_lowercase();
    let mut title = String::new();
    let mut in_group = false;
    for (at, c) in pattern.char_indices() {
        in_group |= pattern[at..].starts_with("(?") && pattern[at..].contains(')');
        match "(?<>!=)".find(c).zip(semantics.lookaround_names) {
            Some((index, names)) if in_group => title.push_str(names[index]),
            _ if c.is_ascii_alphanumeric() || "-_:.".contains(c) => title.push(c),
            _ => {}
        }
        in_group &= c != ')';
    }
    title.trim_start_matches('.').to_owned()
}
