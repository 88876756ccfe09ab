//! Code from a stranger: what it cannot do, and what it cannot do to the other nodes.

use std::io::ErrorKind;
use std::net::TcpListener;

use crate::repo::Repo;

#[test]
fn ruby_starts_writes_and_connects_to_nothing() {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    listener.set_nonblocking(true).unwrap();
    let port = listener.local_addr().unwrap().port();
    let repo = Repo::new(&[("kept", "")]);
    let attempts = [
        "`touch made`",
        "system('touch made')",
        "exec('touch made')",
        "spawn('touch made')",
        "IO.popen('touch made')",
        "open('|touch made')",
        "require 'open3'; Open3.capture2('touch made')",
        "Puppet::Util::Execution.execute(['touch', 'made'])",
        "File.write('made', 'x')",
        "File.open('made', 'w') { }",
        "File.delete('kept')",
        "File.rename('kept', 'made')",
        "Dir.mkdir('made')",
        "require 'fileutils'; FileUtils.touch('made')",
        "require 'tempfile'; Tempfile.new('made', '.')",
        "require 'socket'; TCPSocket.new('127.0.0.1', port)",
        "require 'net/http'; Net::HTTP.get(URI(url))",
        "require 'open-uri'; URI.open(url)",
    ];
    for ruby in attempts {
        let start = format!("port = {port}; url = 'http://127.0.0.1:{port}/'");
        repo.write("try.erb", format!("<% {start}; begin; {ruby}; rescue Exception; end %>"));
        repo.run("render try.erb --allow-exec").fails("error[unsupported]");
    }
    assert_eq!(repo.list("."), "kept try.erb");
    assert_eq!(listener.accept().unwrap_err().kind(), ErrorKind::WouldBlock);
}

#[test]
fn ruby_sees_no_environment_variable() {
    let repo = Repo::new(&[("env.erb", "<%= ENV.to_h.size %>")]);
    assert_eq!(repo.run("render env.erb").value(), "0");
}

#[test]
fn no_import_or_main_manifest_reads_outside() {
    let repo = Repo::new(&[("../private/secret.pp", "fail('hunter2')")]);
    repo.link("manifests/linked", "../../private");
    let private = repo.root.with_file_name("private").display().to_string();
    for folder in ["../../private", "linked", &private] {
        for (dialect, file) in [("3.2", "secret.pp"), ("3.2", "*.pp"), ("0.16", "secret.pp")] {
            repo.write("manifests/site.pp", format!("import \"{folder}/{file}\""));
            let line = format!("compile --node a --manifest manifests/site.pp --dialect {dialect}");
            repo.run(&line).fails("--map").omits("hunter2");
        }
    }
    repo.write("environment.conf", "manifest = ../private/secret.pp");
    repo.run("compile --node a").exits(1).omits("hunter2");
}

#[test]
fn a_node_that_meets_a_limit_stops_no_other() {
    let repo = Repo::with_site(
        r#"function forever() { forever() }
        define again() { again { "x${title}": } }
        case $role {
          calls:   { forever() }
          defines: { again { 'x': } }
          ruby:    { inline_template('<% def f = f; f %>') }
          default: { }
        }"#,
    );
    repo.add_nodes("calls1 db1 defines1 ruby1 web1");
    let run = repo.run("compile --facts facts --out out --jobs 2").fails("3 nodes failed");
    assert_eq!(run.err.matches("error[limit]").count(), 3);
    assert_eq!(repo.list("out"), "db1.json web1.json");
}

#[test]
fn a_catalog_that_cannot_be_written_leaves_no_part_behind() {
    let repo = Repo::with_site(r#"99.each |$n| { notify { "n${n}": } }"#);
    repo.add_nodes("web1");
    // A limit on the size of files stands in for a full disk.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" compile --facts facts --out out";
    let line = format!("-c `{script}` `{}`", env!("CARGO_BIN_EXE_bunraku"));
    crate::repo::Run::of(&mut repo.program("sh", &line), "").fails("error[unwritable]");
    assert_eq!(repo.list("out"), "");
}
