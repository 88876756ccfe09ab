//! The blanks around brackets, arrows and names.

mod arrows_single_space_after;
mod class_name_single_space_after;
mod class_name_single_space_before;
mod closing_brace_after;
mod closing_brace_before;
mod closing_bracket_after;
mod closing_bracket_before;
mod double_newline_end_of_file;
mod gaps;
mod inherits_name_single_space_before;
mod missing_newline_end_of_file;
mod newline_beginning_of_file;
mod opening_brace_after;
mod opening_brace_before;
mod opening_bracket_after;
mod opening_bracket_before;
mod two_empty_lines;

pub const RULES: &[&super::Rule] = &[
    &arrows_single_space_after::RULE,
    &class_name_single_space_after::RULE,
    &class_name_single_space_before::RULE,
    &closing_brace_after::RULE,
    &closing_brace_before::RULE,
    &closing_bracket_after::RULE,
    &closing_bracket_before::RULE,
    &double_newline_end_of_file::RULE,
    &inherits_name_single_space_before::RULE,
    &missing_newline_end_of_file::RULE,
    &newline_beginning_of_file::RULE,
    &opening_brace_after::RULE,
    &opening_brace_before::RULE,
    &opening_bracket_after::RULE,
    &opening_bracket_before::RULE,
    &two_empty_lines::RULE,
];
