//! MatchData.

use std::fmt::Write;

use bunraku_primitives::regex::{self, Captures, Flags, Regex};

use super::characters::Characters;
use super::pattern::Pattern;
use super::{basics, part};
use crate::native::Receiver;
use crate::prelude::*;

pub(super) struct Match {
    pattern: Pattern,
    string: Str,
    captures: Captures,
}

impl Receiver for Match {
    fn of(value: &Value) -> Option<&Match> {
        value.payload()
    }
}

pub(super) fn new(pattern: &Pattern, string: &Str, captures: Captures) -> Value {
    Value::native(
        &MATCH_DATA,
        Match { pattern: pattern.clone(), string: string.snapshot(), captures },
    )
}

methods! {
    pub(super) static METHODS for Match;
    "[]" (1..=2) => |vm, this, args| match (&args[0], args.given(1)) {
        (&Value::Int(group @ 0..), None) => Ok(this.group(group as usize)),
        (name @ (Value::Str(_) | Value::Symbol(_)), None) => Ok(this.group(this.number(vm, name)?)),
        (_, None) => vm.call(&this.groups_from(0), name!("[]"), &args[..1]),
        _ => vm.call(&this.groups_from(0), name!("[]"), &args),
    },
    "values_at" (0..) => |vm, this, args| {
        let mut indices = args.to_vec();
        for name in
            indices.iter_mut().filter(|index| matches!(index, Value::Str(_) | Value::Symbol(_)))
        {
            *name = this.number(vm, name)?.into();
        }
        vm.call(&this.groups_from(0), name!("values_at"), &indices)
    },
    "to_a" (0) => |_, this, _| Ok(this.groups_from(0)),
    "captures" | "deconstruct" (0) => |_, this, _| Ok(this.groups_from(1)),
    "to_s" (0) => |_, this, _| Ok(this.group(0)),
    "size" | "length" (0) => |_, this, _| Ok(this.captures.count().into()),
    "pre_match" (0) => |_, this, _| Ok(part(&this.string, 0..this.captures.range().start).into()),
    "post_match" (0) => |_, this, _| {
        Ok(part(&this.string, this.captures.range().end..this.string.len()).into())
    },
    "string" (0) => |_, this, _| Ok((&this.string).into()),
    "regexp" (0) => |_, this, _| {
        Ok(match &this.pattern {
            Pattern::Regexp(object) => object.clone(),
            Pattern::Text(text) => {
                Value::native(&REGEXP, Regex::lazy(regex::escape(&text.text()), Flags::NONE))
            }
        })
    },
    "names" (0) => |_, this, _| Ok(this.names().map(|(name, _)| name).collect()),
    "named_captures" (0..=1) => |vm, this, args| {
        let others = if vm.has(Change::NewerRegexpArguments) { args.positional() } else { args };
        vm.check_arity(others.len(), 0, 0)?;
        this.by_name(vm, args.keyword("symbolize_names").is_some_and(Value::into_truth)).map(Value::Hash)
    },
    "deconstruct_keys" (1) => |vm, this, args| {
        let all = this.by_name(vm, true)?;
        crate::core::collections::deconstruct_keys(vm, &all, &args[0])
    },
    "bytebegin" (1) => |vm, this, args| Ok(this.bytes(vm, &args[0])?.map(|it| it.start).into()),
    "byteend" (1) => |vm, this, args| Ok(this.bytes(vm, &args[0])?.map(|it| it.end).into()),
    "byteoffset" (1) => |vm, this, args| {
        let (start, end) = this.bytes(vm, &args[0])?.map(|it| (it.start, it.end)).unzip();
        Ok(Value::pair(start, end))
    },
    "begin" (1) => |vm, this, args| Ok(this.span(vm, &args[0])?.map(|(start, _)| start).into()),
    "end" (1) => |vm, this, args| Ok(this.span(vm, &args[0])?.map(|(_, end)| end).into()),
    "offset" (1) => |vm, this, args| {
        let (start, end) = this.span(vm, &args[0])?.unzip();
        Ok(Value::pair(start, end))
    },
    "match" (1) => |vm, this, args| Ok(this.group(this.number(vm, &args[0])?)),
    "match_length" (1) => |vm, this, args| {
        Ok(this.span(vm, &args[0])?.map(|(start, end)| end - start).into())
    },
    "==" | "eql?" (1) => |_, this, args| {
        let same = |other: &Match| {
            (this.pattern.regex(), &this.string, &this.captures)
                == (other.pattern.regex(), &other.string, &other.captures)
        };
        Ok(args[0].payload().is_some_and(same).into())
    },
    "hash" (0) => |vm, this, _| vm.call(&this.groups_from(0), name!("hash"), &[]),
    "inspect" (0) => |_, this, _| Ok(this.inspect().into()),
}

/// The number of the group that `name` stands for in a match of `pattern`.
pub(super) fn named_group(
    vm: &mut Vm<'_>,
    pattern: &Pattern,
    captures: &Captures,
    name: &Value,
) -> Result<usize> {
    let name = vm.to_symbol(name)?;
    let group = pattern.regex().and_then(|regex| regex.group_number(&name, captures));
    group.ok_or_else(|| vm.error(&INDEX_ERROR, format!("undefined group name reference: {name}")))
}

impl Match {
    fn group(&self, group: usize) -> Value {
        self.captures.get(group).map(|range| part(&self.string, range)).into()
    }

    fn groups_from(&self, first: usize) -> Value {
        (first..self.captures.count()).map(|group| self.group(group)).collect()
    }

    fn names(&self) -> impl Iterator<Item = (&str, usize)> {
        self.pattern.regex().into_iter().flat_map(|regex| {
            regex.names().iter().filter_map(|(name, _)| {
                Some((name.as_str(), regex.group_number(name, &self.captures)?))
            })
        })
    }

    fn by_name(&self, vm: &mut Vm<'_>, as_symbols: bool) -> Result<Hash> {
        let key = |name| if as_symbols { Value::symbol(name) } else { Value::from(name) };
        Hash::from_pairs(vm, self.names().map(|(name, group)| (key(name), self.group(group))))
    }

    /// The group that an index or a name stands for, which must exist.
    fn number(&self, vm: &mut Vm<'_>, group: &Value) -> Result<usize> {
        if matches!(group, Value::Str(_) | Value::Symbol(_)) {
            return named_group(vm, &self.pattern, &self.captures, group);
        }
        let index = vm.to_int(group)?;
        let known = usize::try_from(index).ok().filter(|&index| index < self.captures.count());
        known.ok_or_else(|| vm.error(&INDEX_ERROR, format!("index {index} out of matches")))
    }

    fn bytes(&self, vm: &mut Vm<'_>, group: &Value) -> Result<Option<std::ops::Range<usize>>> {
        Ok(self.captures.get(self.number(vm, group)?))
    }

    /// Where a group starts and ends, in characters.
    fn span(&self, vm: &mut Vm<'_>, group: &Value) -> Result<Option<(usize, usize)>> {
        let range = self.bytes(vm, group)?;
        let characters = Characters::of(&self.string);
        Ok(range.map(|range| (characters.index_of(range.start), characters.index_of(range.end))))
    }

    fn inspect(&self) -> String {
        let names = self.pattern.regex().map_or(&[][..], Regex::names);
        let mut out = String::from("#<MatchData");
        for (group, range) in self.captures.iter().enumerate() {
            let shown =
                range.map_or("nil".into(), |range| basics::inspect(&part(&self.string, range)));
            let _ = match names.iter().find(|(_, groups)| groups.contains(&group)) {
                _ if group == 0 => write!(out, " {shown}"),
                Some((name, _)) => write!(out, " {name}:{shown}"),
                None => write!(out, " {group}:{shown}"),
            };
        }
        out + ">"
    }
}
