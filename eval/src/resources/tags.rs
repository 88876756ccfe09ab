//! Tagging of resources and of the catalog.

use std::sync::Arc;

use bunraku_functions::Flow;
use bunraku_model::catalog::Tags;
use bunraku_model::value::each_leaf;
use bunraku_model::{Result, Value, bail};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;
use smol_str::{SmolStr, ToSmolStr};

use super::Resources;
use crate::ids::ResourceId;

/// Calls `add` with each tag that the value of the attribute `tag` names.
pub(super) fn each_tag(value: &Value, mut add: impl FnMut(&SmolStr)) -> Result<()> {
    each_leaf(value.items(), &mut |leaf| {
        let tag = match leaf {
            Value::Undef => return Ok(()),
            Value::String(tag) => tag.clone(),
            other => other.to_smolstr(),
        };
        check(&tag).map(|()| add(&tag))
    })
}

fn check(tag: &str) -> Result<()> {
    if !Tags::is_valid(tag) {
        bail!(BadTag, "'{tag}' is not a valid tag: it may hold only letters, digits and `_:.-`");
    }
    Ok(())
}

impl Resources<'_> {
    /// A resource and the ones in whose scopes it was declared, innermost first.
    pub(super) fn with_containers(&self, id: ResourceId) -> impl Iterator<Item = ResourceId> {
        std::iter::successors(Some(id), |&id| {
            Some(self[id].container).filter(|&container| container != id)
        })
    }

    /// Whether a resource or any container of it has a tag, given in lower case.
    pub(crate) fn has_tag(&self, id: ResourceId, tag: &str) -> bool {
        self.with_containers(id).any(|id| self[id].tags.contains(tag))
    }

    /// Gives `id` the tags that `from` has now.
    pub(crate) fn inherit_tags(&mut self, id: ResourceId, from: ResourceId) {
        let Ok([resource, source]) = self.all.get_disjoint_mut([id.0 as usize, from.0 as usize])
        else {
            return;
        };
        let shared = source
            .shared_tags
            .get_or_insert_with(|| source.tags.iter().cloned().collect::<Arc<[_]>>());
        if resource.tags.inherit(shared) {
            resource.shared_tags = None;
        }
    }

    /// Adds the tags that the value of the attribute `tag` names.
    pub(super) fn add_tags(&mut self, id: ResourceId, value: &Value) -> Result<()> {
        let resource = &mut self.all[id];
        let before = resource.tags.own_count();
        each_tag(value, |tag| resource.tags.add(tag))?;
        if resource.tags.own_count() == before {
            return Ok(());
        }
        resource.shared_tags = None;
        // Collectors see the tags of containers too.
        let mut changed = vec![id];
        while let Some(id) = changed.pop() {
            self.touch(id);
            changed.extend(std::iter::successors(self[id].last_member, |&member| {
                self[member].previous_member
            }));
        }
        Ok(())
    }

    /// Adds a class or node to the catalog's list, and to its tags.
    pub(crate) fn list_class(&mut self, name: SmolStr) -> Result<()> {
        check(&name)?;
        self.catalog_tags.extend(Tags::implied_by(&name));
        self.classes.push(name);
        Ok(())
    }

    /// Adds one tag to a resource.
    pub(crate) fn add_tag(&mut self, id: ResourceId, tag: &str) -> Flow<()> {
        Ok(self.add_tags(id, &Value::from(tag))?)
    }

    /// Adds a tag that is known to be valid, to a resource that no collector has seen.
    pub(crate) fn add_first_tag(&mut self, id: ResourceId, tag: &SmolStr) {
        self.all[id].tags.add(tag);
    }

    pub(crate) fn tag_catalog(&mut self, tags: &Tags) {
        self.catalog_tags.extend(tags.iter().cloned());
    }

    pub(crate) fn catalog_tags(&self) -> &IndexSet<SmolStr, FxBuildHasher> {
        &self.catalog_tags
    }

    /// The classes and nodes that have been listed.
    pub(crate) fn classes(&self) -> &[SmolStr] {
        &self.classes
    }

    /// Empties the catalog's list of classes, and its tags.
    pub(crate) fn unlist_classes(&mut self) {
        self.classes.clear();
        self.catalog_tags.clear();
    }
}
