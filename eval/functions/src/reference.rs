//! The reference page, made from the declarations.

use crate::builtin::Dialects;
use crate::library::FAMILIES;

const INTRODUCTION: &str = "\
# Built-in functions

These are the functions that Puppet itself has. Those of modules, stdlib among them, run from the
modules' own source.

In a signature, `$x?` may be left out, `*$x` takes any number of arguments and `+$x` at least one.
`|$a, $b|` is a lambda, which `?` makes optional; `|...|` is one with any parameters. A call runs
the first signature that fits. A function is in the dialects 3.2 to 9 unless a comment says \
                            otherwise.

This page is made from the declarations in `eval/functions`. After a change there, run
`UPDATE_DOCS=1 cargo test -p bunraku-functions`.
";

/// The reference page of all built-in functions, in Markdown.
pub fn reference() -> String {
    let mut page = INTRODUCTION.to_owned();
    for (heading, family) in FAMILIES {
        page += &format!("\n## {heading}\n");
        for builtin in *family {
            page += &format!("\n### `{}`\n\n{}\n\n```puppet\n", builtin.name(), builtin.summary());
            for signature in builtin.signatures {
                let narrow = if signature.dialects == Dialects::ALL {
                    builtin.dialects
                } else {
                    signature.dialects
                };
                page += &format!("{}{signature}{}\n", builtin.name(), comment(narrow));
            }
            page += "```\n";
        }
    }
    page
}

fn comment(dialects: Dialects) -> String {
    match dialects {
        Dialects::ALL => String::new(),
        Dialects { first, last } if first == last => format!("  # only in {first}"),
        Dialects { first, last } if first == Dialects::ALL.first => format!("  # until {last}"),
        Dialects { first, .. } => format!("  # since {first}"),
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_page_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../docs/functions.md");
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, super::reference()).unwrap();
        }
        let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        assert!(page == super::reference(), "docs/functions.md is stale: run with UPDATE_DOCS=1");
    }
}
