//! What Ruby code can ask of a compile in a dialogue, and how each is answered.

use bunraku_functions::Flow;
use bunraku_hiera::Strictness;
use bunraku_model::diagnostic::Raised;
use bunraku_model::program::{Definition, DefinitionKind};
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Name, Value, error};
use bunraku_ruby::Location;
use smol_str::SmolStr;

use crate::ruby_api::bridge::Bridge;
use crate::ruby_api::{Compile, ScopeHandle};

/// A question, or a request. Values that may be arrays or hashes are sent beside it.
#[derive(Clone, PartialEq)]
pub(in crate::ruby_api) enum Question {
    /// A variable by its name in any form, read at this line. An unset one is `default`, and a set
    /// one that is `default` too is told from it by [`Question::HasValue`].
    Variable(Name, Option<Location>),
    /// What a template's instance variable of this name has, read at this line.
    TemplateVariable(Name, Option<Location>),
    /// The entry that a hash of all variables has for this name.
    Visible(Name),
    /// Whether a variable has a value, asked at this line. With `true`, `undef` counts as one.
    HasValue(Name, bool, Option<Location>),
    /// Whether `defined` would find a variable.
    IsSet(Name, Option<Location>),
    /// Reports the reading of an unset variable, as the setting `strict` says.
    Unset(Name, Option<Location>),
    /// A fact, or a part of one.
    Fact(Name),
    Setting(Name),
    /// The file and line of each active call, innermost first, up to so many.
    Calls(usize),
    /// The result of a function for the values.
    Call(Name),
    /// That of a built-in function, whatever else has its name.
    CallBuiltin(Name),
    /// Loads a 3.x function, and gives its [`LegacyKind`].
    LoadLegacy(Name),
    /// Loads a function if it is written in Ruby, and gives its key.
    LoadRuby(Name),
    /// Loads a class or defined type, and gives what tells it from another of its name.
    LoadDefinition(DefinitionKind, Name),
    /// The number of the resource with a type and a title.
    Resource(Name, SmolStr),
    Log(Level, DiagnosticCode, SmolStr),
    /// Whether a warning with this key is the first.
    IsFirstWarning(SmolStr),
    /// The value with its `%{...}` filled in.
    Interpolate,
    /// Whether anyone will read what a back end has to explain.
    IsExplaining,
    /// Whether the back end's context has the value as a key.
    IsCached,
    /// Gives that context a key and a value.
    Cache,
}

/// What `function_name` leads to.
#[derive(Clone, Copy)]
pub(in crate::ruby_api) enum LegacyKind {
    Ruby,
    Builtin,
    /// A stub, or a function of the embedder.
    Replacement,
}

impl LegacyKind {
    pub fn of(answer: &Value) -> Option<LegacyKind> {
        let all = [LegacyKind::Ruby, LegacyKind::Builtin, LegacyKind::Replacement];
        all.get(answer.as_int()? as usize).copied()
    }
}

impl Question {
    pub(super) fn is_about_context(&self) -> bool {
        matches!(self, Question::IsCached | Question::Cache)
    }

    /// About how much memory it holds.
    pub(super) fn bytes(&self) -> usize {
        match self {
            Question::Resource(_, text) | Question::Log(.., text) => text.len(),
            Question::IsFirstWarning(text) => text.len(),
            _ => 0,
        }
    }
}

impl<'e> Bridge<'_, 'e> {
    /// Has the compile answer a question. `context` is the one that it is about, if any.
    pub(super) fn answer(
        &mut self,
        scope: ScopeHandle,
        question: &Question,
        values: &mut [Value],
        context: Option<&Value>,
    ) -> Flow {
        Ok(match *question {
            Question::Variable(name, line) => {
                let found = self.answering()?.variable(scope, &name);
                self.read_variable(scope, name, found, line)?.unwrap_or(Value::Default)
            }
            Question::TemplateVariable(name, line) => {
                let found = self.answering()?.template_variable(scope, name);
                let found = found.or_else(|| self.oddly_named(name)).filter(|it| !it.is_undef());
                self.read_variable(scope, name, found, line)?.into()
            }
            Question::Visible(name) => self.answering()?.template_variable(scope, name).into(),
            Question::HasValue(name, counts_undef, line) => {
                let found = self.answering()?.variable(scope, &name);
                let found = self.read_variable(scope, name, found, line)?;
                found.is_some_and(|value| counts_undef || !value.is_undef()).into()
            }
            Question::IsSet(name, line) => {
                let found = self.answering()?.is_variable_set(scope, &name).then_some(Value::Undef);
                self.read_variable(scope, name, found, line)?.is_some().into()
            }
            Question::Unset(name, line) => self.report_unset(name, line).map(|()| Value::Undef)?,
            Question::Fact(name) => {
                Value::from(crate::resource_types::core::fact(&self.node.facts, &name).cloned())
                    .apart()
            }
            Question::Setting(name) => {
                let changed = self.session().settings.get(&name).cloned();
                changed.or_else(|| self.context.setting(&name)).into()
            }
            Question::Calls(most) => {
                let calls = self.answering()?.call_stack().take(most);
                let file = |path: Option<&std::sync::Arc<str>>| match path {
                    Some(path) => Value::String(path.clone().into()),
                    None => "unknown".into(),
                };
                calls
                    .flat_map(|(source, line)| [file(source.path()), Value::Int(line.into())])
                    .collect()
            }
            Question::Call(name) => self.answering()?.call_function(scope, name, values, None)?,
            Question::CallBuiltin(name) => {
                let builtin = bunraku_functions::find(&name, self.code.dialect());
                let builtin =
                    builtin.ok_or_else(|| error!(Internal, "'{name}' is not built in"))?;
                self.answering()?.call_builtin(scope, builtin, values)?
            }
            Question::LoadLegacy(name) => {
                let kind = self.load_legacy(name).map_err(|error| self.escape(error))?;
                kind.map(|kind| kind as i64).into()
            }
            Question::LoadRuby(name) => match self.answering()?.ruby_function(name)? {
                Some(function) => {
                    self.load_function(function).map_err(|error| self.escape(error))?;
                    Value::Int(function.key() as i64)
                }
                None => Value::Undef,
            },
            Question::LoadDefinition(kind, name) => {
                let found = self.answering()?.find_definition(kind, name)?;
                let place = |found: &Definition| {
                    let (file, line) = (found.place.source.path(), found.place.line());
                    let file = file.map(|file| Value::String(file.clone().into()));
                    vec![file.into(), Value::Int(line.into()), found.parent.into()]
                };
                found.map(place).into()
            }
            Question::Resource(type_name, ref title) => {
                let found = self.answering()?.find_resource(type_name, title)?;
                found.map(|resource| i64::from(resource.0)).into()
            }
            Question::Log(level, code, ref text) => {
                self.context.log(Diagnostic::new(level, code, text.as_str()));
                // This is where a loop that logs without end meets the limit on messages.
                self.context.check_limits().map(|()| Value::Undef)?
            }
            Question::IsFirstWarning(ref key) => self.session().warned.insert(key.clone()).into(),
            Question::Interpolate => self.answering()?.interpolate(&values[0])?,
            Question::IsExplaining => self.answering()?.is_explaining().into(),
            Question::IsCached => context.is_some_and(|it| self.is_cached(it, &values[0])).into(),
            Question::Cache => {
                context.inspect(|it| crate::ruby_api::lookup::cache_later(it, values));
                Value::Undef
            }
        })
    }

    fn answering(&mut self) -> Flow<&mut dyn Compile<'e>> {
        if let Err(error) = self.compile() {
            return Err(self.escape(error));
        }
        Ok(self.context.compile().expect("there is a compile"))
    }

    fn read_variable(
        &mut self,
        scope: ScopeHandle,
        name: Name,
        found: Option<Value>,
        line: Option<Location>,
    ) -> Flow<Option<Value>> {
        if found.is_some() {
            let place = self.place_of(line);
            self.answering()?.note_variable(scope, &name, &place);
        }
        Ok(found)
    }

    fn report_unset(&mut self, name: Name, line: Option<Location>) -> Flow<()> {
        let mut unknown = error!(UnknownVariable, "unknown variable '${name}'")
            .in_puppet(Raised::Argument, format!("Undefined variable '{name}'"));
        match self.session().strictness().unwrap_or(self.code.strictness()) {
            Strictness::Error => {
                let place = self.place_of(line);
                self.answering()?.refuse(unknown, &place)?;
            }
            Strictness::Warning => {
                unknown.level = Level::Warning;
                self.answering()?.warn_once(unknown);
            }
            Strictness::Off => {}
        }
        Ok(())
    }
}
