//! `Enumerator`: a walk that has not started yet.

mod external;
mod lazy;
mod sequence;
mod size;

use std::cell::RefCell;
use std::ops::ControlFlow;
use std::rc::Rc;

pub(super) use lazy::LAZY;
pub(super) use sequence::ARITHMETIC_SEQUENCE;
pub(crate) use sequence::arithmetic_sequence;

use super::walk::{MORE, items, walk};
use crate::prelude::*;

/// `Enumerator`.
pub static ENUMERATOR: NativeClass = NativeClass::class("Enumerator", &OBJECT)
    .including(&[&ENUMERABLE])
    .class_methods(&[&CLASS_METHODS])
    .methods(&[&METHODS, &external::METHODS]);
pub(super) static CHAIN: NativeClass = NativeClass::class("Enumerator::Chain", &ENUMERATOR)
    .allocator(|vm, _| Err(vm.unsupported("`Enumerator::Chain.new`")))
    .lacking("rewind inspect");

pub(super) static YIELDER: NativeClass =
    NativeClass::class("Enumerator::Yielder", &OBJECT).methods(&[&YIELDER_METHODS]);
pub(super) static KERNEL_ADDITIONS: NativeClass =
    NativeClass::reopen(&KERNEL).methods(&[&KERNEL_METHODS]);

/// Yields the items to the given block, with the receiver of the enumerator as its second argument.
type Generator = dyn Fn(&mut Vm<'_>, &Value, &Proc) -> Result;

/// The payload of an enumerator: a call that lacks only its block.
#[derive(Clone)]
struct Enumerator {
    receiver: Value,
    method: Name,
    values: Vec<Value>,
    has_keywords: bool,
    /// What runs instead of the method, whose name then only describes it.
    generator: Option<Rc<Generator>>,
    /// A number, or something to call for one. Otherwise the method tells.
    size: Option<Value>,
    /// The range and the stride of an arithmetic sequence.
    steps: Option<(Range, Value)>,
    cursor: RefCell<external::Cursor>,
}

impl Enumerator {
    fn new(receiver: &Value, method: impl Into<Name>, args: Args<'_>) -> Self {
        Self {
            receiver: receiver.clone(),
            method: method.into(),
            values: args.to_vec(),
            has_keywords: args.has_keywords,
            generator: None,
            size: None,
            steps: None,
            cursor: RefCell::default(),
        }
    }

    fn generating(
        self,
        generator: impl Fn(&mut Vm<'_>, &Value, &Proc) -> Result + 'static,
    ) -> Self {
        Self { generator: Some(Rc::new(generator)), ..self }
    }

    fn run(&self, vm: &mut Vm<'_>, block: &Proc) -> Result {
        let args =
            Args { values: &self.values, has_keywords: self.has_keywords, block: Some(block) };
        vm.nested(|vm| match &self.generator {
            Some(generator) => generator(vm, &self.receiver, block),
            None => vm.call_with(&self.receiver, self.method, args),
        })
    }
}

/// An enumerator of what `generate` makes of `source`, which is lazy if that is.
pub(super) fn generated(
    vm: &Vm<'_>,
    source: &Value,
    method: &str,
    generate: impl Fn(&mut Vm<'_>, &Value, &Proc) -> Result<()> + 'static,
) -> Value {
    let enumerator = Enumerator::new(source, method, Args::default());
    let generator = move |vm: &mut Vm<'_>, source: &Value, out: &Proc| {
        generate(vm, source, out).map(Value::from)
    };
    Value::native(
        if vm.is_a(source, &LAZY) { &LAZY } else { &ENUMERATOR },
        enumerator.generating(generator),
    )
}

methods! {
    static KERNEL_METHODS for Value;
    "to_enum" | "enum_for" (0..) => |vm, this, args| {
        let method = args.first().map_or(Ok(name!("each")), |method| vm.to_name(method))?;
        let class = if vm.is_a(this, &LAZY) { &LAZY } else { &ENUMERATOR };
        let size = args.block.map(Value::from);
        // The lazy form of a method would not yield.
        let is_lazy = vm.heap.find_method(this.class(), method).is_some_and(|it| it.owner.is(&LAZY));
        let this = &if is_lazy { vm.call(this, name!("eager"), &[])? } else { this.clone() };
        Ok(Value::native(class, Enumerator { size, ..Enumerator::new(this, method, args.skip(1)) }))
    },
}

methods! {
    pub(super) static ENUMERABLE_METHODS for Value;
    "chain" (0..) => chain,
    "lazy" (0) => |_, this, args| {
        Ok(Value::native(&LAZY, Enumerator::new(this, name!("each"), args)))
    },
}

methods! {
    static CLASS_METHODS for Class;
    "produce" (0..=2) => produce,
}

methods! {
    static METHODS for Value;
    "initialize" (0..=1) => |vm, this, args| {
        vm.check_frozen(this)?;
        let body = args.block.cloned().ok_or_else(|| vm.argument_error("no block given"))?;
        let enumerator = Enumerator {
            size: Some(args.at(0)),
            ..Enumerator::new(&Value::Nil, "each", Args::default())
        };
        this.set_payload(
            enumerator.generating(move |vm, _, out| {
                body.call1(vm, &Value::native(&YIELDER, out.clone()))
            }),
        );
        Ok(this.clone())
    },
    "initialize_copy" (1) => |vm, this, args| {
        this.set_payload(vm.payload::<Enumerator>(&args[0])?.clone());
        Ok(Value::Nil)
    },
    "each" (0..) => |vm, this, args| {
        let enumerator = vm.payload::<Enumerator>(this)?;
        if !args.is_empty() {
            let longer = Enumerator {
                values: [&enumerator.values, args.values].concat(),
                ..enumerator.clone()
            };
            return vm.call_with(
                &Value::native(&ENUMERATOR, longer),
                name!("each"),
                args.skip(args.len()),
            );
        }
        args.block.map_or_else(|| Ok(this.clone()), |block| enumerator.run(vm, block))
    },
    "with_index" (0..=1) => with_index,
    "each_with_index" (0) => |vm, this, args| {
        block_or_enumerator!(vm, this, args, "each_with_index");
        with_index(vm, this, args)
    },
    "with_object" | "each_with_object" (1) => |vm, this, args| {
        let block = block_or_enumerator!(vm, this, args, "with_object");
        vm.call_with_closure(this, name!("each"), Args::default(), |vm, yielded| {
            block.call(vm, &[yielded.packed(), args.at(0)]).map(ControlFlow::Continue)
        })?;
        Ok(args.at(0))
    },
    "+" (1) => chain,
    "size" (0) => |vm, this, _| {
        let enumerator = vm.payload::<Enumerator>(this)?;
        vm.nested(|vm| size::of(vm, enumerator))
    },
    "inspect" (0) => |vm, this, _| {
        let (receiver, call) = describe(vm, this)?;
        let call =
            if call == "each" && vm.is_a(this, &LAZY) { String::new() } else { format!(":{call}") };
        Ok(format!("#<{}: {receiver}{call}>", vm.class_name(this)).into())
    },
}

methods! {
    static YIELDER_METHODS for Value;
    "<<" (1) => |vm, this, args| vm.payload::<Proc>(this)?.call(vm, &args).map(|_| this.clone()),
    "yield" (0..) => |vm, this, args| vm.payload::<Proc>(this)?.call(vm, &args),
    "to_proc" (0) => |vm, this, _| {
        let out = vm.payload::<Proc>(this)?.clone();
        Ok(Proc::native(-1, move |vm, args| out.call(vm, &args)).into())
    },
}

/// The receiver and the call, as `inspect` shows them.
fn describe(vm: &mut Vm<'_>, this: &Value) -> Result<(String, String)> {
    let enumerator = vm.payload::<Enumerator>(this)?;
    let receiver = match (&enumerator.receiver, &enumerator.generator) {
        (Value::Nil, Some(_)) => "#<Enumerator::Generator>".to_owned(),
        (receiver, _) => vm.inspect(receiver)?.to_string(),
    };
    let values = enumerator
        .values
        .iter()
        .map(|value| Ok(vm.inspect(value)?.to_string()))
        .collect::<Result<Vec<_>>>()?;
    let values = if values.is_empty() { String::new() } else { format!("({})", values.join(", ")) };
    Ok((receiver, format!("{}{values}", enumerator.method)))
}

fn with_index(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let block = block_or_enumerator!(vm, this, args, "with_index");
    let mut index = args.given(0).map_or(Ok(0), |offset| vm.to_int(offset))?;
    vm.call_with_closure(this, name!("each"), Args::default(), |vm, yielded| {
        let result = block.call(vm, &[yielded.packed(), index.into()]);
        index = index.saturating_add(1);
        result.map(ControlFlow::Continue)
    })
}

fn chain(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let parts: Value = std::iter::once(this).chain(args.iter()).collect();
    let chain = Enumerator::new(&parts, "chain", Args::default()).generating(|vm, parts, out| {
        for part in items(vm, parts)? {
            walk(vm, &part, |vm, yielded| out.call(vm, &yielded).and(MORE))?;
        }
        Ok(parts.clone())
    });
    Ok(Value::native(if vm.is_a(this, &LAZY) { &LAZY } else { &CHAIN }, chain))
}

fn produce(vm: &mut Vm<'_>, _: &Class, args: Args<'_>) -> Result {
    let next = args.block.cloned().ok_or_else(|| vm.argument_error("no block given"))?;
    if args.has_keywords {
        return Err(vm.unsupported("`Enumerator.produce` with keywords"));
    }
    vm.check_arity(args.len(), 0, 1)?;
    let first = args.first().cloned();
    let producer = Enumerator {
        size: Some(f64::INFINITY.into()),
        ..Enumerator::new(&Value::Nil, "each", Args::default())
    };
    let producer = producer.generating(move |vm, _, out| {
        let mut produced = first.clone().map_or_else(|| next.call(vm, &[]), Ok);
        loop {
            match produced {
                Ok(item) => produced = out.call1(vm, &item).and_then(|_| next.call1(vm, &item)),
                Err(error) if vm.is_error(&error, &STOP_ITERATION) => return Ok(Value::Nil),
                Err(error) => return Err(error),
            }
        }
    });
    Ok(Value::native(&ENUMERATOR, producer))
}
