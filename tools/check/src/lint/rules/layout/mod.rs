//! Lines, indentation and comments.

mod arrow_alignment;
mod arrow_on_right_operand_line;
mod chars_140;
mod chars_80;
mod hard_tabs;
mod slash_comments;
mod space_before_arrow;
mod star_comments;
mod strict_indent;
mod trailing_comma;
mod trailing_whitespace;
mod two_space_soft_tabs;

pub const RULES: &[&super::Rule] = &[
    &arrow_alignment::RULE,
    &arrow_on_right_operand_line::RULE,
    &chars_140::RULE,
    &chars_80::RULE,
    &hard_tabs::RULE,
    &slash_comments::RULE,
    &space_before_arrow::RULE,
    &star_comments::RULE,
    &strict_indent::RULE,
    &trailing_comma::RULE,
    &trailing_whitespace::RULE,
    &two_space_soft_tabs::RULE,
];
