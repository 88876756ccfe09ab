//! The types that are each a line of a system's file: `host`, `mount` and the keys of SSH.

use std::net::Ipv6Addr;

use bunraku_model::{Dialect, Value};

use super::attribute::{ENSURE, flag, parameter, property, switch};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance, Provider, Wanted};

const PARSED: &[Provider] = &[provider("parsed", "")];

pub(super) static HOST: CoreType = CoreType {
    name: "host",
    attributes: &[
        parameter("name").rule(|value, host| {
            let is_label = |label| matches(pattern!(r"^(?:\w+|\w[\w-]+\w)$"), label);
            let name = string(value)?.trim_end_matches('.');
            demand(
                name.is_empty() || name.split('.').all(is_label),
                "it is not a valid host name",
            )?;
            one_line(value, host)
        }),
        ENSURE,
        property("ip").rule(|value, host| {
            demand(is_address(string(value)?), "it is not an IP address").and(one_line(value, host))
        }),
        property("host_aliases").rule(|value, host| {
            string(value).and(no_space(value, host)).and(not_empty(value, host))
        }),
        property("comment").rule(one_line),
        property("target"),
    ],
    providers: PARSED,
    ..CoreType::PLAIN
};

fn one_line(value: &Value, _: &Instance) -> Check {
    demand(!includes(value, "\n")? && !includes(value, "\r")?, "it cannot hold a line break")
}

fn is_address(text: &str) -> bool {
    let is_octet = |part: &str| part.len() <= 3 && is_digits(part) && part.parse::<u8>().is_ok();
    let without_zone = text
        .split_once('%')
        .filter(|(_, zone)| !zone.is_empty())
        .map_or(text, |(address, _)| address);
    text.split('.').count() == 4 && text.split('.').all(is_octet)
        || without_zone.trim().parse::<Ipv6Addr>().is_ok()
}

pub(super) static MOUNT: CoreType = CoreType {
    name: "mount",
    attributes: &[
        parameter("name").rule(|value, mount| string(value).and(space_only_on_linux(value, mount))),
        property("ensure").words("mounted unmounted defined absent present=defined"),
        property("device").rule(space_only_on_linux),
        property("blockdevice").rule(|value, mount| string(value).and(no_space(value, mount))),
        property("fstype").rule(one_word),
        property("options").rule(one_word),
        property("pass"),
        property("atboot").rule(|value, _| boolean(value).map(drop)),
        property("dump").rule(|value, mount| {
            let has_two = mount.platform().name == "freebsd" && word(value).contains('2');
            demand(word(value).contains(['0', '1']) || has_two, "it must be 0 or 1")
        }),
        property("target"),
        switch("remounts"),
    ],
    providers: PARSED,
    munge_name: |name, _| {
        let name = name.as_str()?;
        Some(name.get(..name.trim_end_matches('/').len().max(1))?.into())
    },
    relate: mounts_and_files,
    ..CoreType::PLAIN
};

fn one_word(value: &Value, resource: &Instance) -> Check {
    no_space(value, resource).and(not_empty(value, resource))
}

fn space_only_on_linux(value: &Value, mount: &Instance) -> Check {
    no_space(value, mount).or_else(|objection| match mount.platform().is_linux() {
        Some(true) => Ok(()),
        Some(false) => Err(objection),
        None => Err(Objection::Machine),
    })
}

fn mounts_and_files(mount: &Instance, want: &mut dyn FnMut(Wanted)) {
    let name = mount.munged_name();
    let point = name.as_str().unwrap_or_default();
    for (end, _) in point.match_indices('/').filter(|_| point != "/") {
        want(Wanted::first("Mount", &point[..end.max(1)], "a mount above it"));
    }
    for file in mount.around.files_below(point) {
        want(Wanted { comes_first: false, ..Wanted::first("File", &file.title, "a file on it") });
    }
}

macro_rules! key_types {
    ($($more:literal)?) => {
        concat!(
            "ssh-rsa ssh-ed25519 ssh-dss ecdsa-sha2-nistp256 ecdsa-sha2-nistp384 \
             ecdsa-sha2-nistp521 sk-ecdsa-sha2-nistp256@openssh.com sk-ssh-ed25519@openssh.com \
             rsa=ssh-rsa ed25519=ssh-ed25519 dsa=ssh-dss \
             ecdsa-sk=sk-ecdsa-sha2-nistp256@openssh.com ed25519-sk=sk-ssh-ed25519@openssh.com ",
            $($more)?
        )
    };
}

pub(super) static AUTHORIZED_KEY: CoreType = CoreType {
    name: "ssh_authorized_key",
    attributes: &[
        parameter("name"),
        ENSURE,
        property("type").words(key_types!(
            "ssh-rsa-cert-v01@openssh.com ssh-ed25519-cert-v01@openssh.com \
             ssh-dss-cert-v01@openssh.com ecdsa-sha2-nistp256-cert-v01@openssh.com \
             ecdsa-sha2-nistp384-cert-v01@openssh.com ecdsa-sha2-nistp521-cert-v01@openssh.com"
        )),
        property("key").rule(|value, _| {
            let is_whole = !string(value)?.contains([' ', '\t', '\n', '\r', '\x0b', '\x0c']);
            demand(is_whole, "it cannot hold white space: leave out the key's type and comment")
        }),
        property("user"),
        property("target"),
        property("options").rule(|value, _| {
            let is_valid = is_like(value, pattern!(r#"^[-\w]+(?:=".*")?$"#));
            demand(
                is_valid,
                r#"each option must be NAME or NAME="VALUE": give an array for several"#,
            )
        }),
        flag("drop_privileges").default("true"),
    ],
    providers: PARSED,
    validate: |key| {
        let has_place = key.given("user").or(key.given("target")).is_some();
        blame("user", has_place, "it must have a user or a target")
    },
    relate: |key, want| {
        Instance::want_each(key.first("user").map_or(&[], Value::items), "User", "its user", want)
    },
    ..CoreType::PLAIN
};

/// The first dialect whose packages refuse white space around a host's key.
const WHOLE_KEYS_SINCE: Dialect = Dialect::OpenVox8;

pub(super) static HOST_KEY: CoreType = CoreType {
    name: "sshkey",
    namevars: &["name", "type"],
    attributes: &[
        parameter("name").rule(host_name),
        parameter("type").words(key_types!()),
        ENSURE,
        property("key").rule(|value, key| match key.platform().dialect >= WHOLE_KEYS_SINCE {
            true => demand(
                !matches(pattern!(r"^\s|\s$"), string(value)?),
                "it cannot start or end with white space",
            ),
            false => Ok(()),
        }),
        property("host_aliases").rule(host_name),
        property("target"),
    ],
    providers: PARSED,
    ..CoreType::PLAIN
};

fn host_name(value: &Value, key: &Instance) -> Check {
    string(value).and(no_space(value, key)).and(no_comma(value, key))
}
