//! Constants and class variables.

use std::rc::Rc;

use bunraku_primitives::{Name, name};

use super::{Frame, Outcome};
use crate::classes::{NAME_ERROR, OBJECT};
use crate::heap::{Binding, Search};
use crate::program::tree::{Constant, Expr, Parent};
use crate::version::Change;
use crate::{Class, Result, Value, Vm};

impl Vm<'_> {
    /// The constant `owner::name`.
    pub fn constant(&mut self, owner: impl Into<Class>, name: impl Into<Name>) -> Result {
        self.search_constant(owner.into(), name.into(), Search::Qualified)
    }

    /// The constant with a full name such as `Digest::MD5`.
    pub fn constant_path(&mut self, path: &str) -> Result {
        path.trim_start_matches("::").split("::").try_fold(OBJECT.value(), |owner, name| {
            let owner = self.to_class(&owner)?;
            self.constant(owner, name)
        })
    }

    /// Sets a constant as Ruby code does.
    pub(crate) fn define_constant(&mut self, owner: Class, name: Name, value: Value) -> Result<()> {
        self.check_frozen(&owner.into())?;
        self.heap.set_constant(owner, name, value);
        self.announce_constant(owner, name)
    }

    pub(crate) fn announce_constant(&mut self, owner: Class, name: Name) -> Result<()> {
        if self.has(Change::ConstantHook) {
            self.call(&owner.into(), name!("const_added"), &[name.into()])?;
        }
        Ok(())
    }

    pub(crate) fn search_constant(&mut self, owner: Class, name: Name, search: Search) -> Result {
        let binding = self.heap.find_constant(owner, name, search);
        self.constant_value(owner, name, binding)
    }

    fn constant_value(&mut self, owner: Class, name: Name, binding: Option<Binding>) -> Result {
        match binding {
            Some(Binding::Value(value)) => Ok(value),
            Some(Binding::Unmade(home, make)) => crate::Visit::aside(|| {
                let value = make(self)?;
                self.heap.store_constant(home, name, value.clone());
                Ok(value)
            }),
            Some(Binding::Autoload(home, library)) => {
                self.autoload(home, name, library)?;
                self.search_constant(owner, name, Search::Everywhere)
            }
            Some(Binding::Lacking(home)) => Err(self.lacking_constant(home, name)),
            None => self.call(&owner.into(), name!("const_missing"), &[name.into()]),
        }
    }

    pub(super) fn autoload(&mut self, home: Class, name: Name, library: Value) -> Result<()> {
        self.heap.remove_constant(home, name);
        self.call(&self.heap.main_object(), name!("require"), &[library]).map(drop)
    }

    pub(super) fn refuse_private(&mut self, owner: Class, constant: &Constant) -> Result<()> {
        let name = constant.name;
        match (&constant.parent, self.heap.private_holder(owner, name)) {
            (Parent::Lexical, _) | (_, None) => Ok(()),
            (_, Some(holder)) => {
                let message =
                    format!("private constant {} referenced", self.heap.qualify(holder, name));
                Err(self.name_error_on(&holder.into(), message, name))
            }
        }
    }

    pub(crate) fn lacking_constant(&self, owner: Class, name: Name) -> crate::Error {
        self.unsupported(format!("the constant `{}`", self.heap.qualify(owner, name)))
    }

    /// The module that a constant is written to belong to.
    pub(super) fn constant_owner(
        &mut self,
        constant: &Constant,
        frame: &Rc<Frame>,
    ) -> Result<Class> {
        match &constant.parent {
            Parent::Lexical => Ok(frame.scope.module()),
            Parent::Top => Ok((&OBJECT).into()),
            Parent::Module(parent) => {
                self.eval(parent, frame).and_then(|parent| self.to_class(&parent))
            }
        }
    }

    fn constant_binding(
        &mut self,
        constant: &Constant,
        frame: &Rc<Frame>,
    ) -> Result<(Class, Option<Binding>)> {
        let owner = self.constant_owner(constant, frame)?;
        let (heap, name) = (self.heap, constant.name);
        frame.line.set(constant.line);
        if let Parent::Lexical = constant.parent {
            let nearby = frame
                .scope
                .nesting
                .iter()
                .find_map(|&module| heap.find_constant(module, name, Search::Own));
            return Ok((
                owner,
                nearby.or_else(|| heap.find_constant(owner, name, Search::Everywhere)),
            ));
        }
        self.refuse_private(owner, constant)?;
        Ok((owner, heap.find_constant(owner, name, Search::Qualified)))
    }

    #[inline(never)]
    pub(super) fn eval_known_constant(
        &mut self,
        constant: &Constant,
        frame: &Rc<Frame>,
    ) -> Outcome {
        match constant.site.and_then(|site| frame.scope.known_class(self.heap, site)) {
            Some(class) => Ok(class.into()),
            None => self.eval_constant(constant, frame),
        }
    }

    #[inline(never)]
    pub(super) fn eval_constant(&mut self, constant: &Constant, frame: &Rc<Frame>) -> Outcome {
        let is_bare = matches!(constant.parent, Parent::Lexical);
        let (owner, binding) = self.constant_binding(constant, frame)?;
        // A parent that `const_missing` gave may be another the next time.
        let is_settled = match &constant.parent {
            Parent::Module(Expr::Constant(parent)) => {
                parent.site.and_then(|site| frame.scope.known_class(self.heap, site)).is_some()
            }
            _ => true,
        };
        match &binding {
            Some(Binding::Value(Value::Class(class)))
                if let Some(site) = constant.site
                    && is_settled =>
            {
                frame.scope.remember_class(self.heap, site, *class)
            }
            Some(Binding::Autoload(home, library)) if is_bare => {
                self.autoload(*home, constant.name, library.clone())?;
                return Ok(self.nested(|vm| Ok(vm.eval_constant(constant, frame)?))?);
            }
            _ => {}
        }
        // A bare name may well be a mistake, so only a qualified one counts as lacking.
        if binding.is_none() && !is_bare && self.heap.is_incomplete(owner) {
            return Err(self.lacking_constant(owner, constant.name).into());
        }
        Ok(self.constant_value(owner, constant.name, binding)?)
    }

    pub(super) fn has_constant(&mut self, constant: &Constant, frame: &Rc<Frame>) -> Result<bool> {
        Ok(self.constant_binding(constant, frame)?.1.is_some())
    }

    pub(crate) fn class_variable(&mut self, owner: Class, name: Name) -> Result {
        self.heap.class_variable(owner, name).ok_or_else(|| {
            self.name_error_on(
                &owner.into(),
                format!(
                    "uninitialized class variable {name} in {}",
                    self.heap.describe_class(owner)
                ),
                name,
            )
        })
    }

    pub(crate) fn set_class_variable(
        &mut self,
        owner: Class,
        name: Name,
        value: Value,
    ) -> Result<()> {
        self.check_frozen(&owner.into())?;
        self.heap.set_class_variable(owner, name, value);
        Ok(())
    }

    pub(crate) fn name_error_on(
        &self,
        receiver: &Value,
        message: String,
        name: Name,
    ) -> crate::Error {
        self.error_with(
            &NAME_ERROR,
            message,
            &[("name", name.into()), ("receiver", receiver.clone())],
        )
    }

    pub(crate) fn name_error(&self, message: String, name: Name) -> crate::Error {
        self.error_with(&NAME_ERROR, message, &[("name", name.into())])
    }
}
