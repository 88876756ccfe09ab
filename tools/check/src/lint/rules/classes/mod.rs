//! Classes and defined types.

mod autoloader_layout;
mod class_inherits_from_params_class;
mod code_on_top_scope;
mod documentation;
mod inherits_across_namespaces;
mod names_containing_dash;
mod names_containing_uppercase;
mod nested_classes_or_defines;
mod relative_classname_inclusion;
mod relative_classname_reference;

pub const RULES: &[&super::Rule] = &[
    &autoloader_layout::RULE,
    &class_inherits_from_params_class::RULE,
    &code_on_top_scope::RULE,
    &documentation::RULE,
    &inherits_across_namespaces::RULE,
    &names_containing_dash::RULE,
    &names_containing_uppercase::RULE,
    &nested_classes_or_defines::RULE,
    &relative_classname_inclusion::RULE,
    &relative_classname_reference::RULE,
];
