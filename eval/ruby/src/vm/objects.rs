//! Making objects, and their instance variables.

use bunraku_primitives::{Name, name};

use crate::classes::{FLOAT, INTEGER, SYMBOL};
use crate::heap::visits;
use crate::native::Allocator;
use crate::{Args, Class, Result, Value, Vm};

impl Vm<'_> {
    /// Ruby's `is_a?`.
    #[inline]
    pub fn is_a(&self, value: &Value, class: impl Into<Class>) -> bool {
        self.heap.is_a(value, class)
    }

    /// Ruby's `class`.
    pub fn class_of(&self, value: &Value) -> Class {
        self.heap.class_of(value)
    }

    /// Ruby's `allocate`.
    pub fn allocate(&mut self, class: Class) -> Result {
        let heap = self.heap;
        let search = || {
            let mut lineage = std::iter::successors(Some(class), |&class| heap.superclass(class));
            let allocator = lineage.find_map(|class| class.native()?.allocator);
            if heap.is_singleton(class) {
                Some(no_singleton_instances as Allocator)
            } else if [&INTEGER, &FLOAT, &SYMBOL].iter().any(|immediate| class.is(immediate)) {
                allocator.or(Some(crate::core::objects::no_instances))
            } else {
                allocator
            }
        };
        let known = heap.0.allocators.borrow().get(&class).copied();
        let allocator = known
            .unwrap_or_else(|| *heap.0.allocators.borrow_mut().entry(class).or_insert_with(search));
        match allocator {
            Some(allocator) => Ok(allocator(self, class)?.with_class(class)),
            None => Ok(Value::object(class)),
        }
    }

    /// What `Class#new` does: allocates an instance and calls its `initialize`.
    pub fn instantiate(&mut self, class: impl Into<Class>, args: Args<'_>) -> Result {
        let object = self.allocate(class.into())?;
        self.call_with(&object, name!("initialize"), args)?.discard();
        Ok(object)
    }

    /// An instance variable, if it is set. Ruby code sees only names that start with `@`, so
    /// native classes can keep hidden state under other names.
    #[inline]
    pub fn instance_variable(
        &mut self,
        object: &Value,
        name: impl Into<Name>,
    ) -> Result<Option<Value>> {
        let name = name.into();
        match object {
            Value::Class(class) => Ok(self.heap.variables_of(*class).header.variable(name)),
            Value::Object(lazy) if lazy.0.has_lazy_variables => {
                if let Some(value) = lazy.0.header.variable(name) {
                    return Ok(Some(value));
                }
                let supplied = self.embedder.instance_variable(self.caller(), object, name)?;
                Ok(supplied
                    .inspect(|value| lazy.0.header.set_variable(self.heap, name, value.clone())))
            }
            _ => Ok(object.header().and_then(|header| header.variable(name))),
        }
    }

    /// Sets an instance variable, unless the object is frozen.
    pub fn set_instance_variable(
        &mut self,
        object: &Value,
        name: impl Into<Name>,
        value: Value,
    ) -> Result<()> {
        self.check_frozen(object)?;
        match (object, object.header()) {
            (Value::Class(class), _) => {
                self.heap.variables_of(*class).header.set_variable(self.heap, name.into(), value)
            }
            (_, Some(header)) => header.set_variable(self.heap, name.into(), value),
            (_, None) => {}
        }
        Ok(())
    }

    /// Ruby's `instance_variables`.
    pub fn instance_variable_names(&mut self, object: &Value) -> Vec<Name> {
        let (mut names, set) = match object {
            Value::Class(class) => (Vec::new(), self.heap.variables_of(*class).header.variables()),
            Value::Object(lazy) if lazy.0.has_lazy_variables => {
                (self.embedder.instance_variable_names(object), lazy.0.header.variables())
            }
            _ => (Vec::new(), object.header().map(|header| header.variables()).unwrap_or_default()),
        };
        for (name, _) in set {
            if name.starts_with('@') && !names.contains(&name) {
                names.push(name);
            }
        }
        names
    }

    /// Fails if `value` is frozen.
    #[inline]
    pub fn check_frozen(&mut self, value: &Value) -> Result<()> {
        if self.is_frozen(value) { Err(self.frozen_error(value)) } else { Ok(()) }
    }

    /// Like [`Value::is_frozen`], which cannot tell for a class.
    #[inline]
    pub(crate) fn is_frozen(&self, value: &Value) -> bool {
        match value {
            Value::Class(class) => {
                self.heap.state(*class).is_some_and(|state| state.header.is_frozen())
                    || self.heap.attached(*class).is_some_and(|object| self.is_frozen(&object))
            }
            _ => value.is_frozen(),
        }
    }

    /// A global variable, whose name starts with `$`. Ruby code cannot see other names, so native
    /// classes can keep the hidden state of a heap under those.
    pub fn global(&self, name: impl Into<Name>) -> Value {
        self.heap.0.globals.borrow().get(&name.into()).cloned().unwrap_or_default()
    }

    /// Sets a global variable.
    pub fn set_global(&self, name: impl Into<Name>, value: Value) {
        let name = name.into();
        // `$!` is put back at the end of each `rescue`.
        if name != name!("$!") {
            visits::mark_change();
        }
        self.heap.0.globals.borrow_mut().insert(name, value);
    }
}

fn no_singleton_instances(vm: &mut Vm<'_>, _: Class) -> Result {
    Err(vm.type_error("can't create instance of singleton class"))
}
