//! Lowering of declarations, defaults, overrides and collectors.

use bunraku_primitives::with_stack;
use bunraku_syntax::tree;
use bunraku_syntax::tree::BinaryOp::{And, Equal, NotEqual, Or};

use super::{Lowering, canonical_name};
use crate::Name;
use crate::program::{Amendment, Attribute, Collector, Declaration, DeclaredType, ExprKind};

impl Lowering<'_> {
    pub(super) fn declaration(&mut self, resource: &tree::Resource) -> ExprKind {
        let type_name = match &resource.type_name.kind {
            tree::ExprKind::Name(name) => {
                let name = canonical_name(name);
                self.mention_declaration(name, &resource.bodies);
                DeclaredType::Named(name)
            }
            tree::ExprKind::TypeName(_) | tree::ExprKind::Access(_)
                if names_a_type(&resource.type_name) =>
            {
                DeclaredType::Computed(self.expr(&resource.type_name))
            }
            _ => {
                return ExprKind::Refused(
                    "the type of a resource must be a name, or `Resource[…]` around a value",
                );
            }
        };
        let bodies = resource
            .bodies
            .iter()
            .map(|body| (self.expr(&body.title), self.attributes(&body.attributes)));
        ExprKind::Declare(Box::new(Declaration {
            form: resource.form,
            type_name,
            bodies: bodies.collect(),
        }))
    }

    pub(super) fn amendment(&mut self, amendment: &tree::Amendment) -> Box<Amendment> {
        Box::new(Amendment {
            target: self.expr(&amendment.target),
            attributes: self.attributes(&amendment.attributes),
        })
    }

    pub(super) fn collector(&mut self, collector: &tree::Collector) -> ExprKind {
        let tree::ExprKind::TypeName(type_name) = &collector.type_name.kind else {
            return ExprKind::Refused("a collector must start with the name of a resource type");
        };
        if collector.query.as_ref().is_some_and(|query| !is_query(query)) {
            return ExprKind::Refused(
                "a query can compare only with a literal word, string, number or boolean, a \
                 variable or a reference",
            );
        }
        let type_name = canonical_name(type_name);
        self.mentions.push(crate::program::Mention::Type(type_name));
        ExprKind::Collect(Box::new(Collector {
            type_name,
            exported: collector.exported,
            attributes: self.attributes(&collector.attributes),
            query: collector.query.as_ref().map(|query| self.expr(query)),
        }))
    }

    pub(super) fn attributes(&mut self, attributes: &[tree::Attribute]) -> Box<[Attribute]> {
        let lower = |attribute: &tree::Attribute| Attribute {
            name: Name::new(&attribute.name.text),
            op: attribute.op,
            value: self.expr(&attribute.value),
            span: attribute.span,
        };
        attributes.iter().map(lower).collect()
    }
}

fn names_a_type(expr: &tree::Expr) -> bool {
    let head = if let tree::ExprKind::Access(access) = &expr.kind { &access.target } else { expr };
    matches!(head.kind, tree::ExprKind::TypeName(_))
}

fn is_query(expr: &tree::Expr) -> bool {
    use tree::ExprKind::*;
    with_stack(|| match &expr.kind {
        Binary(And | Or | Equal | NotEqual, sides) => {
            is_query(&sides.left) && is_query(&sides.right)
        }
        Paren(inner) => is_query(inner),
        Unary(tree::UnaryOp::Negate, number) => matches!(number.kind, Integer { .. } | Float(_)),
        Access(_) | Variable(_) | Name(_) | String(_) | Interpolated(_) => true,
        Undef | Boolean(_) | Integer { .. } | Float(_) => true,
        _ => false,
    })
}
