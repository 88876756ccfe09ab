//! Binding, and evaluating strings.

use std::cell::RefCell;
use std::rc::Rc;

use crate::interpreter::{Definee, Frame, Scope};
use crate::prelude::*;

pub(super) static BINDING: NativeClass =
    NativeClass::class("Binding", &OBJECT).allocator(super::no_instances).methods(&[&METHODS]);

/// The innermost frame. Each variable that is added to the binding comes with another.
struct Binding(RefCell<Rc<Frame>>);

/// A binding that has added no variable to `frame` yet.
pub(crate) fn blank_binding(frame: Rc<Frame>) -> Value {
    Value::native(&BINDING, Binding(RefCell::new(frame)))
}

fn frame_of(vm: &mut Vm<'_>, binding: &Value) -> Result<Rc<Frame>> {
    Ok(vm.payload::<Binding>(binding)?.0.borrow().clone())
}

methods! {
    static METHODS for Value;
    "initialize_copy" (1) => |vm, this, args| {
        this.set_payload(Binding(RefCell::new(frame_of(vm, &args[0])?)));
        Ok(this.clone())
    },
    "eval" (1..=3) => |vm, this, args| eval_in_binding(vm, this, &args[0], args.skip(1)),
    "receiver" (0) => |vm, this, _| Ok(frame_of(vm, this)?.this.clone()),
    "source_location" (0) => |vm, this, _| {
        let location = frame_of(vm, this)?.location();
        Ok(Value::pair(location.file.as_str(), location.line))
    },
    "local_variables" (0) => |vm, this, _| Ok(local_variables(&*frame_of(vm, this)?)),
    "local_variable_defined?" (1) => |vm, this, args| {
        let name = vm.to_name(&args[0])?;
        Ok(frame_of(vm, this)?.variables().any(|(known, _)| known == name).into())
    },
    "local_variable_get" (1) => |vm, this, args| {
        let (name, frame) = (vm.to_name(&args[0])?, frame_of(vm, this)?);
        let value =
            frame.variables().find(|(known, _)| *known == name).map(|(_, slot)| frame.get(slot));
        value.ok_or_else(|| {
            vm.name_error(
                format!("local variable {} is not defined for {}", vm.quote(name), vm.default_to_s(this)),
                name,
            )
        })
    },
    "local_variable_set" (2) => |vm, this, args| {
        set_in_binding(vm, this, &args[0], args.at(1)).map(|()| args.at(1))
    },
}

pub(super) fn local_variables(frame: &Frame) -> Value {
    frame.variables().map(|(name, _)| name).collect::<indexmap::IndexSet<_>>().into_iter().collect()
}

pub(crate) fn set_in_binding(
    vm: &mut Vm<'_>,
    binding: &Value,
    name: &Value,
    value: Value,
) -> Result<()> {
    let (name, mut frame) = (vm.to_name(name)?, frame_of(vm, binding)?);
    if !frame.variables().any(|(known, _)| known == name) {
        frame = vm.frame_with_variable(&frame, name)?;
        vm.payload::<Binding>(binding)?.0.replace(frame.clone());
    }
    if let Some((_, slot)) = frame.variables().find(|(known, _)| *known == name) {
        frame.set(slot, value);
    }
    Ok(())
}

/// Parses `source` to run inside `outer`. `place` may have a file name and a line.
fn prepare(vm: &mut Vm<'_>, outer: &Rc<Frame>, source: &Value, place: Args<'_>) -> Result<Frame> {
    let source = vm.to_str(source)?.copy();
    let file = match (place.given(0), vm.heap.location()) {
        (Some(file), _) => vm.to_name(file)?,
        (None, Some(caller)) if vm.has(Change::EvalNamesItsCaller) => {
            Name::new(&format!("(eval at {caller})"))
        }
        (None, _) => name!("(eval)"),
    };
    let line = place.given(1).map_or(Ok(1), |line| vm.to_int(line))?;
    vm.eval_frame(outer, &source.bytes(), file, line.clamp(-1_000_000, 1_000_000) as i32)
}

pub(crate) fn eval_in_binding(
    vm: &mut Vm<'_>,
    binding: &Value,
    source: &Value,
    place: Args<'_>,
) -> Result {
    let outer = frame_of(vm, binding)?;
    let frame = Rc::new(prepare(vm, &outer, source, place)?);
    if !frame.body().locals.is_empty() {
        vm.payload::<Binding>(binding)?.0.replace(frame.clone());
    }
    vm.run_frame(frame)
}

/// `instance_eval` and `class_eval` of a string, which sees the constants of `module`.
pub(super) fn eval_with_self(
    vm: &mut Vm<'_>,
    this: &Value,
    module: Option<Class>,
    definee: Definee,
    args: Args<'_>,
) -> Result {
    vm.check_arity(args.len(), 1, 3)?;
    let outer = vm.calling_frame();
    let frame = prepare(vm, &outer, &args[0], args.skip(1))?;
    let nesting = [module.as_slice(), &frame.scope.nesting].concat();
    let scope = Scope::new(frame.scope.program.clone(), nesting);
    vm.run_frame(Rc::new(Frame { scope, this: this.clone(), definee: Some(definee), ..frame }))
}
