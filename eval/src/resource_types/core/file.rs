//! The type `file`.

use bunraku_model::{Dialect, Value};
use bunraku_primitives::time;

use super::attribute::{flag, parameter, property, switch};
use super::instance::provider;
use super::rules::*;
use super::{CoreType, Instance, Wanted};

pub(super) static FILE: CoreType = CoreType {
    name: "file",
    namevars: &["path"],
    attributes: &[
        parameter("path").rule(absolute),
        property("ensure")
            .words("file directory present absent link:manages_symlinks false=absent")
            .rule(link_target),
        property("owner"),
        property("group").rule(|value, _| {
            demand(value.is_truthy() && value.as_str() != Some(""), "it must name a group")
        }),
        property("mode").rule(mode),
        property("content").rule(|value, _| {
            let is_text =
                matches!(value, Value::String(_) | Value::RawString(_) | Value::Binary(_));
            demand(is_text, "it must be a string or a Binary")
        }),
        parameter("source").rule(|value, resource| {
            value.items().iter().try_for_each(|one| source(string(one)?, resource))
        }),
        property("target").words("notlink").rule(link_target),
        parameter("recurse").words("true false remote"),
        flag("purge").default("false"),
        flag("force"),
        flag("replace").default("true"),
        flag("show_diff").default("true"),
        parameter("backup").rule(|value, _| {
            let is_valid = matches!(value.items().first(), Some(Value::String(_) | Value::Bool(_)));
            demand(is_valid, "it must be a Boolean, a suffix or the name of a filebucket")
        }),
        parameter("checksum")
            .words(
                "sha256 sha256lite md5 md5lite sha1 sha1lite sha512 sha384 sha224 mtime ctime none",
            )
            .rule(|_, _| Ok(()))
            .default("sha256"),
        property("checksum_value"),
        parameter("ignore").rule(|value, _| {
            let is_valid = matches!(value, Value::String(_) | Value::Array(_) | Value::Bool(false));
            demand(is_valid, "it must be a string or an array")
        }),
        parameter("links").words("follow manage").default("manage"),
        parameter("max_files").words("-1").rule(count),
        parameter("recurselimit")
            .rule(|value, resource| count(value, resource).and(integer(&word(value)).map(drop))),
        parameter("source_permissions").words("use use_when_creating ignore").default("ignore"),
        parameter("sourceselect").words("first all").default("first"),
        parameter("staging_location").rule(absolute),
        parameter("validate_cmd"),
        parameter("validate_replacement").default("%"),
        switch("selinux_ignore_defaults").default("false"),
        property("seluser"),
        property("selrole"),
        property("seltype"),
        property("selrange"),
        property("type").rule(read_only),
        property("ctime").rule(read_only),
        property("mtime").rule(read_only),
    ],
    providers: &[provider("posix", "manages_symlinks"), provider("windows", "manages_symlinks")],
    default_provider: |platform| Some(if platform.is_windows() { "windows" } else { "posix" }),
    munge_name: |path, platform| platform.clean(path.as_str()?).map(Value::from),
    validate,
    relate,
    ..CoreType::PLAIN
};

/// The first dialect with `checksum => etag`.
const ETAG_SINCE: Dialect = Dialect::OpenVox8;

fn link_target(value: &Value, _: &Instance) -> Check {
    demand(word(value).contains(|character| character != '\n'), "it cannot be empty")
}

fn mode(value: &Value, _: &Instance) -> Check {
    let Some(mode) = value.as_str() else {
        return refuse("it must be a string in quotes, such as '0644'");
    };
    let is_usual =
        matches!(mode.len(), 3 | 4) && mode.bytes().all(|byte| matches!(byte, b'0'..=b'7'));
    let valid = || pattern!(r"^(?:0?[0-7]{1,4}|(?<one>[ugoa]*[-+=][-+=rwxXstugo]*)(?:,\g<one>)*)$");
    demand(
        is_usual || matches(valid(), mode),
        "it must be up to four octal digits, such as '0644', or symbolic, such as 'u+rw'",
    )
}

fn source(source: &str, resource: &Instance) -> Check {
    if source.starts_with("puppet:///") || resource.platform().is_absolute(source) {
        return Ok(());
    }
    let Some((scheme, rest)) = split_scheme(source) else {
        return refuse(
            "it must be an absolute path or a URL, such as 'puppet:///modules/NAME/FILE'",
        );
    };
    let is_served = ["puppet", "file", "http", "https"].contains(&&*scheme);
    demand(is_served, "the scheme of a URL must be puppet, file, http or https")?;
    demand(rest.is_empty() || rest.starts_with('/'), "a '/' must follow the scheme of the URL")?;
    authority(rest)
}

/// The `MODULE/FILE` of a source that the server which compiled the catalog would serve.
pub(crate) fn served_path(source: &str) -> Option<&str> {
    let path = source.strip_prefix("puppet:///").or_else(|| source.strip_prefix("puppet:/"))?;
    path.strip_prefix("modules/")
}

/// The target of the link. Any `ensure` that is not one of its words is one.
fn target<'a>(file: &Instance<'a>) -> Option<&'a Value> {
    match file.given("target") {
        Some(_) => file.first("target").filter(|target| target.is_truthy()),
        None => {
            let ensure = file.of.attribute("ensure")?;
            file.items("ensure").iter().rfind(|value| ensure.meaning(value).is_none())
        }
    }
}

fn validate(file: &Instance) -> WholeCheck {
    let (content, source) = (file.first("content"), file.given("source"));
    blame(
        "source",
        content.is_none() || source.is_none(),
        "it cannot have both content and a source",
    )?;
    if (content.is_some() || source.is_some()) && target(file).is_some() {
        blame("target", file.given("target").is_none(), "a link cannot have content or a source")?;
        let reason = "an ensure other than file, directory, link, present and absent makes a \
                      link, which cannot have content or a source";
        return blame("ensure", false, reason);
    }
    let is_remote = file.meaning("recurse") == Some("remote");
    blame("recurse", source.is_some() || !is_remote, "'recurse => remote' needs a source")?;
    if let Some(Value::String(bucket)) = file.first("backup") {
        let is_found = bucket.starts_with('.')
            || ["true", "false", "puppet"].contains(&&**bucket)
            || file.around.has("Filebucket", bucket);
        let reason = "its backup names no filebucket of the catalog (a suffix starts with a dot)";
        blame("backup", is_found, reason)?;
    }
    let kind = match file.given("checksum") {
        Some(Value::Bool(false)) => return Ok(()),
        Some(Value::Array(_)) => None,
        Some(kind) if kind.as_str() == Some("etag") => {
            (file.platform().dialect >= ETAG_SINCE).then_some("etag")
        }
        Some(_) => file.meaning("checksum"),
        None => Some("sha256"),
    };
    blame("checksum", source.is_none() || kind != Some("none"), "a source needs a checksum")?;
    let is_digest = !matches!(kind, None | Some("none" | "ctime" | "mtime"));
    blame("checksum", content.is_none() || is_digest, "content needs a digest as its checksum")?;
    let Some(sum) = file.first("checksum_value").filter(|sum| sum.is_truthy()) else {
        return Ok(());
    };
    let is_hex = |digits| {
        sum.as_str().is_some_and(|sum| {
            sum.len() == digits && sum.bytes().all(|byte| byte.is_ascii_hexdigit())
        })
    };
    let fits = match kind.unwrap_or_default().trim_end_matches("lite") {
        "md5" => is_hex(32),
        "sha1" => is_hex(40),
        "sha224" => is_hex(56),
        "sha256" => is_hex(64),
        "sha384" => is_hex(96),
        "sha512" => is_hex(128),
        "etag" => (32..=64).any(is_hex),
        "ctime" | "mtime" => sum.as_str().is_some_and(|text| time::parse(text).is_ok()),
        "none" => sum.as_str() == Some(""),
        _ => false,
    };
    let reason = "its checksum_value is not of the kind that checksum names, by default sha256";
    blame("checksum_value", fits, reason)
}

fn relate(file: &Instance, want: &mut dyn FnMut(Wanted)) {
    let path = file.munged_name();
    let mut parents = file.platform().parents(path.as_str().unwrap_or_default());
    if let Some(parent) = parents.find(|parent| file.around.has("File", parent)) {
        want(Wanted::first("File", parent, "a folder above it"));
    }
    if let Some(target) = target(file) {
        want(Wanted::first("File", &word(target), "its target"));
    }
    for (attribute, type_name, role) in
        [("owner", "User", "its owner"), ("group", "Group", "its group")]
    {
        match file.first(attribute) {
            Some(Value::String(name)) if !is_digits(name) => {
                want(Wanted::first(type_name, name, role))
            }
            Some(Value::Array(names)) => Instance::want_each(names, type_name, role, want),
            _ => {}
        }
    }
}
