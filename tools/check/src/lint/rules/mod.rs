//! One file for each rule. A new one needs its lines in the `mod.rs` of its folder.

mod classes;
mod conditionals;
mod layout;
mod names;
mod parameters;
mod prelude;
mod resources;
mod spacing;
mod strings;
mod variables;

use std::sync::LazyLock;

use super::Rule;

/// The rules under their headings in the reference.
pub(super) const GROUPS: [(&str, &[&Rule]); 9] = [
    ("Names", names::RULES),
    ("Layout", layout::RULES),
    ("Spacing", spacing::RULES),
    ("Strings and numbers", strings::RULES),
    ("Variables and facts", variables::RULES),
    ("Conditionals", conditionals::RULES),
    ("Resources", resources::RULES),
    ("Classes and defined types", classes::RULES),
    ("Parameters", parameters::RULES),
];

/// Every rule.
pub static RULES: LazyLock<Vec<&Rule>> =
    LazyLock::new(|| GROUPS.iter().flat_map(|(_, rules)| rules.iter().copied()).collect());
