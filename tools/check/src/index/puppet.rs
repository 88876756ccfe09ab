//! The outline of a manifest, a plan or an EPP template.

use std::mem;
use std::sync::Arc;

use bunraku_model::{Source, Span};
use bunraku_syntax::tree::{self, Expr, ExprKind as K, qualify};
use bunraku_syntax::visit::{self, Visitor};
use bunraku_syntax::{Written, with_stack};
use smol_str::SmolStr;

use super::outline::{Binding, Definition, Kind, Origin, Outline, Parameter, Scope, Use};

const SERVED: &str = "puppet:///modules/";

type Owner = Option<(Kind, SmolStr)>;

impl Outline {
    /// The outline of Puppet code, which may have syntax errors.
    pub fn of_puppet(source: &Arc<Source>, written: &Written) -> Outline {
        let outline =
            Outline { is_whole: written.parsed.errors.is_empty(), ..Outline::empty(source) };
        let mut reader = Reader { written, outline, scope: 0, class: SmolStr::default() };
        let tree = &written.parsed.tree;
        if tree.is_template {
            reader.template(tree.parameters.as_deref());
        }
        reader.tree(tree);
        reader.outline
    }
}

struct Reader<'a> {
    written: &'a Written<'a>,
    outline: Outline,
    scope: usize,
    /// The class that the code stands in, whose name comes before those that it defines.
    class: SmolStr,
}

impl<'t> Visitor<'t> for Reader<'_> {
    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            K::Class(it) => return self.definition(Kind::Class, it, expr),
            K::Define(it) | K::Application(it) => {
                return self.definition(Kind::ResourceType, it, expr);
            }
            K::Function(it) => return self.definition(Kind::Function, it, expr),
            K::Plan(it) => return self.definition(Kind::Plan, it, expr),
            K::Node(node) => return self.node(node, expr),
            K::TypeAlias(alias) => self.alias(alias, expr.span),
            K::Variable(name) => self.mention(Kind::Variable, name, expr.span, None),
            K::TypeName(name) => self.mention(Kind::DataType, name, expr.span, None),
            K::String(text) if text.starts_with(SERVED) => {
                self.mention(Kind::File, &text[SERVED.len()..], self.unquoted(expr.span), None);
            }
            K::Assignment(_, sides) => self.assign(&sides.left, expr.span),
            K::Access(access) if is_class(&access.target) => {
                self.literals(Kind::Class, &access.keys)
            }
            K::Call(call) if let K::Name(name) = &call.callee.kind => {
                self.call(name, call.callee.span, call.arguments.iter().collect());
            }
            K::MethodCall(call) => {
                let arguments = std::iter::once(&call.receiver).chain(&call.arguments);
                self.call(&call.name.text, call.name.span, arguments.collect());
            }
            K::Resource(resource) => self.resource(resource),
            K::ResourceDefaults(it) | K::ResourceOverride(it) => {
                self.attributes(owner(&it.target), &it.attributes);
            }
            K::Collector(it) => self.attributes(owner(&it.type_name), &it.attributes),
            _ => {}
        }
        visit::walk_expr(self, expr);
    }

    fn lambda(&mut self, lambda: &'t tree::Lambda) {
        let scope = Scope { span: lambda.span, outer: Some(self.scope), ..Scope::default() };
        self.within(scope, |this| visit::walk_lambda(this, lambda));
    }

    fn parameter(&mut self, parameter: &'t tree::Parameter) {
        self.bind(&parameter.name.text, parameter.name.span, parameter.span);
        self.mention(Kind::Variable, &parameter.name.text, parameter.name.span, None);
        visit::walk_parameter(self, parameter);
    }
}

impl Reader<'_> {
    fn text(&self, span: Span) -> &str {
        &self.written.text[span.range()]
    }

    fn unquoted(&self, span: Span) -> Span {
        let quote = u32::from(self.text(span).starts_with(['\'', '"']));
        Span::new(span.start + quote, span.end - quote)
    }

    fn mention(&mut self, kind: Kind, name: &str, span: Span, owner: Owner) {
        self.outline.uses.push(Use { kind, name: name.into(), span, scope: self.scope, owner });
    }

    /// Notes the words and plain strings among `exprs`, also in arrays, as names of this kind.
    fn literals<'t>(&mut self, kind: Kind, exprs: impl IntoIterator<Item = &'t Expr>) {
        for expr in exprs {
            match (&expr.kind, literal(expr)) {
                (K::Array(elements), _) => with_stack(|| self.literals(kind, elements)),
                (_, Some(key)) if kind == Kind::Key => {
                    self.mention(kind, super::data::root_of(key), self.unquoted(expr.span), None);
                }
                (_, Some(name)) => self.mention(kind, name, self.unquoted(expr.span), None),
                _ => {}
            }
        }
    }

    fn within(&mut self, scope: Scope, read: impl FnOnce(&mut Self)) {
        let outer = mem::replace(&mut self.scope, self.outline.scopes.len());
        self.outline.scopes.push(scope);
        read(self);
        self.scope = outer;
    }

    fn bind(&mut self, name: &SmolStr, name_span: Span, span: Span) {
        let variables = &mut self.outline.scopes[self.scope].variables;
        variables.entry(name.clone()).or_default().push(Binding { name_span, span });
    }

    fn assign(&mut self, target: &Expr, span: Span) {
        match &target.kind {
            K::Variable(name) => self.bind(name, target.span, span),
            K::Array(targets) => targets.iter().for_each(|it| with_stack(|| self.assign(it, span))),
            _ => {}
        }
    }

    /// A definition in this file, with its parameters and the comments above `span`.
    fn described(
        &self,
        kind: Kind,
        name: SmolStr,
        span: Span,
        all: &[tree::Parameter],
    ) -> Definition {
        let written = |expr: &Option<Expr>| expr.as_ref().map(|it| self.text(it.span).to_owned());
        let parameters = all.iter().map(|parameter| Parameter {
            name: parameter.name.text.clone(),
            span: parameter.name.span,
            data_type: written(&parameter.data_type),
            default: written(&parameter.default),
            doc: self.written.doc_before(parameter.span.start) + "\n",
            choices: Vec::new(),
        });
        let mut definition = Definition {
            span,
            parameters: parameters.collect(),
            is_open: !self.outline.is_whole,
            ..Definition::new(kind, name, Origin::Puppet)
        };
        definition.document(&self.written.doc_before(span.start));
        definition
    }

    /// Adds a definition, and reads its code in a scope of its own.
    fn enter(&mut self, definition: Definition, expr: &Expr) {
        let at = Some(self.outline.definitions.len());
        let scope = Scope { span: expr.span, definition: at, ..Scope::default() };
        self.outline
            .definitions
            .push(Definition { scope: Some(self.outline.scopes.len()), ..definition });
        self.within(scope, |this| visit::walk_expr(this, expr));
    }

    fn definition(&mut self, kind: Kind, written: &tree::Definition, expr: &Expr) {
        let name = qualify(&self.class, &written.name.text);
        let mut definition = self.described(kind, name.clone(), expr.span, &written.parameters);
        definition.name_span = written.name.span;
        if let Some(parent) = &written.parent {
            definition.parent = Some(super::canonical(&parent.text));
            self.mention(Kind::Class, &parent.text, parent.span, None);
        }
        if kind == Kind::Function {
            let parameters: Vec<_> =
                written.parameters.iter().map(|it| self.text(it.span)).collect();
            let result =
                written.return_type.as_ref().map(|it| format!(" >> {}", self.text(it.span)));
            let signature =
                format!("{name}({}){}", parameters.join(", "), result.unwrap_or_default());
            definition.signatures.push(signature);
        }
        let enclosing = mem::replace(&mut self.class, name);
        self.enter(definition, expr);
        self.class = enclosing;
    }

    fn node(&mut self, node: &tree::Node, expr: &Expr) {
        let (Some(first), Some(last)) = (node.matches.first(), node.matches.last()) else { return };
        let names: Vec<_> =
            node.matches.iter().map(|it| self.text(self.unquoted(it.span))).collect();
        let definition = self.described(Kind::Node, names.join(", ").into(), expr.span, &[]);
        self.enter(Definition { name_span: first.span.to(last.span), ..definition }, expr);
    }

    fn alias(&mut self, alias: &tree::TypeAlias, span: Span) {
        let mut definition =
            self.described(Kind::DataType, qualify("", &alias.name.text), span, &[]);
        definition.name_span = alias.name.span;
        definition.signatures.push(self.text(alias.value.span).to_owned());
        self.outline.definitions.push(definition);
    }

    fn template(&mut self, parameters: Option<&[tree::Parameter]>) {
        let name = self.outline.path().rsplit('/').next().unwrap_or_default().into();
        let whole = self.outline.scopes[0].span;
        let mut definition = self.described(Kind::Template, name, whole, parameters.unwrap_or(&[]));
        definition.is_open |= parameters.is_none();
        self.outline.scopes[0].definition = Some(0);
        self.outline.definitions.push(Definition { scope: Some(0), ..definition });
    }

    fn call(&mut self, name: &str, span: Span, arguments: Vec<&Expr>) {
        self.mention(Kind::Function, name, span, None);
        let first = arguments.first().copied();
        match name {
            "include" | "contain" | "require" => self.literals(Kind::Class, arguments),
            "template" | "find_template" => self.literals(Kind::Template, arguments),
            "file" | "binary_file" | "find_file" => self.literals(Kind::File, arguments),
            "create_resources" => self.literals(Kind::ResourceType, first),
            "lookup" | "hiera" | "hiera_array" | "hiera_hash" | "hiera_include" => {
                self.literals(Kind::Key, first);
            }
            "epp" => {
                self.literals(Kind::Template, first);
                let owner = first.and_then(literal).map(|name| (Kind::Template, name.clone()));
                let Some(K::Hash(entries)) = arguments.get(1).map(|it| &it.kind) else { return };
                for key in entries.iter().map(|entry| &entry.key) {
                    if let Some(name) = literal(key) {
                        self.mention(Kind::Attribute, name, self.unquoted(key.span), owner.clone());
                    }
                }
            }
            _ => {}
        }
    }

    fn resource(&mut self, resource: &tree::Resource) {
        let is_class = is_class(&resource.type_name);
        if !is_class {
            self.literals(Kind::ResourceType, [&resource.type_name]);
        }
        for body in &resource.bodies {
            let owner = match is_class {
                true => literal(&body.title).map(|class| (Kind::Class, class.clone())),
                false => owner(&resource.type_name),
            };
            self.literals(Kind::Class, is_class.then_some(&body.title));
            self.attributes(owner, &body.attributes);
        }
    }

    fn attributes(&mut self, owner: Owner, attributes: &[tree::Attribute]) {
        for attribute in attributes.iter().filter(|it| it.op != tree::AttributeOp::Splat) {
            self.mention(Kind::Attribute, &attribute.name.text, attribute.name.span, owner.clone());
        }
    }
}

fn literal(expr: &Expr) -> Option<&SmolStr> {
    if let K::Name(text) | K::String(text) = &expr.kind { Some(text) } else { None }
}

fn is_class(expr: &Expr) -> bool {
    matches!(&expr.kind, K::Name(name) | K::TypeName(name) if name.eq_ignore_ascii_case("class"))
}

/// What the attributes after a type or a reference belong to.
fn owner(expr: &Expr) -> Owner {
    match &expr.kind {
        K::Access(access) if is_class(&access.target) => {
            Some((Kind::Class, literal(access.keys.first()?)?.clone()))
        }
        K::Access(access) if let K::TypeName(name) = &access.target.kind => {
            Some((Kind::ResourceType, name.clone()))
        }
        K::Name(name) | K::TypeName(name) => Some((Kind::ResourceType, name.clone())),
        _ => None,
    }
}
