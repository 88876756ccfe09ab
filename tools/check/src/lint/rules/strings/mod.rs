//! Quotes, and what is in them.

mod double_quoted_strings;
mod leading_zero;
mod only_variable_string;
mod puppet_url_without_modules;
mod quoted_booleans;
mod single_quote_string_with_variables;
mod unquoted_node_name;
mod unquoted_string_in_case;
mod unquoted_string_in_selector;
mod variables_not_enclosed;
mod version_comparison;

pub const RULES: &[&super::Rule] = &[
    &double_quoted_strings::RULE,
    &leading_zero::RULE,
    &only_variable_string::RULE,
    &puppet_url_without_modules::RULE,
    &quoted_booleans::RULE,
    &single_quote_string_with_variables::RULE,
    &unquoted_node_name::RULE,
    &unquoted_string_in_case::RULE,
    &unquoted_string_in_selector::RULE,
    &variables_not_enclosed::RULE,
    &version_comparison::RULE,
];
