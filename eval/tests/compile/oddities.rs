//! Where Puppet is odd, and bunraku gives what Puppet 8.10 gives.

use crate::{compile, json};

fn error_code(code: &str) -> Option<&'static str> {
    compile(code).result.err().map(|error| error.code.as_str())
}

#[test]
fn entries_of_create_resources_share_a_default_array() {
    let catalog = compile(
        "$own = [Notify[z]]
        create_resources(notify, { a => {}, b => {}, c => { before => $own } }, { before => $own })
        notify { [z, w]: }
        Notify[a] -> Notify[w]",
    );
    let catalog = json(&catalog.result.unwrap());
    assert_eq!(catalog.matches(r#""before":["Notify[z]","Notify[w]"]"#).count(), 2, "{catalog}");
    assert_eq!(catalog.matches(r#""before":["Notify[z]"]"#).count(), 1, "{catalog}");
}

#[test]
fn what_puppet_brings_cannot_be_declared_again() {
    assert_eq!(error_code("class { 'settings': }"), Some("duplicate-declaration"));
    assert_eq!(error_code("type Notify = Integer"), Some("duplicate-definition"));
    assert_eq!(error_code("type Cron = Integer"), None);
}

#[test]
fn a_bare_optional_takes_any_value_only_in_a_named_argument() {
    for (data_type, value) in [
        ("Optional", "1"),
        ("Array[Optional]", "[1]"),
        ("Optional[Struct[{ a => Optional }]]", "{ a => 1 }"),
    ] {
        assert_eq!(
            error_code(&format!("define d({data_type} $p) {{ }} d {{ a: p => {value} }}")),
            None
        );
        assert!(error_code(&format!("function f({data_type} $p) {{ }} f({value})")).is_some());
    }
    assert_eq!(error_code("class c(Array[Optional] $p = 1) { } include c"), Some("type-mismatch"));
}

#[test]
fn references_with_one_title_are_one_key() {
    assert_eq!(error_code("$h = { File['a'] => 1, Package['a'] => 2 }"), Some("duplicate-key"));
    assert_eq!(error_code("$h = { (File['a']) => 1, Package['a'] => 2 }"), None);
}

#[test]
fn sprintf_shows_what_the_title_of_a_reference_gives() {
    let outcome = compile("notice(sprintf('%s %s %p', File['x'], [File['x']], Class['x']))");
    assert_eq!(
        outcome.messages[0].message,
        r#"File[x] [File[x]{:path=>"x"}] Class[X]{:name=>"X"}"#
    );
}

#[test]
fn ruby_runs_as_on_a_server() {
    let outcome = compile(
        "notice(inline_template('<%= Puppet.run_mode.server? %> <%= Puppet.run_mode.name %>'))",
    );
    assert_eq!(outcome.messages[0].message, "true server");
}
