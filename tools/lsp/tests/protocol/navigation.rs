//! Definitions, references and symbols.

use serde_json::json;

use crate::INIT;
use crate::editor::{Editor, list, text};

#[test]
fn each_kind_of_name_leads_to_its_definition() {
    let mut editor = Editor::start();
    editor.open(INIT);
    for (marked, expected) in [
        ("Web::Mo‸de", "modules/web/types/mode.pp:1:6"),
        ("${si‸te}", "manifests/site.pp:1:1"),
        ("${po‸rt}", "modules/web/manifests/init.pp:4:13"),
        ("${d‸ir}", "modules/web/manifests/init.pp:9:20"),
        ("web::vh‸ost", "modules/web/manifests/vhost.pp:3:8"),
        ("ro‸ot =>", "modules/web/manifests/vhost.pp:4:10"),
        ("web::p‸ad", "modules/web/lib/puppet/functions/web/pad.rb:2:35"),
        ("web/pa‸ge", "modules/web/templates/page.epp:1:1"),
        ("hea‸ding", "modules/web/templates/page.epp:1:14"),
        ("web/lo‸go", "modules/web/files/logo.png:1:1"),
        ("'mo‸td'", "data/common.yaml:2:1"),
    ] {
        assert_eq!(editor.places("definition", INIT, marked), [expected], "{marked}");
    }
}

#[test]
fn a_parameter_leads_to_hiera_and_back() {
    let mut editor = Editor::start();
    editor.open(INIT);
    editor.open("data/common.yaml");
    let lines = ["data/Debian.yaml:2:1", "data/common.yaml:1:1"];
    assert_eq!(editor.places("definition", INIT, "$po‸rt,"), lines);
    assert_eq!(editor.places("implementation", INIT, "${po‸rt}"), lines);
    assert_eq!(
        editor.places("definition", "data/common.yaml", "web::p‸ort"),
        [format!("{INIT}:4:13")]
    );
    assert_eq!(editor.places("definition", "data/common.yaml", "mo‸td"), [format!("{INIT}:8:19")]);
}

#[test]
fn references_include_unsaved_text_and_follow_the_disk() {
    let mut editor = Editor::start();
    editor.open(INIT);
    editor.open_with("modules/web/manifests/new.pp", "class web::new { Class['Web'] -> x }");
    let expected = [
        &format!("{INIT}:3:7"),
        "modules/role/manifests/init.pp:2:11",
        "modules/web/manifests/new.pp:1:25",
    ];
    assert_eq!(editor.places("references", INIT, "class w‸eb"), expected);
    editor.until("modules/later", |editor| {
        editor.save("modules/later/manifests/init.pp", "class later { contain web }");
        editor.places("references", INIT, "class w‸eb").concat()
    });
}

#[test]
fn symbols_survive_a_half_typed_parameter() {
    let mut editor = Editor::start();
    editor.open(INIT);
    editor.replace(INIT, "$port,", "$port,\n  Optional[");
    let symbols = editor.ask("documentSymbol", INIT, "‸class");
    let children: Vec<_> =
        list(&symbols[0]["children"]).iter().map(|it| text(&it["name"])).collect();
    assert_eq!(
        (text(&symbols[0]["name"]), &children[..]),
        ("web", &["$port", "$url", "$motd"][..])
    );
    let found = editor.request("workspace/symbol", json!({ "query": "wvh" }));
    assert_eq!(list(&found).iter().map(|it| text(&it["name"])).collect::<Vec<_>>(), ["web::vhost"]);
}

#[test]
fn positions_count_what_the_editor_counts() {
    let in_bytes =
        json!({ "capabilities": { "general": { "positionEncodings": ["utf-16", "utf-8"] } } });
    for (initialize, column) in [(json!({}), 12), (in_bytes, 15)] {
        let mut editor = Editor::with(&[], initialize);
        editor.open_with("a.pp", "# one\r\n$a = '𝄞é' $old = 1\r\n$c = ['𝄞', $b]\r\n");
        editor.replace("a.pp", "$old", "$b");
        assert_eq!(editor.places("definition", "a.pp", "$b‸]"), [format!("a.pp:2:{column}")]);
    }
}

#[test]
fn a_bad_request_gets_an_error_and_the_next_its_answer() {
    let mut editor = Editor::start();
    assert_eq!(editor.request("textDocument/rename", json!({})), -32601);
    assert_eq!(editor.request("textDocument/hover", json!({ "position": 1 })), -32602);
    editor.open(INIT);
    let far = json!({ "textDocument": { "uri": editor.uri(INIT) }, "position": { "line": 999, "character": 999 } });
    assert_eq!(editor.request("textDocument/definition", far), json!(null));
    assert_eq!(editor.request("shutdown", json!(null)), json!(null));
    editor.notify("exit", json!(null));
}
