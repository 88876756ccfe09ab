//! A walk over a tree, in the order of the text.
//!
//! Implement the methods of [`Visitor`] for the nodes that matter, and call the function of the
//! same name with `walk_` before it to go on into a node's children.
//!
//! ```
//! use bunraku_syntax::tree::{Expr, ExprKind};
//! use bunraku_syntax::visit::{Visitor, walk_expr};
//!
//! struct Variables<'t>(Vec<&'t str>);
//!
//! impl<'t> Visitor<'t> for Variables<'t> {
//!     fn expr(&mut self, expr: &'t Expr) {
//!         if let ExprKind::Variable(name) = &expr.kind {
//!             self.0.push(name);
//!         }
//!         walk_expr(self, expr);
//!     }
//! }
//!
//! let parsed = bunraku_syntax::parse(r#"$url = "http://${host}/""#, Default::default());
//! let mut variables = Variables(Vec::new());
//! variables.tree(&parsed.tree);
//! assert_eq!(variables.0, ["url", "host"]);
//! ```

use crate::tree::*;
use crate::with_stack;

/// What to do at each kind of node. By default, each method visits the node's children.
pub trait Visitor<'t>: Sized {
    /// Visits a whole file.
    fn tree(&mut self, tree: &'t Tree) {
        tree.parameters.iter().flatten().for_each(|parameter| self.parameter(parameter));
        self.block(&tree.body);
    }

    /// Visits a block.
    fn block(&mut self, block: &'t Block) {
        walk_block(self, block);
    }

    /// Visits an expression, a statement or a definition.
    fn expr(&mut self, expr: &'t Expr) {
        walk_expr(self, expr);
    }

    /// Visits a lambda.
    fn lambda(&mut self, lambda: &'t Lambda) {
        walk_lambda(self, lambda);
    }

    /// Visits a parameter.
    fn parameter(&mut self, parameter: &'t Parameter) {
        walk_parameter(self, parameter);
    }

    /// Visits an attribute.
    fn attribute(&mut self, attribute: &'t Attribute) {
        walk_attribute(self, attribute);
    }
}

/// Visits the statements.
pub fn walk_block<'t>(visitor: &mut impl Visitor<'t>, block: &'t Block) {
    exprs(visitor, &block.statements);
}

/// Visits the parameters, the return type and the body.
pub fn walk_lambda<'t>(visitor: &mut impl Visitor<'t>, lambda: &'t Lambda) {
    lambda.parameters.iter().for_each(|parameter| visitor.parameter(parameter));
    exprs(visitor, &lambda.return_type);
    visitor.block(&lambda.body);
}

/// Visits the type and the default.
pub fn walk_parameter<'t>(visitor: &mut impl Visitor<'t>, parameter: &'t Parameter) {
    exprs(visitor, &parameter.data_type);
    exprs(visitor, &parameter.default);
}

/// Visits the value.
pub fn walk_attribute<'t>(visitor: &mut impl Visitor<'t>, attribute: &'t Attribute) {
    visitor.expr(&attribute.value);
}

/// Visits the children. No tree is too deep for this.
#[inline]
pub fn walk_expr<'t>(visitor: &mut impl Visitor<'t>, expr: &'t Expr) {
    if !expr.kind.is_leaf() {
        with_stack(|| children(visitor, &expr.kind));
    }
}

fn children<'t>(visitor: &mut impl Visitor<'t>, kind: &'t ExprKind) {
    use ExprKind as K;
    match kind {
        K::Undef | K::Default | K::Boolean(_) | K::Integer { .. } | K::Float(_) | K::String(_) => {}
        K::Regex(_) | K::Name(_) | K::TypeName(_) | K::Reserved(_) | K::Variable(_) => {}
        K::RenderText(_) | K::Import(_) => {}
        K::Interpolated(parts) => {
            for part in parts {
                if let StringPart::Expr(expr) = part {
                    visitor.expr(expr);
                }
            }
        }
        K::Heredoc(heredoc) => visitor.expr(&heredoc.text),
        K::Array(elements) => exprs(visitor, elements),
        K::Hash(pairs) => entries(visitor, pairs),
        K::Paren(inner) | K::Unary(_, inner) | K::Render(inner) => visitor.expr(inner),
        K::Binary(_, both)
        | K::Assignment(_, both)
        | K::Relationship(_, both)
        | K::TypeMapping(both) => {
            exprs(visitor, [&both.left, &both.right]);
        }
        K::Access(access) => {
            visitor.expr(&access.target);
            exprs(visitor, &access.keys);
        }
        K::Call(call) => {
            visitor.expr(&call.callee);
            exprs(visitor, &call.arguments);
            call.lambda.iter().for_each(|lambda| visitor.lambda(lambda));
        }
        K::MethodCall(call) => {
            visitor.expr(&call.receiver);
            exprs(visitor, &call.arguments);
            call.lambda.iter().for_each(|lambda| visitor.lambda(lambda));
        }
        K::If(conditional) | K::Unless(conditional) => {
            for branch in &conditional.branches {
                visitor.expr(&branch.test);
                visitor.block(&branch.body);
            }
            conditional.otherwise.iter().for_each(|block| visitor.block(block));
        }
        K::Case(case) => {
            visitor.expr(&case.subject);
            for option in &case.options {
                exprs(visitor, &option.values);
                visitor.block(&option.body);
            }
        }
        K::Selector(selector) => {
            visitor.expr(&selector.subject);
            entries(visitor, &selector.entries);
        }
        K::Resource(resource) => {
            visitor.expr(&resource.type_name);
            for body in &resource.bodies {
                visitor.expr(&body.title);
                attributes(visitor, &body.attributes);
            }
        }
        K::ResourceDefaults(amendment) | K::ResourceOverride(amendment) => {
            visitor.expr(&amendment.target);
            attributes(visitor, &amendment.attributes);
        }
        K::Collector(collector) => {
            visitor.expr(&collector.type_name);
            exprs(visitor, &collector.query);
            attributes(visitor, &collector.attributes);
        }
        K::Class(definition)
        | K::Define(definition)
        | K::Function(definition)
        | K::Plan(definition)
        | K::TypeDefinition(definition)
        | K::Application(definition) => {
            definition.parameters.iter().for_each(|parameter| visitor.parameter(parameter));
            exprs(visitor, &definition.return_type);
            visitor.block(&definition.body);
        }
        K::Apply(apply) => {
            exprs(visitor, &apply.arguments);
            visitor.block(&apply.body);
        }
        K::Node(node) => {
            exprs(visitor, node.matches.iter().chain(&node.parent));
            visitor.block(&node.body);
        }
        K::TypeAlias(alias) => visitor.expr(&alias.value),
        K::Block(block) | K::Site(block) => visitor.block(block),
        K::CapabilityMapping(mapping) => {
            visitor.expr(&mapping.component);
            attributes(visitor, &mapping.attributes);
        }
    }
}

fn exprs<'t>(visitor: &mut impl Visitor<'t>, exprs: impl IntoIterator<Item = &'t Expr>) {
    exprs.into_iter().for_each(|expr| visitor.expr(expr));
}

fn entries<'t>(visitor: &mut impl Visitor<'t>, entries: &'t [Entry]) {
    entries.iter().for_each(|entry| exprs(visitor, [&entry.key, &entry.value]));
}

fn attributes<'t>(visitor: &mut impl Visitor<'t>, attributes: &'t [Attribute]) {
    attributes.iter().for_each(|attribute| visitor.attribute(attribute));
}
