//! What the historic dialects lower to where today's language has nothing that means the same.

use std::fmt::{self, Display, Formatter};
use std::sync::{Arc, OnceLock};

use smol_str::SmolStr;

use super::dump::{Each, Signature};
use super::{Attribute, BinaryOp, Choice, Definition, Expr, ExprKind, Pair, Unit};
use crate::{Name, Place};

/// An expression of a historic dialect. Names are as they were written, with any leading `::`.
#[derive(Debug)]
pub enum Historic {
    /// A variable, which is no fault to read when it is unset.
    Variable(Name),
    /// Whether a value is true, where the empty string is not.
    Truth(Expr),
    /// An operator that reads numbers from strings.
    Binary(BinaryOp, Pair),
    /// `-a`, likewise.
    Negate(Expr),
    /// The value of `$a += b`.
    Append(Pair),
    /// An element of an array or a hash.
    Index(Pair),
    /// A value on its way into an array or a hash, where `undef` is a symbol.
    Element(Expr),
    /// The parts of a string, in which the elements of arrays run together.
    Text(Box<[Expr]>),
    /// A `case` or a selector.
    Choice(Choice),
    /// A resource type, which is looked for in the enclosing namespaces first.
    ResourceType(Name),
    /// The name of a data type that came after dialect 4.5.
    LaterType(Name),
    /// References to the resources of a type that have these titles.
    References(Name, Expr),
    /// The titles of a body, as strings.
    Titles(Expr),
    /// The full names of the classes that the code means by these names.
    Classes(Expr),
    /// A call, and whether it is a statement. A function is either a statement or a value.
    Call(Expr, bool),
    /// `import`, where it stands.
    Import(Arc<Import>),
    /// A class or a definition that binds its name only when it runs.
    Bind(Definition),
    /// A node definition that takes effect only when it runs: one for each of its names.
    Nodes(Box<[Definition]>),
    /// Resources, instances or classes that are evaluated at once: the type, then the titles and
    /// the attributes. A title that is `undef` was left out.
    Declare(Expr, Box<[(Expr, Box<[Attribute]>)]>),
    /// Defaults for a built-in type, in lower case.
    Defaults(Name, Box<[Attribute]>),
    /// `tag`, which only adds to the list of classes.
    Tag(Box<[Expr]>),
}

impl From<Historic> for ExprKind {
    fn from(historic: Historic) -> ExprKind {
        ExprKind::Historic(Box::new(historic))
    }
}

/// What takes effect when a file is loaded, wherever it stands in the file.
#[derive(Debug)]
pub enum Directive {
    /// `import`.
    Import(Arc<Import>),
    /// `site`.
    Site(Definition),
    /// `produces` or `consumes`.
    Mapping(Mapping),
    /// A later definition of a class, whose body runs after that of the first.
    Addition(Arc<Definition>),
}

/// One glob of an `import`.
#[derive(Debug)]
pub struct Import {
    /// The pattern.
    pub glob: SmolStr,
    /// Where it stands.
    pub place: Place,
    /// The files that it was the first to name, which the loader fills in.
    pub files: OnceLock<Vec<Arc<Unit>>>,
}

/// How a class or a defined type gives or takes a capability.
#[derive(Debug)]
pub struct Mapping {
    /// The component's name, in lower case.
    pub component: Name,
    /// Whether the component is a class.
    pub is_class: bool,
    /// Whether it gives the capability.
    pub produces: bool,
    /// The capability's type, in lower case.
    pub capability: Name,
    /// The values that do not pass by their own name.
    pub attributes: Box<[Attribute]>,
    /// Where it stands.
    pub place: Place,
}

impl Display for Historic {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Historic::Variable(name) => write!(f, "${name}?"),
            Historic::Truth(value) => write!(f, "(truth {value})"),
            Historic::Binary(op, both) => write!(f, "(loose{}{})", Each([op.as_str()]), Each(both)),
            Historic::Negate(value) => write!(f, "(loose - {value})"),
            Historic::Append(both) => write!(f, "(append{})", Each(both)),
            Historic::Index(both) => write!(f, "(index{})", Each(both)),
            Historic::Element(value) => write!(f, "(element {value})"),
            Historic::Text(parts) => write!(f, "(text{})", Each(parts)),
            Historic::Choice(choice) => write!(f, "(loose {choice})"),
            Historic::ResourceType(name) | Historic::LaterType(name) => write!(f, "(type {name})"),
            Historic::References(name, titles) => write!(f, "(references {name} {titles})"),
            Historic::Titles(titles) => write!(f, "(titles {titles})"),
            Historic::Classes(names) => write!(f, "(classes {names})"),
            Historic::Call(call, true) => write!(f, "(statement {call})"),
            Historic::Call(call, false) => write!(f, "(value {call})"),
            Historic::Import(import) => write!(f, "(import {:?})", import.glob),
            Historic::Bind(definition) => write!(f, "(bind {})", Whole(definition)),
            Historic::Nodes(nodes) => write!(f, "(bind{})", Each(nodes.iter().map(Whole))),
            Historic::Declare(type_name, bodies) => {
                write!(f, "(declare-now {type_name}")?;
                bodies
                    .iter()
                    .try_for_each(|(title, body)| write!(f, " ({title}{})", Each(body)))?;
                f.write_str(")")
            }
            Historic::Defaults(name, values) => write!(f, "(defaults {name}{})", Each(values)),
            Historic::Tag(names) => write!(f, "(tag{})", Each(names)),
        }
    }
}

impl Display for Directive {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self {
            Directive::Import(import) => write!(f, "import {:?}", import.glob),
            Directive::Site(site) => write!(f, "site {}", site.code.body),
            Directive::Mapping(Mapping { component, produces, capability, attributes, .. }) => {
                let verb = if *produces { "produces" } else { "consumes" };
                write!(f, "{component} {verb} {capability}{}", Each(attributes))
            }
            Directive::Addition(class) => write!(f, "more of {}", Whole(class)),
        }
    }
}

/// A definition on one line.
struct Whole<'a>(&'a Definition);

impl Display for Whole<'_> {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let Definition { kind, name, parent, code, .. } = self.0;
        write!(f, "({} {name}", kind.as_str())?;
        parent.iter().try_for_each(|parent| write!(f, " inherits {parent}"))?;
        write!(f, " {} {})", Signature(code), code.body)
    }
}
