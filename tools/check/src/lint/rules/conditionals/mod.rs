//! `case` and selectors.

mod case_without_default;
mod selector_inside_resource;

pub const RULES: &[&super::Rule] = &[&case_without_default::RULE, &selector_inside_resource::RULE];
