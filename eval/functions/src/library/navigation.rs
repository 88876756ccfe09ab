//! Functions that reach into nested arrays and hashes.

use bunraku_model::Dialect::{V4_5, V7};
use bunraku_model::value::Object;
use bunraku_model::{Diagnostic, Type, Value, error};
use bunraku_primitives::text::is_word_byte;

use super::tree;
use crate::Flow;
use crate::builtin::{Builtin, Call, function, many, one, optional, takes};
use crate::kind::{ANY, Argument, Kind, STRING, is_collection, kind};

const MAYBE_COLLECTION: Kind =
    kind("Optional[Collection]", |value| value.is_undef() || is_collection(value));
const ON_ERROR: &[&[&str]] = &[&["error"]];

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "dig",
        "The value at a path of keys and indexes, or `undef` if one of them is missing.",
        &[takes(&[one(MAYBE_COLLECTION, "data"), many(ANY, "path")], |call| {
            let path = &call.args[1..];
            path.iter().take(1).for_each(|key| call.cx.note_key(&call.args[0], key));
            dig(&call.args[0], path).map_err(|stuck| stuck.diagnostic(path).into())
        })],
    )
    .since(V4_5),
    function(
        "get",
        "The value at a dotted path such as `'a.0.b'`, or the default. The lambda handles a path \
         that does not fit.",
        &[takes(&[one(ANY, "data"), one(STRING, "path"), optional(ANY, "default")], |call| {
            let (data, path, default) = (call.take(0), call.take(1), call.take(2));
            get(call, data, path.text()?, default)
        })
        .optional_lambda(ON_ERROR)],
    )
    .since(V7),
    function(
        "getvar",
        "The value of a variable, or at a dotted path in it, or the default.",
        &[takes(&[one(STRING, "path"), optional(ANY, "default")], getvar)
            .optional_lambda(ON_ERROR)],
    )
    .since(V7),
    function(
        "tree_each",
        "Calls the lambda on a value and all that is in it, or returns an iterator of paths and \
         values.",
        &[takes(&[one(tree::TREE, "tree"), optional(tree::OPTIONS, "options")], tree::tree_each)
            .optional_lambda(&[&["value"], &["path", "value"]])],
    )
    .since(V7),
];

/// A path that does not fit the data.
enum Stuck<'a> {
    /// The value after this many steps is no collection.
    NoCollection(usize, &'a Value),
    /// The last of this many steps went into an array, with a key that is no integer.
    NoIndex(usize, &'a Value),
}

impl Stuck<'_> {
    fn message(&self, path: &[Value]) -> String {
        let (Stuck::NoCollection(steps, found) | Stuck::NoIndex(steps, found)) = *self;
        let (path, found) = (Value::from(path[..steps].to_vec()).inspect(), Type::of(found));
        // Code can read this message from the error object, so the words are Puppet's.
        let fault = match self {
            Stuck::NoCollection(..) => "does not contain a Collection",
            Stuck::NoIndex(..) => "requires an Integer index",
        };
        format!("The given data {fault} at {path}, got '{found}'")
    }

    fn diagnostic(&self, path: &[Value]) -> Diagnostic {
        error!(BadArgument, "t{}", &self.message(path)[1..])
    }

    /// The `Error` object that the lambda of `get` receives.
    fn object(&self, path: &[Value]) -> Value {
        let (steps, found, key, code) = match *self {
            Stuck::NoCollection(steps, found) => {
                (steps, found, "value_type", "EXPECTED_COLLECTION")
            }
            Stuck::NoIndex(steps, found) => (steps, found, "index_type", "EXPECTED_INTEGER_INDEX"),
        };
        let details: [(Value, Value); 2] = [
            ("walked_path".into(), path[..steps].to_vec().into()),
            (key.into(), Type::of(found).into()),
        ];
        Object::error(&self.message(path), "SLICE_ERROR", details.into_iter().collect(), code)
            .into()
    }
}

fn dig<'a>(mut data: &'a Value, path: &'a [Value]) -> Result<Value, Stuck<'a>> {
    for (steps, key) in path.iter().enumerate() {
        let next = match (data, key) {
            (Value::Undef, _) | (_, Value::Undef) | (Value::Array(_), Value::BigInt(_)) => None,
            (Value::Hash(entries), _) => entries.get(key),
            (Value::Array(items), &Value::Int(index)) => {
                let index = if index < 0 { index + items.len() as i64 } else { index };
                usize::try_from(index).ok().and_then(|index| items.get(index))
            }
            (Value::Array(_), _) => return Err(Stuck::NoIndex(steps + 1, key)),
            _ => return Err(Stuck::NoCollection(steps, data)),
        };
        let Some(next) = next else { return Ok(Value::Undef) };
        data = next;
    }
    Ok(data.clone())
}

fn get(call: &mut Call<'_>, data: Value, dotted: &str, default: Value) -> Flow {
    if data.is_undef() || dotted.is_empty() {
        return Ok(if data.is_undef() { default } else { data });
    }
    let path = bunraku_hiera::dotted_path(dotted)
        .ok_or_else(|| error!(BadArgument, "'{dotted}' is not a dotted path"))?;
    path.iter().take(1).for_each(|key| call.cx.note_key(&data, key));
    match dig(&data, &path) {
        Ok(Value::Undef) => Ok(default),
        Ok(found) => Ok(found),
        Err(stuck) if call.block.is_none() || !is_collection(&data) => {
            Err(stuck.diagnostic(&path).into())
        }
        Err(stuck) => {
            let error = stuck.object(&path);
            call.run(&mut [error])
        }
    }
}

fn getvar(call: &mut Call<'_>) -> Flow {
    let (spelled, default) = (call.take(0), call.take(1));
    let spelled = spelled.text()?;
    let (name, dotted) = spelled.split_once('.').unwrap_or((spelled, ""));
    if !is_variable_name(name) {
        return Err(
            error!(BadArgument, "'{spelled}' does not start with the name of a variable").into()
        );
    }
    let data = call.cx.variable(name).into();
    get(call, data, dotted, default)
}

fn is_variable_name(name: &str) -> bool {
    let is_word = |word: &str, underscore: bool| {
        word.starts_with(|first: char| first.is_ascii_lowercase() || underscore && first == '_')
            && word.bytes().all(is_word_byte)
    };
    let mut words = name.strip_prefix("::").unwrap_or(name).rsplit("::");
    words.next().is_some_and(|last| is_word(last, true)) && words.all(|word| is_word(word, false))
}
