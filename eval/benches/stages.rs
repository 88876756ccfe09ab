//! Times each stage on generated inputs. Each runs at two sizes, ten times apart, so that cost
//! which grows faster than the work shows too.

use std::hint::black_box;
use std::sync::Arc;

use bunraku_eval::host::{Host, Memory};
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options};
use bunraku_model::lower::lower;
use bunraku_model::validate::{SourceKind, check};
use bunraku_model::{Dialect, Source};
use divan::Bencher;
use divan::counter::BytesCount;

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

const SIZES: [usize; 2] = [100, 1_000];

fn main() {
    divan::main();
}

/// A class in the style of public modules.
fn class(n: usize) -> String {
    format!(
        r#"# Manages service {n}.
class site::c{n} (
  Enum['present', 'absent'] $ensure  = 'present',
  Integer[1, 65535]         $port    = 80,
  Hash[String, String]      $options = {{ 'a' => '1', 'b' => '2' }},
) {{
  $folder = $trusted['certname'] ? {{ /^web/ => '/srv/{n}', default => '/etc/{n}' }}
  package {{ 'p{n}': ensure => $ensure }}
  -> file {{ "${{folder}}/main.conf": content => template('site/main.erb'), mode => '0644' }}
  ~> service {{ 's{n}': ensure => running }}
  $options.each |$key, $value| {{
    site::option {{ "{n}-${{site::shout($key)}}": folder => $folder, value => $value }}
  }}
}}
"#
    )
}

fn manifest(classes: usize) -> String {
    (0..classes).map(class).collect()
}

/// A site with `classes` classes of seven resources each, Hiera data, templates and a Ruby
/// function.
fn site(classes: usize, main: &str) -> Arc<dyn Host> {
    let data: String = (0..classes).map(|n| format!("site::c{n}::port: {}\n", 1024 + n)).collect();
    let files = Memory::new()
        .with("/env/manifests/site.pp", main.replace("COUNT", &classes.to_string()))
        .with("/env/hiera.yaml", "version: 5")
        .with("/env/data/common.yaml", data)
        .with(
            "/env/modules/site/templates/main.erb",
            "port <%= @port %>\n<% @options.sort.each do |k, v| -%>\n\
             <%= k %>=<%= v %>\n<% end -%>\n",
        )
        .with(
            "/env/modules/site/templates/option.epp",
            "<%- | String $value | -%>\nvalue <%= $value %>\n",
        )
        .with(
            "/env/modules/site/manifests/option.pp",
            "define site::option (String $folder, String $value) {
                file { \"${folder}/${title}\":
                    content => epp('site/option', value => $value) } }",
        )
        .with(
            "/env/modules/site/lib/puppet/functions/site/shout.rb",
            "Puppet::Functions.create_function(:'site::shout') do
                def shout(text) = text.upcase
            end",
        );
    Arc::new(
        (0..classes)
            .fold(files, |files, n| {
                files.with(&format!("/env/modules/site/manifests/c{n}.pp"), class(n))
            })
            .host(),
    )
}

const INCLUDE_ALL: &str = r#"COUNT.each |$n| { include "site::c${n}" }"#;

fn open(host: Arc<dyn Host>) -> Environment {
    Environment::open(host, Options::new("/env")).expect("the environment opens")
}

fn compile(env: &Environment) -> bunraku_model::catalog::Catalog {
    env.compile(&Node::new("web1")).result.expect("the site compiles")
}

fn bench_text<T>(bencher: Bencher, classes: usize, stage: impl Fn(&Arc<Source>) -> T + Sync) {
    let source = Source::inline(manifest(classes));
    bencher.counter(BytesCount::of_str(source.text())).bench(|| stage(black_box(&source)));
}

fn bench_warm(bencher: Bencher, size: usize, main: &str) {
    let env = open(site(size, main));
    compile(&env);
    bencher.bench(|| compile(&env));
}

#[divan::bench(args = SIZES)]
fn lex(bencher: Bencher, classes: usize) {
    bench_text(bencher, classes, |source| bunraku_lexer::lex(source.text(), Default::default()));
}

#[divan::bench(args = SIZES)]
fn parse(bencher: Bencher, classes: usize) {
    bench_text(bencher, classes, |source| bunraku_syntax::parse(source.text(), Dialect::V8));
}

#[divan::bench(args = SIZES)]
fn parse_and_validate(bencher: Bencher, classes: usize) {
    bench_text(bencher, classes, |source| check(source, SourceKind::Manifest, Dialect::V8));
}

#[divan::bench(args = SIZES)]
fn lowering(bencher: Bencher, classes: usize) {
    let tree = Arc::new(bunraku_syntax::parse(&manifest(classes), Dialect::V8).tree);
    bench_text(bencher, classes, |source| lower(source, &tree, None, Dialect::V8));
}

#[divan::bench(args = SIZES, max_time = 2)]
fn compile_cold(bencher: Bencher, classes: usize) {
    let host = site(classes, INCLUDE_ALL);
    bencher.bench(|| compile(&open(Arc::clone(&host))));
}

#[divan::bench(args = SIZES, max_time = 2)]
fn compile_warm(bencher: Bencher, classes: usize) {
    bench_warm(bencher, classes, INCLUDE_ALL);
}

#[divan::bench(args = SIZES)]
fn write_json(bencher: Bencher, classes: usize) {
    let catalog = compile(&open(site(classes, INCLUDE_ALL)));
    bencher.with_inputs(Vec::new).bench_refs(|out| catalog.write_json(out));
}

#[divan::bench(args = SIZES)]
fn hiera(bencher: Bencher, keys: usize) {
    bench_warm(bencher, keys, r#"COUNT.each |$n| { lookup("site::c${n}::port") }"#);
}

#[divan::bench(args = SIZES)]
fn collectors(bencher: Bencher, count: usize) {
    bench_warm(
        bencher,
        count,
        r#"COUNT.each |$n| { @notify { "n${n}": tag => "t${n}" } Notify <| tag == "t${n}" |> { message => 'x' } }"#,
    );
}

#[divan::bench(args = SIZES)]
fn reduce(bencher: Bencher, count: usize) {
    bench_warm(bencher, count, r#"COUNT.reduce({}) |$all, $n| { $all + { "k${n}" => [$n] } }"#);
}

#[divan::bench(args = SIZES)]
fn ruby(bencher: Bencher, count: usize) {
    bench_warm(
        bencher,
        count,
        r##"COUNT.each |$n| { inline_template('<%= (1..9).map { |i| "#{i}:#{@n}" }.join(",") %>').site::shout }"##,
    );
}
