//! The checks that only the historic dialects make, and those of their constructs in later ones.

use bunraku_syntax::tree::{ExprKind as K, *};
use bunraku_syntax::{Feature, SyntaxError};
use rustc_hash::FxHashMap;

use super::checker::Checker;
use super::names::describe;
use crate::{Level, Span, error};

/// The built-in resource types of dialect 0.16, whose attributes are checked as a file is read.
/// Each line has a name, and then `namevars=` and `parameters=` with names that commas part.
pub const TYPES_OF_0_16: &str = include_str!("types-0.16.txt");

/// The attributes that every resource and instance takes in dialect 0.16.
pub const METAPARAMETERS_OF_0_16: [&str; 9] =
    ["alias", "check", "loglevel", "noop", "onerror", "require", "schedule", "subscribe", "tag"];

impl Checker<'_> {
    /// Reports a construct that the dialect does not have.
    pub(super) fn lacks(&mut self, feature: Feature, span: Span) {
        self.missing(Level::Error, feature, span);
    }

    /// Today `import` is a function that fails, so it is an error only if it runs.
    pub(super) fn modern_import(&mut self, callee: &Expr) {
        if !self.has(Feature::Import) {
            self.missing(Level::Warning, Feature::Import, callee.span);
        }
    }

    fn missing(&mut self, level: Level, feature: Feature, span: Span) {
        let error = SyntaxError::missing(feature, self.dialect, span);
        self.report(span, super::diagnostic(self.source, level, error));
    }

    /// What dialects 0.16 and 3.2 refuse, and later ones accept.
    pub(super) fn historic(&mut self, expr: &Expr) {
        match &expr.kind {
            K::Case(case) if !self.has(Feature::Expressions) => self.unique_options(case),
            K::Resource(resource) if !self.has(Feature::Expressions) => {
                self.built_in_attributes(resource)
            }
            K::Access(access)
                if access.keys.len() > 1 && !matches!(access.target.kind, K::TypeName(_)) =>
            {
                self.refuse(
                    expr,
                    error!(Dialect, "in dialect {}, an index has one key", self.dialect),
                );
            }
            K::Relationship(_, both) => {
                [&both.left, &both.right].into_iter().for_each(|side| self.related(side))
            }
            K::Selector(selector)
                if matches!(
                    selector.subject.kind,
                    K::Paren(_) | K::MethodCall(_) | K::Selector(_)
                ) =>
            {
                let error =
                    error!(Dialect, "in dialect {}, this cannot stand before `?`", self.dialect);
                self.refuse(&selector.subject, error.hint("assign it to a variable first"));
            }
            K::Call(call) => self.defaults_come_last(call.lambda.as_deref()),
            K::MethodCall(call) => self.defaults_come_last(call.lambda.as_deref()),
            _ => {}
        }
    }

    fn built_in_attributes(&mut self, resource: &Resource) {
        let K::Name(type_name) = &resource.type_name.kind else { return };
        let fields = TYPES_OF_0_16
            .lines()
            .find_map(|line| line.strip_prefix(type_name.as_str())?.strip_prefix(' '));
        let Some(own) =
            fields.and_then(|it| it.split(' ').find_map(|it| it.strip_prefix("parameters=")))
        else {
            return;
        };
        let known = || own.split(',').chain(METAPARAMETERS_OF_0_16).chain(["name"]);
        for name in resource.bodies.iter().flat_map(|body| &body.attributes).map(|it| &it.name) {
            if known().all(|known| known != name.text) {
                let error = error!(
                    UnknownParameter,
                    "the type '{type_name}' has no parameter '{}'", name.text
                );
                self.report(name.span, error.suggest(&name.text, known()));
            }
        }
    }

    fn unique_options(&mut self, case: &Case) {
        let mut seen = FxHashMap::default();
        for value in case.options.iter().flat_map(|option| &option.values) {
            if let K::String(text) | K::Name(text) | K::TypeName(text) = &value.kind
                && let Some(first) = seen.insert(text, value.span)
            {
                let error = error!(DuplicateKey, "'{text}' stands twice in this `case`");
                self.refuse(value, error.label(self.source.place(first), "first here"));
            }
        }
    }

    fn related(&mut self, side: &Expr) {
        match side.kind {
            K::Access(_) | K::Collector(_) | K::Variable(_) | K::String(_) | K::Interpolated(_) => {
            }
            K::Selector(_) | K::Case(_) | K::Resource(_) | K::Relationship(..) => {}
            _ => {
                let (dialect, what) = (self.dialect, describe(side));
                self.refuse(
                    side,
                    error!(Dialect, "in dialect {dialect}, {what} cannot stand beside an arrow"),
                );
            }
        }
    }

    fn defaults_come_last(&mut self, lambda: Option<&Lambda>) {
        let parameters = lambda.iter().flat_map(|lambda| &lambda.parameters);
        if let Some(late) =
            parameters.skip_while(|it| it.default.is_none()).find(|it| it.default.is_none())
        {
            let error = error!(
                BadParameter,
                "${} needs a default, since a parameter before it has one", late.name.text
            );
            self.report(late.span, error);
        }
    }

    pub(super) fn capability_mapping(&mut self, expr: &Expr, mapping: &CapabilityMapping) {
        let is_name = |key: &Expr| matches!(key.kind, K::String(_) | K::Name(_) | K::TypeName(_));
        let is_component = match &mapping.component.kind {
            K::Access(it) => {
                matches!((&it.target.kind, &it.keys[..]), (K::TypeName(_), [key]) if is_name(key))
            }
            other => matches!(other, K::TypeName(_)),
        };
        if !is_component {
            let error =
                error!(BadDefinition, "a component is a capitalised type, or `Class['name']`");
            self.refuse(&mapping.component, error);
        }
        let capability = &mapping.capability.text;
        if !capability.trim_start_matches(':').starts_with(|c: char| c.is_ascii_uppercase()) {
            self.refuse(expr, error!(BadName, "the capability '{capability}' must be capitalised"));
        }
        self.no_appending(&mapping.attributes);
        if mapping.attributes.iter().any(|attribute| attribute.op == AttributeOp::Splat) {
            self.refuse(expr, error!(BadAttribute, "a capability mapping cannot have `* =>`"));
        }
    }
}
