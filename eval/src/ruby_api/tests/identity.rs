//! Ruby code that changes Puppet's values, or asks which objects they are.

use super::{compile, node, open, show};

/// Code and what Puppet 8.10 gives for it, between ` #=> `.
const CASES: &str = include_str!("identity.txt");

const FILES: &[(&str, &str)] = &[
    ("../../hiera.yaml", "version: 5\nhierarchy: [{name: c, path: common.yaml}]"),
    ("../../data/common.yaml", "list: &l [[1]]\nagain: *l\nword: abc"),
    (
        "lib/puppet/functions/rb.rb",
        "Puppet::Functions.create_function(:rb) do
           def rb(code, a = nil, b = nil) = eval(code)
         end",
    ),
];

#[test]
fn objects_are_shared_and_copied_as_in_puppet() {
    for line in CASES.lines().filter(|line| !line.starts_with('#')) {
        let (code, expected) = line.split_once(" #=> ").unwrap();
        let environment = open("", FILES);
        // The second run starts with tracking, and with whatever the first has left in the caches.
        for _ in 0..2 {
            let value = environment.evaluate(&node(), code).result;
            let shown = value.map_or_else(|error| error.to_string(), |value| value.inspect());
            assert_eq!(shown, expected, "{code}");
        }
    }
}

#[test]
fn a_change_that_cannot_be_followed_is_refused() {
    for code in [
        r#"$a = "a${role}" $b = $a rb('a << "!"', $a)"#,
        r#"$a = 'literal' rb('a << "!"', $a)"#,
        r#"$a = lookup(word) rb('a << "!"', $a) lookup(word)"#,
    ] {
        assert_eq!(open("", FILES).evaluate(&node(), code).result.unwrap_err().code, "unsupported");
    }
    let endless = open("", FILES).evaluate(&node(), "$a = [] rb('a[0] << a; 1', [$a])");
    assert_eq!(endless.result.unwrap_err().code, "limit");
}

#[test]
fn no_node_changes_what_others_share() {
    let manifest = "class c($p = [[0]]) { rb('a[0] << 1; b[0] << 2', $p, lookup(list)) }
        include c notify { n: message => [$c::p, lookup(list)] }";
    let environment = open(manifest, FILES);
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                for _ in 0..3 {
                    let catalog = environment.compile(&node()).result.unwrap();
                    let message = catalog.resource("Notify", "n").unwrap().parameter("message");
                    assert_eq!(message.unwrap().to_string(), "[[[0, 1]], [[1]]]");
                }
            });
        }
    });
}

#[test]
fn a_back_end_keeps_its_answers_and_its_options() {
    let config = "version: 5\nhierarchy: [{name: c, lookup_key: m::count, options: {seen: []}}]";
    let function = "Puppet::Functions.create_function(:'m::count') do
          def count(key, options, context)
            context.not_found if key == 'lookup_options'
            (options['seen'] << key).dup
          end
        end";
    let files =
        [("../../hiera.yaml", config), ("lib/puppet/functions/m/count.rb", function), FILES[2]];
    let code = "rb('a << 1', lookup(a)); [lookup(a), lookup(b)]";
    assert_eq!(show(code, &files), "[[a, 1], [a, b]]");
}

#[test]
fn a_binary_string_is_binary_only_where_it_stays_whole() {
    let manifest = r#"$b = rb('"abc ".b')
        notify { whole: message => $b; part: message => "${b}"; cut: message => $b.strip; same: message => 'abc ' }"#;
    let catalog = compile(manifest, FILES).unwrap();
    let is_text = |title| {
        catalog.resource("Notify", title).unwrap().parameter("message").unwrap().as_str().is_some()
    };
    assert_eq!(["whole", "part", "cut", "same"].map(is_text), [false, true, false, true]);
}
