//! Collectors give the same answers with their indexes as without, and across a fleet.

use bunraku_eval::Exports;
use bunraku_eval::node::Node;

use crate::{compile, environment};

#[test]
fn many_collectors_find_what_few_do() {
    let code = "
        define late() { tag 'later' @notify { 'f': } }
        @notify {
          'a': message => 'One'; 'b': message => ['one', 'two']; 'c': message => 1.0;
          'd': tag => 'x'; 'e': ; 'g': ; 'h': message => 'other';
        }
        late { 'l': }
        Notify <| withpath == 'set' and title != 'a' |> { loglevel => 'debug' }
        Notify <| message == 'ONE' or message == 1 |>
        Notify <| tag == 'x' |> { withpath => 'set' }
        Notify <| tag == 'later' and title == 'F' |>
    ";
    let idle = "Notify <| title == 'none' |>\n".repeat(50);
    for code in [code.to_owned(), idle + code] {
        let catalog = compile(&code).result.unwrap();
        let notices = catalog.resources.iter().filter(|resource| &*resource.type_name == "Notify");
        assert_eq!(notices.map(|resource| &*resource.title).collect::<String>(), "abcdf");
        assert_eq!(
            catalog.resource("Notify", "d").unwrap().parameter("loglevel"),
            Some(&"debug".into())
        );
    }
}

#[test]
fn exported_resources_come_from_the_other_nodes() {
    let code = "
        @@host { $trusted['certname']: ip => '192.0.2.1', tag => $trusted['certname'][0] }
        Host <<| tag == 'w' |>> { comment => 'collected' }
    ";
    let env = environment(&[("manifests/site.pp", code)]);
    let mut exports = Exports::default();
    for name in ["w2", "db", "w1"] {
        exports.add(&env.compile_with(&Node::new(name), &Exports::default()).result.unwrap());
    }
    let hosts = |name: &str| {
        let catalog = env.compile_with(&Node::new(name), &exports).result.unwrap();
        let collected =
            catalog.resources.iter().filter(|resource| resource.parameter("comment").is_some());
        collected
            .map(|resource| (resource.title.to_string(), resource.exported))
            .collect::<Vec<_>>()
    };
    assert_eq!(hosts("db"), [("w1".into(), false), ("w2".into(), false)]);
    assert_eq!(hosts("w2"), [("w2".into(), true), ("w1".into(), false)]);
    assert!(env.compile(&Node::new("w2")).result.unwrap().resource("Host", "w2").is_none());
}
