//! The words that Ruby code and specs see are those of Puppet 8.

use std::sync::Arc;

use bunraku_eval::host::Memory;
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options};

/// The table has a line of code, then Puppet's message without its place.
#[test]
fn errors_have_puppets_words() {
    let host = Memory::new().with("/site/manifests/site.pp", "fail('not this one')").host();
    let environment = Environment::open(Arc::new(host), Options::new("/site")).unwrap();
    let lines: Vec<_> = include_str!("wording.txt").lines().collect();
    let wrong = lines.chunks(2).filter_map(|case| {
        let node = Node { manifest: Some(case[0].to_owned()), ..Node::new("n") };
        let message = environment.compile(&node).result.unwrap_err().original_message();
        let message =
            message.replace("Evaluation Error: Error while evaluating ", "… ").replace('\n', "\\n");
        let rest = message.strip_prefix(&case[1][2..]);
        rest.is_none_or(|rest| !rest.is_empty() && !rest.starts_with(" (line: "))
            .then(|| format!("{}\n{}\n  {message}\n", case[0], case[1]))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}
