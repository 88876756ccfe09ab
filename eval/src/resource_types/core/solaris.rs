//! The types `zfs`, `zpool` and `zone`.

use std::net::Ipv4Addr;

use bunraku_model::{Dialect, Value};

use super::attribute::{ENSURE, parameter, property};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance, Wanted};

pub(super) static ZFS: CoreType = CoreType {
    name: "zfs",
    attributes: &[
        parameter("name").rule(|value, _| string(value).map(drop)),
        ENSURE,
        property("overlay").rule(only_on_linux),
        property("relatime").rule(only_on_linux),
        property("aclinherit"),
        property("aclmode"),
        property("acltype"),
        property("atime"),
        property("canmount"),
        property("checksum"),
        property("compression"),
        property("copies"),
        property("dedup"),
        property("defaultuserquota"),
        property("devices"),
        property("exec"),
        property("logbias"),
        property("mountpoint"),
        property("nbmand"),
        property("primarycache"),
        property("quota"),
        property("readonly"),
        property("recordsize"),
        property("refquota"),
        property("refreservation"),
        property("reservation"),
        property("secondarycache"),
        property("setuid"),
        property("shareiscsi"),
        property("sharenfs"),
        property("sharesmb"),
        property("snapdir"),
        property("sync"),
        property("version"),
        property("volsize"),
        property("vscan"),
        property("xattr"),
        property("zoned"),
    ],
    providers: &[provider("zfs", "")],
    relate: |zfs, want| {
        let name = zfs.name();
        let name = name.as_str().unwrap_or_default().trim_end_matches('/');
        want(Wanted::first("Zpool", name.split('/').next().unwrap_or_default(), "its pool"));
        for (end, _) in name.match_indices('/').skip(1) {
            want(Wanted::first("Zfs", &name[..end], "a file system above it"));
        }
    },
    ..CoreType::PLAIN
};

fn only_on_linux(_: &Value, resource: &Instance) -> Check {
    demand(resource.platform().is_linux().ok_or(Objection::Machine)?, "only Linux has it")
}

pub(super) static ZPOOL: CoreType = CoreType {
    name: "zpool",
    namevars: &["pool"],
    attributes: &[
        parameter("pool"),
        ENSURE,
        property("disk"),
        property("mirror").rule(no_comma),
        property("raidz").rule(no_comma),
        property("spare"),
        property("log"),
        property("cache"),
        property("ashift").rule(only_on_linux),
        property("autoexpand"),
        property("failmode"),
        parameter("raid_parity"),
    ],
    providers: &[provider("zpool", "")],
    validate: |pool| {
        let second = ["disk", "mirror", "raidz"]
            .into_iter()
            .filter(|name| pool.given(name).is_some())
            .nth(1);
        blame(
            second.unwrap_or_default(),
            second.is_none(),
            "it can have only one of disk, mirror and raidz",
        )
    },
    ..CoreType::PLAIN
};

pub(super) static ZONE: CoreType = CoreType {
    name: "zone",
    until: Dialect::OpenVox8,
    attributes: &[
        parameter("name"),
        property("ensure").words("absent configured installed running").default("running"),
        property("ip").rule(interface),
        property("iptype").words("shared exclusive").default("shared"),
        property("autoboot").words("true false").default("true"),
        property("path").rule(absolute),
        property("inherit").rule(absolute),
        property("dataset").rule(|value, _| {
            demand(
                !string(value)?.starts_with('/'),
                "it must be the name of a file system, not a path",
            )
        }),
        property("pool"),
        property("shares"),
        parameter("id"),
        parameter("clone"),
        parameter("sysidcfg"),
        parameter("create_args"),
        parameter("install_args"),
        parameter("realhostname"),
    ],
    providers: &[provider("solaris", "")],
    relate: |zone, want| {
        if let Some(Value::String(path)) = zone.first("path") {
            let path = path.replace("%s", &word(&zone.name()));
            want(Wanted::first("File", &path, "its root"));
            if let Some(parent) = zone.platform().parents(path.trim_end_matches('/')).next() {
                want(Wanted::first("File", parent, "the folder above its root"));
            }
        }
        Instance::want_each(zone.items("dataset"), "Zfs", "its dataset", want);
    },
    ..CoreType::PLAIN
};

fn interface(value: &Value, zone: &Instance) -> Check {
    let text = string(value)?.trim_end_matches(':');
    let address = text.split(':').nth(1);
    if zone.meaning("iptype") == Some("exclusive") {
        return demand(
            !text.is_empty() && address.is_none(),
            "an exclusive stack takes only an interface",
        );
    }
    let is_address =
        |text: &str| text.split('/').next().is_some_and(|host| host.parse::<Ipv4Addr>().is_ok());
    demand(address.is_some_and(is_address), "it must have the form INTERFACE:ADDRESS")
}
