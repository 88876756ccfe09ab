//! How many items an enumerator will yield, where that is known without running it.

use super::super::walk::items;
use super::Enumerator;
use crate::core::collections::range::is_number;
use crate::prelude::*;

/// The built-in methods that yield once for each item of their receiver.
const ONCE_AN_ITEM: &str = "delete_if each each_entry each_index each_key each_value \
    each_with_index each_with_object filter_map flat_map group_by keep_if map map! max_by min_by \
    minmax_by partition reject reject! reverse_each select select! sort_by sort_by! \
    transform_keys transform_keys! transform_values transform_values! with_index with_object \
    each_char each_codepoint each_pair chunk zip";

pub(super) fn of(vm: &mut Vm<'_>, enumerator: &Enumerator) -> Result {
    let Enumerator { receiver, method, values, .. } = enumerator;
    let args = Args::new(values);
    match (&enumerator.size, method.as_str()) {
        (Some(size), _) if vm.responds_to(size, name!("call"))? => {
            vm.call(size, name!("call"), values)
        }
        (Some(size), _) => Ok(size.clone()),
        (None, "then") => Ok(1.into()),
        (None, "each_grapheme_cluster") => {
            vm.call(receiver, "grapheme_clusters", &[]).and_then(|all| size_of(vm, &all))
        }
        (None, method @ ("take" | "drop")) if enumerator.generator.is_some() => {
            let count = vm.to_int(&args.at(0))?;
            Ok(match (method, size_of(vm, receiver)?) {
                ("take", Value::Int(size)) => size.min(count).into(),
                ("take", Value::Float(_)) => count.into(),
                (_, Value::Int(size)) => (size - count).max(0).into(),
                (_, size) => size,
            })
        }
        (None, "step") if is_number(receiver) => {
            Err(vm.comparison_error(&args.at(args.len().max(1) - 1), &0.into()))
        }
        (None, "upto" | "step") if !is_number(receiver) => Ok(Value::Nil),
        (None, "loop") => Ok(f64::INFINITY.into()),
        (None, "each_byte") => vm.call(receiver, name!("bytesize"), &[]),
        (None, "chain") => {
            let sizes = items(vm, receiver)?
                .iter()
                .map(|part| size_of(vm, part))
                .collect::<Result<Vec<_>>>()?;
            if sizes.iter().any(Value::is_nil) {
                Ok(Value::Nil)
            } else {
                vm.call(&sizes.into(), name!("sum"), &[])
            }
        }
        (None, method @ ("each_slice" | "each_cons" | "cycle")) => {
            let Value::Int(size) = size_of(vm, receiver)? else { return size_of(vm, receiver) };
            Ok(match (method, args.given(0).map(|count| vm.to_int(count)).transpose()?) {
                (_, None) if size > 0 => f64::INFINITY.into(),
                ("each_slice", Some(count @ 1..)) => (size as u64).div_ceil(count as u64).into(),
                ("each_cons", Some(count @ 1..)) => (size - count + 1).max(0).into(),
                (_, count) => size.saturating_mul(count.unwrap_or(0).max(0)).into(),
            })
        }
        (None, method) if is_counted(method) => {
            let copy = Value::native(&ENUMERATOR, enumerator.clone());
            vm.call(&copy, name!("count"), &[])
        }
        (None, method) if ONCE_AN_ITEM.split(' ').any(|known| known == method) => {
            size_of(vm, receiver)
        }
        (None, _) => Ok(Value::Nil),
    }
}

/// Whether running the method has no effect, so that its yields can simply be counted.
fn is_counted(method: &str) -> bool {
    matches!(method, "times" | "upto" | "downto")
        || method.ends_with("combination")
        || method.ends_with("permutation")
}

fn size_of(vm: &mut Vm<'_>, collection: &Value) -> Result {
    Ok(vm.try_call(collection, name!("size"), &[])?.into())
}
