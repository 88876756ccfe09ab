//! The work that nodes share is invisible.

use std::sync::Arc;
use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, SystemTime};

use bunraku_eval::host::{
    Command, Entry, Host, HostResult, Kind, Memory, Output, Response, Sandbox,
};
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options};
use bunraku_model::{Dialect, Result, Value};
use bunraku_primitives::random::Random;

use crate::json;

/// Ruby functions of the module `m`: the name, what comes before the function, and its body.
const FUNCTIONS: &[(&str, &str, &str)] = &[
    ("count", "", "@n = (@n || 0) + 1"),
    ("memo", "", "(@seen ||= {})[x] ||= @seen.size"),
    ("flag", "", "x ? (@last = x; @last + 1) : @last"),
    ("text_flag", "", "x ? @last = x.to_s : @last"),
    ("flag_first", "", "x ? (@last = x; call_function('m::flag_first')) : @last"),
    ("yielding", "", "block_given? ? (@big = x > 1; [yield(x), @big]) : @big"),
    ("with_block", "", "call_function('m::yielding', x) { |it| it + closure_scope['size'] }"),
    (
        "plain_block",
        "",
        "call_function('m::yielding', x) { |it| it * File.read('/env/modules/m/files/text').size }",
    ),
    ("builtin_block", "", "call_function('map', [x]) { |it| it + 1 }"),
    ("odd", "", "[[:undef], Hash.new(5), Hash.new { 6 }, [1].freeze, {}.compare_by_identity][x]"),
    ("lossy", "", "[{ undef: 1 }, ['é'.encode('ISO-8859-1')], [1.to_s], [/a/n]][x]"),
    (
        "encodings",
        "",
        "x[0].map { |it| [it.inspect, it.respond_to?(:encoding) && it.encoding.name] }",
    ),
    ("singleton", "", "def x.[](_) = 8; nil"),
    ("number", "", "Object.new.object_id + x.to_i"),
    (
        "family",
        "class Elder; KEPT = 1; WORDS = [+'a']; end",
        "case x
        when 0 then Class.new(Elder); nil
        when 1 then Elder.send(:remove_const, :KEPT) if Elder.const_defined?(:KEPT); nil
        when 2 then Elder::WORDS[0].freeze; nil
        else [x, Elder.subclasses.size, Elder.constants, Elder::WORDS[0].frozen?].inspect end",
    ),
    ("frozen_text", "", "[+'a', 'b'.freeze][x, 1]"),
    ("adorn", "", "x.default = 7; nil"),
    ("freeze", "", "x.freeze; nil"),
    (
        "probe",
        "",
        "it = x[0]; [it, it[0], it.is_a?(Hash) && it.compare_by_identity?, it.clone.frozen?].inspect",
    ),
    ("append", "", "(x[0] << '!').dup rescue 'frozen'"),
    ("class_count", "module Tally; @@n = 0; def self.up = @@n += 1; end", "Tally.up"),
    ("list", "LIST = []", "LIST << x if x; LIST.size"),
    ("closure", "n = 0; NEXT = -> { n += 1 }", "NEXT.()"),
    (
        "scanner",
        "require 'strscan'; SCAN = StringScanner.new('abcdefghijklmnop' * 9)",
        "SCAN.getch",
    ),
    ("once", "", "/#{x}/o.source"),
    ("constant", "ITEMS = [[1]]", "ITEMS"),
    ("set_global", "", "$level = x"),
    ("scratch", "", "$scratch = [x]; $scratch.size"),
    ("loaded_global", "$loaded = 1", "$loaded += x if x; $loaded"),
    (
        "nested",
        "module Nest; def self.run(x); def self.kind = 'inner' if x > 1; respond_to?(:kind); end; end",
        "Nest.run(x)",
    ),
    ("set_env", "", "ENV['LEVEL'] = x.to_s"),
    ("patch", "", "String.define_method(:shout) { upcase + x.to_s }; nil"),
    (
        "define",
        "",
        "x > 1 ? String.class_eval { def shout = 'big' } : String.class_eval { def shout = 'small' }; nil",
    ),
    ("extend", "", "scope = closure_scope; if x > 0 then def scope.own() = 5 end; nil"),
    ("own", "", "closure_scope.own rescue 0"),
    ("needs", "", "require 'helper'; HELP"),
    ("first", "", "x.first"),
    ("wrap", "", "{ 'in' => x, 'new' => [1] }"),
    ("yaml", "require 'yaml'", "x.to_yaml"),
    ("push", "", "x << 0; x.size"),
    ("seed", "", "srand(x); nil"),
    ("binary", "", "x.b"),
    ("encoding", "", "x.encoding.to_s"),
    ("secret", "", "x.unwrap.size"),
    ("read", "", "File.read('/env/modules/m/files/text') + x.to_s"),
    (
        "warn",
        "",
        "Puppet.deprecation_warning(\"old #{x}\", 'k'); Puppet.notice(x.to_s); Puppet.debug('d')",
    ),
    ("stack", "", "Puppet::Pops::PuppetStack.stacktrace.inspect"),
    ("fact", "", "Facter.value('size')"),
    ("strict", "", "Puppet[:strict] = x; nil"),
    ("outer", "", "[call_function('m::count'), call_function('lookup', 'by_size'), x]"),
    ("then", "", "call_function('include', x); [defined?(HELP), closure_scope['size']].inspect"),
    ("rescue", "", "begin; call_function('m::fussy', x); rescue => e; e.message; end"),
    ("fussy", "", "closure_scope['size'] > 1 ? raise('too big') : x"),
];

const FILES: &[(&str, &str)] = &[
    (
        "hiera.yaml",
        "{version: 5, hierarchy: [{name: own, lookup_key: m::backend, path: '%{role}.yaml'},
          {name: all, path: common.yaml}]}",
    ),
    ("data/a.yaml", "{by_size: 'a%{size}', list: [[1], 2], text: \"%{lookup('word')}\"}"),
    ("data/b.yaml", "{list: [3], word: bee}"),
    ("data/common.yaml", "{by_size: none, word: common, text: t, long: {list: [1, 2, 3, 4, 5, [6]]}, deep: {x: '%{local}', y: [1]}}"),
    (
        "modules/m/lib/puppet/functions/m/backend.rb",
        "require 'yaml'
         Puppet::Functions.create_function(:'m::backend') do
           def backend(key, options, context)
             return context.cached_value(key) if context.cache_has_key(key)
             return context.cached_entries.to_a.inspect if key == 'cached'
             data = context.cached_file_data(options['path']) { |text| YAML.safe_load(text) }
             context.not_found unless data.key?(key)
             context.cache(key, context.interpolate(data[key]))
           end
         end",
    ),
    (
        "modules/m/lib/puppet/parser/functions/declare.rb",
        "Puppet::Parser::Functions.newfunction(:declare) do |(title)|
           function_create_resources(['notify', { title => {} }]) unless findresource('notify', title)
           Puppet.warning(\"#{title} for #{lookupvar('role')}\")
         end",
    ),
    (
        "modules/m/lib/puppet/parser/functions/kept.rb",
        "n = 0
         Puppet::Parser::Functions.newfunction(:kept, type: :rvalue) { |(x)| x ? n += 1 : @last = @last.to_i + 1 }",
    ),
    ("modules/m/lib/helper.rb", "HELP = 7"),
    ("modules/m/files/text", "text"),
    ("modules/m/manifests/init.pp", "class m { if $size > 1 { m::needs() } }"),
    ("modules/m/templates/vars.erb", "<%= @role %> <%= @size if @role == 'a' %> <%= scope['nil'] %>"),
    ("modules/m/templates/state.erb", "<%= [$level, $scratch, defined?($scratch), $loaded, ENV['LEVEL'], defined?(HELP), 'a'.respond_to?(:shout) && 'a'.shout] %>"),
    ("modules/m/templates/outside.erb", "<%= [Time.now.to_i, rand(1000)] %>"),
    ("modules/m/templates/classes.erb", "<%= classes.inspect %>"),
];

/// What a node can do. `$role` and `$size` each have a few values.
const STEPS: &[&str] = &[
    "m::count()",
    "m::memo($size)",
    "m::memo($role)",
    "[m::flag(), m::flag($size), m::flag()]",
    "[m::text_flag($size), m::text_flag()]",
    "m::flag_first($size)",
    "[m::with_block(2), m::yielding()]",
    "m::plain_block($size)",
    "[m::plain_block(2), m::yielding(), m::plain_block(1), m::yielding()]",
    "m::builtin_block($size)",
    "[0, 1, 2, 3, 4].map |$kind| { m::probe([m::odd($kind), $trusted['certname']]) }",
    "m::probe([$role ? { 'a' => m::odd($size), default => [[undef], {}, {}][$size] }])",
    "m::append(m::frozen_text($size % 2))",
    "with({ 1 => 2 }) |$a| { if $role == 'a' { m::adorn($a) } m::probe([$a]) }",
    "with([$size]) |$a| { if $role == 'a' { m::freeze($a) } m::probe([$a]) }",
    "[0, 1, 2, 3].map |$kind| { m::encodings([m::lossy($kind), $trusted['certname']]) }",
    "with([$size]) |$a| { if $role == 'a' { m::singleton($a) } m::probe([$a]) }",
    "[m::number(0), m::number($trusted['certname'])]",
    "[m::family($size), m::family($trusted['certname'])]",
    "m::class_count()",
    "m::list($size)",
    "m::list()",
    "m::closure()",
    "m::scanner()",
    "m::once($role)",
    "m::once('fixed')",
    "m::yaml([m::constant(), m::constant()])",
    "m::set_global($size)",
    "m::scratch($size)",
    "m::loaded_global($size)",
    "m::loaded_global()",
    "[m::nested($size), m::nested(0)]",
    "m::set_env($role)",
    "m::patch($size)",
    "m::define($size)",
    "[m::extend($size), m::own()]",
    "m::needs()",
    "with([[$size]]) |$a| { m::yaml([$a[0], m::first($a)]) }",
    "with([$size]) |$a| { m::yaml([$a, m::wrap($a)]) }",
    "with([$size]) |$a| { m::yaml([$a, $role ? { 'a' => $a, default => [$size] }]) }",
    "with([[1]]) |$a| { [m::push(m::first($a)), $a] }",
    "[m::push(m::wrap(1)['new']), m::wrap(1)]",
    "with(lookup('long')) |$a| { [m::push($a['list'][5]), $a, lookup('long')] }",
    "with(m::wrap(1)) |$a| { [m::push($a['new']), $a, m::wrap(1)] }",
    "m::seed($size)",
    "m::encoding($role ? { 'a' => m::binary('x'), default => 'x' })",
    "m::secret(Sensitive($role))",
    "m::read($size)",
    "m::warn($role)",
    "m::stack()",
    "m::fact()",
    "m::strict(['off', 'warning'][$size % 2])",
    "m::outer(1)",
    "m::then('m')",
    "m::rescue(1)",
    "declare(\"r${size}\")",
    "declare('same')",
    "kept(true)",
    "kept(false)",
    "template('m/vars.erb')",
    "with($size) |$role| { template('m/vars.erb') }",
    "template('m/state.erb')",
    "template('m/outside.erb')",
    "template('m/classes.erb')",
    "[lookup('list'), lookup('text'), lookup('by_size')]",
    "lookup('cached')",
    "with($size) |$local| { lookup('deep.x') }",
    "if $size == 2 and $role == 'b' { m::fussy(1) }",
];

/// A host whose clock can be set, and which counts the reads of the module's file.
struct Watched {
    inner: Sandbox,
    seconds: AtomicU64,
    reads: AtomicU64,
}

impl Host for Watched {
    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        self.reads.fetch_add(path.ends_with("/text").into(), Relaxed);
        self.inner.read(path)
    }
    fn kind(&self, path: &str) -> HostResult<Kind> {
        self.inner.kind(path)
    }
    fn list(&self, path: &str) -> HostResult<Vec<Entry>> {
        self.inner.list(path)
    }
    fn now(&self) -> SystemTime {
        SystemTime::UNIX_EPOCH + Duration::from_secs(self.seconds.load(Relaxed))
    }
    fn seed(&self) -> u64 {
        self.seconds.load(Relaxed)
    }
    fn run(&self, command: Command<'_>) -> Result<Output> {
        self.inner.run(command)
    }
    fn resolve(&self, name: &str, record_type: &str) -> Result<Vec<String>> {
        self.inner.resolve(name, record_type)
    }
    fn request(&self, method: &str, url: &str) -> Result<Response> {
        self.inner.request(method, url)
    }
}

fn open(unshared: bool) -> (Environment, Arc<Watched>) {
    let cases = STEPS.iter().enumerate().map(|(index, code)| format!("{index}: {{ {code} }}\n"));
    let site = format!(
        "$steps.each |$at, $step| {{ notify {{ \"n${{at}}\": message => case $step {{ {} }} }} }}",
        String::from_iter(cases)
    );
    let files = Memory::new().with("/env/manifests/site.pp", site);
    FILES.iter().for_each(|(path, text)| files.write(&format!("/env/{path}"), *text));
    for (name, before, body) in FUNCTIONS {
        let signature = "optional_param 'Any', :x; optional_block_param";
        let method = format!("def run(x = nil)\n{body}\nend\ndispatch(:run) {{ {signature} }}");
        let code =
            format!("{before}\nPuppet::Functions.create_function(:'m::{name}') {{ {method} }}");
        files.write(&format!("/env/modules/m/lib/puppet/functions/m/{name}.rb"), code);
    }
    let host = Arc::new(Watched { inner: files.host(), seconds: 0.into(), reads: 0.into() });
    let options = Options { unshared, dialect: Dialect::V7, ..Options::new("/env") };
    (Environment::open(host.clone(), options).unwrap(), host)
}

fn node(name: usize, role: &str, size: usize, steps: &[usize]) -> Node {
    let number = |number: &usize| Value::Int(*number as i64);
    let steps = steps.iter().map(number).collect();
    let facts = [("role", role.into()), ("size", number(&size)), ("steps", steps)];
    let facts = facts.into_iter().map(|(name, value)| (name.into(), value));
    Node {
        facts: bunraku_model::value::Map::from_iter(facts).into(),
        ..Node::new(name.to_string())
    }
}

/// All that a caller can learn from a compile, at a time that is the node's own.
fn outcome((env, host): &(Environment, Arc<Watched>), node: &Node) -> String {
    host.seconds.store(node.name.parse().unwrap(), Relaxed);
    let mut outcome = env.compile(node);
    outcome.secrets.sort();
    let (catalog, reads) = (outcome.result.as_ref().map(json), outcome.reads.list());
    format!("{catalog:?}\n{:#?}\n{:?}\n{reads:#?}", outcome.messages, outcome.secrets)
}

#[test]
fn a_fleet_in_any_order_comes_out_as_if_nothing_were_shared() {
    let mut chance = Random::new(18);
    let mut pick = |count: usize| {
        let mut bytes = [0; 2];
        chance.fill(&mut bytes);
        usize::from(u16::from_le_bytes(bytes)) % count
    };
    // Nodes of one kind take their steps from a few, so that they often meet each other's work.
    let mut nodes = Vec::new();
    for main in (0..3).flat_map(|_| 0..STEPS.len()) {
        let own = [main, main, pick(STEPS.len()), pick(STEPS.len()), STEPS.len() - 7];
        for _ in 0..4 {
            let steps = Vec::from_iter((0..2 + pick(5)).map(|_| own[pick(own.len())]));
            nodes.push(node(nodes.len(), ["a", "b"][pick(2)], pick(3), &steps));
        }
    }
    let alone = open(true);
    let mut fleet = Vec::from_iter(nodes.iter().map(|node| (node, outcome(&alone, node))));
    let compiled = fleet.iter().filter(|(_, outcome)| outcome.starts_with("Ok")).count();
    assert!(compiled > nodes.len() * 9 / 10 && compiled < nodes.len(), "{compiled} compiled");
    for _ in 0..2 {
        (1..fleet.len()).for_each(|at| fleet.swap(at, pick(at + 1)));
        let shared = open(false);
        for (node, expected) in &fleet {
            assert_eq!(outcome(&shared, node), *expected, "{:?}", node.facts);
        }
    }
}

#[test]
fn a_call_with_the_same_inputs_runs_once_for_all_nodes() {
    for function in ["m::read", "m::plain_block"] {
        let reading = STEPS.iter().position(|step| step.starts_with(function)).unwrap();
        for (unshared, reads) in [(true, 12), (false, 2)] {
            let (env, host) = open(unshared);
            for number in 0..6 {
                env.compile(&node(number, "a", number % 2, &[reading, reading])).result.unwrap();
            }
            assert_eq!(host.reads.load(Relaxed), reads, "{function}");
        }
    }
}
