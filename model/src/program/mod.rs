//! Code in the form that the evaluator runs: names interned, variables in slots, constants built.
//!
//! [`lower`](crate::lower::lower) makes a [`Unit`] of each file, and [`merge`](crate::merge::merge)
//! joins the units of a manifest directory into one [`Program`](crate::merge::Program).

mod dump;
mod expr;
mod historic;
mod index;

use std::sync::{Arc, OnceLock};

use bunraku_primitives::NameMap;
use bunraku_primitives::regex::Regex;
use bunraku_syntax::tree::{self, Tree};
pub use expr::*;
pub use historic::{Directive, Historic, Import, Mapping};
pub use index::Index;

use crate::{Name, Place, Source, Span};

/// One lowered manifest. Its `Display` is the dump that `parse --stage model` prints.
#[derive(Debug)]
pub struct Unit {
    /// The file.
    pub source: Arc<Source>,
    /// What stands outside all definitions.
    pub statements: Box<[Expr]>,
    /// The classes, defined types, nodes and functions, nested ones included.
    pub definitions: Vec<Arc<Definition>>,
    /// The type aliases.
    pub aliases: Vec<Arc<Alias>>,
    /// What its code names literally, in order, whether or not that code will run.
    pub mentions: Vec<Mention>,
    /// What else takes effect when the file is loaded, in a historic dialect.
    pub directives: Vec<Directive>,
}

/// Something that code names, and that another file may define.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Mention {
    /// A class, by its canonical name.
    Class(Name),
    /// A resource type or a data type.
    Type(Name),
    /// A function.
    Function(Name),
    /// An EPP template of a module.
    Epp(Name),
    /// An ERB template of a module.
    Erb(Name),
}

/// One lowered EPP template.
#[derive(Debug)]
pub struct Template {
    /// The file.
    pub source: Arc<Source>,
    /// The parameters and the text.
    pub code: Code,
    /// Whether the template declares parameters, even if it declares none.
    pub declares_parameters: bool,
}

/// What a [`Definition`] defines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum DefinitionKind {
    /// `class`.
    Class,
    /// `define`.
    Define,
    /// `node`.
    Node,
    /// `function`.
    Function,
}

impl DefinitionKind {
    /// The kind as messages name it.
    pub fn as_str(self) -> &'static str {
        match self {
            DefinitionKind::Class => "class",
            DefinitionKind::Define => "defined type",
            DefinitionKind::Node => "node",
            DefinitionKind::Function => "function",
        }
    }
}

/// A class, defined type, function, or one name of a node definition.
#[derive(Debug)]
pub struct Definition {
    /// What it defines.
    pub kind: DefinitionKind,
    /// The full name, in lower case.
    pub name: Name,
    /// The full name as a catalog has it: for a class or defined type, with each segment
    /// capitalised.
    pub title: Name,
    /// The pattern of a node definition that has one in place of a name.
    pub pattern: Option<Regex>,
    /// What it inherits, in lower case.
    pub parent: Option<Name>,
    /// The parameters and the body, which the names of one node definition share.
    pub code: Arc<Code>,
    /// The module that holds it.
    pub module: Option<Name>,
    /// Whether it is an `application` of dialect 4.5, which is a kind of defined type.
    pub is_application: bool,
    /// Whether its dialect lets a node and a class have one name.
    pub may_share_name: bool,
    /// Where its name stands.
    pub place: Place,
    /// Set by the evaluator once all of the parameters' types are known for all nodes, to its
    /// number for what finding them read.
    pub types_resolved: OnceLock<u32>,
}

/// The parameters and body of a definition, lambda or template.
#[derive(Debug)]
pub struct Code {
    /// The parameters, which take the first slots in order.
    pub parameters: Box<[Parameter]>,
    /// The type after `>>`.
    pub return_type: Option<Expr>,
    /// The slots of the parameters and of the variables that the body assigns.
    pub layout: Layout,
    /// The body.
    pub body: Expr,
}

impl Code {
    /// The position of the parameter `name`, which is also its slot.
    #[inline]
    pub fn parameter_slot(&self, name: Name) -> Option<usize> {
        self.layout
            .slot(name)
            .map(|slot| slot as usize)
            .filter(|&slot| slot < self.parameters.len())
    }
}

/// A parameter.
#[derive(Debug)]
pub struct Parameter {
    /// The name without the `$`.
    pub name: Name,
    /// The declared type.
    pub data_type: Option<Expr>,
    /// The default value.
    pub default: Option<Expr>,
    /// Whether it takes the remaining arguments.
    pub captures_rest: bool,
    /// From its type to its name.
    pub span: Span,
    /// For a parameter of a class, the key that Hiera knows it by.
    pub lookup_key: Option<Name>,
    /// Set by the evaluator to its number for the reading of that key.
    pub key_noted: OnceLock<u32>,
    /// Whether it has the name of a variable that cannot be set, so that any call fails.
    pub is_reserved: bool,
}

/// Whether only the compiler can set the variable `name`.
pub fn is_reserved_variable(name: &str) -> bool {
    matches!(name, "facts" | "trusted" | "server_facts")
}

/// Which variable lives in which slot.
#[derive(Debug, Default)]
pub struct Layout {
    names: Vec<Name>,
    /// Empty while scanning the names is quicker than hashing.
    slots: NameMap<u32>,
}

impl Layout {
    const MOST_SCANNED: usize = 12;

    /// The variables, in the order of their slots.
    pub fn names(&self) -> &[Name] {
        &self.names
    }

    /// The slot of a variable.
    #[inline]
    pub fn slot(&self, name: Name) -> Option<u32> {
        if self.slots.is_empty() {
            return self.names.iter().position(|&known| known == name).map(|slot| slot as u32);
        }
        self.slots.get(&name).copied()
    }

    /// The slot of a variable, which is given one if it has none.
    pub(crate) fn declare(&mut self, name: Name) -> u32 {
        self.slot(name).unwrap_or_else(|| {
            self.names.push(name);
            if self.names.len() > Layout::MOST_SCANNED {
                self.slots.extend(self.names.iter().copied().zip(0..).skip(self.slots.len()));
            }
            self.names.len() as u32 - 1
        })
    }
}

/// `type Name = …`. Its right side is read as a type, not evaluated, so it stays a tree.
#[derive(Debug)]
pub struct Alias {
    /// The name in lower case.
    pub name: Name,
    /// Where its name stands.
    pub place: Place,
    pub(crate) tree: Arc<Tree>,
    pub(crate) statement: usize,
}

impl Alias {
    /// The alias as it was written.
    pub fn syntax(&self) -> &tree::TypeAlias {
        match &self.tree.body.statements[self.statement].kind {
            tree::ExprKind::TypeAlias(alias) => alias,
            _ => unreachable!("lowering records only the statements that are aliases"),
        }
    }
}
