//! The sentence for each fault.

use std::fmt;

use super::faults::{Fault, Problem, Step};
use crate::types::{Bounds, Kind, Type};

impl fmt::Display for Fault {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.path.iter().try_for_each(|step| match step {
            Step::Part(words) => write!(f, " {words}"),
            Step::Choice(index) => write!(f, " variant {index}"),
        })?;
        match &self.problem {
            Problem::Type { expected, actual, wants_match: true } => {
                let core = without_optional(expected);
                let undef = if std::ptr::eq(core, expected) { "" } else { "an undef value or " };
                write!(f, " expects {undef}a match for {}, got ", core.expanded())?;
                match actual.kind() {
                    Kind::Literal(text) => write!(f, "'{text}'"),
                    _ => f.write_str(&short_name(actual)),
                }
            }
            Problem::Type { expected, actual, .. } => {
                write!(f, " expects {}", whole(expected, actual))
            }
            Problem::Size(wanted, got) => {
                write!(f, " expects size to be {}, got {}", amount(*wanted, "0"), amount(*got, "0"))
            }
            Problem::Count(wanted, got) => {
                let is_one = wanted.max == 1 || wanted.min == 1 && wanted.upper().is_none();
                let (wanted, got) = (amount(*wanted, "no"), amount(Bounds::exactly(*got), "none"));
                write!(f, " expects {wanted} argument{}, got {got}", if is_one { "" } else { "s" })
            }
            Problem::Block(text) => write!(f, " {text}"),
            Problem::Other(text) => write!(f, " {text}"),
        }
    }
}

fn amount(range: Bounds, zero: &str) -> String {
    match (range.min, range.upper()) {
        (0, Some(0)) => zero.to_owned(),
        (min, Some(max)) if min == max => min.to_string(),
        (0, None) => "unlimited".to_owned(),
        (0, Some(max)) => format!("at most {max}"),
        (min, None) => format!("at least {min}"),
        (min, Some(max)) => format!("between {min} and {max}"),
    }
}

pub(super) fn without_optional(ty: &Type) -> &Type {
    if let Kind::Optional(Some(inner)) = ty.kind() { inner } else { ty }
}

fn short_name(ty: &Type) -> String {
    match ty.kind() {
        Kind::Sensitive(inner)
        | Kind::Optional(Some(inner))
        | Kind::NotUndef(Some(inner))
        | Kind::Type(Some(inner))
        | Kind::Iterable(Some(inner))
        | Kind::Iterator(Some(inner))
            if *inner != Type::ANY =>
        {
            format!("{}[{}]", ty.name(), inner.name())
        }
        _ => ty.name().to_owned(),
    }
}

/// Whether the names alone would not tell the two types apart.
fn needs_parameters(expected: &Type, actual: &Type) -> bool {
    expected.name() == actual.name()
        || matches!(
            (expected.kind(), actual.kind()),
            (Kind::Alias(_), _)
                | (Kind::Struct(_), Kind::Hash(..))
                | (Kind::Tuple(..), Kind::Array(..))
        )
}

/// Whether `actual` would do if `expected` had no parameters.
fn is_of_family(expected: &Type, actual: &Type) -> bool {
    match (expected.kind(), actual.kind()) {
        (Kind::Enum { .. } | Kind::Pattern(_), Kind::Literal(_) | Kind::String(_)) => true,
        (Kind::Array(..), Kind::Tuple(..)) | (Kind::Hash(..), Kind::Struct(_)) => true,
        (Kind::NotUndef(_), _) => !actual.allows_undef(),
        _ => false,
    }
}

/// The words for a value that is wrong as a whole.
fn whole(expected: &Type, actual: &Type) -> String {
    let core = without_optional(expected);
    let options =
        if let Kind::Variant(types) = core.kind() { types } else { std::slice::from_ref(core) };
    let in_full = options.iter().any(|it| needs_parameters(it, actual) || is_of_family(it, actual));
    let mut words = Vec::from_iter((!std::ptr::eq(core, expected)).then(|| "Undef".to_owned()));
    for word in options.iter().map(|it| if in_full { it.expanded() } else { short_name(it) }) {
        if !words.contains(&word) {
            words.push(word);
        }
    }
    let is_near =
        |it: &Type| needs_parameters(it, actual) || it.is_assignable_from(&actual.generalize());
    let got = match in_full {
        true if options.iter().map(Type::unaliased).any(is_near) => actual.expanded(),
        true => actual.name().to_owned(),
        false => short_name(actual),
    };
    let wanted = match &words[..] {
        [only] if only.starts_with(['A', 'E', 'I', 'O', 'U', 'Y']) => format!("an {only} value"),
        [only] => format!("a {only} value"),
        [first, second] => format!("a value of type {first} or {second}"),
        [most @ .., last] => format!("a value of type {}, or {last}", most.join(", ")),
        [] => "no value".to_owned(),
    };
    format!("{wanted}, got {got}")
}
