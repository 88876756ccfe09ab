//! The LDAP node source, against a `slapd` that each test starts on loopback.

use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::time::Duration;

use crate::repo::{Background, Repo, Run, find_program};

const SCHEMA: &str = "
attributetype ( 1.1.1 NAME 'puppetClass' EQUALITY caseIgnoreIA5Match SYNTAX 1.3.6.1.4.1.1466.115.121.1.26 )
attributetype ( 1.1.2 NAME 'parentNode' EQUALITY caseIgnoreIA5Match SYNTAX 1.3.6.1.4.1.1466.115.121.1.26 )
attributetype ( 1.1.3 NAME 'puppetVar' EQUALITY caseIgnoreIA5Match SYNTAX 1.3.6.1.4.1.1466.115.121.1.26 )
objectclass ( 1.1.4 NAME 'puppetClient' SUP top STRUCTURAL MUST cn MAY ( puppetClass $ parentNode $ puppetVar ) )
";

const ENTRIES: [(&str, &str); 8] = [
    ("base", "puppetClass: base\npuppetVar: site=ams\npuppetVar: tier=none"),
    ("webs", "puppetClass: web\nparentNode: base"),
    ("web1", "parentNode: webs\npuppetVar: tier=back\npuppetVar: tier=front"),
    ("loop1", "parentNode: loop2"),
    ("loop2", "parentNode: loop1"),
    ("orphan", "parentNode: gone"),
    ("twice", "parentNode: base\nparentNode: webs"),
    ("plain", "puppetClass: web"),
];

const CODE: &str = r#"class base { notify { "base $site $tier": } } class web { notify { web: } }"#;
const BIND: &str =
    "--ldap-base cn=nodes --ldap-user cn=admin,cn=nodes --ldap-password-file password";

struct Directory {
    repo: Repo,
    plain: String,
    secure: String,
    _server: Background,
}

impl Directory {
    fn start() -> Option<Directory> {
        Directory::with("")
    }

    fn with(referral: &str) -> Option<Directory> {
        let slapd = find_program(&["slapd"])?;
        let repo = Repo::new(&[
            ("manifests/site.pp", CODE),
            ("password", "hunter2\n"),
            ("../db/.keep", ""),
        ]);
        let identity = rcgen::generate_simple_self_signed(["127.0.0.1".to_owned()]).unwrap();
        repo.write("../server.pem", identity.cert.pem());
        repo.write("../server.key", identity.signing_key.serialize_pem());
        let schemas = ["/etc/ldap/schema/core.schema", "/etc/openldap/schema/core.schema"];
        let core = schemas.into_iter().find(|schema| Path::new(schema).exists()).unwrap();
        let top = repo.root.parent().unwrap().display();
        let config = format!(
            "include {core}\n{SCHEMA}\nTLSCertificateFile {top}/server.pem\n\
             TLSCertificateKeyFile {top}/server.key\ndatabase ldif\ndirectory {top}/db\n\
             suffix cn=nodes\nrootdn cn=admin,cn=nodes\nrootpw hunter2\nrequire authc\n"
        );
        repo.write("../slapd.conf", config);
        let entry = |(name, rest)| {
            format!("dn: cn={name},cn=nodes\nobjectClass: puppetClient\ncn: {name}\n{rest}\n\n")
        };
        let root = "dn: cn=nodes\nobjectClass: device\ncn: nodes\n\n".to_owned();
        let root = root + referral;
        let slapd = slapd.to_str().unwrap();
        Run::of(
            &mut repo.program(slapd, "-T add -f ../slapd.conf"),
            &(root + &ENTRIES.map(entry).concat()),
        )
        .exits(0);

        let addresses = [listen(), listen()].map(|listener| listener.local_addr().unwrap());
        let (plain, secure) =
            (format!("ldap://{}", addresses[0]), format!("ldaps://{}", addresses[1]));
        let line = format!("-d 0 -f ../slapd.conf -h `{plain} {secure}`");
        let mut server = Background(repo.program(slapd, &line).spawn().unwrap());
        while addresses.iter().any(|address| TcpStream::connect(address).is_err()) {
            assert_eq!(server.0.try_wait().unwrap(), None, "slapd has ended");
            std::thread::sleep(Duration::from_millis(10));
        }
        Some(Directory { repo, plain, secure, _server: server })
    }

    fn compile(&self, rest: &str) -> Run {
        self.repo.run(&format!("compile --ldap-url {} {BIND} {rest}", self.plain))
    }
}

fn listen() -> TcpListener {
    TcpListener::bind("127.0.0.1:0").unwrap()
}

#[test]
fn parents_are_followed_and_faults_explained() {
    let Some(directory) = Directory::start() else { return };
    assert_eq!(directory.compile("--node web1.example.com").notes(), ["web", "base ams front"]);
    directory.compile("--node loop1").fails("loop1 -> loop2 -> loop1");
    directory.compile("--node orphan").fails("the parent 'gone' is not in LDAP");
    directory.compile("--node twice").fails("more than one parent");
    for name in ["unknown", "plai*", "x)(cn=plain"] {
        directory.compile(&format!("--node {name}")).fails("no node source knows");
    }
    assert!(directory.compile("--node orphan --ldap-parent-attribute ``").notes().is_empty());
    let by_class = "--node base --ldap-filter (puppetclass=%s) --ldap-class-attributes cn";
    assert_eq!(directory.compile(by_class).notes(), ["base ams none"]);
}

#[test]
fn a_referral_is_never_taken_for_no_entry() {
    let referral = "dn: cn=far,cn=nodes\nobjectClass: referral\nobjectClass: extensibleObject\n\
        cn: far\nref: ldap://far.invalid/cn=far,cn=nodes\n\n";
    let Some(directory) = Directory::with(referral) else { return };
    assert_eq!(directory.compile("--node plain").notes(), ["web"]);
    directory.compile("--node elsewhere").fails("error[unsupported]").says("far.invalid");
}

#[test]
fn in_the_oldest_dialect_a_parent_can_be_in_the_manifest() {
    let Some(directory) = Directory::start() else { return };
    directory.repo.write("manifests/site.pp", r#"node gone { file { "/gone": mode => 644 } }"#);
    directory.compile("--node orphan --dialect 0.16").exits(0).says(r#""title":"/gone""#);
}

#[test]
fn sources_are_asked_in_the_order_of_their_flags() {
    let Some(directory) = Directory::start() else { return };
    directory.repo.script("enc", "echo '{}'");
    assert_eq!(directory.compile("--enc enc --node plain").notes(), ["web"]);
    assert!(directory.compile("--enc enc --node unknown").notes().is_empty());
    let line = format!("compile --enc enc --ldap-url {} {BIND} --node plain", directory.plain);
    assert!(directory.repo.run(&line).notes().is_empty());
}

#[test]
fn the_password_comes_from_a_file_or_the_environment_and_stays_secret() {
    let Some(directory) = Directory::start() else { return };
    let repo = &directory.repo;
    let line = format!("compile --node plain --ldap-url {} --ldap-base cn=nodes", directory.plain);
    repo.run(&line).fails("cannot ask the LDAP server");
    let with = |password| {
        let variables =
            [("BUNRAKU_LDAP_USER", "cn=admin,cn=nodes"), ("BUNRAKU_LDAP_PASSWORD", password)];
        Run::of(repo.command(&line).envs(variables), "")
    };
    assert_eq!(with("hunter2").notes(), ["web"]);
    with("wrong").fails("invalidCredentials");
    with("").fails("has no password");
    let code = format!("-e `fail(file('{}'))`", repo.path("password").display());
    directory.compile(&format!("--node plain {code}")).exits(1).omits("hunter2");
}

#[test]
fn tls_verifies_the_certificate() {
    let Some(directory) = Directory::start() else { return };
    for url in [directory.secure.clone(), format!("{} --ldap-starttls", directory.plain)] {
        let run = |rest| {
            directory.repo.run(&format!("compile --node plain --ldap-url {url} {BIND} {rest}"))
        };
        run("").fails("certificate");
        assert_eq!(run("--ldap-ca-file ../server.pem").notes(), ["web"]);
    }
}

#[test]
fn a_server_that_is_silent_or_down_is_an_error() {
    let repo = Repo::with_site("");
    repo.add_nodes("a b c");
    let silent = listen();
    let address = silent.local_addr().unwrap();
    let run = |scheme| {
        let source =
            format!("--ldap-url {scheme}://{address} --ldap-base cn=nodes --source-timeout 0.2");
        repo.run(&format!("compile --facts facts --out out {source}"))
    };
    run("ldap").fails("no answer within").says("3 nodes: a, b, c");
    run("ldaps").fails("no answer within");
    drop(silent);
    run("ldap").fails("the LDAP server");
}
