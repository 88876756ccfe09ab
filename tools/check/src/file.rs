//! The check of one file.

use std::sync::Arc;

use bunraku_hiera::{Format, Strictness, check_config, check_data};
use bunraku_model::semantics::RubyVersion;
use bunraku_model::validate::{self, SourceKind};
use bunraku_model::{Diagnostic, DiagnosticCode, Dialect, Level, Semantics, Source};
use bunraku_project::files;
use bunraku_ruby::{Program, Version};

/// A file to check.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Target {
    /// Its path as the user would write it, or `-` for standard input.
    pub path: String,
    /// What it holds.
    pub kind: FileKind,
    /// The name under which the autoloader finds it, if it is known to be in a module.
    pub namespace: Option<String>,
}

/// What a file holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FileKind {
    /// Code in the Puppet language.
    Puppet(SourceKind),
    /// An ERB template.
    Erb,
    /// A `hiera.yaml`.
    HieraConfig,
    /// Hiera data as YAML.
    Yaml,
    /// Hiera data as JSON.
    Json,
}

impl FileKind {
    /// What a file holds, going by its name alone.
    pub fn of(name: &str) -> Option<FileKind> {
        Some(match name.rsplit_once('.')?.1 {
            "pp" if is_plan(name) => FileKind::Puppet(SourceKind::Plan),
            "pp" => FileKind::Puppet(SourceKind::Manifest),
            "epp" => FileKind::Puppet(SourceKind::Template),
            "erb" => FileKind::Erb,
            "yaml" if name.rsplit('/').next() == Some("hiera.yaml") => FileKind::HieraConfig,
            "yaml" | "yml" | "eyaml" => FileKind::Yaml,
            "json" => FileKind::Json,
            _ => return None,
        })
    }

    /// Whether this is Hiera data.
    pub fn is_data(self) -> bool {
        matches!(self, FileKind::Yaml | FileKind::Json)
    }

    /// A file that the user names is a manifest unless its name says otherwise.
    pub fn of_given(name: &str) -> FileKind {
        FileKind::of(name).unwrap_or(FileKind::Puppet(SourceKind::Manifest))
    }
}

/// Whether a manifest is below a `plans` folder that is not itself among a module's manifests.
fn is_plan(name: &str) -> bool {
    let above = if name.starts_with('/') { "" } else { files::current_folder() };
    let folders = name.rsplit('/').chain(above.rsplit('/'));
    let mut roles = folders.filter(|folder| matches!(*folder, "plans" | "manifests"));
    roles.next() == Some("plans") && roles.next() != Some("manifests")
}

impl Target {
    /// The messages about the file's text, which an editor may hold unsaved.
    pub fn check(&self, source: &Arc<Source>, dialect: Dialect) -> Vec<Diagnostic> {
        let is_strict = Semantics::of(dialect).strict_by_default;
        let strictness = if is_strict { Strictness::Error } else { Strictness::Warning };
        match self.kind {
            FileKind::Puppet(kind) => self.check_puppet(source, kind, dialect),
            FileKind::Erb => check_erb(source, dialect).into_iter().collect(),
            FileKind::HieraConfig => check_config(source),
            FileKind::Yaml => check_data(source, Format::Yaml, strictness),
            FileKind::Json => check_data(source, Format::Json, strictness),
        }
    }

    fn check_puppet(
        &self,
        source: &Arc<Source>,
        kind: SourceKind,
        dialect: Dialect,
    ) -> Vec<Diagnostic> {
        let mut checked = validate::check(source, kind, dialect);
        if let Some(namespace) = self.namespace.as_ref().filter(|_| checked.error().is_none()) {
            // A compile minds these only if it loads the file, which it may never do.
            for mut misplaced in validate::check_location(&checked.tree, source, namespace, dialect)
            {
                misplaced.level = Level::Warning;
                checked.diagnostics.push(misplaced);
            }
        }
        checked.diagnostics
    }
}

pub(crate) fn check_erb(source: &Arc<Source>, dialect: Dialect) -> Option<Diagnostic> {
    // Prism reads no syntax as old as Ruby 2.3's.
    let is_newest = Semantics::of(dialect).ruby == RubyVersion::V4_0;
    let version = if is_newest { Version::V4_0 } else { Version::V3_1 };
    let fault = Program::erb_as(version, "template", source.text().as_bytes(), "-").err()?;
    let code = if fault.is_limit { DiagnosticCode::Limit } else { DiagnosticCode::Syntax };
    let mut error = Diagnostic::error(code, fault.explanation());
    error.hints.extend(fault.hint().map(String::from));
    Some(error.at(source.place(source.line_span(fault.line))))
}
