//! Finding the method for a call, and what happens when there is none.

use std::rc::Rc;

use bunraku_primitives::{Name, name};

use crate::classes::{BASIC_OBJECT, KERNEL, NAME_ERROR, NO_METHOD_ERROR};
use crate::heap::{Method, MethodBody, Visibility};
use crate::interpreter::{Outcome, Rebinding};
use crate::native::{Body, NativeMethod};
use crate::program::tree::Style;
use crate::version::Change;
use crate::{Args, Error, Proc, Result, Value, Vm};

/// The longest `inspect` that the message about a missing method shows.
const MAX_SHOWN: usize = 65;

/// Why a call found no method.
#[derive(Clone, Copy, Default)]
pub(crate) enum Miss {
    #[default]
    Undefined,
    Word,
    Hidden(Visibility),
    Super,
}

impl Vm<'_> {
    #[inline]
    pub(crate) fn dispatch(
        &mut self,
        receiver: &Value,
        name: Name,
        args: Args<'_>,
        style: Style,
    ) -> Result {
        self.send(receiver, name, &args, style)
    }

    // The arguments go by reference, since copying what was just written stalls the processor.
    #[inline(never)]
    fn send(&mut self, receiver: &Value, name: Name, args: &Args<'_>, style: Style) -> Result {
        match self.heap.find_method(receiver.class(), name) {
            Some(method) if style != Style::Public || method.visibility == Visibility::Public => {
                self.run_method(&method, receiver, args)
            }
            found => self.send_unless_hidden(found, receiver, name, *args, style),
        }
    }

    #[cold]
    fn send_unless_hidden(
        &mut self,
        found: Option<Rc<Method>>,
        receiver: &Value,
        name: Name,
        args: Args<'_>,
        style: Style,
    ) -> Result {
        let miss = match found {
            Some(method) if self.is_visible(&method) => {
                return self.invoke(&method, receiver, args);
            }
            Some(method) => Miss::Hidden(method.visibility),
            None if let Some(method) = self.later_method(receiver, name, style) => {
                return self.invoke(&method, receiver, args);
            }
            None if style == Style::Word => Miss::Word,
            None => Miss::Undefined,
        };
        self.missing(receiver, name, args, miss)
    }

    /// Our own libraries and native methods use what came after the oldest Ruby, which hides that.
    fn later_method(&mut self, receiver: &Value, name: Name, style: Style) -> Option<Rc<Method>> {
        let method = self.heap.later_method(receiver.class(), name)?;
        let is_newer_code = self.calling_frame().scope.program.version > self.heap.version();
        (is_newer_code || style == Style::Private).then_some(method)
    }

    pub(crate) fn dispatch_super(
        &mut self,
        receiver: &Value,
        from: &Method,
        args: Args<'_>,
    ) -> Result {
        match self.heap.find_super(receiver.class(), from) {
            Some(method) => self.invoke(&method, receiver, args),
            None => self.missing(receiver, from.name, args, Miss::Super),
        }
    }

    #[inline]
    pub(crate) fn is_visible(&mut self, method: &Method) -> bool {
        match method.visibility {
            Visibility::Public => true,
            Visibility::Private => false,
            Visibility::Protected => self.heap.is_a(&self.calling_frame().this, method.owner),
        }
    }

    pub(crate) fn invoke(
        &mut self,
        method: &Rc<Method>,
        receiver: &Value,
        args: Args<'_>,
    ) -> Result {
        self.run_method(method, receiver, &args)
    }

    #[inline(always)]
    pub(crate) fn run_method(
        &mut self,
        method: &Rc<Method>,
        receiver: &Value,
        args: &Args<'_>,
    ) -> Result {
        match &method.body {
            MethodBody::Native(native) => Ok(self.call_native(
                native,
                receiver,
                args.values,
                args.block,
                args.has_keywords,
            )?),
            MethodBody::Code(scope, body) => {
                Ok(self.call_code(method, (scope, body), receiver, args)?)
            }
            MethodBody::Reader(variable) if args.is_empty() => {
                self.instance_variable(receiver, *variable).map(Value::from)
            }
            _ => self.invoke_other(method, receiver, *args),
        }
    }

    /// The parts of the arguments come apart, and so in registers.
    #[inline(never)]
    pub(crate) fn call_native(
        &mut self,
        native: &NativeMethod,
        receiver: &Value,
        values: &[Value],
        block: Option<&Proc>,
        has_keywords: bool,
    ) -> Outcome {
        if !self.has_room() || !(native.arity.0..=native.arity.1).contains(&values.len()) {
            return self.call_native_warily(
                native,
                receiver,
                &Args { values, has_keywords, block },
            );
        }
        let args = Args { values, has_keywords, block };
        let result = self.one_deeper(|vm| match native.body {
            Body::Function(function) => function(vm, receiver, args),
            Body::Embedded(id) => vm.embedder.call(vm.caller(), id, receiver, args),
        })?;
        receiver.reweigh_if_changed();
        // Strings and arrays are weighed when they are made, but a hash is filled afterwards.
        if let Value::Hash(hash) = &result {
            hash.reweigh();
        }
        self.check_memory()?;
        Ok(result)
    }

    #[cold]
    #[inline(never)]
    fn call_native_warily(
        &mut self,
        native: &NativeMethod,
        receiver: &Value,
        args: &Args<'_>,
    ) -> Outcome {
        let call = |vm: &mut Self| {
            vm.check_arity(args.len(), native.arity.0, native.arity.1)?;
            Ok(vm.call_native(native, receiver, args.values, args.block, args.has_keywords)?)
        };
        Ok(self.with_room(call)?)
    }

    #[inline(never)]
    fn invoke_other(&mut self, method: &Rc<Method>, receiver: &Value, args: Args<'_>) -> Result {
        match &method.body {
            MethodBody::Block(proc) => self.call_rebound(
                proc,
                args,
                Rebinding { this: receiver.clone(), definee: None, method: Some(method.clone()) },
            ),
            MethodBody::Reader(_) => Err(self.arity_error(args.len(), 0, 0, "")),
            MethodBody::Generated((least, most), function) => {
                self.check_arity(args.len(), *least, *most)?;
                self.nested(|vm| function(vm, receiver, args))
            }
            _ => Err(self.lacking_method(receiver, method.name)),
        }
    }

    #[cold]
    fn missing(&mut self, receiver: &Value, name: Name, args: Args<'_>, miss: Miss) -> Result {
        let Some(handler) = self.method_missing(receiver) else {
            return Err(self.no_method(receiver, name, miss));
        };
        self.heap.0.last_miss.set(miss);
        self.invoke(
            &handler,
            receiver,
            Args { values: &[&[name.into()], args.values].concat(), ..args },
        )
    }

    /// The `method_missing` of `receiver`, unless it is the one that only fails.
    fn method_missing(&self, receiver: &Value) -> Option<Rc<Method>> {
        let is_own = |method: &Rc<Method>| {
            !(method.owner.is(&BASIC_OBJECT) && matches!(method.body, MethodBody::Native(_)))
        };
        self.heap.find_method(receiver.class(), name!("method_missing")).filter(is_own)
    }

    fn lacking_method(&self, receiver: &Value, name: Name) -> Error {
        let is_global = self
            .heap
            .find_method(receiver.class(), name)
            .is_some_and(|method| method.owner.is(&KERNEL));
        self.unsupported(match receiver {
            _ if is_global => format!("the method `Kernel#{name}`"),
            Value::Class(class) => {
                format!("the method `{}.{name}`", self.heap.describe_class(*class))
            }
            _ => format!("the method `{}#{name}`", self.class_name(receiver)),
        })
    }

    pub(crate) fn no_method(&mut self, receiver: &Value, name: Name, miss: Miss) -> Error {
        if !matches!(miss, Miss::Hidden(_)) && self.heap.is_incomplete(receiver.class()) {
            return self.lacking_method(receiver, name);
        }
        let (class, fault, joint) = match miss {
            Miss::Undefined => (&NO_METHOD_ERROR, "undefined method", "for"),
            Miss::Word => (&NAME_ERROR, "undefined local variable or method", "for"),
            Miss::Hidden(Visibility::Protected) => {
                (&NO_METHOD_ERROR, "protected method", "called for")
            }
            Miss::Hidden(_) => (&NO_METHOD_ERROR, "private method", "called for"),
            Miss::Super => (&NO_METHOD_ERROR, "super: no superclass method", "for"),
        };
        let shown = match self.has(Change::ReceiverByClass) {
            true => self.classify_receiver(receiver),
            false => self.describe_receiver(receiver),
        };
        let message = format!("{fault} {} {joint} {shown}", self.quote(name));
        self.error_with(class, message, &[("name", name.into()), ("receiver", receiver.clone())])
    }

    fn classify_receiver(&self, receiver: &Value) -> String {
        match *receiver {
            Value::Nil | Value::True | Value::False => self.kind_name(receiver),
            Value::Class(class) => {
                let kind = if self.heap.is_module(class) { "module" } else { "class" };
                format!("{kind} {}", self.heap.describe_class(class))
            }
            _ if receiver.is_same(&self.heap.main_object()) => "main".to_owned(),
            _ if self.heap.is_singleton(receiver.class()) => self.default_to_s(receiver),
            _ => format!("an instance of {}", self.class_name(receiver)),
        }
    }

    fn describe_receiver(&mut self, receiver: &Value) -> String {
        // Showing an object with lazy variables would fetch them all.
        let is_lazy = matches!(receiver, Value::Object(object) if object.0.has_lazy_variables);
        let can_inspect =
            !is_lazy && self.heap.find_method(receiver.class(), name!("inspect")).is_some();
        let shown =
            can_inspect.then(|| self.show(receiver)).filter(|shown| shown.len() <= MAX_SHOWN);
        let shown = shown.unwrap_or_else(|| self.default_to_s(receiver));
        if shown.starts_with('#') {
            shown
        } else {
            format!("{shown}:{}", self.class_name(receiver))
        }
    }

    /// Calls a method if the receiver has it, as Ruby's implicit conversions do.
    pub fn try_call(
        &mut self,
        receiver: &Value,
        name: impl Into<Name>,
        values: &[Value],
    ) -> Result<Option<Value>> {
        let name = name.into();
        if self.says_it_responds(receiver, name, true)? == Some(false) {
            return Ok(None);
        }
        if let Some(method) = self.heap.find_method(receiver.class(), name) {
            return self.invoke(&method, receiver, Args::new(values)).map(Some);
        }
        let Some(handler) = self.method_missing(receiver) else { return Ok(None) };
        // A native `method_missing` is taken at its word, and one in Ruby is tried out.
        let claim = self.responds_to_missing(receiver, name, true)?;
        if !claim.unwrap_or(!matches!(handler.body, MethodBody::Native(_))) {
            return Ok(None);
        }
        match self.missing(receiver, name, Args::new(values), Miss::Undefined) {
            Err(error) if claim.is_none() && self.is_error(&error, &NO_METHOD_ERROR) => Ok(None),
            result => result.map(Some),
        }
    }

    /// What the receiver's `respond_to?` says, if Ruby code has given it its own.
    fn says_it_responds(
        &mut self,
        receiver: &Value,
        name: Name,
        with_private: bool,
    ) -> Result<Option<bool>> {
        let own = self.heap.find_method(receiver.class(), name!("respond_to?"));
        let Some(own) =
            own.filter(|own| matches!(own.body, MethodBody::Code(..) | MethodBody::Block(_)))
        else {
            return Ok(None);
        };
        let values = [name.into(), true.into()];
        let count = if with_private && own.arity() != 1 { 2 } else { 1 };
        Ok(Some(self.invoke(&own, receiver, Args::new(&values[..count]))?.is_truthy()))
    }

    /// Ruby's `respond_to?`.
    pub fn responds_to(&mut self, receiver: &Value, name: impl Into<Name>) -> Result<bool> {
        let name = name.into();
        self.says_it_responds(receiver, name, false)?
            .map_or_else(|| self.has_method(receiver, name, false), Ok)
    }

    pub(crate) fn has_method(
        &mut self,
        receiver: &Value,
        name: Name,
        with_private: bool,
    ) -> Result<bool> {
        match self.heap.find_method(receiver.class(), name) {
            Some(method) if with_private || method.visibility == Visibility::Public => Ok(true),
            _ => Ok(self.responds_to_missing(receiver, name, with_private)?.unwrap_or(false)),
        }
    }

    /// What the receiver's own `respond_to_missing?` says, if it has one.
    fn responds_to_missing(
        &mut self,
        receiver: &Value,
        name: Name,
        with_private: bool,
    ) -> Result<Option<bool>> {
        let hook = self.heap.find_method(receiver.class(), name!("respond_to_missing?"));
        let Some(hook) = hook.filter(|hook| !hook.owner.is(&KERNEL)) else { return Ok(None) };
        Ok(Some(
            self.invoke(&hook, receiver, Args::new(&[name.into(), with_private.into()]))?
                .is_truthy(),
        ))
    }
}
