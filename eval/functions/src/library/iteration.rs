//! Functions that call a lambda on each element of a value.

use std::ops::ControlFlow::{self, Break, Continue};

use bunraku_model::Dialect::{V3_2, V4_5, V7};
use bunraku_model::value::{Iter, Map, Tracking, check_elements};
use bunraku_model::{Result, Value, bail, error};

use crate::builtin::{Builtin, Call, function, one, takes};
use crate::kind::{ANY, Argument, COLLECTION, ITERABLE, Kind, POSITIVE, STRING, is_string, kind};
use crate::{Block, Flow, Jump};

const ITEM: &[&[&str]] = &[&["item"]];
const ENTRY: &[&[&str]] = &[&["item"], &["key", "value"]];
const FOLD: &[&[&str]] = &[&["memo", "item"]];

const NEEDLE: Kind =
    kind("Variant[String, Regexp]", |value| is_string(value) || matches!(value, Value::Regexp(_)));
const NUMERAL: Kind = kind("Variant[Integer[1], String]", |value| slice_size(value).is_some());

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "all",
        "Whether the lambda is true for every element.",
        &[takes(&[one(ITERABLE, "items")], |call| Ok(search(call, false)?.is_none().into()))
            .lambda(ENTRY)],
    )
    .since(V7),
    function(
        "any",
        "Whether the lambda is true for some element.",
        &[takes(&[one(ITERABLE, "items")], |call| Ok(search(call, true)?.is_some().into()))
            .lambda(ENTRY)],
    )
    .since(V7),
    function(
        "collect",
        "The lambda's result for each element.",
        &[takes(&[one(COLLECTION, "items")], collect).lambda(ITEM)],
    )
    .until(V3_2),
    function(
        "each",
        "Calls the lambda on each element, and returns its first argument.",
        &[
            takes(&[one(ITERABLE, "items")], each).lambda(ENTRY).since(V4_5),
            takes(&[one(COLLECTION, "items")], each).lambda(ENTRY).until(V3_2),
        ],
    ),
    function(
        "filter",
        "The elements for which the lambda is true. A hash gives a hash.",
        &[takes(&[one(ITERABLE, "items")], |call| filter(call, true)).lambda(ENTRY)],
    )
    .since(V4_5),
    function(
        "foreach",
        "The same as `each`.",
        &[takes(&[one(COLLECTION, "items")], each).lambda(ENTRY)],
    )
    .until(V3_2),
    function(
        "group_by",
        "A hash from each result of the lambda to the elements that gave it.",
        &[takes(&[one(COLLECTION, "items")], group_by).lambda(ENTRY)],
    )
    .since(V7),
    function(
        "index",
        "The index or key of the first match, or `undef`.",
        &[
            takes(&[one(ITERABLE, "items")], index_by).lambda(&[&["value"], &["key", "value"]]),
            takes(&[one(STRING, "text"), one(NEEDLE, "part")], index_in_text),
            takes(&[one(ITERABLE, "items"), one(ANY, "value")], index_of),
        ],
    )
    .since(V7),
    function(
        "map",
        "An array of the lambda's result for each element.",
        &[takes(&[one(ITERABLE, "items")], map).lambda(ENTRY)],
    )
    .since(V4_5),
    function(
        "partition",
        "Two arrays: the elements for which the lambda is true, and the others.",
        &[takes(&[one(COLLECTION, "items")], partition).lambda(ENTRY)],
    )
    .since(V7),
    function(
        "reduce",
        "Folds the elements into one value, from `start` or else from the first element.",
        &[
            takes(&[one(ITERABLE, "items")], reduce).lambda(FOLD).since(V4_5),
            takes(&[one(ITERABLE, "items"), one(ANY, "start")], reduce).lambda(FOLD).since(V4_5),
            takes(&[one(COLLECTION, "items")], reduce).lambda(FOLD).until(V3_2),
            takes(&[one(COLLECTION, "items"), one(ANY, "start")], reduce).lambda(FOLD).until(V3_2),
        ],
    ),
    function(
        "reject",
        "The elements for which the lambda is false. A hash gives a hash.",
        &[takes(&[one(COLLECTION, "items")], |call| filter(call, false)).lambda(ITEM)],
    )
    .until(V3_2),
    function(
        "reverse_each",
        "Calls the lambda on each element from the last, or returns an iterator that does.",
        &[takes(&[one(ITERABLE, "items")], reverse_each).optional_lambda(ITEM)],
    )
    .since(V4_5),
    function(
        "select",
        "The elements for which the lambda is true. A hash gives a hash.",
        &[takes(&[one(COLLECTION, "items")], |call| filter(call, true)).lambda(ITEM)],
    )
    .until(V3_2),
    function(
        "slice",
        "Cuts the elements into runs of `size`, for a lambda of 1 or `size` parameters or as an \
         array.",
        &[
            takes(&[one(ITERABLE, "items"), one(POSITIVE, "size")], slice)
                .optional_lambda(&[])
                .since(V4_5),
            takes(&[one(COLLECTION, "items"), one(NUMERAL, "size")], slice)
                .optional_lambda(&[])
                .until(V3_2),
        ],
    ),
    function(
        "step",
        "Calls the lambda on every `step`th element, or returns an iterator that does.",
        &[takes(&[one(ITERABLE, "items"), one(POSITIVE, "step")], step).optional_lambda(ITEM)],
    )
    .since(V4_5),
];

/// The elements of an iterable value. Those of a hash are pairs.
pub(super) fn elements(value: &Value) -> Result<Iter> {
    value
        .iterate()
        .ok_or_else(|| error!(TypeMismatch, "this {} is not iterable", value.type_name()))
}

/// An element with its position.
#[derive(Clone, Copy)]
enum Element<'a> {
    Entry(&'a Value, &'a Value),
    Item(usize, &'a Value),
}

impl<'a> Element<'a> {
    fn key(self) -> Value {
        match self {
            Element::Entry(key, _) => key.clone(),
            Element::Item(index, _) => index.into(),
        }
    }

    fn value(self) -> &'a Value {
        let (Element::Entry(_, value) | Element::Item(_, value)) = self;
        value
    }

    /// What a lambda of one parameter receives.
    fn whole(self) -> Value {
        match self {
            Element::Entry(key, value) => vec![key.clone(), value.clone()].into(),
            Element::Item(_, item) => item.clone(),
        }
    }

    /// Runs the lambda, with two arguments if it takes them.
    fn pass(self, call: &mut Call<'_>) -> Flow {
        // Dialect 3.2 gives these functions' lambdas one argument, whatever they could take.
        if call.block_takes(2) && !matches!(call.name, "collect" | "select" | "reject") {
            call.run(&mut [self.key(), self.value().clone()])
        } else {
            call.run(&mut [self.whole()])
        }
    }
}

/// Whether a value is an iterator that still counts as a hash.
fn has_entries(items: &Value) -> bool {
    matches!(items, Value::Iterator(items) if items.is_over_entries())
}

/// Visits the elements of `items` until `visit` gives a result.
fn walk(
    items: &Value,
    mut visit: impl FnMut(Element<'_>) -> Flow<ControlFlow<Value>>,
) -> Flow<Option<Value>> {
    let mut step = |element: Element<'_>| visit(element).map(ControlFlow::break_value).transpose();
    // Only an iterator follows the changes that Ruby code makes on the way.
    let is_fixed = !Tracking::is_on();
    match items {
        Value::Array(items) if is_fixed => {
            items.iter().enumerate().find_map(|(index, item)| step(Element::Item(index, item)))
        }
        Value::Hash(entries) if is_fixed => {
            entries.iter().find_map(|(k, v)| step(Element::Entry(k, v)))
        }
        other => {
            let are_entries = other.as_hash().is_some() || has_entries(other);
            elements(other)?.enumerate().find_map(|(index, item)| match item.as_array() {
                Some([key, value]) if are_entries => step(Element::Entry(key, value)),
                _ => step(Element::Item(index, &item)),
            })
        }
    }
    .transpose()
}

/// Gives `visit` each element with the lambda's result for it.
fn apply(
    call: &mut Call<'_>,
    items: &Value,
    mut visit: impl FnMut(Element<'_>, Value),
) -> Flow<()> {
    let outcome = walk(items, |element| {
        visit(element, element.pass(call)?);
        Ok(Continue(()))
    });
    outcome.map(drop)
}

/// Lets `break()` end a loop. In a function that does not call this, it ends the next loop out.
pub(super) fn breakable(outcome: Flow<()>) -> Flow<()> {
    outcome.or_else(|unwind| unwind.catch(Jump::Break).map(drop))
}

/// A new collection around values of any depth, unless it is too deep or too large.
pub(super) fn nested(collection: Value) -> Flow {
    collection.check_nesting()?;
    Ok(collection)
}

fn each(call: &mut Call<'_>) -> Flow {
    let items = call.take(0);
    breakable(apply(call, &items, |_, _| {}))?;
    Ok(items)
}

fn map(call: &mut Call<'_>) -> Flow {
    let items = call.take(0);
    let mut results = Vec::with_capacity(items.as_hash().map_or(items.items().len(), Map::len));
    breakable(apply(call, &items, |_, result| results.push(result)))?;
    nested(results.into())
}

/// Dialect 3.2 keeps `undef` as a symbol, and turns a lambda's `false` into Ruby's `nil`.
fn collect(call: &mut Call<'_>) -> Flow {
    let kept = |result: &Value| match result {
        Value::Bool(false) => Value::Undef,
        other => other.clone().undef_to_symbol(),
    };
    Ok(map(call)?.items().iter().map(kept).collect())
}

fn filter(call: &mut Call<'_>, wanted: bool) -> Flow {
    let (items, needs_true) = (call.take(0), call.cx.semantics().filters_by_true);
    let is_kept = |verdict: &Value| match needs_true {
        true => matches!(verdict, Value::Bool(true)),
        false => verdict.is_truthy() == wanted,
    };
    if items.as_hash().is_some() || has_entries(&items) && call.block_takes(2) {
        let mut kept = Map::default();
        apply(call, &items, |entry, verdict| {
            if is_kept(&verdict) {
                kept.insert(entry.key(), entry.value().clone());
            }
        })?;
        return Ok(kept.into());
    }
    let mut kept = Vec::new();
    breakable(apply(call, &items, |item, verdict| {
        if is_kept(&verdict) {
            kept.push(item.whole());
        }
    }))?;
    Ok(kept.into())
}

/// The key of the first element for which the lambda's truth is `wanted`.
fn search(call: &mut Call<'_>, wanted: bool) -> Flow<Option<Value>> {
    walk(&call.take(0), |element| Ok(stop_if(element.pass(call)?.is_truthy() == wanted, element)))
}

fn stop_if(found: bool, element: Element<'_>) -> ControlFlow<Value> {
    if found { Break(element.key()) } else { Continue(()) }
}

fn index_by(call: &mut Call<'_>) -> Flow {
    if call.block_takes(2) {
        return Ok(search(call, true)?.into());
    }
    let found = walk(&call.take(0), |element| {
        Ok(stop_if(call.run(&mut [element.value().clone()])?.is_truthy(), element))
    });
    Ok(found?.into())
}

fn index_of(call: &mut Call<'_>) -> Flow {
    let equal = |element: Element<'_>| element.value().equals_exactly(&call.args[1]);
    // No lambda counts the steps, and a range of integers can be as good as endless.
    let mut seen = 0;
    let found = walk(&call.args[0], |element| {
        seen += 1;
        check_elements(seen)?;
        Ok(stop_if(equal(element), element))
    });
    Ok(found?.into())
}

fn index_in_text(call: &mut Call<'_>) -> Flow {
    let text = call.args[0].text()?;
    let offset = match &call.args[1] {
        Value::Regexp(regex) => regex.find(text)?.map(|found| found.range().start),
        part => text.find(part.text()?),
    };
    Ok(offset.map(|offset| text[..offset].chars().count()).into())
}

fn group_by(call: &mut Call<'_>) -> Flow {
    let items = call.take(0);
    let mut groups = super::collections::Groups::default();
    apply(call, &items, |element, key| groups.entry(key).or_default().push(element.whole()))?;
    nested(groups.into_iter().map(|(key, group)| (key, Value::from(group))).collect())
}

fn partition(call: &mut Call<'_>) -> Flow {
    let items = call.take(0);
    let mut parts = [Vec::new(), Vec::new()];
    apply(call, &items, |element, verdict| {
        parts[usize::from(!verdict.is_truthy())].push(element.whole());
    })?;
    nested(parts.into_iter().map(Value::from).collect())
}

fn reduce(call: &mut Call<'_>) -> Flow {
    let mut items = elements(&call.args[0])?;
    let mut memo = if call.args.len() > 1 { call.take(1) } else { items.next().into() };
    let mut has_looked = false;
    while let Some(item) = items.next() {
        if memo.as_str().is_some_and(|text| text.len() > LONG_MEMO)
            && !std::mem::replace(&mut has_looked, true)
            && call.block.is_some_and(|block| call.cx.block_only_appends(block))
        {
            return append(call, &memo, std::iter::once(item).chain(items));
        }
        // The lambda gets the only handle on the memo, and so can grow it in place.
        let mut arguments = [memo, item];
        memo = match call.run(&mut arguments) {
            Ok(next) => next,
            Err(unwind) => {
                unwind.catch(Jump::Break)?;
                let [memo, _] = arguments;
                return Ok(memo);
            }
        };
    }
    Ok(memo)
}

/// From this many bytes on, copying a string costs more than the rest of a step of `reduce`.
const LONG_MEMO: usize = 2048;

/// The rest of a `reduce` whose lambda only adds text to `start`.
fn append(call: &mut Call<'_>, start: &Value, items: impl Iterator<Item = Value>) -> Flow {
    let mut text = bunraku_model::value::Text::default();
    text.push(start)?;
    for item in items {
        text.push(&call.run(&mut ["".into(), item])?)?;
    }
    Ok(text.to_value())
}

fn reverse_each(call: &mut Call<'_>) -> Flow {
    let items = elements(&call.args[0])?.reversed();
    drain(call, items)
}

fn step(call: &mut Call<'_>) -> Flow {
    let items = elements(&call.args[0])?.stepped(slice_size(&call.args[1]).unwrap_or(1) as u64);
    drain(call, items)
}

/// Runs the lambda on each item, or returns the iterator if there is no lambda.
fn drain(call: &mut Call<'_>, mut items: Iter) -> Flow {
    if call.block.is_none() {
        return Ok(items.into());
    }
    breakable(items.try_for_each(|item| call.run(&mut [item]).map(drop)))?;
    Ok(Value::Undef)
}

/// A positive count. In dialect 3.2 numbers are strings.
fn slice_size(value: &Value) -> Option<usize> {
    let size = value.as_int().or_else(|| value.as_str()?.parse().ok())?;
    usize::try_from(size).ok().filter(|&size| size > 0)
}

fn slice(call: &mut Call<'_>) -> Flow {
    /// The most arguments that a short last run is padded to.
    const MAX_PADDED: usize = 1 << 20;

    let (receiver, size) = (call.take(0), slice_size(&call.args[1]).unwrap_or(1));
    let mut items = elements(&receiver)?;
    // Puppet counts a range one short, and Ruby makes no run longer than that count.
    let length = match items.size_hint().0 {
        count @ 2..
            if matches!(receiver, Value::Int(_) | Value::Type(_))
                && items.element_type().name() == "Integer" =>
        {
            size.min(count - 1)
        }
        _ => size,
    };
    check_elements(length.min(items.size_hint().0))?;
    let mut runs = std::iter::from_fn(|| {
        Some(items.by_ref().take(length).collect::<Vec<_>>()).filter(|run| !run.is_empty())
    });
    let Some(Block { min, max, .. }) = call.block else {
        check_elements(elements(&receiver)?.size_hint().0)?;
        return nested(runs.map(Value::from).collect());
    };
    let served = if min == max { usize::from(min) } else { size };
    if served != 1 && served != size {
        bail!(BadArgument, "the lambda of slice() needs 1 or {size} parameters, not {served}");
    }
    if served > MAX_PADDED {
        bail!(Limit, "a lambda cannot take more than {MAX_PADDED} arguments");
    }
    let filler = match receiver {
        Value::Hash(_) => Vec::new().into(),
        _ if call.cx.semantics().text_values => Value::symbol("undef"),
        _ => Value::Undef,
    };
    breakable(runs.try_for_each(|mut run| {
        if served == 1 {
            return call.run(&mut [run.into()]).map(drop);
        }
        run.resize(size, filler.clone());
        call.run(&mut run).map(drop)
    }))?;
    Ok(receiver)
}
