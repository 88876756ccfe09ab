//! PuppetDB, and `extlookup`, the forerunner of Hiera in dialect 3.2.

use bunraku_model::Dialect::V3_2;
use bunraku_model::{Result, Value, bail, error};

use crate::builtin::{Builtin, Call, function, one, optional, takes};
use crate::kind::{ANY, Argument, Kind, STRING, kind};
use crate::{Flow, Folder};

/// How many `%{name}` one text may hold, counting those in the values of its variables.
const MAX_SUBSTITUTIONS: usize = 1_000;

const QUERY: Kind = kind("Variant[String[1], Array[Data, 1]]", |value| match value {
    Value::String(text) => !text.is_empty(),
    Value::Array(items) => !items.is_empty() && bunraku_model::Type::DATA.is_instance(value),
    _ => false,
});

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "puppetdb_query",
        "The rows that the [fleet's PuppetDB](puppetdb.md) gives for PQL or an AST. It exists only \
     where there is one.",
        &[takes(&[one(QUERY, "query")], |call| call.cx.query_puppetdb(&call.args[0]))],
    ),
    function(
        "extlookup",
        "The value of a key in the CSV files of `$extlookup_datadir`: `file` first, then \
     those of `$extlookup_precedence`.",
        &[takes(
            &[one(STRING, "key"), optional(ANY, "default"), optional(STRING, "file")],
            extlookup,
        )],
    )
    .until(V3_2)
    .legacy(),
];

fn extlookup(call: &mut Call<'_>) -> Flow {
    let cx = &mut *call.cx;
    let key = call.args[0].text()?;
    let folder = cx.variable("::extlookup_datadir").unwrap_or_default();
    let mut files: Vec<_> = call.args.get(2).map(Value::to_string).into_iter().collect();
    if let Some(levels) = cx.variable("::extlookup_precedence").filter(|it| !it.is_undef()) {
        for level in levels.items() {
            let top = |name: &str| Ok(cx.variable(&format!("::{name}")).unwrap_or_default());
            files.push(substitute(level.to_string(), top)?);
        }
    }
    for file in files {
        let Some(path) = cx.find_file(Folder::Files, &format!("{folder}/{file}.csv")) else {
            continue;
        };
        let rows = cx.read_csv(&path)?;
        let mut rows = rows.items().iter().filter_map(|row| row.items().split_first());
        let found = rows.find(|(first, _)| first.as_str() == Some(key));
        let mut values = Vec::new();
        for cell in found.into_iter().flat_map(|(_, cells)| cells) {
            let local = |name: &str| {
                let unset =
                    || error!(UnknownVariable, "'{path}' uses the unknown variable '${name}'");
                cx.variable(name).ok_or_else(unset)
            };
            values.push(Value::from(substitute(cell.to_string(), local)?));
        }
        match values.len() {
            0 => {}
            1 => return Ok(values.remove(0)),
            _ => return Ok(values.into()),
        }
    }
    match call.args.get(1).filter(|default| default.is_truthy()) {
        Some(default) => Ok(default.clone()),
        None => bail!(LookupNotFound, "no file of extlookup() has the key '{key}'"),
    }
}

/// Replaces each `%{name}` with the text of that variable.
fn substitute(mut text: String, mut variable: impl FnMut(&str) -> Result<Value>) -> Result<String> {
    for _ in 0..=MAX_SUBSTITUTIONS {
        let Some((before, (name, after))) =
            text.split_once("%{").and_then(|(before, rest)| Some((before, rest.split_once('}')?)))
        else {
            return Ok(text);
        };
        text = format!("{before}{}{after}", variable(name)?);
        if text.len() > bunraku_primitives::MAX_TEXT_BYTES {
            break;
        }
    }
    bail!(Limit, "the `%{{…}}` in a value of extlookup() expand too far")
}
