//! The types that have few rules.

use bunraku_model::Value;
use bunraku_model::value::flatten;
use bunraku_primitives::number::to_i;
use bunraku_primitives::regex::Regex;

use super::attribute::{ENSURE, flag, parameter, property, switch};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance, Wanted};

pub(crate) static COMPONENT: CoreType = CoreType { name: "component", ..CoreType::PLAIN };
pub(super) static STAGE: CoreType = CoreType { name: "stage", ..CoreType::PLAIN };
pub(super) static WHIT: CoreType = CoreType { name: "whit", ..CoreType::PLAIN };

pub(super) static NOTIFY: CoreType = CoreType {
    name: "notify",
    attributes: &[parameter("name"), property("message"), switch("withpath").default("false")],
    ..CoreType::PLAIN
};

pub(super) static FILEBUCKET: CoreType = CoreType {
    name: "filebucket",
    attributes: &[
        parameter("name"),
        parameter("server"),
        parameter("port"),
        parameter("path").rule(|value, bucket| match value {
            Value::String(_) | Value::Array(_) => absolute(value, bucket),
            _ => Ok(()),
        }),
    ],
    ..CoreType::PLAIN
};

pub(super) static RESOURCES: CoreType = CoreType {
    name: "resources",
    attributes: &[
        parameter("name").rule(|value, resources| {
            let is_known = resources.around.type_takes(&word(value), "name").is_some();
            demand(is_known, "it must be a resource type of the agent, which a defined type is not")
        }),
        flag("purge").words("false no=false").default("false").rule(|value, resources| {
            let has_ensure = resources.around.type_takes(&word(&resources.name()), "ensure");
            demand(
                !boolean(value)? || has_ensure != Some(false),
                "only a type with 'ensure' can be purged",
            )
        }),
        parameter("unless_system_user").rule(|value, _| match value {
            Value::String(text) if is_digits(text) => integer(text).map(drop),
            _ => demand(
                matches!(value, Value::Bool(_) | Value::Int(0..)),
                "it must be a Boolean or a number",
            ),
        }),
        parameter("unless_uid").rule(|value, _| {
            flatten(value.items()).iter().try_for_each(|uid| match uid {
                Value::String(text) => integer(text).map(drop),
                _ => demand(uid.as_int().is_some(), "it must be a whole number, or a list of them"),
            })
        }),
    ],
    ..CoreType::PLAIN
};

pub(super) static SCHEDULE: CoreType = CoreType {
    name: "schedule",
    attributes: &[
        parameter("name"),
        parameter("range").rule(|value, _| value.items().iter().try_for_each(time_range)),
        parameter("period").words("hourly daily weekly monthly never"),
        parameter("periodmatch").words("number distance").default("distance"),
        parameter("repeat").rule(|value, schedule| {
            match value {
                Value::String(text) if is_digits(text) => drop(integer(text)?),
                _ => demand(value.as_int().is_some(), "it must be a whole number")?,
            }
            let is_free = schedule.meaning("periodmatch") != Some("number");
            demand(
                is_free || value.as_int() == Some(1),
                "it must be 1 where periodmatch is 'number'",
            )
        }),
        parameter("weekday").rule(|value, _| {
            let name = pattern!(
                "(?i)^(?:[0-6]|(?:sun|mon|tues?|wed(?:nes)?|thu(?:rs)?|fri|sat(?:ur)?)(?:day)?)$"
            );
            let is_day = |day: &Value| matches!(day, Value::Int(0..=6)) || is_like(day, name);
            demand(value.items().iter().all(is_day), "it must be a day's name, or 0 to 6")
        }),
    ],
    ..CoreType::PLAIN
};

fn time_range(range: &Value) -> Check {
    let form = "it must be a range of times, such as '2:00 - 4:30'";
    demand(is_like(range, pattern!(r"\d\s*-\s*\d")), form)?;
    let times: Vec<_> = string(range)?.trim_end_matches(['-', ' ']).split('-').collect();
    demand(times.len() == 2, form)?;
    let is_time = |time: &&str| {
        time.split(':').zip([23.0, 59.0]).all(|(part, most)| to_i(part, 10).to_f64() <= most)
    };
    demand(times.iter().all(is_time), "hours go up to 23, and minutes up to 59")
}

pub(super) static TIDY: CoreType = CoreType {
    name: "tidy",
    namevars: &["path"],
    isomorphic: false,
    attributes: &[
        parameter("path").rule(|value, _| string(value).map(drop)),
        parameter("recurse").words("true false inf=true").rule(|value, _| match value {
            Value::String(text) if is_digits(text) => integer(text).map(drop),
            _ => demand(value.as_int().is_some(), "it must be a Boolean, 'inf' or a depth"),
        }),
        parameter("matches").rule(|_, tidy| {
            let depth = tidy.given("recurse").map(word);
            demand(
                !matches!(depth.as_deref(), None | Some("0" | "false")),
                "it needs recurse, of 1 or more",
            )
        }),
        parameter("age").rule(|value, _| {
            let form = "it must be a string of a number and a unit (s, m, h, d or w), such as '2w'";
            quantity(value, pattern!(r"(?i)^(?:\d|\d+[smhdw]\w*)$"), form)
        }),
        parameter("size").rule(|value, _| {
            let form = "it must be a string of a number and a unit (b, k, m, g or t), such as '5m'";
            quantity(value, pattern!(r"(?i)^(?:\d|\d+[bkmgt]\w*)$"), form)
        }),
        parameter("type").words("atime mtime ctime").default("atime"),
        parameter("max_files").rule(count),
        parameter("backup"),
        flag("rmdirs"),
    ],
    ..CoreType::PLAIN
};

/// The agent takes the last digit of a bare number for its unit, so only one digit may stand alone.
fn quantity(value: &Value, valid: &Regex, form: &'static str) -> Check {
    demand(is_like(value, valid), form)?;
    let digits = string(value)?.split(|character: char| !character.is_ascii_digit()).next();
    integer(digits.unwrap_or_default()).map(drop)
}

pub(super) static AUGEAS: CoreType = CoreType {
    name: "augeas",
    attributes: &[
        parameter("name"),
        parameter("context").rule(|value, _| includes(value, "").map(drop)),
        parameter("changes"),
        parameter("onlyif"),
        parameter("lens"),
        parameter("incl"),
        parameter("root").default("/"),
        parameter("load_path"),
        parameter("force"),
        switch("type_check").default("false"),
        flag("show_diff").default("true"),
        property("returns"),
    ],
    providers: &[provider("augeas", "")],
    validate: |augeas| {
        let (lens, file) = (augeas.given("lens").is_some(), augeas.given("incl").is_some());
        blame(
            if lens { "lens" } else { "incl" },
            lens == file,
            "it must have both lens and incl, or neither",
        )
    },
    ..CoreType::PLAIN
};

pub(super) static SELBOOLEAN: CoreType = CoreType {
    name: "selboolean",
    attributes: &[
        parameter("name"),
        property("value").words("on off true=on false=off"),
        switch("persistent").default("false"),
    ],
    providers: &[provider("getsetsebool", "")],
    ..CoreType::PLAIN
};

const POLICY_FOLDER: &str = "/usr/share/selinux/targeted";

pub(super) static SELMODULE: CoreType = CoreType {
    name: "selmodule",
    attributes: &[
        parameter("name"),
        ENSURE,
        parameter("selmoduledir").default(POLICY_FOLDER),
        parameter("selmodulepath"),
        property("syncversion").words("true false"),
    ],
    providers: &[provider("semodule", "")],
    relate: policy_file,
    ..CoreType::PLAIN
};

fn policy_file(module: &Instance, want: &mut dyn FnMut(Wanted)) {
    let path = module.given("selmodulepath").filter(|path| path.is_truthy()).map_or_else(
        || {
            let folder = module.given("selmoduledir").map_or(POLICY_FOLDER.into(), word);
            format!("{folder}/{}.pp", word(&module.name())).into()
        },
        word,
    );
    want(Wanted::first("File", &path, "its policy"));
}
