//! Constants, class variables and globals.

use std::rc::Rc;

use bunraku_primitives::{Name, name};

use super::Frame;
use crate::classes::{NAME_ERROR, OBJECT};
use crate::heap::{Binding, Search};
use crate::program::tree::{Constant, Parent};
use crate::{Array, Class, Result, Value, Vm};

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

    pub(crate) fn search_constant(&mut self, owner: Class, name: Name, search: Search) -> Result {
        let binding = self.heap.find_constant(owner, name, search);
        self.constant_value(owner, name, binding)
    }

    fn constant_value(&mut self, owner: Class, name: Name, binding: Option<Binding>) -> Result {
        match binding {
            Some(Binding::Value(value)) => Ok(value),
            Some(Binding::Unmade(home, make)) => {
                let value = make(self)?;
                self.heap.store_constant(home, name, value.clone());
                Ok(value)
            }
            Some(Binding::Autoload(home, library)) => {
                self.heap.remove_constant(home, name);
                self.call(&self.heap.main_object(), name!("require"), &[library])?;
                self.search_constant(home, name, Search::Own)
            }
            Some(Binding::Lacking(home)) => Err(self.lacking_constant(home, name)),
            None => self.call(&owner.into(), name!("const_missing"), &[name.into()]),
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
        if heap.is_private_constant(owner, name) {
            return Err(self.name_error(
                format!("private constant {} referenced", heap.qualify(owner, name)),
                name,
            ));
        }
        Ok((owner, heap.find_constant(owner, name, Search::Qualified)))
    }

    pub(super) fn eval_constant(&mut self, constant: &Constant, frame: &Rc<Frame>) -> Result {
        let (owner, binding) = self.constant_binding(constant, frame)?;
        // A bare name may well be a mistake, so only a qualified one counts as lacking.
        if binding.is_none()
            && !matches!(constant.parent, Parent::Lexical)
            && self.heap.is_incomplete(owner)
        {
            return Err(self.lacking_constant(owner, constant.name));
        }
        self.constant_value(owner, constant.name, binding)
    }

    pub(super) fn has_constant(&mut self, constant: &Constant, frame: &Rc<Frame>) -> Result<bool> {
        Ok(self.constant_binding(constant, frame)?.1.is_some())
    }

    pub(crate) fn class_variable(&mut self, owner: Class, name: Name) -> Result {
        self.heap.class_variable(owner, name).ok_or_else(|| {
            self.name_error(
                format!(
                    "uninitialized class variable {name} in {}",
                    self.heap.describe_class(owner)
                ),
                name,
            )
        })
    }

    pub(crate) fn name_error(&self, message: String, name: Name) -> crate::Error {
        self.error_with(&NAME_ERROR, message, &[("name", name.into())])
    }

    /// A group of the last match, by number or name.
    pub(super) fn match_group(&mut self, group: Value) -> Result {
        self.ask_last_match(name!("[]"), &[group])
    }

    fn ask_last_match(&mut self, method: Name, values: &[Value]) -> Result {
        match self.last_match() {
            Value::Nil => Ok(Value::Nil),
            found => self.call(&found, method, values),
        }
    }

    pub(crate) fn read_global(&mut self, name: Name) -> Result {
        let name = canonical(name);
        if let Some(value) = self.heap.0.globals.borrow().get(&name) {
            return Ok(value.clone());
        }
        let initial = match name.as_str() {
            "$~" => return Ok(self.last_match()),
            "$&" => return self.match_group(Value::Int(0)),
            "$`" => return self.ask_last_match(name!("pre_match"), &[]),
            "$'" => return self.ask_last_match(name!("post_match"), &[]),
            "$+" => {
                let groups = self.ask_last_match(name!("captures"), &[])?;
                return Ok(self
                    .splat(&groups)?
                    .items()
                    .iter()
                    .rfind(|group| !group.is_nil())
                    .into());
            }
            "$@" => return self.try_call(&self.global("$!"), "backtrace", &[]).map(Value::from),
            "$$" => return Err(self.unsupported("the process id `$$`")),
            "$stdout" => self.constant(&OBJECT, "STDOUT")?,
            "$stderr" => self.constant(&OBJECT, "STDERR")?,
            "$stdin" => self.constant(&OBJECT, "STDIN")?,
            "$/" => "\n".into(),
            "$0" => "ruby".into(),
            "$VERBOSE" | "$DEBUG" => false.into(),
            "$:" | "$\"" | "$*" => Array::new().into(),
            _ => return Ok(Value::Nil),
        };
        self.set_global(name, initial.clone());
        Ok(initial)
    }

    pub(super) fn write_global(&mut self, name: Name, value: Value) {
        match canonical(name) {
            name if name == name!("$~") => self.set_last_match(value),
            name => self.set_global(name, value),
        }
    }

    pub(super) fn has_global(&mut self, name: Name) -> Result<bool> {
        let is_built_in = name.len() == 2
            && !name.ends_with(|last: char| last.is_alphabetic() || "&`'+".contains(last));
        Ok(is_built_in
            || self.heap.0.globals.borrow().contains_key(&name)
            || !self.read_global(name)?.is_nil())
    }
}

/// The name that a global with several is kept under.
fn canonical(name: Name) -> Name {
    match name.as_str() {
        "$LOAD_PATH" => name!("$:"),
        "$LOADED_FEATURES" => name!("$\""),
        "$PROGRAM_NAME" => name!("$0"),
        "$>" => name!("$stdout"),
        "$ERROR_INFO" => name!("$!"),
        "$CHILD_STATUS" => name!("$?"),
        "$LAST_MATCH_INFO" => name!("$~"),
        "$MATCH" => name!("$&"),
        "$PREMATCH" => name!("$`"),
        "$POSTMATCH" => name!("$'"),
        "$RS" | "$INPUT_RECORD_SEPARATOR" => name!("$/"),
        _ => name,
    }
}
