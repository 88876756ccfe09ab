//! What the code came to in one compile, for tools that explain it.
//!
//! Nothing here is masked: see [`Outcome::secrets`](crate::Outcome::secrets).

use bunraku_model::{Name, Place, Value};

/// How many runs of one lambda, function or template are kept. The others are only counted.
pub const MAX_RUNS: usize = 32;

/// The variables and resources of a compile. See [`Environment::inspect`](crate::Environment::inspect).
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Inspection {
    /// The top scope, then that of each node, class and instance of a defined type.
    pub scopes: Vec<Scope>,
    /// The lambdas, functions and EPP templates that ran.
    pub callables: Vec<Callable>,
    /// The resources and classes, in the order of their declaration.
    pub resources: Vec<Declared>,
}

/// The variables that some code had when it ended.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Scope {
    /// The name of the class, defined type or node in its definition. The top scope has none.
    pub definition: Option<Place>,
    /// The position of its resource in [`Inspection::resources`].
    pub resource: usize,
    /// Where variables that it lacks are looked up, in [`Inspection::scopes`].
    pub outer: Option<usize>,
    /// Its variables. Those of the top scope include the facts.
    pub variables: Vec<(Name, Value)>,
    /// The parameters that the declaration passes, and where.
    pub passed: Vec<(Name, Place)>,
}

/// A lambda, function or template.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Callable {
    /// Its body.
    pub body: Place,
    /// How often it ran.
    pub count: usize,
    /// The first [`MAX_RUNS`] of those runs.
    pub runs: Vec<Run>,
}

/// One run of a [`Callable`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Run {
    /// The scope in which it ran, in [`Inspection::scopes`].
    pub scope: usize,
    /// Its own variables.
    pub variables: Vec<(Name, Value)>,
}

/// A resource or class, and how it got into the catalog.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Declared {
    /// Its reference, such as `File[/etc/motd]`.
    pub reference: String,
    /// The declaration or `include` that made it.
    pub origin: Option<Place>,
    /// The position in [`Inspection::resources`] of the one whose code that is, which is earlier.
    pub container: Option<usize>,
    /// Whether it was virtual or exported, and nothing realised it.
    pub is_virtual: bool,
}

impl Inspection {
    /// A resource, then the class or instance that declared it, and so on up to `Class[main]`.
    pub fn chain(&self, resource: usize) -> impl Iterator<Item = &Declared> {
        std::iter::successors(self.resources.get(resource), |it| self.resources.get(it.container?))
    }
}
