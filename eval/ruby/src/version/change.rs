//! The switches between versions.

/// Something that Ruby 4.0 does, and Ruby 3.1 does not.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    /// A bare `*` or `**` passes on the parameter that has no name.
    NamelessSplats,
    /// A block with one parameter and keywords does not take an array apart.
    KeywordsKeepArraysWhole,

    /// `{"a" => 1, b: 2}` instead of `{"a"=>1, :b=>2}`.
    SpacedHashes,
    /// `Set[1]` instead of `#<Set: {1}>`.
    SetsInBrackets,
    /// Plain bytes are shown as `BINARY (ASCII-8BIT)`.
    BinaryByName,
    /// `inspect` quotes an exception's message if that has several lines.
    QuotedLongMessages,

    /// Messages and backtraces write `'name'` instead of `` `name' ``.
    StraightQuotes,
    /// The message about a missing method names the receiver's class, and does not inspect it.
    ReceiverByClass,
    /// Evaluated code is named after the line that evaluates it.
    EvalNamesItsCaller,

    /// Pretty JSON has `[]` and `{}` on one line.
    CompactEmptyJson,
    /// JSON has floats in a form of its own, such as `1e+20` and `0.00001`.
    OwnJsonFloats,
    /// The options `strict` and `script_safe` of JSON's generator.
    SaferJsonOptions,
    /// Faults with aliases in YAML have classes of their own.
    AliasErrorsApart,
    /// YAML is written with `Y` and `N` in quotes.
    QuotedCapitalBooleans,
    /// The options `stringify_names`, `strict_integer` and `parse_symbols` of YAML.
    NewerYamlOptions,
    /// A date that YAML has written before is written as an alias.
    AliasesOfDates,
}
