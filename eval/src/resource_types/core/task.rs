//! The type `scheduled_task`.

use bunraku_model::Value;

use super::attribute::{ENSURE, parameter, property};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance};

pub(super) static SCHEDULED_TASK: CoreType = CoreType {
    name: "scheduled_task",
    attributes: &[
        parameter("name"),
        ENSURE,
        property("enabled").words("true false").default("true"),
        property("command").rule(absolute),
        property("working_dir").rule(absolute),
        property("arguments"),
        property("description"),
        property("user").default("system"),
        parameter("password"),
        property("compatibility").needs("compatibility").rule(|value, _| {
            demand(
                matches!(value, Value::Int(1..=6)),
                "it must be a number from 1 to 6, without quotes",
            )
        }),
        property("trigger").rule(trigger),
    ],
    providers: &[
        provider("taskscheduler_api2", "compatibility"),
        provider("win32_taskscheduler", ""),
    ],
    default_provider: |platform| platform.is_windows().then_some("taskscheduler_api2"),
    validate: |task| {
        let is_too_old = task.has_feature("compatibility") == Some(true)
            && word(&task.name()).contains('\\')
            && matches!(task.first("compatibility"), None | Some(Value::Int(1)));
        blame("compatibility", !is_too_old, "a task in a folder needs a compatibility of 2 or more")
    },
    ..CoreType::PLAIN
};

/// Checks the keys of a trigger. Windows reads its dates and times by the machine's own zone.
fn trigger(value: &Value, _: &Instance) -> Check {
    const KEYS: &str = "schedule start_date start_time every months on which_occurrence day_of_week \
                        minutes_interval minutes_duration user_id delay disable_time_zone_synchronization";
    let Some(trigger) = value.as_hash() else { return refuse("a trigger must be a hash") };
    let get = |wanted: &str| {
        trigger
            .iter()
            .find(|(key, _)| word(key).eq_ignore_ascii_case(wanted))
            .map(|(_, value)| value)
    };
    if !trigger.keys().all(|key| KEYS.split(' ').any(|known| word(key).eq_ignore_ascii_case(known)))
    {
        return refuse(format!("the keys of a trigger are {}", KEYS.replace(' ', ", ")));
    }
    match get("schedule").and_then(Value::as_str) {
        Some("boot" | "logon") => {}
        Some("once" | "daily" | "weekly" | "monthly") => {
            demand(get("start_time").is_some(), "the trigger needs a start_time")?;
        }
        _ => {
            return refuse(
                "a trigger's schedule must be once, daily, weekly, monthly, boot or logon",
            );
        }
    }
    Err(Objection::Machine)
}
