//! The result of a compile.

mod json;
mod metaparameters;
mod places;
mod tags;

use std::fmt;
use std::sync::Arc;

pub use json::write_value;
pub use metaparameters::{METAPARAMETERS, is_metaparameter, is_relationship};
pub use places::Places;
use smol_str::SmolStr;
pub use tags::Tags;

use crate::{Name, Value};

/// What one node is to be made into.
///
/// With `serde` it has the shape of this struct. [`Catalog::write_json`] gives Puppet's format.
#[derive(Clone, Debug, Default)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Catalog {
    /// The node's name.
    pub name: SmolStr,
    /// The name of the environment.
    pub environment: SmolStr,
    /// The tags of the classes and the node definition that were evaluated.
    pub tags: Vec<SmolStr>,
    /// The classes, in the order of evaluation.
    pub classes: Vec<SmolStr>,
    /// The resources, in the order of declaration.
    pub resources: Vec<Resource>,
    /// Which resource contains which.
    pub edges: Vec<Edge>,
    /// The resources that this node offers to others. They are not part of the wire format.
    pub exports: Vec<Resource>,
    /// Where its attributes and arrows were written.
    #[cfg_attr(feature = "serde", serde(skip))]
    pub places: Places,
}

impl Catalog {
    /// Finds a resource by its type (`Apache::Vhost`) and title.
    pub fn resource(&self, type_name: &str, title: &str) -> Option<&Resource> {
        self.resources
            .iter()
            .find(|resource| resource.title == title && *resource.type_name == *type_name)
    }
}

/// One resource of a catalog.
#[derive(Clone, Debug)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Resource {
    /// The type, with each segment capitalised.
    pub type_name: Name,
    /// The title. That of a class has each segment capitalised.
    pub title: SmolStr,
    /// The resource's tags.
    pub tags: Tags,
    /// The manifest that declared it.
    pub file: Option<Arc<str>>,
    /// The line that declared it.
    pub line: Option<u32>,
    /// Whether it was declared with `@@`.
    pub exported: bool,
    /// What implements its type.
    pub kind: Kind,
    /// The attributes that have a value. References to resources are strings, as in `File[/etc]`.
    pub parameters: Vec<(Name, Value)>,
    /// The attributes whose value was wrapped in `Sensitive`. `parameters` holds them unwrapped.
    pub sensitive_parameters: Vec<Name>,
}

impl Resource {
    /// The value of an attribute.
    pub fn parameter(&self, name: &str) -> Option<&Value> {
        self.parameters.iter().find(|(known, _)| **known == *name).map(|(_, value)| value)
    }
}

/// Writes the reference to the resource, as in `File[/etc]`.
impl fmt::Display for Resource {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}[{}]", self.type_name, self.title)
    }
}

/// What implements the type of a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Kind {
    /// A type that the agent applies.
    CompilableType,
    /// A `define`.
    DefinedType,
    /// A class that was declared like a resource.
    Class,
    /// A class that was included, or a node definition.
    Unknown,
}

impl Kind {
    /// The kind's name in the wire format.
    pub fn as_str(self) -> &'static str {
        match self {
            Kind::CompilableType => "compilable_type",
            Kind::DefinedType => "defined_type",
            Kind::Class => "class",
            Kind::Unknown => "unknown",
        }
    }
}

/// Containment, as two indexes into [`Catalog::resources`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Edge {
    /// The container.
    pub source: usize,
    /// What it contains.
    pub target: usize,
}

/// The type and the title in the text of a reference, such as `File[/etc/motd]`.
pub fn split_reference(text: &str) -> Option<(&str, &str)> {
    text.strip_suffix(']')?.split_once('[')
}
