//! `Resolv`: its address classes, and lookups in the embedder's fixed answers.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::network::{addresses, look_up, octets};
use super::{field, regexp};
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[
    &RESOLV,
    &RESOLV_ERROR,
    &RESOLV_TIMEOUT,
    &IPV4,
    &IPV6,
    &DNS,
    &RESOURCE,
    &INTERNET,
    &A,
    &AAAA,
    &CNAME,
    &PTR,
];

static RESOLV: NativeClass = NativeClass::class("Resolv", &OBJECT)
    .class_methods(&[&LOOKUPS])
    .methods(&[&LOOKUPS])
    .constants(&[("AddressRegex", |vm| regexp(vm, &format!("{}|{}", v4_pattern(), v6_pattern())))]);
static RESOLV_ERROR: NativeClass = NativeClass::class("Resolv::ResolvError", &STANDARD_ERROR);
static RESOLV_TIMEOUT: NativeClass =
    NativeClass::class("Resolv::ResolvTimeout", &super::mixins::TIMEOUT_ERROR);
static IPV4: NativeClass = NativeClass::class("Resolv::IPv4", &OBJECT)
    .class_methods(&[&CREATING])
    .methods(&[&ADDRESS_METHODS])
    .constants(&[("Regex", |vm| regexp(vm, &v4_pattern())), ("Regex256", |vm| regexp(vm, OCTET))]);
static IPV6: NativeClass = NativeClass::class("Resolv::IPv6", &OBJECT)
    .class_methods(&[&CREATING])
    .methods(&[&ADDRESS_METHODS])
    .constants(&[("Regex", |vm| regexp(vm, &v6_pattern()))]);
static DNS: NativeClass = NativeClass::class("Resolv::DNS", &OBJECT)
    .class_methods(&[&OPENING])
    .methods(&[&LOOKUPS, &DNS_METHODS])
    .incomplete();
static RESOURCE: NativeClass =
    NativeClass::class("Resolv::DNS::Resource", &OBJECT).methods(&[&RECORD_METHODS]).incomplete();
static INTERNET: NativeClass = NativeClass::module("Resolv::DNS::Resource::IN").incomplete();
static A: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::A", &RESOURCE);
static AAAA: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::AAAA", &RESOURCE);
static CNAME: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::CNAME", &RESOURCE);
static PTR: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::PTR", &RESOURCE);

const OCTET: &str = "25[0-5]|2[0-4][0-9]|1[0-9][0-9]|[1-9]?[0-9]";

fn v4_pattern() -> String {
    format!(r"\A({OCTET})\.({OCTET})\.({OCTET})\.({OCTET})\z")
}

/// As lenient as Ruby's: it counts no groups around `::`, and takes any numbers in a dotted tail.
fn v6_pattern() -> String {
    let (group, dotted) = (r"\h{1,4}", r"(\d+)\.(\d+)\.(\d+)\.(\d+)");
    let groups = format!("((?:{group}(?::{group})*)?)");
    let forms = [
        format!("(?:{group}:){{7}}{group}"),
        format!("{groups}::{groups}"),
        format!("((?:{group}:){{6}}){dotted}"),
        format!("{groups}::((?:{group}:)*){dotted}"),
        format!(r"[Ff][Ee]80(?::{group}){{7}}%[0-9A-Za-z\-]+"),
        format!(r"[Ff][Ee]80:(?:{groups}::{groups}|:{groups})?:{group}%[0-9A-Za-z.\-]+"),
    ];
    format!(r"\A(?:{})\z", forms.join("|"))
}

methods! {
    static LOOKUPS for Value;
    "getaddress" (1) => |vm, this, args| {
        found_addresses(vm, this, &args[0]).and_then(|all| first(vm, all, "address", args))
    },
    "getaddresses" (1) => |vm, this, args| found_addresses(vm, this, &args[0]).map(Value::from),
    "each_address" (1) => |vm, this, args| {
        let all = found_addresses(vm, this, &args[0])?;
        vm.call_with(&all.into(), name!("each"), args.skip(1)).map(|_| Value::Nil)
    },
    "getname" (1) => |vm, _, args| names(vm, &args[0]).and_then(|all| first(vm, all, "name", args)),
    "getnames" (1) => |vm, _, args| names(vm, &args[0]).map(Value::from),
}

methods! {
    static OPENING for Class;
    "open" (0..=1) => |vm, class, args| {
        let resolver = Value::object(*class);
        args.block.map_or_else(|| Ok(resolver.clone()), |block| block.call1(vm, &resolver))
    },
}

methods! {
    static DNS_METHODS for Value;
    // Which server is asked, and for how long, makes no difference to fixed answers.
    "initialize" | "timeouts=" | "close" (0..=1) => |_, _, _| Ok(Value::Nil),
    "getresources" (2) => |vm, _, args| records(vm, args).map(Value::from),
    "getresource" (2) => |vm, _, args| {
        records(vm, args).and_then(|all| first(vm, all, "information", args))
    },
}

methods! {
    static RECORD_METHODS for Value;
    "address" | "name" (0) => |vm, this, _| field(vm, this, "answer"),
}

methods! {
    static CREATING for Class;
    "create" (1) => |vm, class, args| {
        let parsed = match &args[0] {
            ready if vm.is_a(ready, *class) => return Ok(ready.clone()),
            Value::Str(text) if class.is(&IPV4) => {
                text.text().parse::<Ipv4Addr>().ok().map(IpAddr::V4)
            }
            Value::Str(text) => text.text().parse::<Ipv6Addr>().ok().map(IpAddr::V6),
            _ => None,
        };
        parsed.map(address).ok_or_else(|| {
            let (version, shown) = (if class.is(&IPV4) { 4 } else { 6 }, vm.show(&args[0]));
            vm.argument_error(format!("cannot interpret as IPv{version} address: {shown}"))
        })
    },
}

methods! {
    static ADDRESS_METHODS for Value;
    "to_s" (0) => |vm, this, _| Ok(text(*vm.payload(this)?).into()),
    "inspect" (0) => |vm, this, _| {
        Ok(format!("#<{} {}>", vm.class_name(this), text(*vm.payload(this)?)).into())
    },
    "address" (0) => |vm, this, _| Ok(octets(*vm.payload(this)?)),
    "==" | "eql?" (1) => |_, this, args| Ok((this.payload::<IpAddr>() == args[0].payload()).into()),
    "hash" (0) => |vm, this, _| {
        let octets = octets(*vm.payload(this)?);
        vm.call(&octets, name!("hash"), &[])
    },
}

fn address(address: IpAddr) -> Value {
    Value::native(if address.is_ipv4() { &IPV4 } else { &IPV6 }, address)
}

/// Unlike the usual short form, this leaves out the first run of zeros, however short it is.
fn text(address: IpAddr) -> String {
    let IpAddr::V6(address) = address else { return address.to_string() };
    let groups = address.segments();
    let join = |groups: &[u16]| {
        groups.iter().map(|group| format!("{group:x}")).collect::<Vec<_>>().join(":")
    };
    let Some(start) = groups.iter().position(|&group| group == 0) else { return join(&groups) };
    let end = start + groups[start..].iter().take_while(|&&group| group == 0).count();
    format!("{}::{}", join(&groups[..start]), join(&groups[end..]))
}

/// `Resolv::DNS` gives objects, and `Resolv` text.
fn found_addresses(vm: &mut Vm<'_>, resolver: &Value, name: &Value) -> Result<Vec<Value>> {
    let present =
        if vm.is_a(resolver, &DNS) { address } else { |found: IpAddr| found.to_string().into() };
    Ok(addresses(vm, name)?.into_iter().map(present).collect())
}

fn names(vm: &mut Vm<'_>, address: &Value) -> Result<Vec<Value>> {
    let address = vm.to_s(address)?.to_string();
    Ok(look_up(vm, &address, &["PTR"])?.into_iter().map(Value::from).collect())
}

fn records(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Vec<Value>> {
    let Value::Class(class) = args[1] else { return Err(vm.conversion_error(&args[1], "Class")) };
    let (name, kind) = (vm.to_s(&args[0])?.to_string(), vm.heap().describe_class(class));
    let answers = look_up(vm, &name, &[kind.rsplit(':').next().unwrap_or_default()])?;
    let record = |answer: String| {
        let record = Value::object(class);
        vm.set_instance_variable(
            &record,
            "answer",
            answer.parse().map_or_else(|_| answer.into(), address),
        )
        .map(|()| record)
    };
    answers.into_iter().map(record).collect()
}

fn first(vm: &mut Vm<'_>, all: Vec<Value>, sought: &str, args: Args<'_>) -> Result {
    let name = vm.to_s(&args[0])?;
    all.into_iter().next().ok_or_else(|| vm.error(&RESOLV_ERROR, format!("no {sought} for {name}")))
}
