//! Functions that take a regular expression.

use bunraku_model::Dialect::{OpenVox8, V4_5, V8, V9};
use bunraku_model::types::Kind as TypeKind;
use bunraku_model::{Result, Type, Value, bail};
use bunraku_primitives::regex::{self, Flags, Regex, RegexError, Separator};
use bunraku_primitives::{allowance, with_stack};

use crate::Flow;
use crate::builtin::{Builtin, Call, function, one, optional, takes};
use crate::kind::{
    ANY, Argument, Kind, STRING, STRINGS, is_hash_of, is_sensitive_string, is_string, kind,
};

const REGEXP: Kind = kind("Variant[Regexp, Type[Regexp]]", is_regexp);
const PATTERN: Kind =
    kind("Variant[String, Regexp, Type[Regexp]]", |value| is_string(value) || is_regexp(value));
const REPLACEMENT: Kind = kind("Variant[String, Hash[String, String]]", |value| {
    is_string(value) || is_hash_of(value, is_string, is_string)
});
const FLAGS: Kind = kind("Optional[Pattern[/^[GEIM]*$/]]", |value| {
    value.is_undef()
        || value.as_str().is_some_and(|flags| flags.chars().all(|flag| "GEIM".contains(flag)))
});
const GLOBAL: Kind = kind("Pattern[/^G?$/]", |value| matches!(value.as_str(), Some("" | "G")));
const ENCODING: Kind =
    kind("Enum[N, E, S, U]", |value| matches!(value.as_str(), Some("N" | "E" | "S" | "U")));
const SECRET: Kind = kind("Sensitive[String]", is_sensitive_string);
const TEXTS: Kind =
    kind("Variant[String, Array[Variant[String, Sensitive[String]]], Sensitive]", |value| {
        let is_text = |value: &Value| is_string(value) || is_sensitive_string(value);
        let list = if let Value::Sensitive(secret) = value { secret } else { value };
        is_text(value) || list.as_array().is_some_and(|items| items.iter().all(is_text))
    });

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "match",
        "The match and its groups for the first of the patterns that matches, or `undef`.",
        &[takes(&[one(STRINGS, "text"), one(ANY, "pattern")], |call| {
            Ok(each_text(&call.args[0], &|text| first_match(text, &call.args[1]))?)
        })],
    )
    .since(V4_5),
    function(
        "regsubst",
        "Replaces the first match. Flags: `G` all matches, `E` extended, `I` ignore case, `M` \
         multiline.",
        &[
            takes(
                &[
                    one(STRINGS, "text"),
                    one(STRING, "pattern"),
                    one(REPLACEMENT, "replacement"),
                    optional(FLAGS, "flags"),
                    optional(ENCODING, "encoding"),
                ],
                regsubst,
            )
            .until(V8),
            takes(
                &[
                    one(STRINGS, "text"),
                    one(REGEXP, "pattern"),
                    one(REPLACEMENT, "replacement"),
                    optional(GLOBAL, "flags"),
                ],
                regsubst,
            )
            .until(V8),
            takes(
                &[
                    one(TEXTS, "text"),
                    one(STRING, "pattern"),
                    one(REPLACEMENT, "replacement"),
                    optional(FLAGS, "flags"),
                    optional(ENCODING, "encoding"),
                ],
                regsubst,
            )
            .since(OpenVox8)
            .until(OpenVox8),
            takes(
                &[
                    one(TEXTS, "text"),
                    one(STRING, "pattern"),
                    one(REPLACEMENT, "replacement"),
                    optional(FLAGS, "flags"),
                ],
                regsubst,
            )
            .since(V9),
            takes(
                &[
                    one(TEXTS, "text"),
                    one(REGEXP, "pattern"),
                    one(REPLACEMENT, "replacement"),
                    optional(GLOBAL, "flags"),
                ],
                regsubst,
            )
            .since(OpenVox8),
        ],
    ),
    function(
        "scanf",
        "The values that a C `scanf` format finds in a string, or the lambda's result for them.",
        &[takes(&[one(STRING, "text"), one(STRING, "format")], |call| {
            let found = super::scanf::scan(call.args[0].text()?, call.args[1].text()?)?;
            call.run(&mut [found.into()])
        })
        .optional_lambda(&[])],
    )
    .since(V4_5),
    function(
        "split",
        "Cuts a string at each match of a regular expression.",
        &[
            takes(&[one(STRING, "text"), one(PATTERN, "pattern")], split),
            takes(&[one(SECRET, "text"), one(PATTERN, "pattern")], split).since(V8),
        ],
    ),
];

fn is_regexp(value: &Value) -> bool {
    matches!(value, Value::Regexp(_))
        || value.as_type().is_some_and(|ty| matches!(ty.unaliased().kind(), TypeKind::Regexp(_)))
}

/// The expression in a string, a regular expression or a `Regexp` type.
fn compile(pattern: &Value, flags: Flags) -> Result<Regex> {
    Ok(match (pattern, pattern.as_type().map(|ty| ty.unaliased().kind())) {
        (Value::Regexp(regex), _) | (_, Some(TypeKind::Regexp(Some(regex)))) => regex.clone(),
        (_, Some(_)) => Regex::new("")?,
        (source, _) => Regex::with_flags(source.text()?, flags)?,
    })
}

/// Applies `change` to a string, or to each string of an array. A sensitive string stays so. A
/// sensitive array does not, as in OpenVox.
fn each_text(subject: &Value, change: &dyn Fn(&str) -> Result<Value>) -> Result<Value> {
    match subject {
        Value::Array(items) => items.iter().map(|item| each_text(item, change)).collect(),
        Value::Sensitive(list) if list.as_array().is_some() => each_text(list, change),
        Value::Sensitive(secret) => each_text(secret, change).map(Value::into_sensitive),
        _ => {
            let text = subject.text()?;
            allowance::spend_on_text(text.len());
            change(text)
        }
    }
}

fn first_match(text: &str, pattern: &Value) -> Result<Value> {
    let alternatives = match pattern {
        Value::String(_) | Value::Regexp(_) => {
            let found = compile(pattern, Flags::NONE)?.find(text)?;
            let groups = |found: regex::Captures| -> Value {
                (0..found.count()).map(|group| Value::from(found.text(text, group))).collect()
            };
            return Ok(found.map(groups).into());
        }
        Value::Array(patterns) => Some(patterns.clone()),
        Value::Type(ty) => patterns_of(ty).map(Into::into),
        _ => None,
    };
    let Some(alternatives) = alternatives else {
        bail!(
            BadArgument,
            "match() needs a string, a regular expression or a type with one, not {pattern}"
        );
    };
    let mut results = alternatives.iter().map(|pattern| with_stack(|| first_match(text, pattern)));
    results.find(|result| !matches!(result, Ok(Value::Undef))).unwrap_or(Ok(Value::Undef))
}

/// What a `Regexp`, `Pattern` or `Variant` type offers to match with.
fn patterns_of(ty: &Type) -> Option<Vec<Value>> {
    match ty.unaliased().kind() {
        TypeKind::Regexp(regex) => Some(vec![regex.clone()?.into()]),
        TypeKind::Pattern(regexes) => Some(regexes.iter().cloned().map(Value::from).collect()),
        TypeKind::Variant(options) => Some(options.iter().cloned().map(Value::from).collect()),
        _ => None,
    }
}

fn regsubst(call: &mut Call<'_>) -> Flow {
    if call.args.len() == 5 && call.cx.semantics().deprecates_regsubst_encoding {
        call.deprecated(" with an encoding", "leave it out: it is ignored");
    }
    let letters = call.args.get(3).and_then(Value::as_str).unwrap_or_default();
    let known = [('E', Flags::EXTENDED), ('I', Flags::IGNORE_CASE), ('M', Flags::MULTILINE)];
    let chosen = known.into_iter().filter(|(letter, _)| letters.contains(*letter));
    let flags = Flags::from_bits(chosen.fold(0, |bits, (_, flag)| bits | flag.bits()));
    let mut regex = compile(&call.args[1], flags)?;
    if let Value::Type(_) = call.args[1] {
        // Puppet searches for the source of a `Regexp` type as plain text.
        regex = Regex::new(&regex::escape(regex.source()))?;
    }
    let (replacement, all) = (&call.args[2], letters.contains('G'));
    Ok(each_text(&call.args[0], &|text| {
        let Some(table) = replacement.as_hash() else {
            return Ok(regex.replace(text, replacement.text()?, all)?.into());
        };
        let replaced = regex.replace_with(text, all, |found, out| {
            let new = found.text(text, 0).and_then(|old| table.get(old)).and_then(Value::as_bytes);
            out.extend_from_slice(new.unwrap_or_default());
            Ok::<_, RegexError>(())
        });
        Ok(replaced?.map_or_else(|| text.into(), |bytes| Value::from_bytes(&bytes)))
    })?)
}

fn split(call: &mut Call<'_>) -> Flow {
    let regex = compile(&call.args[1], Flags::NONE)?;
    let cut = |text: &Value| -> Result<Value> {
        let fields = regex::split(text.text()?, Separator::Regex(&regex), 0)?;
        Ok(fields.into_iter().map(Value::from).collect())
    };
    Ok(match &call.args[0] {
        Value::Sensitive(secret) => cut(secret)?.into_sensitive(),
        text => cut(text)?,
    })
}
