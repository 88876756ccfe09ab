//! Which resource contains which.

use std::collections::VecDeque;
use std::mem;

use bunraku_functions::{Flow, Unwind};
use bunraku_model::value::Collection;
use bunraku_model::{Value, bail, name};

use super::{Resource, Resources, is_inherited};
use crate::frames::trace;
use crate::ids::ResourceId;

impl Resources<'_> {
    /// Makes a new resource a member of its container. Classes and stages get no edge from that.
    #[inline]
    pub(crate) fn attach(&mut self, id: ResourceId) -> Flow<()> {
        let Resource { container, type_name, .. } = self[id];
        let is_class = type_name == name!("Class");
        if !is_class && self[id].get(name!("stage")).is_some_and(Value::is_truthy) {
            bail!(BadStage, "only a class can have a stage, and {} is none", self[id]);
        }
        if id > ResourceId::MAIN {
            self.touch(id);
            self.all[id].previous_member = self.all[container].last_member.replace(id);
            if !is_class && type_name != name!("Stage") {
                self.add_edge(container, id);
            }
        }
        Ok(())
    }

    #[inline]
    pub(crate) fn add_edge(&mut self, container: ResourceId, member: ResourceId) {
        self.edges.push((container, member));
    }

    /// `contain`, which makes each edge once.
    pub(crate) fn contain(&mut self, container: ResourceId, class: ResourceId) {
        if self.contained.insert((container, class)) {
            self.add_edge(container, class);
        }
    }

    /// `require`, which adds to the attribute of that name.
    pub(crate) fn require(&mut self, container: ResourceId, classes: &[ResourceId]) -> Flow<()> {
        if classes.contains(&ResourceId::MAIN) {
            bail!(UnknownResource, "the main class cannot be required");
        }
        let params = &mut self.all[container].params;
        let earlier = params.iter_mut().find(|param| param.name == name!("require"));
        // Nested lists and `undef` are tidied away when the catalog is made.
        let mut required = match earlier.map(|param| mem::take(&mut param.value)) {
            Some(Value::Array(references)) => Collection::unwrap_or_clone(references),
            Some(Value::Undef) | None => Vec::new(),
            Some(single) => vec![single],
        };
        required.extend(classes.iter().map(|&id| self[id].reference()));
        self.set_value(container, name!("require"), Value::from(required))
    }

    /// Places an error at the declaration of `id`, unless it has a place, and adds the
    /// declarations that led to that one.
    #[cold]
    pub(crate) fn trace_containers(&self, mut unwind: Unwind, id: ResourceId) -> Unwind {
        if let Some(origin) = self[id].origin {
            unwind = unwind.at(origin.place());
        }
        for resource in self.with_containers(id).map(|id| &self[id]) {
            if let Some(origin) = resource.origin {
                unwind = trace(unwind, origin, || format!("in {resource}, declared"));
            }
        }
        unwind
    }

    /// Passes tags and metaparameters down from `Class[main]`. Other classes hang from their
    /// stage, so this reaches them only if they are contained.
    pub(crate) fn pass_on_metaparameters(&mut self) -> Flow<()> {
        let mut edges = self.edges.clone();
        edges.sort_by_key(|(container, _)| *container);
        let mut visited = vec![false; self.all.len()];
        let mut queue = VecDeque::from([ResourceId::MAIN]);
        while let Some(source) = queue.pop_front() {
            if mem::replace(&mut visited[source.0 as usize], true) {
                continue;
            }
            let params =
                self[source].params.iter().filter(|p| is_inherited(p.name) && !p.value.is_undef());
            let passed: Vec<_> = params.map(|param| (param.name, param.value.clone())).collect();
            let first = edges.partition_point(|(container, _)| *container < source);
            for &(_, target) in
                edges[first..].iter().take_while(|(container, _)| *container == source)
            {
                for (name, value) in &passed {
                    if self[target].get(*name).is_none() {
                        self.set_value(target, *name, value.clone())?;
                        self.all[target].overridden |= *name == name!("alias");
                    }
                }
                self.inherit_tags(target, source);
                if self[target].definition.is_some() {
                    queue.push_back(target);
                }
            }
        }
        Ok(())
    }

    /// Containers and what they contain.
    pub(crate) fn edges(&self) -> &[(ResourceId, ResourceId)] {
        &self.edges
    }
}
