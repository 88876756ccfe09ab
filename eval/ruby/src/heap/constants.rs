//! Constants and class variables.

use bunraku_primitives::{Name, with_stack};

use super::{Class, Heap};
use crate::classes::OBJECT;
use crate::{Result, Value, Vm};

/// What the name of a constant stands for.
#[derive(Clone)]
pub(crate) enum Binding {
    Value(Value),
    /// A native constant of this class, which nothing has read yet.
    Unmade(Class, fn(&mut Vm<'_>) -> Result),
    /// A constant of this class that requiring the library will define.
    Autoload(Class, Value),
    /// A constant that this class has in real Ruby.
    Lacking(Class),
}

/// How far a constant is looked for.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) enum Search {
    Own,
    /// In the ancestors other than `Object`, as for `A::B`.
    Qualified,
    /// In the ancestors and at the top level.
    Everywhere,
}

impl Heap {
    pub(crate) fn find_constant(
        &self,
        owner: Class,
        name: Name,
        search: Search,
    ) -> Option<Binding> {
        if let Some(known) =
            self.0.constant_cache.borrow().get(&name).and_then(|uses| uses.get((owner, search)))
        {
            return known.clone();
        }
        let object = Class::from(&OBJECT);
        let among = |class| self.ancestors(class).into_iter();
        let own = |class| self.own_constant(class, name);
        let found = match search {
            Search::Own => own(owner),
            Search::Qualified => {
                among(owner).filter(|&class| class != object || owner == object).find_map(own)
            }
            Search::Everywhere => {
                let attached = owner.attached_class().into_iter().flat_map(among);
                attached.chain(among(owner)).find_map(own).or_else(|| among(object).find_map(own))
            }
        };
        self.0
            .constant_cache
            .borrow_mut()
            .entry(name)
            .or_default()
            .put((owner, search), found.clone());
        found
    }

    fn own_constant(&self, class: Class, name: Name) -> Option<Binding> {
        if let Some(binding) =
            self.state(class).and_then(|state| state.constants.borrow().get(&name).cloned())
        {
            return Some(binding);
        }
        let native = class.native().filter(|native| !self.is_absent(native, false, &name))?;
        if let Some(nested) =
            self.0.packages.iter().find_map(|package| package.nested(native, name))
        {
            return Some(Binding::Value(nested.value()));
        }
        match self
            .declarations(native)
            .flat_map(|part| part.constants)
            .find(|(known, _)| **known == *name)
        {
            Some(&(_, make)) => Some(Binding::Unmade(class, make)),
            None => self.really_has(native, "", &name).then_some(Binding::Lacking(class)),
        }
    }

    /// Sets a constant. A class that has no name yet gets this one.
    pub fn set_constant(&self, owner: impl Into<Class>, name: impl Into<Name>, value: Value) {
        let (owner, name) = (owner.into(), name.into());
        self.christen(owner, name, &value);
        self.store_constant(owner, name, value);
    }

    /// A name under an anonymous module holds only until there is a path from the top level.
    fn christen(&self, owner: Class, name: Name, value: &Value) {
        let Value::Class(class) = *value else { return };
        let is_lasting = |class| self.name_of(class).is_some_and(|name| !name.starts_with('#'));
        if is_lasting(class) || self.name_of(class).is_some() && !is_lasting(owner) {
            return;
        }
        let state = self.open(class);
        state.name.set(Some(Name::new(&self.qualify(owner, name))));
        for (&name, binding) in state.constants.borrow().iter().filter(|_| is_lasting(class)) {
            if let Binding::Value(inner) = binding {
                with_stack(|| self.christen(class, name, inner));
            }
        }
    }

    pub(crate) fn store_constant(&self, owner: Class, name: Name, value: Value) {
        self.bind_constant(owner, name, Binding::Value(value));
    }

    pub(crate) fn bind_constant(&self, owner: Class, name: Name, binding: Binding) {
        self.0.constant_cache.borrow_mut().remove(&name);
        self.0.constant_changes.update(|count| count + 1);
        self.open(owner).constants.borrow_mut().insert(name, binding);
    }

    pub(crate) fn remove_constant(&self, owner: Class, name: Name) -> Option<Binding> {
        self.0.constant_cache.borrow_mut().remove(&name);
        self.0.constant_changes.update(|count| count + 1);
        self.open(owner).constants.borrow_mut().shift_remove(&name)
    }

    /// The class that `owner::name` would be found in, if the constant is private there.
    pub(crate) fn private_holder(&self, owner: Class, name: Name) -> Option<Class> {
        if !self.0.private_names.borrow().contains(&name) {
            return None;
        }
        let holder = self
            .ancestors(owner)
            .into_iter()
            .find(|&class| self.own_constant(class, name).is_some());
        holder.filter(|&holder| self.is_private_constant(holder, name))
    }

    pub(crate) fn is_private_constant(&self, owner: Class, name: Name) -> bool {
        self.state(owner).is_some_and(|state| state.private_constants.borrow().contains(&name))
    }

    /// The names of the constants of `class` itself.
    pub(crate) fn constant_names(&self, class: Class) -> Vec<Name> {
        let mut names: Vec<Name> = Vec::new();
        if let Some(native) = class.native() {
            names.extend(
                self.0
                    .packages
                    .iter()
                    .flat_map(|package| package.nested_names(native))
                    .map(Name::new),
            );
            names.extend(
                self.declarations(native)
                    .flat_map(|part| part.constants)
                    .map(|(name, _)| Name::new(name)),
            );
            names.extend(
                self.real_names(native)
                    .filter(|name| name.starts_with(char::is_uppercase))
                    .map(Name::new),
            );
            names.retain(|name| !self.is_absent(native, false, name));
            names.sort_unstable();
        }
        names.extend(self.open(class).constants.borrow().keys());
        names.retain(|&name| !self.is_private_constant(class, name));
        names
    }

    /// The full name of a constant.
    pub(crate) fn qualify(&self, owner: Class, name: Name) -> String {
        if owner.is(&OBJECT) {
            name.to_string()
        } else {
            format!("{}::{name}", self.describe_class(owner))
        }
    }

    pub(crate) fn class_variable(&self, owner: Class, name: Name) -> Option<Value> {
        self.ancestors(owner)
            .into_iter()
            .find_map(|class| self.state(class)?.class_variables.borrow().get(&name).cloned())
    }

    pub(crate) fn set_class_variable(&self, owner: Class, name: Name, value: Value) {
        let mut states = self.ancestors(owner).into_iter().filter_map(|class| self.state(class));
        let holder = states.find(|state| state.class_variables.borrow().contains_key(&name));
        super::visits::mark_change();
        holder.unwrap_or_else(|| self.open(owner)).class_variables.borrow_mut().insert(name, value);
    }
}
