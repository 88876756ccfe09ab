//! Long lines.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "80chars",
    about: "Like `140chars`, with a limit of 80 characters.",
    is_opt_in: true,
    bad: "$packages = ['autoconf', 'automake', 'binutils', 'libtool', 'make', 'patch', 'pkgconf']\n",
    good: "\
$packages = [
  'autoconf', 'automake', 'binutils', 'libtool', 'make', 'patch', 'pkgconf',
]
",
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    super::chars_140::report_lines_over(80, file, report);
}
