//! Completion and signatures, in code that is half typed.

use serde_json::Value as Json;

use crate::editor::{Editor, list, text};

const NEW: &str = "modules/web/manifests/new.pp";

fn ask(editor: &mut Editor, method: &str, file: &str, marked: &str) -> Json {
    editor.open_with(file, &marked.replace('‸', ""));
    editor.ask(method, file, marked)
}

fn labels(editor: &mut Editor, file: &str, marked: &str) -> String {
    let answer = ask(editor, "completion", file, marked);
    list(&answer["items"]).iter().map(|item| text(&item["label"])).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_place_offers_what_can_stand_there() {
    let mut editor = Editor::start();
    let in_class = [
        "include ro‸",
        "include role, 'we‸",
        "class { 'ro‸': }",
        "require => Class['ro‸",
        "class { 'web': ‸",
        "web::v‸",
        "web::vhost { 'a':\n    root => 'x',\n    o‸\n  }",
        "web::vhost { 'a':\n    root => 'x'\n    mo‸",
        "web::vhost { 'a': mode => ‸",
        "web::vhost { 'a': mode => 'o‸' }",
        "file { 'a': ensure => ‸ }",
        "File { sel‸",
        "Service['a'] { ena‸",
        "Service <| |> { ena‸",
        "if $own =~ File { web::v‸",
        "$x = $own.web::‸",
        "$x = Web::‸",
        "$x = Opti‸",
        "[1].each |$inner| { $n‸",
        "$x = \"${ow‸",
        "$x = $web::‸",
        "$x = $::‸",
        "$x = $facts['os']['fam‸",
        "$x = fact('os.fam‸",
        "$x = epp('we‸",
        "$x = epp('web/‸",
        "$x = epp('web/page.epp', { ‸",
        "$x = 'puppet:///modules/web/‸",
        "$x = lookup('mot‸",
        "# include ‸",
        "$x = 'include ‸",
    ];
    let in_code = in_class.map(|code| {
        let offered =
            labels(&mut editor, NEW, &format!("class web::new ($own) {{\n  {code}\n}}\n"));
        format!("{code}\n  = {offered}")
    });
    editor.open_with(NEW, "");
    let elsewhere = [
        ("data/new.yaml", "we‸"),
        ("data/new.yaml", "a: 1\nweb::‸"),
        ("data/new.yaml", "web::tls: ‸"),
        ("data/new.yaml", "a: '%{facts.os.fam‸"),
        ("data/new.yaml", "a: \"%{lookup('web::p‸"),
        ("modules/web/templates/new.epp", "<%- | $heading | -%><%= $hea‸"),
        ("modules/web/templates/new.epp", "<%- | $heading | -%> $hea‸"),
    ];
    let elsewhere =
        elsewhere.map(|(file, code)| format!("{code}\n  = {}", labels(&mut editor, file, code)));
    insta::assert_snapshot!([&in_code[..], &elsewhere].concat().join("\n"));
}

#[test]
fn an_item_replaces_the_whole_name_and_has_its_documentation() {
    let mut editor = Editor::start();
    let item = &ask(&mut editor, "completion", "data/new.yaml", "web::po‸")["items"][0];
    assert_eq!(editor.edited("data/new.yaml", &[item["textEdit"].clone()].into()), "web::port: ");
    assert_eq!(
        [&item["detail"], &item["documentation"]["value"]],
        ["Integer $port", "Where to listen."]
    );
}

#[test]
fn facts_are_those_of_the_files_node() {
    let mut editor = Editor::start();
    editor.open(crate::INIT);
    editor.hover_until(crate::INIT, "$u‸rl", "web1");
    editor.replace(crate::INIT, "lookup('motd')", "$facts['os']['");
    let answer = editor.ask("completion", crate::INIT, "['os']['‸");
    assert_eq!(
        list(&answer["items"]).iter().map(|it| text(&it["label"])).collect::<Vec<_>>(),
        ["family", "release"]
    );
}

#[test]
fn a_signature_marks_the_argument_that_is_being_typed() {
    let mut editor = Editor::start();
    for (marked, expected) in [
        ("$x = web::pad(‸", "Variant[String, Integer] $text"),
        ("$x = web::pad(['a', 'b'], ‸", "Integer $width?"),
        ("$x = 'a'.web::pad(size('a') + ‸)", "Integer $width?"),
        ("$x = keys(‸", "Hash $hash"),
        ("web::vhost { 'a': root => 1, mode => ‸", "Web::Mode $mode = 'on'"),
    ] {
        let help = ask(&mut editor, "signatureHelp", NEW, marked);
        let [signature, parameter] =
            ["activeSignature", "activeParameter"].map(|key| help[key].as_u64().unwrap() as usize);
        assert_eq!(
            help["signatures"][signature]["parameters"][parameter]["label"], expected,
            "{marked}"
        );
    }
}
