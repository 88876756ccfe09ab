//! `Array`: making, reading, comparing and printing. What it shares with `Enumerable` is found
//! there.

mod changing;
mod combining;
mod indexing;
mod random;

use std::hash::{Hash as _, Hasher};

use rustc_hash::FxHasher;

use super::{accepts, count, hash_value, ordering_value, range, reserve};
use crate::prelude::*;
use crate::vm::plain_equal;

/// `Array`.
pub static ARRAY: NativeClass = NativeClass::class("Array", &OBJECT)
    .including(&[&ENUMERABLE])
    .allocator(|_, _| Ok(Array::new().into()))
    .class_methods(&[&CLASS_METHODS])
    .methods(&[
        &METHODS,
        &indexing::METHODS,
        &changing::METHODS,
        &combining::METHODS,
        &random::METHODS,
    ]);

methods! {
    static CLASS_METHODS for Class;
    "[]" (0..) => |_, class, args| Ok(Value::from(args.to_vec()).with_class(*class)),
    "try_convert" (1) => |vm, _, args| Ok(vm.try_ary(&args[0])?.into()),
}

methods! {
    static METHODS for Array;
    "initialize" (0..=2) => initialize,
    "length" | "size" (0) => |_, this, _| Ok(this.len().into()),
    "empty?" (0) => |_, this, _| Ok(this.is_empty().into()),
    "to_ary" | "deconstruct" (0) => |_, this, _| Ok(this.into()),
    "to_a" (0) => |vm, this, _| {
        let value = Value::from(this);
        Ok(if vm.class_of(&value).is(&ARRAY) { value } else { this.to_vec().into() })
    },
    "each" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each");
        this.iter().try_for_each(|item| block.give(vm, [item]).map(Value::discard))?;
        Ok(this.into())
    },
    "each_index" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "each_index");
        this.iter()
            .enumerate()
            .try_for_each(|(index, _)| block.call1(vm, &index.into()).map(drop))?;
        Ok(this.into())
    },
    "reverse_each" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "reverse_each");
        backwards(this).try_for_each(|(_, item)| block.call1(vm, &item).map(drop))?;
        Ok(this.into())
    },
    "map" | "collect" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "map");
        let mut results = Vec::with_capacity(this.len());
        for item in this.iter() {
            results.push(block.give(vm, [item])?);
        }
        Ok(results.into())
    },
    "include?" (1) => |vm, this, args| {
        vm.steps(this.len() / 16)?;
        let differs = |item: &&Value| plain_equal(item, &args[0]) == Some(false);
        let others = this.items().iter().take_while(differs).count();
        for item in (others..).map_while(|index| this.get(index)) {
            if vm.equal(&item, &args[0])? {
                return Ok(true.into());
            }
        }
        Ok(false.into())
    },
    "index" (0..=1) => super::enumerable::find_index_of_array,
    "rindex" (0..=1) => rindex,
    "rfind" (0..=1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "rfind");
        for (_, item) in backwards(this) {
            if accepts(vm, block, &item)? {
                return Ok(item);
            }
        }
        args.given(0).map_or(Ok(Value::Nil), |if_none| vm.call(if_none, name!("call"), &[]))
    },
    "assoc" (1) => |vm, this, args| associated(vm, this, 0, &args[0]),
    "rassoc" (1) => |vm, this, args| associated(vm, this, 1, &args[0]),
    "bsearch_index" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "bsearch_index");
        Ok(bisect(vm, this, block)?.into())
    },
    "bsearch" (0) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "bsearch");
        Ok(bisect(vm, this, block)?.and_then(|index| this.get(index)).into())
    },
    "==" (1) => |vm, this, args| match &args[0] {
        Value::Array(other) => pairwise(vm, "Array#==", this, other, |vm, a, b| vm.equal(a, b)),
        other @ Value::Object(_) if vm.responds_to(other, name!("to_ary"))? => {
            Ok(vm.equal(other, &this.into())?.into())
        }
        _ => Ok(false.into()),
    },
    "eql?" (1) => |vm, this, args| match &args[0] {
        Value::Array(other) => pairwise(vm, "Array#eql?", this, other, |vm, a, b| vm.eql(a, b)),
        _ => Ok(false.into()),
    },
    "<=>" (1) => compare,
    "hash" (0) => |vm, this, _| {
        let mut hasher = FxHasher::with_seed(this.len());
        vm.visiting("Array#hash", &this.into(), |vm| {
            this.iter().try_for_each(|item| vm.hash_of(&item).map(|hash| hash.hash(&mut hasher)))
        })?;
        Ok(hash_value(hasher.finish()))
    },
    "inspect" | "to_s" (0) => inspect,
    "join" (0..=1) => |vm, this, args| {
        let separator = args
            .given(0)
            .filter(|_| !this.is_empty())
            .map(|separator| vm.to_str(separator))
            .transpose()?;
        join(vm, this, separator.as_ref())
    },
}

fn initialize(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    if let [only] = args.values
        && let Some(other) = vm.try_ary(only)?
    {
        return changing::assign(vm, this, other.to_vec());
    }
    let length = args.first().map_or(Ok(0), |length| count(vm, length, "negative array size"))?;
    reserve(vm, length)?;
    let items = match args.block {
        Some(block) => {
            (0..length).map(|index| block.call1(vm, &index.into())).collect::<Result<_>>()?
        }
        None => vec![args.at(1); length],
    };
    changing::assign(vm, this, items)
}

/// The positions and items from last to first, of an array that may shrink meanwhile.
fn backwards(array: &Array) -> impl Iterator<Item = (usize, Value)> {
    let mut index = usize::MAX;
    std::iter::from_fn(move || {
        index = index.min(array.len()).checked_sub(1)?;
        Some((index, array.get(index)?))
    })
}

fn rindex(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    for (index, item) in backwards(this) {
        let found = match (args.first(), args.block) {
            (Some(wanted), _) => vm.equal(&item, wanted)?,
            (None, Some(block)) => accepts(vm, block, &item)?,
            (None, None) => return vm.enumerator(&this.into(), "rindex", args),
        };
        if found {
            return Ok(index.into());
        }
    }
    Ok(Value::Nil)
}

/// The first item that is an array with `wanted` at `position`.
fn associated(vm: &mut Vm<'_>, this: &Array, position: usize, wanted: &Value) -> Result {
    for item in this.iter() {
        if let Some(row) = vm.try_ary(&item)?.filter(|_| {
            position == 0 || vm.has(Change::CheckedFolding) || matches!(item, Value::Array(_))
        }) && let Some(found) = row.get(position)
            && vm.equal(&found, wanted)?
        {
            return Ok(row.into());
        }
    }
    Ok(Value::Nil)
}

fn bisect(vm: &mut Vm<'_>, this: &Array, block: &Proc) -> Result<Option<usize>> {
    let found =
        range::bisect(vm, 0..this.len() as i128, block, |index| this.get(index as usize).into())?;
    Ok(found.map(|index| index as usize))
}

fn pairwise(
    vm: &mut Vm<'_>,
    operation: &'static str,
    this: &Array,
    other: &Array,
    same: fn(&mut Vm<'_>, &Value, &Value) -> Result<bool>,
) -> Result {
    if this.len() != other.len() {
        return Ok(false.into());
    }
    vm.steps(this.len() / 16)?;
    let answer = vm.visiting_pair(operation, &this.into(), &other.into(), |vm| {
        for (a, b) in this.iter().zip(other.iter()) {
            if !same(vm, &a, &b)? {
                return Ok(false);
            }
        }
        Ok(true)
    })?;
    Ok(answer.unwrap_or(true).into())
}

fn compare(vm: &mut Vm<'_>, this: &Array, args: Args<'_>) -> Result {
    let Some(other) = vm.try_ary(&args[0])? else { return Ok(Value::Nil) };
    let difference = vm.visiting_pair("Array#<=>", &this.into(), &args[0], |vm| {
        for (a, b) in this.iter().zip(other.iter()) {
            let order = match (&a, &b) {
                (Value::Object(_), _) => vm.call(&a, name!("<=>"), &[b])?,
                _ => ordering_value(vm.partial_compare(&a, &b)?),
            };
            if !matches!(order, Value::Int(0)) {
                return Ok(Some(order));
            }
        }
        Ok(None)
    })?;
    Ok(difference.flatten().unwrap_or(ordering_value(Some(this.len().cmp(&other.len())))))
}

fn inspect(vm: &mut Vm<'_>, this: &Array, _: Args<'_>) -> Result {
    let text = vm.visiting("inspect", &this.into(), |vm| {
        let mut text = b"[".to_vec();
        for (index, item) in this.iter().enumerate() {
            if index > 0 {
                text.extend_from_slice(b", ");
            }
            text.extend_from_slice(&vm.inspect(&item)?.bytes());
            vm.check_bytes(text.len())?;
        }
        text.push(b']');
        Ok(Str::from(text))
    })?;
    Ok(text.unwrap_or_else(|| "[...]".into()).into())
}

/// The text of a `join` so far.
#[derive(Default)]
struct Joined {
    bytes: Vec<u8>,
    /// That of the first piece, or of the first that is not plain ASCII.
    encoding: Option<Encoding>,
    is_settled: bool,
}

impl Joined {
    fn add(&mut self, vm: &mut Vm<'_>, piece: &Str) -> Result<()> {
        vm.check_bytes(self.bytes.len() + piece.len())?;
        let encoding = *self.encoding.get_or_insert(piece.encoding());
        if !piece.is_ascii() {
            if self.is_settled && encoding != piece.encoding() {
                // `String#+` has the words for this fault.
                vm.call(&Str::copied(&self.bytes, encoding).into(), name!("+"), &[piece.into()])?;
            }
            (self.encoding, self.is_settled) = (Some(piece.encoding()), true);
        }
        self.bytes.extend_from_slice(&piece.bytes());
        Ok(())
    }

    fn add_items(&mut self, vm: &mut Vm<'_>, array: &Array, separator: Option<&Str>) -> Result<()> {
        vm.steps(array.len() / 16)?;
        for (index, item) in array.iter().enumerate() {
            if let Some(separator) = separator.filter(|_| index > 0) {
                self.add(vm, separator)?;
            }
            let text =
                if let Value::Object(_) | Value::Str(_) = item { vm.try_str(&item)? } else { None };
            if let Some(text) = text {
                self.add(vm, &text)?;
            } else if let Some(inner) = vm.try_ary(&item)? {
                let added =
                    vm.visiting("join", &item, |vm| self.add_items(vm, &inner, separator))?;
                added.ok_or_else(|| vm.argument_error("recursive array join"))?;
            } else {
                let text = vm.to_s(&item)?;
                self.add(vm, &text)?;
            }
        }
        Ok(())
    }
}

fn join(vm: &mut Vm<'_>, array: &Array, separator: Option<&Str>) -> Result {
    let mut joined = Joined::default();
    joined.add_items(vm, array, separator)?;
    Ok(Str::new(joined.bytes, joined.encoding.unwrap_or(Encoding::Ascii)).into())
}
