//! Telling facts from what servers and PuppetDB wrap them in.

use bunraku_model::value::Map;
use bunraku_model::{Result, Value, bail, error};

use super::{FactPath, into_map};

/// The keys of a node in the server's cache.
const CACHED_NODE: &str = "name classes parameters facts environment environment_name \
    trusted_data server_facts time expiration source ipaddress";
/// The keys of a row of `inventory` or `factsets`, and of a file of `puppetdb export`.
const ROW: &str = "certname name facts values trusted environment timestamp expiration producer \
    producer_timestamp hash package_inventory";

/// What one document or row holds.
pub(super) struct Unwrapped {
    pub(super) name: Option<String>,
    pub(super) values: Map,
    pub(super) trusted: Option<Value>,
    pub(super) is_bare: bool,
}

pub(super) fn unwrap(mut outer: Map) -> Result<Unwrapped> {
    if outer.keys().filter_map(Value::as_str).any(is_projection) {
        outer = unproject(outer)?;
    }
    let text = |key: &str| outer.get(key).and_then(Value::as_str).map(str::to_owned);
    let has = |key: &str| outer.contains_key(key);
    let is_hash = |key: &str| outer.get(key).is_some_and(|value| value.as_hash().is_some());
    let has_only = |known: &str| {
        outer.keys().all(|key| known.split_whitespace().any(|known| key.as_str() == Some(known)))
    };
    let name = text("name").or(text("certname"));
    if has("name") && has_only(CACHED_NODE) && (is_hash("parameters") || is_hash("facts")) {
        return Ok(cached_node(name, outer));
    }
    let (name, key) = match name {
        name if is_hash("values") && (name.is_some() || has_only(ROW)) => (name, "values"),
        _ if is_hash("facts") && (has("certname") || has_only(ROW)) => (text("certname"), "facts"),
        Some(_) if has("values") => bail!(BadFacts, "expected a hash of facts under 'values'"),
        Some(_) if has("certname") && has("value") => {
            let error = error!(BadFacts, "this is a list of single facts from PuppetDB");
            return Err(error.hint("export `factsets` or `inventory` instead"));
        }
        Some(_) if has("resources") && has("edges") => {
            bail!(BadFacts, "this is a catalog, and holds no facts")
        }
        Some(_)
            if has("certname") && (has("facts_timestamp") || has("timestamp") && has_only(ROW)) =>
        {
            let error = error!(BadFacts, "this row from PuppetDB holds no facts");
            return Err(error.hint("export `factsets`, or `inventory` with `facts`"));
        }
        _ => return Ok(Unwrapped { name: None, values: outer, trusted: None, is_bare: true }),
    };
    let values = outer.swap_remove(key).and_then(into_map).unwrap_or_default();
    let values = if key == "facts" { expand_factset(values) } else { values };
    Ok(Unwrapped { name, values, trusted: outer.swap_remove("trusted"), is_bare: false })
}

/// A cached node has its facts among its parameters. Some servers also store them apart.
fn cached_node(name: Option<String>, mut node: Map) -> Unwrapped {
    let mut take = |key: &str| node.swap_remove(key).and_then(into_map);
    let apart = take("facts")
        .map(|mut facts| facts.swap_remove("values").and_then(into_map).unwrap_or(facts));
    let values = apart.unwrap_or_else(|| {
        let mut parameters = take("parameters").unwrap_or_default();
        parameters.shift_remove("environment");
        parameters
    });
    Unwrapped { name, values, trusted: node.swap_remove("trusted_data"), is_bare: false }
}

/// Whether this is a column such as `inventory[facts.os.family]` gives.
fn is_projection(key: &str) -> bool {
    key.starts_with("facts.") || key.starts_with("trusted.")
}

fn unproject(row: Map) -> Result<Map> {
    let (columns, plain): (Vec<_>, Vec<_>) =
        row.into_iter().partition(|(key, _)| key.as_str().is_some_and(is_projection));
    let mut row: Map = plain.into_iter().collect();
    row.entry("facts".into()).or_insert_with(|| Map::default().into());
    // A null stands for a fact that the node lacks.
    for (column, value) in columns.into_iter().filter(|(_, value)| !value.is_undef()) {
        let column = column.to_string();
        let Some(path) = column.parse::<FactPath>().ok().filter(|_| !column.contains(['[', '(']))
        else {
            let error = error!(BadFacts, "the column '{column}' is not a whole fact or key");
            return Err(error.hint("export all of an array, and not one of its items"));
        };
        path.set(&mut row, value);
    }
    Ok(row)
}

/// A factset holds its facts as `{data: [{name, value}], href}`, and an inventory as they are.
fn expand_factset(facts: Map) -> Map {
    let is_factset = facts.keys().all(|key| matches!(key.as_str(), Some("data" | "href")));
    let Some(rows) = facts.get("data").and_then(Value::as_array).filter(|_| is_factset) else {
        return facts;
    };
    let pair = |row: &Map| Some((row.get("name")?.clone(), row.get("value")?.clone()));
    rows.iter().filter_map(|row| pair(row.as_hash()?)).collect()
}
