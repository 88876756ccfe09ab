//! `lsp` as a process, and in a real editor. `bunraku-lsp` has the tests of each request.

use crate::repo::{Repo, Run, find_program};

fn framed(messages: &[&str]) -> String {
    messages.iter().map(|it| format!("Content-Length: {}\r\n\r\n{it}", it.len())).collect()
}

#[test]
fn it_ends_well_only_after_a_shutdown() {
    let start = r#"{"jsonrpc":"2.0","id":1,"method":"initialize","params":{}}"#;
    let shutdown = r#"{"jsonrpc":"2.0","id":2,"method":"shutdown"}"#;
    let (repo, exit) = (Repo::new(&[]), r#"{"jsonrpc":"2.0","method":"exit"}"#);
    repo.feed("lsp --stdio", &framed(&[start, shutdown, exit])).exits(0).says("hoverProvider");
    repo.feed("lsp", &framed(&[start, exit])).fails("before shutdown");
    repo.feed("lsp", "no protocol").exits(1);
    repo.run("lsp --facts -").fails("standard input");
}

/// The set-up is the manual's own.
#[test]
fn neovim_gets_diagnostics_definitions_values_and_formatting() {
    let Some(neovim) = find_program(&["nvim"]) else { return };
    let manual = include_str!("../../../docs/editors.md");
    let set_up = manual.split("```lua\n").nth(1).unwrap().split("```").next().unwrap();
    let repo = Repo::new(&[
        (
            "init.lua",
            &set_up.replace("{ 'bunraku',", &format!("{{ '{}',", env!("CARGO_BIN_EXE_bunraku"))),
        ),
        ("session.lua", include_str!("lsp.lua")),
        ("bunraku.toml", "[nodes.web1]\n"),
        ("hiera.yaml", "version: 5\n"),
        ("data/common.yaml", "web::port: 8080\n"),
        ("manifests/site.pp", "include web\n"),
        (
            "modules/web/manifests/init.pp",
            "# Web.\nclass web (Integer $port) {\n$url='𝄞'$next=$port+1\n}\n",
        ),
    ]);
    let mut command =
        repo.program(neovim.to_str().unwrap(), "--clean --headless -u init.lua -l session.lua");
    command.env("XDG_STATE_HOME", repo.path("../state"));
    let run = Run::of(&mut command, "").exits(0);
    insta::assert_snapshot!(run.out);
}
