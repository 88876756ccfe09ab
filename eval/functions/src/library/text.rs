//! Functions that change or format strings.

use bunraku_model::Dialect::V7;
use bunraku_model::value::{MAX_ELEMENTS, each_leaf};
use bunraku_model::{Diagnostic, Result, Value};
use bunraku_primitives::number::Integer;
use bunraku_primitives::sprintf::{self, FormatError, Operand};
use bunraku_primitives::text::{self, Case};
use bunraku_primitives::{allowance, with_stack};

use super::iteration::elements;
use crate::builtin::{Body, Builtin, Call, Signature, function, many, one, optional, takes};
use crate::kind::{
    ANY, Argument, Kind, STRING, TIMESPAN, TIMESTAMP, is_hash_of, is_numeric, is_string, kind,
};
use crate::{Context, Flow};

const WORD: Kind = kind("Variant[String, Numeric]", is_word);
const WORDS: Kind = kind("Iterable[Variant[String, Numeric]]", |value| {
    // Puppet infers one type for all elements, and strings and numbers share none narrow enough.
    let all = |test: fn(&Value) -> bool| {
        value.iterate().is_some_and(|mut items| items.all(|item| test(&item)))
    };
    let is_short = value.iterate().is_some_and(|items| items.size_hint().0 <= MAX_ELEMENTS);
    is_short
        && !matches!(value, Value::Hash(_) | Value::Type(_))
        && (all(is_string) || all(is_numeric))
});
const NESTED_WORDS: Kind = kind("Variant[String, Numeric, Array, Hash]", is_nested_words);

/// The signatures of a function that changes a string or each of several, and keeps numbers.
const fn on_words(body: Body) -> [Signature; 2] {
    [takes(const { &[one(WORD, "text")] }, body), takes(const { &[one(WORDS, "texts")] }, body)]
}

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "camelcase",
        "Capitalizes the parts between underscores, and joins them.",
        &on_words(|call| {
            change(call, |word| {
                Ok(word.text()?.split('_').map(text::capitalize).collect::<String>().into())
            })
        }),
    )
    .since(V7),
    function(
        "capitalize",
        "Puts the first character in upper case and the rest in lower case.",
        &on_words(|call| change(call, |word| Ok(text::capitalize(word.text()?).into()))),
    )
    .since(V7),
    function(
        "chomp",
        "Removes one line ending from the end.",
        &on_words(|call| change(call, |word| Ok(cut(word, |bytes| 0..text::chomp_length(bytes))))),
    )
    .since(V7),
    function(
        "chop",
        "Removes the last character, or a last `\\r\\n`.",
        &on_words(|call| change(call, |word| Ok(text::chop(word.text()?).into()))),
    )
    .since(V7),
    function(
        "downcase",
        "Puts a string in lower case, or all strings and keys in arrays and hashes.",
        &[takes(&[one(NESTED_WORDS, "text")], |call| Ok(recase(&call.args[0], Case::Lower)?))],
    )
    .since(V7),
    function(
        "lstrip",
        "Removes white space from the start.",
        &on_words(|call| change(call, strip::<true, false>)),
    )
    .since(V7),
    function(
        "rstrip",
        "Removes white space from the end.",
        &on_words(|call| change(call, strip::<false, true>)),
    )
    .since(V7),
    function(
        "shellquote",
        "Quotes each word for a Bourne shell, and joins them with spaces.",
        &[takes(&[many(ANY, "words")], shellquote)],
    )
    .legacy(),
    function(
        "sprintf",
        "Formats values as Ruby's `sprintf` does. `%<name>s` reads from a hash.",
        &[takes(&[one(STRING, "format"), many(ANY, "values")], format)],
    )
    .legacy(),
    function(
        "strftime",
        "Formats a time or a duration. The form without one formats the current time, and is \
         deprecated.",
        &[
            takes(&[one(TIMESPAN, "duration"), one(STRING, "format")], strftime),
            takes(
                &[one(TIMESTAMP, "time"), one(STRING, "format"), optional(STRING, "zone")],
                strftime,
            ),
            takes(&[one(STRING, "format"), optional(STRING, "zone")], strftime),
        ],
    )
    .since(V7),
    function(
        "strip",
        "Removes white space from both ends.",
        &on_words(|call| change(call, strip::<true, true>)),
    )
    .since(V7),
    function(
        "upcase",
        "Puts a string in upper case, or all strings and keys in arrays and hashes.",
        &[takes(&[one(NESTED_WORDS, "text")], |call| Ok(recase(&call.args[0], Case::Upper)?))],
    )
    .since(V7),
];

fn is_word(value: &Value) -> bool {
    is_string(value) || is_numeric(value)
}

fn is_nested_words(value: &Value) -> bool {
    match value {
        Value::Array(items) => with_stack(|| items.iter().all(is_nested_words)),
        Value::Hash(_) => with_stack(|| is_hash_of(value, is_nested_words, is_nested_words)),
        other => is_word(other),
    }
}

fn change(call: &mut Call<'_>, edit: fn(&Value) -> Result<Value>) -> Flow {
    let apply = |word: Value| if is_string(&word) { edit(&word) } else { Ok(word) };
    let subject = call.take(0);
    Ok(if is_word(&subject) { apply(subject) } else { elements(&subject)?.map(apply).collect() }?)
}

/// The part of a string that `keep` picks. If that is all of it, nothing is copied.
fn cut(word: &Value, keep: impl Fn(&[u8]) -> std::ops::Range<usize>) -> Value {
    let bytes = word.as_bytes().unwrap_or_default();
    let kept = &bytes[keep(bytes)];
    if kept.len() == bytes.len() { word.clone() } else { Value::from_bytes(kept) }
}

fn strip<const START: bool, const END: bool>(word: &Value) -> Result<Value> {
    Ok(cut(word, |bytes| text::strip_range(bytes, START, END)))
}

fn recase(value: &Value, case: Case) -> Result<Value> {
    let inner = |value| with_stack(|| recase(value, case));
    match value {
        Value::Array(items) => items.iter().map(inner).collect(),
        Value::Hash(entries) => {
            entries.iter().map(|(key, item)| Ok((inner(key)?, inner(item)?))).collect()
        }
        number if is_numeric(number) => Ok(number.clone()),
        word => Ok(case.apply(word.text()?).into()),
    }
}

fn shellquote(call: &mut Call<'_>) -> Flow {
    const SPECIAL_IN_DOUBLE_QUOTES: [char; 5] = ['!', '"', '`', '$', '\\'];
    let is_safe = |c: char| c.is_ascii_alphanumeric() || "@%_+=:,./-".contains(c);
    let mut words = Vec::new();
    each_leaf(call.args, &mut |word| {
        let word = word.text()?;
        allowance::spend_on_text(word.len());
        words.push(if !word.is_empty() && word.chars().all(is_safe) {
            word.to_owned()
        } else if word.contains(SPECIAL_IN_DOUBLE_QUOTES) && !word.contains('\'') {
            format!("'{word}'")
        } else {
            let escaped = word.chars().flat_map(|c| {
                SPECIAL_IN_DOUBLE_QUOTES.contains(&c).then_some('\\').into_iter().chain([c])
            });
            format!("\"{}\"", escaped.collect::<String>())
        });
        Flow::Ok(())
    })?;
    Ok(words.join(" ").into())
}

/// The values of a call of `sprintf`.
struct Operands<'a>(&'a [Value], &'a mut dyn Context);

/// A failure of `sprintf`.
struct Fault(Diagnostic);

impl From<FormatError> for Fault {
    fn from(error: FormatError) -> Fault {
        Fault(Diagnostic::error(&error, format!("sprintf(): {error}")))
    }
}

impl<'a> sprintf::Arguments for Operands<'a> {
    type Value = &'a Value;
    type Error = Fault;

    fn follows_ruby_4(&self) -> bool {
        self.1.semantics().ruby == bunraku_model::semantics::RubyVersion::V4_0
    }

    fn positional(&mut self, index: usize) -> Option<&'a Value> {
        self.0.get(index)
    }

    fn is_one_hash(&mut self) -> bool {
        matches!(self.0, [Value::Hash(_)])
    }

    fn named(&mut self, name: &str) -> Result<Option<&'a Value>, Fault> {
        Ok(self.0.first().and_then(Value::as_hash).and_then(|entries| entries.get(name)))
    }

    fn write(&mut self, value: &&'a Value, inspect: bool, out: &mut Vec<u8>) -> Result<(), Fault> {
        if inspect || matches!(value, Value::Array(_) | Value::Hash(_)) {
            let text = crate::legacy::inspect(self.1, value).map_err(|it| Fault(it.into()))?;
            out.extend(text.bytes());
            return Ok(());
        }
        match value.as_bytes() {
            Some(bytes) => out.extend(bytes),
            None => out.extend(value.to_ruby_string().bytes()),
        }
        Ok(())
    }

    fn operand<'v>(&mut self, value: &'v &'a Value, _float: bool) -> Result<Operand<'v>, Fault> {
        match value {
            Value::Int(number) => Ok(Operand::Integer(Integer::Small(*number))),
            Value::Float(number) => Ok(Operand::Float(*number)),
            Value::String(text) => Ok(Operand::Text(text.as_bytes().into())),
            other => Ok(Operand::Other(other.type_name().into())),
        }
    }
}

fn format(call: &mut Call<'_>) -> Flow {
    let template = call.args[0].as_bytes().unwrap_or_default();
    let text = sprintf::format_bytes(template, &mut Operands(&call.args[1..], call.cx));
    Ok(Value::from_bytes(&text.map_err(|Fault(error)| error)?))
}

fn strftime(call: &mut Call<'_>) -> Flow {
    let (time, first) = match call.args[0] {
        Value::Timespan(duration) => return Ok(duration.format(call.args[1].text()?)?.into()),
        Value::Timestamp(time) => (time, 1),
        _ => {
            call.deprecated(" without a time", "give Timestamp() as the first argument");
            (super::types::now(call.cx)?, 0)
        }
    };
    let zone = call.args.get(first + 1).map(Argument::text).transpose()?;
    Ok(time.format(call.args[first].text()?, zone)?.into())
}
