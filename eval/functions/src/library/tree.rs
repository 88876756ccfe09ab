//! `tree_each`.

use std::collections::VecDeque;

use bunraku_model::types::AttributeKind;
use bunraku_model::value::Iter;
use bunraku_model::{Type, Value, bail};

use super::iteration::breakable;
use crate::Flow;
use crate::builtin::Call;
use crate::kind::{BOOLEAN, Kind, TYPE, is_collection, is_options, kind};

/// The most path steps that one walk makes. A value that shares its parts can hold far more
/// elements than it takes memory.
const MAX_STEPS: usize = 20_000_000;

pub(super) const TREE: Kind = kind("Variant[Iterator, Array, Hash, Object]", |value| {
    is_collection(value) || matches!(value, Value::Iterator(_) | Value::Object(_))
});

const ORDER: Kind = kind("Enum[depth_first, breadth_first]", |value| {
    matches!(value.as_str(), Some("depth_first" | "breadth_first"))
});

pub(super) const OPTIONS: Kind = kind(
    "Struct[{container_type => Optional[Type], include_root => Optional[Boolean], \
     include_containers => Optional[Boolean], include_values => Optional[Boolean], \
     include_refs => Optional[Boolean], order => Optional[Enum[depth_first, breadth_first]]}]",
    |value| {
        let flags = ["include_root", "include_containers", "include_values", "include_refs"];
        let [a, b, c, d] = flags.map(|name| (name, BOOLEAN));
        is_options(value, &[("container_type", TYPE), ("order", ORDER), a, b, c, d])
    },
);

/// The keys and values in `value`, if it counts as a container.
fn children(
    value: &Value,
    containers: Option<&Type>,
    references: bool,
) -> Option<Vec<(Value, Value)>> {
    if containers.is_some_and(|containers| !containers.is_instance(value)) {
        return None;
    }
    Some(match value {
        Value::Array(items) => (0_usize..).map(Value::from).zip(items.iter().cloned()).collect(),
        Value::Hash(entries) => {
            entries.iter().map(|(key, item)| (key.clone(), item.clone())).collect()
        }
        Value::Object(object) => {
            let wanted = object
                .attributes()
                .filter(|(attribute, _)| references || attribute.kind != AttributeKind::Reference);
            wanted.map(|(attribute, item)| (attribute.name.clone().into(), item.clone())).collect()
        }
        _ => return None,
    })
}

pub(super) fn tree_each(call: &mut Call<'_>) -> Flow {
    let (root, options) = (call.take(0), call.take(1));
    let option = |name: &str| options.as_hash().and_then(|options| options.get(name));
    let flag = |name, default| option(name).and_then(Value::as_bool).unwrap_or(default);
    let containers = option("container_type").and_then(Value::as_type);
    if let Some(containers) = containers
        && !call.cx.parse_type("Variant[Array, Hash, Object]")?.is_assignable_from(containers)
    {
        bail!(
            BadArgument,
            "the container_type must be of arrays, hashes or objects, not {containers}"
        );
    }
    let (with_containers, with_values) =
        (flag("include_containers", true), flag("include_values", true));
    if !with_containers && !with_values {
        bail!(BadArgument, "include_containers and include_values cannot both be false");
    }
    let depth_first = option("order").and_then(Value::as_str) != Some("breadth_first");

    let (mut found, mut steps) = (Vec::new(), 0);
    let mut pending = VecDeque::from([(Vec::new(), root.clone())]);
    while let Some((path, value)) = pending.pop_front() {
        let inner = children(&value, containers, flag("include_refs", false));
        let wanted = match inner {
            None if path.is_empty() => bail!(BadArgument, "the tree itself is not a container"),
            // Puppet's walk by breadth does not heed `include_values`.
            None => with_values || !depth_first,
            Some(_) => with_containers && (!path.is_empty() || flag("include_root", true)),
        };
        let inner = inner.unwrap_or_default();
        steps += inner.len() * (path.len() + 1);
        if steps > MAX_STEPS {
            bail!(Limit, "the paths in this tree have more than {MAX_STEPS} steps");
        }
        let inner = inner.into_iter().map(|(key, item)| ([&path[..], &[key]].concat(), item));
        if depth_first {
            inner.rev().for_each(|child| pending.push_front(child));
        } else {
            pending.extend(inner);
        }
        if wanted {
            found.push([path.into(), value]);
        }
    }

    if call.block.is_none() {
        return Ok(Iter::from_values(found.into_iter().map(Value::from_iter).collect()).into());
    }
    let skipped = usize::from(!call.block_takes(2));
    breakable(found.into_iter().try_for_each(|mut pair| call.run(&mut pair[skipped..]).map(drop)))?;
    Ok(root)
}
