//! Types, and the values in them, as source text.

use std::fmt::{self, Write};

use bunraku_primitives::{allowance, float, with_stack};

use super::alias::Trail;
use super::{Alias, Bounds, Kind, Member, Type, TypeSet, capitalize_segments, is_early};
use crate::Value;
use crate::value::{Map, Timespan, Timestamp, quote, regexp};

/// How long the text of a type may be. Aliases in aliases can make it grow exponentially.
const MAX_LENGTH: usize = 16 << 20;

/// The width up to which an indented array stays on one line.
const LINE_WIDTH: usize = 100;

/// Writes types and literals.
#[derive(Default)]
pub(crate) struct Printer {
    out: String,
    /// The length after which the rest is left out.
    limit: usize,
    /// Whether an alias or `Object` type shows its definition, and not just its name.
    expands: bool,
    /// The recursive aliases whose definitions are being written.
    open_aliases: Trail,
    /// The set whose members go by their short names.
    type_set: Option<Type>,
    /// The level of indentation, if hashes and long arrays take several lines.
    indent: Option<usize>,
}

impl Type {
    /// The type with the definition of each alias in it.
    pub(super) fn expanded(&self) -> String {
        let mut printer = Printer { limit: MAX_LENGTH, expands: true, ..Printer::default() };
        printer.ty(self);
        printer.out
    }

    /// The type as it would be written, with aliases by name alone.
    pub fn brief(&self) -> String {
        Printer::literal(&self.clone().into(), None)
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            Kind::Resource { type_name: Some(name), title } if self.is_attribute() => {
                write!(f, "{name}[{}]", title.as_deref().unwrap_or(""))
            }
            Kind::Class(Some(name)) if self.is_attribute() => {
                write!(f, "Class[{}]", capitalize_segments(name))
            }
            kind => {
                let expands = matches!(kind, Kind::Alias(_) | Kind::Object(_) | Kind::TypeSet(_));
                let mut printer = Printer { limit: MAX_LENGTH, expands, ..Printer::default() };
                printer.ty(self);
                if printer.out.len() > MAX_LENGTH {
                    allowance::exceed(MAX_LENGTH as f64, "bytes in the text of a type");
                }
                f.write_str(&printer.out)
            }
        }
    }
}

/// A parameter of a type.
enum Part<'a> {
    Type(&'a Type),
    Value(Value),
    Text(String),
}

fn types(types: &[Type]) -> impl Iterator<Item = Part<'_>> {
    types.iter().map(Part::Type)
}

fn range<'a>(min: Option<String>, max: Option<String>) -> Vec<Part<'a>> {
    let min = min.or(max.as_ref().map(|_| "default".into()));
    let max = max.or(min.as_ref().filter(|_| is_early()).map(|_| "default".into()));
    min.into_iter().chain(max).map(Part::Text).collect()
}

fn bounds<'a>(bounds: &Option<Bounds>) -> Vec<Part<'a>> {
    let end = |end: fn(Bounds) -> Option<i128>| bounds.and_then(end).map(|end| end.to_string());
    range(end(Bounds::lower), end(Bounds::upper))
}

fn times<'a, T: fmt::Display>(bounds: Bounds, make: fn(i128) -> Option<T>) -> Vec<Part<'a>> {
    let end = |end: Option<i128>| end.and_then(make).map(|time| format!("'{time}'"));
    range(end(bounds.lower()), end(bounds.upper().filter(|max| *max != bounds.min)))
}

/// A parameter that may be a literal string, as in `Optional['key']`.
fn key_or_type(ty: &Type) -> Part<'_> {
    match ty.kind() {
        Kind::Literal(text) => Part::Text(quote(text)),
        _ => Part::Type(ty),
    }
}

fn callable_parameters<'a>(parameters: &'a Type, block: &'a Option<Type>) -> Vec<Part<'a>> {
    let Kind::Tuple(listed, size) = parameters.kind() else { return Vec::new() };
    let size = if listed.is_empty() { Some(Bounds::exactly(0)) } else { *size };
    let listed = listed.iter().filter(|ty| **ty != Type::UNIT).map(Part::Type);
    listed.chain(bounds(&size)).chain(block.iter().map(Part::Type)).collect()
}

/// The name and the parameters of a type that is written `Name[parameters]`.
fn spell(ty: &Type) -> (&str, Vec<Part<'_>>) {
    fn one(ty: &Option<Type>) -> Vec<Part<'_>> {
        ty.iter().map(Part::Type).collect()
    }
    let quoted = |text: &str| Part::Text(quote(text));
    let pattern = |regex| Part::Text(regexp::literal(regex));
    let parts = match ty.kind() {
        Kind::Boolean(only) => only.iter().map(|only| Part::Value((*only).into())).collect(),
        Kind::Integer(range) => bounds(&Some(*range)),
        Kind::Float(min, max) => {
            let end = |end: &f64| end.is_finite().then(|| float::to_s(*end));
            range(end(min), end(max))
        }
        Kind::String(size) | Kind::Collection(size) => bounds(size),
        Kind::Literal(text) if is_early() => bounds(&Some(Bounds::exactly(text.chars().count()))),
        Kind::Enum { values, ignore_case } if !values.is_empty() => {
            let flag = ignore_case.then_some(Part::Value(true.into()));
            values.iter().map(|value| quoted(value)).chain(flag).collect()
        }
        Kind::Pattern(patterns) => patterns.iter().map(pattern).collect(),
        Kind::Regexp(regex) => regex.iter().map(pattern).collect(),
        Kind::Timespan(range) => times(*range, Timespan::from_nanos),
        Kind::Timestamp(range) => times(*range, Timestamp::from_nanos),
        Kind::SemVer(ranges) => ranges.iter().map(|it| Part::Text(format!("'{it}'"))).collect(),
        Kind::Uri(Some(parts)) => vec![Part::Value(Map::clone(parts).into())],
        Kind::Array(_, size @ Some(Bounds { max: 0, .. }))
        | Kind::Hash(_, _, size @ Some(Bounds { max: 0, .. })) => bounds(size),
        Kind::Array(_, size) | Kind::Hash(_, _, size) | Kind::Tuple(_, size) => {
            let is_bare = match is_early() {
                true => [Type::EARLY_ARRAY, Type::EARLY_HASH]
                    .iter()
                    .any(|it| std::ptr::eq(it.kind(), ty.kind())),
                false => *ty == Type::ARRAY || *ty == Type::HASH,
            };
            if is_bare || ty.parts().next().is_none() {
                Vec::new()
            } else {
                ty.parts().map(Part::Type).chain(bounds(size)).collect()
            }
        }
        Kind::Struct(members) if !members.is_empty() => {
            let mut members = Vec::from_iter(members);
            if is_early() {
                members.sort_by_key(|member| &member.key);
            }
            vec![Part::Value(members.into_iter().map(Member::as_written).collect())]
        }
        Kind::Variant(options) => types(options).collect(),
        Kind::Optional(inner) | Kind::NotUndef(inner) => inner.iter().map(key_or_type).collect(),
        Kind::Sensitive(inner) if *inner != Type::ANY => vec![Part::Type(inner)],
        Kind::Type(inner) | Kind::Iterable(inner) | Kind::Iterator(inner) => one(inner),
        Kind::Callable { parameters: Some(parameters), block, returns: None } => {
            callable_parameters(parameters, block)
        }
        Kind::Init(Some(target), arguments) => [Part::Type(target)]
            .into_iter()
            .chain(arguments.iter().cloned().map(Part::Value))
            .collect(),
        Kind::Runtime(Some(runtime), name) => {
            vec![Part::Text(runtime.to_string()), Part::Value(name.clone().into())]
        }
        Kind::Class(name) => name.iter().map(|name| Part::Text(name.to_string())).collect(),
        Kind::Resource { type_name: Some(name), title } => {
            return (name, title.iter().map(|title| quoted(title)).collect());
        }
        Kind::Parameterized(base, given) => {
            return (
                base.name(),
                base.parameters_as_written(given).into_iter().map(Part::Value).collect(),
            );
        }
        Kind::Unresolved(text) => vec![quoted(text)],
        _ => Vec::new(),
    };
    (ty.name(), parts)
}

impl Member {
    /// The entry of a `Struct`'s hash that gives this member.
    fn as_written(&self) -> (Value, Value) {
        let literal = || Some(Kind::Literal(self.key.clone()).into());
        let key = match (self.optional, self.ty.allows_undef()) {
            (true, false) => Type::from(Kind::Optional(literal())).into(),
            (false, true) => Type::from(Kind::NotUndef(literal())).into(),
            _ => self.key.clone().into(),
        };
        (key, self.ty.clone().into())
    }
}

impl Printer {
    /// `value` as a literal, on several lines if a level of indentation is given.
    pub(crate) fn literal(value: &Value, indent: Option<usize>) -> String {
        let mut printer = Printer { limit: MAX_LENGTH, indent, ..Printer::default() };
        printer.value(value);
        printer.out
    }

    /// The start of `value` as a literal: at least `length` bytes of it.
    pub(crate) fn excerpt(value: &Value, length: usize) -> String {
        let mut printer = Printer { limit: length, ..Printer::default() };
        printer.value(value);
        printer.out
    }

    fn write(&mut self, text: impl fmt::Display) {
        // Writing to a string cannot fail.
        let _ = write!(self.out, "{text}");
    }

    fn ty(&mut self, ty: &Type) {
        if self.out.len() > self.limit {
            return;
        }
        let short_name = self.type_set.as_ref().and_then(|set| set.member_name(ty));
        with_stack(|| match ty.kind() {
            Kind::Alias(alias)
                if self.expands && short_name.as_ref().is_some_and(|name| !name.contains("::")) =>
            {
                self.ty(alias.target())
            }
            Kind::Object(object) if self.expands => {
                self.definition(&object.init_hash(short_name.is_none()))
            }
            _ if short_name.is_some() => self.write(short_name.unwrap_or_default()),
            Kind::Alias(alias) => self.alias(alias),
            Kind::TypeSet(set) => self.type_set(ty, set),
            Kind::Callable { parameters, block, returns: Some(returns) } => {
                self.write("Callable[[");
                self.parts(parameters.iter().flat_map(|listed| callable_parameters(listed, block)));
                self.write("], ");
                self.ty(returns);
                self.write("]");
            }
            _ => {
                let (name, parts) = spell(ty);
                self.write(name);
                if !parts.is_empty() {
                    self.write("[");
                    self.parts(parts);
                    self.write("]");
                }
            }
        });
    }

    fn parts<'a>(&mut self, parts: impl IntoIterator<Item = Part<'a>>) {
        for (index, part) in parts.into_iter().enumerate() {
            if self.out.len() > self.limit {
                return;
            }
            self.write(if index == 0 { "" } else { ", " });
            match part {
                Part::Type(ty) => self.ty(ty),
                Part::Value(value) => self.value(&value),
                Part::Text(text) => self.write(text),
            }
        }
    }

    fn alias(&mut self, alias: &Alias) {
        self.write(alias.name());
        let is_recursive = self.expands && alias.is_recursive();
        let is_new = is_recursive && self.open_aliases.enter(alias);
        if self.expands && !alias.is_builtin() && !alias.is_spelling() && is_new == is_recursive {
            self.write(" = ");
            self.ty(alias.target());
        }
        self.open_aliases.leave(is_new);
    }

    /// The definition of an `Object` type. The keys that belong to its syntax go without quotes.
    fn definition(&mut self, definition: &Map) {
        let expands = std::mem::replace(&mut self.expands, false);
        self.write("Object[");
        self.entries(definition, true, |printer, key, value| match (key.as_str(), value) {
            (Some("attributes" | "functions"), Value::Hash(members)) => {
                printer.entries(members, false, |printer, _, member| printer.member(member));
            }
            _ => printer.value(value),
        });
        self.write("]");
        self.expands = expands;
    }

    fn member(&mut self, member: &Value) {
        let Value::Hash(details) = member else { return self.value(member) };
        self.entries(details, true, |printer, key, value| match key.as_str() {
            Some("kind") => printer.write(value),
            _ => printer.value(value),
        });
    }

    fn type_set(&mut self, ty: &Type, set: &TypeSet) {
        self.write("TypeSet[");
        self.entries(&set.init_hash(), true, |printer, key, value| match (key.as_str(), value) {
            (Some(key @ ("types" | "references")), Value::Hash(members)) => {
                let outer = printer.type_set.take();
                printer.type_set = (key == "types").then(|| ty.clone());
                printer.entries(members, true, |printer, _, member| printer.value(member));
                printer.type_set = outer;
            }
            _ => printer.value(value),
        });
        self.write("]");
    }

    fn value(&mut self, value: &Value) {
        match value {
            Value::Undef => self.write("undef"),
            Value::String(text) => self.write(quote(text)),
            Value::RawString(bytes) => self.write(quote(&String::from_utf8_lossy(bytes))),
            Value::Type(ty) => self.ty(ty),
            Value::Array(items) => with_stack(|| self.items(items)),
            Value::Hash(entries) => self.hash(entries),
            Value::Timespan(_) | Value::Timestamp(_) | Value::SemVer(_) | Value::SemVerRange(_) => {
                self.write(format_args!("'{value}'"));
            }
            Value::Uri(uri) => self.write(format_args!("URI({})", quote(&uri.to_string()))),
            Value::Object(object) => {
                self.write(format_args!("{}(", object.type_name()));
                self.hash(&object.init_hash());
                self.write(")");
            }
            // Puppet shows the general type of the content. Nothing of the value itself may appear.
            Value::Sensitive(_) | Value::Binary(_) | Value::Iterator(_) | Value::Runtime(_) => {
                self.write("Instance of ");
                self.ty(&Type::of(value));
            }
            _ => self.write(value),
        }
    }

    fn hash(&mut self, entries: &Map) {
        with_stack(|| self.entries(entries, false, |printer, _, value| printer.value(value)));
    }

    fn items(&mut self, items: &[Value]) {
        let width = |item: &Value| match item {
            Value::String(text) => text.chars().count() + 2,
            Value::Undef => 3,
            Value::Default => 8,
            Value::Bool(_) | Value::Int(_) | Value::Float(_) => item.to_string().len(),
            Value::Array(items) if items.is_empty() => 2,
            Value::Hash(entries) if entries.is_empty() => 2,
            _ => LINE_WIDTH,
        };
        let is_long = |indent| {
            !items.is_empty() && indent * 2 + items.iter().map(width).sum::<usize>() >= LINE_WIDTH
        };
        let breaks = self.indent.is_some_and(is_long);
        self.sequence(["[", "]"], breaks, items, Printer::value);
    }

    fn entries(
        &mut self,
        entries: &Map,
        bare_keys: bool,
        mut write: impl FnMut(&mut Printer, &Value, &Value),
    ) {
        self.sequence(["{", "}"], self.indent.is_some(), entries, |printer, (key, value)| {
            if bare_keys {
                printer.write(key)
            } else {
                printer.value(key)
            }
            printer.write(" => ");
            write(printer, key, value);
        });
    }

    /// Writes items between brackets, with a line for each if `breaks` is set.
    fn sequence<T>(
        &mut self,
        [open, close]: [&str; 2],
        breaks: bool,
        items: impl IntoIterator<Item = T>,
        mut write: impl FnMut(&mut Printer, T),
    ) {
        let outer = self.indent;
        self.indent = outer.map(|level| level + usize::from(breaks));
        let line = |level: Option<usize>| format!("\n{}", "  ".repeat(level.unwrap_or(0)));
        self.write(open);
        for (index, item) in items.into_iter().enumerate() {
            if self.out.len() > self.limit {
                break;
            }
            self.write(match (index, breaks) {
                (0, _) => "",
                (_, true) => ",",
                (_, false) => ", ",
            });
            if breaks {
                self.write(line(self.indent));
            }
            write(self, item);
        }
        self.indent = outer;
        if breaks {
            self.write(line(outer));
        }
        self.write(close);
    }
}
