//! `IPAddr`. Its state is in the instance variables that Ruby's has, since modules reach for them.

mod address;

use std::hash::BuildHasher;

pub(super) use address::Family;
use address::{Address, Refusal, is_zone};
use num_bigint::BigInt;
use num_traits::ToPrimitive;
use rustc_hash::FxBuildHasher;

use super::{binary, bytes_of, field};
use crate::core::collections::{hash_value, ordering_value};
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] =
    &[&IPADDR, &ERROR, &INVALID_ADDRESS, &INVALID_PREFIX, &WRONG_FAMILY];

static IPADDR: NativeClass = NativeClass::class("IPAddr", &OBJECT)
    .including(&[&COMPARABLE])
    .class_methods(&[&CLASS_METHODS])
    .methods(&[&READING, &DERIVING])
    .private_methods(&[&INTERNAL])
    .constants(&[
        ("IN4MASK", |_| Ok(integer(Family::V4.full_mask()))),
        ("IN6MASK", |_| Ok(integer(Family::V6.full_mask()))),
    ]);
static ERROR: NativeClass = NativeClass::class("IPAddr::Error", &ARGUMENT_ERROR);
static INVALID_ADDRESS: NativeClass = NativeClass::class("IPAddr::InvalidAddressError", &ERROR);
static INVALID_PREFIX: NativeClass =
    NativeClass::class("IPAddr::InvalidPrefixError", &INVALID_ADDRESS);
static WRONG_FAMILY: NativeClass = NativeClass::class("IPAddr::AddressFamilyError", &ERROR);

methods! {
    static CLASS_METHODS for Class;
    "ntop" (1) => |vm, _, args| {
        from_octets(vm, &args[0]).map(|address| address.family.in_full(address.bits).into())
    },
    "new_ntoh" (1) => |vm, class, args| {
        from_octets(vm, &args[0]).and_then(|it| store(vm, &Value::object(*class), &it))
    },
}

methods! {
    static READING for Value;
    "initialize" (0..=2) => initialize,
    "family" (0) => |vm, this, _| field(vm, this, "@family"),
    "to_i" (0) => |vm, this, _| field(vm, this, "@addr"),
    "to_s" (0) => |vm, this, _| Ok(load(vm, this)?.short().into()),
    "to_string" (0) => |vm, this, _| {
        load(vm, this).map(|it| (it.family.in_full(it.bits) + it.zone()).into())
    },
    "netmask" (0) => |vm, this, _| load(vm, this).map(|it| it.family.in_full(it.mask).into()),
    "prefix" (0) => |vm, this, _| Ok(load(vm, this)?.prefix().into()),
    "hton" (0) => |vm, this, _| Ok(binary(load(vm, this)?.octets())),
    "zone_id" (0) => |vm, this, _| Ok(load_as(vm, this, Family::V6)?.zone.into()),
    "ipv4?" (0) => |vm, this, _| Ok((load(vm, this)?.family == Family::V4).into()),
    "ipv6?" (0) => |vm, this, _| Ok((load(vm, this)?.family == Family::V6).into()),
    "ipv4_mapped?" (0) => |vm, this, _| Ok(load(vm, this)?.is_v4_mapped().into()),
    "ipv4_compat?" (0) => |vm, this, _| Ok(load(vm, this)?.is_v4_compatible().into()),
    "cidr" (0) => |vm, this, _| load(vm, this).map(|it| format!("{}/{}", it.short(), it.prefix()).into()),
    "wildcard_mask" (0) => |vm, this, _| {
        load(vm, this).map(|it| it.family.in_full(it.mask ^ it.family.full_mask()).into())
    },
    "loopback?" (0) => |vm, this, _| {
        let it = load(vm, this)?;
        Ok(((it.family, it.bits) == (Family::V6, 1) || is_within(vm, it, &[(0x7f00, 8)], &[])).into())
    },
    "private?" (0) => |vm, this, _| {
        let v4 = [(0x0a00, 8), (0xac10, 12), (0xc0a8, 16)];
        load(vm, this).map(|it| is_within(vm, it, &v4, &[(0xfc00, 7)]).into())
    },
    "link_local?" (0) => |vm, this, _| {
        load(vm, this).map(|it| is_within(vm, it, &[(0xa9fe, 16)], &[(0xfe80, 10)]).into())
    },
    "reverse" (0) => |vm, this, _| {
        load(vm, this).map(|it| {
            (it.reversed() + if it.family == Family::V4 { ".in-addr.arpa" } else { ".ip6.arpa" })
                .into()
        })
    },
    "ip6_arpa" (0) => |vm, this, _| {
        Ok((load_as(vm, this, Family::V6)?.reversed() + ".ip6.arpa").into())
    },
    "ip6_int" (0) => |vm, this, _| {
        Ok((load_as(vm, this, Family::V6)?.reversed() + ".ip6.int").into())
    },
    "include?" | "===" (1) => |vm, this, args| {
        let (ours, theirs) = both(vm, this, &args[0])?;
        Ok((ours.family == theirs.family
            && ours.first() <= theirs.first()
            && ours.last() >= theirs.last())
        .into())
    },
    "<=>" (1) => |vm, this, args| compare(vm, this, &args[0]).map(ordering_value),
    "==" (1) => |vm, this, args| {
        Ok(compare(vm, this, &args[0])?.is_some_and(|order| order.is_eq()).into())
    },
    "eql?" (1) => |vm, this, args| {
        Ok((vm.is_a(&args[0], &IPADDR) && load(vm, this)? == load(vm, &args[0])?).into())
    },
    "hash" (0) => |vm, this, _| Ok(hash_value(FxBuildHasher.hash_one(load(vm, this)?))),
    "inspect" (0) => |vm, this, _| {
        let it = load(vm, this)?;
        let (bits, mask) = (it.family.in_full(it.bits), it.family.in_full(it.mask));
        Ok(format!(
            "#<{}: IP{}:{bits}{}/{mask}>",
            vm.class_name(this),
            it.family.version(),
            it.zone()
        )
        .into())
    },
}

methods! {
    static DERIVING for Value;
    "mask" (1) => |vm, this, args| masked(vm, this, &args[0]).and_then(|it| like(vm, this, &it)),
    "prefix=" (1) => |vm, this, args| match args[0] {
        Value::Int(_) => masked(vm, this, &args[0]).and_then(|it| store(vm, this, &it)),
        _ => load(vm, this).and_then(|it| {
            Err(vm.error(&INVALID_PREFIX, format!("prefix must be an integer: {}", it.bits)))
        }),
    },
    "zone_id=" (1) => |vm, this, args| {
        let zone = args.given(0).map(|zone| vm.to_text(zone)).transpose()?;
        if !zone.as_deref().is_none_or(is_zone) {
            return Err(vm.error(&INVALID_ADDRESS, "invalid zone identifier for address"));
        }
        load_as(vm, this, Family::V6).and_then(|it| store(vm, this, &Address { zone, ..it }))
    },
    "&" (1) => |vm, this, args| {
        both(vm, this, &args[0]).and_then(|(a, b)| with_bits(vm, this, |_| Some(a.bits & b.bits)))
    },
    "|" (1) => |vm, this, args| {
        both(vm, this, &args[0]).and_then(|(a, b)| with_bits(vm, this, |_| Some(a.bits | b.bits)))
    },
    "~" (0) => |vm, this, _| with_bits(vm, this, |it| Some(!it.bits & it.family.full_mask())),
    "<<" (1) => |vm, this, args| vm.to_int(&args[0]).and_then(|places| shift(vm, this, places)),
    ">>" (1) => |vm, this, args| {
        vm.to_int(&args[0]).and_then(|places| shift(vm, this, places.saturating_neg()))
    },
    "+" (1) => |vm, this, args| {
        let offset = vm.to_int(&args[0])?;
        with_bits(vm, this, |it| it.bits.checked_add_signed(offset.into()))
    },
    "-" (1) => |vm, this, args| {
        let offset = vm.to_int(&args[0])?;
        with_bits(vm, this, |it| it.bits.checked_add_signed(-i128::from(offset)))
    },
    "succ" (0) => |vm, this, _| with_bits(vm, this, |it| it.bits.checked_add(1)),
    "to_range" (0) => |vm, this, _| {
        let it = load(vm, this)?;
        let mut end = |bits| like(vm, this, &Address::host(it.family, bits));
        Ok(Range::new(end(it.first())?, end(it.last())?, false).into())
    },
    "ipv4_mapped" (0) => |vm, this, _| {
        let it = load_as(vm, this, Family::V4)?;
        like(
            vm,
            this,
            &Address {
                family: Family::V6,
                bits: it.bits | 0xffff << 32,
                mask: it.mask | u128::MAX << 32,
                ..it
            },
        )
    },
    "ipv4_compat" (0) => |vm, this, _| {
        let it = load_as(vm, this, Family::V4)?;
        let mask = it.mask | if vm.has(Change::MappedAddresses) { u128::MAX << 32 } else { 0 };
        like(vm, this, &Address { family: Family::V6, mask, ..it })
    },
    "native" (0) => |vm, this, _| {
        let (it, low) = (load(vm, this)?, Family::V4.full_mask());
        if !it.is_v4_mapped() && !it.is_v4_compatible() {
            return Ok(this.clone());
        }
        like(
            vm,
            this,
            &Address { family: Family::V4, bits: it.bits & low, mask: it.mask & low, ..it },
        )
    },
}

methods! {
    static INTERNAL for Value;
    "mask!" (1) => |vm, this, args| masked(vm, this, &args[0]).and_then(|it| store(vm, this, &it)),
    "_to_string" (1) => |vm, this, args| {
        Ok(load(vm, this)?.family.in_full(unsigned(&args[0]).unwrap_or(0)).into())
    },
}

fn is_within(vm: &Vm<'_>, address: Address, v4: &[(u16, u32)], v6: &[(u16, u32)]) -> bool {
    let is_mapped = vm.has(Change::MappedAddresses) && (address.bits >> 32) as u16 == 0xffff;
    let mapped = Address::host(Family::V4, address.bits & Family::V4.full_mask());
    address.is_within(v4, v6) || is_mapped && mapped.is_within(v4, v6)
}

fn raise(vm: &Vm<'_>, refusal: Refusal) -> Error {
    match refusal {
        Refusal::Address(message) => vm.error(&INVALID_ADDRESS, message),
        Refusal::Prefix(message) => vm.error(&INVALID_PREFIX, message),
        Refusal::Family(message) => vm.error(&WRONG_FAMILY, message),
    }
}

fn integer(bits: u128) -> Value {
    BigInt::from(bits).into()
}

fn unsigned(value: &Value) -> Option<u128> {
    match value {
        Value::Int(number) => number.to_u128(),
        Value::BigInt(number) => number.to_u128(),
        _ => None,
    }
}

fn family_of(value: &Value) -> Option<Family> {
    [Family::V4, Family::V6].into_iter().find(|family| value.is_same(&family.number().into()))
}

fn load(vm: &mut Vm<'_>, this: &Value) -> Result<Address> {
    let family = family_of(&field(vm, this, "@family")?)
        .ok_or_else(|| vm.error(&WRONG_FAMILY, "unsupported address family"))?;
    let mut number = |name| {
        field(vm, this, name).map(|value| unsigned(&value).unwrap_or(0) & family.full_mask())
    };
    let (bits, mask) = (number("@addr")?, number("@mask_addr")?);
    let zone = if let Value::Str(zone) = field(vm, this, "@zone_id")? {
        Some(zone.to_string())
    } else {
        None
    };
    Ok(Address { family, bits, mask, zone })
}

fn load_as(vm: &mut Vm<'_>, this: &Value, family: Family) -> Result<Address> {
    match load(vm, this)? {
        address if address.family == family => Ok(address),
        other => Err(vm.error(
            &INVALID_ADDRESS,
            format!("not an IP{} address: {}", family.version(), other.bits),
        )),
    }
}

fn store(vm: &mut Vm<'_>, this: &Value, address: &Address) -> Result {
    vm.set_instance_variable(this, name!("@mask_addr"), integer(address.mask))?;
    vm.set_instance_variable(this, name!("@family"), address.family.number().into())?;
    vm.set_instance_variable(this, name!("@addr"), integer(address.bits))?;
    vm.set_instance_variable(this, name!("@zone_id"), address.zone.as_deref().into())?;
    Ok(this.clone())
}

/// A new object of the same class as `this`.
fn like(vm: &mut Vm<'_>, this: &Value, address: &Address) -> Result {
    store(vm, &Value::object(vm.class_of(this)), address)
}

fn initialize(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let family = match args.get(1) {
        None | Some(Value::Int(0)) => None,
        Some(other) => {
            let shown = vm.to_s(other)?;
            Some(family_of(other).ok_or_else(|| {
                vm.error(&WRONG_FAMILY, format!("unsupported address family: {shown}"))
            })?)
        }
    };
    let address = convert(vm, &args.first().cloned().unwrap_or_else(|| "::".into()), family)?;
    store(vm, this, &address)
}

fn convert(vm: &mut Vm<'_>, value: &Value, family: Option<Family>) -> Result<Address> {
    if let Value::Str(text) = value {
        return Address::parse(&text.text(), family).map_err(|refusal| raise(vm, refusal));
    }
    let family =
        family.ok_or_else(|| vm.error(&WRONG_FAMILY, "address family must be specified"))?;
    let bits =
        unsigned(&vm.call(value, name!("to_i"), &[])?).filter(|&bits| bits <= family.full_mask());
    Ok(Address::host(family, bits.ok_or_else(|| raise(vm, address::invalid()))?))
}

/// This address, and what `other` means beside it.
fn both(vm: &mut Vm<'_>, this: &Value, other: &Value) -> Result<(Address, Address)> {
    let ours = load(vm, this)?;
    let theirs = match other {
        _ if vm.is_a(other, &IPADDR) => load(vm, other)?,
        Value::Str(_) => convert(vm, other, None)?,
        _ => convert(vm, other, Some(ours.family))?,
    };
    Ok((ours, theirs))
}

fn compare(vm: &mut Vm<'_>, this: &Value, other: &Value) -> Result<Option<std::cmp::Ordering>> {
    match both(vm, this, other) {
        Ok((ours, theirs)) => {
            Ok((ours.family == theirs.family).then(|| ours.bits.cmp(&theirs.bits)))
        }
        Err(error) if vm.is_error(&error, &STANDARD_ERROR) => Ok(None),
        Err(error) => Err(error),
    }
}

fn masked(vm: &mut Vm<'_>, this: &Value, mask: &Value) -> Result<Address> {
    let mut address = load(vm, this)?;
    let outcome = match mask {
        Value::Str(text) => address.apply_mask(&text.text()),
        length => address.apply_prefix(vm.to_int(length)?),
    };
    outcome.map(|()| address).map_err(|refusal| raise(vm, refusal))
}

fn with_bits(
    vm: &mut Vm<'_>,
    this: &Value,
    change: impl FnOnce(&Address) -> Option<u128>,
) -> Result {
    let address = load(vm, this)?;
    match change(&address).filter(|&bits| bits <= address.family.full_mask()) {
        Some(bits) => like(vm, this, &Address { bits, ..address }),
        None => Err(vm.error(&INVALID_ADDRESS, format!("invalid address: {}", address.bits))),
    }
}

/// Shifts left, or right for negative `places`.
fn shift(vm: &mut Vm<'_>, this: &Value, places: i64) -> Result {
    let distance = u32::try_from(places.unsigned_abs()).unwrap_or(u32::MAX);
    let shifted = if places < 0 { u128::checked_shr } else { u128::checked_shl };
    with_bits(vm, this, |it| Some(shifted(it.bits, distance).unwrap_or(0) & it.family.full_mask()))
}

fn from_octets(vm: &mut Vm<'_>, value: &Value) -> Result<Address> {
    let encoding = vm.to_str(value)?.encoding();
    if vm.has(Change::OctetsAreBinary) && encoding != Encoding::Binary {
        let name = vm.call(value, "encoding", &[]).and_then(|it| vm.to_s(&it))?;
        let message = format!("invalid encoding (given {name}, expected BINARY)");
        return Err(vm.error(&INVALID_ADDRESS, message));
    }
    let octets = bytes_of(vm, value)?;
    let family = [Family::V4, Family::V6]
        .into_iter()
        .find(|family| family.bits() as usize == 8 * octets.len());
    let family = family.ok_or_else(|| vm.error(&WRONG_FAMILY, "unsupported address family"))?;
    Ok(Address::host(
        family,
        octets.into_iter().fold(0, |bits, octet| bits << 8 | u128::from(octet)),
    ))
}
