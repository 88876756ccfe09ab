use bunraku_model::Name;
use bunraku_model::catalog::{Catalog, Kind, Resource, Tags};
use bunraku_model::mask::Mask;

use super::*;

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
        format!("{} {} {}", change.action.as_str(), change.reference(), names.join(","))
    };
    difference.changes.iter().map(line).collect()
}

#[test]
fn order_tags_and_the_form_of_relationships_are_no_change() {
    let before = catalog([
        resource("File[a]", &[("require", "File[b]".into()), ("tag", "x".into())]),
        resource("File[b]", &[("notify", list(&["Exec[x]", "Exec[y]"])), ("before", list(&[]))]),
    ]);
    let after = catalog([
        resource("File[b]", &[("notify", list(&["Exec[y]", "Exec[x]", "Exec[y]"]))]),
        resource("File[a]", &[("require", list(&["File[b]"]))]),
    ]);
    assert!(Comparison::default().compare(&before, &after).changes.is_empty());
}

#[test]
fn ignores_drop_resources_and_attributes() {
    let file =
        |owner: &str| resource("File[/a]", &[("owner", owner.into()), ("group", owner.into())]);
    let before = catalog([file("x"), resource("File[/tmp/a]", &[]), resource("User[x]", &[])]);
    let ignores = ["file[/tmp/*]", "File[*].owner"].map(|text| text.parse().unwrap());
    let comparison = Comparison { ignores: &ignores, ..Comparison::default() };
    let difference = comparison.compare(&before, &catalog([file("y")]));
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
    let difference = Comparison::default().compare(&side("hunter2"), &side("hunter22"));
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
fn nodes_with_the_same_changed_lines_form_one_group() {
    let mut tally = crate::report::ReportBuilder::default();
    for (node, port) in [("c", 1), ("b", 2), ("a", 2)] {
        let side = |port| {
            catalog([resource("File[a]", &[("content", format!("{node}\n{port}\n").into())])])
        };
        tally.add_difference(node, Comparison::default().compare(&side(0), &side(port)));
    }
    let groups = tally.finish().changes;
    assert_eq!(groups.iter().map(|group| group.nodes.join(" ")).collect::<Vec<_>>(), ["a b", "c"]);
    assert!(format!("{:?}", groups[0].item).contains(r#"(Same, "a")"#));
}
