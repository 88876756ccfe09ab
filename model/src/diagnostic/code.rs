//! The stable codes of diagnostics. The table in `docs/diagnostics.md` is made from this file.

use std::fmt;

use bunraku_lexer::SyntaxCode;
use bunraku_primitives::regex::RegexError;
use bunraku_primitives::sprintf::FormatError;

macro_rules! codes {
    ($($heading:literal { $($(#[doc = $meaning:literal])+ $variant:ident = $name:literal,)+ })+) => {
        /// What kind of thing a diagnostic reports. Unlike a message, a code never changes.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[non_exhaustive]
        pub enum DiagnosticCode {
            $($($(#[doc = $meaning])+ $variant,)+)+
            /// A finding of the `lint` check that has this name.
            Lint(&'static str),
        }

        impl DiagnosticCode {
            /// The code as users see it, such as `unknown-variable`.
            pub fn as_str(self) -> &'static str {
                match self {
                    $($(DiagnosticCode::$variant => $name,)+)+
                    DiagnosticCode::Lint(check) => check,
                }
            }
        }

        /// The codes and their meanings, in Markdown.
        #[cfg(test)]
        const TABLES: &str = concat!($(
            "\n### ", $heading, "\n\n| Code | Meaning |\n|---|---|\n",
            $("| `", $name, "` |", $($meaning,)+ " |\n",)+
        )+);
    };
}

codes! {
    "Reading code" {
        /// The left side of `=` cannot be assigned, or does not fit the right.
        BadAssignment = "bad-assignment",
        /// `* =>` or `+>` stands where it cannot.
        BadAttribute = "bad-attribute",
        /// Something is called that is neither a function nor a type.
        BadCall = "bad-call",
        /// A collector has a type or a query that cannot be searched for.
        BadCollector = "bad-collector",
        /// A definition has a form that Puppet refuses.
        BadDefinition = "bad-definition",
        /// A class, variable, type or parameter has an invalid name.
        BadName = "bad-name",
        /// A parameter list breaks a rule, such as that on the order of defaults.
        BadParameter = "bad-parameter",
        /// Code stands in a file where the autoloader does not expect it.
        DefinitionLocation = "definition-location",
        /// Puppet still accepts this, and plans not to.
        Deprecated = "deprecated",
        /// The construct belongs to another version of the language.
        Dialect = "dialect",
        /// An attribute or a default is given twice.
        DuplicateAttribute = "duplicate-attribute",
        /// A `case` or selector has two `default` options.
        DuplicateDefault = "duplicate-default",
        /// A class, type, function or node is defined twice.
        DuplicateDefinition = "duplicate-definition",
        /// A hash or `case` has the same key twice.
        DuplicateKey = "duplicate-key",
        /// A parameter is declared twice.
        DuplicateParameter = "duplicate-parameter",
        /// A heredoc's text is not valid in the syntax that it names.
        HeredocSyntax = "heredoc-syntax",
        /// An expression cannot stand in this place.
        IllegalExpression = "illegal-expression",
        /// A definition is nested where it cannot be.
        MisplacedDefinition = "misplaced-definition",
        /// A statement makes a value that nothing uses.
        NoEffect = "no-effect",
        /// Something that has no value is used as one.
        NotAValue = "not-a-value",
        /// A construct for catalogs stands in a plan.
        NotInPlan = "not-in-plan",
        /// Something that cannot be virtual or exported is marked so.
        NotVirtual = "not-virtual",
        /// A file is imported again, and skipped.
        RepeatedImport = "repeated-import",
        /// Code sets a variable that Puppet sets.
        ReservedVariable = "reserved-variable",
        /// A reserved word is used as a name.
        ReservedWord = "reserved-word",
        /// A resource has no title.
        ResourceWithoutTitle = "resource-without-title",
        /// The text does not parse.
        Syntax = "syntax",
        /// A string has a backslash that escapes nothing.
        UnknownEscape = "unknown-escape",
    }
    "Evaluating" {
        /// A function gets the wrong number of arguments, or one that it cannot use.
        BadArgument = "bad-argument",
        /// A value cannot be converted to the type asked for.
        BadConversion = "bad-conversion",
        /// An operator or index does not apply to the value.
        BadOperand = "bad-operand",
        /// A regular expression is invalid.
        BadRegex = "bad-regex",
        /// A data type has invalid parameters.
        BadType = "bad-type",
        /// The program of `generate()` failed.
        CommandFailed = "command-failed",
        /// A number is divided by zero.
        DivisionByZero = "division-by-zero",
        /// The code called `fail()`.
        Fail = "fail",
        /// `break()`, `next()` or `return()` has nothing to leave.
        IllegalJump = "illegal-jump",
        /// Code reads a legacy fact, which the stored facts have and agents no longer send.
        LegacyFact = "legacy-fact",
        /// The code logged a message.
        Log = "log",
        /// A parameter has neither a value nor a default.
        MissingParameter = "missing-parameter",
        /// No option of a selector matches.
        NoMatch = "no-match",
        /// A string is used as a number.
        NumericCoercion = "numeric-coercion",
        /// A number is out of range.
        Overflow = "overflow",
        /// A variable is assigned twice.
        Reassignment = "reassignment",
        /// A value is not of the type required.
        TypeMismatch = "type-mismatch",
        /// A level of `hiera.yaml` names a function that does not exist.
        UnknownBackend = "unknown-backend",
        /// No module or manifest defines the class.
        UnknownClass = "unknown-class",
        /// A `Deferred` names a function that does not exist.
        UnknownDeferred = "unknown-deferred",
        /// No function has the name.
        UnknownFunction = "unknown-function",
        /// A class, resource or template has no such parameter.
        UnknownParameter = "unknown-parameter",
        /// What a class or node inherits is missing or not ready.
        UnknownParent = "unknown-parent",
        /// No resource type or data type has the name.
        UnknownResourceType = "unknown-resource-type",
        /// The variable is not set.
        UnknownVariable = "unknown-variable",
    }
    "Resources" {
        /// An application's `export`, `consume` or capability mapping does not work out.
        BadCapability = "bad-capability",
        /// An application's components are not each on one node.
        BadPlacement = "bad-placement",
        /// A stage is missing, or given to what is not a class.
        BadStage = "bad-stage",
        /// A tag has a character that tags cannot have.
        BadTag = "bad-tag",
        /// A title is empty, not a string, or fits no pattern of its type.
        BadTitle = "bad-title",
        /// A value cannot be part of a catalog.
        BadValue = "bad-value",
        /// A resource is declared twice.
        DuplicateDeclaration = "duplicate-declaration",
        /// One declaration gives a title twice.
        DuplicateTitle = "duplicate-title",
        /// An attribute is overridden from outside a subclass or collector.
        IllegalOverride = "illegal-override",
        /// An arrow leads from or to what is not a resource.
        IllegalRelationship = "illegal-relationship",
        /// A resource is overridden after it has been evaluated.
        LateOverride = "late-override",
        /// An application is declared outside `site`.
        MisplacedApplication = "misplaced-application",
        /// An environment catalog is asked for, and there is no `site`.
        NoSite = "no-site",
        /// Resources are exported or collected without a [PuppetDB](puppetdb.md).
        NoStoreconfigs = "no-storeconfigs",
        /// A reference names a resource that is not declared.
        UnknownResource = "unknown-resource",
    }
    "The agent" {
        /// The agent refuses a value, a provider, a reference or a duplicate, and so the whole catalog.
        AgentRefuses = "agent-refuses",
        /// Resources must each come before the other.
        DependencyCycle = "dependency-cycle",
        /// No module has the file that a `puppet:///modules/` source names.
        MissingSource = "missing-source",
        /// The server cannot send a string that is not UTF-8.
        NotSendable = "not-sendable",
    }
    "Hiera and data" {
        /// A data file or back end gives a value that Hiera cannot use.
        BadData = "bad-data",
        /// `hiera.yaml` is invalid.
        BadHieraConfig = "bad-hiera-config",
        /// A `%{...}` is invalid here.
        BadInterpolation = "bad-interpolation",
        /// A key is malformed, or can never reach a class.
        BadLookupKey = "bad-lookup-key",
        /// A merge is unknown, or does not fit the values.
        BadMerge = "bad-merge",
        /// A data file is read as clean, but Puppet will misread it.
        ByteOrderMark = "byte-order-mark",
        /// YAML, JSON or HOCON does not parse.
        DataSyntax = "data-syntax",
        /// The key for an encrypted value is missing, invalid or the wrong one.
        EyamlKey = "eyaml-key",
        /// An encrypted value is damaged.
        EyamlValue = "eyaml-value",
        /// A module's data sets a key outside the module.
        ForeignKey = "foreign-key",
        /// Hiera or `extlookup` has no value, and there is no default.
        LookupNotFound = "lookup-not-found",
        /// `not_found` was called outside a back end that may lack a value.
        NoSuchKey = "no-such-key",
        /// A stand-in takes the place of a value.
        Placeholder = "placeholder",
        /// A value needs itself.
        RecursiveLookup = "recursive-lookup",
    }
    "Ruby" {
        /// A Ruby file does not define the function that its name promises.
        BadFunction = "bad-function",
        /// A file in `.resource_types` is invalid.
        BadResourceType = "bad-resource-type",
        /// Ruby raised an exception that nothing rescued.
        RubyError = "ruby-error",
        /// Ruby printed something.
        RubyOutput = "ruby-output",
        /// Ruby or ERB does not parse.
        RubySyntax = "ruby-syntax",
    }
    "Nodes and environments" {
        /// The file of `--answers` is invalid.
        BadAnswers = "bad-answers",
        /// A node source's answer has the wrong shape.
        BadClassification = "bad-classification",
        /// `bunraku.toml` or `.puppet-lint.rc` is invalid.
        BadConfig = "bad-config",
        /// `environment.conf` has a fault, or a setting without effect.
        BadEnvironment = "bad-environment",
        /// The facts have the wrong shape.
        BadFacts = "bad-facts",
        /// A node's name is not safe as a file name or an argument.
        BadNodeName = "bad-node-name",
        /// A query is not one that PuppetDB takes.
        BadQuery = "bad-query",
        /// A setting is unknown, or its value invalid.
        BadSetting = "bad-setting",
        /// A file of `--stubs` holds more than functions.
        BadStub = "bad-stub",
        /// A fleet has two sets of facts for one name.
        DuplicateNode = "duplicate-node",
        /// A node source assigns another environment than the one compiled.
        Environment = "environment",
        /// Nodes failed, so nothing is collected from them.
        Exports = "exports",
        /// There is no code to compile.
        NoManifest = "no-manifest",
        /// The flags and facts name no node, or more than one.
        NoNode = "no-node",
        /// The classifier or LDAP failed.
        NodeSource = "node-source",
        /// The catalogs of an export stand in for the nodes that are not selected.
        StoredCatalogs = "stored-catalogs",
        /// No node definition or node source knows the node.
        UnknownNode = "unknown-node",
        /// The answers to a fleet's queries keep changing each other.
        Unsettled = "unsettled",
    }
    "Installing modules" {
        /// An archive is damaged, has the wrong checksum, or would write outside its folder.
        BadArchive = "bad-archive",
        /// A `Puppetfile` or `.fixtures.yml` is invalid.
        BadModuleList = "bad-module-list",
        /// A module needs another that is missing, or in a version that is not installed.
        Dependency = "dependency",
        /// A module, or the version of it that is named, cannot be fetched.
        Download = "download",
        /// A folder has local changes, or was not installed by bunraku, and so is left as it is.
        FolderKept = "folder-kept",
    }
    "Files and commands" {
        /// A stored catalog is invalid.
        BadCatalog = "bad-catalog",
        /// The secrets to mask in a report cannot be read.
        BadMask = "bad-mask",
        /// A file is not in UTF-8.
        Encoding = "encoding",
        /// A file, template or folder does not exist.
        FileNotFound = "file-not-found",
        /// `git` failed.
        Git = "git",
        /// bunraku has a bug.
        Internal = "internal",
        /// The input goes past one of the [limits](limits.md).
        Limit = "limit",
        /// A folder of stored catalogs lacks a node.
        NoCatalog = "no-catalog",
        /// A command found no file to work on.
        NoFiles = "no-files",
        /// A path leads outside [what code can reach](limits.md#what-code-can-reach).
        Outside = "outside",
        /// A path is absent, but exists in another case.
        PathCase = "path-case",
        /// The two sides of a `diff` differ in their Puppetfile, and share their modules.
        Puppetfile = "puppetfile",
        /// The closing count of a command.
        Summary = "summary",
        /// `fmt` would change a file.
        Unformatted = "unformatted",
        /// A question about the whole fleet has no answer while nodes fail.
        NodesFailed = "nodes-failed",
        /// A file or folder cannot be read.
        Unreadable = "unreadable",
        /// Puppet could do this, and bunraku cannot or will not.
        Unsupported = "unsupported",
        /// The output cannot be written.
        Unwritable = "unwritable",
        /// `--watch` waits for a change.
        Watching = "watching",
    }
}

impl fmt::Display for DiagnosticCode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.as_str())
    }
}

/// Compares with the code as users see it.
impl PartialEq<&str> for DiagnosticCode {
    fn eq(&self, name: &&str) -> bool {
        self.as_str() == *name
    }
}

impl From<SyntaxCode> for DiagnosticCode {
    fn from(code: SyntaxCode) -> DiagnosticCode {
        match code {
            SyntaxCode::Syntax => DiagnosticCode::Syntax,
            SyntaxCode::Dialect => DiagnosticCode::Dialect,
            SyntaxCode::Limit => DiagnosticCode::Limit,
            SyntaxCode::Overflow => DiagnosticCode::Overflow,
            SyntaxCode::ResourceWithoutTitle => DiagnosticCode::ResourceWithoutTitle,
            SyntaxCode::UnknownEscape => DiagnosticCode::UnknownEscape,
        }
    }
}

impl From<&RegexError> for DiagnosticCode {
    fn from(error: &RegexError) -> DiagnosticCode {
        match error {
            RegexError::Invalid(_) => DiagnosticCode::BadRegex,
            RegexError::Limit(_) => DiagnosticCode::Limit,
            RegexError::Unsupported(_) => DiagnosticCode::Unsupported,
        }
    }
}

impl From<&FormatError> for DiagnosticCode {
    fn from(error: &FormatError) -> DiagnosticCode {
        match error {
            FormatError::Limit => DiagnosticCode::Limit,
            _ => DiagnosticCode::BadArgument,
        }
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_page_is_current() {
        let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../docs/diagnostics.md");
        let page = std::fs::read_to_string(path).unwrap().replace("\r\n", "\n");
        let (introduction, _) = page.split_once("## Codes\n").unwrap();
        let current = format!("{introduction}## Codes\n{}", super::TABLES.replace(". |", " |"));
        if std::env::var_os("UPDATE_DOCS").is_some() {
            std::fs::write(path, current).unwrap();
        } else {
            assert!(page == current, "docs/diagnostics.md is stale: run with UPDATE_DOCS=1");
        }
    }
}
