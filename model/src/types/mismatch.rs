//! Saying why a value is not of a type.

use std::fmt;

use super::kind::{sizes, tuple_element, tuple_sizes};
use super::{Bounds, Kind, Member, Type};
use crate::diagnostic::Secret;
use crate::value::{Map, quote};
use crate::{Diagnostic, Result, Value, error};

/// How much of an alias's definition a message shows.
const MAX_DEFINITION_LENGTH: usize = 300;

/// The first thing that keeps a value from being of a type.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Mismatch {
    /// The way from the whole value to the part that is wrong.
    pub path: Vec<Step>,
    /// What is wrong with that part, such as `expects Integer, got the String 'http'`.
    pub problem: String,
    /// What may help.
    pub hints: Vec<String>,
    /// The plain value that stands where a `Sensitive` one belongs.
    secret: Option<Secret>,
}

/// One step from a value to a part of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Step {
    /// To an element of an array.
    Index(usize),
    /// To the value under this key of a hash.
    Entry(Value),
    /// To one of the keys of a hash.
    Key,
    /// To one of the arguments of a call.
    Argument,
}

impl Step {
    /// What the part is found with in `[…]`, if it can be.
    pub fn selector(&self) -> Option<Value> {
        match self {
            Step::Index(index) => Some(Value::from(*index)),
            Step::Entry(key) => Some(key.clone()),
            Step::Key | Step::Argument => None,
        }
    }
}

impl fmt::Display for Step {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Step::Index(index) => write!(f, "index {index}"),
            Step::Entry(key) => write!(f, "entry {}", key.excerpt()),
            Step::Key => f.write_str("a key"),
            Step::Argument => f.write_str("an argument"),
        }
    }
}

impl Mismatch {
    /// The error for `subject`, which is something like `parameter 'port' of Class[Apache]`.
    pub fn to_diagnostic(&self, subject: impl fmt::Display) -> Diagnostic {
        let path: String = self.path.iter().rev().map(|step| format!("{step} of ")).collect();
        let mut fault = error!(TypeMismatch, "{path}{subject} {}", self.problem);
        fault.hints.clone_from(&self.hints);
        fault.secret.clone_from(&self.secret);
        fault
    }
}

impl Type {
    /// Fails with a `type-mismatch` unless `value` is of this type. `subject` says what the value
    /// is, such as `format_args!("parameter '{name}'")`, and is written only on failure.
    #[inline]
    pub fn check(&self, value: &Value, subject: impl fmt::Display) -> Result<()> {
        match self.try_is_instance(value)? {
            true => Ok(()),
            false => Err(self.mismatch(value).to_diagnostic(subject)),
        }
    }

    /// Explains why `value`, which is not of this type, is not.
    #[cold]
    pub fn mismatch(&self, value: &Value) -> Mismatch {
        let mut path = Vec::new();
        let (mut ty, mut value) = (self, value);
        loop {
            match look_into(meant_option(ty, value), value) {
                Finding::Part(step, part_type, part) => {
                    path.push(step);
                    (ty, value) = (part_type, part);
                }
                Finding::Problem(problem, hint) => {
                    return Mismatch { path, problem, hints: Vec::from_iter(hint), secret: None };
                }
                Finding::Whole => break,
            }
        }
        let is_plain = value.as_bytes().is_some() || value.as_int().is_some();
        let secret = (is_plain && wants_secret(ty)).then(|| Secret(value.to_string()));
        let problem = match ty.find_unresolved() {
            Some(name) => format!("is declared with the type '{name}', which does not exist"),
            // A plain value where a secret belongs is a secret too.
            None if wants_secret(ty) && value.as_bytes().is_some() => {
                format!("expects {}, got a String that is not Sensitive", ty.brief())
            }
            None => format!("expects {}, got {}", ty.brief(), value.describe()),
        };
        Mismatch { path, problem, hints: hints(ty, value), secret }
    }
}

enum Finding<'a> {
    /// A part of the value is not of the type that it should have.
    Part(Step, &'a Type, &'a Value),
    /// The value is the right kind of collection, with the wrong size or keys. There may be a hint.
    Problem(String, Option<String>),
    /// The value is wrong as a whole.
    Whole,
}

/// The types that `ty` is a choice of, through any aliases.
fn choices(ty: &Type) -> Vec<&Type> {
    let (mut waiting, mut seen, mut found) = (vec![ty], Vec::new(), Vec::new());
    while let Some(ty) = waiting.pop() {
        match ty.kind() {
            Kind::Alias(alias) if seen.contains(&alias.name()) => {}
            Kind::Alias(alias) => {
                seen.push(alias.name());
                waiting.push(alias.target());
            }
            Kind::Variant(_) | Kind::Optional(_) | Kind::NotUndef(Some(_)) => {
                waiting.extend(ty.parts())
            }
            _ => found.push(ty),
        }
    }
    found
}

fn wants_secret(ty: &Type) -> bool {
    choices(ty).iter().any(|choice| matches!(choice.kind(), Kind::Sensitive(_)))
}

/// The one choice in `ty` that is the same kind of collection as `value`, or else `ty`.
fn meant_option<'a>(ty: &'a Type, value: &Value) -> &'a Type {
    let mut alike = choices(ty);
    alike.retain(|choice| {
        matches!(
            (choice.kind(), value),
            (Kind::Array(..) | Kind::Tuple(..), Value::Array(_))
                | (Kind::Hash(..) | Kind::Struct(_), Value::Hash(_))
        )
    });
    if let [only] = alike[..] { only } else { ty }
}

fn look_into<'a>(ty: &'a Type, value: &'a Value) -> Finding<'a> {
    let wrong_item = |items: &'a [Value], type_at: &dyn Fn(usize) -> Option<&'a Type>| {
        items.iter().enumerate().find_map(|(index, item)| {
            let ty = type_at(index).filter(|ty| !ty.is_instance(item))?;
            Some(Finding::Part(Step::Index(index), ty, item))
        })
    };
    let finding = match (ty.kind(), value) {
        (Kind::Array(element, size), Value::Array(items)) => {
            wrong_size(sizes(size), items.len(), "element")
                .or_else(|| wrong_item(items, &|_| Some(element)))
        }
        (Kind::Tuple(types, size), Value::Array(items)) => {
            wrong_size(tuple_sizes(types, size), items.len(), "element")
                .or_else(|| wrong_item(items, &|index| tuple_element(types, index)))
        }
        (Kind::Hash(key_type, value_type, size), Value::Hash(entries)) => {
            wrong_size(sizes(size), entries.len(), "key").or_else(|| {
                entries.iter().find_map(|(key, value)| match key_type.is_instance(key) {
                    true => wrong_entry(key, value_type, value),
                    false => Some(Finding::Part(Step::Key, key_type, key)),
                })
            })
        }
        (Kind::Struct(members), Value::Hash(entries)) => wrong_member(members, entries),
        _ => None,
    };
    finding.unwrap_or(Finding::Whole)
}

fn wrong_entry<'a>(key: &Value, ty: &'a Type, value: &'a Value) -> Option<Finding<'a>> {
    (!ty.is_instance(value)).then(|| Finding::Part(Step::Entry(key.clone()), ty, value))
}

fn wrong_size<'a>(allowed: Bounds, size: usize, unit: &str) -> Option<Finding<'a>> {
    let (wanted, last) = match (allowed.min, allowed.upper()) {
        _ if allowed.contains(size as i128) => return None,
        (min, None) => (format!("at least {min}"), min),
        (min, Some(max)) if min == max => (min.to_string(), min),
        (0, Some(max)) => (format!("at most {max}"), max),
        (min, Some(max)) => (format!("{min} to {max}"), max),
    };
    let plural = if last == 1 { "" } else { "s" };
    Some(Finding::Problem(format!("expects {wanted} {unit}{plural}, got {size}"), None))
}

fn wrong_member<'a>(members: &'a [Member], entries: &'a Map) -> Option<Finding<'a>> {
    let keys = || members.iter().map(|member| member.key.as_str());
    if let Some(extra) = entries.keys().find(|key| !keys().any(|known| key.as_str() == Some(known)))
    {
        let hint = match bunraku_primitives::nearest(&extra.to_string(), keys()) {
            Some(near) => format!("did you mean '{near}'?"),
            None => format!("the keys are: {}", keys().collect::<Vec<_>>().join(", ")),
        };
        let hint = Some(hint).filter(|_| !members.is_empty());
        return Some(Finding::Problem(format!("has the unknown key {}", extra.excerpt()), hint));
    }
    members.iter().find_map(|member| match entries.get_key_value(member.key.as_str()) {
        Some((key, value)) => wrong_entry(key, &member.ty, value),
        None if member.optional => None,
        None => Some(Finding::Problem(
            format!("lacks the key {} ({})", quote(&member.key), member.ty.brief()),
            None,
        )),
    })
}

fn hints(ty: &Type, value: &Value) -> Vec<String> {
    let mut hints = Vec::new();
    let unwrapped = if let Kind::Optional(Some(inner)) = ty.kind() { inner } else { ty };
    if let Kind::Alias(alias) = unwrapped.kind() {
        let definition = alias.target().brief();
        hints.extend(
            (definition.len() <= MAX_DEFINITION_LENGTH)
                .then(|| format!("{} is {definition}", alias.name())),
        );
    }
    let fits = |other: Value| ty.is_instance(&other);
    hints.extend(match value {
        Value::String(text) if !wants_secret(ty) => {
            let words = choices(ty).into_iter().flat_map(|choice| match choice.kind() {
                Kind::Enum { values, .. } => &values[..],
                _ => &[],
            });
            let bare =
                crate::value::parse_number(text).or(text.parse::<bool>().ok().map(Value::Bool));
            match bare.is_some_and(fits) {
                true => Some(format!("write {text} without quotes")),
                false => bunraku_primitives::nearest(text, words)
                    .map(|near| format!("did you mean '{near}'?")),
            }
        }
        Value::Int(_) | Value::Float(_) | Value::Bool(_) if fits(value.to_string().into()) => {
            Some("put it in quotes to make it a String".into())
        }
        Value::Sensitive(_) if !wants_secret(ty) => {
            Some("unwrap() gives the value inside a Sensitive".into())
        }
        _ => None,
    });
    hints
}
