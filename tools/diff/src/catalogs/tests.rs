use bunraku_model::Value;
use bunraku_model::catalog::{Catalog, Kind, Resource, Tags};
use bunraku_model::mask::Mask;

use super::*;
use crate::report::{Edit, Keyed, NodeFindings, ReportBuilder};
use crate::{Format, Report};

fn resource(reference: &str, parameters: &[(&str, Value)]) -> Resource {
    let (type_name, title) = reference.trim_end_matches(']').split_once('[').unwrap();
    Resource {
        type_name: Name::new(type_name),
        title: title.into(),
        tags: Tags::default(),
        file: None,
        line: None,
        exported: false,
        kind: Kind::CompilableType,
        parameters: parameters
            .iter()
            .map(|(name, value)| (Name::new(name), value.clone()))
            .collect(),
        sensitive_parameters: Vec::new(),
    }
}

fn catalog<const N: usize>(resources: [Resource; N]) -> Catalog {
    Catalog { resources: resources.into(), ..Catalog::default() }
}

fn list(items: &[&str]) -> Value {
    items.iter().map(|item| Value::from(*item)).collect()
}

fn summary(difference: &Difference) -> Vec<String> {
    let line = |change: &Change| {
        let names: Vec<_> = change.attributes.iter().map(|attribute| &*attribute.name).collect();
        format!("{} {} {}", change.action.as_str(), change.resource, names.join(","))
    };
    difference.changes.iter().map(line).collect()
}

#[test]
fn the_form_of_relationships_and_tags_is_no_change() {
    let before = catalog([
        resource("File[a]", &[("require", "File[b]".into()), ("tag", list(&["x", "y"]))]),
        resource("File[b]", &[("notify", list(&["Exec[x]", "Exec[y]"])), ("before", list(&[]))]),
    ]);
    let after = catalog([
        resource("File[a]", &[("tag", list(&["y", "x"])), ("require", list(&["File[b]"]))]),
        resource("File[b]", &[("notify", list(&["Exec[y]", "Exec[x]", "Exec[y]"]))]),
    ]);
    assert!(compare_catalogs(&before, &after, &[]).is_empty());
}

#[test]
fn the_order_of_a_hash_is_a_change_and_the_address_of_an_object_is_none() {
    let differs = |old: Value, new: Value| {
        let side = |value| catalog([resource("Notify[a]", &[("message", value)])]);
        !compare_catalogs(&side(old), &side(new), &[]).is_empty()
    };
    let hash =
        |keys: [&str; 2]| keys.map(|key| (Value::from(key), Value::Int(1))).into_iter().collect();
    assert!(differs(hash(["a", "b"]), hash(["b", "a"])));
    let text = |lead: &str, digit: u8| Value::from(format!("x {lead}:0x00007f000000002{digit}> y"));
    assert!(!differs(text("#<A::B", 0), text("#<A::B", 8)));
    assert!(differs(text("#<A::B", 0), text("#<A::C", 0)));
    assert!(differs(text("mask", 0), text("mask", 8)));
}

#[test]
fn the_fewest_moves_explain_a_new_order() {
    let side = |names: [&str; 5]| catalog(names.map(|it| resource(&format!("Notify[{it}]"), &[])));
    let difference =
        compare_catalogs(&side(["a", "b", "c", "d", "e"]), &side(["b", "c", "d", "a", "f"]), &[]);
    assert_eq!(difference.ordering[0].order, ["Notify[a] now comes after Notify[d]"]);
}

#[test]
fn ignores_drop_resources_and_attributes() {
    let file =
        |owner: &str| resource("File[/a]", &[("owner", owner.into()), ("group", owner.into())]);
    let before = catalog([file("x"), resource("File[/tmp/a]", &[]), resource("User[x]", &[])]);
    let ignores = ["file[/tmp/*]", "File[*].owner"].map(|text| text.parse().unwrap());
    let difference = compare_catalogs(&before, &catalog([file("y")]), &ignores);
    assert_eq!(difference.ignored.join(" "), "File[*].owner file[/tmp/*]");
    assert_eq!(summary(&difference), ["changed File[/a] group", "removed User[x] "]);
    assert!("File".parse::<Ignore>().is_err());
}

#[test]
fn sensitive_values_are_hidden_wherever_they_went() {
    let side = |secret: &str| {
        let nested = Value::from(vec![Value::from(secret).into_sensitive(), secret.len().into()]);
        catalog([
            resource("Class[Db]", &[("users", nested)]),
            resource("File[a]", &[("content", format!("user=x\npassword={secret}\n").into())]),
            resource(&format!("Exec[login {secret}]"), &[]),
        ])
    };
    let difference = compare_catalogs(&side("hunter2"), &side("hunter22"), &[]);
    let shown = format!("{difference:?}");
    assert!(!shown.contains("hunter") && shown.contains("password=[masked]"), "{shown}");
    assert_eq!(difference.changes.len(), 4);
}

#[test]
fn a_mask_keeps_lines_and_covers_parts_of_long_secrets() {
    let mut mask = Mask::default();
    ["first line of key\nsecond line of key\n", "ab", "q\"uote"].iter().for_each(|s| mask.add(s));
    assert_eq!(mask.apply("<first line of key\nsecond line of key>"), "<[masked]\n[masked]>");
    assert_eq!(mask.apply("  second line of key"), "  [masked]");
    assert_eq!(mask.apply(r#"ab cab "q\"uote""#), r#"[masked] cab "[masked]""#);
    assert_eq!(mask.apply_to_message("got 'first line of k...'"), "got '[masked]...'");
}

#[test]
fn a_secret_that_reaches_beyond_a_hunk_is_masked_in_it() {
    let secret: String = (0..40).map(|number| format!("k{number}\n")).collect();
    let padding = "padding\n".repeat(1000);
    let side = |last| format!("{padding}{secret}{last}\n{padding}");
    let mut mask = Mask::default();
    mask.add(&secret);
    let shown = String::from(Edit::new([side("old"), side("new")]).show(&mask));
    assert!(shown.contains(" [masked]\n-old\n+new\n") && !shown.contains(" k"), "{shown}");
}

/// The report on some nodes, whose `File[a]` has the content that `content` gives for each side.
fn report(nodes: &[&str], content: impl Fn(&str, u8) -> String) -> Report {
    let mut builder = ReportBuilder::default();
    for node in nodes {
        let side =
            |side| catalog([resource("File[a]", &[("content", content(node, side).into())])]);
        let changes = compare_catalogs(&side(0), &side(1), &[]).changes.into_iter().map(Keyed::new);
        builder.add(node, NodeFindings { changes: changes.collect(), ..NodeFindings::default() });
    }
    builder.finish()
}

fn groups(report: &Report) -> Vec<String> {
    report.changes.iter().map(|group| group.nodes.join(" ")).collect()
}

#[test]
fn nodes_with_the_same_changed_lines_form_one_group() {
    let found = report(&["c", "b", "a"], |node, side| {
        format!("{node}\n{}\n", side * (1 + u8::from(node != "c")))
    });
    assert_eq!(groups(&found), ["a b", "c"]);
    assert_eq!(found.changes[0].sample.as_deref(), Some("a"));
    assert!(found.render(Format::Json).contains(r"\n a\n-0\n+2\n"));
}

#[test]
fn own_names_part_no_nodes() {
    let nodes = ["db1.example.com", "web1.example.com", "web2.example.com"];
    let own = |node: &str, side| format!("{side} {node} {}\n", node.split('.').next().unwrap());
    let found = report(&nodes, own);
    assert_eq!(groups(&found), [nodes.join(" ")]);
    assert!(found.render(Format::Json).contains(r"+1 <node> <host>\n"));
    assert_eq!(groups(&report(&nodes, |_, side| own(nodes[1], side))), [nodes.join(" ")]);

    let read_back = |part: Report| serde_json::from_str(&part.render(Format::Json)).unwrap();
    let parts = [&nodes[..1], &nodes[1..]].map(|nodes| read_back(report(nodes, own)));
    assert_eq!(
        Report::merge(parts.into()).unwrap().render(Format::Json),
        found.render(Format::Json)
    );
}
