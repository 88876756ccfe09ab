//! `Digest`, the part of `OpenSSL` that stands on hash functions, and the checksums of `Zlib`.

mod algorithm;
mod openssl;

use std::cell::RefCell;

use algorithm::Algorithm;
use base64::Engine;

use super::{ascii, binary, bytes_of};
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[
    &DIGEST,
    &DIGEST_CLASS,
    &BASE,
    &MD5,
    &SHA1,
    &SHA2,
    &SHA256,
    &SHA384,
    &SHA512,
    &ZLIB,
    &openssl::OPENSSL,
    &openssl::ERROR,
    &openssl::DIGEST,
    &openssl::MD5,
    &openssl::SHA1,
    &openssl::SHA224,
    &openssl::SHA256,
    &openssl::SHA384,
    &openssl::SHA512,
    &openssl::HMAC,
    &openssl::KDF,
    &openssl::PKCS5,
    &openssl::RANDOM,
    &openssl::SSL,
    &openssl::SSL_ERROR,
];

static DIGEST: NativeClass =
    NativeClass::module("Digest").functions(&[&FUNCTIONS]).lacking("RMD160 .bubblebabble");
static DIGEST_CLASS: NativeClass = NativeClass::class("Digest::Class", &OBJECT)
    .class_methods(&[&CLASS_METHODS])
    .methods(&[&METHODS])
    .lacking("bubblebabble .bubblebabble");
static BASE: NativeClass = NativeClass::class("Digest::Base", &DIGEST_CLASS);
static MD5: NativeClass = NativeClass::class("Digest::MD5", &BASE);
static SHA1: NativeClass = NativeClass::class("Digest::SHA1", &BASE);
static SHA256: NativeClass = NativeClass::class("Digest::SHA256", &BASE);
static SHA384: NativeClass = NativeClass::class("Digest::SHA384", &BASE);
static SHA512: NativeClass = NativeClass::class("Digest::SHA512", &BASE);
static SHA2: NativeClass =
    NativeClass::class("Digest::SHA2", &DIGEST_CLASS).methods(&[&SHA2_METHODS]);
static ZLIB: NativeClass = NativeClass::module("Zlib").functions(&[&CHECKSUMS]).incomplete();

/// The payload of a digest or an HMAC. The data is hashed when the result is asked for.
#[derive(Clone)]
struct Hasher {
    algorithm: &'static Algorithm,
    key: Option<Vec<u8>>,
    data: RefCell<Vec<u8>>,
}

impl Hasher {
    fn new(algorithm: &'static Algorithm) -> Self {
        Self { algorithm, key: None, data: RefCell::default() }
    }

    fn result(&self) -> Vec<u8> {
        match &self.key {
            Some(key) => (self.algorithm.hmac)(key, &self.data.borrow()),
            None => (self.algorithm.digest)(&self.data.borrow()),
        }
    }
}

methods! {
    static FUNCTIONS for Value;
    "hexencode" (1) => |vm, _, args| bytes_of(vm, &args[0]).map(hexadecimal),
}

methods! {
    static CLASS_METHODS for Class;
    "digest" (1..) => |vm, class, args| digest_once(vm, *class, args).map(binary),
    "hexdigest" (1..) => |vm, class, args| digest_once(vm, *class, args).map(hexadecimal),
    "base64digest" (1..) => |vm, class, args| digest_once(vm, *class, args).map(base64),
    "file" (1..) => |vm, class, args| {
        let digest = vm.instantiate(*class, args.skip(1))?;
        vm.call(&digest, name!("file"), &args[..1])
    },
}

methods! {
    static METHODS for Value;
    "initialize" (0) => |vm, this, _| {
        let algorithm = algorithm_of_class(vm, vm.class_of(this));
        this.set_payload(Hasher::new(
            algorithm.ok_or_else(|| vm.unsupported("a digest class of one's own"))?,
        ));
        Ok(Value::Nil)
    },
    "initialize_copy" (1) => |vm, this, args| {
        this.set_payload(vm.payload::<Hasher>(&args[0])?.clone());
        Ok(Value::Nil)
    },
    "update" | "<<" (1) => |vm, this, args| update(vm, this, &args[0]),
    "file" (1) => |vm, this, args| {
        let data = super::files::read(vm, &args[0])?;
        update(vm, this, &binary(data))
    },
    "new" (0) => |vm, this, _| {
        vm.call(this, name!("dup"), &[]).and_then(|copy| vm.call(&copy, name!("reset"), &[]))
    },
    "reset" (0) => |vm, this, _| finish(vm, this, None, true).map(|_| this.clone()),
    "digest" (0..=1) => |vm, this, args| finish(vm, this, args.first(), false).map(binary),
    "hexdigest" | "to_s" (0..=1) => |vm, this, args| {
        finish(vm, this, args.first(), false).map(hexadecimal)
    },
    "base64digest" (0..=1) => |vm, this, args| finish(vm, this, args.given(0), false).map(base64),
    "digest!" (0) => |vm, this, _| finish(vm, this, None, true).map(binary),
    "hexdigest!" (0) => |vm, this, _| finish(vm, this, None, true).map(hexadecimal),
    "base64digest!" (0) => |vm, this, _| finish(vm, this, None, true).map(base64),
    "digest_length" | "length" | "size" (0) => |vm, this, _| {
        Ok(vm.payload::<Hasher>(this)?.algorithm.digest_length().into())
    },
    "block_length" (0) => |vm, this, _| {
        Ok(vm.payload::<Hasher>(this)?.algorithm.block_length.into())
    },
    "==" (1) => |vm, this, args| {
        let ours = vm.payload::<Hasher>(this)?.result();
        match args[0].payload::<Hasher>() {
            Some(other) => Ok((ours == other.result()).into()),
            None => {
                let text = vm.try_str(&args[0])?.into();
                vm.equal(&hexadecimal(ours), &text).map(Value::from)
            }
        }
    },
    "inspect" (0) => |vm, this, _| {
        let result = hex::encode(vm.payload::<Hasher>(this)?.result());
        Ok(format!("#<{}: {result}>", vm.class_name(this)).into())
    },
}

methods! {
    static SHA2_METHODS for Value;
    "initialize" (0..=1) => |vm, this, args| {
        let bits = args.first().map_or(Ok(256), |bits| vm.to_int(bits))?;
        let algorithm = Algorithm::named(&format!("SHA{bits}")).filter(|_| bits >= 256);
        this.set_payload(Hasher::new(
            algorithm
                .ok_or_else(|| vm.argument_error(format!("unsupported bit length: {bits}")))?,
        ));
        Ok(Value::Nil)
    },
}

methods! {
    static CHECKSUMS for Value;
    "crc32" (0..=2) => |vm, _, args| {
        let (data, start) = checksum_arguments(vm, args, 0)?;
        let mut hasher = crc32fast::Hasher::new_with_initial(start);
        hasher.update(&data);
        Ok(hasher.finalize().into())
    },
    "adler32" (0..=2) => |vm, _, args| {
        let (data, start) = checksum_arguments(vm, args, 1)?;
        let mut hasher = adler2::Adler32::from_checksum(start);
        hasher.write_slice(&data);
        Ok(hasher.checksum().into())
    },
}

fn checksum_arguments(vm: &mut Vm<'_>, args: Args<'_>, start: u32) -> Result<(Vec<u8>, u32)> {
    let Some(data) = args.given(0) else { return Ok((Vec::new(), start)) };
    Ok((
        bytes_of(vm, data)?,
        args.given(1).map_or(Ok(start.into()), |start| vm.to_int(start))? as u32,
    ))
}

fn hexadecimal(bytes: Vec<u8>) -> Value {
    ascii(hex::encode(bytes))
}

fn base64(bytes: Vec<u8>) -> Value {
    ascii(base64::engine::general_purpose::STANDARD.encode(bytes))
}

/// The algorithm that a built-in class, or the nearest one above, is named after.
fn algorithm_of_class(vm: &Vm<'_>, class: Class) -> Option<&'static Algorithm> {
    let native = std::iter::successors(Some(class), |&class| vm.heap().superclass(class))
        .find_map(Class::native)?;
    Algorithm::named(native.name.rsplit_once("::")?.1)
}

fn digest_once(vm: &mut Vm<'_>, class: Class, args: Args<'_>) -> Result<Vec<u8>> {
    // `OpenSSL::Digest` itself takes the name of the algorithm first, and all others the data.
    let (data, settings) = if class.is(&openssl::DIGEST) {
        (args.at(1), &args[..1])
    } else {
        (args.at(0), &args[1..])
    };
    let digest = vm.instantiate(class, Args::new(settings))?;
    finish(vm, &digest, Some(&data), false)
}

fn update(vm: &mut Vm<'_>, this: &Value, data: &Value) -> Result {
    let (hasher, data) = (vm.payload::<Hasher>(this)?, bytes_of(vm, data)?);
    vm.check_bytes(hasher.data.borrow().len() + data.len())?;
    hasher.data.borrow_mut().extend(data);
    Ok(this.clone())
}

/// The result for what was added so far, or else for `data` alone, which also resets the digest.
fn finish(vm: &mut Vm<'_>, this: &Value, data: Option<&Value>, reset: bool) -> Result<Vec<u8>> {
    let hasher = vm.payload::<Hasher>(this)?;
    if let Some(data) = data {
        hasher.data.replace(bytes_of(vm, data)?);
    }
    vm.steps(hasher.data.borrow().len() / 16)?;
    let result = hasher.result();
    if reset || data.is_some() {
        hasher.data.take();
    }
    Ok(result)
}
