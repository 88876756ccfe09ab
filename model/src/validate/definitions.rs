//! The checks of definitions and their parameters.

use bunraku_syntax::Feature;
use bunraku_syntax::tree::{ExprKind as K, *};
use bunraku_syntax::visit::{self, Visitor};
use rustc_hash::FxHashMap;

use super::checker::{Checker, Context, Position};
use super::names::{describe, is_qualified};
use crate::{error, warning};

/// The data types whose names no class, defined type or function may have.
const TYPE_NAMES: [&str; 19] = [
    "any",
    "array",
    "boolean",
    "collection",
    "enum",
    "float",
    "hash",
    "integer",
    "numeric",
    "optional",
    "pattern",
    "regexp",
    "runtime",
    "scalar",
    "struct",
    "tuple",
    "type",
    "unit",
    "variant",
];

/// Those that were set aside after dialect 4.5.
const LATER_TYPE_NAMES: [&str; 9] = [
    "init",
    "object",
    "semver",
    "semverrange",
    "sensitive",
    "string",
    "timespan",
    "timestamp",
    "typeset",
];

impl Checker<'_> {
    /// Checks a definition of any kind, and all that it holds.
    pub(super) fn definition(&mut self, expr: &Expr, position: Position) {
        self.position(expr, position);
        match &expr.kind {
            K::Class(it) | K::Define(it) | K::Application(it) => {
                return self.resource_type(expr, it);
            }
            K::Function(it) | K::Plan(it) => {
                self.name(expr, &it.name.text, false);
                self.unique_parameters(&it.parameters);
            }
            K::Apply(apply) => {
                apply.arguments.iter().for_each(|argument| self.expr(argument));
                let context = Context { in_apply: true, ..self.context };
                return self.within(context, |checker| checker.body(&apply.body, Position::Class));
            }
            K::Node(node) => self.node(expr, node),
            K::TypeAlias(alias) => self.type_alias(expr, alias),
            K::TypeMapping(both) => self.type_mapping(expr, both),
            _ => {
                let error =
                    error!(BadDefinition, "Puppet parses this form of `type`, but refuses it");
                self.refuse(expr, error.hint("write `type Name = ...`"));
            }
        }
        visit::walk_expr(self, expr);
    }

    fn position(&mut self, expr: &Expr, position: Position) {
        let only_at_top = matches!(
            expr.kind,
            K::Function(_) | K::Plan(_) | K::TypeAlias(_) | K::TypeDefinition(_)
        );
        let allowed = match position {
            _ if matches!(expr.kind, K::Apply(_)) || !self.has(Feature::Expressions) => true,
            Position::Top => true,
            Position::Class => !only_at_top,
            Position::Nested => false,
        };
        if !allowed {
            let or_class = if only_at_top { "" } else { " or directly in a class" };
            let what = describe(expr);
            self.refuse(
                expr,
                error!(MisplacedDefinition, "{what} can only stand at the top level{or_class}"),
            );
        }
    }

    /// A class, a defined type or an application.
    fn resource_type(&mut self, expr: &Expr, definition: &Definition) {
        let is_class = matches!(expr.kind, K::Class(_));
        self.name(expr, &definition.name.text, self.context.in_class);
        if self.has(Feature::StrictChecks) && !matches!(expr.kind, K::Application(_)) {
            self.fixed_parameters(&definition.parameters, &describe(expr));
            for name in definition.parameters.iter().map(|parameter| &parameter.name) {
                if name.text == "name" || name.text == "title" {
                    let error = error!(
                        BadParameter,
                        "Puppet sets ${} itself, so it cannot be a parameter", name.text
                    );
                    self.report(name.span, error);
                }
            }
            self.last_has_effect(expr, &definition.body);
        }
        if is_class {
            self.literal_types(&definition.parameters);
        } else if self.context.in_define
            && self.has(Feature::Expressions)
            && !self.has(Feature::StrictChecks)
        {
            self.refuse(expr, error!(MisplacedDefinition, "a defined type cannot hold another"));
        }
        definition.parameters.iter().for_each(|parameter| self.parameter(parameter));
        let context = Context { in_class: is_class, in_define: !is_class, ..self.context };
        let position = if is_class { Position::Class } else { Position::Nested };
        self.within(context, |checker| checker.body(&definition.body, position));
    }

    /// `is_nested` tells that the name of a class comes before this one.
    fn name(&mut self, expr: &Expr, name: &str, is_nested: bool) {
        if !self.has(Feature::StrictChecks) {
            return;
        }
        let is_late = self.has(Feature::LateChecks);
        let relative = if is_late { name } else { name.strip_prefix("::").unwrap_or(name) };
        let is_reserved =
            TYPE_NAMES.contains(&name) || (is_late && LATER_TYPE_NAMES.contains(&name));
        if !is_qualified(relative, u8::is_ascii_lowercase) {
            let error = error!(BadName, "'{name}' is not a valid name for {}", describe(expr));
            self.refuse(
                expr,
                error.hint(
                    "each part starts with a small letter, and goes on with letters, digits and \
                     `_`",
                ),
            );
        } else if is_reserved && !is_nested {
            self.refuse(expr, error!(BadName, "'{name}' is the name of a data type"));
        } else if name == "plan" && is_late && !is_nested {
            self.refuse(
                expr,
                warning!(ReservedWord, "'plan' is a keyword in Bolt, and may become one in Puppet"),
            );
        }
    }

    /// The parameters of something that is given its arguments by name.
    pub(super) fn fixed_parameters(&mut self, parameters: &[Parameter], owner: &str) {
        for name in parameters.iter().filter(|it| it.captures_rest).map(|it| &it.name) {
            let error = error!(
                BadParameter,
                "{owner} takes arguments by name, so *${} cannot take the rest", name.text
            );
            self.report(name.span, error);
        }
        self.unique_parameters(parameters);
    }

    pub(super) fn rest_is_last(&mut self, parameters: &[Parameter]) {
        for name in parameters.iter().rev().skip(1).filter(|it| it.captures_rest).map(|it| &it.name)
        {
            self.report(
                name.span,
                error!(BadParameter, "*${} takes the rest, so it must come last", name.text),
            );
        }
    }

    fn unique_parameters(&mut self, parameters: &[Parameter]) {
        if parameters.len() < 2 {
            return;
        }
        let mut seen = FxHashMap::with_capacity_and_hasher(parameters.len(), Default::default());
        for name in parameters.iter().map(|parameter| &parameter.name) {
            if let Some(first) = seen.insert(name.text.as_str(), name.span) {
                let error =
                    error!(DuplicateParameter, "the parameter ${} is declared twice", name.text);
                self.report(name.span, error.label(self.source.place(first), "first here"));
            }
        }
    }

    fn node(&mut self, expr: &Expr, node: &Node) {
        node.matches.iter().for_each(|name| self.node_name(name));
        self.last_has_effect(expr, &node.body);
        if let Some(parent) = &node.parent
            && !self.has(Feature::NodeInheritance)
        {
            self.lacks(Feature::NodeInheritance, parent.span);
        }
    }

    fn node_name(&mut self, expr: &Expr) {
        let has_underscores = self.has(Feature::Expressions);
        let is_allowed = |c: char| {
            c.is_ascii_alphanumeric() || c == '-' || c == '.' || (c == '_' && has_underscores)
        };
        let error = match &expr.kind {
            K::Regex(_) | K::Default => return,
            K::String(name)
                if name.chars().all(is_allowed)
                    && (has_underscores || !name.split('.').any(str::is_empty)) =>
            {
                return;
            }
            K::String(name) if name.contains('*') => {
                error!(BadName, "a node's name cannot have wildcards")
                    .hint("use a regular expression, as in `node /\\.example\\.com$/`")
            }
            K::String(name) => error!(BadName, "'{name}' is not a valid name for a node"),
            K::Interpolated(parts)
                if let Some(StringPart::Expr(inner)) =
                    parts.iter().find(|it| matches!(it, StringPart::Expr(_))) =>
            {
                return self
                    .refuse(inner, error!(BadName, "a node's name cannot have interpolation"));
            }
            _ => error!(BadName, "a node's name cannot be {}", describe(expr)),
        };
        self.refuse(expr, error);
    }

    fn type_alias(&mut self, expr: &Expr, alias: &TypeAlias) {
        if alias.name.text.starts_with("::") && self.has(Feature::LateChecks) {
            self.refuse(expr, error!(BadName, "the name of a type alias cannot start with `::`"));
        }
        if !is_type(&alias.value) {
            self.refuse(
                &alias.value,
                error!(BadDefinition, "{} is not a type", describe(&alias.value)),
            );
        }
    }

    /// `type Runtime[ruby, 'A'] = B`, or the same with `[/pattern/, 'replacement']` on both sides.
    fn type_mapping(&mut self, expr: &Expr, both: &Operands) {
        let is_pattern = |expr: &Expr| {
            let K::Array(pair) = &expr.kind else { return false };
            matches!(&pair[..], [Expr { kind: K::Regex(_), .. }, Expr { kind: K::String(_), .. }])
        };
        let message = match &both.left.kind {
            K::Access(left)
                if let K::TypeName(name) = &left.target.kind
                    && name == "Runtime" =>
            {
                match matches!(&left.keys[..], [_, key] if is_pattern(key)) {
                    true if !is_pattern(&both.right) => {
                        "a pattern can only be mapped to a pattern and its replacement"
                    }
                    false if !is_type(&both.right) => "a runtime type can only be mapped to a type",
                    _ => return,
                }
            }
            _ => "a type alias cannot have parameters",
        };
        self.refuse(expr, error!(BadDefinition, "{message}"));
    }

    /// A plan is run and not compiled, so it declares resources only inside `apply`.
    pub(super) fn allowed_in_plan(&mut self, expr: &Expr) {
        let in_apply = self.context.in_apply;
        let place = match &expr.kind {
            K::Class(_) | K::Define(_) => "in a plan",
            K::Collector(collector) if collector.exported => "in a plan",
            K::Apply(_) if in_apply => "inside `apply`",
            K::Collector(_)
            | K::Node(_)
            | K::Relationship(..)
            | K::Resource(_)
            | K::ResourceDefaults(_)
            | K::ResourceOverride(_)
                if !in_apply =>
            {
                "in a plan outside `apply`"
            }
            _ => return,
        };
        self.refuse(expr, error!(NotInPlan, "{} cannot stand {place}", describe(expr)));
    }
}

fn is_type(expr: &Expr) -> bool {
    let name = if let K::Access(access) = &expr.kind { &access.target } else { expr };
    matches!(name.kind, K::TypeName(_))
}
