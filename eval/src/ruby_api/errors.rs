//! Puppet's exception classes, and errors on their way between the two languages.
//!
//! An error that crosses and comes back arrives as what it was: `fail()` under a Ruby function
//! keeps its code and place, and Ruby can rescue by class what another function raised.

use bunraku_functions::{Jump, Unwind};
use bunraku_model::diagnostic::Label;
use bunraku_model::diagnostic::Raised;
use bunraku_model::{Diagnostic, DiagnosticCode, Name, error, name};
use bunraku_ruby::classes::{
    ARGUMENT_ERROR, LOAD_ERROR, OBJECT, RUNTIME_ERROR, STANDARD_ERROR, STOP_ITERATION,
    SYSTEM_STACK_ERROR,
};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Error, Location, Unwind as RubyUnwind, Vm, methods};

use super::Ruby;
use super::bridge::Bridge;

/// How many lines of Ruby an error shows.
const MOST_LABELS: usize = 3;

pub(super) static ERROR: NativeClass =
    NativeClass::class("Puppet::Error", &RUNTIME_ERROR).methods(&[&ERROR_METHODS]);
pub(super) static PARSE_ERROR: NativeClass = NativeClass::class("Puppet::ParseError", &ERROR);
pub(super) static DEV_ERROR: NativeClass = NativeClass::class("Puppet::DevError", &ERROR);
pub(super) static EXECUTION_FAILURE: NativeClass =
    NativeClass::class("Puppet::ExecutionFailure", &ERROR);
pub(super) static TYPE_ASSERTION_ERROR: NativeClass =
    NativeClass::class("Puppet::Pops::Types::TypeAssertionError", &ERROR);
pub(super) static JSON_ERROR: NativeClass =
    NativeClass::class("Puppet::Util::Json::ParseError", &STANDARD_ERROR);
pub(super) static YAML_ERROR: NativeClass =
    NativeClass::class("Puppet::Util::Yaml::YamlLoadError", &ERROR);
static WITH_ISSUE: NativeClass = NativeClass::class("Puppet::ParseErrorWithIssue", &PARSE_ERROR);
static PREFORMATTED: NativeClass = NativeClass::class("Puppet::PreformattedError", &WITH_ISSUE);
static DATA_BINDING: NativeClass = NativeClass::class("Puppet::DataBinding", &OBJECT);
static LOOKUP_ERROR: NativeClass =
    NativeClass::class("Puppet::DataBinding::LookupError", &PREFORMATTED);
pub(super) static RESOURCE_ERROR: NativeClass = NativeClass::class("Puppet::ResourceError", &ERROR);

static DUPLICATE: NativeClass =
    NativeClass::class("Puppet::Resource::Catalog::DuplicateResourceError", &ERROR);

pub(super) static CLASSES: &[&NativeClass] = &[
    &ERROR,
    &PARSE_ERROR,
    &DEV_ERROR,
    &EXECUTION_FAILURE,
    &TYPE_ASSERTION_ERROR,
    &JSON_ERROR,
    &YAML_ERROR,
    &WITH_ISSUE,
    &PREFORMATTED,
    &DATA_BINDING,
    &LOOKUP_ERROR,
    &RESOURCE_ERROR,
    &DUPLICATE,
];

methods! {
    static ERROR_METHODS for Ruby;
    // Given a file, a line and a column, a parse error shows them after its message.
    "initialize" (1..=7) => |vm, this, args| {
        let mut place = Vec::new();
        for (label, part) in ["file", "line", "column"].iter().zip(&args[1..]) {
            if vm.is_a(this, &PARSE_ERROR) && matches!(part, Ruby::Str(_) | Ruby::Int(_)) {
                place.push(format!("{label}: {}", &*vm.to_s(part)?.text()));
            }
        }
        let message = match place.is_empty() {
            true => args.at(0),
            false => format!("{} ({})", &*vm.to_s(&args[0])?.text(), place.join(", ")).into(),
        };
        vm.set_instance_variable(this, name!("message"), message).map(|()| Ruby::Nil)
    },
}

/// A Ruby error that is passing through Puppet code.
pub(super) struct Escaped {
    /// The message of the diagnostic that stands for it.
    message: String,
    error: Error,
}

/// The Puppet error or `break()` that an exception stands for.
#[derive(Clone)]
struct Origin(Option<Diagnostic>);

fn origin_key() -> Name {
    name!("puppet_origin")
}

/// What an exception stands for, if it was made from a Puppet error or from `break()`.
pub(super) fn origin(vm: &mut Vm<'_>, exception: &Ruby) -> Option<Option<Diagnostic>> {
    let origin = vm.instance_variable(exception, origin_key()).ok()??;
    origin.payload().map(|Origin(origin)| origin.clone())
}

impl Bridge<'_, '_> {
    /// Turns a Puppet error or jump into a Ruby one.
    pub(super) fn raise(&mut self, unwind: Unwind) -> Error {
        let Some(diagnostic) = unwind.error() else {
            if unwind.is(Jump::Break) {
                return self.exception(
                    &STOP_ITERATION,
                    "break() from context where this is illegal",
                    None,
                );
            }
            return RubyUnwind::Embedder(Box::new(unwind)).into();
        };
        let escaped =
            self.session().escaped.take().filter(|escaped| escaped.message == diagnostic.message);
        // Once Puppet code has given an exception a place, it is of Puppet's own class.
        let is_unchanged = |escaped: &Escaped| {
            diagnostic.place.is_none() || matches!(escaped.error.unwind(), RubyUnwind::Jump(_))
        };
        if let Some(Escaped { error, .. }) = escaped.filter(is_unchanged) {
            return error;
        }
        let raised = diagnostic.original.words.as_ref().map(|(raised, _)| *raised);
        let class = match diagnostic.code {
            DiagnosticCode::Unsupported | DiagnosticCode::Limit | DiagnosticCode::Internal => {
                return RubyUnwind::Embedder(Box::new(unwind)).into();
            }
            DiagnosticCode::LookupNotFound => &LOOKUP_ERROR,
            DiagnosticCode::DuplicateDeclaration if diagnostic.original.during.is_none() => {
                &DUPLICATE
            }
            _ if diagnostic.place.is_some() => &PREFORMATTED,
            _ if raised == Some(Raised::Assertion) => &TYPE_ASSERTION_ERROR,
            _ if raised == Some(Raised::Argument) => &ARGUMENT_ERROR,
            DiagnosticCode::BadArgument
            | DiagnosticCode::TypeMismatch
            | DiagnosticCode::UnknownFunction
            | DiagnosticCode::UnknownVariable => &ARGUMENT_ERROR,
            _ => &PARSE_ERROR,
        };
        self.exception(class, &diagnostic.original_message(), Some(diagnostic.clone()))
    }

    /// The exception with which the compile of `node` ends.
    pub(super) fn raise_for_node(&mut self, error: Diagnostic, node: &str) -> Error {
        let mut message = error.original_message();
        if error.code != DiagnosticCode::AgentRefuses {
            message += &format!(" on node {node}");
        }
        let class = match (error.code, &error.original.words) {
            (DiagnosticCode::Unsupported | DiagnosticCode::Limit | DiagnosticCode::Internal, _) => {
                return self.raise(error.into());
            }
            (DiagnosticCode::LookupNotFound, _) => &LOOKUP_ERROR,
            (DiagnosticCode::AgentRefuses, _) => &RESOURCE_ERROR,
            (_, Some((Raised::Bare, _))) => &ERROR,
            _ => &PREFORMATTED,
        };
        self.exception(class, &message, Some(error))
    }

    /// An exception that turns back into `origin` if nothing rescues it.
    pub(super) fn exception(
        &mut self,
        class: &'static NativeClass,
        message: &str,
        origin: Option<Diagnostic>,
    ) -> Error {
        let origin = Ruby::native(&OBJECT, Origin(origin));
        self.vm().error_with(class, message, &[(origin_key().as_str(), origin)])
    }

    /// Turns a Ruby error into a Puppet one. Its place is left to the Puppet call.
    #[cold]
    pub(super) fn escape(&mut self, error: Error) -> Unwind {
        let diagnostic = match error.unwind() {
            RubyUnwind::Exception(exception) => match self.describe(exception) {
                Some(diagnostic) => diagnostic,
                None => return Unwind::jump(Jump::Break, Default::default()),
            },
            RubyUnwind::Unsupported { what, location } => {
                let refusal = self.session().refusal.take();
                let diagnostic = refusal.unwrap_or_else(|| {
                    error!(Unsupported, "the Ruby code needs {what}, which bunraku does not have")
                });
                self.with_lines(diagnostic, location.as_slice())
            }
            RubyUnwind::Limit { message, location } => {
                self.with_lines(error!(Limit, "{message}"), location.as_slice())
            }
            RubyUnwind::Jump(_) => {
                error!(RubyError, "a Ruby block jumped out of the Puppet code that called it")
            }
            RubyUnwind::Embedder(_) => {
                let RubyUnwind::Embedder(own) = error.into_unwind() else {
                    unreachable!("it was matched")
                };
                return own.downcast().map_or_else(
                    |_| error!(Internal, "a foreign error passed through Ruby").into(),
                    |own| *own,
                );
            }
        };
        self.session().escaped = Some(Escaped { message: diagnostic.message.clone(), error });
        diagnostic.into()
    }

    /// The diagnostic for an exception, unless it stands for `break()`.
    fn describe(&mut self, exception: &Ruby) -> Option<Diagnostic> {
        let mut vm = self.vm();

        let locations = vm.exception_locations(exception);
        if let Some(origin) = origin(&mut vm, exception) {
            return Some(self.with_lines(origin?, &locations[..locations.len().min(1)]));
        }
        let message = vm.exception_message(exception);
        let diagnostic = if vm.is_a(exception, &LOAD_ERROR) {
            error!(Unsupported, "the Ruby code needs a library that is in no module: {message}")
        } else if vm.is_a(exception, &SYSTEM_STACK_ERROR) {
            error!(Limit, "the Ruby code nests too deeply: {message}")
        } else if vm.is_a(exception, &ERROR) {
            error!(RubyError, "{message}")
        } else {
            error!(RubyError, "{message} ({})", vm.class_name(exception))
        };
        Some(self.with_lines(diagnostic.in_puppet(Raised::Parse, message), &locations))
    }

    /// Labels the lines of Ruby that were running, innermost first.
    ///
    /// If the fault has its place in Puppet code, they are only calls that led there.
    fn with_lines(&mut self, mut diagnostic: Diagnostic, locations: &[Location]) -> Diagnostic {
        let mut locations = locations.to_vec();
        locations.dedup();
        // Ruby code further out is labelled when the error reaches it.
        let outer = self.heap.location();
        let own = locations.iter().rposition(|location| Some(*location) == outer);
        locations.truncate(own.map_or(usize::MAX, |own| own.max(1)));
        for (index, location) in locations.iter().take(MOST_LABELS).enumerate() {
            let source = match location.file.as_str() {
                super::programs::INLINE => {
                    self.session().inline.as_deref().map(bunraku_model::Source::inline)
                }
                file => self.code.ruby_source(file),
            };
            let Some(source) = source else { continue };
            let place = source.place(source.line_span(location.line));
            let is_shown = |shown: &bunraku_model::Place| {
                shown.span == place.span && shown.source.path() == source.path()
            };
            if diagnostic.place.is_some() {
                diagnostic.trace.push(Label { place, message: "in this Ruby code".into() });
            } else if !diagnostic.labels.iter().any(|label| is_shown(&label.place)) {
                diagnostic = diagnostic.label(
                    place,
                    if index == 0 { "in this Ruby code" } else { "called from here" },
                );
            }
        }
        diagnostic
    }
}
