//! The simplest form of a type, which is what an alias stands for.

use super::{Bounds, Kind, Type, Unordered};
use crate::value::{SemVerRange, coalesce};

impl Type {
    /// Joins the options of variants that can be joined, and drops what says nothing.
    pub(super) fn normalize(&self) -> Type {
        let simpler = self.map_parts(Type::normalize);
        match (self.kind(), simpler.kind()) {
            // Puppet loses the size of these, and so accepts any.
            (Kind::Collection(_), _) => Type::COLLECTION,
            (Kind::Array(element, _), _) if *element == Type::ANY => Type::ARRAY,
            (Kind::Optional(_), Kind::Optional(Some(inner))) => match inner.kind() {
                Kind::NotUndef(bound) => Type::from(Kind::Optional(bound.clone())).normalize(),
                _ if inner.allows_undef() => inner.clone(),
                _ => simpler,
            },
            (Kind::NotUndef(_), Kind::NotUndef(Some(inner))) => match inner.kind() {
                Kind::Optional(bound) => Type::not_undef(bound.clone()).normalize(),
                _ if !inner.allows_undef() => inner.clone(),
                _ => simpler,
            },
            (Kind::Variant(_), Kind::Variant(options)) => join_options(options),
            _ => simpler,
        }
    }

    pub(super) fn not_undef(bound: Option<Type>) -> Type {
        Kind::NotUndef(bound.filter(|bound| *bound != Type::ANY)).into()
    }

    pub(super) fn semver(ranges: Vec<SemVerRange>) -> Type {
        Kind::SemVer(coalesce(ranges, SemVerRange::union).into_iter().rev().collect()).into()
    }
}

fn join_options(options: &[Type]) -> Type {
    if options.iter().any(|ty| matches!(ty.kind(), Kind::Undef | Kind::Optional(_))) {
        let rest = options.iter().filter_map(|ty| match ty.kind() {
            Kind::Undef => None,
            Kind::Optional(inner) => inner.clone(),
            _ => Some(ty.clone()),
        });
        return Type::optional(Type::variant(rest)).normalize();
    }
    let mut options = Options(options.to_vec());
    options.join(Side::Back, not_undef_bound, |bounds| {
        vec![Type::not_undef(Some(Type::variant(bounds).normalize()))]
    });
    for ignore_case in [false, true] {
        let strings = |kind: &Kind| match kind {
            Kind::Literal(text) if !ignore_case => Some(vec![text.clone()]),
            Kind::Enum { values, ignore_case: its }
                if *its == ignore_case && !values.is_empty() =>
            {
                Some(
                    values
                        .iter()
                        .map(|it| if ignore_case { it.to_lowercase().into() } else { it.clone() })
                        .collect(),
                )
            }
            _ => None,
        };
        options.join(Side::Back, strings, |lists| {
            vec![Type::enumeration(lists.concat(), ignore_case)]
        });
    }
    options.join(
        Side::Back,
        |kind| if let Kind::Pattern(patterns) = kind { Some(patterns.to_vec()) } else { None },
        |lists| vec![Kind::Pattern(Unordered::distinct(lists.concat())).into()],
    );
    options.join(
        Side::Front,
        |kind| if let Kind::SemVer(ranges) = kind { Some(ranges.clone()) } else { None },
        |lists| vec![Type::semver(lists.concat())],
    );
    options.join_ranges(Kind::Integer, 1);
    options.join(
        Side::Front,
        |kind| if let Kind::Float(min, max) = kind { Some((*min, *max)) } else { None },
        |ranges| {
            let joined = coalesce(ranges, |a, b| {
                (a.0 <= b.1 && b.0 <= a.1).then_some((a.0.min(b.0), a.1.max(b.1)))
            });
            joined.into_iter().map(|(min, max)| Kind::Float(min, max).into()).collect()
        },
    );
    options.join_ranges(Kind::Timespan, 0);
    options.join_ranges(Kind::Timestamp, 0);
    Type::variant(options.0)
}

fn not_undef_bound(kind: &Kind) -> Option<Type> {
    if let Kind::NotUndef(bound) = kind { Some(bound.clone().unwrap_or(Type::ANY)) } else { None }
}

/// Where joined options go among the others.
enum Side {
    Front,
    Back,
}

struct Options(Vec<Type>);

impl Options {
    /// Replaces the options that `pick` takes by what `join` makes of them, if there are several.
    fn join<T>(
        &mut self,
        side: Side,
        pick: impl Fn(&Kind) -> Option<T>,
        join: impl FnOnce(Vec<T>) -> Vec<Type>,
    ) {
        let picked: Vec<_> = self.0.iter().filter_map(|ty| pick(ty.kind())).collect();
        if picked.len() > 1 {
            self.0.retain(|ty| pick(ty.kind()).is_none());
            let at = if let Side::Front = side { 0 } else { self.0.len() };
            self.0.splice(at..at, join(picked));
        }
    }

    /// Joins the ranges of one kind that are at most `gap` apart.
    fn join_ranges(&mut self, make: fn(Bounds) -> Kind, gap: i128) {
        let pick = |kind: &Kind| match kind {
            Kind::Integer(range) | Kind::Timespan(range) | Kind::Timestamp(range) => {
                (*kind == make(*range)).then_some(*range)
            }
            _ => None,
        };
        let reaches = |a: &Bounds, b: &Bounds| a.max.saturating_add(gap) >= b.min;
        self.join(Side::Front, pick, |ranges| {
            let joined =
                coalesce(ranges, |a, b| (reaches(a, b) && reaches(b, a)).then(|| a.hull(*b)));
            joined.into_iter().map(|range| make(range).into()).collect()
        });
    }
}
