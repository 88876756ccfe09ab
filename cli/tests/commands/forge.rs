//! `install`, from a mock Forge on the loopback interface.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::Arc;

use parking_lot::Mutex;
use serde_json::{Value as Json, json};
use sha2::{Digest, Sha256};
use tar::EntryType;

use crate::repo::{Repo, Run};

#[derive(Default)]
struct State {
    /// The responses for each path. They come in turn, and the last one stays.
    responses: HashMap<String, Vec<Vec<u8>>>,
    /// The head of each request.
    requests: Vec<String>,
}

/// A server whose API starts at `/api`.
struct Forge {
    url: String,
    state: Arc<Mutex<State>>,
}

fn response(head: &str, body: &[u8]) -> Vec<u8> {
    let head =
        format!("HTTP/1.1 {head}\r\nConnection: close\r\nContent-Length: {}\r\n\r\n", body.len());
    [head.as_bytes(), body].concat()
}

impl Forge {
    fn start() -> Forge {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("http://{}/api", listener.local_addr().unwrap());
        let forge = Forge { url, state: Arc::default() };
        let state = forge.state.clone();
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let head = Vec::from_iter(lines.take_while(|line| !line.is_empty())).join("\n");
                let target = head.split(' ').nth(1).unwrap_or_default();
                let mut state = state.lock();
                let known = [target, target.split('?').next().unwrap()].into_iter();
                let path = known.into_iter().find(|path| state.responses.contains_key(*path));
                let answer = match path.and_then(|path| state.responses.get_mut(path)) {
                    Some(queue) if queue.len() > 1 => queue.remove(0),
                    Some(queue) => queue[0].clone(),
                    None => response("404 Not Found", b"{}"),
                };
                state.requests.push(head.to_lowercase());
                let _ = stream.write_all(&answer);
            }
        });
        forge
    }

    fn serve(&self, path: &str, responses: impl Into<Vec<Vec<u8>>>) {
        self.state.lock().responses.insert(format!("/api{path}"), responses.into());
    }

    fn serve_json(&self, path: &str, body: Json) {
        self.serve(path, [response("200 OK", body.to_string().as_bytes())]);
    }

    /// Makes an archive a release of `acme-NAME`, and the current one.
    fn publish(&self, name: &str, version: &str, archive: &[u8]) {
        let file = format!("/v3/files/acme-{name}-{version}.tar.gz");
        let release =
            json!({ "version": version, "file_uri": file, "file_sha256": sha256(archive) });
        self.serve(&file, [response("200 OK", archive)]);
        self.serve_json(&format!("/v3/modules/acme-{name}"), json!({ "current_release": release }));
        self.serve_json(&format!("/v3/releases/acme-{name}-{version}"), release);
    }

    fn release(&self, name: &str, version: &str) {
        self.publish(name, version, &module(name, version));
    }

    fn site(&self, modules: &str) -> Repo {
        Repo::new(&[("Puppetfile", &format!("forge '{}/'\n{modules}", self.url))])
    }

    fn take_requests(&self) -> Vec<String> {
        std::mem::take(&mut self.state.lock().requests)
    }
}

fn sha256(bytes: &[u8]) -> String {
    hex::encode(Sha256::digest(bytes))
}

/// A `.tar.gz` of entries with a name, a kind, and their content or target. No name is checked.
fn archive(entries: &[(&str, EntryType, &str)], claimed_size: Option<u64>) -> Vec<u8> {
    let mut builder =
        tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), Default::default()));
    for (name, kind, text) in entries {
        let (mut header, is_file) = (tar::Header::new_gnu(), *kind == EntryType::Regular);
        let (content, link) = if is_file { (*text, "") } else { ("", *text) };
        header.as_old_mut().name[..name.len()].copy_from_slice(name.as_bytes());
        header.set_link_name_literal(link).unwrap();
        header.set_entry_type(*kind);
        header.set_mode(0o644);
        header.set_size(claimed_size.unwrap_or(content.len() as u64));
        header.set_cksum();
        builder.append(&header, content.as_bytes()).unwrap();
    }
    builder.into_inner().unwrap().finish().unwrap()
}

fn module(name: &str, version: &str) -> Vec<u8> {
    let metadata = json!({ "name": format!("acme-{name}"), "version": version }).to_string();
    let files = [
        ("top/spec/metadata.json", "{}"),
        ("top/metadata.json", &metadata),
        ("top/version", version),
    ];
    archive(&files.map(|(name, text)| (name, EntryType::Regular, text)), None)
}

#[test]
fn a_release_is_exact_latest_or_kept_and_then_comes_from_the_cache() {
    let forge = Forge::start();
    let versions =
        |repo: &Repo| ["a", "b", "c"].map(|it| repo.read(&format!("modules/{it}/version")));
    ["a", "b", "c"].iter().for_each(|name| forge.release(name, "1.0.0"));
    let repo = forge.site("mod 'acme/a', '1.0.0'\nmod 'acme/b', :latest\nmod 'acme/c'");
    repo.cached("install").exits(0).says("3 added");
    assert!(forge.take_requests().iter().all(|head| head.contains("user-agent: bunraku/")));

    ["a", "b", "c"].iter().for_each(|name| forge.release(name, "2.0.0"));
    repo.cached("install").exits(0);
    assert_eq!(versions(&repo), ["1.0.0", "2.0.0", "1.0.0"]);
    assert!(forge.take_requests().iter().all(|head| head.contains("acme-b")));

    std::fs::remove_dir_all(repo.path("modules")).unwrap();
    repo.cached("install --offline").exits(0);
    assert_eq!(versions(&repo), ["1.0.0", "2.0.0", "1.0.0"]);
    assert_eq!(forge.take_requests(), [""; 0]);
}

#[test]
fn a_range_is_looked_for_on_every_page() {
    let forge = Forge::start();
    let page = |versions: &[&str], next: Option<&str>| {
        let results = Vec::from_iter(versions.iter().map(|it| json!({ "version": it })));
        json!({ "pagination": { "next": next }, "results": results })
    };
    forge.serve_json("/v3/releases", page(&["2.0.0", "1.2.0"], Some("/v3/releases?offset=2")));
    forge.serve_json("/v3/releases?offset=2", page(&["1.10.0", "1.11.0-rc1", "0.9.0"], None));
    forge.release("a", "1.10.0");
    let repo = Repo::new(&[(
        ".fixtures.yml",
        "fixtures: { forge_modules: { a: { repo: acme/a, ref: 1.x } } }",
    )]);
    let install = format!("install --no-facterdb --forge {}", forge.url);
    repo.cached(&install).exits(0);
    assert_eq!(repo.read("spec/fixtures/modules/a/version"), "1.10.0");

    std::fs::remove_dir_all(repo.path("spec")).unwrap();
    forge.serve_json("/v3/releases?offset=2", page(&[], Some("/v3/releases?offset=2")));
    repo.cached(&install).fails("goes in a circle");
}

#[test]
fn failures_that_pass_are_tried_again_and_others_cost_only_their_module() {
    let forge = Forge::start();
    ["a", "busy"].iter().for_each(|name| forge.release(name, "1.0.0"));
    let whole = response("200 OK", &module("a", "1.0.0"));
    let later = |status| response(&format!("{status} Later\r\nRetry-After: 0"), b"");
    let cut = whole[..whole.len() - 20].to_vec();
    forge.serve("/v3/files/acme-a-1.0.0.tar.gz", [later(429), cut, later(503), whole]);
    forge.serve("/v3/files/acme-busy-1.0.0.tar.gz", [later(503)]);
    let repo = forge.site("%w[a busy gone].each { |name| mod \"acme/#{name}\", '1.0.0' }");
    repo.cached("install").fails("answers 503").says("answers 404").says("1 added, 2 failed");
    assert_eq!(repo.list("modules"), ".bunraku a");
    assert_eq!(forge.take_requests().iter().filter(|head| head.contains("gone")).count(), 1);
}

#[test]
fn the_key_goes_only_to_the_forge_that_the_user_names() {
    let (forge, mirror) = (Forge::start(), Forge::start());
    [&forge, &mirror].iter().for_each(|server| server.release("a", "1.0.0"));
    let file = "/v3/files/acme-a-1.0.0.tar.gz";
    forge.serve(file, [response(&format!("302 Found\r\nLocation: {}{file}", mirror.url), b"")]);
    let sent = |server: &Forge| {
        server.take_requests().iter().filter(|it| it.contains("bearer k3y")).count()
    };
    for (flags, expected) in [(String::new(), 0), (format!("--forge {}", forge.url), 2)] {
        let repo = forge.site("mod 'acme/a', '1.0.0'");
        let mut command = repo.command(&format!("install {flags}"));
        Run::of(command.env("HOME", repo.path("../home")).env("FORGE_API_KEY", "k3y"), "").exits(0);
        assert_eq!([sent(&forge), sent(&mirror)], [expected, 0]);
    }
    let with_password = forge.url.replace("//", "//me:s3cret@");
    let repo = forge.site("mod 'acme/gone', '1.0.0'");
    repo.cached(&format!("install --forge {with_password}")).fails("404").omits("s3cret");
    assert!(forge.take_requests()[0].contains("authorization: basic"));
}

#[test]
fn an_archive_needs_its_checksum() {
    let (forge, file) = (Forge::start(), "/v3/files/acme-a-1.0.0.tar.gz");
    forge.release("a", "1.0.0");
    let repo = forge.site("mod 'acme/a', '1.0.0'");
    for (sums, problem) in [
        (json!({ "file_uri": file, "file_sha256": "00" }), "should be 00"),
        (json!({ "file_uri": file, "file_sha256": null, "file_md5": "11" }), "should be 11"),
        (json!({ "file_uri": file }), "has no checksum"),
    ] {
        forge.serve_json("/v3/releases/acme-a-1.0.0", sums);
        repo.cached("install").fails(problem);
    }
    let tarball = |sum: &str| {
        format!("mod 'a', type: 'tarball', source: '{}{file}', version: '{sum}'", forge.url)
    };
    repo.write("Puppetfile", tarball("22"));
    repo.cached("install").fails("should be 22");
    assert_eq!(repo.list("modules"), ".bunraku");
    repo.write("Puppetfile", tarball(&sha256(&module("a", "1.0.0"))));
    repo.cached("install").exits(0);
    assert_eq!(repo.read("modules/a/top/version"), "1.0.0");
}

#[test]
fn an_archive_stays_in_its_folder_and_within_the_limits() {
    use EntryType::{Fifo, Link, Regular, Symlink};
    let forge = Forge::start();
    let repo = forge.site("mod 'acme/a', '1.0.0'");
    repo.write("../elsewhere/file", "mine");
    let outside = repo.path("../elsewhere").canonicalize().unwrap().display().to_string();
    let (absolute, metadata) = (format!("{outside}/file"), ("metadata.json", Regular, "{}"));
    let cases = [
        (archive(&[("../../../../../../elsewhere/file", Regular, "")], None), "leads outside"),
        (archive(&[(&absolute, Regular, "")], None), "leads outside"),
        (archive(&[metadata, ("copy", Link, &absolute)], None), "leads outside"),
        (archive(&[metadata, ("pipe", Fifo, "")], None), "neither a file nor a folder"),
        (archive(&[metadata], Some(bunraku_install::MAX_UNPACKED_BYTES + 1)), "limit of 1 GiB"),
        (b"not an archive".to_vec(), "cannot be unpacked"),
    ];
    for (bytes, problem) in cases {
        forge.publish("a", "1.0.0", &bytes);
        repo.cached("install").fails(problem);
    }
    let huge = b"HTTP/1.1 200 OK\r\nContent-Length: 999999999999\r\n\r\n".to_vec();
    forge.serve("/v3/files/acme-a-1.0.0.tar.gz", [huge]);
    repo.cached("install").fails("limit of 256 MiB");

    let sly = [
        metadata,
        ("link", Symlink, &outside),
        ("link/file", Regular, ""),
        (".git/config", Regular, ""),
    ];
    forge.publish("a", "1.0.0", &archive(&sly, None));
    repo.cached("install").exits(0);
    assert_eq!(repo.list("modules/a"), "link metadata.json");
    assert_eq!(repo.read("../elsewhere/file"), "mine");
}
