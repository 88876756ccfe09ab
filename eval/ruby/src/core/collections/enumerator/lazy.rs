//! `Enumerator::Lazy`, whose filters and maps only run for the items that are asked for.

use super::super::enumerable::check_zippable;
use super::super::walk::{DONE, Flow, MORE, each_item, items, more_if, walk};
use super::super::{accepts, count, first_sight, mapped};
use super::{Enumerator, external};
use crate::prelude::*;

pub(in crate::core::collections) static LAZY: NativeClass =
    NativeClass::class("Enumerator::Lazy", &ENUMERATOR).methods(&[&METHODS]);

methods! {
    static METHODS for Value;
    "initialize" (1..) => |vm, _, _| Err(vm.unsupported("`Enumerator::Lazy.new`")),
    "lazy" (0) => |_, this, _| Ok(this.clone()),
    "force" (0..) => |vm, this, args| match args.values {
        [] => items(vm, this).map(Value::from),
        _ => Err(vm.unsupported("`force` with arguments")),
    },
    "eager" (0) => |_, this, args| {
        Ok(Value::native(&ENUMERATOR, Enumerator::new(this, name!("each"), args)))
    },
    "map" | "collect" (0) => |vm, this, args| {
        let block = required_block(vm, args, "map")?;
        stage(this, "map", args, move |vm, _: &mut (), yielded, out| {
            let result = block.call(vm, &yielded)?;
            emit(vm, out, &result, true)
        })
    },
    "filter_map" (0) => |vm, this, args| {
        let block = required_block(vm, args, "filter_map")?;
        stage(this, "filter_map", args, move |vm, _: &mut (), yielded, out| {
            let result = block.call(vm, &yielded)?;
            emit(vm, out, &result, result.is_truthy())
        })
    },
    "flat_map" | "collect_concat" (0) => |vm, this, args| {
        let block = required_block(vm, args, "flat_map")?;
        stage(this, "flat_map", args, move |vm, _: &mut (), yielded, out| {
            let result = block.call(vm, &yielded)?;
            let several = match vm.try_ary(&result)? {
                Some(array) => array.into(),
                None if vm.is_a(&result, &LAZY) => result,
                None => return emit(vm, out, &result, true),
            };
            each_item(vm, &several, |vm, item| out.call1(vm, &item).map(drop)).and(MORE)
        })
    },
    "select" | "filter" | "find_all" (0) => |vm, this, args| filter(vm, this, args, "select", true),
    "reject" (0) => |vm, this, args| filter(vm, this, args, "reject", false),
    "grep" (1) => |_, this, args| grep(this, args, "grep", true),
    "grep_v" (1) => |_, this, args| grep(this, args, "grep_v", false),
    "compact" (0) => |_, this, args| {
        stage(this, "compact", args, |vm, _: &mut (), yielded, out| {
            let item = yielded.packed();
            emit(vm, out, &item, !item.is_nil())
        })
    },
    "uniq" (0) => |_, this, args| {
        let block = args.block.cloned();
        stage(this, "uniq", args, move |vm, seen: &mut Hash, yielded, out| {
            let key = mapped(vm, block.as_ref(), yielded.packed())?;
            let is_new = first_sight(vm, seen, key)?;
            emit(vm, out, &yielded.packed(), is_new)
        })
    },
    "take" (1) => |vm, this, args| {
        let wanted = count(vm, &args[0], "attempt to take negative size")?;
        let source = if wanted == 0 { Array::new().into() } else { this.clone() };
        stage(&source, "take", args, move |vm, taken: &mut usize, yielded, out| {
            *taken += 1;
            out.call1(vm, &yielded.packed()).and(more_if(*taken < wanted))
        })
    },
    "take_while" (0) => |vm, this, args| {
        let block = required_block(vm, args, "take_while")?;
        stage(this, "take_while", args, move |vm, _: &mut (), yielded, out| {
            if block.call(vm, &yielded)?.is_truthy() {
                emit(vm, out, &yielded.packed(), true)
            } else {
                DONE
            }
        })
    },
    "drop" (1) => |vm, this, args| {
        let unwanted = count(vm, &args[0], "attempt to drop negative size")?;
        stage(this, "drop", args, move |vm, seen: &mut usize, yielded, out| {
            *seen += 1;
            emit(vm, out, &yielded.packed(), *seen > unwanted)
        })
    },
    "drop_while" (0) => |vm, this, args| {
        let block = required_block(vm, args, "drop_while")?;
        stage(this, "drop_while", args, move |vm, keeping: &mut bool, yielded, out| {
            *keeping = *keeping || !block.call(vm, &yielded)?.is_truthy();
            emit(vm, out, &yielded.packed(), *keeping)
        })
    },
    "with_index" (0..=1) => with_index,
    "zip" (0..) => zip,
}

fn required_block(vm: &Vm<'_>, args: Args<'_>, method: &str) -> Result<Proc> {
    args.block
        .cloned()
        .ok_or_else(|| vm.argument_error(format!("tried to call lazy {method} without a block")))
}

/// A lazy enumerator that runs `step` on each yield of `source`, with a state that is new for each
/// walk.
fn stage<State: Default>(
    source: &Value,
    method: &str,
    args: Args<'_>,
    step: impl Fn(&mut Vm<'_>, &mut State, Args<'_>, &Proc) -> Flow + 'static,
) -> Result {
    let size =
        (!matches!(method, "map" | "with_index" | "take" | "drop" | "zip")).then_some(Value::Nil);
    let stage = Enumerator { size, ..Enumerator::new(source, method, args) }.generating(
        move |vm, source, out| {
            let mut state = State::default();
            walk(vm, source, |vm, yielded| step(vm, &mut state, yielded, out))
                .map(|()| source.clone())
        },
    );
    Ok(Value::native(&LAZY, stage))
}

fn emit(vm: &mut Vm<'_>, out: &Proc, item: &Value, is_wanted: bool) -> Flow {
    if is_wanted { out.call1(vm, item).and(MORE) } else { MORE }
}

fn filter(vm: &mut Vm<'_>, this: &Value, args: Args<'_>, method: &str, wanted: bool) -> Result {
    let block = required_block(vm, args, method)?;
    stage(this, method, args, move |vm, _: &mut (), yielded, out| {
        let item = yielded.packed();
        let is_wanted = accepts(vm, &block, &item)? == wanted;
        emit(vm, out, &item, is_wanted)
    })
}

fn grep(this: &Value, args: Args<'_>, method: &str, wanted: bool) -> Result {
    let (pattern, block) = (args.at(0), args.block.cloned());
    stage(this, method, args, move |vm, _: &mut (), yielded, out| {
        let item = yielded.packed();
        if vm.case_equal(&pattern, &item)? != wanted {
            return MORE;
        }
        let result = mapped(vm, block.as_ref(), item)?;
        emit(vm, out, &result, true)
    })
}

fn with_index(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let (offset, block) =
        (args.given(0).map_or(Ok(0), |offset| vm.to_int(offset))?, args.block.cloned());
    stage(this, "with_index", args, move |vm, seen: &mut i64, yielded, out| {
        let pair = [yielded.packed(), offset.saturating_add(*seen).into()];
        *seen += 1;
        let item = match &block {
            Some(block) => block.call(vm, &pair).map(|_| yielded.packed())?,
            None => pair.into_iter().collect(),
        };
        emit(vm, out, &item, true)
    })
}

fn zip(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    args.iter().try_for_each(|other| check_zippable(vm, other))?;
    if args.block.is_some() {
        let all = items(vm, this)?;
        return vm.call_with(&all.into(), name!("zip"), args);
    }
    let others = args.to_vec();
    stage(this, "zip", args, move |vm, cursors: &mut Option<Vec<Value>>, yielded, out| {
        let cursor = |other| {
            Value::native(&ENUMERATOR, Enumerator::new(other, name!("each"), Args::default()))
        };
        let mut row = vec![yielded.packed()];
        for cursor in cursors.get_or_insert_with(|| others.iter().map(cursor).collect()) {
            row.push(match external::advance(vm, cursor, 1) {
                Err(error) if vm.is_error(&error, &STOP_ITERATION) => Value::Nil,
                values => Args::new(&values?).packed(),
            });
        }
        emit(vm, out, &row.into(), true)
    })
}
