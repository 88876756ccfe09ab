//! The `pp` library: `inspect`, with line breaks where arrays, hashes and strings are too wide.

use bunraku_primitives::with_stack;

use crate::core::text::symbol;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&PP, &KERNEL_ADDITIONS];

static PP: NativeClass =
    NativeClass::class("PP", &OBJECT).class_methods(&[&CLASS_METHODS]).incomplete();
static KERNEL_ADDITIONS: NativeClass = NativeClass::reopen(&KERNEL).methods(&[&KERNEL_METHODS]);

const WIDTH: usize = 79;

methods! {
    static KERNEL_METHODS for Value;
    "pretty_inspect" (0) => |vm, this, _| pretty(vm, this, WIDTH),
}

methods! {
    static CLASS_METHODS for Value;
    "pp" (1..=3) => |vm, _, args| {
        let width = args.given(2).map_or(Ok(WIDTH), |width| super::length_of(vm, width))?;
        let (text, out) = (
            pretty(vm, &args[0], width)?,
            args.given(1).cloned().unwrap_or_else(|| vm.global("$stdout")),
        );
        vm.call(&out, name!("<<"), &[text])
    },
}

/// Text that stands on one line, unless it is too wide.
struct Group {
    indent: usize,
    pieces: Vec<Piece>,
    /// The width on one line.
    width: usize,
}

enum Piece {
    Text(String),
    /// A new line if the group is broken, and otherwise this text.
    Break(&'static str),
    Group(Group),
    /// An object that has a layout of its own in Ruby, so it can only be shown where it fits.
    Rigid(String),
}

impl Piece {
    fn group(indent: usize, pieces: Vec<Piece>) -> Self {
        Self::Group(Group { indent, width: pieces.iter().map(Piece::width).sum(), pieces })
    }

    fn list(indent: usize, [open, between, close]: [&str; 3], items: Vec<Piece>) -> Self {
        let mut pieces = vec![Self::Text(open.into())];
        for item in items {
            if pieces.len() > 1 {
                pieces.extend([Self::Text(between.into()), Self::Break(" ")]);
            }
            pieces.push(item);
        }
        pieces.push(Self::Text(close.into()));
        Self::group(indent, pieces)
    }

    fn width(&self) -> usize {
        match self {
            Self::Text(text) | Self::Rigid(text) => text.chars().count(),
            Self::Break(text) => text.len(),
            Self::Group(group) => group.width,
        }
    }
}

fn layout(vm: &mut Vm<'_>, value: &Value) -> Result<Piece> {
    // A piece is large, and shared data is laid out once for each place where it stands.
    vm.steps(100)?;
    let laid_out = vm.visiting("pp", value, |vm| match value {
        Value::Array(array) => {
            let items = array.iter().map(|item| layout(vm, &item)).collect::<Result<_>>()?;
            Ok(Piece::list(1, ["[", ",", "]"], items))
        }
        Value::Hash(hash) => {
            let entry = |(key, value): (Value, Value)| {
                let (key, arrow, gap) = match (key, vm.has(Change::SpacedHashes)) {
                    (Value::Symbol(name), true) => (Piece::Text(symbol::label(&name)), "", " "),
                    (key, true) => (layout(vm, &key)?, " =>", " "),
                    (key, false) => (layout(vm, &key)?, "=>", ""),
                };
                let value = Piece::group(1, vec![Piece::Break(gap), layout(vm, &value)?]);
                Ok(Piece::group(0, vec![key, Piece::Text(arrow.into()), value]))
            };
            Ok(Piece::list(1, ["{", ",", "}"], hash.iter().map(entry).collect::<Result<_>>()?))
        }
        Value::Str(text) if !text.is_empty() => {
            let lines: Vec<_> = text
                .bytes()
                .split_inclusive(|&b| b == b'\n')
                .map(|line| Str::copied(line, text.encoding()))
                .collect();
            let lines = lines
                .into_iter()
                .map(|line| Ok(Piece::Text(vm.inspect(&line.into())?.to_string())));
            Ok(Piece::list(0, ["", " +", ""], lines.collect::<Result<_>>()?))
        }
        Value::Object(_) => Ok(Piece::Rigid(vm.inspect(value)?.to_string())),
        _ => Ok(Piece::Text(vm.inspect(value)?.to_string())),
    })?;
    Ok(laid_out.unwrap_or_else(|| {
        Piece::Text(if let Value::Hash(_) = value { "{...}" } else { "[...]" }.into())
    }))
}

struct Page {
    text: String,
    column: usize,
    width: usize,
}

impl Page {
    /// `following` is the width of what must come after the group on the same line.
    fn write(
        &mut self,
        vm: &mut Vm<'_>,
        group: &Group,
        indent: usize,
        following: usize,
    ) -> Result<()> {
        let (indent, is_broken) =
            (indent + group.indent, self.column + group.width + following > self.width);
        for (index, piece) in group.pieces.iter().enumerate() {
            match piece {
                Piece::Group(inner) => {
                    let rest = &group.pieces[index + 1..];
                    let attached = rest.iter().take_while(|piece| matches!(piece, Piece::Text(_)));
                    let reaches_end = attached.clone().count() == rest.len();
                    let following = attached.map(Piece::width).sum::<usize>()
                        + if reaches_end { following } else { 0 };
                    vm.nested(|vm| self.write(vm, inner, indent, following))?;
                }
                Piece::Break(_) if is_broken => {
                    self.text.extend(std::iter::once('\n').chain(std::iter::repeat_n(' ', indent)));
                    self.column = indent;
                }
                Piece::Rigid(_) if self.column + piece.width() > self.width => {
                    return Err(
                        vm.unsupported("pretty-printing an object that is wider than a line")
                    );
                }
                Piece::Break(text) => self.add(text),
                Piece::Text(text) | Piece::Rigid(text) => self.add(text),
            }
        }
        vm.check_bytes(self.text.len())
    }

    fn add(&mut self, text: &str) {
        self.text.push_str(text);
        self.column += text.chars().count();
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        with_stack(|| self.pieces.clear());
    }
}

fn pretty(vm: &mut Vm<'_>, value: &Value, width: usize) -> Result {
    let whole = Group { indent: 0, width: 0, pieces: vec![layout(vm, value)?] };
    let mut page = Page { text: String::new(), column: 0, width };
    page.write(vm, &whole, 0, 0)?;
    Ok((page.text + "\n").into())
}
