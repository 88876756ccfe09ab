//! Code that assumes its server: each error shows a way on, and that way works.

use crate::repo::Repo;

const ANSWERS: &str = "
commands:
  hostname: \"puppet\\n\"
  printenv HOME: \"/srv/puppet\\n\"
  printenv GEM_PATH: { status: 1 }
  'sign *': { stdout: out, stderr: err, status: 3 }
dns:
  example.com:
    A: 192.0.2.1
    MX: 10 mail.example.com.
    SRV: 1 2 443 web.example.com
    TXT: v=spf1 -all
";

/// A repository whose function `f` has this Ruby in it.
fn with_function(body: &str) -> Repo {
    let function = format!("Puppet::Functions.create_function(:f) do\n{body}\nend");
    Repo::new(&[("modules/m/lib/puppet/functions/f.rb", &function)])
}

fn assert_renders(cases: &[(&str, &str)]) {
    let repo = Repo::new(&[("answers.yaml", ANSWERS)]);
    for (ruby, expected) in cases {
        repo.write("t.erb", format!("<%= {ruby} %>"));
        repo.run("render t.erb").fails("--answers");
        assert_eq!(repo.run("render t.erb --answers answers.yaml").value(), *expected, "{ruby}");
    }
}

#[test]
fn every_way_to_run_a_command_gets_its_answer() {
    assert_renders(&[
        ("IO.popen(['sign', 'a']).read", "out"),
        ("IO.popen('sign a', 'r+') { |io| io.puts 'fed'; io.close_write; io.read }", "out"),
        ("o, e, s = Open3.capture3({}, 'sign', 'a'); [o, e, s.exitstatus].join", "outerr3"),
        ("Open3.capture2e('sign a', stdin_data: 'fed')[0]", "outerr"),
        (
            "Open3.popen3('sign a') { |i, o, e, t| i << 1; e.read + t.value.success?.to_s }",
            "errfalse",
        ),
        ("Socket.gethostname", "puppet"),
        ("ENV['HOME'] + ENV.fetch('GEM_PATH', ':none')", "/srv/puppet:none"),
    ]);
}

#[test]
fn records_have_the_parts_of_their_type() {
    let record = |kind: &str, parts: &str| {
        let class = format!("Resolv::DNS::Resource::IN::{kind}");
        format!("r = Resolv::DNS.new.getresource('example.com', {class}); [{parts}].join(' ')")
    };
    assert_renders(&[
        (&record("A", "r.address, r.ttl > 0"), "192.0.2.1 true"),
        (&record("MX", "r.preference + 1, r.exchange"), "11 mail.example.com"),
        (&record("SRV", "r.priority, r.weight, r.port, r.target"), "1 2 443 web.example.com"),
        (&record("TXT", "r.strings"), "v=spf1 -all"),
    ]);
}

#[test]
fn a_stub_replaces_a_function_whoever_calls_it() {
    let repo = with_function("def f() = call_function('fqdn_rand', 9)");
    repo.write("stubs/a.pp", "function fqdn_rand(*$arguments) { 'stub' }");
    let legacy = "Puppet::Parser::Functions.newfunction(:old, type: :rvalue) { |_| function_fqdn_rand([9]) }";
    repo.write("modules/m/lib/puppet/parser/functions/old.rb", legacy);
    let calls = [
        "f()",
        "old()",
        "[9].fqdn_rand",
        "call(fqdn_rand, 9)",
        "fqdn_rand(9) || { 1 }",
        "inline_epp('<%= fqdn_rand(9) %>')",
        "inline_template('<%= scope.function_fqdn_rand([9]) %>')",
        "inline_template('<%= scope.call_function(:fqdn_rand, 9) %>')",
    ];
    for call in calls {
        assert_eq!(repo.run(&format!("eval `{call}` --stubs stubs")).value(), "stub", "{call}");
    }
}

#[test]
fn what_only_a_server_has_gets_a_hint() {
    let repo = with_function("def f() = Net::HTTP.get(URI('http://db.test/'))");
    repo.run("eval f()").fails("function f(*$arguments)");
    repo.run("eval puppetdb_query(a)").fails("function puppetdb_query(*$arguments)");
    repo.run("eval $servername").fails("--server-fact servername=");
    assert_eq!(repo.run("eval $servername --server-fact servername=a").value(), "a");
}

#[test]
fn a_back_end_that_needs_a_gem_gives_way_to_a_stub_and_fakes() {
    let repo = with_function("begin; require 'vault'; rescue LoadError; raise 'install it'; end");
    repo.write("hiera.yaml", "version: 5\nhierarchy: [{name: a, lookup_key: f}]");
    let stub = "function f($key, $options, $context) { $context.not_found }";
    repo.run("lookup key").fails("'vault'").says(stub);
    repo.write("stubs/f.pp", stub);
    repo.write("fakes/a.yaml", "key: fake");
    assert_eq!(repo.run("lookup key --stubs stubs --hiera-fallback fakes").value(), "fake");
}

#[test]
fn a_template_is_blamed_and_not_the_function_that_included_its_class() {
    let repo = with_function("def f() = call_function('include', 'm')");
    repo.write("modules/m/manifests/init.pp", "class m { notify { template('m/a.erb'): } }");
    repo.write("modules/m/templates/a.erb", "<%= Etc.getlogin %>");
    repo.write("copy.erb", "root");
    let run = repo.run("compile --node a -e f()").fails("--map 'modules/m/templates/a.erb=COPY'");
    run.says("init.pp:1").omits("--stubs");
    let run = repo.run("compile --node a -e f() --map modules/m/templates/a.erb=copy.erb");
    assert_eq!(run.notes(), ["root"]);
}

#[test]
fn the_files_of_a_private_folder_share_one_warning() {
    let hiera =
        "version: 5\nhierarchy: [{name: a, datadir: /srv/private, paths: [x/a.yaml, b.yaml]}]";
    let repo = Repo::new(&[("hiera.yaml", hiera), ("fakes/b.yaml", "key: fake")]);
    repo.run("lookup key").fails("--map '/srv/private=").omits("a.yaml=");
    assert_eq!(repo.run("lookup key --map /srv/private=fakes").value(), "fake");
}

#[test]
fn a_missing_key_points_to_its_likely_cause() {
    let hiera = "version: 5\nhierarchy: [{name: a, paths: ['%{environment}.yaml', common.yaml]}]";
    let repo = Repo::new(&[
        ("hiera.yaml", hiera),
        ("data/live.yaml", "user: {name: a}"),
        ("data/common.yaml", "user: {password: b}"),
    ]);
    repo.run("lookup port --environment-name clone").fails("the environment's name, 'clone'");
    repo.run("lookup port --environment-name live").exits(1).omits("the environment's name");
    repo.run("lookup user.password --environment-name live").fails("live.yaml:1").says("hides");
}

#[test]
fn placeholders_list_all_missing_keys_in_one_run() {
    let class = "class a(Integer $port, Hash $users = lookup(b)) { notice(lookup(c)) }";
    let repo = Repo::with_site(&format!("{class} include a"));
    repo.run("compile --node a --placeholders").fails("'a::port'").says("'b'").says("'c'");
}

#[test]
fn a_missing_fact_is_named_however_it_is_indexed() {
    let repo = Repo::new(&[("t.erb", "<%= @facts['os']['release']['major'] %>")]);
    repo.run("render t.erb --fact os.name=a").fails("no fact 'os.release'");
    repo.run("eval $os[name] --dialect 7").fails("no fact 'os'");
}

#[test]
fn ruby_does_what_sites_ask_of_it() {
    let repo = Repo::new(&[("modules/m/types/role.pp", "type M::Role = Enum[b, a]")]);
    let cases = [
        (r"YAML.safe_load('!ruby/regexp /^a\/b/i', permitted_classes: [Regexp]) =~ 'A/B'", "0"),
        ("roles = []; @roles.each { |role| roles << role }; roles.join", "ab"),
        ("scope.findresource(nil, 'c')", "Class[C]"),
    ];
    for (ruby, expected) in cases {
        repo.write("modules/m/templates/t.erb", format!("<%= {ruby} %>"));
        let code = "class c {} include c $roles = M::Role template('m/t.erb')";
        assert_eq!(repo.run(&format!("eval `{code}`")).value(), expected);
    }
}

#[test]
fn older_dialects_have_stubs_and_data_too() {
    let repo = Repo::with_site("notify { [secret('a'), hiera('key')]: }");
    repo.write(
        "old/hiera.yaml",
        ":backends: [yaml]\n:yaml:\n  :datadir: /srv/data\n:hierarchy: [a]",
    );
    repo.write("fakes/a.yaml", "key: fake");
    repo.write("stubs/a.pp", r#"function secret($name) { "${name}!" }"#);
    let flags = "--stubs stubs --hiera-config old/hiera.yaml --map /srv/data=fakes";
    for dialect in ["4.5", "3.2"] {
        let run = repo.run(&format!("compile --node a {flags} --dialect {dialect}"));
        assert_eq!(run.notes(), ["a!", "fake"]);
    }
}
