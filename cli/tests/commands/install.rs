//! `install`, from git repositories beside the one under test.

use std::os::unix::fs::PermissionsExt;

use crate::repo::{Repo, Run};

impl Repo {
    /// Commits files to the repository `../remotes/NAME`, and tags that.
    pub fn release(&self, name: &str, tag: &str, files: &[(&str, &str)]) {
        files
            .iter()
            .for_each(|(file, text)| self.write(&format!("../remotes/{name}/{file}"), text));
        for line in ["init -q -b main", "add -A", "commit -q -m change", &format!("tag {tag}")] {
            self.git(&format!("-C ../remotes/{name} {line}"));
        }
    }

    /// Runs a command with a cache of the repository's own.
    pub fn cached(&self, line: &str) -> Run {
        Run::of(self.command(line).env("XDG_CACHE_HOME", self.path("../cache")), "")
    }

    fn remove(&self, folder: &str) {
        std::fs::remove_dir_all(self.root.join(folder)).unwrap();
    }
}

/// A repository beside which the module `ntp` has two releases.
fn site(puppetfile: &str) -> Repo {
    let repo = Repo::new(&[("Puppetfile", puppetfile)]);
    repo.release("ntp", "v1", &[("version", "1"), ("old", "")]);
    std::fs::remove_file(repo.path("../remotes/ntp/old")).unwrap();
    repo.release("ntp", "v2", &[("version", "2")]);
    repo
}

fn ntp(options: &str) -> String {
    format!("mod 'ntp', git: '../remotes/ntp', {options}\n")
}

#[test]
fn git_modules_come_by_tag_commit_and_branch() {
    let repo = site("");
    repo.git("-C ../remotes/ntp branch topic v1");
    repo.git("-C ../remotes/ntp update-ref refs/pull/1/head v1");
    let first = Run::of(&mut repo.program("git", "-C ../remotes/ntp rev-parse v1"), "").value();
    let cases = [
        ("tag: 'v1'", "1"),
        (&format!("commit: '{first}'"), "1"),
        (&format!("ref: '{}'", &first[..7]), "1"),
        ("ref: 'refs/pull/1/head'", "1"),
        ("branch: 'main'", "2"),
        ("branch: 'gone', default_branch: 'main'", "2"),
        ("branch: :control_branch, default_branch: 'main'", "1"),
        ("", "2"),
    ];
    let line = |(at, (options, _)): (usize, &(&str, _))| {
        format!("mod('m{at}', git: '../remotes/ntp', {options})\n")
    };
    repo.write("Puppetfile", cases.iter().enumerate().map(line).collect::<String>());
    repo.git("init -q -b topic");
    repo.cached("install").exits(0).says("8 modules: 8 added");
    for (at, (options, version)) in cases.iter().enumerate() {
        assert_eq!(repo.read(&format!("modules/m{at}/version")), *version, "{options}");
    }
    repo.release("ntp", "v3", &[("version", "3")]);
    repo.cached("install --offline").exits(0).says("8 unchanged");
    repo.cached("install --branch other").exits(0).says("4 updated, 4 unchanged");
    assert_eq!(repo.read("modules/m6/version"), "3");
}

#[test]
fn a_short_id_can_name_the_commit_of_a_pull_request() {
    let repo = site("");
    let id =
        Run::of(&mut repo.program("git", "-C ../remotes/ntp rev-parse --short v2"), "").value();
    for line in ["update-ref refs/pull/1/head v2", "tag -d v2", "reset -q --hard v1"] {
        repo.git(&format!("-C ../remotes/ntp {line}"));
    }
    repo.write("Puppetfile", ntp(&format!("ref: '{id}'")));
    repo.cached("install").exits(0);
    assert_eq!(repo.read("modules/ntp/version"), "2");
}

#[test]
fn a_module_has_what_a_checkout_would() {
    let repo = site(
        "moduledir 'vendor'\nmod 'tools', git: '../remotes/tools', tag: 'v1', install_path: 'data'",
    );
    repo.script("../remotes/tools/run", "true");
    repo.link("../remotes/tools/link", "run");
    let attributes = "spec export-ignore\nid export-subst\n*.bat eol=crlf";
    repo.release(
        "tools",
        "v1",
        &[(".gitattributes", attributes), ("spec/a", ""), ("id", "$Format:%H$"), ("a.bat", "a\n")],
    );
    repo.commit();
    repo.cached("install").exits(0);
    assert_eq!(repo.list("data/tools"), ".gitattributes a.bat id link run spec");
    assert_eq!(
        [repo.read("data/tools/id"), repo.read("data/tools/a.bat")],
        ["$Format:%H$", "a\r\n"]
    );
    assert!(repo.path("data/tools/link").is_symlink());
    assert_ne!(repo.path("data/tools/run").metadata().unwrap().permissions().mode() & 0o100, 0);
    Run::of(&mut repo.program("git", "status --porcelain -uall"), "").omits(".bunraku");
}

#[test]
fn what_is_pinned_and_cached_needs_no_remote() {
    let repo = site(&ntp("tag: 'v1'"));
    repo.cached("install --offline").fails("not in the cache");
    repo.cached("install").exits(0);
    repo.remove("../remotes");
    repo.write("modules/ntp/version", "edited");
    repo.remove("modules");
    repo.cached("install").exits(0);
    assert_eq!(repo.read("modules/ntp/version"), "1");
    repo.write("Puppetfile", ntp("tag: 'v2'"));
    repo.cached("install").exits(0).says("1 updated");
    assert_eq!(repo.list("modules/ntp"), "version");
    repo.write("Puppetfile", ntp("branch: 'main'"));
    repo.cached("install").fails("cannot get 'ntp': git failed").says("Puppetfile:1");
}

#[test]
fn only_what_bunraku_installed_and_nobody_changed_is_replaced_or_removed() {
    let all = |tag| {
        ["a", "b", "c", "d"]
            .map(|name| ntp(&format!("tag: '{tag}'")).replacen("ntp", name, 1))
            .concat()
    };
    let repo = site(&all("v1"));
    repo.write("modules/d/mine", "");
    repo.write("modules/unlisted/mine", "");
    repo.cached("install").fails("'modules/d' is left as it is: bunraku did not install it");
    repo.write("modules/a/version", "edited");
    repo.git("init -q modules/b");
    repo.write("Puppetfile", all("v2"));
    repo.cached("install")
        .fails("'modules/a' is left as it is: it has local changes")
        .says("1 updated, 3 failed");
    repo.write("Puppetfile", "");
    repo.cached("install").exits(0).says("1 removed").says("warning[folder-kept]");
    assert_eq!(repo.list("modules"), ".bunraku a b d unlisted");
    assert_eq!(repo.read("modules/a/version"), "edited");
}

#[test]
fn a_module_that_becomes_local_stays() {
    let repo = site(&ntp("tag: 'v1'"));
    repo.cached("install").exits(0);
    for puppetfile in ["mod 'ntp', local: true", ""] {
        repo.write("Puppetfile", puppetfile);
        repo.cached("install").exits(0);
        assert_eq!(repo.read("modules/ntp/version"), "1");
    }
}

#[test]
fn runs_share_a_cache_and_a_folder_and_clear_up_after_one_that_was_killed() {
    let repo = site(&ntp("tag: 'v1'"));
    repo.write("modules/.bunraku/work/ntp.new/half", "");
    repo.write("../other/Puppetfile", ntp("tag: 'v1'"));
    std::thread::scope(|threads| {
        for line in ["install", "install", "install ../other", "install ../other/Puppetfile"] {
            threads.spawn(|| repo.cached(line).exits(0));
        }
    });
    assert_eq!([repo.list("modules/ntp"), repo.list("../other/modules/ntp")], ["old version"; 2]);
}

#[test]
fn no_symlink_of_the_repository_leads_a_write_outside() {
    let repo = site(&ntp("tag: 'v1'"));
    repo.write("../elsewhere/file", "mine");
    repo.link("modules", "../elsewhere");
    repo.cached("install").fails("error[outside]");
    std::fs::remove_file(repo.path("modules")).unwrap();
    for (name, target) in [("ntp.sha256", "/file"), (".gitignore", "/new"), ("work", "")] {
        repo.link(&format!("modules/.bunraku/{name}"), &format!("../../../elsewhere{target}"));
    }
    repo.cached("install").exits(0);
    assert_eq!([repo.list("../elsewhere"), repo.read("../elsewhere/file")], ["file", "mine"]);
}

#[test]
fn a_list_sees_only_the_variables_that_it_is_given() {
    let repo = site(&ntp("tag: ENV['TAG'] || 'v1'"));
    let run =
        |line| Run::of(repo.command(line).env("HOME", repo.path("../home")).env("TAG", "v2"), "");
    run("install").exits(0).says("--env TAG");
    assert_eq!(repo.read("modules/ntp/version"), "1");
    run("install --env TAG").exits(0).omits("warning");
    assert_eq!(repo.read("modules/ntp/version"), "2");
    assert_eq!(repo.list("../home/.cache"), "bunraku");
}

#[test]
fn unmet_dependencies_are_warnings() {
    let repo = site("mod 'web', git: '../remotes/web'");
    let needs = r#"[{"name": "acme/base", "version_requirement": ">= 2.0.0"}, {"name": "acme-gone"},
                    {"name": "acme/web", "version_requirement": "1.x"}]"#;
    let metadata = |version| format!(r#"{{"version": "{version}", "dependencies": {needs}}}"#);
    repo.release("web", "v1", &[("metadata.json", &metadata("1.0.0"))]);
    repo.write("site/base/metadata.json", r#"{"version": "1.5.0"}"#);
    repo.write("environment.conf", "modulepath = site:modules");
    let run =
        repo.cached("install").exits(0).says("'base' 1.5.0 is out of the range of web (>= 2.0.0)");
    run.says("'gone' is missing, and is needed by web").omits("'web'");
}

#[test]
fn a_module_gets_its_fixtures_and_facterdb() {
    let fixtures = "fixtures:
      repositories:
        ntp: { repo: ../remotes/ntp, ref: v1 }
        inner: { repo: '#{source_dir}/../remotes/all', subdir: modules/inner }
      symlinks: { helper: '#{source_dir}/spec/helper' }";
    let repo = site("metadata");
    repo.write(".fixtures.yml", fixtures);
    repo.write("metadata.json", r#"{"name": "acme-web"}"#);
    repo.release("all", "v1", &[("modules/inner/version", "inner")]);
    repo.cached("install --facterdb-from ../remotes/facterdb")
        .exits(0)
        .says("cannot get 'FacterDB'");
    assert_eq!(repo.list("spec/fixtures/modules"), ".bunraku helper inner ntp web");
    assert_eq!(repo.read("spec/fixtures/modules/inner/version"), "inner");
    assert_eq!(repo.path("spec/fixtures/modules/web").read_link().unwrap(), repo.root);
    assert_eq!(repo.read("spec/fixtures/manifests/site.pp"), "");
    repo.cached("install --with-facterdb --facterdb-from ../remotes/facterdb").fails("FacterDB");

    repo.release("facterdb", bunraku_install::FACTERDB_TAG, &[("facts/4.0/debian.facts", "{}")]);
    repo.cached("install --facterdb-from ../remotes/facterdb").exits(0).omits("warning");
    assert_eq!(repo.read("../cache/bunraku/facterdb/facts/4.0/debian.facts"), "{}");
}

/// A committed site that includes `ntp` and `base`, whose releases differ in one owner.
fn pinned_site(puppetfile: &str) -> Repo {
    let repo = Repo::with_site("node /^web\\d/ { include ntp, base }");
    for (name, tag) in [("ntp", "v1"), ("ntp", "v2"), ("base", "v1")] {
        let code = format!("class {name} {{ file {{ '/{name}': owner => '{tag}' }} }}");
        repo.release(name, tag, &[("manifests/init.pp", &code)]);
    }
    repo.write(".gitignore", "/modules");
    repo.write("Puppetfile", puppetfile);
    repo.commit();
    repo
}

const BASE: &str = "mod 'base', git: '../remotes/base', tag: 'v1'\n";

#[test]
fn a_diff_takes_each_sides_modules_from_the_cache() {
    let repo = pinned_site(&(ntp("tag: 'v1'") + BASE));
    repo.cached("diff --install").exits(0).says("1 node made from the node definitions");
    repo.release(
        "ntp",
        "v3",
        &[("manifests/init.pp", "class ntp { file { '/ntp': owner => 'v3' } }")],
    );
    repo.write("Puppetfile", ntp("tag: 'v3'") + BASE);
    repo.cached("diff").fails("the cache lacks ntp of the working tree").says("--install");
    repo.cached("diff --install")
        .exits(2)
        .says("web1.example.com")
        .says("v1")
        .says("v3")
        .omits("/base");
    assert!(!repo.root.join("modules").exists());

    repo.cached("install").exits(0);
    repo.remove("../remotes");
    repo.commit();
    repo.cached("diff --from HEAD~ --to HEAD").exits(2).says("v1").says("v3");
    repo.write("Puppetfile", BASE);
    repo.cached("diff").fails("unknown-class");
}

#[test]
fn a_diff_runs_each_puppetfile_and_keeps_what_needs_no_cache() {
    let repo = pinned_site(&(ntp("tag: File.read('pin')") + "mod 'acme/base', '1.0.0'"));
    repo.write("pin", "v1");
    repo.write("modules/base/manifests/init.pp", "class base {}");
    repo.commit();
    repo.write("../other/Puppetfile", ntp("tag: 'v1'"));
    repo.cached("install ../other").exits(0);
    repo.write("pin", "v2");
    repo.cached("diff")
        .exits(2)
        .says("File[/ntp]")
        .says("The cache lacks base, so both sides have");
}

#[test]
fn a_module_can_move_from_the_repository_to_the_puppetfile() {
    let repo = pinned_site(BASE);
    repo.write("modules/ntp/manifests/init.pp", "class ntp { file { '/ntp': owner => 'own' } }");
    repo.git("add -f modules");
    repo.commit();
    repo.git("rm -q -r modules");
    repo.write("Puppetfile", ntp("tag: 'v1'") + BASE);
    repo.cached("install").exits(0);
    repo.cached("diff").exits(2).says("own").says("v1");
}
