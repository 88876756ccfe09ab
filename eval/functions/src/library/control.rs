//! Functions that decide what runs next.

use bunraku_model::Dialect::{V4_5, V7};
use bunraku_model::{Type, Value, error};
use bunraku_primitives::with_stack;

use crate::builtin::{Builtin, Call, function, many, one, optional, takes};
use crate::kind::{ANY, Argument, Kind, STRING, kind};
use crate::{Context, Flow, Jump, Unwind};

const DEFERRED: Kind = kind("Deferred", |value| deferred(value).is_some());

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "break",
        "Ends the innermost iteration.",
        &[takes(&[], |_| Err(Unwind::jump(Jump::Break, Value::Undef)))],
    )
    .since(V7),
    function(
        "call",
        "Calls a function by name, or resolves a `Deferred` now.",
        &[
            takes(&[one(STRING, "name"), many(ANY, "arguments")], call_by_name)
                .optional_lambda(&[]),
            takes(&[one(DEFERRED, "call")], |call| resolve(call.cx, &call.args[0])),
        ],
    )
    .since(V7),
    function(
        "import",
        "Always fails: manifests are found through the module path.",
        &[takes(&[many(ANY, "patterns")], |_| {
            let error = error!(Dialect, "import was removed in Puppet 4");
            Err(error.hint("move the code to a module, or to the manifest folder").into())
        })],
    )
    .since(V4_5),
    function(
        "lest",
        "The value, or the lambda's result if the value is `undef`.",
        &[takes(&[one(ANY, "value")], |call| match call.take(0) {
            Value::Undef => call.run(&mut []),
            value => Ok(value),
        })
        .lambda(&[&[]])],
    )
    .since(V4_5),
    function(
        "next",
        "Leaves the innermost lambda, function, class or define with a value.",
        &[takes(&[optional(ANY, "value")], |call| Err(Unwind::jump(Jump::Next, call.take(0))))],
    )
    .since(V7),
    function(
        "return",
        "Leaves the innermost function, class or define with a value.",
        &[takes(&[optional(ANY, "value")], |call| Err(Unwind::jump(Jump::Return, call.take(0))))],
    )
    .since(V7),
    function(
        "then",
        "The lambda's result for the value, or `undef` if the value is `undef`.",
        &[takes(&[one(ANY, "value")], |call| match call.take(0) {
            Value::Undef => Ok(Value::Undef),
            value => call.run(&mut [value]),
        })
        .lambda(&[&["value"]])],
    )
    .since(V4_5),
    function(
        "with",
        "Calls the lambda with the arguments.",
        &[takes(&[many(ANY, "arguments")], |call| {
            let arguments = std::mem::take(&mut call.args);
            call.run(arguments)
        })
        .lambda(&[])],
    )
    .since(V4_5),
];

fn call_by_name(call: &mut Call<'_>) -> Flow {
    let name = call.take(0);
    call.cx.call_function(name.text()?, &mut call.args[1..], call.block)
}

/// The function's name and the arguments, if `value` is a `Deferred`.
fn deferred(value: &Value) -> Option<(Value, Value)> {
    let object = value.as_object().filter(|object| *object.ty() == Type::DEFERRED)?;
    Some((object.get("name")?.clone(), object.get("arguments")?.clone()))
}

/// Replaces each `Deferred` in `value` by its result, as the agent does.
fn resolve(cx: &mut dyn Context, value: &Value) -> Flow {
    let mut inner = |value| with_stack(|| resolve(cx, value));
    match value {
        Value::Array(items) => return items.iter().map(inner).collect(),
        Value::Hash(entries) => {
            return entries.iter().map(|(key, item)| Ok((key.clone(), inner(item)?))).collect();
        }
        Value::Sensitive(secret) => return inner(secret).map(Value::into_sensitive),
        Value::Binary(bytes) => return Ok(Value::from_bytes(bytes)),
        _ => {}
    }
    let Some((name, arguments)) = deferred(value) else {
        return Ok(value.clone());
    };
    let mut arguments = resolve(cx, &arguments)?.as_array().unwrap_or_default().to_vec();
    let Some(variable) = name.text()?.strip_prefix('$') else {
        return cx.call_function(name.text()?, &mut arguments, None);
    };
    let variable = variable.trim_start_matches("::");
    let start = cx.variable(&format!("::{variable}"));
    if start.is_none() && cx.semantics().strict_deferred_variables {
        return Err(error!(UnknownVariable, "unknown variable '${variable}'").into());
    }
    arguments.insert(0, start.into());
    cx.call_function("dig", &mut arguments, None)
}
