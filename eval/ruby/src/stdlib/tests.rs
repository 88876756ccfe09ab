//! What scripts cannot compare with MRI: the embedder's answers, refusals and limits.

use std::io;
use std::path::{Path, PathBuf};

use crate::{Account, CommandOutput, Embedder, FileKind, Heap, Program, Response};
use bunraku_primitives::glob::Child;

const FILES: [(&str, &str); 5] = [
    ("/site/x.txt", "one\r\ntwo\né"),
    ("/site/a.rb", ""),
    ("/site/a/1.rb", ""),
    ("/site/a/b/2.rb", ""),
    ("/site/a/.hidden/3.rb", ""),
];

/// A few files, one name in DNS, a web site and two users.
struct Site;

impl Embedder for Site {
    fn read_file(&mut self, path: &Path) -> io::Result<Vec<u8>> {
        let file = FILES.iter().find(|(name, _)| path == Path::new(name));
        Ok(file.ok_or(io::ErrorKind::NotFound)?.1.into())
    }

    fn file_kind(&mut self, path: &Path) -> Option<FileKind> {
        let (name, _) = FILES.iter().find(|(name, _)| Path::new(name).starts_with(path))?;
        Some(if path == Path::new(name) { FileKind::File } else { FileKind::Directory })
    }

    fn list_directory(&mut self, path: &Path) -> io::Result<Vec<Child>> {
        let first_name = |name: &&str| {
            let mut parts = Path::new(name).strip_prefix(path).ok()?.iter();
            let name = parts.next()?.to_str()?.to_owned();
            Some(Child { name, is_folder: parts.next().is_some(), is_link: false })
        };
        let mut names: Vec<_> = FILES.iter().filter_map(|(name, _)| first_name(name)).collect();
        names.dedup();
        if names.is_empty() { Err(io::ErrorKind::NotFound.into()) } else { Ok(names) }
    }

    fn real_path(&mut self, path: &Path) -> io::Result<PathBuf> {
        Ok(path.into())
    }

    fn current_directory(&mut self) -> PathBuf {
        "/site".into()
    }

    fn account(&mut self) -> Option<Account> {
        Some(Account { user: "app".into(), group: "apps".into() })
    }

    fn command(&mut self, command: &str) -> Option<CommandOutput> {
        let output = match command {
            "id -g" => "52\n",
            "getent passwd ann" => "ann:x:1000:100:Ann:/home/ann:/bin/sh\n",
            "getent passwd bob" => "",
            _ => return None,
        };
        Some(CommandOutput { output: output.into(), errors: Vec::new(), status: 0 })
    }

    fn request(&mut self, method: &str, url: &str) -> Option<Response> {
        let (status, header, body) = match (method, url) {
            ("GET" | "HEAD", "https://web.test/a?b=1") => (200, ("Content-Type", "text/yaml"), "é"),
            ("GET", "http://web.test:81/") => (302, ("Location", "https://web.test/a?b=1"), ""),
            ("GET", "http://web.test/loop") => (301, ("Location", "/loop"), ""),
            ("GET" | "POST", "http://web.test/gone") => (404, ("Server", "x"), "no"),
            _ => return None,
        };
        let headers = vec![(header.0.into(), header.1.into())];
        Some(Response { status, headers, body: body.into() })
    }

    fn resolve(&mut self, name: &str, record: &str) -> Option<Vec<String>> {
        match (name, record) {
            ("db.test", "A") => Some(vec!["192.0.2.7".into()]),
            ("gone.test", "A") => Some(Vec::new()),
            _ => None,
        }
    }
}

/// Asserts that the value of each piece of code, or its failure, ends as expected.
#[track_caller]
fn assert_outcomes(cases: &[(&str, &str)]) {
    for (code, expected) in cases {
        let (heap, mut site) = (Heap::new(), Site);
        let mut vm = heap.vm(&mut site);
        let outcome = match vm.run(&Program::ruby("test.rb", code.as_bytes()).unwrap()) {
            Ok(value) => vm.show(&value),
            Err(error) => vm.describe_error(&error),
        };
        assert_eq!(outcome.trim_start_matches("test.rb:1: "), *expected, "{code}");
    }
}

#[test]
fn files_are_read_through_the_embedder() {
    assert_outcomes(&[
        ("File.readlines('x.txt', chomp: true)", r#"["one", "two", "é"]"#),
        ("File.read('/site/x.txt', 2, 1)", r#""ne""#),
        ("File.open('x.txt', 'rb') { |f| f.gets; f.read }", r#""two\n\xC3\xA9""#),
        ("[File.file?('a'), File.directory?('a'), File.size?('a.rb')]", "[false, true, nil]"),
        ("Digest::MD5.file('a.rb').hexdigest[0, 6]", r#""d41d8c""#),
        ("Pathname('a').children.last", "#<Pathname:a/b>"),
        ("File.read('/etc/passwd') rescue $!.class", "Errno::ENOENT"),
    ]);
}

#[test]
fn globs_walk_folders_in_order() {
    assert_outcomes(&[
        ("Dir['**/*.rb']", r#"["a/1.rb", "a/b/2.rb", "a.rb"]"#),
        ("Dir.glob('/site/{x,a}.*')", r#"["/site/x.txt", "/site/a.rb"]"#),
        ("Dir.glob('*/', base: 'a')", r#"["b/"]"#),
        ("Dir.glob('a/*/*.rb', File::FNM_DOTMATCH)[1]", r#""a/.hidden/3.rb""#),
    ]);
}

#[test]
fn names_resolve_only_by_fixed_answers() {
    assert_outcomes(&[
        ("Resolv.getaddress('db.test')", r#""192.0.2.7""#),
        ("Resolv::DNS.open { |dns| dns.getaddresses('db.test') }", "[#<Resolv::IPv4 192.0.2.7>]"),
        ("Socket.getaddrinfo('db.test', 80, nil, :STREAM)[0][3]", r#""192.0.2.7""#),
        ("Resolv::IPv4.create('1.2.3.4').instance_eval { @address.bytes }", "[1, 2, 3, 4]"),
        ("Resolv::IPv4.create('1.2.3.4').to_name.to_s", r#""4.3.2.1.in-addr.arpa""#),
        ("Resolv::IPv6.create('2001:db8::1').to_name.to_s[-16..]", r#""1.0.0.2.ip6.arpa""#),
        ("Resolv.getaddress('gone.test') rescue $!.class", "Resolv::ResolvError"),
        (
            "Resolv.getaddress('other.test') rescue nil",
            "unsupported: the DNS lookup of `other.test` (A, AAAA)",
        ),
    ]);
}

#[test]
fn what_writes_or_connects_is_refused_by_name() {
    assert_outcomes(&[
        ("File.write('x.txt', '') rescue nil", "unsupported: writing the file `x.txt`"),
        ("File.open('x.txt', 'a')", "unsupported: writing the file `x.txt`"),
        ("FileUtils.rm_rf('a')", "unsupported: changing the file `a`"),
        ("Open3.capture2('date')", "unsupported: running the command `date`"),
        ("TCPSocket.new('db.test', 1)", "unsupported: opening a socket `db.test`"),
        (
            "Net::HTTP.get(URI('http://me:secret@db.test/'))",
            "unsupported: an HTTP request to `db.test`",
        ),
    ]);
}

#[test]
fn the_current_folder_moves_for_the_heap_alone() {
    assert_outcomes(&[
        (
            "[Dir.chdir('a') { [Dir.pwd, Dir['*.rb']] }, Dir.pwd]",
            r#"[["/site/a", ["1.rb"]], "/site"]"#,
        ),
        ("Dir.chdir('a/b'); File.expand_path('../c')", r#""/site/a/c""#),
        ("Dir.chdir('a') { raise 'x' } rescue Dir.pwd", r#""/site""#),
        ("Dir.chdir('x.txt') rescue $!.class", "Errno::ENOTDIR"),
    ]);
}

#[test]
fn users_are_the_own_one_or_come_from_fixed_answers() {
    assert_outcomes(&[
        ("[Etc.getpwuid(Process.uid).name, Etc.getgrgid(Process.gid).name]", r#"["app", "apps"]"#),
        ("[Process.uid == 0, Process.euid.zero?, 0 == Process.uid]", "[false, false, false]"),
        ("Etc.getpwnam('app').uid == Process.uid", "true"),
        ("[Etc.getpwuid(0).name, Etc.getpwnam('ann').gid]", r#"["root", 100]"#),
        ("Etc.getpwnam('bob') rescue $!.message", r#""can't find user for bob""#),
        ("[\"#{Process.gid}\", Process.gid + 1, Process.gid == 52]", r#"["52", 53, true]"#),
        ("Etc.getpwent rescue nil", "unsupported: the method `Etc.getpwent`"),
    ]);
}

#[test]
fn http_has_only_fixed_answers() {
    assert_outcomes(&[
        ("Net::HTTP.get(URI('https://web.test/a?b=1'))", r#""\xC3\xA9""#),
        (
            "Net::HTTP.start('web.test', use_ssl: true) { _1.head('/a?b=1') }.then { [_1, _1.body] }",
            "[#<Net::HTTPOK 200 OK readbody=true>, nil]",
        ),
        ("Net::HTTP.new('web.test', 81).get('/')['location']", r#""https://web.test/a?b=1""#),
        (
            "Net::HTTP.post_form(URI('http://web.test/gone'), a: 1).value rescue $!",
            r#"#<Net::HTTPServerException: 404 "Not Found">"#,
        ),
        (
            "require 'open-uri'; URI.open('http://web.test:81/') { [_1.read, _1.base_uri.path] }",
            r#"["é", "/a"]"#,
        ),
        (
            "OpenURI.open_uri('http://web.test/gone') rescue [$!.io.status, $!.io.read]",
            r#"[["404", "Not Found"], "no"]"#,
        ),
        (
            "require 'open-uri'; URI('http://web.test/loop').read rescue $!.message",
            r#""HTTP redirection loop: http://web.test/loop""#,
        ),
    ]);
}

#[test]
fn gaps_in_libraries_that_are_written_in_ruby_cannot_be_rescued() {
    assert_outcomes(&[
        ("REXML::DocType rescue nil", "unsupported: the constant `REXML::DocType`"),
        ("REXML::Document.new('<!DOCTYPE a><a/>') rescue nil", "unsupported: XML with a DOCTYPE"),
        ("REXML::Text.new('').xpath rescue nil", "unsupported: the method `REXML::Text#xpath`"),
        ("Net::HTTP.new('a').respond_to?(:proxy?)", "unsupported: the method `Net::HTTP#proxy?`"),
        (
            "REXML::Document.new('<a/>').elements['a[1 + 1]'] rescue nil",
            "unsupported: the XPath query `a[1 + 1]`",
        ),
    ]);
}

#[test]
fn ruby_code_is_not_run_ahead_for_next() {
    assert_outcomes(&[(
        "e = Enumerator.new { |y| y << 1 << 2 }; e.next; e.next",
        "unsupported: `next` past the first item of an enumerator of Ruby code",
    )]);
}

#[test]
fn huge_results_are_refused_before_they_are_made() {
    let too_long = "limit: a Ruby array or hash would have more than 10000000 items";
    assert_outcomes(&[
        ("[0] * 10**12", too_long),
        ("(1..10**12).to_a", too_long),
        ("Array.new(2**62)", too_long),
        ("[][2**62] = 1", too_long),
        ("[1].fill(0, 2**62, 2**62)", too_long),
        ("[1].values_at(0..2**62)", too_long),
        ("[1, 2].product(*[[1, 2]] * 70)", too_long),
        (
            "File.fnmatch?('{a,b}' * 40, 'a', File::FNM_EXTGLOB)",
            "limit: a file pattern has more than 10000 alternatives",
        ),
    ]);
}
