//! Exported resources: what PuppetDB would hold for a fleet.

use std::mem;

use bunraku_functions::Flow;
use bunraku_model::catalog::{self, Catalog, Kind};
use bunraku_model::{Name, Value, error, name};
use bunraku_primitives::NameMap;
use smol_str::SmolStr;

use super::collectors::QuerySearch;
use super::query::Subject;
use super::{Implementation, Param, Resource, ResourceId};
use crate::compiler::Compiler;

/// What the nodes of a fleet export, for
/// [`Environment::compile_with`](crate::Environment::compile_with).
#[derive(Debug, Default)]
pub struct Exports {
    /// Each resource with the name of its node, by type.
    by_type: NameMap<Vec<(SmolStr, catalog::Resource)>>,
}

impl Exports {
    /// Adds what a node exports. Collectors find resources in the order of their nodes' names.
    pub fn add(&mut self, catalog: &Catalog) {
        for resource in &catalog.exports {
            let resources = self.by_type.entry(resource.type_name).or_default();
            let position = resources.partition_point(|(node, _)| *node <= catalog.name);
            resources.insert(position, (catalog.name.clone(), resource.clone()));
        }
    }

    /// Whether no node exports anything.
    pub fn is_empty(&self) -> bool {
        self.by_type.is_empty()
    }
}

impl Subject for catalog::Resource {
    fn attribute(&self, name: Name) -> Value {
        if name == name!("title") {
            return Value::String(self.title.clone());
        }
        self.parameter(&name).cloned().unwrap_or_default()
    }

    fn has_tag(&self, tag: &str) -> bool {
        self.tags.contains(tag)
    }
}

impl<'e> Compiler<'e> {
    /// Declares the matching resources of other nodes, in the collector's scope.
    pub(super) fn import(&mut self, search: &QuerySearch<'e>) -> Flow<Vec<ResourceId>> {
        let type_name = self.resources[search.type_id].name;
        let offered =
            self.exports.and_then(|exports| exports.by_type.get(&type_name)).into_iter().flatten();
        let mut imported = Vec::new();
        for (node, export) in
            offered.filter(|(node, export)| *node != self.node.name && search.query.holds(export))
        {
            match self.find_of_type(search.type_id, &export.title)? {
                Some(id)
                    if self.resources[id]
                        .imported
                        .is_some_and(|earlier| std::ptr::eq(earlier, export)) => {}
                Some(_) => {
                    let error = error!(
                        DuplicateDeclaration,
                        "{export}, which '{node}' exports, is already in this catalog"
                    );
                    return Err(error
                        .hint("give exported resources titles that hold the name of their node")
                        .into());
                }
                None => {
                    let outer = mem::replace(&mut self.scope, search.scope);
                    let added = self.add_import(search, export);
                    self.scope = outer;
                    imported.push(added?);
                }
            }
        }
        Ok(imported)
    }

    fn add_import(
        &mut self,
        search: &QuerySearch<'e>,
        export: &'e catalog::Resource,
    ) -> Flow<ResourceId> {
        let owner = self.scopes[self.scope].definition;
        let param = |(name, value): &(Name, Value)| match export.sensitive_parameters.contains(name)
        {
            true => Param::new(*name, value.clone().apart().into_sensitive(), owner),
            false => Param::new(*name, value.clone().apart(), owner),
        };
        let (kind, definition) = match self.resources[search.type_id].implementation {
            Implementation::Defined(definition) => (Kind::DefinedType, Some(definition)),
            _ => (Kind::CompilableType, None),
        };
        let params = export.parameters.iter().map(param).collect();
        let resource =
            self.new_resource(search.type_id, export.title.clone(), params, kind, definition)?;
        self.add_resource(Resource { origin: None, imported: Some(export), ..resource })
    }
}
