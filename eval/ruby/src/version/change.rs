//! The switches between versions.

use super::Version;

/// Something that a version does, and those before it do not. All but the first group came with
/// Ruby 4.0.
#[derive(Clone, Copy)]
pub(crate) enum Change {
    // Since Ruby 2.3.
    /// The class of an integer is `Integer`, and not `Fixnum` or `Bignum`.
    OneIntegerClass,
    /// `upcase` and its like change letters beyond ASCII.
    UnicodeCase,
    /// Escaping for URLs leaves `~`, `shellescape` leaves `+`, and YAML quotes `y` and `n`.
    NewerEscapes,
    /// ERB's trim modes drop `\r\n` as they drop `\n`.
    TrimsCrlf,

    // The language.
    /// A bare `*` or `**` passes on the parameter that has no name, and is listed by its sign.
    NamelessSplats,
    /// `**nil` is empty, and `*nil` does not ask `to_a`.
    EmptyNil,
    /// A block with one parameter and keywords does not take an array apart.
    KeywordsKeepArraysWhole,
    /// `lambda` refuses a block that is passed on.
    LambdasAreLiteral,
    /// Setting a constant calls `const_added`.
    ConstantHook,
    /// `Proc#parameters` takes `lambda:`, and `singleton_method` looks into mixins.
    WiderReflection,

    // Printing.
    /// `{"a" => 1, b: 2}` instead of `{"a"=>1, :b=>2}`.
    SpacedHashes,
    /// Plain bytes are shown as `BINARY (ASCII-8BIT)`.
    BinaryByName,
    /// `inspect` quotes an exception's message if that has several lines.
    QuotedLongMessages,
    /// Letters and control characters are those of Unicode 17, and not 13.
    NewerUnicode,

    // Messages.
    /// Messages and backtraces write `'name'` instead of `` `name' ``.
    StraightQuotes,
    /// The message about a missing method names the receiver's class, and does not inspect it.
    ReceiverByClass,
    /// Evaluated code is named after the line that evaluates it.
    EvalNamesItsCaller,
    /// A message has other words for the same fault.
    Reworded,

    // Numbers and text.
    /// `Float("1.")` is a number, and `Integer()` asks `to_str`.
    LooserNumbers,
    /// `format` refuses a `%` at the end of a line, and its `%c` takes any string.
    NewerFormat,
    /// `pack` and `unpack` refuse letters that they do not know.
    StrictPacking,
    /// `Regexp.new` takes its flags as letters, and `named_captures` takes `symbolize_names:`.
    NewerRegexpArguments,
    /// `lines("", chomp: true)` drops all line ends behind a paragraph.
    ChompedParagraphs,
    /// `crypt` raises for a setting that the system refuses.
    CryptRaises,
    /// `Time.new` reads a whole time from a string.
    TimesFromText,

    // Collections.
    /// `sort_by` has a sort of its own for keys that are all integers or all floats.
    QuickNumericSort,
    /// `Hash.new` refuses unknown keywords, `compact` keeps the default, and `shift` ignores it.
    NewerHashDefaults,
    /// A struct takes keywords without `keyword_init:`, and may have no members.
    StructsTakeKeywords,
    /// `Range#step` adds its step to anything, and can count down.
    StepsByAddition,
    /// A range refuses `size` and `include?` where it cannot be iterated.
    StricterRanges,
    /// `inject` refuses a call without a block at once, and `rassoc` asks `to_ary`.
    CheckedFolding,
    /// Set is a core class, which prints as `Set[1]`, merges several and has another order for `^`.
    CoreSet,

    // Libraries.
    /// Pretty JSON has `[]` and `{}` on one line.
    CompactEmptyJson,
    /// JSON has floats in a form of its own, such as `1e+20` and `0.00001`.
    OwnJsonFloats,
    /// JSON has options such as `strict` and `script_safe`, and refuses unknown escapes.
    StricterJson,
    /// `JSON.dump` takes the options of the generator.
    DumpTakesOptions,
    /// `ERB.new` takes its options only as keywords.
    ErbTakesKeywords,
    /// Faults with aliases in YAML have classes of their own.
    AliasErrorsApart,
    /// YAML is written with `Y` and `N` in quotes.
    QuotedCapitalBooleans,
    /// The options `stringify_names`, `strict_integer` and `parse_symbols` of YAML.
    NewerYamlOptions,
    /// A date that YAML has written before is written as an alias.
    AliasesOfDates,
    /// A URI keeps an empty host, and drops its user and password when it gets another host.
    NewerUris,
    /// An IPv4 address within an IPv6 one keeps its mask, and counts as private or local.
    MappedAddresses,
    /// `IPAddr.ntop` takes only plain bytes.
    OctetsAreBinary,
    /// `StringScanner` searches ahead for strings, and gives `nil` for a group that took no part.
    NewerScanner,
    /// `shellescape` refuses a null byte.
    NoNullInShellWords,
}

impl Change {
    /// The first of our versions that has it.
    #[inline]
    pub(super) fn since(self) -> Version {
        match self {
            Change::OneIntegerClass
            | Change::UnicodeCase
            | Change::NewerEscapes
            | Change::TrimsCrlf => Version::V3_1,
            _ => Version::V4_0,
        }
    }
}
