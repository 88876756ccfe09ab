//! Nodes share an environment, but nothing that one does reaches another.

use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Manifest, Options};

use crate::{compile, environment, json};

const FILES: &[(&str, &str)] = &[
    (
        "manifests/site.pp",
        "
        if $trusted['certname'] == 'a' { include m }
        notify { 'n': message => [m::count(), m::count(), lookup('list'), template('m/t.erb')] }
    ",
    ),
    ("hiera.yaml", "version: 5"),
    ("data/common.yaml", "list: [1]"),
    (
        "modules/m/manifests/init.pp",
        "class m { inline_template('<% class ::String; def seen = 1; end; $flag = 1 %>') }",
    ),
    (
        "modules/m/templates/t.erb",
        "<%= [$flag, ''.respond_to?(:seen), scope.call_function('lookup', ['list']).dup << 2] %>",
    ),
    (
        "modules/m/lib/puppet/functions/m/count.rb",
        "Puppet::Functions.create_function(:'m::count') { def count = (@n = (@n || 0) + 1) }",
    ),
];

#[test]
fn a_catalog_does_not_depend_on_earlier_nodes_or_on_threads() {
    let of = |env: &Environment, name: &str| json(&env.compile(&Node::new(name)).result.unwrap());
    let alone = ["a", "b"].map(|name| of(&environment(FILES), name));
    assert!(alone[0].contains(r#"[1,2,[1],"[1, true, [1, 2]]"]"#), "{}", alone[0]);
    assert!(alone[1].contains(r#"[1,2,[1],"[nil, false, [1, 2]]"]"#), "{}", alone[1]);

    let read_ahead = environment(FILES).compile_reading_ahead(&Node::new("a"));
    assert_eq!(json(&read_ahead.result.unwrap()), alone[0]);

    let shared = environment(FILES);
    std::thread::scope(|threads| {
        for _ in 0..4 {
            threads.spawn(|| {
                (0..5).for_each(|_| assert_eq!(["a", "b"].map(|name| of(&shared, name)), alone))
            });
        }
    });
}

#[test]
fn merging_files_equals_one_file_with_their_text() {
    let pieces = [
        "$a = 1",
        "",
        "notify { \"n${a}\": }",
        "class c { notify { 'c': } }",
        "# nothing",
        "include c",
        "File { mode => '1' }",
        "file { '/f': }",
    ];
    let contents = |catalog: bunraku_model::catalog::Catalog| {
        catalog
            .resources
            .into_iter()
            .map(|resource| (resource.to_string(), resource.parameters))
            .collect::<Vec<_>>()
    };
    let whole = contents(compile(&pieces.join("\n")).result.unwrap());
    // Each bit says whether a new file starts before that piece.
    for cuts in 0..1u32 << pieces.len() {
        let mut files = vec![("manifests/0.pp".to_owned(), String::new())];
        for (index, piece) in pieces.iter().enumerate() {
            if cuts >> index & 1 == 1 {
                files.push((format!("manifests/{}.pp", index + 1), String::new()));
            }
            files.last_mut().unwrap().1 += &format!("{piece}\n");
        }
        let files: Vec<_> =
            files.iter().map(|(path, text)| (path.as_str(), text.as_str())).collect();
        assert_eq!(
            contents(environment(&files).compile(&Node::new("node")).result.unwrap()),
            whole
        );
    }
}

#[test]
fn code_and_a_path_start_a_compile_alike() {
    let code = "notify { 'hello': }";
    let host =
        std::sync::Arc::new(bunraku_eval::host::Memory::new().with("/env/other.pp", code).host());
    for manifest in [Manifest::Code(code.into()), Manifest::Path("/env/other.pp".into())] {
        let env = Environment::open(
            host.clone(),
            Options { manifest: Some(manifest), ..Options::new("/env") },
        )
        .unwrap();
        assert_eq!(
            env.compile(&Node::new("node"))
                .result
                .unwrap()
                .resource("Notify", "hello")
                .unwrap()
                .line,
            Some(1)
        );
    }
}
