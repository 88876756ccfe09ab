//! Arrows, and the attributes that they become.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::program::Arrow;
use bunraku_model::value::{Collection, each_leaf};
use bunraku_model::{Name, Type, Value, bail, name};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::{CollectorId, Collectors, Param, Resources, reference_parts};
use crate::frames::CodeSpan;
use crate::ids::ResourceId;
use crate::limits;
use crate::limits::MAX_RELATIONSHIPS;

/// One side of an arrow.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(crate) enum End {
    Reference(Type),
    Collector(CollectorId),
}

/// An arrow. It becomes `before` or `notify` entries when all resources are known.
pub(crate) struct Relationship<'e> {
    pub(crate) sources: Vec<End>,
    pub(crate) targets: Vec<End>,
    pub(crate) attribute: Name,
    pub(crate) site: CodeSpan<'e>,
}

/// One of the resources that an end stands for: collected, or a reference that is yet to be found.
pub(crate) type Resolved = Result<ResourceId, Type>;

/// The ends in one side of an arrow, each once. `parse` reads a reference in a string.
pub(crate) fn ends(operand: &Value, mut parse: impl FnMut(&str) -> Flow<Type>) -> Flow<Vec<End>> {
    let mut ends = Vec::new();
    each_leaf(operand.items(), &mut |leaf| {
        let reference = match leaf {
            Value::Type(reference) => Some(reference.clone()),
            Value::String(text) => Some(parse(text)?),
            _ => None,
        };
        match (reference, leaf.as_runtime()) {
            (Some(reference), _) if reference_parts(&reference).is_some() => {
                ends.push(End::Reference(reference))
            }
            (_, Some(collector)) => ends.push(End::Collector(*collector)),
            _ => {
                bail!(IllegalRelationship, "an arrow cannot lead from or to {}", leaf.excerpt())
            }
        }
        Flow::Ok(())
    })?;
    Ok(if ends.len() < 2 {
        ends
    } else {
        IndexSet::<_, FxBuildHasher>::from_iter(ends).into_iter().collect()
    })
}

/// The arrows that wait until all resources are known.
#[derive(Default)]
pub(crate) struct Relationships<'e>(Vec<Relationship<'e>>);

impl<'e> Relationships<'e> {
    /// Adds an arrow, and gives its value: its right side, so that arrows chain. With `bridges`, a
    /// chain leads on through a link that is empty.
    pub(crate) fn add(
        &mut self,
        left: Vec<End>,
        arrow: Arrow,
        right: Vec<End>,
        bridges: Option<&mut Collectors>,
        site: CodeSpan<'e>,
    ) -> Value {
        let value = |end: &End| match end {
            End::Reference(reference) => Value::Type(reference.clone()),
            End::Collector(id) => id.to_value(),
        };
        let result = if bridges.is_some() && right.is_empty() { &left } else { &right };
        let result = result.iter().map(value).collect();
        if let (Some(collectors), [End::Collector(only)]) = (bridges, &right[..]) {
            collectors.all[only.0].stand_in.clone_from(&left);
        }
        let attribute = if matches!(arrow, Arrow::Before | Arrow::Require) {
            name!("before")
        } else {
            name!("notify")
        };
        let (sources, targets) = if matches!(arrow, Arrow::Before | Arrow::Notify) {
            (left, right)
        } else {
            (right, left)
        };
        self.0.push(Relationship { sources, targets, attribute, site });
        result
    }

    pub(crate) fn take(&mut self) -> Vec<Relationship<'e>> {
        mem::take(&mut self.0)
    }
}

impl Collectors<'_> {
    /// Lists what one side of an arrow stands for.
    pub(crate) fn expand<'a>(
        &'a self,
        mut end: &'a End,
        is_source: bool,
        found: &mut Vec<Resolved>,
    ) {
        found.clear();
        loop {
            let collector = match end {
                End::Reference(reference) => return found.push(Err(reference.clone())),
                End::Collector(id) => &self.all[id.0],
            };
            match &collector.stand_in[..] {
                _ if !is_source || !collector.collected.is_empty() => {
                    return found.extend(collector.collected.iter().copied().map(Ok));
                }
                [only @ End::Collector(_)] if only != end => end = only,
                several => {
                    let reference = |end: &End| {
                        if let End::Reference(r) = end { Some(Err(r.clone())) } else { None }
                    };
                    return found.extend(several.iter().filter_map(reference));
                }
            }
        }
    }
}

/// Arrows on their way into attributes.
#[derive(Default)]
pub(crate) struct Links {
    count: usize,
    /// What they add to the arrays that resources share, by [`Param::share`].
    shared: FxHashMap<u32, Vec<Value>>,
}

impl Links {
    /// Counts links between single resources, unless they are too many.
    pub(crate) fn count(&mut self, more: usize) -> Flow<()> {
        self.count += more;
        if self.count > MAX_RELATIONSHIPS {
            return Err(limits::exceeded(MAX_RELATIONSHIPS, "relationships").into());
        }
        Ok(())
    }

    /// Adds references to an attribute of `source`.
    pub(crate) fn add(
        &mut self,
        resources: &mut Resources,
        source: ResourceId,
        attribute: Name,
        entries: &[Value],
    ) {
        let resource = &mut resources.all[source];
        let position =
            resource.params.iter().position(|param| param.name == attribute).unwrap_or_else(|| {
                resource.params.push(Param::new(attribute, Value::Undef, None));
                resource.params.len() - 1
            });
        let param = &mut resource.params[position];
        match &mut param.value {
            Value::Array(_) if param.share != 0 => {
                self.shared.entry(param.share).or_default().extend_from_slice(entries)
            }
            Value::Array(earlier) => Collection::make_mut(earlier).extend_from_slice(entries),
            single => {
                let earlier = Some(mem::take(single)).filter(|earlier| !earlier.is_undef());
                let value = Value::from(
                    earlier.into_iter().chain(entries.iter().cloned()).collect::<Vec<_>>(),
                );
                *param = Param::new(attribute, value, resource.owner);
            }
        }
    }

    /// Extends the shared arrays.
    pub(crate) fn finish(self, resources: &mut Resources) {
        if !self.shared.is_empty() {
            for param in resources.all.iter_mut().flat_map(|resource| &mut resource.params) {
                if let (Value::Array(entries), Some(added)) =
                    (&mut param.value, self.shared.get(&param.share))
                {
                    Collection::make_mut(entries).extend_from_slice(added);
                }
            }
        }
    }
}

impl<'e> Resources<'e> {
    /// Notes where the arrows from `sources` to `target` stand.
    pub(crate) fn note_arrows(
        &mut self,
        sources: &[ResourceId],
        target: ResourceId,
        arrow: &Relationship<'e>,
    ) {
        self.arrows
            .extend(sources.iter().map(|&source| (source, arrow.attribute, target, arrow.site)));
    }
}
