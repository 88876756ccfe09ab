//! HOCON as Ruby's `hocon` library reads it.
//!
//! That library has its own order for merged keys and its own idea of a number, and both reach
//! catalogs. Substitutions see only the text itself, and `include` is refused.

mod parse;
mod resolve;

use std::rc::Rc;

use bunraku_primitives::with_stack;
use indexmap::IndexMap;

use crate::{Builder, Document, Error, Refusal, Scalar};

type Result<T> = std::result::Result<T, Box<Error>>;

/// A value as it is written. Once resolved, it is a text, an array or an object.
#[derive(Clone)]
enum Node {
    /// A simple value with its source text, which is a string if it has no other meaning.
    Text(Rc<str>, Option<Scalar<'static>>),
    /// Blanks or a word among the parts of a value. After an array or object, it is ignored.
    Bare(Rc<str>),
    Array(Rc<Vec<Node>>),
    Object(Rc<Fields>),
    /// Values written side by side, and where the first starts.
    Concatenation(Rc<Vec<Node>>, usize),
    Substitution(Rc<Substitution>),
    Override(Rc<Override>),
}

type Fields = IndexMap<String, Node>;

/// Two values of the field at `path`, which cannot be merged until they are resolved.
#[derive(Clone)]
struct Override {
    new: Node,
    old: Node,
    path: Vec<String>,
}

/// `${path}` or `${?path}`.
#[derive(Clone)]
struct Substitution {
    path: Vec<String>,
    is_optional: bool,
    offset: usize,
    /// For a field that refers to itself: its earlier value, and the length of its path.
    earlier: Option<(Node, usize)>,
}

/// Reads `text` as `Hocon.parse` does.
pub fn read<B: Builder>(text: &str, builder: &mut B) -> Result<Document<B::Value>> {
    let start = crate::byte_order_mark_len(text);
    let resolved = resolve::resolve(text, &parse::parse(text, start)?)?;
    let value = build(&resolved, builder).map_err(|refusal| Error::refused(refusal, text, 0))?;
    Ok(Document { value, had_byte_order_mark: start > 0 })
}

fn build<B: Builder>(node: &Node, builder: &mut B) -> std::result::Result<B::Value, Refusal> {
    with_stack(|| match node {
        Node::Text(text, meaning) => {
            builder.scalar(meaning.clone().unwrap_or(Scalar::String(text)))
        }
        Node::Array(items) => {
            let items = items
                .iter()
                .map(|item| build(item, builder))
                .collect::<std::result::Result<_, _>>()?;
            Ok(builder.array(items))
        }
        Node::Object(fields) => {
            let mut entries = Vec::with_capacity(fields.len());
            for (key, value) in fields.iter() {
                entries.push((builder.key(Scalar::String(key))?, build(value, builder)?));
            }
            Ok(builder.hash(entries))
        }
        _ => builder.scalar(Scalar::Null),
    })
}

/// Lays `new` over the earlier value of the field at `path`. The new keys of an object come first.
fn merge(new: Node, old: Node, path: &mut Vec<String>) -> Node {
    match (new, old) {
        (Node::Object(mut new), Node::Object(old)) => {
            let fields = Rc::make_mut(&mut new);
            for (key, old) in Rc::unwrap_or_clone(old) {
                add_field(fields, key, old, path, |present, old| (present, old));
            }
            Node::Object(new)
        }
        (new @ (Node::Text(..) | Node::Array(_)), _)
        | (new @ Node::Object(_), Node::Text(..) | Node::Array(_)) => new,
        (Node::Override(mut chain), old) => {
            let link = Rc::make_mut(&mut chain);
            link.old = with_stack(|| merge(link.old.clone(), old, path));
            Node::Override(chain)
        }
        (new @ Node::Object(_), Node::Override(mut chain))
            if matches!(chain.new, Node::Object(_)) =>
        {
            let link = Rc::make_mut(&mut chain);
            link.new = merge(new, link.new.clone(), path);
            Node::Override(chain)
        }
        (new, old) => Node::Override(Rc::new(Override { new, old, path: path.clone() })),
    }
}

/// Adds a field, merging it with one that is present. `order` says which is new and which old.
fn add_field(
    fields: &mut Fields,
    key: String,
    value: Node,
    path: &mut Vec<String>,
    order: fn(Node, Node) -> (Node, Node),
) {
    let Some(slot) = fields.get_mut(&key) else {
        fields.insert(key, value);
        return;
    };
    let (new, old) = order(std::mem::replace(slot, Node::Bare("".into())), value);
    path.push(key);
    *slot = with_stack(|| merge(new, old, path));
    path.pop();
}
