//! `URI`: the module's functions, its parser object and its classes.

mod forms;
mod generic;

use bunraku_primitives::percent;
use bunraku_primitives::uri::{self, Rules};

use super::{ascii, bytes_of, regexp};
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[
    &URI,
    &KERNEL_ADDITIONS,
    &ERROR,
    &INVALID_URI,
    &INVALID_COMPONENT,
    &BAD_URI,
    &PARSER,
    &NEWER_PARSER,
    &GENERIC,
    &HTTP,
    &HTTPS,
    &FTP,
    &LDAP,
    &LDAPS,
    &MAIL_TO,
    &FILE,
    &WS,
    &WSS,
];

static URI: NativeClass = NativeClass::module("URI")
    .class_methods(&[&PARSING, &SEARCHING, &FUNCTIONS, &forms::FUNCTIONS, &OPENING])
    .constants(&[
        ("DEFAULT_PARSER", |vm| Ok(Value::object(default_parser(vm)))),
        ("RFC3986_PARSER", |_| Ok(Value::object(&NEWER_PARSER))),
        ("RFC2396_PARSER", |_| Ok(Value::object(&PARSER))),
        ("Parser", |vm| Ok(default_parser(vm).value())),
        ("UNSAFE", |vm| regexp(vm, r"[^\-_.!~*'()a-zA-Z\d;/?:@&=+$,\[\]]")),
        ("ABS_URI", |vm| regexp(vm, &format!(r"\A\s*{}\s*\z", absolute_uri_pattern()))),
    ]);
static KERNEL_ADDITIONS: NativeClass = NativeClass::reopen(&KERNEL).functions(&[&KERNEL_FUNCTIONS]);
static ERROR: NativeClass = NativeClass::class("URI::Error", &STANDARD_ERROR);
static INVALID_URI: NativeClass = NativeClass::class("URI::InvalidURIError", &ERROR);
static INVALID_COMPONENT: NativeClass = NativeClass::class("URI::InvalidComponentError", &ERROR);
static BAD_URI: NativeClass = NativeClass::class("URI::BadURIError", &ERROR);
static PARSER: NativeClass = NativeClass::class("URI::RFC2396_Parser", &OBJECT)
    .methods(&[&OLDER_PARSING, &SEARCHING, &ESCAPING])
    .lacking("pattern regexp");
static NEWER_PARSER: NativeClass = NativeClass::class("URI::RFC3986_Parser", &OBJECT)
    .methods(&[&PARSING, &SEARCHING, &ESCAPING])
    .lacking("regexp");

static GENERIC: NativeClass = NativeClass::class("URI::Generic", &OBJECT)
    .including(&[&URI])
    .class_methods(&[&generic::CLASS_METHODS])
    .methods(&[&generic::READING, &generic::CHANGING]);
static HTTP: NativeClass = NativeClass::class("URI::HTTP", &GENERIC).methods(&[&generic::REQUESTS]);
static HTTPS: NativeClass = NativeClass::class("URI::HTTPS", &HTTP);
static FTP: NativeClass =
    NativeClass::class("URI::FTP", &GENERIC).methods(&[&generic::FTP_METHODS]).lacking("typecode");
static LDAP: NativeClass =
    NativeClass::class("URI::LDAP", &GENERIC).lacking("dn attributes scope filter extensions");
static LDAPS: NativeClass = NativeClass::class("URI::LDAPS", &LDAP);
static MAIL_TO: NativeClass = NativeClass::class("URI::MailTo", &GENERIC).lacking("to headers");
static FILE: NativeClass = NativeClass::class("URI::File", &GENERIC);
static WS: NativeClass = NativeClass::class("URI::WS", &GENERIC).methods(&[&generic::REQUESTS]);
static WSS: NativeClass = NativeClass::class("URI::WSS", &WS);

/// The schemes that have a class. A class comes before its superclass.
static SCHEMES: [(&str, &NativeClass); 9] = [
    ("https", &HTTPS),
    ("http", &HTTP),
    ("ftp", &FTP),
    ("ldaps", &LDAPS),
    ("ldap", &LDAP),
    ("mailto", &MAIL_TO),
    ("file", &FILE),
    ("wss", &WSS),
    ("ws", &WS),
];

methods! {
    static KERNEL_FUNCTIONS for Value;
    "URI" (1) => |vm, _, args| convert(vm, &args[0]),
}

methods! {
    static OPENING for Value;
    // The URI is left out of the message, since it may hold a password or a token.
    "open" (1..) => |vm, _, _| super::refuse(vm, "opening a URI", Args::new(&[])),
}

methods! {
    static PARSING for Value;
    "parse" (1) => |vm, _, args| parse(vm, &args[0]),
    "split" (1) => |vm, _, args| split(vm, &args[0]).map(Value::from_iter),
    "join" (1..) => |vm, _, args| join(vm, &args),
}

methods! {
    static OLDER_PARSING for Value;
    "parse" (1) => |vm, _, args| need_both_grammars(vm, &args).and_then(|()| parse(vm, &args[0])),
    "split" (1) => |vm, _, args| {
        need_both_grammars(vm, &args).and_then(|()| split(vm, &args[0])).map(Value::from_iter)
    },
    "join" (1..) => |vm, _, args| need_both_grammars(vm, &args).and_then(|()| join(vm, &args)),
}

methods! {
    static SEARCHING for Value;
    "extract" (1..=2) => |vm, _, args| {
        let (pattern, mut found) = (make_regexp(vm, args.given(1))?, Vec::new());
        vm.call_with_closure(&args[0], name!("scan"), Args::new(&[pattern]), |vm, _| {
            found.push(vm.call(&vm.last_match(), name!("to_s"), &[])?);
            Ok(std::ops::ControlFlow::Continue(Value::Nil))
        })?;
        match args.block {
            Some(block) => {
                found.iter().try_for_each(|uri| block.call1(vm, uri).map(drop)).map(Value::from)
            }
            None => Ok(found.into()),
        }
    },
}

methods! {
    static ESCAPING for Value;
    "make_regexp" (0..=1) => |vm, _, args| make_regexp(vm, args.given(0)),
    "escape" (1..=2) => escape,
    "unescape" (1) => unescape,
}

methods! {
    static FUNCTIONS for Value;
    "open" (1..) => |vm, _, _| Err(vm.unsupported("`URI.open` before open-uri is required")),
    "regexp" (0..=1) => |vm, _, args| make_regexp(vm, args.given(0)),
    "escape" | "encode" (1..=2) => escape,
    "unescape" | "decode" (1) => unescape,
}

fn rules(vm: &Vm<'_>) -> Rules {
    if vm.has(Change::NewerUris) { Rules::Newer } else { Rules::Older }
}

fn default_parser(vm: &Vm<'_>) -> &'static NativeClass {
    if vm.has(Change::NewerUris) { &NEWER_PARSER } else { &PARSER }
}

/// The nine components that `URI::Generic.new` takes.
fn split(vm: &mut Vm<'_>, value: &Value) -> Result<[Value; 9]> {
    let text = vm.try_str(value)?.map(|text| text.to_string());
    if text.as_ref().is_some_and(|text| !text.is_ascii()) {
        let dumped = vm.call(value, name!("dump"), &[]).and_then(|dumped| vm.to_s(&dumped))?;
        return Err(vm.error(&INVALID_URI, format!("URI must be ascii only {dumped}")));
    }
    let Some(it) = text.as_deref().and_then(|text| uri::split(text, rules(vm))) else {
        let shown = vm.show(value);
        let gap = if vm.has(Change::Reworded) { " " } else { "" };
        return Err(vm.error(&INVALID_URI, format!("bad URI{gap}(is not URI?): {shown}")));
    };
    Ok([it.scheme, it.userinfo, it.host, it.port, None, it.path, it.opaque, it.query, it.fragment]
        .map(Value::from))
}

fn parse(vm: &mut Vm<'_>, text: &Value) -> Result {
    let components = split(vm, text)?;
    let scheme = vm.to_s(&components[0])?.text().to_ascii_lowercase();
    let has_class = scheme != "wss" || vm.has(Change::NewerUris);
    let class = SCHEMES
        .iter()
        .find(|(known, ..)| *known == scheme && has_class)
        .map_or(&GENERIC, |(_, class)| class);
    vm.instantiate(class, Args::new(&components))
}

fn join(vm: &mut Vm<'_>, parts: &[Value]) -> Result {
    let base = convert(vm, &parts[0])?;
    parts[1..].iter().try_fold(base, |base, reference| generic::merge(vm, &base, reference))
}

/// There is only the grammar of RFC 3986, so this refuses what RFC 2396 may read in another way.
fn need_both_grammars(vm: &mut Vm<'_>, texts: &[Value]) -> Result<()> {
    let is_plain_host = |host: &str| {
        host.starts_with('[')
            || host.bytes().all(|it| it.is_ascii_alphanumeric() || b".-".contains(&it))
    };
    for text in texts.iter().filter(|it| matches!(it, Value::Str(_))) {
        let text = vm.to_text(text)?;
        let is_alike = match uri::split(&text, Rules::Older) {
            Some(it) => {
                it.host.is_none_or(is_plain_host)
                    && it.query.or(it.opaque).is_none_or(|query| uri::is_made_of(query, ":@/?[]"))
                    && uri::split(&text, rules(vm)).is_some_and(|own| own.host == it.host)
            }
            None => text.trim().contains(' '),
        };
        if !is_alike {
            return Err(vm.unsupported("reading this URI by RFC 2396"));
        }
    }
    Ok(())
}

fn unescape(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    Ok(Str::from(percent::decode(&bytes_of(vm, &args[0])?, b'+')).into())
}

fn convert(vm: &mut Vm<'_>, value: &Value) -> Result {
    match vm.try_str(value)? {
        _ if vm.is_a(value, &GENERIC) => Ok(value.clone()),
        Some(text) => parse(vm, &text.into()),
        None => Err(vm.argument_error("bad argument (expected URI object or URI string)")),
    }
}

/// An absolute URI by RFC 2396, with a group for each of the nine components.
fn absolute_uri_pattern() -> String {
    let any_of = |marks: &str| format!(r"(?:[\-_.!~*'()a-zA-Z\d:&=+$,{marks}]|%\h\h)");
    let (any, group) = (any_of(r";/?@\[\]"), r"\h{1,4}");
    let ending = format!(r"(?:{group}:)*(?:{group}|\d{{1,3}}(?:\.\d{{1,3}}){{3}})");
    let host = format!(
        r"(?:[a-zA-Z0-9\-.]|%\h\h)+|\[(?:{ending}|(?:(?:{group}:)*{group})?::(?:{ending})?)\]"
    );
    let (opaque, userinfo, registry, path) =
        (any_of(";?@"), any_of(";"), any_of(";@"), any_of(";@/"));
    let authority =
        format!(r"//(?:(?:(?:({userinfo}*)@)?({host})(?::(\d*))?)?|({registry}+))|(?!//)");
    let hierarchy = format!(r"(?:{authority})(/{path}*)?(?:\?({any}*))?");
    format!(r"([a-zA-Z][\-+.a-zA-Z\d]*):(?:({opaque}{any}*)|{hierarchy})(?:\#({any}*))?")
}

fn make_regexp(vm: &mut Vm<'_>, schemes: Option<&Value>) -> Result {
    let mut pattern = absolute_uri_pattern();
    if let Some(schemes) = schemes {
        let choice = vm.call(&REGEXP.value(), name!("union"), std::slice::from_ref(schemes))?;
        let choice = match vm.has(Change::NewerUris) {
            true => format!(
                "(?i:{})",
                vm.call(&choice, name!("source"), &[]).and_then(|it| vm.to_s(&it))?
            ),
            false => vm.to_s(&choice)?.to_string(),
        };
        pattern.insert_str(0, &format!("(?={choice}:)"));
    }
    regexp(vm, &pattern)
}

fn escape(vm: &mut Vm<'_>, _: &Value, args: Args<'_>) -> Result {
    let Some(unsafe_characters) = args.given(1) else {
        let is_safe =
            |byte: u8| byte.is_ascii_alphanumeric() || b"-_.!~*'();/?:@&=+$,[]".contains(&byte);
        return Ok(ascii(percent::encode(&bytes_of(vm, &args[0])?, is_safe)));
    };
    let pattern = match unsafe_characters {
        Value::Str(_) => {
            let characters = vm.call(unsafe_characters, name!("chars"), &[])?;
            vm.call(&REGEXP.value(), name!("union"), &[characters])?
        }
        pattern => pattern.clone(),
    };
    let escaper = Proc::native(1, |vm, found| {
        Ok(percent::encode(&bytes_of(vm, &found.at(0))?, |_| false).into())
    });
    vm.call_with(&args[0], name!("gsub"), Args::new(&[pattern]).with_block(Some(&escaper)))
}
