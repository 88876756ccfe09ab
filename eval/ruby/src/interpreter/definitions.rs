//! `def`, `class`, `module`, `alias` and `undef`.

use std::rc::Rc;

use bunraku_primitives::name;

use super::{Definee, Frame, FrameKind, Mode, Scope};
use crate::Visit;
use crate::classes::OBJECT;
use crate::heap::{Binding, MethodBody, Search, Visibility};
use crate::program::tree::{Constant, Def, Expr, Opening, Subject};
use crate::{Class, Result, Value, Vm};

impl Vm<'_> {
    /// The module that `def` adds to.
    pub(crate) fn definee(&mut self, frame: &Frame) -> Result<Class> {
        let frame = frame.defining_frame();
        match frame.definee {
            Some(Definee::Module(module)) => Ok(module),
            Some(Definee::Singleton) => self.singleton_class(&frame.this),
            // A `def` inside a method of a class that `Class.new` made belongs to that class too.
            None => Ok(frame
                .method
                .as_ref()
                .map(|method| method.owner)
                .filter(|&owner| !self.heap.is_singleton(owner))
                .unwrap_or(frame.scope.module())),
        }
    }

    pub(super) fn eval_def(&mut self, def: &Def, frame: &Rc<Frame>) -> Result {
        let body =
            MethodBody::Code(frame.scope.clone(), frame.scope.program.bodies[def.body].clone());
        let (owner, mode) = match &def.receiver {
            Some(receiver) => {
                let receiver = self.eval(receiver, frame)?;
                self.check_frozen(&receiver)?;
                if self.heap.can_describe_own_def(&receiver, frame) {
                    let mode = Mode::Visible(Visibility::Public);
                    let owner = Visit::aside(|| self.singleton_class(&receiver))?;
                    self.heap.describe_own_def(owner, def);
                    return Visit::aside(|| self.add_method(owner, def.name, body, mode))
                        .map(|_| def.name.into());
                }
                (self.singleton_class(&receiver)?, Mode::Visible(Visibility::Public))
            }
            None => (self.definee(frame)?, frame.defining_frame().mode.get()),
        };
        match self.heap.describe_def(owner, def, frame, mode) {
            true => Visit::aside(|| self.add_method(owner, def.name, body, mode))?,
            false => self.add_method(owner, def.name, body, mode)?,
        };
        Ok(def.name.into())
    }

    pub(super) fn eval_alias(&mut self, [new, old]: &[Expr; 2], frame: &Rc<Frame>) -> Result {
        let (new, old, owner) =
            (self.eval_name(new, frame)?, self.eval_name(old, frame)?, self.definee(frame)?);
        self.alias_method(owner, new, old).map(Value::from)
    }

    pub(super) fn eval_undef(&mut self, names: &[Expr], frame: &Rc<Frame>) -> Result {
        for name in names {
            let (name, owner) = (self.eval_name(name, frame)?, self.definee(frame)?);
            self.undefine_method(owner, name)?;
        }
        Ok(Value::Nil)
    }

    pub(super) fn eval_opening(&mut self, opening: &Opening, frame: &Rc<Frame>) -> Result {
        let module = match &opening.subject {
            Subject::Class(constant, superclass) => {
                self.open_class(constant, superclass.as_ref(), frame)?
            }
            Subject::Module(constant) => {
                let owner = self.constant_owner(constant, frame)?;
                match self.reopened(owner, constant, true)? {
                    Some(module) => module,
                    None => {
                        let module = self.heap.new_module();
                        self.define_constant(owner, constant.name, module.into())?;
                        module
                    }
                }
            }
            Subject::Singleton(object) => {
                self.eval(object, frame).and_then(|object| self.singleton_class(&object))?
            }
        };
        let nesting = [&[module][..], &frame.scope.nesting].concat();
        let scope = Scope::new(frame.scope.program.clone(), nesting);
        self.run_frame(Rc::new(Frame::new(&scope, opening.body, FrameKind::Class, module.into())))
    }

    fn open_class(
        &mut self,
        constant: &Constant,
        superclass: Option<&Expr>,
        frame: &Rc<Frame>,
    ) -> Result<Class> {
        let owner = self.constant_owner(constant, frame)?;
        let superclass = superclass
            .map(|expr| self.eval(expr, frame).and_then(|value| self.to_superclass(&value)))
            .transpose()?;
        if let Some(class) = self.reopened(owner, constant, false)? {
            if superclass.is_some() && superclass != self.heap.superclass(class) {
                return Err(
                    self.type_error(format!("superclass mismatch for class {}", constant.name))
                );
            }
            return Ok(class);
        }
        let superclass = superclass.unwrap_or((&OBJECT).into());
        let class = self.heap.new_class(superclass);
        self.define_constant(owner, constant.name, class.into())?;
        self.call(&superclass.into(), name!("inherited"), &[class.into()])?;
        Ok(class)
    }

    pub(crate) fn to_superclass(&self, value: &Value) -> Result<Class> {
        match value {
            Value::Class(class) if self.heap.is_singleton(*class) => {
                Err(self.type_error("can't make subclass of singleton class"))
            }
            Value::Class(class) if !self.heap.is_module(*class) => Ok(*class),
            _ => Err(self.type_error(format!(
                "superclass must be an instance of Class (given an instance of {})",
                self.class_name(value)
            ))),
        }
    }

    /// The class or module that a statement opens again, if there is one.
    fn reopened(
        &mut self,
        owner: Class,
        constant: &Constant,
        is_module: bool,
    ) -> Result<Option<Class>> {
        if let Some(Binding::Autoload(home, library)) =
            self.heap.find_constant(owner, constant.name, Search::Own)
        {
            self.autoload(home, constant.name, library)?;
        }
        if self.heap.find_constant(owner, constant.name, Search::Own).is_none() {
            return Ok(None);
        }
        self.refuse_private(owner, constant)?;
        match self.search_constant(owner, constant.name, Search::Own)? {
            Value::Class(class) if self.heap.is_module(class) == is_module => Ok(Some(class)),
            _ => Err(self.type_error(format!(
                "{} is not a {}",
                constant.name,
                if is_module { "module" } else { "class" }
            ))),
        }
    }
}
