//! The grammar of a URI reference by RFC 3986, with the liberties that Ruby's `URI` takes.

use std::net::Ipv6Addr;

use winnow::ascii::{digit0, hex_digit1};
use winnow::combinator::{alt, delimited, not, opt, preceded, repeat, terminated};
use winnow::error::EmptyError;
use winnow::prelude::*;
use winnow::stream::AsChar;
use winnow::token::{none_of, one_of, take_till, take_while};

use super::Rules;

type Step<T> = Result<T, EmptyError>;

/// The components of a URI reference as they are written.
#[derive(Clone, Default)]
#[expect(missing_docs, reason = "the names are those of RFC 3986")]
pub struct Written<'t> {
    pub scheme: Option<&'t str>,
    pub userinfo: Option<&'t str>,
    pub host: Option<&'t str>,
    pub port: Option<&'t str>,
    pub path: Option<&'t str>,
    /// All that follows the scheme, if that does not start with a slash.
    pub opaque: Option<&'t str>,
    pub query: Option<&'t str>,
    pub fragment: Option<&'t str>,
}

/// Splits `text`, or gives `None` if it is no URI reference.
pub fn split(text: &str, rules: Rules) -> Option<Written<'_>> {
    let mut written = match rules {
        Rules::Older => reference.parse(text).ok()?,
        Rules::Newer => reference.parse(text).or_else(|_| rooted_path.parse(text)).ok()?,
    };
    let has_authority = |scheme: &str| text[scheme.len()..].starts_with("://");
    if rules == Rules::Newer
        && (written.scheme.is_some_and(has_authority) || written.userinfo.is_some())
    {
        written.host.get_or_insert("");
    }
    Some(written).filter(|_| text.is_ascii())
}

/// Whether `text` has only unreserved characters, sub-delimiters, escapes and those in `also`.
pub fn is_made_of(text: &str, also: &str) -> bool {
    run_of(also).parse(text).is_ok()
}

/// Whether `text` can stand before the first colon.
pub fn is_scheme(text: &str) -> bool {
    scheme.parse(text).is_ok()
}

/// Whether `text` is a name, or an address in brackets.
pub fn is_host(text: &str) -> bool {
    host.parse(text).is_ok()
}

/// `[scheme :] (opaque | [// authority] path [? query]) [# fragment]`
fn reference<'t>(input: &mut &'t str) -> Step<Written<'t>> {
    let scheme = opt(terminated(scheme, ':')).parse_next(input)?;
    let body = match scheme {
        Some(_) => alt((opaque, hierarchy)).parse_next(input)?,
        // A colon in the first segment would make that a scheme.
        None => preceded(not((run_of("@"), ':')), hierarchy).parse_next(input)?,
    };
    Ok(Written { scheme, fragment: fragment(input)?, ..body })
}

/// What starts with `//` and has no valid authority, such as `//a:b/c`.
fn rooted_path<'t>(input: &mut &'t str) -> Step<Written<'t>> {
    let (path, query, fragment) =
        (('/', run_of(":@/")).take(), query, fragment).parse_next(input)?;
    Ok(Written { path: Some(path), query, fragment, ..Written::default() })
}

fn fragment<'t>(input: &mut &'t str) -> Step<Option<&'t str>> {
    opt(preceded('#', run_of(":@/?"))).parse_next(input)
}

fn scheme<'t>(input: &mut &'t str) -> Step<&'t str> {
    let rest = take_while(0.., (AsChar::is_alphanum, '+', '-', '.'));
    (one_of(AsChar::is_alpha), rest).take().parse_next(input)
}

fn opaque<'t>(input: &mut &'t str) -> Step<Written<'t>> {
    let path = run_of(":@/").verify(|path: &str| !path.is_empty());
    let opaque = (not('/'), path, query).take().parse_next(input)?;
    Ok(Written { opaque: Some(opaque), ..Written::default() })
}

fn hierarchy<'t>(input: &mut &'t str) -> Step<Written<'t>> {
    let end = not(none_of(['/', '?', '#']));
    let authority = alt((delimited("//", authority, end).map(Some), not("//").value(None)));
    let (authority, path, query) = (authority, run_of(":@/"), query).parse_next(input)?;
    Ok(Written { path: Some(path), query, ..authority.unwrap_or_default() })
}

/// `[userinfo @] host [: port]`
fn authority<'t>(input: &mut &'t str) -> Step<Written<'t>> {
    let userinfo = opt(terminated(run_of(":"), '@'));
    let (userinfo, host, port) = (userinfo, host, opt(preceded(':', digit0))).parse_next(input)?;
    let host = Some(host).filter(|host| !host.is_empty());
    Ok(Written { userinfo, host, port, ..Written::default() })
}

fn host<'t>(input: &mut &'t str) -> Step<&'t str> {
    let future = ('v', hex_digit1, '.', run_of(":").verify(|rest: &str| !rest.is_empty()));
    let address = take_till(1.., ']').parse_to::<Ipv6Addr>();
    let literal = delimited('[', alt((future.void(), address.void())), ']');
    alt((literal.take(), run_of(""))).parse_next(input)
}

/// Ruby takes any character here, and escapes it later.
fn query<'t>(input: &mut &'t str) -> Step<Option<&'t str>> {
    opt(preceded('?', take_till(0.., '#'))).parse_next(input)
}

fn run_of<'t>(also: &str) -> impl Parser<&'t str, &'t str, EmptyError> {
    let is_plain = |c: char| c.is_alphanum() || "-._~!$&'()*+,;=".contains(c) || also.contains(c);
    let escape = ('%', take_while(2, AsChar::is_hex_digit)).take();
    repeat::<_, _, (), _, _>(0.., alt((take_while(1.., is_plain), escape))).take()
}
