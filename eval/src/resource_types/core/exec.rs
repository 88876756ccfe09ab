//! The type `exec`.

use bunraku_model::Value;
use bunraku_primitives::number::parse_float;
use bunraku_primitives::regex::Regex;

use super::attribute::{parameter, property, switch};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance, Wanted};

pub(super) static EXEC: CoreType = CoreType {
    name: "exec",
    namevars: &["command"],
    isomorphic: false,
    attributes: &[
        parameter("command").rule(command),
        parameter("path").rule(search_path),
        parameter("unless").rule(commands),
        parameter("onlyif").rule(commands),
        switch("refreshonly"),
        parameter("creates")
            .rule(|value, exec| value.items().iter().try_for_each(|path| absolute(path, exec))),
        parameter("cwd").rule(absolute),
        parameter("user").rule(|_, exec| {
            let platform = exec.platform();
            let is_possible = !platform.is_windows() || platform.pretends_windows.is_some();
            demand(is_possible, "Windows cannot run a command as another user")
        }),
        parameter("group"),
        property("returns"),
        parameter("logoutput").words("true false on_failure").default("on_failure"),
        parameter("refresh").rule(|value, exec| match exec.has_feature(ANY_COMMAND) {
            Some(true) => Ok(()),
            _ => command(value, exec),
        }),
        parameter("environment").rule(|value, _| {
            let is_valid = value.items().iter().all(|setting| is_like(setting, pattern!(r"\w=")));
            demand(is_valid, "each setting must be a string of the form NAME=VALUE")
        }),
        parameter("umask").rule(|value, _| {
            let is_valid = is_like(value, pattern!("^0?[0-7]{1,4}$"));
            demand(is_valid, "it must be a string of octal digits, such as '0022'")
        }),
        parameter("timeout").rule(|value, _| {
            let is_number = match value.items().first() {
                Some(Value::String(text)) => parse_float(&**text).is_some(),
                first => {
                    matches!(first, Some(Value::Int(_) | Value::Float(_) | Value::Timespan(_)))
                }
            };
            demand(is_number, "it must be a number of seconds")
        }),
        parameter("tries").rule(|value, _| {
            let tries = match value.as_str() {
                Some(text) if is_digits(text) => Some(integer(text)?),
                _ => value.to_f64(),
            };
            demand(tries.is_some_and(|tries| tries >= 1.0), "it must be a whole number, 1 or more")
        }),
        parameter("try_sleep").rule(|value, _| {
            let seconds = match value.as_str() {
                Some(text) if matches(pattern!(r"^[-\d.]+$"), text) => parse_float(text),
                _ => value.to_f64(),
            };
            demand(seconds.is_some_and(|seconds| seconds >= 0.0), "it must be a number, 0 or more")
        }),
    ],
    method_features: "any_command=validatecmd",
    providers: &[provider("posix", ""), provider("shell", ANY_COMMAND), provider("windows", "")],
    default_provider: |platform| Some(if platform.is_windows() { "windows" } else { "posix" }),
    relate,
    ..CoreType::PLAIN
};

/// Stands for a provider's having its own test of commands, as those that call a shell do.
const ANY_COMMAND: &str = "any_command";

fn commands(value: &Value, exec: &Instance) -> Check {
    value.items().iter().try_for_each(|one| command(one, exec))
}

fn command(value: &Value, exec: &Instance) -> Check {
    let Some(Value::String(text)) = value.items().first() else {
        return refuse("a command must be a string, or an array of strings");
    };
    if exec.given("path").is_some() || exec.has_feature(ANY_COMMAND) == Some(true) {
        return Ok(());
    }
    let quoted = || first_groups(pattern!(r#"^(?:"(?=[^"]+")|'(?=[^']+'))(.+)"#), text).next();
    let program = match value {
        Value::Array(_) => text,
        _ if text.contains(['"', '\''])
            && let Some(rest) = quoted() =>
        {
            rest
        }
        _ => text.split(' ').next().unwrap_or_default(),
    };
    match (exec.platform().is_absolute(program), exec.has_feature(ANY_COMMAND)) {
        (true, _) => Ok(()),
        (false, None) => Err(Objection::Machine),
        (false, _) => {
            refuse("it must start with the absolute path of a program, as there is no 'path'")
        }
    }
}

/// The first group of each match.
fn first_groups<'a>(regex: &'a Regex, text: &'a str) -> impl Iterator<Item = &'a str> {
    let next = move |offset| regex.find_from(text, offset).ok().flatten();
    std::iter::successors(next(0), move |found| next(found.range().end))
        .filter_map(|found| found.text(text, 1))
}

fn relate(exec: &Instance, want: &mut dyn FnMut(Wanted)) {
    Instance::want_each(exec.items("cwd"), "File", "its working folder", want);
    let program = match exec.platform().is_windows() {
        true => pattern!(r"^([a-zA-Z]:[\\/]\S+)"),
        false => pattern!(r"^(/\S+)"),
    };
    let mut scan = |regex, command: &Value| {
        let text = command.items().first().and_then(Value::as_str).unwrap_or_default();
        first_groups(regex, text)
            .for_each(|path| want(Wanted::first("File", path, "a program that it runs")));
    };
    scan(program, &exec.name());
    scan(pattern!(r#"^"([^"]+)""#), &exec.name());
    exec.items("onlyif").iter().chain(exec.items("unless")).for_each(|test| scan(program, test));
    if !exec.given("user").and_then(Value::as_str).is_some_and(is_digits) {
        Instance::want_each(exec.items("user"), "User", "its user", want);
    }
}
