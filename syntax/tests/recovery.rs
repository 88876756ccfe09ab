//! What is left of the tree after an error.

use bunraku_syntax::tree::{Attribute, Expr, ExprKind, Parameter};
use bunraku_syntax::visit::{Visitor, walk_expr};
use bunraku_syntax::{Dialect, SourceKind, parse, parse_as, parse_written};

/// The classes, parameters, attributes and calls of a tree, with braces around each class's.
#[derive(Default)]
struct Parts(Vec<String>);

impl<'t> Visitor<'t> for Parts {
    fn expr(&mut self, expr: &'t Expr) {
        match &expr.kind {
            ExprKind::Class(class) => {
                self.0.push(format!("{}{{", class.name.text));
                walk_expr(self, expr);
                self.0.push("}".to_owned());
            }
            ExprKind::Name(name) => self.0.push(name.to_string()),
            _ => walk_expr(self, expr),
        }
    }

    fn parameter(&mut self, parameter: &'t Parameter) {
        self.0.push(format!("${}", parameter.name.text));
    }

    fn attribute(&mut self, attribute: &'t Attribute) {
        self.0.push(format!("{}=>", attribute.name.text));
    }
}

#[track_caller]
fn assert_one_error_leaves(text: &str, expected: &str) {
    let parsed = parse(text, Dialect::V8);
    let mut parts = Parts::default();
    parts.tree(&parsed.tree);
    assert_eq!(parts.0.join(" "), expected, "{text}");
    assert_eq!(parsed.errors.len(), 1, "{text}\n{:#?}", parsed.errors);
}

#[test]
fn a_faulty_parameter_costs_only_itself() {
    let halves = ["Opt", "Optional[String $b,", "String,", "$b = ,", "b = { 1 => 2 },", "$b = f(,"];
    for half in halves.into_iter().chain(["$b = \"${1 2}\",", "$b = [1, 2,", ","]) {
        let text = format!("class x (\n  $a,\n  {half}\n  Any $c,\n) {{\n  f()\n}}\ng()\n");
        let kept = if half.ends_with("2,") { "x{ $a f } g" } else { "x{ $a $c f } g" };
        assert_one_error_leaves(&text, kept);
    }
    assert_one_error_leaves("class x ($a, Opt, $c) { f() } g()", "x{ $a $c f } g");
    assert_one_error_leaves("class x ($a, Opt) { f() } g()", "x{ $a f } g");
    assert_one_error_leaves("class x (\n  $a\n  $b,\n) { f() } g()", "x{ $a $b f } g");
    assert_one_error_leaves("h() |$a, 1, $c| { f() } g()", "h $a $c f g");
}

#[test]
fn a_definition_outlives_a_faulty_first_line() {
    assert_one_error_leaves("class x ($a, { f() } g()", "x{ $a f } g");
    assert_one_error_leaves("class x (\n  $a,\n{\n  f()\n}\ng()", "x{ $a f } g");
    assert_one_error_leaves("class x ($a) inherits { f() } g()", "x{ $a f } g");
    assert_one_error_leaves("class x ($a,\nclass y { f() }", "x{ $a } y{ f }");
    assert_one_error_leaves("class x ($a, $b = 'unclosed) { f() }", "x{ $a }");
}

#[test]
fn a_block_that_is_never_closed_keeps_its_statements() {
    assert_one_error_leaves("class x ($a) {\n  if $a {\n    f()\n  g()\n}\n", "x{ $a f g }");
    assert_one_error_leaves("class x {\n  f()\n  $a = 'unclosed\n}\n", "x{ f }");
}

#[test]
fn a_faulty_attribute_costs_only_itself() {
    for half in ["own", "owner =>,", "owner = 1,", "owner => f(1 2),"] {
        let text = format!("file {{ 'a':\n  mode => 1,\n  {half}\n  group => 1,\n}}\ng()");
        assert_one_error_leaves(&text, "file mode=> group=> g");
    }
    assert_one_error_leaves("file { 'a': mode => 1, own } g()", "file mode=> g");
}

#[test]
fn a_resource_that_is_never_closed_leaves_the_class_its_brace() {
    let text = "class x {\n  f()\n  file { 'a':\n    mode =>,\n  g()\n}\nclass y { }\n";
    let parsed = parse(text, Dialect::V8);
    assert_eq!(parsed.tree.body.statements.len(), 2, "{:#?}", parsed.errors);
    let text = "class x {\n  f()\n  file { 'a':\n    mode\n  g()\n}\nclass y { }\n";
    assert_one_error_leaves(text, "x{ f g } y{ }");
}

#[test]
fn comments_change_neither_the_tree_nor_the_order_of_errors() {
    let text = "# a\n# b\n# c\n$a = 089 /* d */ $b = ]\nf(@(E)) # e\n# text\nE\n";
    let written = parse_written(text, SourceKind::Manifest, Dialect::V8);
    let plain = parse_as(text, SourceKind::Manifest, Dialect::V8);
    assert_eq!((&written.parsed.tree, &written.parsed.errors), (&plain.tree, &plain.errors));
    let comments: Vec<_> = written.comments().map(|(_, comment)| comment).collect();
    assert_eq!(comments, ["# a", "# b", "# c", "/* d */", "# e"]);
}

#[test]
fn documentation_is_what_stands_right_above() {
    let text = "# far\n\nf() # behind\n# near\r\n#   more\r\n  class x { }";
    let written = parse_written(text, SourceKind::Manifest, Dialect::V8);
    assert_eq!(written.doc_before(text.find("class").unwrap() as u32), "near\n  more");
    assert_eq!(written.doc_before(text.find("f()").unwrap() as u32), "");
}
