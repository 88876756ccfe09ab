//! Lowering for the historic dialects.
//!
//! Most constructs are lowered as they are today, and then marked where their meaning differs.
//! No variable gets a slot, since a class may have several bodies and a scope many callers.

use std::convert::Infallible;
use std::iter::successors;
use std::mem;
use std::sync::{Arc, OnceLock};

use bunraku_primitives::with_stack;
use bunraku_syntax::tree::{self, AssignOp, ExprKind as Tree};
use smol_str::format_smolstr;

use super::{Lowering, canonical_name};
use crate::program::{
    BinaryOp, Collector, Declaration, DeclaredType, Definition, DefinitionKind, Directive, Expr,
    ExprKind, Historic, Import, Mapping, Slot, Target,
};
use crate::types::capitalize_segments;
use crate::value::map_leaves;
use crate::{Name, Span, Type, Value, name};

const NOTHING: ExprKind = ExprKind::Constant(Value::Undef);

/// The data types that came after dialect 4.5.
const LATER_TYPES: [&str; 13] = [
    "Binary",
    "Deferred",
    "Error",
    "Init",
    "RichData",
    "RichDataKey",
    "ScalarData",
    "Sensitive",
    "Timespan",
    "Timestamp",
    "URI",
    "Task",
    "Target",
];

impl Lowering<'_> {
    pub(super) fn historic_kind(&mut self, expr: &tree::Expr) -> ExprKind {
        let semantics = self.semantics;
        let own = match &expr.kind {
            Tree::Import(globs) => Some(self.imports(globs)),
            _ if semantics.runs_in_order => self.in_order(expr),
            _ if semantics.applications => self.application_construct(expr),
            _ => self.namespaced(expr),
        };
        let own = own.or_else(|| semantics.text_values.then(|| self.text_value(expr))?);
        let kind = own.unwrap_or_else(|| self.kind(expr));
        if semantics.text_values { loosen(kind) } else { kind }
    }

    fn imports(&mut self, globs: &[tree::Word]) -> ExprKind {
        let import = |glob: &tree::Word| {
            let place = self.source.place(glob.span);
            let import =
                Arc::new(Import { glob: glob.text.clone(), place, files: OnceLock::new() });
            self.directives.push(Directive::Import(Arc::clone(&import)));
            at(glob.span, Historic::Import(import))
        };
        ExprKind::Block(globs.iter().map(import).collect())
    }

    /// Dialects 0.16 and 3.2, in which every literal is a string.
    fn text_value(&mut self, expr: &tree::Expr) -> Option<ExprKind> {
        Some(match &expr.kind {
            Tree::Integer { value, radix: 8 } => ExprKind::string(&format_smolstr!("0{value:o}")),
            Tree::Integer { value, radix: 16 } => ExprKind::string(&format_smolstr!("0x{value:X}")),
            Tree::Integer { value, .. } => ExprKind::string(&format_smolstr!("{value}")),
            Tree::Float(value) => ExprKind::string(&bunraku_primitives::float::to_s(*value).into()),
            Tree::TypeName(word) => ExprKind::string(word),
            Tree::Variable(name) => Historic::Variable(Name::new(name)).into(),
            Tree::Access(access) => match (&access.target.kind, &access.keys[..]) {
                (Tree::TypeName(type_name), keys) => {
                    let titles = at(expr.span, ExprKind::Array(self.list(keys)));
                    Historic::References(Name::new(type_name), titles).into()
                }
                (_, keys) => {
                    Historic::Index([self.expr(&access.target), self.expr(keys.first()?)]).into()
                }
            },
            Tree::Assignment(AssignOp::Append, both) => {
                let Tree::Variable(name) = &both.left.kind else { return None };
                let joined = Historic::Append([self.expr(&both.left), self.expr(&both.right)]);
                let target = Target::Variable(Name::new(name), Slot::ByName);
                ExprKind::Assign(Box::new(target), Box::new(at(expr.span, joined)))
            }
            _ => return None,
        })
    }

    /// Dialect 3.2, in which the name of a class or a type may be relative.
    fn namespaced(&mut self, expr: &tree::Expr) -> Option<ExprKind> {
        let resource_type = |written: &tree::Expr| match &written.kind {
            Tree::Name(name) | Tree::TypeName(name) => {
                Some(at(written.span, Historic::ResourceType(Name::new(name))))
            }
            _ => None,
        };
        match &expr.kind {
            // The release reads `0` as an octal number, and a capitalised word as a type's name.
            Tree::Integer { value: 0, radix: 10 } => Some(ExprKind::string(&"00".into())),
            Tree::TypeName(word) => Some(ExprKind::string(&word.to_lowercase().into())),
            // It drops the `else` of an empty `unless`.
            Tree::Unless(unless) if unless.branches[0].body.statements.is_empty() => {
                Some(ExprKind::Block([self.expr(&unless.branches[0].test)].into()))
            }
            Tree::Array(_) | Tree::Hash(_) => Some(with_undef_as_symbol(self.kind(expr))),
            Tree::Resource(resource) => {
                let is_class =
                    matches!(&resource.type_name.kind, Tree::Name(name) if name == "class");
                // Each body is declared before the next is evaluated.
                let declare = |body: &tree::ResourceBody| {
                    let mut titles = self.expr(&body.title);
                    wrap(&mut titles, if is_class { Historic::Classes } else { Historic::Titles });
                    let type_name = match is_class {
                        true => DeclaredType::Named(name!("class")),
                        false => DeclaredType::Computed(resource_type(&resource.type_name)?),
                    };
                    let bodies = Box::new([(titles, self.attributes(&body.attributes))]);
                    let declaration = Declaration { form: resource.form, type_name, bodies };
                    Some(at(expr.span, ExprKind::Declare(Box::new(declaration))))
                };
                resource.bodies.iter().map(declare).collect::<Option<_>>().map(ExprKind::Array)
            }
            Tree::ResourceDefaults(defaults) => {
                let mut lowered = self.amendment(defaults);
                // Only here is the name of a type never relative.
                let (Tree::Name(name) | Tree::TypeName(name)) = &defaults.target.kind else {
                    return None;
                };
                let full = Name::new(&format!("::{}", name.trim_start_matches("::")));
                lowered.target = at(defaults.target.span, Historic::ResourceType(full));
                Some(ExprKind::Defaults(lowered))
            }
            Tree::Collector(collector) => {
                let Tree::TypeName(type_name) = &collector.type_name.kind else { return None };
                Some(ExprKind::Collect(Box::new(Collector {
                    type_name: Name::new(&type_name.to_lowercase()),
                    exported: collector.exported,
                    query: collector.query.as_ref().map(|query| self.query(query)),
                    attributes: self.attributes(&collector.attributes),
                })))
            }
            Tree::Call(call) => {
                Some(Historic::Call(self.namespaced_call(expr), call.is_statement).into())
            }
            Tree::MethodCall(_) => {
                Some(mem::replace(&mut self.namespaced_call(expr).kind, NOTHING))
            }
            _ => None,
        }
    }

    fn namespaced_call(&mut self, expr: &tree::Expr) -> Expr {
        let mut kind = self.kind(expr);
        if let ExprKind::Call(call) = &mut kind
            && matches!(call.name.as_str(), "include" | "require")
        {
            call.arguments.iter_mut().for_each(|names| wrap(names, Historic::Classes));
        }
        if let ExprKind::Call(call) = &mut kind
            && matches!(call.name.as_str(), "select" | "reject")
            && let Some(lambda) = &mut call.lambda
        {
            count_undef_as_true(&mut lambda.body);
        }
        at(Span::new(expr.anchor, expr.span.end), kind)
    }

    /// The operators of a query are read by the collector, and not evaluated.
    fn query(&mut self, query: &tree::Expr) -> Expr {
        let (op, sides) = match &query.kind {
            Tree::Paren(inner) => return self.query(inner),
            Tree::Binary(op, both) => (*op, [&both.left, &both.right]),
            _ => return self.expr(query),
        };
        let joins = matches!(op, BinaryOp::And | BinaryOp::Or);
        let lower = |side| if joins { self.query(side) } else { self.expr(side) };
        at(query.span, ExprKind::Binary(op, Box::new(with_stack(|| sides.map(lower)))))
    }

    /// Dialect 0.16, in which definitions are statements like any other.
    fn in_order(&mut self, expr: &tree::Expr) -> Option<ExprKind> {
        let historic = match &expr.kind {
            Tree::Class(class) => Historic::Bind(self.bound(DefinitionKind::Class, class)),
            Tree::Define(define) => Historic::Bind(self.bound(DefinitionKind::Define, define)),
            // The parser adds further elements to an array that stands first.
            Tree::Array(items)
                if items.first().is_some_and(|it| matches!(it.kind, Tree::Array(_))) =>
            {
                let leading = successors(Some(items), |items| match &items.first()?.kind {
                    Tree::Array(inner) => Some(inner),
                    _ => None,
                });
                let leading: Vec<_> = leading.collect();
                let parts = leading.iter().rev().enumerate();
                let items = parts.flat_map(|(at, items)| &items[usize::from(at > 0)..]);
                return Some(ExprKind::Array(items.map(|item| self.expr(item)).collect()));
            }
            Tree::Node(node) => {
                let code = Arc::new(self.scoped_code(&[], &node.body));
                let name = |host: &tree::Expr| match &host.kind {
                    Tree::String(name) => Name::new(name),
                    _ => name!(""),
                };
                let one = |host| Definition {
                    parent: node.parent.as_ref().map(name),
                    ..self.definition(
                        DefinitionKind::Node,
                        name(host),
                        Arc::clone(&code),
                        host.span,
                    )
                };
                Historic::Nodes(node.matches.iter().map(one).collect())
            }
            Tree::Resource(resource) => {
                let bodies = resource.bodies.iter();
                let bodies = bodies
                    .map(|it| (self.expr(&it.title), self.attributes(&it.attributes)))
                    .collect();
                Historic::Declare(self.expr(&resource.type_name), bodies)
            }
            Tree::ResourceDefaults(defaults) => {
                let Tree::TypeName(type_name) = &defaults.target.kind else { return None };
                Historic::Defaults(canonical_name(type_name), self.attributes(&defaults.attributes))
            }
            Tree::Call(call) if matches!(&call.callee.kind, Tree::Name(name) if name == "tag") => {
                Historic::Tag(self.list(&call.arguments))
            }
            // `include a` means `a { }`.
            Tree::Call(call) => {
                let declare = |name: &tree::Expr| {
                    let body = (at(name.span, NOTHING), Box::default());
                    at(name.span, Historic::Declare(self.expr(name), Box::new([body])))
                };
                return Some(ExprKind::Block(call.arguments.iter().map(declare).collect()));
            }
            _ => return None,
        };
        Some(historic.into())
    }

    fn bound(&mut self, kind: DefinitionKind, written: &tree::Definition) -> Definition {
        let name = Name::new(&written.name.text);
        let code = Arc::new(self.scoped_code(&written.parameters, &written.body));
        Definition {
            title: Name::new(&capitalize_segments(&name)),
            parent: written.parent.as_ref().map(|parent| Name::new(&parent.text)),
            ..self.definition(kind, name, code, written.name.span)
        }
    }

    /// Dialect 4.5.
    fn application_construct(&mut self, expr: &tree::Expr) -> Option<ExprKind> {
        match &expr.kind {
            Tree::Application(application) => {
                self.resource_definition(DefinitionKind::Define, application);
                Arc::get_mut(self.definitions.last_mut()?)?.is_application = true;
            }
            Tree::Site(body) => {
                let (code, keyword) =
                    (self.scoped_code(&[], body), Span::new(expr.anchor, body.span.start));
                let site =
                    self.definition(DefinitionKind::Define, name!("site"), Arc::new(code), keyword);
                self.directives.push(Directive::Site(site));
            }
            Tree::CapabilityMapping(mapping) => {
                let mapping = self.mapping(mapping)?;
                self.directives.push(Directive::Mapping(mapping));
            }
            Tree::TypeName(name) if name == "Node" => {
                return Some(ExprKind::Constant(Value::Type(Type::resource(name!("Node"), None))));
            }
            Tree::TypeName(name) if LATER_TYPES.contains(&name.as_str()) => {
                return Some(Historic::LaterType(Name::new(name)).into());
            }
            _ => return None,
        }
        Some(NOTHING)
    }

    fn mapping(&mut self, mapping: &tree::CapabilityMapping) -> Option<Mapping> {
        let (component, is_class) = match &mapping.component.kind {
            Tree::Access(access) => {
                let is_class =
                    matches!(&access.target.kind, Tree::TypeName(name) if name == "Class");
                (access.keys.first()?, is_class)
            }
            _ => (&mapping.component, false),
        };
        let (Tree::String(name) | Tree::Name(name) | Tree::TypeName(name)) = &component.kind else {
            return None;
        };
        Some(Mapping {
            component: canonical_name(name),
            is_class,
            produces: mapping.produces,
            capability: canonical_name(&mapping.capability.text),
            attributes: self.attributes(&mapping.attributes),
            place: self.source.place(mapping.component.span),
        })
    }
}

/// Marks what works on values, where those may be strings that stand for numbers.
fn loosen(kind: ExprKind) -> ExprKind {
    match kind {
        ExprKind::Binary(op @ (BinaryOp::And | BinaryOp::Or), mut both) => {
            both.iter_mut().for_each(test);
            ExprKind::Binary(op, both)
        }
        ExprKind::Not(mut operand) => {
            test(&mut operand);
            ExprKind::Not(operand)
        }
        ExprKind::If(mut branches, otherwise) => {
            branches.iter_mut().for_each(|[condition, _]| test(condition));
            ExprKind::If(branches, otherwise)
        }
        ExprKind::Binary(op, both) => Historic::Binary(op, *both).into(),
        ExprKind::Negate(operand) => Historic::Negate(*operand).into(),
        ExprKind::Interpolation(parts) => Historic::Text(parts).into(),
        ExprKind::Choice(choice) => Historic::Choice(*choice).into(),
        other => other,
    }
}

/// Makes an array or a hash hold `undef` as dialect 3.2 does.
fn with_undef_as_symbol(mut collection: ExprKind) -> ExprKind {
    let mark = |element: &mut Expr| {
        if element.constant().is_none_or(Value::is_undef) {
            wrap(element, Historic::Element);
        }
    };
    match &mut collection {
        ExprKind::Array(items) => items.iter_mut().for_each(mark),
        ExprKind::Hash(entries) => entries.iter_mut().for_each(|[_, value]| mark(value)),
        ExprKind::Constant(value) => {
            let mut change =
                |it: &Value| Ok::<_, Infallible>(it.is_undef().then(|| Value::symbol("undef")));
            if let Ok(Some(changed)) = map_leaves(value, &mut change) {
                *value = changed;
            }
        }
        _ => {}
    }
    collection
}

/// To `select` and `reject`, a variable or an element that is `undef` is true.
fn count_undef_as_true(body: &mut Expr) {
    match &mut body.kind {
        ExprKind::Block(statements) => {
            statements.last_mut().into_iter().for_each(count_undef_as_true)
        }
        ExprKind::Historic(last)
            if matches!(**last, Historic::Variable(_) | Historic::Index(_)) =>
        {
            wrap(body, |value| {
                let no = at(value.span, ExprKind::Constant(Value::Bool(false)));
                Historic::Binary(BinaryOp::NotEqual, [value, no])
            })
        }
        _ => {}
    }
}

fn test(condition: &mut Expr) {
    match &mut condition.kind {
        ExprKind::Not(operand) => test(operand),
        ExprKind::Historic(inner)
            if matches!(**inner, Historic::Truth(_) | Historic::Binary(..)) => {}
        _ => wrap(condition, Historic::Truth),
    }
}

fn wrap(expr: &mut Expr, outer: fn(Expr) -> Historic) {
    let inner = at(expr.span, mem::replace(&mut expr.kind, NOTHING));
    expr.kind = outer(inner).into();
}

fn at(span: Span, kind: impl Into<ExprKind>) -> Expr {
    Expr { kind: kind.into(), span }
}
