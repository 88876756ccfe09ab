//! The type `yumrepo`.

use bunraku_model::Value;
use bunraku_primitives::regex::Regex;

use super::attribute::{Attribute, ENSURE, parameter, property};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance};

pub(super) static YUMREPO: CoreType = CoreType {
    name: "yumrepo",
    attributes: &[
        parameter("name"),
        ENSURE,
        parameter("target"),
        property("descr"),
        setting("baseurl").rule(urls),
        setting("gpgkey").rule(urls),
        setting("mirrorlist").rule(url),
        setting("metalink").rule(url),
        setting("include").rule(url),
        setting("gpgcakey").rule(url),
        setting("proxy").words("absent _none_").rule(|value, repo| match repo.platform().major {
            Some(8..) if value.as_str() == Some("") => Ok(()),
            None if value.as_str() == Some("") => Err(Objection::Machine),
            _ => url(value, repo),
        }),
        yes_or_no("enabled"),
        yes_or_no("gpgcheck"),
        yes_or_no("payload_gpgcheck"),
        yes_or_no("repo_gpgcheck"),
        yes_or_no("enablegroups"),
        yes_or_no("module_hotfixes"),
        yes_or_no("keepalive"),
        yes_or_no("protect"),
        yes_or_no("s3_enabled"),
        yes_or_no("sslverify"),
        yes_or_no("skip_if_unavailable"),
        yes_or_no("assumeyes"),
        setting("mirrorlist_expire").rule(count),
        setting("retries").rule(count),
        setting("timeout").rule(count),
        setting("minrate").rule(count),
        setting("cost").rule(count),
        setting("deltarpm_percentage").rule(count),
        setting("deltarpm_metadata_percentage").rule(count),
        property("http_caching").words("packages all none absent"),
        setting("failovermethod").rule(|value, _| {
            like(value, pattern!("^roundrobin|priority$"), "it must be roundrobin or priority")
        }),
        setting("metadata_expire").rule(|value, _| {
            like(
                value,
                pattern!(r"^(?:\d+[dhm]?|never)$"),
                "it must be 'never', or a number that may end in d, h or m",
            )
        }),
        setting("priority")
            .rule(|value, _| like(value, pattern!(r"^-?\d+$"), "it must be a whole number")),
        setting("throttle").rule(|value, _| {
            like(
                value,
                pattern!(r"^\d+[kMG%]?$"),
                "it must be a number that may end in k, M, G or %",
            )
        }),
        setting("bandwidth").rule(|value, _| {
            like(value, pattern!(r"^\d+[kMG]?$"), "it must be a number that may end in k, M or G")
        }),
        property("exclude"),
        property("includepkgs"),
        property("sslcacert"),
        property("sslclientcert"),
        property("sslclientkey"),
        property("username"),
        property("password").sensitive(),
        property("proxy_username"),
        property("proxy_password").sensitive(),
    ],
    providers: &[provider("inifile", "")],
    ..CoreType::PLAIN
};

const fn setting(name: &'static str) -> Attribute {
    property(name).words("absent")
}

const fn yes_or_no(name: &'static str) -> Attribute {
    property(name).words("true false 0 1 yes no absent")
}

fn like(value: &Value, valid: &Regex, reason: &'static str) -> Check {
    demand(matches(valid, &word(value)), reason)
}

fn url(value: &Value, _: &Instance) -> Check {
    one_url(string(value)?)
}

fn urls(value: &Value, _: &Instance) -> Check {
    let text = string(value)?.trim_end();
    demand(!text.starts_with(char::is_whitespace), "it cannot start with white space")?;
    text.split_ascii_whitespace().try_for_each(one_url)
}

fn one_url(url: &str) -> Check {
    let is_known =
        |(scheme, _): &(String, &str)| ["http", "https", "ftp", "file"].contains(&&**scheme);
    let Some((_, rest)) = split_scheme(url).filter(is_known) else {
        return refuse("it must be a URL of http, https, ftp or file");
    };
    authority(rest)?;
    let path = rest
        .strip_prefix("//")
        .map_or(rest, |rest| rest.trim_start_matches(|c| !"/?#".contains(c)));
    let valid =
        pattern!(r"\A(?<part>(?:%\h\h|[!$&-/\w:;=@~])*)(?:\?[^#]*)?(?:#(?:\g<part>\??)*)?\z");
    demand(
        url.is_ascii() && matches(valid, path),
        "the URL has a character that must be percent-encoded",
    )
}
