//! ERB templates, whose instance variables are the Puppet variables of the calling scope.

use std::cell::Cell;
use std::sync::Arc;

use bunraku_functions::{Flow, Template};
use bunraku_model::{Diagnostic, DiagnosticCode, Name, Semantics, Value, name};
use bunraku_primitives::NameMap;
use bunraku_reads::Digest;
use bunraku_ruby::classes::{NAME_ERROR, NOT_IMPLEMENTED_ERROR, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Program};

use super::bridge::Bridge;
use super::errors::PARSE_ERROR;
use super::sharing::Question;
use super::{Context, Raising, Ruby, ScopeHandle, puppet, scope, util};

pub(super) static WRAPPER: NativeClass =
    NativeClass::class("Puppet::Parser::TemplateWrapper", &OBJECT)
        .including(&[&util::UTIL])
        .methods(&[&TEMPLATE_METHODS.methods, &puppet::LOGGING.methods]);
static EPP: NativeClass = NativeClass::class("Puppet::Pops::Evaluator::EppEvaluator", &OBJECT)
    .class_methods(&[&EPP_FUNCTIONS.methods]);

pub(super) static CLASSES: &[&NativeClass] = &[&WRAPPER, &EPP];

/// A call of a method that does not exist.
struct Slip {
    name: Name,
    receiver: Receiver,
    /// The template's instance variables.
    known: Vec<Name>,
}

#[derive(PartialEq)]
enum Receiver {
    Nil,
    Template,
}

/// The `self` of a template.
#[derive(Clone)]
struct Wrapper {
    scope: ScopeHandle,
    file: Cell<Option<Name>>,
}

bound! {
    static TEMPLATE_METHODS;
    "initialize" (1) => |bridge, this, args| {
        this.set_payload(Wrapper { scope: bridge.payload(&args[0])?, file: None.into() });
        Ok(Ruby::Nil)
    },
    "file=" (1) => |bridge, this, args| {
        let reference = bridge.text(&args[0])?;
        let Some(file) = bridge.code.find_file("templates", &reference) else {
            return Err(
                bridge.error(&PARSE_ERROR, format!("Could not find template '{reference}'"))
            );
        };
        bridge.vm().payload::<Wrapper>(this)?.file.set(Some(Name::new(file)));
        Ok(args.at(0))
    },
    "result" (0..=1) => result,
    "scope" (0) => |bridge, this, _| scope_of(bridge, this),
    "file" (0) => |bridge, this, _| {
        Ok(bridge.payload::<Wrapper>(this)?.file.get().map(Name::as_str).into())
    },
    "has_variable?" (1) => |bridge, this, args| {
        let (scope, name) = (scope_of(bridge, this)?, bridge.text(&args[0])?);
        bridge.send(&scope, name!("include?"), &[name.into()])
    },
    "classes" (0) => |bridge, _, _| bridge.ask_catalog("classes", &[]),
    "all_tags" (0) => |bridge, _, _| bridge.ask_catalog("tags", &[]),
    "tags" (0) => |bridge, this, _| {
        match Semantics::of(bridge.code.dialect()).template_tags {
            false => {
                Err(bridge.error(&NOT_IMPLEMENTED_ERROR, "Call 'all_tags' instead."))
            }
            _ => {
                let scope = scope_of(bridge, this)?;
                let resource = bridge.send(&scope, "resource", &[])?;
                bridge.send(&resource, "tags", &[])
            }
        }
    },
    "to_s" (0) => |bridge, this, _| {
        Ok(format!(
            "template[{}]",
            bridge.payload::<Wrapper>(this)?.file.get().map_or("inline", Name::as_str)
        )
        .into())
    },
    "method_missing" (1..) => variable_as_method,
}

bound! {
    static EPP_FUNCTIONS;
    "inline_epp" (2..=3) => |bridge, _, args| {
        call_in_scope(bridge, "inline_epp", &args[0], &args[1], args.given(2))
    },
    "epp" (3..=4) => |bridge, _, args| {
        call_in_scope(bridge, "epp", &args[0], &args[1], args.given(3))
    },
}

fn call_in_scope(
    bridge: &mut Bridge<'_, '_>,
    function: &str,
    scope: &Ruby,
    template: &Ruby,
    parameters: Option<&Ruby>,
) -> Raising {
    let arguments: Vec<_> = [template].into_iter().chain(parameters).cloned().collect();
    let scope = bridge.payload(scope)?;
    bridge.call_function(scope, &function.into(), &arguments, None)
}

/// Renders text or the file for code that has made its own wrapper, usually to add variables.
fn result(bridge: &mut Bridge<'_, '_>, this: &Ruby, args: Args<'_>) -> Raising {
    let (Wrapper { scope, file }, code) = (bridge.payload(this)?, bridge.code);
    let program = match (args.given(0), file.get()) {
        (None, Some(file)) => code.erb_file(&file).map(Arc::clone),
        _ => code.erb_inline(&bridge.vm().to_text(&args.at(0))?),
    };
    let program = program.map_err(|error| bridge.raise(error.into()))?;
    for (name, value) in bridge.compile()?.visible_variables(scope) {
        if let Some(name) = name.as_str().filter(|_| !value.is_undef()) {
            let (name, value) = (format!("@{}", plain_name(name)), bridge.to_ruby(&value)?);
            bridge.vm().set_instance_variable(this, name.as_str(), value)?;
        }
    }
    render(bridge, &program, this)
}

fn render(bridge: &mut Bridge<'_, '_>, program: &Arc<Program>, wrapper: &Ruby) -> Raising {
    bridge.vm().run_within(program, wrapper, &[(&WRAPPER).into()])
}

fn scope_of(bridge: &mut Bridge<'_, '_>, this: &Ruby) -> Raising {
    let Wrapper { scope, .. } = bridge.payload(this)?;
    Ok(bridge.scope_object(scope))
}

/// Up to Puppet 3, a template can read a variable as a method.
fn variable_as_method(bridge: &mut Bridge<'_, '_>, this: &Ruby, args: Args<'_>) -> Raising {
    let (Wrapper { scope, .. }, name) = (bridge.payload(this)?, bridge.name(&args[0])?);
    if Semantics::of(bridge.code.dialect()).variables_as_methods
        && let Some(value) = bridge.find_variable(scope, name)?
    {
        return bridge.lend_variable(scope, name, &value);
    }
    Err(scope::no_method(bridge, this, name))
}

/// The name of the instance variable for a Puppet variable, without its `@`.
fn plain_name(name: &str) -> String {
    name.replace(|c: char| !c.is_ascii_alphanumeric(), "_")
}

impl dyn Context<'_> + '_ {
    /// Renders `template()` or `inline_template()`.
    pub(crate) fn render_erb(&mut self, template: Template<'_>) -> Flow {
        let code = self.code();
        let (program, file) = match template {
            Template::File(reference) => {
                let file = code
                    .find_file("templates", reference)
                    .ok_or_else(|| code.missing_file("templates", reference))?;
                (Arc::clone(code.erb_file(file)?), Some(Name::new(file)))
            }
            Template::Inline(text) => {
                self.session().inline = Some(text.into());
                (code.erb_inline(text)?, None)
            }
        };
        let mut slip = None;
        let callee = match template {
            Template::File(_) => Digest::of(program.file().as_bytes()),
            Template::Inline(text) => Digest::default().then(text.as_bytes()),
        };
        let run = |bridge: &mut Bridge, _: &mut [Value]| {
            let wrapper = Wrapper { scope: bridge.compile()?.current_scope(), file: file.into() };
            let this = Ruby::with_lazy_variables(&WRAPPER, wrapper);
            let text = render(bridge, &program, &this)
                .inspect_err(|error| slip = bridge.slip_behind(error, &this))?;
            Ok(Value::from_bytes(&bridge.vm().to_s(&text)?.bytes()))
        };
        let rendered = self.in_ruby(|bridge| bridge.shared(Some(callee), &mut [], run));
        rendered.map_err(|unwind| {
            unwind.map_error(|error| {
                let error = as_template_failure(error, file);
                let error = slip.iter().fold(error, |it, slip| self.with_variable_hint(it, slip));
                self.offer_other_file(error, file)
            })
        })
    }

    /// Explains a template's two common slips: a variable without its `@`, and one that is not set.
    #[cold]
    fn with_variable_hint(&self, error: Diagnostic, slip: &Slip) -> Diagnostic {
        let is_fresh = error.code == DiagnosticCode::RubyError && error.hints.is_empty();
        let Some(line) = error.labels.first().filter(|_| is_fresh).map(|label| label.place.clone())
        else {
            return error;
        };
        let Slip { name, receiver, known } = slip;
        let is_known = |name: &str| known.iter().any(|known| &known[1..] == name);
        if *receiver == Receiver::Template && is_known(name) {
            let hint = format!("write `@{name}` for the Puppet variable");
            return error.hint(hint);
        }
        if *receiver == Receiver::Nil
            && let Some(fact) = self.absent_fact(&line.source.text()[line.span.range()])
        {
            return error.hint(format!("the node '{}' has no fact '{fact}'", self.node().name));
        }
        let after_ats = line.source.text()[line.span.range()].split('@').skip(1);
        let mut used = after_ats
            .filter_map(|rest| rest.split(|c: char| !c.is_alphanumeric() && c != '_').next());
        match used.find(|name| !name.is_empty() && !is_known(name)) {
            Some(name) if *receiver == Receiver::Nil => error
                .hint(format!("no Puppet variable gives `@{name}` a value"))
                .suggest(&format!("@{name}"), known.iter().map(|name| name.as_str())),
            _ => error,
        }
    }

    /// The first fact that a line reads as `@facts['a']['b']` and the node lacks, with dots.
    fn absent_fact(&self, line: &str) -> Option<String> {
        line.split("@facts").skip(1).find_map(|rest| {
            let keys = rest.split_inclusive(']').map_while(|index| {
                let quoted = index.strip_prefix('[')?.strip_suffix(']')?;
                quoted.strip_prefix(['\'', '"'])?.strip_suffix(['\'', '"'])
            });
            let (mut facts, mut path) = (&*self.node().facts, Vec::new());
            for key in keys {
                path.push(key);
                let Some(fact) = facts.get(key) else { return Some(path.join(".")) };
                facts = fact.as_hash()?;
            }
            None
        })
    }
}

impl Bridge<'_, '_> {
    fn slip_behind(&mut self, error: &bunraku_ruby::Error, this: &Ruby) -> Option<Slip> {
        let exception = error.exception().filter(|it| self.heap.is_a(it, &NAME_ERROR))?;
        let receiver = match self.send(exception, "receiver", &[]).ok()? {
            Ruby::Nil => Receiver::Nil,
            other if other.is_same(this) => Receiver::Template,
            _ => return None,
        };
        let name = self.send(exception, "name", &[]).and_then(|name| self.name(&name)).ok()?;
        Some(Slip { name, receiver, known: self.template_variable_names(this) })
    }

    pub(super) fn template_variable_names(&mut self, this: &Ruby) -> Vec<Name> {
        let variables = this
            .payload()
            .zip(self.context.compile())
            .map(|(&Wrapper { scope, .. }, compile)| compile.visible_variables(scope));
        let set = variables.iter().flatten().filter(|(_, value)| !value.is_undef());
        set.filter_map(|(name, _)| Some(Name::new(&format!("@{}", plain_name(name.as_str()?)))))
            .collect()
    }

    /// The fact or parameter that has another character where `name` has an underscore.
    pub(super) fn oddly_named(&mut self, name: Name) -> Option<Value> {
        let node = self.node;
        let odd_names = self.session().odd_names.get_or_insert_with(|| {
            let named = node
                .facts
                .iter()
                .chain(&node.parameters)
                .filter_map(|(name, value)| Some((name.as_str()?, value)));
            let odd = named.filter(|(name, _)| {
                name.bytes().any(|byte| !byte.is_ascii_alphanumeric() && byte != b'_')
            });
            odd.map(|(name, value)| (Name::new(&plain_name(name)), value.clone()))
                .collect::<NameMap<_>>()
        });
        odd_names.get(&name).cloned()
    }

    /// The value of `@name` in a template. A variable that is `undef` leaves it unset.
    pub(super) fn template_variable(&mut self, this: &Ruby, name: &str) -> Raising<Option<Ruby>> {
        let (Wrapper { scope, .. }, name) = (self.payload(this)?, Name::new(name));
        match self.ask(scope, Question::TemplateVariable(name, self.heap.location()), &mut [])? {
            Value::Undef => Ok(None),
            value => self.lend_variable(scope, name, &value).map(Some),
        }
    }
}

/// Puppet puts words of its own before those of what a template raises.
#[cold]
fn as_template_failure(mut error: Diagnostic, file: Option<Name>) -> Diagnostic {
    let line = error.labels.first().map_or(0, |label| label.place.line());
    if let Some((_, words)) = error.original.words.as_mut() {
        *words = match file {
            Some(file) => format!(
                "Failed to parse template {file}:\n  Filepath: {file}\n  Line: {line}\n  Detail: {words}\n"
            ),
            None => format!("Failed to parse inline template: {words}"),
        };
    }
    error
}
