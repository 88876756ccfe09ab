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
    repo.write("manifests/site.pp", "notify { a: message => $trusted[certname] }");
    repo.run("diff --facts facts").says("2 more nodes, in 2 other ways").omits("web4");
    repo.run("diff --facts facts --verbose").says("web4");
    repo.write("manifests/site.pp", "2000.each |$n| { notify { \"n$n\": } }");
    assert!(
        repo.run("diff --facts facts --format markdown").says("did not fit").out.len() < 65_536
    );
}

#[test]
fn the_page_filters_in_a_browser() {
    let Some(browser) = find_program(&["chromium", "chromium-browser", "google-chrome"]) else {
        return;
    };
    let repo = changed_site();
    // The added script types into each filter, and notes what stays in view.
    let user = r#"<script>
        const seen = [["node", "DB"], ["type", "Package"], ["text", "motd"], ["text", "none"]].map(([name, value]) => {
          const field = document.querySelector(`[name=${name}]`);
          field.form.reset();
          field.value = value;
          field.dispatchEvent(new Event("input", { bubbles: true }));
          const shown = [...document.querySelectorAll("article")].filter((a) => a.checkVisibility());
          return shown.map((article) => article.dataset.type).join("+");
        });
        document.body.textContent = `${document.title} / ${seen.join(" / ")} / ${location.hash}`;
    </script>"#;
    repo.write("page.html", repo.run("diff --facts facts --format html").exits(2).out + user);
    let (page, profile) = (repo.path("page.html"), repo.path("../profile"));
    let line = format!(
        "--headless --no-sandbox --disable-background-networking `--host-resolver-rules=MAP * ~NOTFOUND` \
         `--user-data-dir={}` --dump-dom `file://{}`",
        profile.display(),
        page.display(),
    );
    let mut command = repo.program(browser.to_str().unwrap(), &line);
    let run = Run::of(command.env("HOME", &profile), "").exits(0);
    run.says("Catalog diff: 3 nodes: 3 changed / File+User / Package / File /  / #text=none");
}
