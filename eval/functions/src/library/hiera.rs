//! The signatures of Hiera's functions. The search itself is the context's.

use bunraku_model::Dialect::{V4_5, V7};
use bunraku_model::Value;

use crate::builtin::{Builtin, Call, Signature, function, one, optional, takes};
use crate::kind::{
    ANY, Kind, STRING, STRINGS, TYPE, is_hash_of, is_numeric, is_options, is_string, is_strings,
    kind,
};
use crate::{Flow, HieraCall, Lookup};

const MERGE: Kind = kind("Variant[String[1], Hash[String, Scalar]]", is_merge);
const MAYBE_MERGE: Kind = kind("Optional[Variant[String[1], Hash[String, Scalar]]]", |value| {
    value.is_undef() || is_merge(value)
});
const MAYBE_TYPE: Kind =
    kind("Optional[Type]", |value| matches!(value, Value::Undef | Value::Type(_)));
const BY_NAME: Kind = kind("Hash[String, Any]", |value| is_hash_of(value, is_string, |_| true));

/// The keys of `lookup`'s options. Only the form without a separate name has the first.
const OPTIONS: &[(&str, Kind)] = &[
    ("name", STRINGS),
    ("value_type", TYPE),
    ("merge", MERGE),
    ("default_value", ANY),
    ("override", BY_NAME),
    ("default_values_hash", BY_NAME),
];

macro_rules! options_type {
    ($first:literal) => {
        concat!(
            "Struct[{",
            $first,
            "value_type => Optional[Type], ",
            "merge => Optional[Variant[String[1], Hash[String, Scalar]]], ",
            "default_value => Any, override => Optional[Hash[String, Any]], ",
            "default_values_hash => Optional[Hash[String, Any]]}]"
        )
    };
}

const UNNAMED: Kind = kind(options_type!(""), |value| is_options(value, &OPTIONS[1..]));
const NAMED: Kind = kind(options_type!("name => Variant[String, Array[String]], "), |value| {
    is_options(value, OPTIONS) && option(value, "name").is_some_and(is_strings)
});
const ARGUMENTS: Kind = kind("Tuple[String, Any, Any, 1, 3]", |value| {
    value.as_array().is_some_and(|items| (1..=3).contains(&items.len()) && is_string(&items[0]))
});
const PATH: Kind = kind("Struct[{path => String[1]}]", |value| {
    let path = option(value, "path").and_then(Value::as_str);
    is_options(value, &[("path", STRING)]) && path.is_some_and(|path| !path.is_empty())
});
const CONTEXT: Kind =
    kind("Puppet::LookupContext", |value| value.type_name() == "Puppet::LookupContext");

const KEY: &[&[&str]] = &[&["key"]];

const CLASSIC: &[Signature] = &[
    takes(&[one(STRING, "key"), optional(ANY, "default"), optional(ANY, "override")], classic),
    takes(&[one(STRING, "key"), optional(ANY, "override")], classic).lambda(KEY).since(V4_5),
    takes(&[one(ARGUMENTS, "arguments")], classic),
];
const DATA_HASH: &[Signature] = &[takes(&[one(PATH, "options"), one(CONTEXT, "context")], backend)];

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "eyaml_lookup_key",
        "The back end for YAML files with encrypted values.",
        &[takes(&[one(STRING, "key"), one(BY_NAME, "options"), one(CONTEXT, "context")], backend)],
    )
    .since(V7),
    function("hiera", "The first value for a key. Deprecated for `lookup`.", CLASSIC),
    function("hiera_array", "All values for a key as one array. Deprecated for `lookup`.", CLASSIC),
    function("hiera_hash", "All hashes for a key, merged. Deprecated for `lookup`.", CLASSIC),
    function(
        "hiera_include",
        "Includes all classes listed under a key. Deprecated for `lookup`.",
        CLASSIC,
    )
    .statement(),
    function("hocon_data", "The back end for HOCON files.", DATA_HASH).since(V7),
    function("json_data", "The back end for JSON files.", DATA_HASH).since(V7),
    function(
        "lookup",
        "The value for a key, or for the first of several that has one. The lambda gives a \
         default.",
        &[
            takes(
                &[one(STRINGS, "name"), optional(TYPE, "type"), optional(MERGE, "merge")],
                positional,
            )
            .optional_lambda(KEY),
            takes(
                &[
                    one(STRINGS, "name"),
                    one(MAYBE_TYPE, "type"),
                    one(MAYBE_MERGE, "merge"),
                    one(ANY, "default"),
                ],
                positional,
            ),
            takes(&[one(NAMED, "options")], with_options).optional_lambda(KEY),
            takes(&[one(STRINGS, "name"), one(UNNAMED, "options")], with_options)
                .optional_lambda(KEY),
        ],
    )
    .since(V4_5),
    function("yaml_data", "The back end for YAML files.", DATA_HASH).since(V7),
];

fn is_merge(value: &Value) -> bool {
    fn is_scalar(value: &Value) -> bool {
        use Value::{Bool, Regexp, SemVer, Timespan, Timestamp};
        is_string(value)
            || is_numeric(value)
            || matches!(value, Bool(_) | Regexp(_) | SemVer(_) | Timespan(_) | Timestamp(_))
    }
    value.as_str().is_some_and(|name| !name.is_empty()) || is_hash_of(value, is_string, is_scalar)
}

fn option<'a>(options: &'a Value, name: &str) -> Option<&'a Value> {
    options.as_hash()?.get(name)
}

const DEFAULT_LAMBDA: &str = "Callable[Variant[String, Array[String]]]";

fn positional(call: &mut Call<'_>) -> Flow {
    call.check_block(DEFAULT_LAMBDA)?;
    let (name, merge) = (call.take(0), call.take(2));
    let default = call.args.get_mut(3).map(std::mem::take);
    let value_type = call.args.get(1).and_then(Value::as_type);
    let lookup =
        Lookup { name, value_type, merge, default, block: call.block, ..Lookup::default() };
    call.cx.hiera(HieraCall::Lookup(lookup))
}

fn with_options(call: &mut Call<'_>) -> Flow {
    call.check_block(DEFAULT_LAMBDA)?;
    let options = &call.args[call.args.len() - 1];
    let get = |name| option(options, name).cloned();
    call.cx.hiera(HieraCall::Lookup(Lookup {
        name: get("name").unwrap_or_else(|| call.args[0].clone()),
        value_type: option(options, "value_type").and_then(Value::as_type),
        merge: get("merge").into(),
        default: get("default_value"),
        block: call.block,
        overrides: get("override").into(),
        defaults: get("default_values_hash").into(),
        legacy: None,
    }))
}

fn classic(call: &mut Call<'_>) -> Flow {
    if call.cx.semantics().deprecates_hiera_functions {
        call.deprecated("", "use lookup()");
    }
    let arguments = call.args[0].as_array().unwrap_or(call.args);
    let mut arguments = arguments.iter().cloned();
    let name = arguments.next().into();
    let default = if call.block.is_none() { arguments.next() } else { None };
    let merge = match call.name {
        "hiera" => "first",
        "hiera_hash" => "hash",
        _ => "unique",
    };
    let (merge, legacy) = (merge.into(), Some(arguments.next().into()));
    let lookup = Lookup { name, merge, default, block: call.block, legacy, ..Lookup::default() };
    let key = lookup.name.clone();
    let found = call.cx.hiera(HieraCall::Lookup(lookup))?;
    match found {
        _ if call.name != "hiera_include" => Ok(found),
        Value::Undef => {
            bunraku_model::bail!(LookupNotFound, "no classes are listed under '{key}'")
        }
        _ if found.items().is_empty() || found.as_str() == Some("") => Ok(Value::Undef),
        classes => call.cx.call_function("include", &mut [classes], None),
    }
}

fn backend(call: &mut Call<'_>) -> Flow {
    call.cx.hiera(HieraCall::Backend { name: call.name, arguments: call.args })
}
