//! Scopes, and the short-lived layers that lambdas and matches put on them.

use bunraku_model::program::{Code, Definition, DefinitionKind};
use bunraku_model::value::Match;
use bunraku_model::{Name, Value};
use bunraku_primitives::NameMap;

use crate::ids::{ResourceId, ScopeId};

/// The top scope, or that of a node, a class or an instance of a defined type.
pub(crate) struct Scope<'e> {
    /// Whose code runs here. The top scope has none.
    pub(crate) definition: Option<&'e Definition>,
    /// The resource that contains what is declared here.
    pub(crate) resource: ResourceId,
    /// The scope that declared this one, or that it inherits. Defaults come from there.
    pub(crate) parent: Option<ScopeId>,
    /// The scope of the class that it inherits.
    pub(crate) inherited: Option<ScopeId>,
    /// The nearest node scope or top scope above it.
    pub(crate) enclosing: Option<ScopeId>,
    /// The variables that the definition's layout knows.
    pub(super) slots: Vec<Option<Value>>,
    /// All others.
    pub(super) named: NameMap<Value>,
    /// The layers of the lambdas and matches that are active, innermost last.
    pub(super) layers: Vec<Layer<'e>>,
    /// How many of the layers a function or template that runs here hides.
    pub(super) hidden_layers: usize,
}

/// Variables that last as long as a lambda, function, template or conditional.
pub(super) enum Layer<'e> {
    /// `$0`, `$1` and so on.
    Match(Box<Match>),
    /// Local variables, whose slots start at `base` among those of all frames.
    Frame { code: &'e Code, base: usize, named: NameMap<Value> },
}

impl<'e> Scope<'e> {
    pub(super) fn top() -> Scope<'e> {
        Scope {
            definition: None,
            resource: ResourceId::MAIN,
            parent: None,
            inherited: None,
            enclosing: None,
            slots: Vec::new(),
            named: NameMap::default(),
            layers: Vec::new(),
            hidden_layers: 0,
        }
    }

    /// The scope in which `definition` is evaluated for `resource`.
    pub(super) fn below(
        scopes: &[Scope],
        parent: ScopeId,
        definition: &'e Definition,
        resource: ResourceId,
    ) -> Self {
        let above = &scopes[parent.0 as usize];
        Scope {
            definition: Some(definition),
            resource,
            parent: Some(parent),
            enclosing: if above.is_global() { Some(parent) } else { above.enclosing },
            slots: (0..definition.code.layout.names().len()).map(|_| None).collect(),
            // Room for `$title`, `$name` and the names of the modules.
            named: NameMap::with_capacity_and_hasher(4, Default::default()),
            ..Scope::top()
        }
    }

    /// Whether this is the top scope or that of a node.
    pub(crate) fn is_global(&self) -> bool {
        self.definition.is_none_or(|definition| definition.kind == DefinitionKind::Node)
    }

    /// Where a variable that is not set here is looked up next.
    pub(crate) fn outer(&self) -> Option<ScopeId> {
        self.inherited.or(self.enclosing)
    }

    /// The layers that the code which runs here sees, innermost first.
    pub(super) fn visible_layers(&self) -> impl Iterator<Item = &Layer<'e>> {
        self.layers[self.hidden_layers..].iter().rev()
    }

    fn slot(&self, name: Name) -> Option<usize> {
        self.definition?.code.layout.slot(name).map(|slot| slot as usize)
    }

    /// A variable of the scope itself, apart from its layers.
    #[inline]
    pub(crate) fn get(&self, name: Name) -> Option<&Value> {
        match self.slot(name) {
            Some(slot) => self.slots[slot].as_ref(),
            None => self.named.get(&name),
        }
    }

    /// Sets a variable of the scope itself, whether or not it was set.
    pub(crate) fn set(&mut self, name: Name, value: Value) {
        match self.slot(name) {
            Some(slot) => self.slots[slot] = Some(value),
            None => drop(self.named.insert(name, value)),
        }
    }

    /// The value of the definition's parameter in this position, if it has one yet.
    #[inline]
    pub(crate) fn parameter(&self, position: usize) -> Option<&Value> {
        self.slots[position].as_ref()
    }

    #[inline]
    pub(crate) fn set_parameter(&mut self, position: usize, value: Value) {
        self.slots[position] = Some(value);
    }
}
