//! The type `service`.

use bunraku_model::Value;
use bunraku_primitives::number::to_i;

use super::attribute::{parameter, property, switch};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Platform};

pub(super) static SERVICE: CoreType = CoreType {
    name: "service",
    attributes: &[
        parameter("name"),
        property("ensure").words("running stopped true=running false=stopped"),
        property("enable")
            .needs("enableable")
            .words("true false manual:manual_startable mask:maskable delayed:delayed_startable"),
        switch("hasstatus").default("true"),
        switch("hasrestart"),
        parameter("path").rule(search_path),
        parameter("timeout").needs("configurable_timeout").rule(|value, _| {
            let seconds = match value {
                Value::String(text) => Some(to_i(&**text, 10).to_f64()),
                _ => value.to_f64(),
            };
            demand(seconds.is_some_and(|seconds| seconds >= 1.0), "it must be a number, 1 or more")
        }),
        property("logonaccount").needs("manages_logon_credentials"),
        parameter("logonpassword").needs("manages_logon_credentials").rule(no_colon).sensitive(),
        property("flags").needs("flaggable"),
        parameter("binary"),
        parameter("control"),
        parameter("manifest"),
        parameter("pattern"),
        parameter("restart"),
        parameter("start"),
        parameter("status"),
        parameter("stop"),
    ],
    method_features: "enableable=enable,disable,enabled? maskable=mask manual_startable=manual_start \
                      delayed_startable=delayed_start",
    providers: &[
        provider("base", ""),
        provider("bsd", "enableable"),
        provider("daemontools", "enableable"),
        provider("debian", "enableable"),
        provider("freebsd", "enableable"),
        provider("gentoo", "enableable"),
        provider("init", ""),
        provider("launchd", "enableable"),
        provider("openbsd", "enableable flaggable"),
        provider("openrc", "enableable"),
        provider("openwrt", "enableable"),
        provider("rcng", "enableable"),
        provider("redhat", "enableable"),
        provider("runit", "enableable"),
        provider("service", ""),
        provider("smf", "enableable"),
        provider("src", "enableable"),
        provider("systemd", "enableable maskable"),
        provider("upstart", "enableable"),
        provider(
            "windows",
            "configurable_timeout delayed_startable enableable manages_logon_credentials manual_startable",
        ),
    ],
    default_provider,
    validate: |service| {
        let is_alone = service.has_feature("manages_logon_credentials") == Some(true)
            && service.given("logonpassword").is_some()
            && service.given("logonaccount").is_none();
        blame("logonpassword", !is_alone, "a logonpassword needs a logonaccount")
    },
    ..CoreType::PLAIN
};

fn default_provider(platform: &Platform) -> Option<&'static str> {
    if let Some(reported) = SERVICE.provider(&platform.service_provider, platform) {
        return Some(reported.name);
    }
    Some(match (&*platform.family, &*platform.name, platform.major) {
        (_, "amazon", Some(2017 | 2018)) | ("suse", _, Some(..12)) => "redhat",
        (_, "amazon", _) => "systemd",
        ("redhat", _, Some(..7)) => "redhat",
        (_, "debian", Some(..8)) | (_, "devuan", _) => "debian",
        (_, "ubuntu", Some(..15)) => "upstart",
        ("redhat" | "suse" | "archlinux" | "coreos", ..) | (_, "debian" | "ubuntu", _) => "systemd",
        (_, "freebsd" | "dragonfly", _) => "freebsd",
        (_, "openbsd", _) => "openbsd",
        (_, "netbsd", _) => "rcng",
        (_, "darwin", _) => "launchd",
        (_, "aix", _) => "src",
        (_, "openwrt", _) => "openwrt",
        ("solaris", ..) => "smf",
        _ => return platform.is_windows().then_some("windows"),
    })
}
