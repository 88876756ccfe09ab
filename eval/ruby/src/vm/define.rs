//! Defining and changing methods.

use std::rc::Rc;

use bunraku_primitives::{Name, name};

use crate::classes::OBJECT;
use crate::heap::{Method, MethodBody, Visibility};
use crate::interpreter::Mode;
use crate::native::is_always_private;
use crate::{Class, Proc, Result, Value, Vm};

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
        if let Mode::ModuleFunction = mode {
            self.add_method(
                owner.metaclass(),
                name,
                body.clone(),
                Mode::Visible(Visibility::Public),
            )?;
        }
        self.heap.store_method(owner, name, Some(Method { name, owner, visibility, body }));
        if !self.heap.is_singleton(owner) {
            self.call(&owner.into(), name!("method_added"), &[name.into()])?;
        }
        Ok(())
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
                        "undefined method `{name}' for {kind} `{}'",
                        self.heap.describe_class(class)
                    ),
                    name,
                )
            })
    }

    pub(crate) fn alias_method(&mut self, class: Class, new: Name, old: Name) -> Result<()> {
        let method = self.instance_method(class, old)?;
        self.heap.store_method(class, new, Some((*method).clone()));
        Ok(())
    }

    pub(crate) fn undefine_method(&mut self, class: Class, name: Name) -> Result<()> {
        let method = self.instance_method(class, name)?;
        self.heap.store_method(
            class,
            name,
            Some(Method { body: MethodBody::Undefined, ..(*method).clone() }),
        );
        Ok(())
    }

    pub(crate) fn set_visibility(
        &mut self,
        class: Class,
        name: Name,
        visibility: Visibility,
    ) -> Result<()> {
        let method = self.instance_method(class, name)?;
        self.heap.store_method(class, name, Some(Method { visibility, ..(*method).clone() }));
        Ok(())
    }
}
