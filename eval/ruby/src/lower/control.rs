//! Conditions, loops, jumps and exceptions.

use bunraku_primitives::name;
use ruby_prism::{
    ArgumentsNode, BeginNode, CaseNode, ElseNode, FlipFlopNode, ForNode, IfNode, Node,
    StatementsNode,
};

use super::calls::new_call;
use super::{Lowerer, at, line};
use crate::SyntaxError;
use crate::program::tree::{
    Arguments, Begin, Block, Case, Expr, Jump, Loop, Parameters, Rescue, Target,
};

impl Lowerer {
    pub(super) fn control(&mut self, node: &Node<'_>) -> Option<Expr> {
        Some(by_kind!(match node {
            as_statements_node(n) => self.statements(Some(n)),
            as_parentheses_node(n) => self.optional(n.body()),
            as_and_node(n) => Expr::And(self.both(&n.left(), &n.right())),
            as_or_node(n) => Expr::Or(self.both(&n.left(), &n.right())),
            as_if_node(n) => self.if_chain(n),
            as_unless_node(n) => {
                let branch = (
                    self.expr(&n.predicate()),
                    self.otherwise(n.else_clause()).unwrap_or_default(),
                );
                Expr::If(vec![branch], Box::new(self.statements(n.statements())))
            }
            as_else_node(n) => self.statements(n.statements()),
            as_case_node(n) => self.case(&n),
            as_while_node(n) =>
                at(node, self.repeat(&n.predicate(), n.statements(), true, n.is_begin_modifier())),
            as_until_node(n) =>
                at(node, self.repeat(&n.predicate(), n.statements(), false, n.is_begin_modifier())),
            as_for_node(n) => self.for_loop(&n),
            as_flip_flop_node(n) => self.flip_flop(&n),
            as_begin_node(n) => self.begin(&n),
            as_rescue_modifier_node(n) => {
                let [body, fallback] = *self.both(&n.expression(), &n.rescue_expression());
                let rescues =
                    vec![Rescue { classes: Vec::new(), target: Target::Discard, body: fallback }];
                Expr::Begin(Box::new(Begin { body, rescues, otherwise: None, ensure: None }))
            }
            as_break_node(n) => {
                let jump = if self.scope().in_loop { Jump::LeaveLoop } else { Jump::LeaveBlock };
                self.jump(node, jump, n.arguments())
            }
            as_next_node(n) => self.jump(node, Jump::Next, n.arguments()),
            as_return_node(n) => self.jump(node, Jump::Return, n.arguments()),
            as_redo_node(_) => self.jump(node, Jump::Redo, None),
            as_retry_node(_) => self.jump(node, Jump::Retry, None),
            as_defined_node(n) => Expr::Defined(Box::new(self.expr(&n.value()))),
            _ => return self.matching(node),
        }))
    }

    pub(super) fn otherwise(&mut self, node: Option<ElseNode<'_>>) -> Option<Expr> {
        node.map(|node| self.statements(node.statements()))
    }

    /// Prism nests each `elsif` in the one before it. Here they stand in a row.
    fn if_chain(&mut self, mut node: IfNode<'_>) -> Expr {
        let mut branches = Vec::new();
        loop {
            branches.push((self.expr(&node.predicate()), self.statements(node.statements())));
            match node.subsequent().and_then(|next| next.as_if_node()) {
                Some(next) => node = next,
                None => return Expr::If(branches, Box::new(self.optional(node.subsequent()))),
            }
        }
    }

    fn case(&mut self, node: &CaseNode<'_>) -> Expr {
        let subject = node.predicate().map(|subject| self.expr(&subject));
        let conditions = node.conditions();
        let branches = conditions.iter().filter_map(|branch| branch.as_when_node());
        let branches = branches
            .map(|when| (self.items(&when.conditions()), self.statements(when.statements())))
            .collect();
        let otherwise = self.otherwise(node.else_clause());
        Expr::Case(Box::new(Case { subject, branches, otherwise, line: line(&node.location()) }))
    }

    fn repeat(
        &mut self,
        condition: &Node<'_>,
        body: Option<StatementsNode<'_>>,
        goes_on_if: bool,
        runs_first: bool,
    ) -> Expr {
        let outer = std::mem::replace(&mut self.scope().in_loop, true);
        let (condition, body) = (self.expr(condition), self.statements(body));
        self.scope().in_loop = outer;
        Expr::Loop(Box::new(Loop { condition, goes_on_if, runs_first, body }))
    }

    /// `for` is `each` with a block that has no variables of its own.
    fn for_loop(&mut self, node: &ForNode<'_>) -> Expr {
        let collection = self.expr(&node.collection());
        let body = self.body(&node.as_node(), Vec::new(), true, |this| {
            let parameters = match this.target(&node.index()) {
                Target::Several(several) if several.rest.is_none() => {
                    Parameters { required: several.before, spreads: true, ..Parameters::default() }
                }
                target => Parameters { required: vec![target], ..Parameters::default() },
            };
            (parameters, this.statements(node.statements()))
        });
        let arguments = Arguments {
            block: Block::Literal(body),
            line: line(&node.location()),
            ..Arguments::default()
        };
        Expr::Call(Box::new(new_call(Some(collection), name!("each"), arguments)))
    }

    /// `first..last` as a condition, with its state in a hidden variable of the method.
    fn flip_flop(&mut self, node: &FlipFlopNode<'_>) -> Expr {
        let state = bunraku_primitives::Name::new(&format!("%flip{}", node.location().start()));
        let method = self.scopes.iter().rposition(|scope| !scope.is_open).unwrap_or(self.top_scope);
        self.scopes[method].locals.push(state);
        let slot = self.slot(state);
        let set = |is_on| Expr::Assign(Box::new((Target::Local(slot), Expr::Bool(is_on))));
        let [first, last] = [self.optional(node.left()), self.optional(node.right())];
        let check_last = Expr::Sequence(vec![
            Expr::If(vec![(last, set(false))], Box::default()),
            Expr::Bool(true),
        ]);
        let turn_on = Expr::And(Box::new([first, set(true)]));
        if node.is_exclude_end() {
            Expr::If(vec![(Expr::Local(slot), check_last)], Box::new(turn_on))
        } else {
            Expr::And(Box::new([Expr::Or(Box::new([Expr::Local(slot), turn_on])), check_last]))
        }
    }

    fn begin(&mut self, node: &BeginNode<'_>) -> Expr {
        let body = self.statements(node.statements());
        let clauses = std::iter::successors(node.rescue_clause(), |clause| clause.subsequent());
        let rescue = |clause: ruby_prism::RescueNode<'_>| Rescue {
            classes: self.items(&clause.exceptions()),
            target: clause.reference().map_or(Target::Discard, |target| self.target(&target)),
            body: self.statements(clause.statements()),
        };
        let rescues: Vec<_> = clauses.map(rescue).collect();
        let otherwise = self.otherwise(node.else_clause());
        let ensure = node.ensure_clause().map(|clause| self.statements(clause.statements()));
        if rescues.is_empty() && ensure.is_none() {
            return body;
        }
        Expr::Begin(Box::new(Begin { body, rescues, otherwise, ensure }))
    }

    fn jump(&mut self, node: &Node<'_>, jump: Jump, arguments: Option<ArgumentsNode<'_>>) -> Expr {
        let scope = self.scope();
        if !matches!(jump, Jump::Return | Jump::Retry) && !scope.is_open && !scope.in_loop {
            let message = "Invalid jump outside a loop or block".to_owned();
            self.fault.get_or_insert(SyntaxError {
                message,
                line: line(&node.location()),
                is_limit: false,
                ..SyntaxError::default()
            });
        }
        let value = match arguments.map(|arguments| arguments.arguments()) {
            Some(list) if list.len() > 1 => Expr::Array(self.items(&list)),
            list => self.optional(list.and_then(|list| list.first())),
        };
        at(node, Expr::Jump(jump, Box::new(value)))
    }
}
