//! Ruby files and ERB templates, parsed once for all compiles.

use std::sync::Arc;
use std::sync::atomic::AtomicU8;

use bunraku_functions::without_byte_order_mark;
use bunraku_model::{Diagnostic, DiagnosticCode, Name, Result, Source};
use bunraku_ruby::{Program, Required, SyntaxError};

use super::{Codebase, ruby_version};
use crate::host::path;
use crate::memo::{InlineTemplates, Memo};

/// The name under which the text of `inline_template` runs.
pub(super) const INLINE: &str = "(erb)";

/// The libraries that come with Puppet. Requiring one succeeds, and only using what it lacks fails.
const PUPPETS_OWN: [&str; 8] = [
    "hocon",
    "puppet",
    "puppet_x",
    "puppet_pal",
    "facter",
    "hiera",
    "hiera_puppet",
    "semantic_puppet",
];

/// The files of Puppet's own that modules require most. They come first on the load path, so no
/// module is searched for them.
const PUPPETS_FILES: &str = "facter puppet puppet/file_serving/content \
    puppet/file_serving/metadata puppet/parameter/boolean puppet/parameter/path \
    puppet/parser/functions puppet/property/boolean puppet/property/keyvalue puppet/property/list \
    puppet/property/ordered_list puppet/resource_api puppet/type puppet/type/file/group \
    puppet/type/file/mode puppet/type/file/owner puppet/util puppet/util/checksums \
    puppet/util/diff puppet/util/execution puppet/util/filetype puppet/util/json puppet/util/log \
    puppet/util/symbolic_file_mode";

/// The gems that come with Puppet and have no counterpart here, or not for each of their files.
const PUPPETS_GEMS: [&str; 4] = ["concurrent", "deep_merge", "fast_gettext", "scanf"];

pub(crate) type Parsed = std::result::Result<Arc<Program>, SyntaxError>;

/// The Ruby code of an environment.
#[derive(Default)]
pub(crate) struct Shared {
    files: Memo<String, Result<Parsed>>,
    templates: Memo<String, Result<Parsed>>,
    inline: InlineTemplates<Parsed>,
    /// The file that each name given to `require` leads to.
    libraries: Memo<String, Option<String>>,
    pub(super) data_type_files: Memo<Name, Option<String>>,
    pub(super) type_extras: Memo<Name, super::resource_types::Extras>,
    /// The level of tracking that the last compile needed.
    pub(super) tracking: AtomicU8,
    pub(super) steps: super::sharing::Steps,
    /// Each folder of providers: its type, and the folder that it is in.
    pub(super) provider_folders: Memo<(), Vec<(String, String)>>,
    pub(super) provider_files: Memo<Name, Vec<String>>,
    /// Whether the providers of a resource type give it an attribute.
    pub(super) provided: Memo<(Name, Name), Result<bool>>,
    /// What the `valid_parameter?` of a type has said of an attribute.
    pub(super) accepted: Memo<(Name, Name), Result<bool>>,
}

impl dyn Codebase + '_ {
    fn parsed_ruby(&self, file: &str) -> &Result<Parsed> {
        self.shared().files.get_or_init(file, || {
            let text = self.read_bytes(file)?;
            Ok(self.parse_ruby(file, "ruby", &text, &|| {
                Program::ruby_as(ruby_version(self.dialect()), file, &text)
            }))
        })
    }

    fn read_bytes(&self, file: &str) -> Result<Vec<u8>> {
        self.host().read(file).map_err(|error| error.to_error(file))
    }

    /// The program in a Ruby file.
    pub(super) fn ruby_file(&self, file: &str) -> Result<&Arc<Program>> {
        self.checked(self.parsed_ruby(file), file)
    }

    /// The program of an ERB file.
    pub(crate) fn erb_file(&self, file: &str) -> Result<&Arc<Program>> {
        let parse = || {
            let text = self.read_bytes(file)?;
            let text = without_byte_order_mark(&text, self.dialect())?;
            Ok(self.parse_ruby(file, "erb", text, &|| {
                Program::erb_as(ruby_version(self.dialect()), file, text, "-")
            }))
        };
        self.checked(self.shared().templates.get_or_init(file, parse), file)
    }

    /// The program of ERB text.
    pub(super) fn erb_inline(&self, text: &str) -> Result<Arc<Program>> {
        let parsed = self.shared().inline.get_or_make(text, || {
            Program::erb_as(ruby_version(self.dialect()), INLINE, text.as_bytes(), "-")
        });
        parsed.map_err(|fault| syntax_error(&fault, Some(Source::inline(text))))
    }

    fn checked<'a>(&self, parsed: &'a Result<Parsed>, file: &str) -> Result<&'a Arc<Program>> {
        let parsed = parsed.as_ref().map_err(Clone::clone)?;
        parsed.as_ref().map_err(|fault| syntax_error(fault, self.ruby_source(file)))
    }

    /// The text of a Ruby file, to show a line of it.
    pub(super) fn ruby_source(&self, file: &str) -> Option<Arc<Source>> {
        let bytes = self.host().read(file.starts_with('/').then_some(file)?).ok()?;
        Some(Source::file(file, String::from_utf8_lossy(&bytes)))
    }

    /// What `require name` finds. The load path is the `lib` folders of the environment and its
    /// modules.
    pub(super) fn ruby_library(&self, name: &str) -> Required {
        let file = self.shared().libraries.get_or_init(name, || {
            if PUPPETS_FILES.split(' ').any(|own| own == name) {
                return None;
            }
            let roots = self.modules().map(|module| module.path).chain([self.root()]);
            let mut candidates = roots.map(|root| format!("{root}/lib/{name}.rb"));
            let absolute = name.starts_with('/').then(|| format!("{name}.rb"));
            let exists = |file: &String| self.host().is_file(file);
            let found =
                if absolute.is_some() { absolute.filter(exists) } else { candidates.find(exists) };
            found.map(|file| path::normalize(&file).into_owned())
        });
        let is_puppets = || {
            name.split_once('/').map_or(PUPPETS_OWN.contains(&name), |(top, _)| {
                top != "puppet_x" && PUPPETS_OWN.contains(&top)
            })
        };
        match file.as_deref().map(|file| self.parsed_ruby(file)) {
            Some(Ok(Ok(program))) => Required::Program(Arc::clone(program)),
            Some(Ok(Err(fault))) => Required::Invalid(fault.clone()),
            None if is_puppets() => Required::Provided,
            None if name.split('/').next().is_some_and(|top| PUPPETS_GEMS.contains(&top)) => {
                Required::Unsupported
            }
            _ => Required::Missing,
        }
    }
}

fn syntax_error(fault: &SyntaxError, source: Option<Arc<Source>>) -> Diagnostic {
    let code = if fault.is_limit { DiagnosticCode::Limit } else { DiagnosticCode::RubySyntax };
    let mut error = Diagnostic::error(code, fault.explanation());
    error.hints.extend(fault.hint().map(String::from));
    match source {
        Some(source) => error.label(source.place(source.line_span(fault.line)), "on this line"),
        None => error,
    }
}
