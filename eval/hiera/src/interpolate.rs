//! `%{...}` in data and in `hiera.yaml`.

use bunraku_model::program::is_reserved_variable;
use bunraku_model::value::{Collection, Tracking};
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Result, Value, bail, error};
use bunraku_primitives::{Name, name, with_stack};
use winnow::Parser;
use winnow::combinator::delimited;
use winnow::stream::AsChar;
use winnow::token::take_while;

use crate::Strictness;
use crate::data::{find_part, is_undef_symbol, needs_work, validate};
use crate::key::{Key, quoted};
use crate::search::{Guard, Search};

/// How many `%{...}` one lookup may evaluate, with all the lookups that they start.
pub const MAX_INTERPOLATIONS: usize = 1_000_000;
/// How long a string may grow by interpolation.
pub const MAX_INTERPOLATED_BYTES: usize = 16 << 20;

/// What is being interpolated.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Mode {
    /// A value, in which functions such as `lookup` may be used.
    Data,
    /// A location of version 5, in which an unknown variable is always empty.
    Path,
    /// Anything else in `hiera.yaml`.
    Setting,
}

/// The text before the first `%{...}`, the expression in it, and the text after it.
pub(crate) fn next_expression(text: &str) -> Option<(&str, &str, &str)> {
    // Nearly all strings of the data have none, and one byte is much quicker to look for than two.
    let (start, _) = text.match_indices('%').find(|(at, _)| text[at + 1..].starts_with('{'))?;
    let (expression, after) = text[start + 2..].split_once('}')?;
    Some((&text[..start], expression.trim_ascii(), after))
}

/// The name and argument of an expression such as `lookup('a')`.
pub(crate) fn function_call(expression: &str) -> Option<(&str, &str)> {
    let name = take_while(1.., (AsChar::is_alphanum, '_'));
    (name, delimited('(', quoted, ')')).parse(expression).ok()
}

/// What stands between `%{` and `}`.
pub(crate) enum Expression<'a> {
    Empty,
    Variable(&'a str),
    Lookup(&'a str),
    Literal(&'a str),
}

impl Expression<'_> {
    /// Reads anything but an `alias` that is a whole string.
    #[inline]
    pub fn parse(expression: &str, mode: Mode) -> Result<Expression<'_>> {
        if matches!(expression, "" | "::" | "\"\"" | "''" | "\"::\"" | "'::'") {
            return Ok(Expression::Empty);
        }
        let call = function_call(expression);
        if call.is_some() && mode != Mode::Data {
            bail!(
                BadInterpolation,
                "hiera.yaml can interpolate only variables, not '{expression}'"
            );
        }
        match call.unwrap_or(("scope", expression)) {
            ("scope", path) => Ok(Expression::Variable(path)),
            ("lookup" | "hiera", key) => Ok(Expression::Lookup(key)),
            ("literal", text) => Ok(Expression::Literal(text)),
            ("alias", _) => {
                Err(error!(BadInterpolation, "'%{{{expression}}}' must be the whole string")
                    .hint("use 'lookup' to put a value inside a string"))
            }
            (function, _) => Err(error!(BadInterpolation, "Hiera has no function '{function}'")
                .suggest(function, ["lookup", "hiera", "alias", "literal", "scope"])),
        }
    }
}

pub(crate) fn has_interpolation(value: &Value) -> bool {
    find_part(value, &|part, _| part.as_str().is_some_and(|text| text.contains("%{"))).is_some()
}

impl Search<'_> {
    pub fn interpolate(&mut self, value: &Value, mode: Mode) -> Result<Value> {
        self.map_strings(value, mode, &mut |search, text| search.interpolate_string(text, mode))
    }

    /// A copy of `value` in which the keys are interpolated and `change` has replaced the strings
    /// that it has a replacement for.
    pub fn map_strings(
        &mut self,
        value: &Value,
        mode: Mode,
        change: &mut dyn FnMut(&mut Self, &str) -> Result<Option<Value>>,
    ) -> Result<Value> {
        match value {
            Value::String(text) => Ok(change(self, text)?.unwrap_or_else(|| value.clone())),
            // Strings keep their identity, which `apart` would change at that level.
            _ if Tracking::current() < Tracking::Strings && !needs_work(value) => {
                Ok(value.clone().apart())
            }
            Value::Array(items) => with_stack(|| {
                items.iter().map(|item| self.map_strings(item, mode, change)).collect()
            }),
            Value::Hash(entries) => with_stack(|| {
                let mut changed = bunraku_model::value::Map::default();
                changed.reserve(entries.len());
                for (key, value) in entries.iter() {
                    changed.insert(
                        self.interpolate(key, mode)?,
                        self.map_strings(value, mode, change)?,
                    );
                }
                Ok(Value::Hash(Collection::new(changed)))
            }),
            _ => Ok(value.clone()),
        }
    }

    /// What a string becomes, unless it has nothing to interpolate.
    pub fn interpolate_string(&mut self, text: &str, mode: Mode) -> Result<Option<Value>> {
        let Some((before, expression, after)) = next_expression(text) else { return Ok(None) };
        if let ("", Some(("alias", key)), "", Mode::Data) =
            (before, function_call(expression), after, mode)
        {
            let value = self.interpolated_lookup(key)?;
            return value.check_nesting().map(|()| Some(value));
        }
        self.interpolate_text(text, mode).map(|text| Some(text.into()))
    }

    pub fn interpolate_text(&mut self, mut text: &str, mode: Mode) -> Result<String> {
        let mut result = String::with_capacity(text.len() + 32);
        while let Some((before, expression, after)) = next_expression(text) {
            result += before;
            match self.expression(expression, mode)? {
                Value::String(part) => result += &part,
                Value::Bool(false) if self.is_in_provider() => {}
                other => result += &other.to_ruby_string(),
            }
            if result.len() > MAX_INTERPOLATED_BYTES {
                bail!(
                    Limit,
                    "interpolation makes a string of more than {MAX_INTERPOLATED_BYTES} bytes"
                );
            }
            text = after;
        }
        Ok(result + text)
    }

    fn expression(&mut self, expression: &str, mode: Mode) -> Result<Value> {
        let expression = Expression::parse(expression, mode)?;
        if !matches!(expression, Expression::Empty) {
            self.count_interpolation()?;
        }
        let (value, guard) = match expression {
            Expression::Empty => return Ok(Value::Undef),
            Expression::Variable(path) => (self.variable_path(path, mode)?, Guard::Variable(path)),
            Expression::Lookup(key) => (self.interpolated_lookup(key)?, Guard::Key(key)),
            Expression::Literal(text) => (text.into(), Guard::Key(text)),
        };
        // What an expression gives is interpolated again, even if it is a fact.
        match matches!(expression, Expression::Literal(_)) || has_interpolation(&value) {
            true => self.guarded(guard, |search| search.interpolate(&value, mode)),
            false => Ok(value),
        }
    }

    fn count_interpolation(&self) -> Result<()> {
        let count = &self.session.interpolations;
        count.set(count.get() + 1);
        if count.get() > MAX_INTERPOLATIONS {
            bail!(Limit, "one lookup needs more than {MAX_INTERPOLATIONS} interpolations");
        }
        Ok(())
    }

    fn interpolated_lookup(&mut self, key: &str) -> Result<Value> {
        self.count_interpolation()?;
        let outer = self.call.in_version_3;
        self.call.in_version_3 &= self.call.global_only;
        let found = self.first_of(&[key], &Value::Undef);
        self.call.in_version_3 = outer;
        match found? {
            Some(symbol) if is_undef_symbol(&symbol) => validate(key, &symbol).map(|()| symbol),
            None if self.is_early() && outer => Ok(Value::Undef),
            found => Ok(found.unwrap_or_else(|| "".into())),
        }
    }

    /// The value of a variable, or of the part of it that a dotted name leads to.
    pub fn variable_path(&mut self, path: &str, mode: Mode) -> Result<Value> {
        let key = Key::parse(path)?;
        let root = self.variable(key.root, mode)?;
        self.remarks.extend(self.host.remark_on(key.root, &root, key.segments.first()));
        match key.dig(&root)? {
            None if self.is_in_provider() => {
                bail!(Unsupported, "this Puppet gives up the lookup, since '{path}' is missing")
            }
            part => Ok(part.cloned().unwrap_or_default()),
        }
    }

    fn variable(&mut self, text: &str, mode: Mode) -> Result<Value> {
        let name = Name::new(text);
        let entry = |hash: &Value| hash.as_hash()?.get(text).cloned();
        let element = self.element.as_ref().filter(|(element, _)| *element == name);
        if let Some(value) = element.map(|(_, value)| value.clone()).or(entry(&self.call.overrides))
        {
            return Ok(value);
        }
        let value = self.scope_variable(name, self.call.in_version_3);
        let is_reserved = is_reserved_variable(text.trim_start_matches(':'));
        if let Some(watched) = &mut self.watched {
            let is_final = value.is_some() && (is_reserved || text.contains("::"));
            if !is_final && watched.iter().all(|(other, _)| *other != name) {
                watched.push((name, value.clone()));
            }
        }
        if let Some(value) = value.or_else(|| entry(&self.call.defaults)) {
            return Ok(value);
        }
        let is_always_known = is_reserved
            || matches!(text.trim_start_matches(':'), "module_name" | "caller_module_name");
        if !is_always_known && !text.bytes().all(|byte| byte.is_ascii_digit()) {
            self.unknown_variable(name, mode)?;
        }
        Ok(Value::Undef)
    }

    fn unknown_variable(&mut self, name: Name, mode: Mode) -> Result<()> {
        let strictness =
            self.host.changed_strictness().unwrap_or(self.session.store.settings.strictness);
        let describe = |level| {
            let message = format!("Hiera interpolates the unknown variable '{name}'");
            Diagnostic::new(level, DiagnosticCode::UnknownVariable, message)
        };
        if strictness == Strictness::Error && mode != Mode::Path {
            if !self.host.surveys() {
                return Err(describe(Level::Error));
            }
            self.remarks.push(describe(Level::Error));
            return Ok(());
        }
        if strictness != Strictness::Off && self.session.unknown_variables.borrow_mut().insert(name)
        {
            self.host.warn(describe(Level::Warning));
        }
        Ok(())
    }

    /// A variable of the calling scope. Version 3 adds some, and takes empty strings as `undef`.
    pub fn scope_variable(&mut self, name: Name, is_version_3: bool) -> Option<Value> {
        let value = self.ask_for_variable(name, is_version_3);
        if self.session.roots.is_reading() {
            self.session.roots.note_variable((name, is_version_3), &value);
        }
        value
    }

    fn ask_for_variable(&mut self, name: Name, is_version_3: bool) -> Option<Value> {
        if !is_version_3 {
            return self.host.variable(name);
        }
        let value = match name.as_str() {
            "calling_class" => self.host.calling_class().into(),
            "calling_class_path" => {
                self.host.calling_class().map(|class| class.replace("::", "/")).into()
            }
            "calling_module" => self.host.variable(name!("module_name")).unwrap_or_default(),
            _ => self.host.variable(name)?,
        };
        Some(if value.as_str() == Some("") { Value::Undef } else { value })
    }
}
