//! The formats of `diff`.

use crate::diff::site;
use crate::repo::{Repo, Run, find_program};

fn changed_site() -> Repo {
    let old = r#"file { '/etc/motd': content => "a\nb\nc\n", mode => '0644' }
                 if $role == web { package { 'telnet': ensure => present } }"#;
    let new = r#"file { '/etc/motd': content => "a\n```\n</pre><script>document.title = 'x'</script>\nc\n" }
                 if $role == db { user { '<b>`x': password => Sensitive('hunter2'), groups => [a, b] } }"#;
    let repo = site(old, &[]);
    repo.write("manifests/site.pp", new);
    repo
}

#[test]
fn each_format_is_pinned() {
    let repo = changed_site();
    for format in ["text", "markdown", "json"] {
        let run = repo.run(&format!("diff --facts facts --format {format}")).exits(2);
        insta::assert_snapshot!(format, run.out);
    }
    repo.run("diff --facts facts --color always").says("\u{1b}[32m");
}

#[test]
fn a_short_report_says_what_it_leaves_out() {
    let repo = site("notify { a: }", &[]);
    repo.add_nodes("web3 web4");
    repo.write("manifests/site.pp", "notify { a: message => \"_${trusted[certname]}\" }");
    repo.run("diff --facts facts").says("2 more nodes, in 2 other ways").omits("web4");
    repo.run("diff --facts facts --verbose").says("web4");
    repo.write("manifests/site.pp", "2000.each |$n| { notify { \"n$n\": } }");
    assert!(
        repo.run("diff --facts facts --format markdown").says("did not fit").out.len() < 65_536
    );
}

#[test]
fn shards_merge_into_the_whole_report() {
    let repo = changed_site();
    repo.write("idle", "");
    repo.write("manifests/more.pp", "file { \"/${trusted[certname]}\": content => \"$role\\n\" }");
    for shard in 1..=5 {
        let run = repo.run(&format!("diff --facts facts --format json --shard {shard}/5"));
        repo.write(&format!("../{shard}.json"), run.out);
    }
    let merge = "diff --merge ../1.json ../2.json ../3.json ../4.json";
    for format in ["json", "html"] {
        let whole = repo.run(&format!("diff --facts facts --format {format}")).exits(2);
        assert_eq!(
            repo.run(&format!("{merge} ../5.json --format {format}")).exits(2).out,
            whole.out
        );
    }
    repo.run(merge).fails("shard 5/5 is missing");
    repo.run("diff --merge facts/db1.json").fails("is no report");
}

#[test]
fn code_gives_no_command_to_a_log_and_turns_no_text() {
    let repo = site("", &[]);
    let text = r#""x\n::add-mask::a\n  ::stop-commands::b ##[error]c ##vso[task.d] e\u202Ef""#;
    repo.write(
        "manifests/site.pp",
        format!("if $role == db {{ fail({text}) }} notify {{ a: message => {text} }}"),
    );
    let formats = ["text", "markdown", "json", "html"].map(|it| format!("diff --format {it}"));
    for line in formats.iter().map(String::as_str).chain(["compile --node db1"]) {
        let run = repo.run(&format!("{line} --facts facts")).exits(1).says("add-mask");
        let run = run.omits("##[").omits("##vso[").omits("\u{202e}");
        let mut lines = run.out.lines().chain(run.err.lines());
        assert!(!lines.any(|line| line.trim_start().starts_with("::")), "{run:?}");
    }
    repo.run("diff --facts facts").says("e<U+202E>f");
}

#[test]
fn the_page_works_in_a_browser() {
    let Some(browser) = find_program(&["chromium", "chromium-browser", "google-chrome"]) else {
        return;
    };
    let code = |line: &str, rest: &str| {
        format!(
            r#"if $role == old {{ fail(broken) }}
               if $role != idle {{ file {{ '/motd': content => "I am ${{trusted[certname]}}\n{line}\n" }} }} {rest}"#
        )
    };
    let repo = site(&code("before", "if $role == db { package { telnet: } }"), &[]);
    repo.add_nodes("idle1 old1 web10");
    repo.commit();
    let rest = "if $trusted[certname] == web10 { user { '<b>x': shell => '/bin/sh' } }";
    repo.write(
        "manifests/site.pp",
        code("after </pre><script>document.title = 'x'</script>", rest),
    );
    let page = repo.run("diff --facts facts --format html").exits(1).out;
    repo.write("../page.html", format!("{page}<script>{}</script>", include_str!("page_user.js")));
    let (page, profile) = (repo.path("../page.html"), repo.path("../profile"));
    let line = format!(
        "--headless --no-sandbox --disable-background-networking `--host-resolver-rules=MAP * ~NOTFOUND` \
         --window-size=500,300 `--user-data-dir={}` --dump-dom `file://{}`",
        profile.display(),
        page.display(),
    );
    let mut command = repo.program(browser.to_str().unwrap(), &line);
    let run = Run::of(command.env("HOME", &profile), "").exits(0);
    let (_, log) = run.out.rsplit_once("<body>").unwrap();
    insta::assert_snapshot!("page", log.split("</body>").next().unwrap());
}
