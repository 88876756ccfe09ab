//! The type `cron`.

use bunraku_model::Value;
use bunraku_primitives::number::to_i;

use super::attribute::{ENSURE, parameter, property};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance};

const DAYS: &str = "sunday monday tuesday wednesday thursday friday saturday";
const MONTHS: &str =
    "january february march april may june july august september october november december";

pub(super) static CRON: CoreType = CoreType {
    name: "cron",
    attributes: &[
        parameter("name"),
        ENSURE,
        property("command").rule(|value, _| string(value).map(drop)),
        property("user"),
        property("minute").rule(|value, _| field(value, 0, 59, "")),
        property("hour").rule(|value, _| field(value, 0, 23, "")),
        property("weekday").rule(|value, _| field(value, 0, 7, DAYS)),
        property("month").rule(|value, _| field(value, 1, 12, MONTHS)),
        property("monthday").rule(|value, _| field(value, 1, 31, "")),
        property("special")
            .words("reboot yearly annually monthly weekly daily midnight hourly absent"),
        property("environment").words("absent").rule(|value, _| {
            demand(
                is_like(value, pattern!(r"^\s*\w+\s*=")),
                "each setting must have the form NAME=VALUE",
            )
        }),
        property("target"),
    ],
    providers: &[provider("crontab", "")],
    validate: |cron| {
        if cron.meaning("special").is_none_or(|special| special == "absent") {
            return Ok(());
        }
        ["minute", "hour", "weekday", "monthday", "month"].into_iter().try_for_each(|name| {
            let is_unset = cron.given(name).is_none() || cron.first(name).is_some_and(is_any);
            blame(name, is_unset, "it cannot have both a special schedule and a time")
        })
    },
    relate: |cron, want| {
        Instance::want_each(cron.first("user").map_or(&[], Value::items), "User", "its user", want)
    },
    ..CoreType::PLAIN
};

fn is_any(value: &Value) -> bool {
    matches!(value.as_str(), Some("*" | "absent"))
}

fn field(value: &Value, least: u8, most: u8, names: &str) -> Check {
    let text = word(value).to_ascii_lowercase();
    let is_valid = if value.as_int().is_some() || value.as_str().is_some_and(is_digits) {
        (f64::from(least)..=f64::from(most)).contains(&to_i(&text, 10).to_f64())
    } else {
        is_any(value)
            || matches(pattern!(r"^(?:\*/\d+|\d+-\d+(?:/\d+)?)$"), &text)
            || names.split_terminator(' ').any(|name| name == text || name[..3] == text)
    };
    match is_valid {
        true => Ok(()),
        false => refuse(format!(
            "it must be {least} to {most}, a range, a step or '*', or an array of those"
        )),
    }
}
