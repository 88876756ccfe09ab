//! Arrows, and the check that every relationship leads to a resource.

use std::mem;
use std::sync::Arc;

use bunraku_functions::Flow;
use bunraku_model::catalog::split_reference;
use bunraku_model::program::{Arrow, Expr, ExprKind};
use bunraku_model::value::{Collection, each_leaf};
use bunraku_model::{Diagnostic, Name, Type, Value, bail, error, name};
use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashMap};

use super::collectors::CollectorId;
use super::wire::{reference_parts, reference_text};
use super::{Param, ResourceId, is_relationship};
use crate::compiler::{Compiler, Site};
use crate::limits::{self, MAX_RELATIONSHIPS};

/// One side of an arrow.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum End {
    Reference(Type),
    Collector(CollectorId),
}

/// An arrow. It becomes `before` or `notify` entries when all resources are known.
pub(crate) struct Relationship<'e> {
    sources: Vec<End>,
    targets: Vec<End>,
    attribute: Name,
    site: Site<'e>,
}

/// What arrows add to the arrays that resources share, by [`Param::share`].
type SharedAdditions = FxHashMap<u32, Vec<Value>>;

impl<'e> Compiler<'e> {
    /// Evaluates a chain of arrows from left to right. A long one takes no more stack.
    pub(crate) fn relate(&mut self, chain: &'e Expr) -> Flow {
        let (mut first, mut links) = (chain, smallvec::SmallVec::<[_; 4]>::new());
        while let ExprKind::Relationship(arrow, operands) = &first.kind {
            links.push((first.span, *arrow, &operands[1]));
            first = &operands[0];
        }
        let mut left = self.eval(first)?;
        for (span, arrow, right) in links.into_iter().rev() {
            left = self
                .at(span, |this| this.add_arrow(arrow, &left, right))
                .map_err(|unwind| self.locate(unwind, span))?;
        }
        Ok(left)
    }

    /// Evaluates an arrow. Its value is its right side, so that arrows chain.
    fn add_arrow(&mut self, arrow: Arrow, left: &Value, right: &'e Expr) -> Flow {
        let right = self.eval(right)?;
        let (left, right) = (self.ends(left)?, self.ends(&right)?);
        let bridges = self.semantics.bridges_empty_links;
        if bridges && let [End::Collector(only)] = right[..] {
            self.collectors.all[only.0].stand_in.clone_from(&left);
        }
        let value = |end: &End| match end {
            End::Reference(reference) => Value::Type(reference.clone()),
            End::Collector(id) => Value::runtime("Collector", Arc::new(*id)),
        };
        let result: Vec<_> =
            if bridges && right.is_empty() { &left } else { &right }.iter().map(value).collect();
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
        self.relationships.push(Relationship { sources, targets, attribute, site: self.site });
        Ok(Value::from(result))
    }

    fn ends(&mut self, operand: &Value) -> Flow<Vec<End>> {
        let mut ends = Vec::new();
        each_leaf(operand.items(), &mut |leaf| {
            let reference = match leaf {
                Value::Type(reference) => Some(reference.clone()),
                Value::String(text) => Some(self.parse_type(text)?),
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

    /// Turns all arrows into attributes.
    pub(crate) fn apply_relationships(&mut self) -> Flow<()> {
        let mut shared = SharedAdditions::default();
        let (mut sources, mut targets, mut count) = (Vec::new(), Vec::new(), 0);
        for relationship in mem::take(&mut self.relationships) {
            for source in &relationship.sources {
                sources.clear();
                self.expand(source, true, &mut sources);
                for target in relationship.targets.iter().filter(|_| !sources.is_empty()) {
                    targets.clear();
                    self.expand(target, false, &mut targets);
                    count += sources.len() * targets.len();
                    if count > MAX_RELATIONSHIPS {
                        return Err(limits::exceeded(MAX_RELATIONSHIPS, "relationships")
                            .at(relationship.site.place())
                            .into());
                    }
                    self.link(&sources, &targets, &relationship, &mut shared)
                        .map_err(|unwind| unwind.at(relationship.site.place()))?;
                }
            }
        }
        if !shared.is_empty() {
            for param in self.resources.all.iter_mut().flat_map(|resource| &mut resource.params) {
                if let (Value::Array(entries), Some(added)) =
                    (&mut param.value, shared.get(&param.share))
                {
                    Collection::make_mut(entries).extend_from_slice(added);
                }
            }
        }
        Ok(())
    }

    /// Lists what one side of an arrow stands for.
    fn expand<'a>(
        &'a self,
        mut end: &'a End,
        is_source: bool,
        found: &mut Vec<Result<ResourceId, Type>>,
    ) {
        loop {
            let collector = match end {
                End::Reference(reference) => return found.push(Err(reference.clone())),
                End::Collector(id) => &self.collectors.all[id.0],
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

    fn link(
        &mut self,
        sources: &[Result<ResourceId, Type>],
        targets: &[Result<ResourceId, Type>],
        &Relationship { attribute, site, .. }: &Relationship<'e>,
        shared: &mut SharedAdditions,
    ) -> Flow<()> {
        if targets.is_empty() {
            return Ok(());
        }
        let sources = sources
            .iter()
            .map(|source| self.resolve_end(source))
            .collect::<Flow<smallvec::SmallVec<[_; 4]>>>()?;
        let mut entries = smallvec::SmallVec::<[_; 2]>::new();
        for target in targets {
            let id = self.resolve_end(target)?;
            self.resources
                .arrows
                .extend(sources.iter().map(|source| (*source, attribute, id, site)));
            entries.push(target.as_ref().map_or_else(
                |reference| Value::Type(reference.clone()),
                |_| self.resources[id].reference(),
            ));
        }
        for source in sources {
            let resource = &mut self.resources[source];
            let position =
                resource.params.iter().position(|param| param.name == attribute).unwrap_or_else(
                    || {
                        resource.params.push(Param::new(attribute, Value::Undef, None));
                        resource.params.len() - 1
                    },
                );
            let param = &mut resource.params[position];
            match &mut param.value {
                Value::Array(_) if param.share != 0 => {
                    shared.entry(param.share).or_default().extend_from_slice(&entries)
                }
                Value::Array(earlier) => Collection::make_mut(earlier).extend_from_slice(&entries),
                single => {
                    let earlier = Some(mem::take(single)).filter(|earlier| !earlier.is_undef());
                    let value = Value::from(
                        earlier.into_iter().chain(entries.iter().cloned()).collect::<Vec<_>>(),
                    );
                    *param = Param::new(attribute, value, resource.owner);
                }
            }
        }
        Ok(())
    }

    fn resolve_end(&mut self, end: &Result<ResourceId, Type>) -> Flow<ResourceId> {
        let reference = match end {
            Ok(id) => return Ok(*id),
            Err(reference) => reference,
        };
        let Some((type_name, title)) = reference_parts(reference) else {
            bail!(IllegalRelationship, "an arrow cannot lead from or to {reference}");
        };
        self.find_resource(type_name, title)?.ok_or_else(|| {
            let error = error!(
                UnknownResource,
                "this arrow names {}, which is not declared",
                reference_text(type_name, title)
            );
            self.suggest_title(error, type_name, title).into()
        })
    }

    /// Fails if a relationship attribute of a resource names one that is not declared.
    pub(super) fn check_relationships(&mut self, id: ResourceId) -> Flow<()> {
        for index in 0..self.resources[id].params.len() {
            let param = &self.resources[id].params[index];
            if is_relationship(param.name) {
                let (name, value, site) = (param.name, param.value.clone(), param.site);
                each_leaf(value.items(), &mut |entry| self.check_entry(id, name, entry)).map_err(
                    |unwind| {
                        self.trace_containers(
                            site.into_iter().fold(unwind, |unwind, site| unwind.at(site.place())),
                            id,
                        )
                    },
                )?;
            }
        }
        Ok(())
    }

    fn check_entry(&mut self, id: ResourceId, attribute: Name, entry: &Value) -> Flow<()> {
        let parts = match entry {
            Value::Undef => return Ok(()),
            Value::Type(reference) => reference_parts(reference),
            Value::String(text) => split_reference(text)
                .filter(|(type_name, title)| !type_name.is_empty() && !title.is_empty())
                .map(|(type_name, title)| (Name::new(type_name), title)),
            _ => None,
        };
        let Some((type_name, title)) = parts else {
            bail!(
                IllegalRelationship,
                "'{attribute}' of {} holds {}, which is not a reference",
                self.resources[id],
                entry.excerpt()
            );
        };
        if self.find_resource(type_name, title)?.is_none() {
            let (resource, target) = (&self.resources[id], reference_text(type_name, title));
            let error = error!(
                UnknownResource,
                "'{attribute}' of {resource} names {target}, which is not declared"
            );
            return Err(self.suggest_title(error, type_name, title).into());
        }
        Ok(())
    }

    #[cold]
    fn suggest_title(&self, error: Diagnostic, type_name: Name, title: &str) -> Diagnostic {
        let titles = self
            .resources
            .type_ids
            .get(&type_name)
            .into_iter()
            .flat_map(|&id| self.resources[id].by_title.keys());
        if type_name == name!("Class") {
            let error =
                error.suggest(&title.to_lowercase(), titles.map(|title| title.to_lowercase()));
            return if error.hints.is_empty() {
                error.hint(format!("add `include {title}`"))
            } else {
                error
            };
        }
        error.suggest(title, titles)
    }
}
