//! What can be asked for: the entities, their columns, and how they relate.

use crate::parse::path::Step;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Entity {
    Nodes,
    Inventory,
    Facts,
    FactContents,
    FactPaths,
    Factsets,
    Resources,
    Edges,
    Catalogs,
    Environments,
}

/// Which operators a column takes, and what they mean for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Kind {
    Text,
    Number,
    Flag,
    Time,
    Tags,
    Path,
    /// Any JSON value, taken as a whole.
    Json,
    /// An object that dotted paths lead into.
    Document,
    /// The rows of another entity, which can only be shown.
    Children,
}

/// Where a column's value comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Origin {
    Certname,
    Environment,
    Now,
    Null,
    /// One of the values that a row has in memory.
    Head(usize),
    /// One of the values that it has on the shelf.
    Tail(usize),
    AllFacts,
    Trusted,
    FactRows,
    ResourceRows,
    EdgeRows,
    ResourceHash,
    NodeHash,
    Uuid,
    Version,
    Producer,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Column {
    pub(crate) name: &'static str,
    pub(crate) kind: Kind,
    pub(crate) origin: Origin,
}

/// A column, or a part of its value.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Field {
    pub(crate) column: Column,
    pub(crate) steps: Vec<Step>,
}

impl From<Column> for Field {
    fn from(column: Column) -> Field {
        Field { column, steps: Vec::new() }
    }
}

macro_rules! columns {
    ($($name:ident: $kind:ident = $origin:expr,)+) => {{
        use Origin::*;
        &[$(Column { name: stringify!($name), kind: Kind::$kind, origin: $origin },)+]
    }};
}

const NAMES: [(&str, Entity); 10] = [
    ("nodes", Entity::Nodes),
    ("inventory", Entity::Inventory),
    ("facts", Entity::Facts),
    ("fact_contents", Entity::FactContents),
    ("fact_paths", Entity::FactPaths),
    ("factsets", Entity::Factsets),
    ("resources", Entity::Resources),
    ("edges", Entity::Edges),
    ("catalogs", Entity::Catalogs),
    ("environments", Entity::Environments),
];

/// The entities that only agents' runs or a server can fill.
pub(crate) const UNSUPPORTED: [&str; 7] = [
    "reports",
    "events",
    "packages",
    "package_inventory",
    "producers",
    "catalog_inputs",
    "catalog_input_contents",
];

impl Entity {
    pub(crate) fn named(name: &str) -> Option<Entity> {
        NAMES.iter().find(|(known, _)| *known == name).map(|(_, entity)| *entity)
    }

    pub(crate) fn names() -> impl Iterator<Item = &'static str> {
        NAMES.iter().map(|(name, _)| *name)
    }

    pub(crate) fn name(self) -> &'static str {
        NAMES[self as usize].0
    }

    /// Whether its rows come from catalogs, and not from facts.
    pub(crate) fn is_of_catalogs(self) -> bool {
        matches!(self, Entity::Resources | Entity::Edges | Entity::Catalogs)
    }

    pub(crate) fn column(self, name: &str) -> Option<Column> {
        self.columns().iter().find(|column| column.name == name).copied()
    }

    /// The columns of a whole row. `depth` is only for conditions.
    pub(crate) fn shown_columns(self) -> impl Iterator<Item = Column> {
        self.columns().iter().copied().filter(|column| column.name != "depth")
    }

    pub(crate) fn columns(self) -> &'static [Column] {
        match self {
            Entity::Nodes => columns! {
                certname: Text = Certname,
                deactivated: Time = Null,
                expired: Time = Null,
                facts_environment: Text = Environment,
                facts_timestamp: Time = Now,
                catalog_environment: Text = Environment,
                catalog_timestamp: Time = Now,
                report_environment: Text = Null,
                report_timestamp: Time = Null,
                latest_report_hash: Text = Null,
                latest_report_noop: Flag = Null,
                latest_report_noop_pending: Flag = Null,
                latest_report_status: Text = Null,
                latest_report_corrective_change: Flag = Null,
                latest_report_job_id: Text = Null,
                cached_catalog_status: Text = Null,
            },
            Entity::Inventory => columns! {
                certname: Text = Certname,
                timestamp: Time = Now,
                environment: Text = Environment,
                facts: Document = AllFacts,
                trusted: Document = Trusted,
            },
            Entity::Facts => columns! {
                certname: Text = Certname,
                environment: Text = Environment,
                name: Text = Head(0),
                value: Json = Tail(0),
            },
            Entity::FactContents => columns! {
                certname: Text = Certname,
                environment: Text = Environment,
                path: Path = Head(1),
                name: Text = Head(0),
                value: Json = Head(2),
            },
            Entity::FactPaths => columns! {
                type: Text = Head(2),
                path: Path = Head(1),
                name: Text = Head(0),
                depth: Number = Head(3),
            },
            Entity::Factsets => columns! {
                timestamp: Time = Now,
                facts: Children = FactRows,
                certname: Text = Certname,
                hash: Text = NodeHash,
                producer_timestamp: Time = Now,
                producer: Text = Producer,
                environment: Text = Environment,
            },
            Entity::Resources => columns! {
                certname: Text = Certname,
                environment: Text = Environment,
                resource: Text = ResourceHash,
                type: Text = Head(1),
                title: Text = Head(0),
                tags: Tags = Tail(1),
                exported: Flag = Head(2),
                file: Text = Tail(2),
                line: Number = Tail(3),
                parameters: Document = Tail(0),
            },
            Entity::Edges => columns! {
                certname: Text = Certname,
                relationship: Text = Head(4),
                source_title: Text = Head(1),
                source_type: Text = Head(0),
                target_title: Text = Head(3),
                target_type: Text = Head(2),
            },
            Entity::Catalogs => columns! {
                certname: Text = Certname,
                version: Text = Version,
                hash: Text = NodeHash,
                transaction_uuid: Text = Uuid,
                catalog_uuid: Text = Uuid,
                code_id: Text = Null,
                job_id: Text = Null,
                environment: Text = Environment,
                producer_timestamp: Time = Now,
                producer: Text = Producer,
                resources: Children = ResourceRows,
                edges: Children = EdgeRows,
            },
            Entity::Environments => columns! { name: Text = Environment, },
        }
    }

    /// The columns, here and there, that an implicit subquery of `other` joins on.
    pub(crate) fn join(self, other: Entity) -> Option<Vec<(Column, Column)>> {
        use Entity::*;
        let pairs: &[(&str, &str)] = match (self, other) {
            (Facts, FactContents) | (FactContents, Facts) => {
                &[("certname", "certname"), ("name", "name")]
            }
            (FactPaths, Facts) => &[("name", "name")],
            (FactPaths, FactContents) => &[("path", "path")],
            (Inventory, Environments)
            | (Resources, Facts | FactContents | Factsets | Resources | Edges) => return None,
            (_, Environments) => &[("environment", "name")],
            (Environments, _) => &[("name", "environment")],
            _ => &[("certname", "certname")],
        };
        pairs.iter().map(|(here, there)| self.column(here).zip(other.column(there))).collect()
    }
}
