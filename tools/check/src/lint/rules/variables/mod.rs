//! Variables and facts.

mod legacy_facts;
mod top_scope_facts;
mod topscope_variable;
mod variable_contains_dash;
mod variable_contains_upcase;
mod variable_is_lowercase;
mod variable_scope;

pub const RULES: &[&super::Rule] = &[
    &legacy_facts::RULE,
    &top_scope_facts::RULE,
    &topscope_variable::RULE,
    &variable_contains_dash::RULE,
    &variable_contains_upcase::RULE,
    &variable_is_lowercase::RULE,
    &variable_scope::RULE,
];
