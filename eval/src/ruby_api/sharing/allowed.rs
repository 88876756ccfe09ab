//! The bound methods that leave a dialogue as it is. Any other makes it opaque.
//!
//! Such a method learns of the node and the compile only through [`Bridge::ask`], or else marks the
//! dialogue itself. What it reads of the environment is the same for all nodes.
//!
//! [`Bridge::ask`]: crate::ruby_api::bridge::Bridge::ask

use std::sync::LazyLock;

use rustc_hash::FxHashSet;

use crate::ruby_api::bridge::{Table, method_ids};

/// Each method by the first of its names.
const ALLOWED: &[(Table, &str)] = &[
    (Table::AUTOLOADER_METHODS, "loadall load"),
    (Table::CATALOG_METHODS, "resource environment environment_instance"),
    (Table::COLLECTION_METHODS, "find_hostclass find_definition"),
    (Table::COMPILER_METHODS, "node environment catalog topscope findresource"),
    (Table::CONFIG_FUNCTIONS, "symkeys_to_string"),
    (
        Table::CONTEXT_METHODS,
        "not_found environment_name module_name interpolate explain cache cache_has_key \
         cached_file_data",
    ),
    (Table::CREATION, "create_function"),
    (Table::DISPATCHER_METHODS, "dispatch"),
    (Table::ENVIRONMENT_METHODS, "name to_s known_resource_types module modules"),
    (Table::EPP_FUNCTIONS, "inline_epp epp"),
    (Table::FACTER_FUNCTIONS, "value [] version debug"),
    (Table::FILE_FUNCTIONS, "find_file find_template"),
    (Table::FUNCTION_METHODS, "initialize call closure_scope loader call_function"),
    (Table::INTERNAL_METHODS, "call_function_with_scope"),
    (Table::LEGACY_FUNCTIONS, "newfunction function rvalue? autoloader"),
    (
        Table::LOGGING,
        "debug info notice warning err alert emerg crit log_exception send_log \
         deprecation_warning puppet_deprecation_warning warn_once",
    ),
    (Table::LOG_FUNCTIONS, "level create"),
    (Table::MODULE_CLASS_METHODS, "find"),
    (Table::MODULE_METHODS, "name path file template metadata_file has_metadata? metadata version"),
    (Table::PUPPET_FUNCTIONS, "version minor_version settings features run_mode"),
    (Table::REFERENCE_CLASS_METHODS, "new type_and_title"),
    (Table::REFERENCE_METHODS, "type title ref inspect class? stage? =="),
    (Table::RESOURCE_SUPPORT, "find_resource_type find_hostclass find_resource_type_or_class"),
    (Table::SCOPE_CALLS, "method_missing"),
    (
        Table::SCOPE_METHODS,
        "lookupvar include? exist? undef_as call_function compiler environment catalog \
         findresource find_global_scope with_global_scope is_topscope? find_hostclass \
         find_definition fail",
    ),
    (Table::SETTINGS_METHODS, "[]"),
    (Table::STACK_FUNCTIONS, "top_of_stack stacktrace"),
    (Table::TEMPLATE_METHODS, "scope file has_variable? to_s method_missing"),
    (Table::TYPE_METHODS, "name instance? type_name title class_name"),
    (Table::TYPE_SERVICES, "singleton parse instance?"),
    (Table::VALUE_METHODS, "to_s eql? =="),
];

pub(super) fn contains(id: u32) -> bool {
    static IDS: LazyLock<FxHashSet<u32>> = LazyLock::new(|| {
        let id_of = |table, name| method_ids(table).find(|(known, _)| *known == name);
        let all = ALLOWED.iter().flat_map(|&(table, names)| {
            names.split(' ').map(move |name| id_of(table, name).expect("the table has it").1)
        });
        all.collect()
    });
    IDS.contains(&id)
}
