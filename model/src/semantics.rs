//! How the dialects differ in what code means.

use std::cell::Cell;

use crate::Dialect;

/// The named switches that lowering and evaluation read where the dialects differ.
///
/// This table and the lexer's `Feature` are the only code that tells one dialect from another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Semantics {
    /// What `$serverversion` says.
    pub version: &'static str,
    /// What `$serverimplementation` and the fact `implementation` say, if they exist.
    pub implementation: Option<&'static str>,
    /// What templates, functions and types run on.
    pub ruby: RubyVersion,
    /// Ruby code has `PSON` and `to_pson`.
    pub has_pson: bool,
    /// In Ruby, an empty array takes any call, and gives another.
    pub lenient_empty_arrays: bool,
    /// In Ruby, a symbol is ordered as its text, beside any value.
    pub compares_symbols: bool,
    /// The release whose settings it starts from.
    pub settings: SettingsOf,
    /// Those among them that it lacks.
    pub absent_settings: &'static [&'static str],
    /// The settings whose defaults are not that release's, each with its own as JSON.
    pub other_defaults: &'static [(&'static str, &'static str)],
    /// Where a lookup finds data.
    pub data_layers: DataLayers,
    /// The data types that need no definition.
    pub data_types: DataTypes,
    /// The resource types that need no module.
    pub resource_types: ResourceTypes,
    /// The settings `strict` and `strict_variables` default to `error` and `true`.
    pub strict_by_default: bool,
    /// A module whose `metadata.json` lacks a required key is ignored.
    pub checks_metadata: bool,

    /// There are constructs that today's language lacks, and no variable has a slot.
    pub older_constructs: bool,
    /// Loading a file can import others, add to a class or define the site.
    pub directives: bool,
    /// Nothing is lazy, hoisted or autoloaded, and names are found through the chain of callers.
    pub runs_in_order: bool,
    /// Numbers and capitalised words are strings, and reading an unset variable is no fault.
    pub text_values: bool,
    /// The name of a class or a defined type is tried in the enclosing namespaces first.
    pub relative_names: bool,
    /// A class may be defined more than once, and then runs each body.
    pub joins_classes: bool,
    /// `$facts`, `$trusted` and `$server_facts` are set, and cannot be assigned.
    pub reserved_variables: bool,
    /// `$trusted` has the key `external`.
    pub has_external_data: bool,
    /// There are applications, a site and capabilities.
    pub applications: bool,

    /// How the title of a node with a pattern spells each of `(?<>!=)` in a `(?…)` group.
    pub lookaround_names: Option<[&'static str; 7]>,
    /// A node is also tried by its name with labels dropped from the right.
    pub short_node_names: bool,
    /// The parent that a node source gives is a node definition of the manifest.
    pub manifest_parents: bool,

    /// A node source's classes with parameters are declared before the others.
    pub sorts_assigned_classes: bool,
    /// A class that `create_resources` declares waits, as an instance of a defined type does.
    pub created_classes_wait: bool,
    /// `create_resources` leaves out an attribute that is `undef`, so a default can set it.
    pub creates_without_undef: bool,
    /// `include` runs each class before it declares the next.
    pub includes_one_by_one: bool,

    /// Defaults also reach the resources that were declared before them.
    pub late_defaults: bool,
    /// A relationship attribute may name a resource that is not declared, as `strict` allows.
    pub allows_missing_targets: bool,
    /// A chain of arrows leads on through a link that is empty.
    pub bridges_empty_links: bool,
    /// A catalog holds values of any type. Otherwise what JSON lacks becomes its text.
    pub rich_catalog: bool,
    /// A catalog is sent only as JSON, which cannot hold a string that is not UTF-8.
    pub sends_only_json: bool,
    /// In the catalog, an array of one element becomes that element.
    pub unwraps_single_arrays: bool,

    /// What besides its title identifies a resource during a compile.
    pub identity: Identity,
    /// Integers can be of any size, which is more than bunraku's can.
    pub unbounded_numbers: bool,
    /// Including `undef` or `''` does nothing.
    pub includes_nothing: bool,
    /// `$class::name` goes on to the node's scope and the top scope.
    pub open_class_variables: bool,
    /// There is `$server_facts`.
    pub has_server_facts: bool,
    /// The default of a parameter sees the defaults before it.
    pub chained_defaults: bool,
    /// A virtual instance needs all its parameters even if it is never realised.
    pub checks_unrealized: bool,
    /// `filter` keeps an element only for `true` itself.
    pub filters_by_true: bool,
    /// `String(…)` quotes as Ruby does, and has other formats than today.
    pub early_formats: bool,
    /// A tag holds only ASCII, and `tagged` minds the case of its arguments.
    pub plain_tags: bool,
    /// A main manifest that is a folder stands for all its files. Otherwise it is its `site.pp`.
    pub manifest_folders: bool,
    /// Strings are ordered as if in capitals, which puts `_` after the letters.
    pub orders_as_capitals: bool,

    /// Every function gets its arguments as the 3.x API gives them, and can be called from Ruby
    /// as `function_name`.
    pub only_legacy_functions: bool,
    /// Inside an argument of a 3.x function, or a parameter, `undef` becomes the symbol `:undef`.
    pub passes_undef_as_symbol: bool,
    /// The file of a 3.x function may not define methods.
    pub forbids_legacy_methods: bool,
    /// `include`, `contain` and `require` give references to their classes.
    pub inclusion_has_value: bool,
    /// `defined` takes the name of a variable.
    pub defined_sees_variables: bool,
    /// A `Deferred` that names an unset variable is an error.
    pub strict_deferred_variables: bool,
    /// `digest` follows the setting `digest_algorithm`. Otherwise it is MD5.
    pub digest_by_setting: bool,
    /// What `fqdn_rand` makes its seed of.
    pub random_seed: RandomSeed,
    /// `file` and `template` drop UTF-8's byte-order mark, and refuse UTF-16's.
    pub reads_byte_order_marks: bool,
    /// `min` and `max` order versions and times by their own order, and not as text.
    pub orders_rich_values: bool,
    /// The `hiera` functions warn.
    pub deprecates_hiera_functions: bool,
    /// The encoding argument of `regsubst` warns.
    pub deprecates_regsubst_encoding: bool,
    /// In ERB, a variable is also a method.
    pub variables_as_methods: bool,
    /// In ERB, `@name` is found through the chain of callers, and never in a lambda.
    pub dynamic_templates: bool,
    /// In ERB, `tags` gives the tags of the scope.
    pub template_tags: bool,
}

/// The versions of Ruby that dialects follow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RubyVersion {
    /// Has `Fixnum`.
    V2_3,
    /// Prints `{"a"=>1, :b=>2}`.
    V3_1,
    /// Prints `{"a" => 1, b: 2}`.
    V4_0,
}

/// The releases of Puppet that have a table of settings.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SettingsOf {
    /// Has `manifestdir` and `templatedir`.
    V3_2,
    /// Has `codedir`, and its certificate authority under `ssldir`.
    V4_5,
    /// Today's.
    V8,
}

/// The layers of Hiera.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataLayers {
    /// Only the global one, in version 3.
    Global,
    /// Also each environment and module that names a data provider, in version 4.
    ByProvider,
    /// Also each one that has a `hiera.yaml`, and version 5 anywhere.
    #[default]
    ByFile,
}

/// The other names by which a compile knows a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Identity {
    /// Its namevars, if it has the attribute `name`.
    GivenName,
    /// Its namevars, as far as they are attributes.
    GivenNamevars,
    /// Its namevars, also those that its title gives, and its `alias`.
    Full,
}

/// The sets of built-in data types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum DataTypes {
    /// Only `Class`.
    None,
    /// Those of Puppet 4.5, where a bare `Array` or `Hash` holds `Data`, and types print otherwise.
    Basic,
    /// Also `Sensitive`, `Deferred`, times, URIs and the rest.
    Rich,
}

/// The sets of built-in resource types.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ResourceTypes {
    /// Those of Puppet 0.16.
    Original,
    /// Those of Puppet 3.2.
    Classic,
    /// Those of Puppet 4.5.
    Extended,
    /// The few that Puppet keeps, and those of the `*_core` modules.
    Core,
}

/// What goes into the seed of `fqdn_rand`, before the caller's own.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RandomSeed {
    /// `$::fqdn`.
    Name,
    /// `$::fqdn` and the limit.
    NameAndLimit,
    /// The fact `networking.fqdn` and the limit.
    FactAndLimit,
}

thread_local! {
    static CURRENT: Cell<&'static Semantics> = const { Cell::new(&V8) };
}

impl Semantics {
    /// The switches of the compile on this thread, or else those of dialect 8. They are for what
    /// is called from everywhere, such as printing a hash or a type.
    #[inline]
    pub fn current() -> &'static Semantics {
        CURRENT.get()
    }

    /// Does `work` with these switches as the current ones.
    pub fn during<T>(&'static self, work: impl FnOnce() -> T) -> T {
        struct Restore(&'static Semantics);
        impl Drop for Restore {
            fn drop(&mut self) {
                CURRENT.set(self.0);
            }
        }
        let _outer = Restore(CURRENT.replace(self));
        work()
    }

    /// The switches of a dialect.
    #[inline]
    pub const fn of(dialect: Dialect) -> &'static Semantics {
        match dialect {
            Dialect::V9 => &V9,
            Dialect::OpenVox8 => &OPENVOX_8,
            Dialect::V8 => &V8,
            Dialect::V7 => &V7,
            Dialect::V4_5 => &V4_5,
            Dialect::V3_2 => &V3_2,
            Dialect::V0_16 => &V0_16,
        }
    }
}

const V9: Semantics = Semantics {
    version: "9.0.0",
    ruby: RubyVersion::V4_0,
    absent_settings: &[
        "configprint",
        "data_binding_terminus",
        "environment_data_provider",
        "pluginsync",
    ],
    other_defaults: &[("preprocess_deferred", "true"), ("reports", "\"none\"")],
    ..OPENVOX_8
};

const OPENVOX_8: Semantics = Semantics {
    version: "8.28.1",
    implementation: Some("openvox"),
    lookaround_names: Some(["lp", "qu", "lt", "gt", "ex", "eq", "rp"]),
    ..V8
};

const V8: Semantics = Semantics {
    version: "8.10.0",
    implementation: None,
    ruby: RubyVersion::V3_1,
    has_pson: false,
    lenient_empty_arrays: false,
    compares_symbols: false,
    settings: SettingsOf::V8,
    absent_settings: &[],
    other_defaults: &[],
    data_layers: DataLayers::ByFile,
    data_types: DataTypes::Rich,
    resource_types: ResourceTypes::Core,
    strict_by_default: true,
    checks_metadata: true,
    older_constructs: false,
    directives: false,
    runs_in_order: false,
    text_values: false,
    relative_names: false,
    joins_classes: false,
    reserved_variables: true,
    has_external_data: true,
    applications: false,
    lookaround_names: Some(["LP", "QU", "LT", "GT", "EX", "EQ", "RP"]),
    short_node_names: false,
    manifest_parents: false,
    sorts_assigned_classes: true,
    created_classes_wait: false,
    creates_without_undef: false,
    includes_one_by_one: false,
    late_defaults: false,
    allows_missing_targets: false,
    bridges_empty_links: true,
    rich_catalog: true,
    sends_only_json: true,
    unwraps_single_arrays: false,
    identity: Identity::Full,
    unbounded_numbers: false,
    includes_nothing: false,
    open_class_variables: false,
    has_server_facts: true,
    chained_defaults: true,
    checks_unrealized: true,
    filters_by_true: false,
    early_formats: false,
    plain_tags: false,
    manifest_folders: true,
    orders_as_capitals: false,
    only_legacy_functions: false,
    passes_undef_as_symbol: false,
    forbids_legacy_methods: true,
    inclusion_has_value: true,
    defined_sees_variables: true,
    strict_deferred_variables: true,
    digest_by_setting: true,
    random_seed: RandomSeed::FactAndLimit,
    reads_byte_order_marks: true,
    orders_rich_values: true,
    deprecates_hiera_functions: true,
    deprecates_regsubst_encoding: true,
    variables_as_methods: false,
    dynamic_templates: false,
    template_tags: false,
};

const V7: Semantics = Semantics {
    version: "7.23.0",
    has_pson: true,
    absent_settings: &[
        "allow_pson_serialization",
        "ca_refresh_interval",
        "hostcert_renewal_interval",
        "report_configured_environmentpath",
        "skip_logging_catalog_request_destination",
    ],
    other_defaults: &[
        ("crl_refresh_interval", "null"),
        ("exclude_unchanged_resources", "false"),
        ("include_legacy_facts", "true"),
        ("number_of_facts_soft_limit", "2048"),
        ("preprocess_deferred", "true"),
    ],
    sends_only_json: false,
    strict_by_default: false,
    lookaround_names: None,
    strict_deferred_variables: false,
    orders_rich_values: false,
    deprecates_regsubst_encoding: false,
    ..V8
};

const V4_5: Semantics = Semantics {
    version: "4.5.2",
    ruby: RubyVersion::V2_3,
    has_external_data: false,
    lenient_empty_arrays: true,
    compares_symbols: true,
    settings: SettingsOf::V4_5,
    absent_settings: &[],
    other_defaults: &[],
    data_layers: DataLayers::ByProvider,
    data_types: DataTypes::Basic,
    resource_types: ResourceTypes::Extended,
    older_constructs: true,
    directives: true,
    joins_classes: true,
    applications: true,
    short_node_names: true,
    late_defaults: true,
    allows_missing_targets: true,
    bridges_empty_links: false,
    rich_catalog: false,
    identity: Identity::GivenNamevars,
    unbounded_numbers: true,
    includes_nothing: true,
    open_class_variables: true,
    has_server_facts: false,
    filters_by_true: true,
    early_formats: true,
    plain_tags: true,
    creates_without_undef: true,
    passes_undef_as_symbol: true,
    orders_as_capitals: true,
    forbids_legacy_methods: false,
    inclusion_has_value: false,
    digest_by_setting: false,
    random_seed: RandomSeed::NameAndLimit,
    reads_byte_order_marks: false,
    deprecates_hiera_functions: false,
    template_tags: true,
    ..V7
};

const V3_2: Semantics = Semantics {
    version: "3.2.4",
    compares_symbols: false,
    settings: SettingsOf::V3_2,
    data_layers: DataLayers::Global,
    data_types: DataTypes::None,
    resource_types: ResourceTypes::Classic,
    checks_metadata: false,
    text_values: true,
    relative_names: true,
    reserved_variables: false,
    applications: false,
    unwraps_single_arrays: true,
    identity: Identity::GivenName,
    chained_defaults: false,
    checks_unrealized: false,
    filters_by_true: false,
    only_legacy_functions: true,
    defined_sees_variables: false,
    random_seed: RandomSeed::Name,
    variables_as_methods: true,
    dynamic_templates: true,
    sorts_assigned_classes: false,
    created_classes_wait: true,
    creates_without_undef: false,
    includes_one_by_one: true,
    passes_undef_as_symbol: false,
    manifest_folders: false,
    ..V4_5
};

const V0_16: Semantics = Semantics {
    version: "0.16.0",
    resource_types: ResourceTypes::Original,
    runs_in_order: true,
    relative_names: false,
    joins_classes: false,
    short_node_names: false,
    manifest_parents: true,
    manifest_folders: true,
    unwraps_single_arrays: false,
    ..V3_2
};
