//! `Resolv`: its address classes, and lookups in the embedder's fixed answers.

use std::net::{IpAddr, Ipv4Addr, Ipv6Addr};

use super::network::{addresses, look_up, octets};
use super::regexp;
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
    &NS,
    &MX,
    &SRV,
    &SOA,
    &TXT,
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
static NS: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::NS", &RESOURCE);
static MX: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::MX", &RESOURCE);
static SRV: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::SRV", &RESOURCE);
static SOA: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::SOA", &RESOURCE);
static TXT: NativeClass = NativeClass::class("Resolv::DNS::Resource::IN::TXT", &RESOURCE);

/// The seconds for which code may keep a fixed answer.
const TIME_TO_LIVE: i64 = 3600;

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
    "each_resource" (2) => |vm, _, args| {
        let all = records(vm, args)?;
        vm.call_with(&all.into(), name!("each"), args.skip(2)).map(|_| Value::Nil)
    },
    "getresource" (2) => |vm, _, args| {
        records(vm, args).and_then(|all| first(vm, all, "information", args))
    },
}

methods! {
    static RECORD_METHODS for Value;
    "ttl" (0) => |_, _, _| Ok(TIME_TO_LIVE.into()),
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
        let parsed = parsed.ok_or_else(|| {
            let (version, shown) = (if class.is(&IPV4) { 4 } else { 6 }, vm.show(&args[0]));
            vm.argument_error(format!("cannot interpret as IPv{version} address: {shown}"))
        })?;
        address(vm, parsed)
    },
}

methods! {
    static ADDRESS_METHODS for Value;
    "to_s" (0) => |vm, this, _| Ok(text(*vm.payload(this)?).into()),
    "inspect" (0) => |vm, this, _| {
        Ok(format!("#<{} {}>", vm.class_name(this), text(*vm.payload(this)?)).into())
    },
    "address" (0) => |vm, this, _| Ok(octets(*vm.payload(this)?)),
    "to_name" (0) => |vm, this, _| Ok(reverse_name(*vm.payload(this)?).into()),
    "==" | "eql?" (1) => |_, this, args| Ok((this.payload::<IpAddr>() == args[0].payload()).into()),
    "hash" (0) => |vm, this, _| {
        let octets = octets(*vm.payload(this)?);
        vm.call(&octets, name!("hash"), &[])
    },
}

/// An address as an object, with the variable that modules which patch its class read.
fn address(vm: &mut Vm<'_>, found: IpAddr) -> Result {
    let object = Value::native(if found.is_ipv4() { &IPV4 } else { &IPV6 }, found);
    vm.set_instance_variable(&object, "@address", octets(found)).map(|()| object)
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

/// The name that has the `PTR` records of an address.
fn reverse_name(address: IpAddr) -> String {
    match address {
        IpAddr::V4(address) => {
            format!("{}.in-addr.arpa", Ipv4Addr::from(address.to_bits().swap_bytes()))
        }
        IpAddr::V6(address) => {
            let digits = format!("{:032x}", address.to_bits());
            digits.chars().rev().flat_map(|digit| [digit, '.']).chain("ip6.arpa".chars()).collect()
        }
    }
}

/// `Resolv::DNS` gives objects, and `Resolv` text.
fn found_addresses(vm: &mut Vm<'_>, resolver: &Value, name: &Value) -> Result<Vec<Value>> {
    let found = addresses(vm, name)?.into_iter();
    match vm.is_a(resolver, &DNS) {
        true => found.map(|found| address(vm, found)).collect(),
        false => Ok(found.map(|found| found.to_string().into()).collect()),
    }
}

fn names(vm: &mut Vm<'_>, address: &Value) -> Result<Vec<Value>> {
    let address = vm.to_s(address)?.to_string();
    Ok(look_up(vm, &address, &["PTR"])?.into_iter().map(Value::from).collect())
}

fn records(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Vec<Value>> {
    let Value::Class(class) = args[1] else { return Err(vm.conversion_error(&args[1], "Class")) };
    let (name, kind) = (vm.to_s(&args[0])?.to_string(), vm.heap().describe_class(class));
    let kind = kind.rsplit(':').next().unwrap_or_default();
    let mut records = Vec::new();
    for answer in look_up(vm, &name, &[kind])? {
        let record = Value::object(class);
        let own_class = Value::from(vm.singleton_class(&record)?);
        for (field, value) in fields(vm, kind, &answer)? {
            vm.set_instance_variable(&record, format!("@{field}").as_str(), value)?;
            vm.call(&own_class, "attr_reader", &[Value::symbol(field)])?;
        }
        records.push(record);
    }
    Ok(records)
}

/// The parts of a record whose data is written as in a zone file.
fn fields(vm: &mut Vm<'_>, kind: &str, data: &str) -> Result<Vec<(&'static str, Value)>> {
    let names = match kind {
        "TXT" => {
            return Ok(vec![("data", data.into()), ("strings", vec![Value::from(data)].into())]);
        }
        "A" | "AAAA" => "address",
        "MX" => "preference exchange",
        "SRV" => "priority weight port target",
        "SOA" => "mname rname serial refresh retry expire minimum",
        _ => "name",
    };
    if names.split(' ').count() != data.split_whitespace().count() {
        return Err(vm.unsupported(format!("an answer for {kind} in the form `{names}`")));
    }
    let field = |(name, word): (&'static str, &str)| match (word.parse::<i64>(), word.parse()) {
        (Ok(number), _) => Ok((name, number.into())),
        (_, Ok(found)) => Ok((name, address(vm, found)?)),
        _ => Ok((name, word.trim_end_matches('.').into())),
    };
    names.split(' ').zip(data.split_whitespace()).map(field).collect()
}

fn first(vm: &mut Vm<'_>, all: Vec<Value>, sought: &str, args: Args<'_>) -> Result {
    let name = vm.to_s(&args[0])?;
    all.into_iter().next().ok_or_else(|| vm.error(&RESOLV_ERROR, format!("no {sought} for {name}")))
}
