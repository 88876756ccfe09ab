//! The values of Puppet's notation, and their printing.

use std::fmt::Write;

use smol_str::SmolStr;

use crate::with_stack;

/// The width within which an indented value stays on one line.
const WIDTH: usize = 100;

/// Values that are nested deeper than this stay on one line, so that the output stays small.
const DEEPEST_INDENT: usize = 80;

pub(super) enum Pn<'t> {
    Nil,
    Boolean(bool),
    Integer(i64),
    Float(f64),
    String(SmolStr),
    List(Vec<Pn<'t>>),
    Map(Vec<(&'t str, Pn<'t>)>),
    Call(&'t str, Vec<Pn<'t>>),
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Style {
    Line,
    Indented,
    Json,
}

impl Drop for Pn<'_> {
    fn drop(&mut self) {
        if let Pn::Call(_, arguments) = self {
            with_stack(|| arguments.clear());
        }
    }
}

impl Pn<'_> {
    pub(super) fn print(&self, style: Style) -> String {
        let mut printer = Printer { out: String::new(), style, indent: 0 };
        printer.value(self);
        printer.out
    }

    /// What is left of `room` after this value on one line, if it fits.
    fn fit(&self, room: usize) -> Option<usize> {
        let all = |values: &[Pn], room| values.iter().try_fold(room, |room, value| value.fit(room));
        match self {
            Pn::String(text) => room.checked_sub(text.len() + 3),
            Pn::List(values) => all(values, room.checked_sub(2)?),
            Pn::Call(name, values) => all(values, room.checked_sub(name.len() + 3)?),
            Pn::Map(fields) => {
                fields.iter().try_fold(room.checked_sub(2)?, |room, (key, value)| {
                    value.fit(room.checked_sub(key.len() + 2)?)
                })
            }
            _ => room.checked_sub(5),
        }
    }
}

struct Printer {
    out: String,
    style: Style,
    indent: usize,
}

impl Printer {
    fn value(&mut self, value: &Pn) {
        let is_json = self.style == Style::Json;
        match value {
            Pn::Nil => self.out.push_str(if is_json { "null" } else { "nil" }),
            Pn::Boolean(value) => drop(write!(self.out, "{value}")),
            Pn::Integer(value) => drop(write!(self.out, "{value}")),
            Pn::Float(value) => drop(write!(self.out, "{value:?}")),
            Pn::String(text) => self.string(text),
            _ if is_json => with_stack(|| self.json(value)),
            _ => with_stack(|| self.expression(value)),
        }
    }

    fn json(&mut self, value: &Pn) {
        let (open, close) = match value {
            Pn::Call(..) => ("{\"^\":[", "]}"),
            Pn::Map(_) => ("{\"#\":[", "]}"),
            _ => ("[", "]"),
        };
        self.out.push_str(open);
        if let Pn::Call(name, _) = value {
            self.string(name);
        }
        for (key, item) in items(value) {
            if !self.out.ends_with('[') {
                self.out.push(',');
            }
            if let Some(key) = key {
                self.string(key);
                self.out.push(',');
            }
            self.value(item);
        }
        self.out.push_str(close);
    }

    fn expression(&mut self, value: &Pn) {
        let (open, name, close) = match value {
            Pn::Call(name, _) => ('(', *name, ')'),
            Pn::Map(_) => ('{', "", '}'),
            _ => ('[', "", ']'),
        };
        let breaks = self.style == Style::Indented
            && self.indent < DEEPEST_INDENT
            && !matches!(value, Pn::Call(_, only) if matches!(only[..], [Pn::Map(_)]))
            && value.fit(WIDTH - self.indent).is_none();
        let step = if breaks { 2 } else { 0 };
        self.out.push(open);
        self.out.push_str(name);
        self.indent += step;
        for (index, (key, item)) in items(value).enumerate() {
            if breaks {
                let _ = write!(self.out, "\n{:1$}", "", self.indent);
            } else if index > 0 || !name.is_empty() {
                self.out.push(' ');
            }
            if let Some(key) = key {
                let _ = write!(self.out, ":{key} ");
            }
            self.value(item);
        }
        self.indent -= step;
        self.out.push(close);
    }

    fn string(&mut self, text: &str) {
        self.out.push('"');
        for c in text.chars() {
            match c {
                '"' | '\\' | '\t' | '\n' | '\r' => self.out.extend(c.escape_default()),
                ..' ' if self.style == Style::Json => drop(write!(self.out, "\\u{:04x}", c as u8)),
                ..' ' => drop(write!(self.out, "\\o{:03o}", c as u8)),
                _ => self.out.push(c),
            }
        }
        self.out.push('"');
    }
}

/// What a list, call or map holds, each with its key if it has one.
fn items<'p>(value: &'p Pn) -> impl Iterator<Item = (Option<&'p str>, &'p Pn<'p>)> {
    let (values, fields) = match value {
        Pn::List(values) | Pn::Call(_, values) => (&values[..], &[][..]),
        Pn::Map(fields) => (&[][..], &fields[..]),
        _ => (&[][..], &[][..]),
    };
    let values = values.iter().map(|value| (None, value));
    values.chain(fields.iter().map(|(key, value)| (Some(*key), value)))
}
