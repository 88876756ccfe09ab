//! How the dialects differ in what code means.

use crate::Dialect;

/// The named switches that lowering and evaluation read where the dialects differ.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Semantics {
    /// What `$serverversion` says.
    pub version: &'static str,
    /// The settings `strict` and `strict_variables` default to `error` and `true`.
    pub strict_by_default: bool,
    /// The title of a node with a pattern spells out the punctuation of its `(?…)` groups.
    pub spells_lookarounds: bool,
    /// The dialect is 0.16, 3.2 or 4.5. Its built-in resource types are its own, defaults also
    /// reach resources that were declared before them, and a relationship may lead nowhere.
    pub is_historic: bool,
    /// Nothing is lazy, hoisted or autoloaded, and names are found through the chain of callers.
    pub runs_in_order: bool,
    /// Numbers and capitalised words are strings, and reading an unset variable is no fault.
    pub text_values: bool,
    /// The name of a class or a defined type is tried in the enclosing namespaces first.
    pub relative_names: bool,
    /// In the catalog, an array of one element becomes that element.
    pub unwraps_single_arrays: bool,
    /// A class may be defined more than once, and then runs each body.
    pub joins_classes: bool,
    /// A node is also tried by its name with labels dropped from the right.
    pub short_node_names: bool,
    /// `$facts`, `$trusted` and `$server_facts` are set, and cannot be assigned.
    pub reserved_variables: bool,
    /// There are applications, a site and capabilities.
    pub applications: bool,
}

impl Semantics {
    /// The switches of a dialect.
    pub const fn of(dialect: Dialect) -> Semantics {
        const V8: Semantics = Semantics {
            version: "8.10.0",
            strict_by_default: true,
            spells_lookarounds: true,
            is_historic: false,
            runs_in_order: false,
            text_values: false,
            relative_names: false,
            unwraps_single_arrays: false,
            joins_classes: false,
            short_node_names: false,
            reserved_variables: true,
            applications: false,
        };
        const V7: Semantics = Semantics {
            version: "7.23.0",
            strict_by_default: false,
            spells_lookarounds: false,
            ..V8
        };
        const HISTORIC: Semantics = Semantics { is_historic: true, ..V7 };
        const JOINING: Semantics =
            Semantics { joins_classes: true, short_node_names: true, ..HISTORIC };
        match dialect {
            Dialect::V8 => V8,
            Dialect::V7 => V7,
            Dialect::V4_5 => Semantics { version: "4.5.2", applications: true, ..JOINING },
            Dialect::V3_2 => Semantics {
                version: "3.2.4",
                text_values: true,
                relative_names: true,
                unwraps_single_arrays: true,
                reserved_variables: false,
                ..JOINING
            },
            Dialect::V0_16 => Semantics {
                version: "0.16.0",
                runs_in_order: true,
                text_values: true,
                reserved_variables: false,
                ..HISTORIC
            },
        }
    }
}
