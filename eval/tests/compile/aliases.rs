//! Type aliases in the manifests of classes, which a compile knows once it has loaded those.

use bunraku_eval::node::Node;

use crate::environment;

const MODULES: [(&str, &str); 5] = [
    ("modules/m/manifests/disks.pp", "type Size = Integer[1] class m::disks(Size $size = 3) { }"),
    ("modules/text/manifests/init.pp", "type Size = String class text { }"),
    ("modules/n/manifests/init.pp", "class n(N::Sizes $sizes = [2]) { }"),
    ("modules/n/types/sizes.pp", "type N::Sizes = Array[Size]"),
    ("modules/q/manifests/init.pp", "class q(Q::Late $x = 1) { } type Q::Late = Integer"),
];

fn errors(code: &str, nodes: &[&str]) -> Vec<&'static str> {
    let env = environment(&[&MODULES[..], &[("manifests/site.pp", code)]].concat());
    let error = |node| env.compile(&Node::new(node)).result.err();
    nodes.iter().map(|node| error(*node).map_or("none", |error| error.code.as_str())).collect()
}

#[test]
fn an_alias_is_known_once_its_manifest_is_loaded() {
    for (code, error) in [
        ("include m::disks assert_type(Size, 3) assert_type('Size', 3)", "none"),
        ("include m::disks include n", "none"),
        ("assert_type(Size, 3) include m::disks", "unknown-resource-type"),
        ("include q", "unknown-resource-type"),
        ("type Size = String include m::disks", "duplicate-definition"),
        ("include m::disks include text", "unsupported"),
    ] {
        assert_eq!(errors(code, &["node"]), [error], "{code}");
    }
}

#[test]
fn what_one_node_has_loaded_means_nothing_to_the_next() {
    let code = "node disks { include m::disks include n } node words { include text include n }
        node default { include n }";
    let wrong = "type-mismatch";
    assert_eq!(
        errors(code, &["other", "disks", "words", "other", "disks"]),
        [wrong, "none", wrong, wrong, "none"]
    );
}
