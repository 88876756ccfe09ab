//! The parameters of classes and defined types.

mod lookup_in_parameter;
mod optional_default;
mod parameter_documentation;
mod parameter_order;
mod parameter_types;
mod params_empty_string_assignment;
mod params_not_optional_with_undef;

pub const RULES: &[&super::Rule] = &[
    &lookup_in_parameter::RULE,
    &optional_default::RULE,
    &parameter_documentation::RULE,
    &parameter_order::RULE,
    &parameter_types::RULE,
    &params_empty_string_assignment::RULE,
    &params_not_optional_with_undef::RULE,
];
