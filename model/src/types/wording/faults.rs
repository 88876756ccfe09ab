//! Finding every fault that Puppet names in a mismatch.

use std::mem::discriminant;

use bunraku_primitives::with_stack;

use crate::types::kind::{sizes, tuple_sizes};
use crate::types::{Bounds, Kind, Member, Type};

/// One step on the way to a fault.
#[derive(Clone, PartialEq)]
pub(super) enum Step {
    /// A parameter, element or entry, in words.
    Part(String),
    /// One of the types of a variant, or one of the signatures of a function.
    Choice(usize),
}

#[derive(Clone, PartialEq)]
pub(super) enum Problem {
    Type {
        expected: Type,
        actual: Type,
        wants_match: bool,
    },
    Size(Bounds, Bounds),
    Count(Bounds, usize),
    Block(&'static str),
    /// Of a kind that is never merged with another.
    Other(String),
}

#[derive(Clone)]
pub(super) struct Fault {
    pub(super) path: Vec<Step>,
    pub(super) problem: Problem,
}

impl Fault {
    pub(super) fn without_step(&self, index: usize) -> Fault {
        let mut fault = self.clone();
        if index < fault.path.len() {
            fault.path.remove(index);
        }
        fault
    }

    fn is_at(&self, other: &Fault) -> bool {
        let is_part = |step: &&Step| matches!(step, Step::Part(_));
        self.path.iter().filter(is_part).eq(other.path.iter().filter(is_part))
    }

    /// One fault that says what both do, if they are of one kind and at one place.
    fn joined(self, other: &Fault) -> Option<Fault> {
        self.is_at(other).then_some(())?;
        let problem = match (self.problem, &other.problem) {
            (
                Problem::Type { expected, actual, wants_match },
                Problem::Type { expected: more, .. },
            ) => {
                let expected = Type::variant([expected, more.clone()]).normalize();
                Problem::Type { expected, actual, wants_match }
            }
            (Problem::Size(own, got), Problem::Size(more, _)) => {
                Problem::Size(own.hull(*more), got)
            }
            (Problem::Count(own, got), Problem::Count(more, _)) => {
                Problem::Count(own.hull(*more), got)
            }
            (own, _) => own,
        };
        Some(Fault { path: self.path, problem })
    }
}

/// The faults of all choices together. If they come to one, its path loses the step `at` the choice.
pub(super) fn merge(choices: &[Vec<Fault>], at: usize) -> Vec<Fault> {
    let all = || choices.iter().flatten();
    let common =
        all().filter(|fault| !matches!(fault.problem, Problem::Other(_))).find_map(|first| {
            let mut alike = all().filter(|it| match &first.problem {
                Problem::Block(_) => it.problem == first.problem,
                _ => discriminant(&it.problem) == discriminant(&first.problem),
            });
            (alike.clone().count() == choices.len()).then_some(())?;
            let start = alike.next()?.clone();
            alike.try_fold(start, Fault::joined)
        });
    let mut distinct = Vec::from_iter(common);
    if distinct.is_empty() {
        for fault in all() {
            let is_same = |known: &Fault| known.problem == fault.problem && known.is_at(fault);
            if matches!(fault.problem, Problem::Other(_)) || !distinct.iter().any(is_same) {
                distinct.push(fault.clone());
            }
        }
    }
    if let [only] = &distinct[..] { vec![only.without_step(at)] } else { distinct }
}

/// What keeps `actual` from being an `expected`.
pub(super) fn find(expected: &Type, actual: &Type, path: &[Step]) -> Vec<Fault> {
    if expected.is_assignable_from(actual) {
        return Vec::new();
    }
    let search = Search { named: expected, actual, path };
    with_stack(|| search.against(&expected.normalize()))
}

#[derive(Clone, Copy)]
struct Search<'a> {
    /// The type that a message names, which may be an alias or optional.
    named: &'a Type,
    actual: &'a Type,
    path: &'a [Step],
}

impl Search<'_> {
    fn fault(&self, problem: Problem) -> Vec<Fault> {
        vec![Fault { path: self.path.to_vec(), problem }]
    }

    fn whole(&self, actual: &Type, wants_match: bool) -> Vec<Fault> {
        let (expected, actual) = (self.named.normalize(), actual.normalize());
        self.fault(Problem::Type { expected, actual, wants_match })
    }

    fn part(&self, step: String, expected: &Type, actual: &Type) -> Vec<Fault> {
        find(expected, actual, &[self.path, &[Step::Part(step)]].concat())
    }

    fn against(&self, expected: &Type) -> Vec<Fault> {
        let is_alias = matches!(self.named.kind(), Kind::Alias(_));
        if let Some((wanted, got)) = self.wrong_size(expected) {
            return self.fault(Problem::Size(wanted, got));
        }
        match (expected.kind(), self.actual.kind()) {
            (Kind::Unresolved(name), _) => {
                self.fault(Problem::Other(format!("references an unresolved type '{name}'")))
            }
            (Kind::Alias(alias), _) if !alias.is_recursive() => {
                Search { named: expected, ..*self }.against(&alias.target().normalize())
            }
            (Kind::Optional(Some(inner)), _) if is_alias => self.against(inner),
            (Kind::Optional(Some(inner)), _) => Search { named: expected, ..*self }.against(inner),
            (Kind::Variant(options), _) => match self.options(options) {
                merged if is_alias && merged.len() == 1 => self.whole(self.actual, false),
                merged => merged,
            },
            (Kind::Enum { .. } | Kind::Pattern(_), _) => self.whole(self.actual, true),
            (Kind::Array(element, _), Kind::Tuple(items, _)) => (items.iter().enumerate())
                .flat_map(|(index, item)| self.part(format!("index {index}"), element, item))
                .collect(),
            (Kind::Tuple(types, _), Kind::Tuple(items, _)) if !types.is_empty() => {
                let faults = items.iter().enumerate().flat_map(|(index, item)| {
                    let index = index.min(types.len() - 1);
                    self.part(format!("index {index}"), &types[index], item)
                });
                faults.collect()
            }
            (Kind::Hash(key, value, _), Kind::Struct(given)) => {
                let faults = given.iter().flat_map(|Member { key: name, ty, .. }| {
                    let literal = Kind::Literal(name.clone()).into();
                    let keys = self.part(format!("key of entry '{name}'"), key, &literal);
                    keys.into_iter().chain(self.part(format!("entry '{name}'"), value, ty))
                });
                faults.collect()
            }
            (Kind::Struct(wanted), Kind::Struct(given)) => self.members(wanted, given),
            (Kind::Hash(..) | Kind::Struct(_), Kind::Hash(key, value, _)) => {
                self.whole(&Type::hash_of(key.clone(), value.clone(), None), false)
            }
            _ => self.whole(self.actual, false),
        }
    }

    fn wrong_size(&self, expected: &Type) -> Option<(Bounds, Bounds)> {
        let size = |ty: &Type| match ty.kind() {
            Kind::Array(_, size) => Some((true, sizes(size))),
            Kind::Tuple(types, size) => Some((true, tuple_sizes(types, size))),
            Kind::Hash(_, _, size) => Some((false, sizes(size))),
            Kind::Struct(members) => {
                let min = members.iter().filter(|member| !member.optional).count() as i128;
                Some((false, Bounds { min, max: members.len() as i128 }))
            }
            _ => None,
        };
        // Two structs are told apart by their keys.
        if let (Kind::Struct(_), Kind::Struct(_)) = (expected.kind(), self.actual.kind()) {
            return None;
        }
        let ((wants_list, wanted), (is_list, got)) = (size(expected)?, size(self.actual)?);
        (wants_list == is_list && !wanted.covers(got)).then_some((wanted, got))
    }

    fn options(&self, options: &[Type]) -> Vec<Fault> {
        let undef = matches!(self.named.kind(), Kind::Optional(_)).then_some(Type::UNDEF);
        let each = undef.iter().chain(options).enumerate().map(|(index, option)| {
            find(option, self.actual, &[self.path, &[Step::Choice(index)]].concat())
        });
        merge(&each.collect::<Vec<_>>(), self.path.len())
    }

    fn members(&self, wanted: &[Member], given: &[Member]) -> Vec<Fault> {
        let other = |text: String| self.fault(Problem::Other(text));
        let known = wanted.iter().flat_map(|Member { key, optional, ty }| {
            match given.iter().find(|member| member.key == *key) {
                Some(member) => self.part(format!("entry '{key}'"), ty, &member.ty),
                None if *optional => Vec::new(),
                None => other(format!("expects a value for key '{key}'")),
            }
        });
        let unknown = given.iter().filter(|member| wanted.iter().all(|it| it.key != member.key));
        known
            .chain(unknown.flat_map(|it| other(format!("unrecognized key '{}'", it.key))))
            .collect()
    }
}
