//! Defining and changing methods.

use std::rc::Rc;

use bunraku_primitives::{Name, name};

use crate::classes::OBJECT;
use crate::heap::{Method, MethodBody, Visibility};
use crate::interpreter::Mode;
use crate::native::is_always_private;
use crate::{Class, Proc, Result, Value, Vm};

/// What can happen to a method.
#[derive(Clone, Copy)]
pub(crate) enum MethodEvent {
    Added,
    Removed,
    Undefined,
}

impl Vm<'_> {
    /// Ruby's `singleton_class`.
    pub fn singleton_class(&mut self, value: &Value) -> Result<Class> {
        self.heap.singleton_class(value).ok_or_else(|| self.type_error("can't define singleton"))
    }

    /// Ruby's `define_method`.
    pub fn define_method(
        &mut self,
        class: impl Into<Class>,
        name: impl Into<Name>,
        block: &Proc,
    ) -> Result<()> {
        self.add_method(
            class.into(),
            name.into(),
            MethodBody::Block(block.clone()),
            Mode::Visible(Visibility::Public),
        )
    }

    pub(crate) fn add_method(
        &mut self,
        owner: Class,
        name: Name,
        body: MethodBody,
        mode: Mode,
    ) -> Result<()> {
        self.check_frozen(&owner.into())?;
        let visibility = match mode {
            Mode::Visible(visibility) if !is_always_private(&name) => visibility,
            _ => Visibility::Private,
        };
        let method = Method { name, owner, visibility, body, alias: None };
        self.heap.store_method(owner, name, Some(method.clone()));
        self.announce(owner, MethodEvent::Added, name)?;
        if let Mode::ModuleFunction = mode {
            self.copy_to_module(owner, name, method.body)?;
        }
        Ok(())
    }

    /// Makes `body` a public method of `module` itself.
    pub(crate) fn copy_to_module(
        &mut self,
        module: Class,
        name: Name,
        body: MethodBody,
    ) -> Result<()> {
        let (owner, visibility) = (module.metaclass(), Visibility::Public);
        self.heap.store_method(
            owner,
            name,
            Some(Method { name, owner, visibility, body, alias: None }),
        );
        self.announce(owner, MethodEvent::Added, name)
    }

    /// Calls the hook for a change to the methods of `class`.
    pub(crate) fn announce(&mut self, class: Class, change: MethodEvent, name: Name) -> Result<()> {
        let (of_class, of_object) = match change {
            MethodEvent::Added => (name!("method_added"), name!("singleton_method_added")),
            MethodEvent::Removed => (name!("method_removed"), name!("singleton_method_removed")),
            MethodEvent::Undefined => {
                (name!("method_undefined"), name!("singleton_method_undefined"))
            }
        };
        let (receiver, hook) = self
            .heap
            .attached(class)
            .map_or((class.into(), of_class), |object| (object, of_object));
        self.call(&receiver, hook, &[name.into()]).map(drop)
    }

    /// The method `name` of the instances of `class`, or a `NameError`.
    pub(crate) fn instance_method(&self, class: Class, name: Name) -> Result<Rc<Method>> {
        let is_module = self.heap.is_module(class);
        let found = self.heap.find_method(class, name);
        found
            .or_else(|| self.heap.find_method((&OBJECT).into(), name).filter(|_| is_module))
            .ok_or_else(|| {
                let kind = if is_module { "module" } else { "class" };
                self.name_error(
                    format!(
                        "undefined method {} for {kind} {}",
                        self.quote(name),
                        self.quote(self.heap.describe_class(class))
                    ),
                    name,
                )
            })
    }

    pub(crate) fn alias_method(&mut self, class: Class, new: Name, old: Name) -> Result<()> {
        self.check_frozen(&class.into())?;
        let method = self.instance_method(class, old)?;
        let visibility =
            if is_always_private(&new) { Visibility::Private } else { method.visibility };
        self.heap.store_method(
            class,
            new,
            Some(Method { visibility, alias: Some((class, new)), ..(*method).clone() }),
        );
        self.announce(class, MethodEvent::Added, new)
    }

    pub(crate) fn undefine_method(&mut self, class: Class, name: Name) -> Result<()> {
        self.check_frozen(&class.into())?;
        let method = self.instance_method(class, name)?;
        self.heap.store_method(
            class,
            name,
            Some(Method { body: MethodBody::Undefined, ..(*method).clone() }),
        );
        self.announce(class, MethodEvent::Undefined, name)
    }

    pub(crate) fn set_visibility(
        &mut self,
        class: Class,
        name: Name,
        visibility: Visibility,
    ) -> Result<()> {
        let method = self.instance_method(class, name)?;
        if method.visibility != visibility {
            self.heap.store_method(class, name, Some(Method { visibility, ..(*method).clone() }));
        }
        Ok(())
    }
}
