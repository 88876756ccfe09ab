//! Calls, `super` and `yield`.

use bunraku_primitives::{Name, name};
use ruby_prism::{ArgumentsNode, CallNode, Node};

use super::{Lowerer, at, line, name};
use crate::erb;
use crate::interpreter::evaluator;
use crate::program::tree::{Arguments, Block, Call, Expr, Item, Pair, Slot, Style, Target};

/// A parameter of a method, as a bare `super` passes it on.
#[derive(Clone, Copy)]
pub(super) enum Forwarded {
    Positional(Slot),
    Rest(Slot),
    Keyword(Name, Slot),
    KeywordRest(Slot),
}

impl Lowerer {
    pub(super) fn call_like(&mut self, node: &Node<'_>) -> Option<Expr> {
        Some(by_kind!(match node {
            as_call_node(n) => self.template_output(&n).unwrap_or_else(|| self.call(&n)),
            as_yield_node(n) => Expr::Yield(Box::new(self.arguments(node, n.arguments(), None))),
            as_super_node(n) =>
                Expr::Super(Box::new(self.arguments(node, n.arguments(), n.block()))),
            as_forwarding_super_node(n) =>
                self.bare_super(node, n.block().map(|block| block.as_node())),
            _ => return None,
        }))
    }

    fn call(&mut self, node: &CallNode<'_>) -> Expr {
        let receiver = node.receiver().map(|receiver| self.expr(&receiver));
        let mut arguments = self.arguments(&node.as_node(), node.arguments(), node.block());
        if let Some(message) = node.message_loc() {
            arguments.line = line(&message);
        }
        let mut call = new_call(receiver, name(node.name()), arguments);
        call.skips_nil = node.is_safe_navigation();
        call.is_assignment = node.is_attribute_write();
        call.evaluate = evaluator(&call);
        if node.is_variable_call() {
            call.style = Style::Word;
        }
        Expr::Call(Box::new(call))
    }

    /// A call that the source implies.
    pub(super) fn send(
        node: &Node<'_>,
        receiver: Option<Expr>,
        method: Name,
        values: Vec<Expr>,
    ) -> Expr {
        let items = values.into_iter().map(Item::One).collect();
        let arguments = Arguments { items, line: line(&node.location()), ..Arguments::default() };
        Expr::Call(Box::new(new_call(receiver, method, arguments)))
    }

    /// `receiver.reader` or `receiver[arguments]` as something to assign to.
    pub(super) fn attribute(
        &mut self,
        node: &Node<'_>,
        receiver: Option<Node<'_>>,
        reader: Name,
        arguments: Option<ArgumentsNode<'_>>,
        skips_nil: bool,
    ) -> Target {
        let receiver = receiver.map(|receiver| self.expr(&receiver));
        let call =
            Call { skips_nil, ..new_call(receiver, reader, self.arguments(node, arguments, None)) };
        Target::Call(Box::new(call), Name::new(&format!("{reader}=")))
    }

    /// Recognises the two statements that ERB writes: `_erbout.<< "text".freeze` and
    /// `_erbout.<<((value).to_s)`.
    fn template_output(&mut self, node: &CallNode<'_>) -> Option<Expr> {
        if node.name().as_slice() != b"<<" || node.is_safe_navigation() || node.block().is_some() {
            return None;
        }
        let buffer = node.receiver()?.as_local_variable_read_node()?.name();
        let arguments = node.arguments()?.arguments();
        let conversion = arguments.first()?.as_call_node()?;
        let is_plain = conversion.arguments().is_none()
            && conversion.block().is_none()
            && !conversion.is_safe_navigation();
        if buffer.as_slice() != erb::BUFFER.as_bytes() || arguments.len() != 1 || !is_plain {
            return None;
        }
        let (slot, value) = (self.slot(name(buffer)), conversion.receiver()?);
        match conversion.name().as_slice() {
            b"freeze" => Some(Expr::Emit(slot, Box::new(self.string(&value.as_string_node()?)))),
            b"to_s" => Some(at(&value, Expr::Insert(slot, Box::new(self.expr(&value))))),
            _ => None,
        }
    }

    fn arguments(
        &mut self,
        call: &Node<'_>,
        list: Option<ArgumentsNode<'_>>,
        block: Option<Node<'_>>,
    ) -> Arguments {
        let mut arguments = Arguments { line: line(&call.location()), ..Arguments::default() };
        let list = list.map(|list| list.arguments());
        let count = list.as_ref().map_or(0, |list| list.len());
        for (position, node) in list.iter().flatten().enumerate() {
            if let Some(hash) = node.as_keyword_hash_node().filter(|_| position + 1 == count) {
                arguments.keywords = self.pairs(&hash.elements());
            } else if node.as_forwarding_arguments_node().is_some() {
                arguments.items.push(Item::Splat(Expr::Local(self.slot(name!("*")))));
                arguments.keywords.push(Pair::Splat(Expr::Local(self.slot(name!("**")))));
                arguments.block = Block::Pass(self.or_anonymous(None, name!("&")));
            } else {
                arguments.items.push(self.item(&node));
            }
        }
        if let Some(node) = block {
            arguments.block = by_kind!(match node {
                as_block_node(n) =>
                    Block::Literal(self.block(&node, &n.locals(), n.parameters(), n.body())),
                as_block_argument_node(n) =>
                    Block::Pass(self.or_anonymous(n.expression(), name!("&"))),
                _ => Block::None,
            });
        }
        arguments
    }

    fn bare_super(&mut self, node: &Node<'_>, block: Option<Node<'_>>) -> Expr {
        let method = self.scopes.iter().rev().enumerate().find(|(_, scope)| !scope.is_open);
        let Some((depth, Some(forwarded))) =
            method.map(|(depth, scope)| (depth as u32, scope.forwarded.clone()))
        else {
            let message =
                "implicit argument passing of super is only supported in a method defined with def";
            let raise = Self::send(node, None, name!("raise"), vec![self.text(message.as_bytes())]);
            return Expr::Super(Box::new(Arguments {
                items: vec![Item::One(raise)],
                ..Arguments::default()
            }));
        };
        let mut arguments = self.arguments(node, None, block);
        let read = |slot| Expr::Local(Slot { depth, ..slot });
        for parameter in forwarded {
            match parameter {
                Forwarded::Positional(slot) => arguments.items.push(Item::One(read(slot))),
                Forwarded::Rest(slot) => arguments.items.push(Item::Splat(read(slot))),
                Forwarded::Keyword(key, slot) => {
                    arguments.keywords.push(Pair::One(Expr::Symbol(key), read(slot)))
                }
                Forwarded::KeywordRest(slot) => arguments.keywords.push(Pair::Splat(read(slot))),
            }
        }
        Expr::Super(Box::new(arguments))
    }
}

pub(super) fn new_call(receiver: Option<Expr>, name: Name, arguments: Arguments) -> Call {
    let is_on_self = match &receiver {
        None | Some(Expr::This) => true,
        Some(Expr::Deep(inner)) => matches!(**inner, Expr::This),
        Some(_) => false,
    };
    let is_conversion = |call: &Call| {
        call.name == name!("to_hash")
            && call.arguments.items.is_empty()
            && call.arguments.keywords.is_empty()
            && !call.skips_nil
    };
    let reads_one_entry = matches!(&receiver, Some(Expr::Call(call)) if is_conversion(call))
        && matches!(
            name.as_str(),
            "[]" | "fetch" | "dig" | "key?" | "has_key?" | "include?" | "member?"
        )
        && matches!(arguments.items.first(), Some(Item::One(Expr::Local(_) | Expr::Str(_))))
        && arguments.items.len() == 1;
    let small_operands = match (&receiver, &arguments.items[..]) {
        (&Some(Expr::Local(slot)), &[Item::One(Expr::Int(number))]) => Some((slot, number)),
        _ => None,
    };
    let call = Call {
        reads_one_entry,
        small_operands,
        style: if is_on_self { Style::Private } else { Style::Public },
        receiver,
        name,
        arguments,
        evaluate: |_, _, _| unreachable!("the call gets its evaluator below"),
        skips_nil: false,
        is_assignment: false,
    };
    Call { evaluate: evaluator(&call), ..call }
}
