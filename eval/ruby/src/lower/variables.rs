//! Reading and assigning variables and constants.

use bunraku_primitives::{Name, name};
use ruby_prism::{ConstantId, ConstantPathNode, Node, NodeList};

use super::{Lowerer, at, line, name};
use crate::program::tree::{Constant, Expr, Operator, Parent, Several, Shortcut, Target, Update};

/// Lowers `&&=`, `||=` and `+=`, which Prism has three kinds of node for with each kind of target.
macro_rules! updates {
    ($node:ident, $n:ident, { $($and:ident $or:ident $method:ident => $target:expr,)* }) => {
        by_kind!(match $node {
            $(
                $and($n) => ($target, Operator::And, $n.value()),
                $or($n) => ($target, Operator::Or, $n.value()),
                $method($n) => ($target, operator($n.binary_operator()), $n.value()),
            )*
            _ => return None,
        })
    };
}

fn operator(id: ConstantId<'_>) -> Operator {
    let method = name(id);
    Operator::Method(method, Shortcut::of(&method).map(|(shortcut, _)| shortcut))
}

impl Lowerer {
    pub(super) fn variable(&mut self, node: &Node<'_>) -> Option<Expr> {
        Some(by_kind!(match node {
            as_local_variable_read_node(n) => Expr::Local(self.slot(name(n.name()))),
            as_it_local_variable_read_node(_) => Expr::Local(self.slot(name!("%it"))),
            as_instance_variable_read_node(n) => Expr::InstanceVariable(name(n.name())),
            as_class_variable_read_node(n) => at(node, Expr::ClassVariable(name(n.name()))),
            as_global_variable_read_node(n) => Expr::Global(name(n.name())),
            as_back_reference_read_node(n) => Expr::Global(name(n.name())),
            as_numbered_reference_read_node(n) => Expr::MatchGroup(n.number()),
            as_constant_read_node(_) => self.read_constant(node),
            as_constant_path_node(_) => self.read_constant(node),
            as_shareable_constant_node(n) => self.expr(&n.write()),
            as_match_write_node(n) => {
                let targets = n.targets();
                let groups = targets
                    .iter()
                    .filter_map(|n| n.as_local_variable_target_node())
                    .map(|n| name(n.name()));
                let groups = groups.map(|group| (group, self.slot(group))).collect();
                Expr::MatchAssign(Box::new(self.expr(&n.call().as_node())), groups)
            }
            _ => return self.assignment(node),
        }))
    }

    fn assignment(&mut self, node: &Node<'_>) -> Option<Expr> {
        let (target, value) = by_kind!(match node {
            as_local_variable_write_node(n) => (self.local(n.name()), n.value()),
            as_instance_variable_write_node(n) =>
                (Target::InstanceVariable(name(n.name())), n.value()),
            as_class_variable_write_node(n) => (Target::ClassVariable(name(n.name())), n.value()),
            as_global_variable_write_node(n) => (Target::Global(name(n.name())), n.value()),
            as_constant_write_node(n) => (lexical_target(node, n.name()), n.value()),
            as_constant_path_write_node(n) => (self.path_target(&n.target()), n.value()),
            as_multi_write_node(n) => (self.several(&n.lefts(), n.rest(), &n.rights()), n.value()),
            _ => return None,
        });
        let can_fail = !matches!(target, Target::Local(_));
        let assignment = Expr::Assign(Box::new((target, self.expr(&value))));
        Some(if can_fail { at(node, assignment) } else { assignment })
    }

    pub(super) fn update(&mut self, node: &Node<'_>) -> Option<Expr> {
        let (target, operator, value) = updates!(node, n, {
            as_local_variable_and_write_node as_local_variable_or_write_node
                as_local_variable_operator_write_node => self.local(n.name()),
            as_instance_variable_and_write_node as_instance_variable_or_write_node
                as_instance_variable_operator_write_node =>
                    Target::InstanceVariable(name(n.name())),
            as_class_variable_and_write_node as_class_variable_or_write_node
                as_class_variable_operator_write_node => Target::ClassVariable(name(n.name())),
            as_global_variable_and_write_node as_global_variable_or_write_node
                as_global_variable_operator_write_node => Target::Global(name(n.name())),
            as_constant_and_write_node as_constant_or_write_node
                as_constant_operator_write_node => lexical_target(node, n.name()),
            as_constant_path_and_write_node as_constant_path_or_write_node
                as_constant_path_operator_write_node => self.path_target(&n.target()),
            as_call_and_write_node as_call_or_write_node as_call_operator_write_node =>
                self.attribute(node, n.receiver(), name(n.read_name()), None, n.is_safe_navigation()),
            as_index_and_write_node as_index_or_write_node as_index_operator_write_node =>
                self.attribute(node, n.receiver(), name!("[]"), n.arguments(), false),
        });
        let value = self.expr(&value);
        Some(Expr::Update(Box::new(Update {
            target,
            operator,
            value,
            line: line(&node.location()),
        })))
    }

    /// Lowers what stands left of `=` in a multiple assignment, or in a parameter list.
    pub(super) fn target(&mut self, node: &Node<'_>) -> Target {
        let lower = |this: &mut Self| {
            by_kind!(match node {
                as_local_variable_target_node(n) => this.local(n.name()),
                as_required_parameter_node(n) =>
                    Target::Local(this.parameter_slot(n.name(), n.is_repeated_parameter())),
                as_instance_variable_target_node(n) => Target::InstanceVariable(name(n.name())),
                as_class_variable_target_node(n) => Target::ClassVariable(name(n.name())),
                as_global_variable_target_node(n) => Target::Global(name(n.name())),
                as_constant_target_node(n) => lexical_target(node, n.name()),
                as_constant_path_target_node(n) =>
                    Target::Constant(Box::new(this.path(node, n.parent(), n.name()))),
                as_call_target_node(n) => {
                    let reader = Name::new(name(n.name()).trim_end_matches('='));
                    this.attribute(node, Some(n.receiver()), reader, None, n.is_safe_navigation())
                }
                as_index_target_node(n) =>
                    this.attribute(node, Some(n.receiver()), name!("[]"), n.arguments(), false),
                as_multi_target_node(n) => this.several(&n.lefts(), n.rest(), &n.rights()),
                as_splat_node(n) =>
                    n.expression().map_or(Target::Discard, |inner| this.target(&inner)),
                _ => Target::Discard,
            })
        };
        self.descend(node, lower).unwrap_or(Target::Discard)
    }

    pub(super) fn targets(&mut self, nodes: &NodeList<'_>) -> Vec<Target> {
        nodes.iter().map(|node| self.target(&node)).collect()
    }

    fn local(&mut self, id: ConstantId<'_>) -> Target {
        Target::Local(self.slot(name(id)))
    }

    fn several(
        &mut self,
        before: &NodeList<'_>,
        rest: Option<Node<'_>>,
        after: &NodeList<'_>,
    ) -> Target {
        let (before, rest) = (self.targets(before), rest.map(|rest| self.target(&rest)));
        Target::Several(Box::new(Several { before, rest, after: self.targets(after) }))
    }

    fn read_constant(&mut self, node: &Node<'_>) -> Expr {
        let mut constant = self.constant(node);
        let has_only_names = match &constant.parent {
            Parent::Lexical | Parent::Top => true,
            Parent::Module(parent) => {
                matches!(parent, Expr::Constant(parent) if parent.site.is_some())
            }
        };
        if has_only_names {
            constant.site = Some(self.constant_sites);
            self.constant_sites += 1;
        }
        Expr::Constant(Box::new(constant))
    }

    /// Lowers `A` or `A::B`.
    pub(super) fn constant(&mut self, node: &Node<'_>) -> Constant {
        match node.as_constant_path_node() {
            Some(path) => self.path(node, path.parent(), path.name()),
            None => {
                lexical(node, node.as_constant_read_node().map_or(name!(""), |n| name(n.name())))
            }
        }
    }

    fn path(
        &mut self,
        node: &Node<'_>,
        parent: Option<Node<'_>>,
        id: Option<ConstantId<'_>>,
    ) -> Constant {
        let parent = parent.map_or(Parent::Top, |parent| Parent::Module(self.expr(&parent)));
        Constant { parent, ..lexical(node, id.map_or(name!(""), name)) }
    }

    fn path_target(&mut self, path: &ConstantPathNode<'_>) -> Target {
        Target::Constant(Box::new(self.constant(&path.as_node())))
    }
}

fn lexical(node: &Node<'_>, name: Name) -> Constant {
    Constant { parent: Parent::Lexical, name, line: line(&node.location()), site: None }
}

fn lexical_target(node: &Node<'_>, id: ConstantId<'_>) -> Target {
    Target::Constant(Box::new(lexical(node, name(id))))
}
