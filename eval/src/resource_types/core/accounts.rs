//! The types `user` and `group`.

use bunraku_model::Value;

use super::attribute::{Attribute, ENSURE, flag, loose_flag, parameter, property};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance, Platform, Wanted};

pub(super) static USER: CoreType = CoreType {
    name: "user",
    attributes: &[
        parameter("name"),
        property("ensure").words("present absent role:manages_solaris_rbac"),
        property("home"),
        property("uid").rule(id),
        property("gid").rule(id),
        property("comment"),
        property("shell").needs("manages_shell"),
        property("groups").rule(|value, user| names(value, user).and(not_empty(value, user))),
        loose_flag("managehome").words("false no=false").rule(|value, user| {
            if boolean(value)? { user.require("manages_homedir") } else { Ok(()) }
        }),
        flag("system"),
        property("password").needs("manages_passwords").rule(no_colon).sensitive(),
        days("password_min_age"),
        days("password_max_age"),
        days("password_warn_days"),
        property("expiry").needs("manages_expiry").words("absent").rule(|value, _| {
            demand(
                is_like(value, pattern!(r"^\d{4}-\d\d-\d\d$")),
                "it must be 'absent' or YYYY-MM-DD",
            )
        }),
        parameter("purge_ssh_keys").words("true false").rule(key_files).default("false"),
        membership("membership"),
        flag("allowdupe"),
        flag("forcelocal").needs("manages_local_users_and_groups"),
        property("roles").needs("manages_roles").rule(names),
        membership("role_membership"),
        property("auths").needs("manages_solaris_rbac").rule(names),
        membership("auth_membership"),
        property("profiles").needs("manages_solaris_rbac").rule(names),
        membership("profile_membership"),
        property("keys").needs("manages_solaris_rbac").rule(pairs),
        membership("key_membership"),
        property("project").needs("manages_solaris_rbac"),
        parameter("ia_load_module").needs("manages_aix_lam"),
        property("attributes").needs("manages_aix_lam").rule(pairs),
        membership("attribute_membership"),
        property("salt").needs("manages_password_salt"),
        property("iterations").needs("manages_password_salt").rule(id),
        property("loginclass").needs("manages_loginclass").rule(not_a_number),
    ],
    providers: &[
        provider(
            "useradd",
            "manages_shell manages_homedir manages_passwords manages_password_age manages_expiry \
             allows_duplicates system_users ?manages_local_users_and_groups",
        ),
        provider(
            "aix",
            "manages_shell manages_homedir manages_passwords manages_password_age manages_expiry \
             manages_aix_lam manages_local_users_and_groups",
        ),
        provider("directoryservice", "manages_shell manages_passwords manages_password_salt"),
        provider("hpuxuseradd", "manages_homedir manages_passwords allows_duplicates"),
        provider("ldap", "manages_shell manages_passwords"),
        provider(
            "openbsd",
            "manages_shell manages_homedir manages_passwords manages_expiry manages_loginclass \
             system_users",
        ),
        provider(
            "pw",
            "manages_shell manages_homedir manages_passwords manages_expiry allows_duplicates",
        ),
        provider(
            "user_role_add",
            "manages_shell manages_homedir manages_passwords manages_password_age manages_roles \
             manages_solaris_rbac allows_duplicates",
        ),
        provider("windows_adsi", "manages_homedir manages_passwords manages_roles"),
    ],
    default_provider: |platform| match (&*platform.family, &*platform.name) {
        ("solaris", _) => Some("user_role_add"),
        (_, "openbsd") => Some("openbsd"),
        (_, "hp-ux") => Some("hpuxuseradd"),
        _ => system_provider(platform).or(platform.is_linux()?.then_some("useradd")),
    },
    relate,
    ..CoreType::PLAIN
};

pub(super) static GROUP: CoreType = CoreType {
    name: "group",
    attributes: &[
        parameter("name"),
        ENSURE.default("present"),
        property("gid").rule(|value, _| match value.as_str() {
            Some(text) if matches(pattern!("^[-0-9]+$"), text) => integer(text).map(drop),
            text => demand(text.is_none(), "it must be a number"),
        }),
        flag("system"),
        property("members").needs("manages_members"),
        flag("auth_membership"),
        flag("allowdupe"),
        flag("forcelocal").needs("manages_local_users_and_groups"),
        parameter("ia_load_module").needs("manages_aix_lam"),
        property("attributes").needs("manages_aix_lam").rule(pairs),
        membership("attribute_membership"),
    ],
    providers: &[
        provider("groupadd", "system_groups ?manages_members ?manages_local_users_and_groups"),
        provider("aix", "manages_members manages_aix_lam manages_local_users_and_groups"),
        provider("directoryservice", "manages_members"),
        provider("ldap", ""),
        provider("pw", "manages_members"),
        provider("windows_adsi", "manages_members"),
    ],
    default_provider: |platform| {
        system_provider(platform).or(platform.is_linux().map(|_| "groupadd"))
    },
    ..CoreType::PLAIN
};

/// The provider of both types, on the systems that have one of their own.
fn system_provider(platform: &Platform) -> Option<&'static str> {
    match &*platform.name {
        "aix" => Some("aix"),
        "darwin" => Some("directoryservice"),
        "freebsd" | "dragonfly" => Some("pw"),
        _ => platform.is_windows().then_some("windows_adsi"),
    }
}

const fn membership(name: &'static str) -> Attribute {
    parameter(name).words("inclusive minimum").default("minimum")
}

const fn days(name: &'static str) -> Attribute {
    property(name).needs("manages_password_age").rule(|value, _| {
        demand(matches(pattern!(r"^-?\d+$"), &word(value)), "it must be a whole number of days")?;
        integer(&word(value)).map(drop)
    })
}

/// A name, or a number in either form.
fn id(value: &Value, _: &Instance) -> Check {
    let is_numeral = |text: &&str| {
        !text.is_empty() && text.bytes().all(|byte| matches!(byte, b'-' | b'0'..=b'9'))
    };
    value.as_str().filter(is_numeral).map_or(Ok(()), |text| integer(text).map(drop))
}

fn not_a_number(value: &Value, _: &Instance) -> Check {
    demand(!value.as_str().is_some_and(is_digits), "it must be a name, not a number")
}

fn names(value: &Value, user: &Instance) -> Check {
    not_a_number(value, user).and(no_comma(value, user))
}

fn pairs(value: &Value, _: &Instance) -> Check {
    let is_valid =
        value.as_hash().is_some() || value.as_str().is_some_and(|text| text.contains('='));
    demand(is_valid, "it must be a hash, or strings of the form KEY=VALUE")
}

fn key_files(value: &Value, user: &Instance) -> Check {
    let is_file = |path: &str| {
        user.platform().is_absolute(path) || path.starts_with("~/") || path.starts_with("%h/")
    };
    demand(
        value.items().iter().all(|path| path.as_str().is_some_and(is_file)),
        "it must be a Boolean, or paths that are absolute or start with '~/' or '%h/'",
    )
}

pub(super) fn numeric_id(value: &Value) -> Option<i64> {
    match value {
        Value::String(text) => is_digits(text).then(|| integer(text).ok())?.map(|id| id as i64),
        _ => value.as_int(),
    }
}

fn relate(user: &Instance, want: &mut dyn FnMut(Wanted)) {
    for gid in user.items("gid") {
        let role = "its primary group";
        let Some(number) = numeric_id(gid) else {
            Instance::want_each(std::slice::from_ref(gid), "Group", role, want);
            continue;
        };
        if let Some(group) = user.around.group_with(number) {
            want(Wanted::first("Group", &group.title, role));
        }
    }
    Instance::want_each(
        &bunraku_model::value::flatten(user.items("groups")),
        "Group",
        "one of its groups",
        want,
    );
    if !user.platform().is_windows() && user.has_feature("manages_roles") == Some(true) {
        Instance::want_each(user.items("roles"), "User", "one of its roles", want);
    }
}
