//! The named switches in which the dialects' syntax differs.

use crate::Dialect;

/// Declares each switch with its first and last dialect, what it is, and what else to write.
macro_rules! features {
    ($($name:ident $first:ident $last:ident $what:literal $(=> $instead:literal)?;)*) => {
        /// A part of the syntax that only some dialects have. Ask with [`Dialect::has`].
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Feature {
            $(#[doc = concat!("The dialect has ", $what, ".")] $name,)*
        }

        impl Feature {
            /// Every feature.
            pub const ALL: &[Feature] = &[$(Feature::$name),*];

            /// What the feature is, to follow "the dialect has".
            pub fn description(self) -> &'static str {
                match self {
                    $(Feature::$name => $what,)*
                }
            }

            /// What to write in a dialect that lacks the feature.
            fn replacement(self) -> &'static str {
                match self {
                    $(Feature::$name => concat!($($instead)?),)*
                }
            }
        }

        impl Dialect {
            /// Whether this dialect has `feature`.
            #[inline(always)]
            pub fn has(self, feature: Feature) -> bool {
                let (first, last) = match feature {
                    $(Feature::$name => (Dialect::$first, Dialect::$last),)*
                };
                first as u8 <= self as u8 && self as u8 <= last as u8
            }
        }
    };
}

features! {
    Import V0_16 V3_2 "`import`"
        => "put classes in modules, or make the main manifest a folder, whose files are all read";
    NodeInheritance V0_16 V3_2 "node inheritance"
        => "move the shared code into a class and `include` it in each node";
    LowerCaseReferences V0_16 V3_2 "references in lower case"
        => "capitalise the type, as in `File['/etc/motd']`";
    ArrowAsComma V0_16 V3_2 "`=>` in place of a comma";
    HyphenatedNames V0_16 V3_2 "hyphens in names" => "use underscores";

    BraceLambdas V3_2 V3_2 "lambdas written `{|$x| ... }`" => "write `|$x| { ... }`";
    Append V3_2 V3_2 "`+=`" => "assign to a new variable, as in `$all = $list + ['more']`";
    AnyStatementCall V3_2 V3_2 "calls of any function without parentheses";
    KeywordsAsNames V3_2 V3_2 "`true` and `false` as attribute names, and a class called `class`";

    Expressions V3_2 NEWEST "operators, calls, hashes, `if` and qualified names"
        => "use `case` and selectors";

    Applications V4_5 V4_5 "`application`, `site`, `produces` and `consumes`"
        => "use a Bolt plan to order work across nodes, and exported resources to share data";

    Heredocs V4_5 NEWEST "heredocs" => "use a quoted string, which may span lines";
    Templates V4_5 NEWEST "EPP templates" => "use an ERB template";
    DataTypes V4_5 NEWEST "data types and functions written in Puppet"
        => "leave the type out, and write functions in Ruby";
    Splat V4_5 NEWEST "the `*` that unfolds an array or a hash" => "write out each element";
    UnicodeEscapes V4_5 NEWEST "`\\u` escapes";
    EscapedBackslash V4_5 NEWEST "`\\\\` as an escape in single quotes";
    SpacedBrackets V4_5 NEWEST "a `[` after a blank that starts an array";
    RegexValues V4_5 NEWEST "regular expressions as values";
    StatementValues V4_5 NEWEST "resources, arrows and conditionals as values"
        => "use a selector, or assign in each branch";
    ExpressionOperands V4_5 NEWEST "any expression as a hash key, pattern or resource type";
    InterpolatedExpressions V4_5 NEWEST "a first word in `${}` that is not always a variable";
    DottedNodeNames V4_5 NEWEST "node names with dots but no quotes" => "quote the name";
    TrailingCommas V4_5 NEWEST "a trailing comma after keys and node names";
    StrictChecks V4_5 NEWEST "checks of names, parameters and statements without effect";

    ReturnTypes V7 NEWEST "return types" => "leave out `>>` and the type";
    BarePairs V7 NEWEST "`key => value` without braces" => "put braces around the pairs";
    ControlFlowCalls V7 NEWEST "`break`, `next` and `return`";
    LooseSelectors V7 NEWEST "a selector's `?` that binds looser than comparisons";
    LineParentheses V7 NEWEST "a `(` at the start of a line that starts a statement";
    SpacedComments V7 NEWEST "EPP comments that keep the blanks before them";
    MultilineRegexes V7 NEWEST "regular expressions that span lines";
    ObjectTypes V7 NEWEST "object types written `type A = { ... }`";
    Plans V7 NEWEST "Bolt plans";
    LateChecks V7 NEWEST "checks of repeated defaults, heredoc syntax and the files of definitions";

    StrictKeys V8 NEWEST "an error for a key that stands twice in a hash";
}

impl Feature {
    /// Says which dialects have the feature, and what replaces it in the others.
    pub fn explanation(self) -> String {
        let dialects: Vec<_> =
            Dialect::ALL.into_iter().filter(|d| d.has(self)).map(Dialect::as_str).collect();
        let what = self.description();
        let which = match dialects.as_slice() {
            [others @ .., last] if !others.is_empty() => {
                format!("dialects {} and {last} have {what}", others.join(", "))
            }
            _ => format!("only dialect {} has {what}", dialects.concat()),
        };
        match self.replacement() {
            "" => which,
            instead => format!("{which}; elsewhere, {instead}"),
        }
    }
}
