//! Numbers, strings, regular expressions and collections.

use std::sync::atomic::{AtomicU64, Ordering};

use bunraku_primitives::regex::{Flags, Regex};
use bunraku_primitives::{Name, name};
use num_bigint::{BigInt, Sign};
use num_traits::ToPrimitive;
use ruby_prism::{Location, Node, NodeList, StringNode};

use super::{Lowerer, at, line};
use crate::Encoding;
use crate::program::tree::{Constant, Expr, Item, Pair, Parent, Text};
use crate::version::Change;

impl Lowerer {
    pub(super) fn literal(&mut self, node: &Node<'_>) -> Option<Expr> {
        Some(by_kind!(match node {
            as_string_node(n) => Expr::Str(self.string(&n)),
            as_symbol_node(n) => Expr::Symbol(Name::new(&String::from_utf8_lossy(n.unescaped()))),
            as_nil_node(_) => Expr::Nil,
            as_self_node(_) => Expr::This,
            as_true_node(_) => Expr::Bool(true),
            as_false_node(_) => Expr::Bool(false),
            as_integer_node(n) => integer(n.value().to_u32_digits()),
            as_rational_node(n) => {
                let parts =
                    [n.numerator(), n.denominator()].map(|part| integer(part.to_u32_digits()));
                Self::send(node, None, name!("Rational"), parts.into())
            }
            as_float_node(n) => Expr::Float(n.value()),
            as_interpolated_string_node(n) => {
                let text = self.interpolation(&n.parts());
                if n.is_frozen() {
                    Self::send(node, Some(text), name!("freeze"), Vec::new())
                } else {
                    text
                }
            }
            as_interpolated_symbol_node(n) =>
                Expr::ToSymbol(Box::new(self.interpolation(&n.parts()))),
            as_embedded_statements_node(n) => self.statements(n.statements()),
            as_embedded_variable_node(n) => self.expr(&n.variable()),
            as_regular_expression_node(n) => at(node, self.regexp(n.unescaped(), &n.closing_loc())),
            as_interpolated_regular_expression_node(n) => {
                let source = self.parts(&n.parts());
                let flags = regexp_flags(&n.closing_loc());
                let regexp = at(node, flags.map_or(FOREIGN, |flags| Expr::ToRegexp(source, flags)));
                if n.is_once() { once(regexp) } else { regexp }
            }
            as_array_node(n) => Expr::Array(self.items(&n.elements())),
            as_hash_node(n) => Expr::Hash(self.pairs(&n.elements())),
            as_keyword_hash_node(n) => Expr::Hash(self.pairs(&n.elements())),
            as_splat_node(_) => Expr::Array(vec![self.item(node)]),
            as_implicit_node(n) => self.expr(&n.value()),
            as_range_node(n) => {
                let ends = Box::new([self.optional(n.left()), self.optional(n.right())]);
                at(node, Expr::Range(ends, n.is_exclude_end()))
            }
            as_x_string_node(n) =>
                Self::send(node, None, name!("`"), vec![self.text(n.unescaped())]),
            as_interpolated_x_string_node(n) =>
                Self::send(node, None, name!("`"), vec![self.interpolation(&n.parts())]),
            as_source_file_node(_) => self.text(self.file.as_bytes()),
            as_source_line_node(n) => Expr::Int(n.location().start_line().into()),
            as_source_encoding_node(n) => {
                let line = line(&n.location());
                let class = Expr::Constant(Box::new(Constant {
                    parent: Parent::Top,
                    name: name!("Encoding"),
                    line,
                    site: None,
                }));
                let name = match self.encoding {
                    Encoding::Binary => name!("BINARY"),
                    Encoding::Ascii => name!("US_ASCII"),
                    Encoding::Latin1 => name!("ISO_8859_1"),
                    Encoding::Windows1252 => name!("CP1252"),
                    _ => name!("UTF_8"),
                };
                Expr::Constant(Box::new(Constant {
                    parent: Parent::Module(class),
                    name,
                    line,
                    site: None,
                }))
            }
            _ => return None,
        }))
    }

    pub(super) fn text(&self, bytes: &[u8]) -> Expr {
        Expr::Str(Text::new(bytes, self.encoding, false))
    }

    pub(super) fn string(&self, node: &StringNode<'_>) -> Text {
        let encoding = match () {
            () if node.is_forced_utf8_encoding() => Encoding::Utf8,
            () if node.is_forced_binary_encoding() => Encoding::Binary,
            () => self.encoding,
        };
        Text::new(node.unescaped(), encoding, node.is_frozen())
    }

    fn interpolation(&mut self, parts: &NodeList<'_>) -> Expr {
        Expr::Interpolation(self.parts(parts))
    }

    fn parts(&mut self, parts: &NodeList<'_>) -> Vec<Expr> {
        // The first part decides the encoding.
        let start = (self.encoding != Encoding::Utf8).then(|| self.text(b""));
        start.into_iter().chain(parts.iter().map(|part| self.expr(&part))).collect()
    }

    fn regexp(&self, source: &[u8], closing: &Location<'_>) -> Expr {
        let text = str::from_utf8(source)
            .ok()
            .filter(|text| text.is_ascii() || self.encoding == Encoding::Utf8);
        let (Some(text), Some(flags)) = (text, regexp_flags(closing)) else { return FOREIGN };
        let of_bytes = Regex::lazy(text, flags | Flags::NO_ENCODING);
        let is_of_bytes = self.encoding != Encoding::Utf8 && of_bytes.needs_bytes();
        once(Expr::Regexp(Box::new(if is_of_bytes { of_bytes } else { Regex::lazy(text, flags) })))
    }

    pub(super) fn item(&mut self, node: &Node<'_>) -> Item {
        match node.as_splat_node() {
            Some(splat) => Item::Splat(self.or_anonymous(splat.expression(), name!("*"))),
            None => Item::One(self.expr(node)),
        }
    }

    pub(super) fn items(&mut self, nodes: &NodeList<'_>) -> Vec<Item> {
        nodes.iter().map(|node| self.item(&node)).collect()
    }

    pub(super) fn pairs(&mut self, nodes: &NodeList<'_>) -> Vec<Pair> {
        let pair = |node: Node<'_>| match node.as_assoc_node() {
            Some(pair) => Pair::One(self.expr(&pair.key()), self.expr(&pair.value())),
            None => Pair::Splat(
                self.or_anonymous(node.as_assoc_splat_node().and_then(|n| n.value()), name!("**")),
            ),
        };
        nodes.iter().map(pair).collect()
    }

    /// What follows `*`, `**` or `&` in a call, or else the parameter that has no name.
    pub(super) fn or_anonymous(&mut self, node: Option<Node<'_>>, sigil: Name) -> Expr {
        match node {
            Some(node) => self.expr(&node),
            None if sigil == name!("&") || self.version.has(Change::NamelessSplats) => {
                Expr::Local(self.slot(sigil))
            }
            None => Expr::Unsupported("a splat without a name, which is newer than Ruby 3.1"),
        }
    }
}

fn integer((negative, digits): (bool, &[u32])) -> Expr {
    let number = BigInt::from_slice(if negative { Sign::Minus } else { Sign::Plus }, digits);
    number.to_i64().map_or_else(|| Expr::BigInt(Box::new(number)), Expr::Int)
}

fn once(expr: Expr) -> Expr {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    Expr::Once(NEXT.fetch_add(1, Ordering::Relaxed), Box::new(expr))
}

const FOREIGN: Expr = Expr::Unsupported("a regular expression in this encoding");

/// `None` for the flags that name Japanese encodings.
fn regexp_flags(closing: &Location<'_>) -> Option<Flags> {
    let flag = |letter: &u8| match letter {
        b'i' => Flags::IGNORE_CASE,
        b'x' => Flags::EXTENDED,
        b'm' => Flags::MULTILINE,
        b'u' => Flags::FIXED_ENCODING,
        b'n' => Flags::NO_ENCODING,
        _ => Flags::NONE,
    };
    let letters = closing.as_slice();
    (!letters.iter().any(|letter| b"es".contains(letter)))
        .then(|| letters.iter().map(flag).fold(Flags::NONE, |all, flag| all | flag))
}
