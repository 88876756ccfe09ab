//! Hover, with and without a node.

use serde_json::json;

use crate::INIT;
use crate::editor::Editor;

#[test]
fn hover_has_documentation_values_and_where_they_come_from() {
    let mut editor = Editor::start();
    let (vhost, page) = ("modules/web/manifests/vhost.pp", "modules/web/templates/page.epp");
    let places = [
        (INIT, "class w‸eb"),
        (INIT, "${po‸rt}"),
        (INIT, "$t‸ls"),
        (INIT, "$u‸rl"),
        (INIT, "$mo‸td,"),
        (INIT, "${d‸ir}"),
        (INIT, "${si‸te}"),
        (vhost, "{ $ro‸ot"),
        (vhost, "fi‸le {"),
        (page, "<%= $hea‸ding"),
        ("data/common.yaml", "web::po‸rt"),
    ];
    [INIT, vhost, page, "data/common.yaml"].into_iter().for_each(|file| editor.open(file));
    let hovers = places.map(|(file, marked)| {
        // The attributes of a type that is built in are pinned elsewhere.
        let hover = editor.hover_until(file, marked, "On `");
        format!("== {marked}\n{}", hover.split("```puppet\npath").next().unwrap())
    });
    insta::assert_snapshot!(hovers.join("\n\n"));
    assert!(editor.hover_until(INIT, "web::p‸ad", "Pads a text.").contains("Integer $width?"));
}

#[test]
fn values_follow_unsaved_code_and_data() {
    let mut editor = Editor::start();
    editor.open(INIT);
    editor.hover_until(INIT, "$u‸rl", "'http://north:8080/'");
    editor.replace(INIT, "http:", "https:");
    editor.hover_until(INIT, "$u‸rl", "'https://north:8080/'");
    editor.open("data/Debian.yaml");
    editor.replace("data/Debian.yaml", "8080", "443");
    editor.hover_until(INIT, "$u‸rl", "'https://north:443/'");
    editor.notify(
        "textDocument/didClose",
        json!({ "textDocument": { "uri": editor.uri("data/Debian.yaml") } }),
    );
    editor.hover_until(INIT, "$u‸rl", "'https://north:8080/'");
    editor.open_with("modules/web/functions/new.pp", "function web::new() { 'never saved' }");
    editor.replace(INIT, "lookup('motd')", "web::new()");
    editor.hover_until(INIT, "$mo‸td,", "'never saved'");
}

#[test]
fn the_other_nodes_have_the_catalogs_of_the_saved_files() {
    let file = "manifests/site.pp";
    let site = |title| {
        format!("node 'web1' {{ include role }}\nnode default {{ @@host {{ '{title}': }} }}\n")
    };
    let mut editor = Editor::with(&[(file, &site("first"))], json!({}));
    editor.open(INIT);
    let query = "puppetdb_query('resources[title] { type = \"Host\" }').map |$it| { $it[title] }";
    editor.replace(INIT, "\"http://${site}:${port}/\"", query);
    editor.hover_until(INIT, "$u‸rl", "On `web1`:\n\n```puppet\n['first']");
    editor.open_with(file, &site("unsaved"));
    editor.replace(INIT, "$it[title]", "$it[title].upcase");
    editor.hover_until(INIT, "$u‸rl", "['FIRST']");
    editor.save(file, &site("second"));
    editor.hover_until(INIT, "$u‸rl", "['SECOND']");
}

#[test]
fn the_user_can_set_the_node() {
    let mut editor = Editor::with(&[], json!({ "initializationOptions": { "node": "db1" } }));
    editor.open(INIT);
    editor.hover_until(INIT, "class w‸eb", "On `db1`:\n\nIt is not declared.");
    editor.notify(
        "workspace/didChangeConfiguration",
        json!({ "settings": { "bunraku": { "node": "web2" } } }),
    );
    editor.until("no facts for the node 'web2'", |editor| {
        editor.ask("hover", INIT, "class w‸eb");
        editor.shown.concat()
    });
    editor.request(
        "workspace/executeCommand",
        json!({ "command": "bunraku.setNode", "arguments": [] }),
    );
    editor.hover_until(INIT, "class w‸eb", "On `web1`");
}

#[test]
fn secrets_stay_masked() {
    let files = [
        ("bunraku.toml", "facts = 'facts'\n[diff]\nmask = ['private']\n"),
        ("private/keys.yaml", "key: hunter3hunter3"),
    ];
    let mut editor = Editor::with(&files, json!({}));
    editor.open(INIT);
    let code = "$token = lookup('token')\n$line = \"x=${token.unwrap}\"\n$hash = ['hunter', '4hunter4'].join\n\
                user { 'a': password => $hash }\n$key = ['hunter', '3hunter3'].join\n$motd =";
    editor.replace(INIT, "$motd =", code);
    for marked in ["$to‸ken", "$li‸ne", "$ha‸sh", "$k‸ey"] {
        let hover = editor.hover_until(INIT, marked, "On `web1`");
        assert!(
            !["hunter2", "hunter3hunter3", "hunter4hunter4"].iter().any(|it| hover.contains(it)),
            "{hover}"
        );
    }
    editor.replace(INIT, "$motd =", "fail($line)\n$motd =");
    assert!(!editor.diagnostics_until(INIT, "on web1: x=").contains("hunter2"));
    assert!(!editor.hover_until(INIT, "$ha‸sh", "On `web1`").contains("hunter4hunter4"));
}

#[test]
fn a_value_stays_text_and_need_not_fit() {
    let mut editor = Editor::start();
    editor.open(INIT);
    let code = "$ticks = '``` ![a](b)'\n$huge = sprintf('%9000s', 'end')\n$motd =";
    editor.replace(INIT, "$motd =", code);
    editor.hover_until(INIT, "$ti‸cks", "````puppet\n'``` ![a](b)'\n````");
    editor.hover_until(INIT, "$hu‸ge", " …\n```");
}

#[test]
fn the_next_edit_cancels_a_runaway_compile() {
    let mut editor = Editor::start();
    editor.open(INIT);
    editor.hover_until(INIT, "$u‸rl", "On `web1`");
    // Were these to run to their limits, the test would time out.
    let (mut old, endless) = ("lookup('motd')".to_owned(), "inline_template('<% loop { } %>')");
    for round in 0..6 {
        let new = format!("[{round}, {endless}]");
        editor.replace(INIT, &old, &new);
        assert_eq!(editor.places("definition", INIT, "Web::Mo‸de").len(), 1);
        std::thread::sleep(std::time::Duration::from_millis(30));
        old = new;
    }
    editor.replace(INIT, &old, "'done'");
    editor.hover_until(INIT, "$mo‸td,", "```puppet\n'done'");
}

#[test]
fn code_reads_and_runs_nothing_outside_the_sandbox() {
    let outside = tempfile::tempdir().unwrap();
    let [secret, mark] =
        ["secret", "mark"].map(|name| outside.path().join(name).display().to_string());
    std::fs::write(&secret, "hunter2").unwrap();
    let mut editor = Editor::start();
    editor.open(INIT);
    editor.replace(INIT, "lookup('motd')", &format!("file('{secret}')"));
    assert!(!editor.diagnostics_until(INIT, "on web1").contains("hunter2"));
    editor.replace(
        INIT,
        &format!("file('{secret}')"),
        &format!("generate('/usr/bin/touch', '{mark}')"),
    );
    editor.diagnostics_until(INIT, "--allow-exec");
    assert!(!std::path::Path::new(&mark).exists());
}

#[test]
fn a_main_manifest_that_does_not_parse_has_no_values() {
    let mut editor = Editor::start();
    editor.open_with("manifests/site.pp", "$a = $web::port $b = (");
    editor.hover_until(
        "manifests/site.pp",
        "$web::po‸rt",
        "The compile fails before it has a value.",
    );
}
