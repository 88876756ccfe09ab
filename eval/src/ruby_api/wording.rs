//! Puppet's own words for a type mismatch, which a function can pass on to `fail()` or a log.

use bunraku_model::Type;
use bunraku_model::types::Kind;
use bunraku_primitives::with_stack;

/// What `TypeMismatchDescriber#describe_mismatch` says of a value whose type is `actual`.
pub(super) fn mismatch(subject: &str, expected: &Type, actual: &Type) -> String {
    let mut faults = Vec::new();
    describe(subject, expected, actual, &mut faults);
    match &faults[..] {
        [] | [_] => faults.concat(),
        _ => format!(" {}", faults.join("\n  ")),
    }
}

fn describe(path: &str, expected: &Type, actual: &Type, faults: &mut Vec<String>) {
    if expected.is_assignable_from(actual) {
        return;
    }
    let before = faults.len();
    let inner = |step: String, expected: &Type, actual: &Type, faults: &mut Vec<String>| {
        with_stack(|| describe(&format!("{path} {step}"), expected, actual, faults));
    };
    match (without_optional(expected).unaliased().kind(), actual.kind()) {
        (Kind::Array(element, _), Kind::Tuple(items, _)) => {
            for (index, item) in items.iter().enumerate() {
                inner(format!("index {index}"), element, item, faults);
            }
        }
        (Kind::Hash(key, value, _), Kind::Struct(members)) => {
            for member in members {
                inner(
                    format!("key of entry '{}'", member.key),
                    key,
                    &Kind::Literal(member.key.clone()).into(),
                    faults,
                );
                inner(format!("entry '{}'", member.key), value, &member.ty, faults);
            }
        }
        (Kind::Struct(wanted), Kind::Struct(given)) => {
            for member in wanted {
                match given.iter().find(|other| other.key == member.key) {
                    Some(other) => {
                        inner(format!("entry '{}'", member.key), &member.ty, &other.ty, faults)
                    }
                    None if member.optional => {}
                    None => faults.push(format!("{path} expects a value for key '{}'", member.key)),
                }
            }
            let unknown =
                given.iter().filter(|member| wanted.iter().all(|other| other.key != member.key));
            faults
                .extend(unknown.map(|member| format!("{path} unrecognized key '{}'", member.key)));
        }
        _ => {}
    }
    if faults.len() == before {
        faults.push(format!("{path} expects {}", whole(expected, actual)));
    }
}

fn without_optional(ty: &Type) -> &Type {
    if let Kind::Optional(Some(inner)) = ty.kind() { inner } else { ty }
}

/// The words for a value that is wrong as a whole.
fn whole(expected: &Type, actual: &Type) -> String {
    let core = without_optional(expected);
    let is_optional = !std::ptr::eq(core, expected);
    let literal = if let Kind::Literal(text) = actual.kind() { Some(text) } else { None };
    if matches!(core.unaliased().kind(), Kind::Pattern(_) | Kind::Enum { .. }) {
        let found = literal.map_or_else(|| actual.name().to_owned(), |text| format!("'{text}'"));
        let undef = if is_optional { "an undef value or " } else { "" };
        return format!("{undef}a match for {core}, got {found}");
    }
    let options =
        if let Kind::Variant(types) = core.kind() { types } else { std::slice::from_ref(core) };
    let is_near = options.iter().any(|option| option.unaliased().name() == actual.name());
    let in_full = is_near || options.iter().any(|option| matches!(option.kind(), Kind::Alias(_)));
    let word =
        |ty: &Type, in_full: bool| if in_full { ty.to_string() } else { ty.name().to_owned() };
    let undef = is_optional.then(|| "Undef".to_owned());
    let mut words: Vec<_> =
        undef.into_iter().chain(options.iter().map(|option| word(option, in_full))).collect();
    words.dedup();
    let wanted = match &words[..] {
        [only] if only.starts_with(['A', 'E', 'I', 'O', 'U']) => format!("an {only} value"),
        [only] => format!("a {only} value"),
        [first, second] => format!("a value of type {first} or {second}"),
        [most @ .., last] => format!("a value of type {}, or {last}", most.join(", ")),
        [] => "no value".to_owned(),
    };
    format!("{wanted}, got {}", word(actual, is_near && literal.is_none()))
}
