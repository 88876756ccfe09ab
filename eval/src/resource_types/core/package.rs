//! The type `package`.

use bunraku_model::Dialect::{OpenVox8, V8};
use bunraku_model::Value;

use super::attribute::{flag, loose_flag, parameter, property, switch};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance, Platform, Wanted};

pub(super) static PACKAGE: CoreType = CoreType {
    name: "package",
    namevars: &["command", "name", "provider"],
    attributes: &[
        parameter("name").rule(|value, _| string(value).map(drop)),
        property("ensure")
            .words("present installed=present absent latest:upgradeable purged:purgeable disabled:disableable")
            .rule(|value, package| {
                demand(!word(value).is_empty(), "it cannot be empty")?;
                package.require("versionable")
            })
            .default("present"),
        parameter("command").needs("targetable").words("default").rule(|_, _| Ok(())).default("default"),
        parameter("source").rule(|value, package| match package.provider {
            Some(provider) if provider.name == "windows" => not_empty(value, package),
            _ => Ok(()),
        }),
        parameter("install_options").needs("install_options").rule(options),
        parameter("uninstall_options").needs("uninstall_options").rule(options),
        flag("allow_virtual").needs("virtual_packages"),
        property("mark").needs("holdable").words("hold none"),
        property("flavor").needs("supports_flavors"),
        property("package_settings").needs("package_settings"),
        loose_flag("enable_only"),
        flag("install_only").needs("install_only"),
        parameter("configfiles").words("keep replace").default("keep"),
        switch("allowcdrom"),
        switch("reinstall_on_refresh").default("false"),
        parameter("environment").since(OpenVox8).rule(|value, _| {
            let is_valid = value.items().iter().all(|setting| is_like(setting, pattern!(r"\A\w+=")));
            demand(is_valid, "each setting must be a string of the form NAME=VALUE")
        }),
        parameter("adminfile"),
        parameter("responsefile"),
        parameter("category"),
        parameter("description"),
        parameter("instance"),
        parameter("platform"),
        parameter("root"),
        parameter("status"),
        parameter("vendor"),
    ],
    method_features: "upgradeable=update,latest purgeable=purge holdable=hold,unhold disableable=disable \
                      package_settings=package_settings_insync?,package_settings,package_settings=",
    providers: &[
        provider("aix", "upgradeable versionable"),
        provider("appdmg", ""),
        provider("apple", ""),
        provider("apt", "holdable install_options purgeable upgradeable versionable virtual_packages"),
        provider("aptitude", "holdable purgeable upgradeable versionable"),
        provider("aptrpm", "purgeable upgradeable versionable"),
        provider("blastwave", "upgradeable"),
        provider("dnf", "install_only install_options purgeable upgradeable versionable virtual_packages"),
        provider("dnfmodule", "disableable purgeable supports_flavors upgradeable versionable"),
        provider("dpkg", "holdable purgeable upgradeable virtual_packages"),
        provider("fink", "holdable purgeable upgradeable versionable"),
        provider("freebsd", "purgeable upgradeable"),
        provider("freebsd", "purgeable").since(OpenVox8),
        provider("gem", "install_options targetable uninstall_options upgradeable versionable"),
        provider("hpux", ""),
        provider("macports", "upgradeable versionable"),
        provider("nim", "upgradeable versionable"),
        provider("openbsd", "install_options purgeable supports_flavors uninstall_options upgradeable versionable"),
        provider("openbsd", "install_options purgeable supports_flavors uninstall_options").since(OpenVox8),
        provider("opkg", "upgradeable"),
        provider("pacman", "install_options uninstall_options upgradeable virtual_packages"),
        provider("pacman", "install_options purgeable uninstall_options upgradeable virtual_packages").since(V8),
        provider("pip", "install_options targetable upgradeable versionable"),
        provider("pip2", "install_options targetable upgradeable versionable"),
        provider("pip3", "install_options targetable upgradeable versionable"),
        provider("pkg", "holdable install_options upgradeable versionable"),
        provider("pkgdmg", ""),
        provider("pkgin", "upgradeable versionable"),
        provider("pkgng", "install_options upgradeable versionable"),
        provider("pkgutil", "upgradeable"),
        provider("portage", "install_options purgeable uninstall_options upgradeable versionable virtual_packages"),
        provider("ports", "purgeable upgradeable"),
        provider("portupgrade", "upgradeable"),
        provider("puppet_gem", "install_options uninstall_options upgradeable versionable"),
        provider("puppetserver_gem", "install_options uninstall_options upgradeable versionable"),
        provider("rpm", "install_only install_options uninstall_options upgradeable versionable virtual_packages"),
        provider("rug", "upgradeable versionable"),
        provider("sun", "install_options upgradeable"),
        provider("sunfreeware", "upgradeable"),
        provider("tdnf", "install_options purgeable upgradeable versionable virtual_packages"),
        provider("up2date", "upgradeable"),
        provider("urpmi", "purgeable upgradeable versionable"),
        provider("windows", "install_options uninstall_options versionable"),
        provider("xbps", "holdable install_options uninstall_options upgradeable virtual_packages").since(V8),
        provider("yum", "install_only install_options purgeable upgradeable versionable virtual_packages"),
        provider("zypper", "install_options upgradeable versionable virtual_packages"),
    ],
    default_provider,
    validate,
    relate,
    ..CoreType::PLAIN
};

fn default_provider(platform: &Platform) -> Option<&'static str> {
    if let Some(reported) = PACKAGE.provider(&platform.package_provider, platform) {
        return Some(reported.name);
    }
    Some(match (&*platform.family, &*platform.name, platform.major) {
        ("debian", ..) => "apt",
        (_, "amazon", Some(2023)) => "dnf",
        (_, "amazon", _) | (_, "fedora", Some(..22)) => "yum",
        (_, "fedora", _) | ("redhat", _, Some(8..)) => "dnf",
        ("redhat", _, Some(_)) => "yum",
        (_, "suse" | "sles" | "sled" | "opensuse", _) => "zypper",
        (_, "archlinux" | "manjarolinux" | "artix", _) => "pacman",
        ("gentoo", ..) => "portage",
        ("solaris", "solaris", Some(11..)) => "pkg",
        ("solaris", "solaris", Some(_)) => "sun",
        (_, "freebsd" | "dragonfly", _) => "pkgng",
        (_, "smartos" | "netbsd", _) => "pkgin",
        (_, "openbsd", _) => "openbsd",
        (_, "darwin", _) => "pkgdmg",
        (_, "aix", _) => "aix",
        (_, "photonos", _) => "tdnf",
        (_, "openwrt" | "turrisos", _) => "opkg",
        _ => return platform.is_windows().then_some("windows"),
    })
}

fn options(value: &Value, _: &Instance) -> Check {
    let is_text = |part: &Value| includes(part, " ").is_ok();
    let is_option = |option: &Value| match option {
        Value::Hash(entries) => entries.iter().all(|(key, value)| is_text(key) && is_text(value)),
        _ => option.as_str().is_some(),
    };
    demand(
        value.items().iter().all(is_option),
        "each option must be a string, or a hash of strings",
    )
}

fn validate(package: &Instance) -> WholeCheck {
    let ensure = package.meaning("ensure");
    let is_sure = |feature| package.has_feature(feature) == Some(true);
    let has_flavor =
        is_sure("supports_flavors") && package.first("flavor").is_some_and(Value::is_truthy);
    let enable_only = package.given("enable_only");
    if ensure == Some("disabled") {
        blame("flavor", !has_flavor, "a disabled package cannot have a flavor")?;
        blame("enable_only", enable_only.is_none(), "a disabled package cannot have enable_only")?;
    }
    let is_enabled = enable_only.is_some_and(|flag| word(flag) == "true");
    blame(
        "enable_only",
        !(is_enabled && has_flavor),
        "it cannot have both enable_only and a flavor",
    )?;
    let is_marked = is_sure("holdable") && package.given("mark").is_some();
    let is_gone = matches!(ensure, Some("absent" | "purged"));
    blame("mark", !(is_marked && is_gone), "a package that is absent or purged cannot have a mark")
}

fn relate(package: &Instance, want: &mut dyn FnMut(Wanted)) {
    for (attribute, role) in
        [("responsefile", "its response file"), ("adminfile", "its admin file")]
    {
        Instance::want_each(
            package.given(attribute).map_or(&[], std::slice::from_ref),
            "File",
            role,
            want,
        );
    }
    let source = package.given("source").and_then(Value::as_str);
    if let Some(source) = source.filter(|source| package.platform().is_absolute(source)) {
        want(Wanted::first("File", source, "its source"));
    }
}
