use std::fs;
use std::os::unix::fs::symlink;

use super::*;

/// A folder on disk with an environment in `env`, and a secret beside it.
struct Site(String, #[expect(dead_code)] tempfile::TempDir);

impl Site {
    fn new(files: &[&str], links: &[(&str, &str)]) -> Site {
        let folder = tempfile::tempdir().unwrap();
        let site = Site(folder.path().canonicalize().unwrap().to_str().unwrap().to_owned(), folder);
        let make_room = |name: &str| {
            fs::create_dir_all(path::split(&site.at(name)).unwrap().0).unwrap();
            site.at(name)
        };
        for name in files.iter().chain(&["env/site.pp", "private/secret"]) {
            fs::write(make_room(name), name).unwrap();
        }
        for (name, target) in links {
            symlink(target, make_room(name)).unwrap();
        }
        site
    }

    fn at(&self, name: &str) -> String {
        path::join(&self.0, name)
    }

    fn sandbox(&self) -> Sandbox {
        Sandbox::new(&self.at("env"))
    }

    fn read(&self, host: &Sandbox, name: &str) -> HostResult<String> {
        host.read(&self.at(name)).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    fn names(&self, host: &Sandbox, folder: &str) -> Vec<String> {
        host.list(&self.at(folder)).unwrap().into_iter().map(|entry| entry.name).collect()
    }
}

#[test]
fn outside_looks_the_same_whether_or_not_it_exists() {
    let links = [
        ("env/file", "../private/secret"),
        ("env/folder", "../private"),
        ("env/dangling", "../private/none"),
    ];
    let site = Site::new(&["environs/x"], &links);
    let host = site.sandbox();
    let paths = "private/secret private/none env/../private/secret environs/x env/file \
                 env/dangling env/folder/secret env/folder/none";
    for name in paths.split(' ') {
        assert!(matches!(site.read(&host, name), Err(HostError::Outside(_))), "{name}");
    }
    assert_eq!(site.read(&host, "env/none"), Err(HostError::Absent));
    assert_eq!(host.read("/dev/null"), Ok(Vec::new()));
    assert_eq!(site.names(&host, "env"), ["site.pp"]);
    assert!(host.refusals()[0].hints[0].contains("--map"));
}

#[test]
fn the_paths_behind_one_link_share_a_warning() {
    let site = Site::new(&[], &[("env/folder", "../private")]);
    let host = site.sandbox();
    ["env/folder/a", "env/folder/b/c"].iter().for_each(|name| drop(site.read(&host, name)));
    let [warning] = &host.refusals()[..] else { panic!("{:?}", host.refusals()) };
    assert!(warning.message.contains("env/folder/a") && warning.hints[1].contains("all 2 paths"));
}

#[test]
fn links_inside_work_and_loops_end() {
    let links = [("env/a", "b"), ("env/b", "a"), ("env/same", "../env/site.pp"), ("alias", "env")];
    let site = Site::new(&[], &links);
    let host = Sandbox::new(&site.at("alias"));
    assert_eq!(site.read(&host, "alias/same").unwrap(), "env/site.pp");
    assert!(matches!(site.read(&host, "alias/a"), Err(HostError::Unreadable(_))));
}

#[test]
fn only_the_users_module_folders_may_link_to_modules_elsewhere() {
    let links = [
        ("modules/ntp", "../src/ntp"),
        ("modules/other", "../private"),
        ("env/modules/ssh", "../../src/ssh"),
    ];
    let site = Site::new(&["src/ntp/manifests/init.pp", "src/ssh/manifests/init.pp"], &links);
    let mut host = site.sandbox();
    host.allow_modules(&site.at("modules")).allow_modules(&site.at("env/modules"));
    assert!(site.read(&host, "modules/ntp/manifests/init.pp").is_ok());
    assert!(site.read(&host, "modules/other/secret").is_err());
    assert!(site.read(&host, "env/modules/ssh/manifests/init.pp").is_err());
}

#[test]
fn maps_and_overlays_compose() {
    let site =
        Site::new(&["env/data/a", "env/data/b", "env/fakes/data/b", "env/fakes/data/c"], &[]);
    let mut host = site.sandbox();
    host.overlay(&site.at("env/fakes")).map("/etc/data", &site.at("env/data"));
    host.map("/etc/private", &site.at("private"));
    assert_eq!(site.names(&host, "/etc/data"), ["a", "b", "c"]);
    assert_eq!(site.read(&host, "/etc/data/a").unwrap(), "env/data/a");
    assert_eq!(site.read(&host, "/etc/data/b").unwrap(), "env/fakes/data/b");
    assert!(site.read(&host, "/etc/private/secret").is_err());
    host.allow(&site.at("private"));
    assert!(site.read(&host, "/etc/private/secret").is_ok());
}

#[test]
fn keys_and_git_credentials_are_hidden() {
    let site = Site::new(&["env/key", "env/.git/config", "env/.git/HEAD"], &[("env/k", "key")]);
    let mut host = site.sandbox();
    host.hide(&site.at("env/key"));
    for name in ["env/key", "env/k", "env/.git/config"] {
        assert_eq!(site.read(&host, name), Err(HostError::Hidden));
    }
    assert!(site.read(&host, "env/.git/HEAD").is_ok());
}

#[test]
fn globs_as_ruby_does() {
    let names = ["/e/a/x.pp", "/e/b.pp", "/e/c/d/y.pp", "/e/.hidden/z.pp", "/e/.z.pp", "/e/b.yaml"];
    let host = names.iter().fold(Memory::new(), |files, name| files.with(name, "")).host();
    assert_eq!(host.glob("/e/**/*.pp").unwrap(), ["/e/a/x.pp", "/e/b.pp", "/e/c/d/y.pp"]);
    assert_eq!(host.glob("/e/b.{yaml,{no,pp}}").unwrap(), ["/e/b.yaml", "/e/b.pp"]);
    assert_eq!(host.glob("/e/*/").unwrap(), ["/e/a/", "/e/c/"]);
    assert_eq!(host.glob("/e/[^a]/*/?.pp").unwrap(), ["/e/c/d/y.pp"]);
    assert_eq!(host.glob(&"/{a,b}".repeat(20)).unwrap_err().code, "limit");
}

#[test]
fn deep_globs_pass_links_by_and_other_wildcards_follow_them() {
    let site = Site::new(&["env/real/a"], &[("env/link", "real")]);
    let glob = |pattern| site.sandbox().glob(&site.at(pattern)).unwrap();
    assert_eq!(glob("env/**/a"), [site.at("env/real/a")]);
    assert_eq!(glob("env/*/a"), [site.at("env/link/a"), site.at("env/real/a")]);
}

#[test]
fn two_dots_need_their_folder_and_follow_its_link() {
    let site = Site::new(&["env/x", "env/deep/x", "env/deep/er/y"], &[("env/link", "deep/er")]);
    let host = site.sandbox();
    assert_eq!(site.read(&host, "env/link/../x").unwrap(), "env/deep/x");
    assert_eq!(site.read(&host, "env/deep/er/../../x").unwrap(), "env/x");
    assert_eq!(site.read(&host, "env/none/../x"), Err(HostError::Absent));
    assert_eq!(site.read(&host, "env/x/../x"), Err(HostError::Absent));
}

#[test]
fn case_gets_a_hint() {
    let files = Memory::new().with("/e/OS/Windows.yaml", "1");
    let host = files.host();
    assert!(!host.is_file("/e/os/windows.yaml"));
    assert!(host.near_misses(|_| true)[0].message.contains("'/e/OS/Windows.yaml' exists"));
}

#[test]
fn ruby_commands_are_answered_but_never_run() {
    let mut host = Memory::new().host();
    let output = Output { stdout: b"x".to_vec(), ..Output::default() };
    let dns = vec![("*.example.com".into(), vec![("A".into(), "192.0.2.1".into())])];
    host.answers(Answers {
        dns,
        commands: vec![("openssl *".into(), output.clone())],
        urls: Vec::new(),
    });
    let echo = ["/bin/echo".to_owned(), "hi".to_owned()];
    assert_eq!(host.run(Command::Generate(&echo)).unwrap_err().code, "unsupported");
    host.allow_exec();
    assert_eq!(host.run(Command::Generate(&echo)).unwrap().stdout, b"hi\n");
    assert_eq!(host.run(Command::Ruby("openssl passwd")).unwrap(), output);
    assert!(host.run(Command::Ruby("/bin/echo hi")).unwrap_err().hints[0].contains("commands:"));
    assert_eq!(host.resolve("WWW.example.com.", "A").unwrap(), ["192.0.2.1"]);
    assert!(host.resolve("www.example.com", "AAAA").unwrap().is_empty());
    assert_eq!(host.resolve("example.org", "A").unwrap_err().code, "unsupported");
}
