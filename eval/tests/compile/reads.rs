//! A compile returns what it read.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use bunraku_eval::host::{Memory, Sandbox};
use bunraku_eval::node::Node;
use bunraku_eval::reads::{Read, changed_files, changes_on};
use bunraku_eval::{Environment, Options, Outcome};
use bunraku_model::catalog::Catalog;
use bunraku_primitives::random::Random;

use crate::json;

/// What a node can do. Each goes through another shared cache. `#` in a file is its version.
const USES: [&str; 20] = [
    "include a",
    "include a::inner",
    "b::thing { 'x': }",
    "notice(B::Thing)",
    "notice(a::twice(2))",
    "notice(a::ruby(3))",
    "notice(legacy())",
    "notice(5 =~ A::Small)",
    "notice([[4]] =~ A::Tree)",
    "notice([4] =~ A::Branch)",
    "notice(epp('a/t'))",
    "notice(template('a/t.erb'))",
    "notice(file('b/first', 'b/second'))",
    "notice(lookup('greeting', undef, undef, 'none'))",
    "notice(lookup('list', undef, 'unique', []))",
    "gadget { 'g': size2 => 1 }",
    "notice(defined('c'))",
    "notice(inline_template('<%= Dir.glob(\"/env/data/*\") %>'))",
    "notice(inline_template('<%= Time.now.to_i %>'))",
    "notice(inline_template('<%= rand(1000000) %>'))",
];

const FILES: [(&str, &str); 32] = [
    ("environment.conf", "modulepath = site#:modules"),
    ("manifests/more.pp", "$more = #"),
    (
        "hiera.yaml",
        "{version: 5, hierarchy: [{name: n#, path: '%{trusted.certname}.yaml'}, {name: g, glob: 'c*.yaml'}]}",
    ),
    ("data/common.yaml", "{greeting: hello#, list: [#], a::unused: #}"),
    ("data/cool.yaml", "{greeting: cool#, list: [1#]}"),
    ("data/n3.yaml", "{greeting: own#, a::port: #}"),
    ("site1/c/manifests/init.pp", "class c { }"),
    ("site2/b/manifests/thing.pp", "define b::thing { notify { 'site#': } }"),
    (
        "modules/a/metadata.json",
        r#"{"source":"","author":"","version":"v#.0","license":"","dependencies":[]}"#,
    ),
    ("modules/a/hiera.yaml", "{version: 5, hierarchy: [{name: m, path: m#.yaml}]}"),
    ("modules/a/data/m1.yaml", "a::port: #"),
    ("modules/a/data/m2.yaml", "a::port: 1#"),
    ("modules/a/manifests/init.pp", "class a (A::Small $port = #) { notify { \"a${port}\": } }"),
    (
        "modules/a/manifests/inner.pp",
        "class a::inner { notify { 'inner#': } } class a::inner::idle (A::Idle $x) { }",
    ),
    ("modules/a/types/idle.pp", "type A::Idle = Integer[#]"),
    ("modules/a/types/small.pp", "type A::Small = A::Limit"),
    ("modules/a/types/limit.pp", "type A::Limit = Integer[#, 20]"),
    ("modules/a/types/tree.pp", "type A::Tree = Variant[A::Branch, A::Leaf]"),
    ("modules/a/types/branch.pp", "type A::Branch = Array[A::Tree]"),
    ("modules/a/types/leaf.pp", "type A::Leaf = Integer[#]"),
    ("modules/a/functions/twice.pp", "function a::twice(A::Small $x) { $x * # }"),
    (
        "modules/a/lib/puppet/functions/a/ruby.rb",
        "require 'helper'; Puppet::Functions.create_function(:'a::ruby') { dispatch(:f) { param 'A::Leaf', :x }; def f(x) = x * # + HELP }",
    ),
    ("modules/a/lib/helper.rb", "HELP = 10#"),
    ("modules/b/lib/helper.rb", "HELP = 20#"),
    (
        "modules/a/lib/puppet/parser/functions/legacy.rb",
        "Puppet::Parser::Functions.newfunction(:legacy, type: :rvalue) { |_| # }",
    ),
    (
        "modules/b/lib/puppet/functions/legacy.rb",
        "Puppet::Functions.create_function(:legacy) { def legacy = -# }",
    ),
    ("modules/a/templates/t.epp", "epp #"),
    ("modules/a/templates/t.erb", "erb <%= # %>"),
    ("modules/b/manifests/thing.pp", "define b::thing (A::Leaf $n = 4) { notify { 'b#': } }"),
    ("modules/b/files/first", "first #"),
    ("modules/b/files/second", "second #"),
    (
        "modules/b/lib/puppet/type/gadget.rb",
        "Puppet::Type.newtype(:gadget) { newparam(:name); newparam(:size#) }",
    ),
];

/// Each file, and the moment.
const EDITABLE: usize = FILES.len() + 1;

fn pick(chance: &mut Random, count: usize) -> usize {
    let mut byte = [0];
    chance.fill(&mut byte);
    usize::from(byte[0]) % count
}

/// The version of each file that exists, and of the clock and chance.
#[derive(Clone, Debug)]
struct World {
    versions: BTreeMap<usize, usize>,
    moment: u64,
}

impl World {
    fn whole() -> World {
        World { versions: (0..FILES.len()).map(|file| (file, 2)).collect(), moment: 0 }
    }

    fn edit(&mut self, what: usize, chance: &mut Random) {
        match (what, pick(chance, 8)) {
            (file, _) if file >= FILES.len() => self.moment += 1,
            (file, 0 | 2) => drop(self.versions.remove(&file)),
            (file, version) => drop(self.versions.insert(file, version)),
        }
    }

    fn host(&self) -> Arc<Sandbox> {
        // Two nodes do each thing, so that one of them finds the work done.
        let node = |(index, code)| format!("node n{index}, m{index} {{ {code} }}\n");
        let site: String = USES.iter().enumerate().map(node).collect();
        let files = Memory::new().with("/env/manifests/site.pp", site);
        for (&file, version) in &self.versions {
            let (path, text) = FILES[file];
            files.write(&format!("/env/{path}"), text.replace('#', &version.to_string()));
        }
        let mut host = files.host();
        host.freeze(SystemTime::UNIX_EPOCH + Duration::from_secs(self.moment), self.moment);
        Arc::new(host)
    }

    fn open(&self) -> Environment {
        Environment::open(self.host(), Options::new("/env")).unwrap()
    }
}

fn nodes() -> Vec<Node> {
    let named = |letter| (0..USES.len()).map(move |index| Node::new(format!("{letter}{index}")));
    named('n').chain(named('m')).collect()
}

fn shown(outcome: &Outcome<Catalog>) -> String {
    format!("{:?} {:?}", outcome.result.as_ref().map(json), outcome.messages)
}

#[test]
fn if_no_recorded_read_changes_the_outcome_does_not() {
    let (mut chance, nodes) = (Random::new(14), nodes());
    let (mut spared, mut reached) = (0, 0);
    for round in 0..4 {
        let mut world = World::whole();
        (0..round).for_each(|_| world.edit(pick(&mut chance, EDITABLE), &mut chance));
        let env = world.open();
        let before: Vec<_> = nodes.iter().map(|node| env.compile(node)).collect();
        for what in (round % 2..EDITABLE).step_by(2) {
            let mut edited = world.clone();
            edited.edit(what, &mut chance);
            let (host, after) = (edited.host(), edited.open());
            let changes = changes_on(&*host);
            for (node, before) in nodes.iter().zip(&before).skip(USES.len()) {
                if changes.reach(&before.reads) {
                    reached += 1;
                } else {
                    spared += 1;
                    assert_eq!(shown(before), shown(&after.compile(node)), "{world:?} {edited:?}");
                }
            }
        }
    }
    assert!(spared > 800 && reached > 100, "{spared} spared, {reached} reached");
}

#[test]
fn a_record_does_not_depend_on_who_filled_the_caches() {
    let (world, nodes) = (World::whole(), nodes());
    let (forwards, backwards) = (world.open(), world.open());
    let nodes = &nodes[..USES.len()];
    let mut lists: Vec<_> = nodes.iter().map(|node| forwards.compile(node).reads.list()).collect();
    for node in nodes.iter().rev() {
        let alone = world.open().compile_reading_ahead(node).reads.list();
        assert_eq!(alone, backwards.compile(node).reads.list(), "{}", node.name);
        assert_eq!(Some(alone), lists.pop(), "{}", node.name);
    }
}

#[test]
fn a_record_has_absent_files_keys_and_the_entries_that_gave_values() {
    let reads = World::whole().open().compile(&Node::new("n13")).reads;
    let mut lines: Vec<_> = reads.list().iter().map(|read| format!("{read:?}")).collect();
    lines.retain(|line| !line.contains("/env/manifests"));
    insta::assert_snapshot!(lines.join("\n"), @r#"
    File("/env/data/common.yaml")
    File("/env/data/cool.yaml")
    File("/env/environment.conf")
    File("/env/hiera.yaml")
    Kind("/env/data/common.yaml")
    Kind("/env/data/cool.yaml")
    Kind("/env/data/n13.yaml")
    Kind("/env/hiera.yaml")
    List("/env/data")
    List("/env/modules")
    List("/env/site2")
    Key("greeting")
    Entry { file: "/env/data/common.yaml", key: "greeting" }
    Data("/env/data/common.yaml")
    Data("/env/data/cool.yaml")
    Function("lookup")
    Function("notice")
    Function("yaml_data")
    "#);
}

#[test]
fn the_clock_and_chance_are_no_change_of_files() {
    let env = World::whole().open();
    let later = World { moment: 1, ..World::whole() }.host();
    for (name, read) in [("n18", Read::Clock), ("n19", Read::Chance)] {
        let reads = env.compile(&Node::new(name)).reads;
        assert!(reads.list().contains(&read));
        assert!(changes_on(&*later).reach(&reads) && !changed_files(&*later).reach(&reads));
    }
}
