//! Resources and references.

mod anchor_resource;
mod duplicate_params;
mod ensure_first_param;
mod ensure_not_symlink_target;
mod exec_idempotency;
mod file_ensure;
mod file_mode;
mod package_ensure;
mod resource_reference_chain_without_whitespace;
mod resource_reference_with_unquoted_title;
mod resource_reference_without_title_capital;
mod resource_reference_without_whitespace;
mod right_to_left_relationship;
mod unquoted_file_mode;
mod unquoted_resource_title;

pub const RULES: &[&super::Rule] = &[
    &anchor_resource::RULE,
    &duplicate_params::RULE,
    &ensure_first_param::RULE,
    &ensure_not_symlink_target::RULE,
    &exec_idempotency::RULE,
    &file_ensure::RULE,
    &file_mode::RULE,
    &package_ensure::RULE,
    &resource_reference_chain_without_whitespace::RULE,
    &resource_reference_with_unquoted_title::RULE,
    &resource_reference_without_title_capital::RULE,
    &resource_reference_without_whitespace::RULE,
    &right_to_left_relationship::RULE,
    &unquoted_file_mode::RULE,
    &unquoted_resource_title::RULE,
];
