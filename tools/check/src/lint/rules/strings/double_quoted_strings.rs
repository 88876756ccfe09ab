//! Double quotes that do nothing.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "double_quoted_strings",
    about: "A string with no variable, no escape and no single quote has single quotes.",
    bad: "\
$server = \"ntp1\"
",
    good: "$server = 'ntp1'\n",
    fixes: Fixes::KeepTree,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    for token in file.tokens.of_kind(DoubleQuoted) {
        let text = token.string().unwrap_or_default();
        let has_escape = text
            .split('\\')
            .skip(1)
            .any(|rest| rest.is_empty() || rest.starts_with(['$', '"', 'n', 'r', 's', 't', 'u']));
        // puppet-lint takes a run of spaces as wide as the string's column for a joined line.
        let column = || file.source.column(token.span().start) as usize;
        let looks_joined = text.contains("  ") && text.contains(&" ".repeat(column()));
        if !has_escape && !looks_joined && !text.contains(['\'', '\n', '\r', '\t']) {
            let quoted = Edit::new(token.span(), format!("'{text}'"));
            report.add(token.span(), "this string needs no double quotes").fix([quoted]);
        }
    }
}
