//! What a compile needs to know of the resource types that the agent applies.

pub(crate) mod core;
pub(crate) mod described;
pub(crate) mod generated;

use bunraku_model::merge::Program;
use bunraku_model::semantics::ResourceTypes;
use bunraku_model::{Dialect, Name, Result, Semantics, error, name};
use bunraku_primitives::NameSet;
use bunraku_primitives::regex::{Flags, Regex};

use self::core::CoreType;

/// Fails if a type alias of the main manifest has the name of one of Puppet's own types.
pub(crate) fn check_aliases(program: &Program) -> Result<()> {
    let mut names = core::OWN.iter().map(|own| own.name).chain(["node"]);
    match names.find_map(|name| program.aliases.get(&Name::new(name))) {
        Some(alias) => {
            let written = &alias.syntax().name.text;
            Err(error!(DuplicateDefinition, "'{written}' is already a resource type")
                .at(alias.place.clone()))
        }
        None => Ok(()),
    }
}

/// A resource type, as plain data.
#[derive(Debug)]
pub(crate) struct ResourceType {
    /// The valid attributes, apart from `name` and the metaparameters.
    pub(crate) parameters: NameSet,
    /// The attributes that identify a resource, sorted by name.
    pub(crate) namevars: Vec<Name>,
    /// How a title gives attributes.
    pub(crate) titles: Titles,
    /// Whether two resources with the same namevars are one and the same.
    pub(crate) isomorphic: bool,
    /// Whether it is a capability of application management.
    pub(crate) is_capability: bool,
}

/// How the title of a resource gives some of its attributes.
#[derive(Debug)]
pub(crate) enum Titles {
    /// All of it is the namevar, or `name` if the type has no single namevar.
    Whole,
    /// It is a path, and trailing slashes are not part of it.
    Path,
    /// The first pattern that matches decides.
    Patterns(Vec<TitlePattern>),
}

impl Titles {
    /// Whether all of `title` is the namevar, as it nearly always is.
    pub(crate) fn is_whole(&self, title: &str) -> bool {
        match self {
            Titles::Whole => true,
            Titles::Path => !title.ends_with('/'),
            Titles::Patterns(_) => false,
        }
    }
}

/// A pattern whose groups are attributes.
#[derive(Clone, Debug)]
pub(crate) struct TitlePattern {
    pub(crate) regex: Regex,
    /// The attribute of each group, and whether the type passes its text through a Ruby block.
    pub(crate) captures: Vec<(Name, bool)>,
}

impl TitlePattern {
    fn plain(regex: Regex, attributes: impl IntoIterator<Item = Name>) -> TitlePattern {
        TitlePattern {
            regex,
            captures: attributes.into_iter().map(|attribute| (attribute, false)).collect(),
        }
    }
}

impl ResourceType {
    /// The attribute for which `name` is another word.
    pub(crate) fn namevar(&self) -> Name {
        if let [only] = self.namevars[..] { only } else { name!("name") }
    }

    pub(crate) fn core(core: &CoreType, dialect: Dialect) -> ResourceType {
        ResourceType::built_in(
            core.name,
            core.attribute_names(dialect),
            core.namevars.iter().copied(),
            core.isomorphic,
        )
    }

    /// A type of a historic dialect. Its table has a line for each: the name, then the fields
    /// `namevars=A,B`, `parameters=A,B` and, where two may share their namevars, `isomorphic=false`.
    pub(crate) fn listed(table: &str, type_name: &str) -> Option<ResourceType> {
        let fields =
            table.lines().find_map(|line| line.strip_prefix(type_name)?.strip_prefix(' '))?;
        let field = |key: &str| {
            fields.split(' ').find_map(|field| field.strip_prefix(key)).unwrap_or_default()
        };
        let names = |key: &str| field(key).split_terminator(',');
        Some(ResourceType::built_in(
            type_name,
            names("parameters="),
            names("namevars="),
            field("isomorphic=") != "false",
        ))
    }

    fn built_in<'a>(
        type_name: &str,
        parameters: impl Iterator<Item = &'a str>,
        namevars: impl Iterator<Item = &'a str>,
        isomorphic: bool,
    ) -> ResourceType {
        let mut namevars: Vec<_> = namevars.map(Name::new).collect();
        namevars.sort_unstable();
        let pattern = |source| Regex::lazy(source, Flags::NONE);
        let titles = match type_name {
            "file" => Titles::Path,
            "sshkey" => Titles::Patterns(vec![
                TitlePattern::plain(pattern("^(.*?)@(.*)$"), [name!("name"), name!("type")]),
                TitlePattern::plain(pattern("^([^@]+)$"), [name!("name")]),
            ]),
            _ => Titles::Whole,
        };
        let parameters = parameters.map(Name::new).collect();
        ResourceType { parameters, namevars, titles, isomorphic, is_capability: false }
    }
}

/// The table of built-in resource types, in a dialect that has its own.
pub(crate) fn historic(dialect: Dialect) -> Option<&'static str> {
    match Semantics::of(dialect).resource_types {
        ResourceTypes::Original => Some(bunraku_model::validate::TYPES_OF_0_16),
        ResourceTypes::Classic => Some(include_str!("types-3.2.txt")),
        ResourceTypes::Extended => Some(include_str!("types-4.5.txt")),
        _ => None,
    }
}
