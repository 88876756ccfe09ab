//! Puppet's own words for a type mismatch, which a function can pass on to `fail()` or a log.

use bunraku_model::Type;
use bunraku_model::types::Kind;

/// What `TypeMismatchDescriber#describe_mismatch` says, for a mismatch of the whole value.
pub(super) fn mismatch(subject: &str, expected: &Type, actual: &Type) -> String {
    let (optional, core) = match expected.kind() {
        Kind::Optional(Some(inner)) => (true, inner),
        _ => (false, expected),
    };
    let is_pattern = matches!(core.unaliased().kind(), Kind::Pattern(_) | Kind::Enum { .. });
    if is_pattern {
        let found = if let Kind::Literal(text) = actual.kind() {
            format!("'{text}'")
        } else {
            actual.name().to_owned()
        };
        let undef = if optional { "an undef value or " } else { "" };
        return format!("{subject} expects {undef}a match for {core}, got {found}");
    }
    let is_near = core.unaliased().generalize().is_assignable_from(&actual.generalize());
    let word = |ty: &Type| if is_near { ty.to_string() } else { ty.name().to_owned() };
    let mut options: Vec<_> = optional.then(|| "Undef".to_owned()).into_iter().collect();
    match core.kind() {
        Kind::Variant(types) => options.extend(types.iter().map(word)),
        _ => options.push(word(core)),
    }
    options.dedup();
    let wanted = match &options[..] {
        [only] => format!(
            "{} {only} value",
            if only.starts_with(['A', 'E', 'I', 'O', 'U']) { "an" } else { "a" }
        ),
        [first, second] => format!("a value of type {first} or {second}"),
        [most @ .., last] => format!("a value of type {}, or {last}", most.join(", ")),
        [] => "no value".to_owned(),
    };
    format!("{subject} expects {wanted}, got {}", word(actual))
}
