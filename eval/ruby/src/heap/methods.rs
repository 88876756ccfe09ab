//! Finding and storing methods.

use std::rc::Rc;
use std::sync::Arc;

use bunraku_primitives::{Name, name};

use super::cache::Uses;
use super::real_names::split_mark;
use super::{Class, Heap, State};
use crate::interpreter::Scope;
use crate::native::{NativeClass, NativeMethod};
use crate::program::tree::{Body, Shortcut};
use crate::{Args, Proc, Result, Value, Vm};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Visibility {
    #[default]
    Public,
    Protected,
    Private,
}

#[derive(Clone)]
pub(crate) struct Method {
    /// The name that it was defined with, which `super` looks for.
    pub(crate) name: Name,
    pub(crate) owner: Class,
    pub(crate) visibility: Visibility,
    pub(crate) body: MethodBody,
    /// For an alias: the class that it was made in, and its own name.
    pub(crate) alias: Option<(Class, Name)>,
}

type Function = dyn Fn(&mut Vm<'_>, &Value, Args<'_>) -> Result;

#[derive(Clone)]
pub(crate) enum MethodBody {
    Native(&'static NativeMethod),
    Code(Rc<Scope>, Arc<Body>),
    Block(Proc),
    /// Reads an instance variable.
    Reader(Name),
    /// Made at run time, as by `attr_writer`, with its least and greatest number of arguments.
    Generated((usize, usize), Rc<Function>),
    /// Real Ruby has it.
    Lacking,
    /// Hides an inherited method.
    Undefined,
}

impl MethodBody {
    pub(crate) fn generated(
        arity: (usize, usize),
        function: impl Fn(&mut Vm<'_>, &Value, Args<'_>) -> Result + 'static,
    ) -> MethodBody {
        MethodBody::Generated(arity, Rc::new(function))
    }
}

impl Method {
    /// Ruby's `arity`.
    pub(crate) fn arity(&self) -> i32 {
        match &self.body {
            &MethodBody::Native(&NativeMethod { arity: (least, most), .. })
            | &MethodBody::Generated((least, most), _) => {
                if least == most {
                    least as i32
                } else {
                    -1
                }
            }
            MethodBody::Code(_, body) => body.parameters.arity(true),
            MethodBody::Block(proc) => proc.to_lambda().arity(),
            MethodBody::Reader(_) => 0,
            MethodBody::Lacking | MethodBody::Undefined => -1,
        }
    }
}

/// The declaration behind `class`, and whether `class` is its singleton class.
pub(super) fn native_side(class: Class) -> Option<(&'static NativeClass, bool)> {
    Some((class.attached_class().unwrap_or(class).native()?, class.attached_class().is_some()))
}

impl State {
    /// What [`Heap::find_method`] gives, if it has done so lately.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn recent_method(&self, class: Class, name: Name) -> Option<Rc<Method>> {
        self.recent_methods.get((class, name))
    }
}

impl Heap {
    /// All the declarations that make up `native`, those that take precedence first.
    pub(crate) fn declarations(
        &self,
        native: &'static NativeClass,
    ) -> impl Iterator<Item = &'static NativeClass> {
        self.0
            .packages
            .into_iter()
            .flat_map(move |package| package.reopenings(native))
            .copied()
            .chain([native])
    }

    /// The method that instances of `class` answer `name` with.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub(crate) fn find_method(&self, class: Class, name: Name) -> Option<Rc<Method>> {
        self.0.recent_method(class, name).or_else(|| self.find_less_recent(class, name))
    }

    /// Whether that method is written in Rust.
    pub(crate) fn has_native(&self, class: Class, name: Name) -> bool {
        self.find_method(class, name)
            .is_some_and(|method| matches!(method.body, MethodBody::Native(_)))
    }

    #[inline(never)]
    fn find_less_recent(&self, class: Class, name: Name) -> Option<Rc<Method>> {
        let known =
            self.0.method_cache.borrow().get(&name).and_then(|uses| uses.get(class).cloned());
        let found = known.unwrap_or_else(|| {
            let found = self.search(&self.search_order(class), name);
            if self.0.method_cache.borrow().get(&name).is_some_and(Uses::is_full) {
                self.forget_method(name);
            }
            self.0.method_cache.borrow_mut().entry(name).or_default().put(class, found.clone());
            found
        });
        found.inspect(|method| self.0.recent_methods.put((class, name), method.clone()))
    }

    /// Forgets all searches for `name`. The cache knows each class that is among the recent ones.
    fn forget_method(&self, name: Name) {
        let uses = self.0.method_cache.borrow_mut().remove(&name);
        for &class in uses.iter().flat_map(Uses::keys) {
            self.0.recent_methods.remove((class, name));
        }
    }

    /// The method that `super` in `method` reaches for an instance of `class`.
    pub(crate) fn find_super(&self, class: Class, method: &Method) -> Option<Rc<Method>> {
        let ancestors = self.search_order(class);
        // The method of a module can be bound to an object that does not have the module.
        let position = ancestors.iter().position(|&ancestor| ancestor == method.owner);
        self.search(&ancestors[position.map_or(0, |position| position + 1)..], method.name)
    }

    fn search(&self, ancestors: &[Class], name: Name) -> Option<Rc<Method>> {
        let is_later = self.is_later(ancestors, &name);
        let in_class = |&owner: &Class| match is_later {
            true => self.stored_method(owner, name),
            false => self.own_method(owner, name).or_else(|| self.lacking_override(owner, name)),
        };
        match ancestors.iter().find_map(in_class) {
            Some(method) => (!matches!(method.body, MethodBody::Undefined)).then_some(method),
            None => ancestors.iter().find_map(|&owner| self.lacking_method(owner, name)),
        }
    }

    /// A method that a search passes over, because it came after the Ruby that is running.
    pub(crate) fn later_method(&self, class: Class, name: Name) -> Option<Rc<Method>> {
        let ancestors = self.search_order(class);
        let find = || ancestors.iter().find_map(|&owner| self.own_method(owner, name));
        self.is_later(&ancestors, &name).then(find)?
    }

    fn stored_method(&self, owner: Class, name: Name) -> Option<Rc<Method>> {
        self.state(owner)?.methods.borrow().get(&name).cloned()
    }

    pub(crate) fn own_method(&self, owner: Class, name: Name) -> Option<Rc<Method>> {
        if let Some(method) = self.stored_method(owner, name) {
            return Some(method);
        }
        let (native, of_class) = native_side(owner)?;
        let &(method, is_private) =
            self.declarations(native).find_map(|part| part.table(of_class).get(&name))?;
        if self.is_absent(native, of_class, &name) {
            return None;
        }
        let visibility = if is_private { Visibility::Private } else { Visibility::Public };
        Some(Rc::new(Method {
            name,
            owner,
            visibility,
            body: MethodBody::Native(method),
            alias: None,
        }))
    }

    /// A method that `owner` itself is declared to lack, for which an inherited one will not do.
    fn lacking_override(&self, owner: Class, name: Name) -> Option<Rc<Method>> {
        let (native, of_class) = native_side(owner)?;
        let wanted = (if of_class { "." } else { "" }, name.as_str());
        let mut lacking = native.lacking.split_ascii_whitespace();
        lacking.any(|word| split_mark(word) == wanted).then(|| self.lacking_method(owner, name))?
    }

    fn lacking_method(&self, owner: Class, name: Name) -> Option<Rc<Method>> {
        let (native, of_class) = native_side(owner)?;
        let has = |mark| self.really_has(native, mark, &name);
        let visibility = match of_class {
            true if has(".") => Visibility::Public,
            // A capitalised name without a mark is a constant.
            false if has("") && !name.starts_with(char::is_uppercase) => Visibility::Public,
            false if has("^") => Visibility::Private,
            _ => return None,
        };
        Some(Rc::new(Method { name, owner, visibility, body: MethodBody::Lacking, alias: None }))
    }

    /// Whether `class`, or what it inherits, is declared to lack methods that it does not name.
    pub(crate) fn is_incomplete(&self, class: Class) -> bool {
        self.ancestors(class)
            .into_iter()
            .filter_map(native_side)
            .any(|(native, _)| native.incomplete)
    }

    /// The names of the methods of `class` itself, whatever their visibility.
    pub(crate) fn method_names(&self, class: Class) -> Vec<Name> {
        let mut names = Vec::new();
        if let Some((native, of_class)) = native_side(class) {
            names.extend(self.declarations(native).flat_map(|part| part.table(of_class).keys()));
            names.retain(|name: &Name| !self.is_absent(native, of_class, name));
            let real = self.real_names(native).filter(|name| name.starts_with('.') == of_class);
            names.extend(real.map(|word| Name::new(split_mark(word).1)));
            names.sort_unstable();
        }
        self.state(class).inspect(|state| names.extend(state.methods.borrow().keys()));
        names
    }

    /// Ruby's `instance_method(name).arity`.
    pub fn method_arity(&self, class: impl Into<Class>, name: impl Into<Name>) -> Option<i32> {
        Some(self.find_method(class.into(), name.into())?.arity())
    }

    /// Puts `method` in `class`, or with `None` takes it out and says whether it was there.
    pub(crate) fn store_method(&self, class: Class, name: Name, method: Option<Method>) -> bool {
        self.watch_method(class, name, method.as_ref());
        self.forget_method(name);
        if (Shortcut::of(&name).is_some() || name == name!("each")) && self.is_core(class) {
            self.0.core_is_patched.set(true);
        }
        let state = self.open(class);
        let mut methods = state.methods.borrow_mut();
        match method {
            Some(method) => methods.insert(name, Rc::new(method)).is_some(),
            None => methods.shift_remove(&name).is_some(),
        }
    }

    /// Ruby's `include`, or `prepend` if `in_front`, without their hooks.
    pub fn mix_in(&self, class: Class, module: Class, in_front: bool) {
        self.watch_mixin(class, module, in_front);
        let state = self.open(class);
        if in_front { &state.prepends } else { &state.includes }.borrow_mut().push(module);
        // No search has yet gone through a new class.
        if self.is_module(class) || self.0.ancestors.borrow().contains_key(&class) {
            self.0.ancestors.borrow_mut().clear();
            self.0.kinship.clear();
            self.0.method_cache.borrow_mut().clear();
            self.0.recent_methods.clear();
        }
        self.0.constant_cache.borrow_mut().clear();
        self.0.constant_changes.update(|count| count + 1);
        let has_shortcut =
            || self.method_names(module).iter().any(|name| Shortcut::of(name).is_some());
        if self.is_core(class) && (in_front || has_shortcut()) {
            self.0.core_is_patched.set(true);
        }
    }

    /// Whether the methods of `class` can reach a value that the interpreter has shortcuts for.
    fn is_core(&self, class: Class) -> bool {
        use crate::classes::*;
        let values = [
            &NIL_CLASS,
            &TRUE_CLASS,
            &FALSE_CLASS,
            &INTEGER,
            &FLOAT,
            &SYMBOL,
            &STRING,
            &ARRAY,
            &HASH,
            &RANGE,
            &PROC,
        ];
        class.is_native() && values.into_iter().any(|value| self.inherits(value.into(), class))
    }

    /// Gives the new class `to` the methods and modules that code gave `from`.
    pub(crate) fn copy_methods(&self, from: Class, to: Class) {
        let (from, state) = (self.open(from), self.open(to));
        let adopt = |(name, method): (&Name, &Rc<Method>)| {
            (*name, Rc::new(Method { owner: to, ..(**method).clone() }))
        };
        state.methods.replace(from.methods.borrow().iter().map(adopt).collect());
        state.includes.replace(from.includes.borrow().clone());
        self.0.ancestors.borrow_mut().remove(&to);
        state.constants.replace(from.constants.borrow().clone());
    }
}
