//! Names that the index must know.

mod hiera_type_mismatch;
mod literal_type_mismatch;
mod missing_parameter;
mod unknown_class;
mod unknown_data_type;
mod unknown_function;
mod unknown_hiera_key;
mod unknown_parameter;
mod unknown_resource_type;
mod unknown_template;

pub const RULES: &[&super::Rule] = &[
    &hiera_type_mismatch::RULE,
    &literal_type_mismatch::RULE,
    &missing_parameter::RULE,
    &unknown_class::RULE,
    &unknown_data_type::RULE,
    &unknown_function::RULE,
    &unknown_hiera_key::RULE,
    &unknown_parameter::RULE,
    &unknown_resource_type::RULE,
    &unknown_template::RULE,
];
