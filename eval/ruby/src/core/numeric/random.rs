//! Random, `rand` and `srand`.

use std::cell::RefCell;

use bunraku_primitives::random::Random;
use num_bigint::{BigInt, Sign};
use num_traits::{Signed, Zero};

use super::conversion::to_big;
use crate::prelude::*;

pub(super) static RANDOM: NativeClass = NativeClass::class("Random", &OBJECT)
    .methods(&[&DRAWING, &METHODS])
    .class_methods(&[&DRAWING, &CLASS_METHODS])
    .lacking("alphanumeric urlsafe_base64 uuid .alphanumeric .urlsafe_base64 .uuid")
    .constants(&[("DEFAULT", |_| Ok(RANDOM.value()))]);

struct Generator {
    seed: BigInt,
    state: RefCell<Random>,
}

impl Generator {
    fn new(vm: &mut Vm<'_>, seed: Option<&Value>) -> Result<Generator> {
        let seed = match seed {
            Some(seed) => to_big(vm, seed)?,
            None => new_seed(vm)?,
        };
        Ok(Generator { state: Random::new(seed.clone()).into(), seed })
    }
}

methods! {
    static METHODS for Value;
    "initialize" (0..=1) => |vm, this, args| {
        this.set_payload(Generator::new(vm, args.first())?);
        Ok(this.clone())
    },
    "initialize_copy" (1) => |vm, this, args| {
        let Generator { seed, state } = vm.payload(&args[0])?;
        this.set_payload(Generator { seed: seed.clone(), state: state.clone() });
        Ok(this.clone())
    },
    "==" (1) => |vm, this, args| {
        let this: &Generator = vm.payload(this)?;
        Ok(args[0]
            .payload()
            .is_some_and(|other: &Generator| this.seed == other.seed && this.state == other.state)
            .into())
    },
}

methods! {
    static DRAWING for Value;
    "rand" (0..=1) => |vm, this, args| {
        let Some(bound) = args.first() else {
            return with_generator(vm, Some(this), Random::float).map(Value::from);
        };
        draw(vm, Some(this), bound)?.ok_or_else(|| {
            let shown = if bound.is_nil() { String::new() } else { vm.show(bound) };
            vm.argument_error(format!("invalid argument - {shown}"))
        })
    },
    "random_number" (0..=1) => |vm, this, args| match draw(vm, Some(this), &args.at(0))? {
        Some(number) => Ok(number),
        None => with_generator(vm, Some(this), Random::float).map(Value::from),
    },
    "bytes" (1) => |vm, this, args| {
        let mut bytes = blank(vm, &args[0])?;
        with_generator(vm, Some(this), |random| random.fill(&mut bytes))?;
        Ok(Str::new(bytes, Encoding::Binary).into())
    },
    "random_bytes" (0..=1) => formatted_bytes,
    "hex" (0..=1) => |vm, this, args| {
        formatted_bytes(vm, this, args).and_then(|bytes| vm.call(&bytes, "unpack1", &["H*".into()]))
    },
    "base64" (0..=1) => |vm, this, args| {
        let bytes = vec![formatted_bytes(vm, this, args)?];
        vm.call(&bytes.into(), "pack", &["m0".into()])
    },
    "seed" (0) => |vm, this, _| {
        let source = source(vm, Some(this))?;
        if matches!(this, Value::Class(_)) {
            vm.set_global(name!("random"), source.clone());
        }
        Ok(vm.payload::<Generator>(&source)?.seed.clone().into())
    },
}

methods! {
    static CLASS_METHODS for Value;
    "srand" (0..=1) => srand,
    "new_seed" (0) => |vm, _, _| new_seed(vm).map(Value::from),
    "urandom" (1) => |vm, _, args| {
        let mut bytes = blank(vm, &args[0])?;
        fill_by_chance(vm, &mut bytes)?;
        Ok(Str::new(bytes, Encoding::Binary).into())
    },
}

methods! {
    pub(super) static FUNCTIONS for Value;
    "srand" (0..=1) => srand,
    "rand" (0..=1) => |vm, _, args| {
        let bound = match args.at(0) {
            range @ Value::Range(_) => return Ok(draw(vm, None, &range)?.into()),
            Value::Nil | Value::False => BigInt::ZERO,
            other => to_big(vm, &other)?.abs(),
        };
        with_generator(vm, None, |random| {
            if bound.is_zero() { random.float().into() } else { random.below_big(&bound).into() }
        })
    },
}

/// The bytes that the methods of `Random::Formatter` start from.
fn formatted_bytes(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    vm.call(this, name!("bytes"), &[args.given(0).cloned().unwrap_or(16.into())])
}

fn blank(vm: &mut Vm<'_>, length: &Value) -> Result<Vec<u8>> {
    let length = usize::try_from(vm.to_int(length)?);
    let length = length.map_err(|_| vm.argument_error("negative string size (or size too big)"))?;
    vm.check_bytes(length).map(|()| vec![0; length])
}

fn fill_by_chance(vm: &mut Vm<'_>, bytes: &mut [u8]) -> Result<()> {
    if vm.embedder().random_bytes(bytes) {
        Ok(())
    } else {
        Err(vm.unsupported("random numbers without a seed"))
    }
}

fn new_seed(vm: &mut Vm<'_>) -> Result<BigInt> {
    let mut bytes = [0; 16];
    fill_by_chance(vm, &mut bytes)?;
    Ok(BigInt::from_bytes_le(Sign::Plus, &bytes))
}

fn srand(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    let previous = vm.global(name!("random"));
    // Without a seed, chance is asked only when a number is next drawn.
    let next = args.first().map(|seed| Generator::new(vm, Some(seed))).transpose()?;
    vm.set_global(name!("random"), next.map(|next| Value::native(&RANDOM, next)).into());
    match previous.payload::<Generator>() {
        Some(previous) => Ok(previous.seed.clone().into()),
        None => Ok(new_seed(vm).unwrap_or_default().into()),
    }
}

/// The Random object that `given` stands for. Without one, or for the class, it is the default.
fn source(vm: &mut Vm<'_>, given: Option<&Value>) -> Result {
    match given {
        Some(given) if given.payload::<Generator>().is_some() => return Ok(given.clone()),
        Some(Value::Class(class)) if vm.heap().inherits(*class, &RANDOM) => {}
        Some(_) => return Err(vm.unsupported("a source of random numbers other than Random")),
        None => {}
    }
    // Until code sets or reads the seed, each draw asks the embedder, which can so keep the numbers
    // of one place in the code apart from those of another.
    match vm.global(name!("random")) {
        Value::Nil => Ok(Value::native(&RANDOM, Generator::new(vm, None)?)),
        seeded => Ok(seeded),
    }
}

/// Runs `work` on the generator that `given` stands for, or on the default one.
fn with_generator<T>(
    vm: &mut Vm<'_>,
    given: Option<&Value>,
    work: impl FnOnce(&mut Random) -> T,
) -> Result<T> {
    let source = source(vm, given)?;
    Ok(work(&mut vm.payload::<Generator>(&source)?.state.borrow_mut()))
}

/// A number below `bound` or in that range. `None` if there is none.
fn draw(vm: &mut Vm<'_>, given: Option<&Value>, bound: &Value) -> Result<Option<Value>> {
    let (start, end, exclusive) = match bound {
        Value::Nil => return Ok(None),
        Value::Range(range) if range.start().is_nil() || range.end().is_nil() => {
            return Err(vm.error(&EDOM, "Numerical argument out of domain"));
        }
        Value::Range(range) if matches!(range.end(), Value::Object(_)) => {
            return Err(vm.unsupported("a random item of this range"));
        }
        Value::Range(range) => (range.start(), range.end(), range.is_exclusive()),
        _ => (&Value::Int(0), bound, true),
    };
    if !matches!(start, Value::Float(_)) && !matches!(end, Value::Float(_)) {
        let start = to_big(vm, start)?;
        let count = to_big(vm, end)? - &start + u8::from(!exclusive);
        return with_generator(vm, given, |random| {
            count.is_positive().then(|| (start + random.below_big(&count)).into())
        });
    }
    let start = vm.to_float(start)?;
    let width = vm.to_float(end)? - start;
    if !width.is_finite() {
        return Err(vm.error(&EDOM, "Numerical argument out of domain"));
    }
    if width <= 0.0 {
        return Ok((width == 0.0 && !exclusive).then_some(start.into()));
    }
    let unit =
        with_generator(vm, given, if exclusive { Random::float } else { Random::float_inclusive })?;
    Ok(Some((unit * width + start).into()))
}
