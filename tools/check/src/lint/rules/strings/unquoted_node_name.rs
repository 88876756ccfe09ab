//! Node names without quotes.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "unquoted_node_name",
    about: "The name of a node has quotes.",
    bad: "node web1.example.com {}\n",
    good: "node 'web1.example.com' {}\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for expr in &file.exprs {
        let ExprKind::Node(node) = &expr.kind else { continue };
        for name in node.matches.iter().chain(&node.parent) {
            if literal_text(name).is_some() && !file.text_at(name.span).starts_with(['\'', '"']) {
                report
                    .add(name.span, "this node's name needs quotes")
                    .fix([quote(file, name.span)]);
            }
        }
    }
}
