//! Sockets. Names are looked up in the embedder's fixed answers, and the rest is refused.

use std::net::IpAddr;

use super::ipaddr::Family;
use super::{binary, refuse};
use crate::core::runtime::run_command;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] =
    &[&SOCKET, &SOCKET_CONSTANTS, &SOCKET_ERROR, &IP_SOCKET, &TCP_SOCKET, &UDP_SOCKET, &ADDRINFO];

static SOCKET: NativeClass = NativeClass::class("Socket", &OBJECT)
    .constants(CONSTANTS)
    .class_methods(&[&CONNECTING, &SOCKET_LOOKUPS])
    .incomplete();
static SOCKET_CONSTANTS: NativeClass =
    NativeClass::module("Socket::Constants").constants(CONSTANTS).incomplete();
static CONSTANTS: &[crate::native::Constant] = &[
    ("AF_UNSPEC", |_| Ok(0.into())),
    ("AF_INET", |_| Ok(Family::V4.number().into())),
    ("AF_INET6", |_| Ok(Family::V6.number().into())),
    ("PF_UNSPEC", |_| Ok(0.into())),
    ("PF_INET", |_| Ok(Family::V4.number().into())),
    ("PF_INET6", |_| Ok(Family::V6.number().into())),
    ("SOCK_STREAM", |_| Ok(1.into())),
    ("SOCK_DGRAM", |_| Ok(2.into())),
];
static SOCKET_ERROR: NativeClass = NativeClass::class("SocketError", &STANDARD_ERROR);
static IP_SOCKET: NativeClass =
    NativeClass::class("IPSocket", &OBJECT).class_methods(&[&CONNECTING, &IP_LOOKUPS]).incomplete();
static TCP_SOCKET: NativeClass = NativeClass::class("TCPSocket", &IP_SOCKET).incomplete();
static UDP_SOCKET: NativeClass = NativeClass::class("UDPSocket", &IP_SOCKET).incomplete();
static ADDRINFO: NativeClass = NativeClass::class("Addrinfo", &OBJECT)
    .class_methods(&[&ADDRINFO_LOOKUPS])
    .methods(&[&ADDRINFO_METHODS])
    .incomplete();

methods! {
    static CONNECTING for Value;
    "new" | "open" | "tcp" (0..) => |vm, _, args| refuse(vm, "opening a socket", args),
}

methods! {
    static SOCKET_LOOKUPS for Value;
    "gethostname" (0) => |vm, _, _| {
        let answer = run_command(vm, Args::new(&["hostname".into()]))?;
        Ok(Str::from(answer.output.trim_ascii().to_vec()).into())
    },
    "getaddrinfo" (2..=7) => |vm, _, args| {
        // Without a socket type, the C library repeats each address for every type that it knows.
        let kinds = match args.given(3) {
            None => [(1, 6), (2, 17), (3, 0)].as_slice(),
            Some(kind) if is_named(kind, 1, "STREAM") => &[(1, 6)],
            Some(_) => return Err(vm.unsupported("`Socket.getaddrinfo` for this socket type")),
        };
        let port = if let Value::Int(port) = args[1] { port } else { 0 };
        let row = |address: IpAddr, (kind, protocol): (i32, i32)| {
            let (name, text) =
                (if address.is_ipv4() { "AF_INET" } else { "AF_INET6" }, address.to_string());
            let row = [
                name.into(),
                port.into(),
                text.clone().into(),
                text.into(),
                family(address),
                kind.into(),
                protocol.into(),
            ];
            Value::from(row.to_vec())
        };
        let found = host_addresses(vm, &args[0], args.given(2))?;
        Ok(found
            .into_iter()
            .flat_map(|address| kinds.iter().map(move |kind| row(address, *kind)))
            .collect())
    },
    "gethostbyname" (1) => |vm, _, args| {
        let found = host_addresses(vm, &args[0], None)?;
        let octets = found
            .iter()
            .filter(|address| address.is_ipv4() == found[0].is_ipv4())
            .map(|address| octets(*address));
        Ok([args.at(0), Array::new().into(), family(found[0])].into_iter().chain(octets).collect())
    },
}

methods! {
    static IP_LOOKUPS for Value;
    "getaddress" (1) => |vm, _, args| Ok(host_addresses(vm, &args[0], None)?[0].to_string().into()),
}

methods! {
    static ADDRINFO_LOOKUPS for Value;
    "ip" | "tcp" | "udp" (1..=2) => |vm, _, args| {
        Ok(Value::native(&ADDRINFO, host_addresses(vm, &args[0], None)?[0]))
    },
    "getaddrinfo" (2..=6) => |vm, _, args| {
        let repeats = if args.given(3).is_some() { 1 } else { 3 };
        let found = host_addresses(vm, &args[0], args.given(2))?.into_iter();
        Ok(found
            .flat_map(|address| std::iter::repeat_n(address, repeats))
            .map(|it| Value::native(&ADDRINFO, it))
            .collect())
    },
}

methods! {
    static ADDRINFO_METHODS for Value;
    "ip_address" (0) => |vm, this, _| Ok(vm.payload::<IpAddr>(this)?.to_string().into()),
    "ipv4?" (0) => |vm, this, _| Ok(vm.payload::<IpAddr>(this)?.is_ipv4().into()),
    "ipv6?" (0) => |vm, this, _| Ok(vm.payload::<IpAddr>(this)?.is_ipv6().into()),
    "afamily" | "pfamily" (0) => |vm, this, _| Ok(family(*vm.payload(this)?)),
}

fn family(address: IpAddr) -> Value {
    if address.is_ipv4() { Family::V4 } else { Family::V6 }.number().into()
}

/// An address in network byte order.
pub(super) fn octets(address: IpAddr) -> Value {
    match address {
        IpAddr::V4(address) => binary(address.octets()),
        IpAddr::V6(address) => binary(address.octets()),
    }
}

/// Whether an argument is a socket constant, by its number or by the end of its name.
fn is_named(value: &Value, number: i64, name: &str) -> bool {
    match value {
        Value::Symbol(symbol) => symbol.ends_with(name),
        Value::Str(text) => text.text().ends_with(name),
        _ => value.is_same(&number.into()),
    }
}

/// The fixed answers for those of the `records` of `name` that have any.
pub(super) fn look_up(vm: &mut Vm<'_>, name: &str, records: &[&str]) -> Result<Vec<String>> {
    let answers = records
        .iter()
        .filter_map(|record| vm.embedder().resolve(name, record))
        .reduce(|a, b| [a, b].concat());
    answers.ok_or_else(|| {
        vm.unsupported(format!("the DNS lookup of `{name}` ({})", records.join(", ")))
    })
}

/// The addresses of a host name, or of an address in text.
pub(super) fn addresses(vm: &mut Vm<'_>, name: &Value) -> Result<Vec<IpAddr>> {
    let name = vm.to_s(name)?.to_string();
    if let Ok(address) = name.parse() {
        return Ok(vec![address]);
    }
    Ok(look_up(vm, &name, &["A", "AAAA"])?
        .iter()
        .filter_map(|answer| answer.parse().ok())
        .collect())
}

/// At least one address of the `family`, or a `SocketError`.
fn host_addresses(vm: &mut Vm<'_>, name: &Value, family: Option<&Value>) -> Result<Vec<IpAddr>> {
    let mut found = addresses(vm, name)?;
    let is_only =
        |wanted: Family, name| family.is_some_and(|family| is_named(family, wanted.number(), name));
    found.retain(|address| {
        if address.is_ipv4() { !is_only(Family::V6, "INET6") } else { !is_only(Family::V4, "INET") }
    });
    if found.is_empty() {
        Err(vm.error(&SOCKET_ERROR, "getaddrinfo: Name or service not known"))
    } else {
        Ok(found)
    }
}
