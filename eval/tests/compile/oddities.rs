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

#[test]
fn rare_forms_give_what_puppet_gives() {
    for (code, notice) in [
        ("[$x, [$y]] = { x => 1, [y] => { y => 2 } } notice($x + $y)", "3"),
        (
            "type T = Integer[1.5, 2.5] notice(T, 1 =~ T, 2 =~ T)",
            "T = Integer[1.5, 2.5] false true",
        ),
        ("type T = Float['1', '2'] notice(1.0 =~ T)", "true"),
        (
            "type Box = Object[{ attributes => { v => Variant[Init[Box], String] } }] notice(Box(x))",
            "Box({'v' => 'x'})",
        ),
        (
            "type Note = Object[{ parent => Annotation, attributes => { n => Integer } }]
            type T = Object[{}]
            notice(Note.annotate(Pcore.annotate(T(), { Note => { n => 1 } })).n)",
            "1",
        ),
        (
            "define d($v) { notice($v[300]) } d { a: v => 300.map |$i| { $i } + [Notify[x]] }",
            "Notify[x]",
        ),
    ] {
        let outcome = compile(code);
        outcome.result.unwrap();
        assert_eq!(outcome.messages[0].message, notice);
    }
}

#[test]
fn the_first_classes_can_be_contained() {
    let catalog = compile("class a { contain '::' require settings } include a, '::'");
    let catalog = json(&catalog.result.unwrap());
    assert!(catalog.contains(r#"{"source":"Class[A]","target":"Class[main]"}"#), "{catalog}");
    assert!(catalog.contains(r#""require":["Class[Settings]"]"#), "{catalog}");
}

#[test]
fn an_attribute_cannot_hold_a_bare_class() {
    assert_eq!(error_code("@notify { a: message => { k => [Class] } }"), Some("bad-value"));
    assert_eq!(error_code("class k($p = Class) { } include k"), Some("bad-value"));
    assert_eq!(error_code("notify { a: message => Type[Class] }"), None);
    assert_eq!(error_code("component { a: }"), Some("unsupported"));
}

#[test]
fn a_deferred_call_must_fit_its_function_and_its_parameter() {
    for (call, code) in [
        ("'join', [[1]]", None),
        ("'abs', [1, 2]", Some("bad-argument")),
        ("'epp', ['a']", Some("type-mismatch")),
        ("'f', [1]", None),
        ("'f', [1, 2]", Some("bad-argument")),
        ("'f', ['a']", Some("type-mismatch")),
    ] {
        let manifest = format!(
            "function f(Integer $a) {{ 1 }} class k(Integer $p) {{ }}
            class {{ k: p => Deferred({call}) }}"
        );
        assert_eq!(error_code(&manifest), code, "{call}");
    }
}
