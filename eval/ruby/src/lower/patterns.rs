//! Pattern matching.

use bunraku_primitives::Name;
use ruby_prism::{HashPatternNode, Node, NodeList, StatementsNode};

use super::{Lowerer, line, name};
use crate::program::tree::{Case, Expr, OtherKeys, Pattern, Several};

impl Lowerer {
    /// `case … in`, and its short forms `value => pattern` and `value in pattern`.
    pub(super) fn matching(&mut self, node: &Node<'_>) -> Option<Expr> {
        let (subject, branches, otherwise) = by_kind!(match node {
            as_case_match_node(n) => {
                let conditions = n.conditions();
                let branches = conditions.iter().filter_map(|branch| branch.as_in_node());
                let branches = branches
                    .map(|n| (self.pattern(&n.pattern()), self.statements(n.statements())))
                    .collect();
                (n.predicate(), branches, self.otherwise(n.else_clause()))
            }
            as_match_required_node(n) =>
                (Some(n.value()), vec![(self.pattern(&n.pattern()), Expr::Nil)], None),
            as_match_predicate_node(n) => {
                (
                    Some(n.value()),
                    vec![(self.pattern(&n.pattern()), Expr::Bool(true))],
                    Some(Expr::Bool(false)),
                )
            }
            _ => return None,
        });
        let subject = Some(self.optional(subject));
        Some(Expr::CaseIn(Box::new(Case {
            subject,
            branches,
            otherwise,
            line: line(&node.location()),
        })))
    }

    fn pattern(&mut self, node: &Node<'_>) -> Pattern {
        let lower = |this: &mut Self| {
            by_kind!(match node {
                as_local_variable_target_node(n) => Pattern::Bind(this.slot(name(n.name()))),
                as_implicit_node(n) => this.pattern(&n.value()),
                as_implicit_rest_node(_) => Pattern::Any,
                as_splat_node(n) => this.optional_pattern(n.expression()),
                as_parentheses_node(n) => this.optional_pattern(n.body()),
                as_pinned_variable_node(n) => Pattern::Value(this.expr(&n.variable())),
                as_pinned_expression_node(n) => Pattern::Value(this.expr(&n.expression())),
                as_alternation_pattern_node(n) =>
                    Pattern::Either(Box::new([this.pattern(&n.left()), this.pattern(&n.right())])),
                as_capture_pattern_node(n) =>
                    both(this.pattern(&n.value()), this.pattern(&n.target().as_node())),
                as_if_node(n) => this.guarded(n.statements(), &n.predicate(), true),
                as_unless_node(n) => this.guarded(n.statements(), &n.predicate(), false),
                as_array_pattern_node(n) => {
                    let (before, rest) =
                        (this.patterns(&n.requireds()), n.rest().map(|rest| this.pattern(&rest)));
                    let several = Several { before, rest, after: this.patterns(&n.posts()) };
                    both(this.optional_pattern(n.constant()), Pattern::Array(Box::new(several)))
                }
                as_find_pattern_node(n) => {
                    let around = Box::new([
                        this.pattern(&n.left().as_node()),
                        this.pattern(&n.right().as_node()),
                    ]);
                    both(
                        this.optional_pattern(n.constant()),
                        Pattern::Find(around, this.patterns(&n.requireds())),
                    )
                }
                as_hash_pattern_node(n) =>
                    both(this.optional_pattern(n.constant()), this.hash_pattern(&n)),
                _ => Pattern::Value(this.expr(node)),
            })
        };
        self.descend(node, lower).unwrap_or(Pattern::Any)
    }

    fn optional_pattern(&mut self, node: Option<Node<'_>>) -> Pattern {
        node.map_or(Pattern::Any, |node| self.pattern(&node))
    }

    fn patterns(&mut self, nodes: &NodeList<'_>) -> Vec<Pattern> {
        nodes.iter().map(|node| self.pattern(&node)).collect()
    }

    fn guarded(
        &mut self,
        pattern: Option<StatementsNode<'_>>,
        condition: &Node<'_>,
        truth: bool,
    ) -> Pattern {
        let pattern =
            self.optional_pattern(pattern.and_then(|statements| statements.body().first()));
        both(pattern, Pattern::Guard(self.expr(condition), truth))
    }

    fn hash_pattern(&mut self, node: &HashPatternNode<'_>) -> Pattern {
        let entry = |element: Node<'_>| {
            let pair = element.as_assoc_node()?;
            let key = Name::new(&String::from_utf8_lossy(pair.key().as_symbol_node()?.unescaped()));
            Some((key, self.pattern(&pair.value())))
        };
        let entries: Vec<_> = node.elements().iter().filter_map(entry).collect();
        let others = match node.rest().map(|rest| rest.as_assoc_splat_node()) {
            Some(Some(splat)) => match self.optional_pattern(splat.value()) {
                Pattern::Bind(slot) => OtherKeys::Bind(slot),
                _ => OtherKeys::Allowed,
            },
            None if !entries.is_empty() => OtherKeys::Allowed,
            _ => OtherKeys::Forbidden,
        };
        Pattern::Hash(entries, others)
    }
}

fn both(first: Pattern, second: Pattern) -> Pattern {
    if matches!(first, Pattern::Any) { second } else { Pattern::Both(Box::new([first, second])) }
}
