//! `new` for strings, binaries, times, versions and the other single values.

use base64::Engine;
use base64::engine::general_purpose::{STANDARD, URL_SAFE, URL_SAFE_NO_PAD};
use bunraku_primitives::base64::decode_leniently;
use bunraku_primitives::regex::{Regex, escape};

use super::{Call, Constructor, constructor};
use crate::value::{Map, SemVer, SemVerRange, Timespan, Timestamp, Uri, formats, to_nanos};
use crate::{Result, Type, Value, bail, error};

pub(super) static UNCHANGED: [Constructor; 1] =
    [constructor("Any", |call| Ok(call.get(0).clone()))];

pub(super) static SENSITIVE: [Constructor; 1] =
    [constructor("Any", |call| Ok(call.get(0).clone().into_sensitive()))];

pub(super) static TYPE: [Constructor; 1] =
    [constructor("String[1]", |call| Ok(Type::parse(call.text(0), call.resolver)?.into()))];

pub(super) static STRING: [Constructor; 1] = [constructor(
    "Any, Variant[Default, String[1], Hash[Type, Variant[String, Struct[{
        Optional[format] => String,
        Optional[separator] => String,
        Optional[separator2] => String,
        Optional[string_formats] => Hash[Type, String],
    }]]]], 1, 2",
    |call| call.get(0).format(call.arguments.get(1).unwrap_or(&Value::Default)),
)];

pub(super) static REGEXP: [Constructor; 1] = [constructor("String, Boolean, 1, 2", |call| {
    let source = if call.get(1).is_truthy() { escape(call.text(0)) } else { call.text(0).into() };
    Ok(Regex::new(&source)?.into())
})];

pub(super) static BINARY: [Constructor; 3] = [
    constructor("String, Enum['%b', '%u', '%B', '%s', '%r'], 1, 2", binary),
    constructor("Array[Integer[0, 255]]", binary),
    constructor(
        "Variant[
            Struct[{value => String, format => Optional[Enum['%b', '%u', '%B', '%s', '%r']]}],
            Struct[{value => Array[Integer[0, 255]]}],
        ]",
        binary,
    ),
];

pub(super) static TIMESPAN: [Constructor; 5] = [
    constructor("Variant[Integer, Float]", |call| Ok(Timespan::new(to_nanos(call.get(0)))?.into())),
    constructor("String[1], Variant[String[2], Array[String[2], 1]], 1, 2", |call| {
        Ok(Timespan::parse(call.text(0), &formats(call.arguments.get(1)))?.into())
    }),
    constructor("Integer, 4, 7", |call| {
        Ok(Timespan::from_fields(
            call.arguments.iter().map(|count| count.as_int().unwrap_or(i64::MAX)),
        )?
        .into())
    }),
    constructor(
        "Struct[{string => String[1], Optional[format] => Variant[String[2], Array[String[2], \
         1]]}]",
        |call| with_hash(call, Timespan::from_hash),
    ),
    constructor(
        "Struct[{
            Optional[negative] => Boolean,
            Optional[days] => Integer,
            Optional[hours] => Integer,
            Optional[minutes] => Integer,
            Optional[seconds] => Integer,
            Optional[milliseconds] => Integer,
            Optional[microseconds] => Integer,
            Optional[nanoseconds] => Integer,
        }]",
        |call| with_hash(call, Timespan::from_hash),
    ),
];

pub(super) static TIMESTAMP: [Constructor; 4] = [
    constructor("", |call| Ok((call.clock)()?.into())),
    constructor(
        "Variant[Integer, Float]",
        |call| Ok(Timestamp::new(to_nanos(call.get(0)))?.into()),
    ),
    constructor("String[1], Variant[String[2], Array[String[2], 1]], String[1], 1, 3", |call| {
        Ok(Timestamp::parse(call.text(0), &formats(call.arguments.get(1)), call.get(2).as_str())?
            .into())
    }),
    constructor(
        "Struct[{
            string => String[1],
            Optional[format] => Variant[String[2], Array[String[2], 1]],
            Optional[timezone] => String[1],
        }]",
        |call| with_hash(call, Timestamp::from_hash),
    ),
];

pub(super) static SEMVER: [Constructor; 3] = [
    constructor(
        r"Pattern[/\A(?:(?:0|[1-9]\d*)\.){2}(?:0|[1-9]\d*)(?:[-+][-+.0-9A-Za-z]+)?\Z/]",
        |call| Ok(call.text(0).parse::<SemVer>()?.into()),
    ),
    constructor(
        r"Integer[0], Integer[0], Integer[0], Pattern[/\A[-0-9A-Za-z]+(?:\.[-0-9A-Za-z]+)*\Z/], 3, 5",
        semver,
    ),
    constructor(
        r"Struct[{
            major => Integer[0],
            minor => Integer[0],
            patch => Integer[0],
            Optional[prerelease] => Pattern[/\A[-0-9A-Za-z]+(?:\.[-0-9A-Za-z]+)*\Z/],
            Optional[build] => Pattern[/\A[-0-9A-Za-z]+(?:\.[-0-9A-Za-z]+)*\Z/],
        }]",
        semver,
    ),
];

pub(super) static SEMVER_RANGE: [Constructor; 3] = [
    constructor("String[1]", |call| Ok(call.text(0).parse::<SemVerRange>()?.into())),
    constructor("Variant[Default, SemVer], Variant[Default, SemVer], Boolean, 2, 3", semver_range),
    constructor(
        "Struct[{min => Variant[Default, SemVer], Optional[max] => Variant[Default, SemVer], \
         Optional[exclude_max] => Boolean}]",
        semver_range,
    ),
];

pub(super) static URI: [Constructor; 2] = [
    constructor("String[1]", |call| Ok(call.text(0).parse::<Uri>()?.into())),
    constructor(
        "Struct[{
            Optional[scheme] => String[1],
            Optional[userinfo] => String[1],
            Optional[host] => String[1],
            Optional[port] => Integer[0],
            Optional[path] => String[1],
            Optional[query] => String[1],
            Optional[fragment] => String[1],
            Optional[opaque] => String[1],
        }]",
        |call| with_hash(call, Uri::from_parts),
    ),
];

fn with_hash<T: Into<Value>>(call: Call, make: fn(&Map) -> Result<T>) -> Result<Value> {
    make(call.get(0).as_hash().unwrap_or(&Map::default())).map(Into::into)
}

fn binary(call: Call) -> Result<Value> {
    let source = call.named(0, "value");
    let text = source.as_bytes().unwrap_or_default();
    let decoded = match (source, call.named(1, "format").as_str().unwrap_or("%B")) {
        (Value::Array(bytes), _) => {
            Ok(bytes.iter().filter_map(Value::as_int).map(|byte| byte as u8).collect())
        }
        (Value::RawString(_), "%s") => {
            bail!(BadConversion, "the format %s needs a string in UTF-8, while %r takes any")
        }
        (_, "%s" | "%r") => Ok(text.into()),
        (_, "%b") => Ok(decode_leniently(text)),
        (_, "%u") => {
            let text = source.to_string().replace('+', "-").replace('/', "_");
            if text.ends_with('=') { URL_SAFE.decode(text) } else { URL_SAFE_NO_PAD.decode(text) }
        }
        _ => STANDARD.decode(text),
    };
    decoded.map(|bytes| Value::Binary(bytes.into())).map_err(|why| {
        error!(BadConversion, "the string for a Binary is not Base64: {why}")
            .hint("Binary($text, '%s') takes plain text")
    })
}

fn semver(call: Call) -> Result<Value> {
    let number = |index, key| match call.named(index, key) {
        Value::Int(number) => Ok(number.unsigned_abs()),
        huge => Err(error!(Overflow, "{huge} is too large for a part of a SemVer")),
    };
    let numbers = [number(0, "major")?, number(1, "minor")?, number(2, "patch")?];
    Ok(SemVer::from_parts(
        numbers,
        call.named(3, "prerelease").as_str(),
        call.named(4, "build").as_str(),
    )
    .into())
}

fn semver_range(call: Call) -> Result<Value> {
    let end = |index, key, open| {
        if let Value::SemVer(version) = call.named(index, key) {
            SemVer::clone(version)
        } else {
            open
        }
    };
    let exclude_max = call.named(2, "exclude_max").is_truthy();
    Ok(SemVerRange::between(end(0, "min", SemVer::MIN), end(1, "max", SemVer::MAX), exclude_max)
        .into())
}
