//! A long-lived environment follows its files.

use std::sync::Arc;
use std::time::Duration;

use bunraku_eval::host::Memory;
use bunraku_eval::node::Node;
use bunraku_eval::{Options, Reloading};

fn site() -> (Memory, Reloading) {
    let files = Memory::new()
        .with("/env/manifests/a.pp", "include m")
        .with(
            "/env/modules/m/manifests/init.pp",
            "class m (M::Word $word = 'one') { notice($word) }",
        )
        .with("/env/modules/m/types/word.pp", "type M::Word = String");
    let env = Reloading::new(Arc::new(files.host()), Options::new("/env"));
    (files, env)
}

/// The notices of a compile, or the code of its error.
fn said(env: &Reloading) -> String {
    let outcome = env.current().unwrap().compile(&Node::new("node"));
    match outcome.result {
        Ok(_) => outcome
            .messages
            .iter()
            .map(|notice| notice.message.as_str())
            .collect::<Vec<_>>()
            .join(" "),
        Err(error) => error.code.to_string(),
    }
}

#[test]
fn changed_new_and_deleted_files_are_noticed_and_only_they_are_parsed() {
    let (files, env) = site();
    let env = env.with_interval(Duration::ZERO);
    assert_eq!((said(&env).as_str(), env.parse_count()), ("one", 3));
    assert!(!env.refresh());

    files.write("/env/manifests/b.pp", "notice('new')");
    assert_eq!((said(&env).as_str(), env.parse_count()), ("one new", 4));

    files.write("/env/modules/m/types/word.pp", "type M::Word = Integer");
    assert_eq!((said(&env).as_str(), env.parse_count()), ("type-mismatch", 5));

    files.write("/env/hiera.yaml", "version: 5");
    files.write("/env/data/common.yaml", "m::word: 2");
    files.remove("/env/manifests/b.pp");
    assert_eq!((said(&env).as_str(), env.parse_count()), ("2", 5));
}

#[test]
fn a_missing_or_broken_file_is_tried_again_once_it_changes() {
    let (files, env) = site();
    let env = env.with_interval(Duration::ZERO);
    files.write("/env/manifests/a.pp", "include other");
    assert_eq!(said(&env), "unknown-class");
    files.write("/env/modules/other/manifests/init.pp", "class other {");
    assert_eq!(said(&env), "syntax");
    files.write("/env/modules/other/manifests/init.pp", "class other { notice('mended') }");
    assert_eq!(said(&env), "mended");
}

#[test]
fn files_are_not_checked_within_the_interval() {
    let (files, env) = site();
    let env = env.with_interval(Duration::MAX);
    assert_eq!(said(&env), "one");
    files.write("/env/manifests/a.pp", "notice('two')");
    assert_eq!(said(&env), "one");
    assert!(env.refresh());
    assert_eq!(said(&env), "two");
}

#[test]
fn ruby_is_parsed_again_only_if_it_changes() {
    let (files, env) = site();
    let env = env.with_interval(Duration::ZERO);
    let function = "Puppet::Functions.create_function(:f) { def f = 'ruby' }";
    files.write("/env/modules/m/lib/puppet/functions/f.rb", function);
    files.write("/env/modules/m/templates/t.erb", "<%= 1 %>");
    files.write("/env/manifests/a.pp", "notice(f(), template('m/t.erb'))");
    assert_eq!((said(&env).as_str(), env.parse_count()), ("ruby 1", 3));

    files.write("/env/modules/m/templates/t.erb", "<%= 2 %>");
    assert_eq!((said(&env).as_str(), env.parse_count()), ("ruby 2", 4));
}
