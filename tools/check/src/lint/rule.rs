//! What each file under `rules/` declares.

use bunraku_model::{DiagnosticCode, Level};
use bunraku_syntax::SourceKind;

use super::file::File;
use super::finding::Report;
use crate::FileKind;

/// A check, with its entry in the reference.
#[derive(Debug)]
pub struct Rule {
    /// The name, for flags and control comments.
    pub name: &'static str,
    /// What it asks for and why, in Markdown.
    pub about: &'static str,
    /// Whether a finding is an error or a warning.
    pub level: Level,
    /// The gem that adds it to puppet-lint, if it is a plugin's.
    pub gem: Option<&'static str>,
    /// Whether it runs only on request.
    pub is_opt_in: bool,
    /// Code that breaks the rule.
    pub bad: &'static str,
    /// The same code put right, which is what a fix makes of it.
    pub good: &'static str,
    /// What a compile says when it comes to the same fault.
    pub foretells: &'static [DiagnosticCode],
    pub(super) fixes: Fixes,
    pub(super) reads: Reads,
    pub(super) check: fn(&File, &mut Report),
}

/// What the fixes of a rule keep. That is verified as far as it can be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Fixes {
    /// It has none, since any would change a catalog or need a person.
    Nothing,
    /// They keep the syntax tree.
    KeepTree,
    /// They change the tree, and not what it evaluates to.
    KeepMeaning,
    /// They turn what does not parse into what it can only have meant.
    Repair,
}

/// The files that a rule looks at.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Reads {
    /// Manifests and plans.
    Manifests,
    /// Manifests and EPP templates, with the index.
    NamesInCode,
    /// Hiera data, with the index.
    NamesInData,
    Everything,
}

impl Rule {
    pub(super) const WARNING: Rule = Rule {
        name: "",
        about: "",
        level: Level::Warning,
        gem: None,
        is_opt_in: false,
        bad: "",
        good: "",
        foretells: &[],
        fixes: Fixes::Nothing,
        reads: Reads::Manifests,
        check: |_, _| {},
    };

    pub(super) const ERROR: Rule = Rule { level: Level::Error, ..Rule::WARNING };

    /// The rule of this name.
    pub fn named(name: &str) -> Option<&'static Rule> {
        super::RULES.iter().copied().find(|rule| rule.name == name)
    }

    pub(super) fn needs_index(&self) -> bool {
        matches!(self.reads, Reads::NamesInCode | Reads::NamesInData)
    }

    pub(super) fn applies_to(&self, kind: FileKind) -> bool {
        match (self.reads, kind) {
            (Reads::Manifests, FileKind::Puppet(kind)) => kind != SourceKind::Template,
            // Bolt brings functions and types of its own.
            (Reads::NamesInCode, FileKind::Puppet(kind)) => kind != SourceKind::Plan,
            (Reads::NamesInData, kind) => kind.is_data(),
            (reads, _) => reads == Reads::Everything,
        }
    }
}
