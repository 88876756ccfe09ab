//! Values on their way between Puppet and Ruby.

use std::sync::Arc;

use bunraku_model::value::{MAX_DEPTH, Map, check_elements};
use bunraku_model::{Value, name};
use bunraku_primitives::regex::{Flags, Regex};
use bunraku_primitives::with_stack;
use bunraku_ruby::classes::REGEXP;
use bunraku_ruby::{Encoding, Hash, Str};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::bridge::Bridge;
use super::{Raising, Ruby, ScopeHandle, catalog, loans, pops, util, values};

/// What is done to each string, array and hash that a conversion makes.
pub(super) type Marking = fn(Ruby) -> Ruby;

/// One conversion for Ruby.
struct Copying {
    mark: Marking,
    is_legacy: bool,
    /// The copies of the collections inside the value, by address.
    copies: FxHashMap<usize, Ruby>,
    /// Those that may be one object. Worked out only if some collection occurs twice.
    aliased: Option<FxHashSet<usize>>,
}

impl Copying {
    fn new(mark: Marking) -> Copying {
        Copying { mark, is_legacy: false, copies: FxHashMap::default(), aliased: None }
    }
}

/// A Ruby object that Puppet code holds, as its position in the session's list.
struct Held(usize);

/// The class name of the opaque value that stands for a symbol.
const SYMBOL: &str = "Symbol";

#[allow(clippy::wrong_self_convention, reason = "`to_ruby` converts its argument")]
impl Bridge<'_, '_> {
    /// A copy for Ruby, whose changes Puppet code does not see.
    pub(super) fn to_ruby(&mut self, value: &Value) -> Raising {
        self.convert(value, std::convert::identity)
    }

    /// Like [`Bridge::to_ruby`], but a reference is a `Puppet::Resource`, as in the 3.x API.
    pub(super) fn to_legacy(&mut self, value: &Value) -> Raising {
        self.copy(value, &mut Copying { is_legacy: true, ..Copying::new(std::convert::identity) })
    }

    pub(super) fn convert(&mut self, value: &Value, mark: Marking) -> Raising {
        self.copy(value, &mut Copying::new(mark))
    }

    /// Copies an element. A collection that Puppet would hold twice as one object is copied once.
    fn copy_part(&mut self, value: &Value, copying: &mut Copying) -> Raising {
        let Some(address) = loans::address(value).filter(|_| !copying.is_legacy) else {
            return self.copy(value, copying);
        };
        if let Some(earlier) = copying.copies.get(&address)
            && copying
                .aliased
                .get_or_insert_with(|| {
                    self.context
                        .compile()
                        .map(|compile| compile.named_collections())
                        .unwrap_or_default()
                })
                .contains(&address)
        {
            return Ok(earlier.clone());
        }
        let copy = self.copy(value, copying)?;
        copying.copies.insert(address, copy.clone());
        Ok(copy)
    }

    fn copy(&mut self, value: &Value, copying: &mut Copying) -> Raising {
        let mark = copying.mark;
        Ok(match value {
            Value::Undef => Ruby::Nil,
            Value::Default => Ruby::Symbol(name!("default")),
            Value::Bool(flag) => Ruby::Bool(*flag),
            Value::Int(number) => Ruby::Int(*number),
            Value::BigInt(number) => (**number).clone().into(),
            Value::Float(number) => Ruby::Float(*number),
            Value::String(text) => {
                bunraku_primitives::allowance::spend_on_text(text.len());
                mark(text.as_str().into())
            }
            Value::RawString(bytes) => {
                bunraku_primitives::allowance::spend_on_text(bytes.len());
                mark(Str::copied(bytes, Encoding::Utf8).into())
            }
            Value::Array(items) => {
                self.vm().steps(items.len())?;
                let mut copies = Vec::with_capacity(items.len());
                with_stack(|| {
                    items.iter().try_for_each(|item| {
                        self.copy_part(item, copying).map(|copy| copies.push(copy))
                    })
                })?;
                mark(copies.into())
            }
            Value::Hash(entries) => {
                self.vm().steps(entries.len())?;
                let mut pairs = SmallVec::<[_; 8]>::with_capacity(entries.len());
                with_stack(|| {
                    entries.iter().try_for_each(|(key, item)| {
                        // A string key that is frozen need not be copied again.
                        let key = match key {
                            Value::String(text) => Ruby::from(text.as_str()).frozen(),
                            other => self.copy(other, copying)?,
                        };
                        self.copy_part(item, copying).map(|item| pairs.push((key, item)))
                    })
                })?;
                mark(Hash::from_pairs(&mut self.vm(), pairs)?.into())
            }
            Value::Type(ty) => (copying.is_legacy || ty.is_attribute())
                .then(|| catalog::reference(ty))
                .flatten()
                .unwrap_or_else(|| pops::type_object(ty)),
            rich => self.rich_to_ruby(rich)?,
        })
    }

    fn rich_to_ruby(&mut self, value: &Value) -> Raising {
        match value {
            Value::Sensitive(secret) => {
                self.context.note_unwrapped(secret);
                let secret = with_stack(|| self.to_ruby(secret))?;
                values::sensitive(&mut self.vm(), secret)
            }
            Value::Regexp(regex) => self.send(
                &REGEXP.value(),
                name!("new"),
                &[regex.source().into(), i64::from(regex.flags().bits()).into()],
            ),
            Value::Uri(uri) => {
                util::delegate(&mut self.vm(), "URI", "parse", &[uri.to_string().into()])
            }
            Value::Object(object) => self.object_to_ruby(value, object),
            Value::Runtime(runtime) if runtime.name == SYMBOL => Ok(Ruby::symbol(&runtime.text)),
            _ if let Some(&scope) = value.as_runtime::<ScopeHandle>() => {
                Ok(self.scope_object(scope))
            }
            Value::Runtime(runtime) => {
                let held = value
                    .as_runtime()
                    .and_then(|Held(index)| self.session().objects.get(*index).cloned());
                held.or_else(|| self.context_object(value))
                    .ok_or_else(|| self.heap.unsupported(format!("a {} in Ruby", runtime.name)))
            }
            other => Ok(values::wrap(other)),
        }
    }

    /// The Puppet form of a Ruby value.
    pub(super) fn adopt(&mut self, value: &Ruby) -> Raising<Value> {
        match value {
            Ruby::Array(_) | Ruby::Hash(_) if let Some(original) = self.original_of(value) => {
                Ok(original)
            }
            _ => self.adopt_at(value, 0, &mut 0),
        }
    }

    pub(super) fn adopt_all(&mut self, values: &[Ruby]) -> Raising<Vec<Value>> {
        values.iter().map(|value| self.adopt(value)).collect()
    }

    /// A copy of Ruby's arrays and hashes, in which `key` and `leaf` have changed all else.
    pub(super) fn rebuild(
        &mut self,
        value: Ruby,
        key: Marking,
        leaf: Marking,
        depth: usize,
    ) -> Raising {
        self.check_depth(depth)?;
        self.vm().step()?;
        let mut inner = |value| with_stack(|| self.rebuild(value, key, leaf, depth + 1));
        match value {
            Ruby::Array(items) => items.iter().map(inner).collect(),
            Ruby::Hash(entries) => {
                let pairs = entries
                    .iter()
                    .map(|(name, item)| Ok((key(name), inner(item)?)))
                    .collect::<Raising<Vec<_>>>()?;
                Hash::from_pairs(&mut self.vm(), pairs).map(Ruby::Hash)
            }
            other => Ok(leaf(other)),
        }
    }

    fn check_depth(&mut self, depth: usize) -> Raising<()> {
        if depth < MAX_DEPTH {
            return Ok(());
        }
        Err(self.vm().limit(format!(
            "a value for Puppet contains itself, or nests deeper than the limit of {MAX_DEPTH}"
        )))
    }

    /// `elements` counts those of all collections so far, since Ruby's may share their parts.
    fn adopt_at(&mut self, value: &Ruby, depth: usize, elements: &mut usize) -> Raising<Value> {
        let mut enter = |bridge: &mut Self, length: usize| {
            *elements += length;
            bridge.check_depth(depth)?;
            check_elements(*elements).map_err(|error| bridge.raise(error.into()))
        };
        Ok(match value {
            Ruby::Nil => Value::Undef,
            Ruby::Bool(flag) => Value::Bool(*flag),
            Ruby::Int(number) => Value::Int(*number),
            Ruby::BigInt(number) => (**number).clone().into(),
            Ruby::Float(number) => Value::Float(*number),
            Ruby::Str(text) => Value::from_bytes(&text.bytes()),
            Ruby::Symbol(symbol) => match symbol.as_str() {
                "undef" => Value::Undef,
                "default" => Value::Default,
                text => Value::runtime_with_text(SYMBOL, text, Arc::new(())),
            },
            Ruby::Array(items) => {
                enter(self, items.len())?;
                let mut adopted = Vec::with_capacity(items.len());
                with_stack(|| {
                    items.iter().try_for_each(|item| {
                        self.adopt_at(&item, depth + 1, elements).map(|item| adopted.push(item))
                    })
                })?;
                adopted.into()
            }
            Ruby::Hash(entries) => {
                enter(self, entries.len())?;
                let mut adopted = Map::with_capacity_and_hasher(entries.len(), Default::default());
                with_stack(|| {
                    entries.iter().try_for_each(|(key, item)| {
                        let key = self.adopt_at(&key, depth + 1, elements)?;
                        self.adopt_at(&item, depth + 1, elements)
                            .map(|item| drop(adopted.insert(key, item)))
                    })
                })?;
                adopted.into()
            }
            _ if self.heap.is_a(value, &values::SENSITIVE) => {
                enter(self, 1)?;
                let secret = self.send(value, name!("unwrap"), &[])?;
                with_stack(|| self.adopt_at(&secret, depth + 1, elements))?.into_sensitive()
            }
            _ if let Some(ty) = self.implemented_by(value) => {
                enter(self, 1)?;
                self.adopt_instance(&ty, value, |bridge, part| {
                    with_stack(|| bridge.adopt_at(part, depth + 1, elements))
                })?
            }
            _ => self.adopt_object(value)?,
        })
    }

    fn adopt_object(&mut self, object: &Ruby) -> Raising<Value> {
        if let Some(known) =
            object.payload::<Value>().cloned().or_else(|| self.adopt_reference(object))
        {
            return Ok(known);
        }
        if let Some(&scope) = object.payload::<ScopeHandle>() {
            return Ok(Value::runtime("Puppet::Parser::Scope", Arc::new(scope)));
        }
        if self.heap.is_a(object, &REGEXP) {
            let (source, options) =
                (self.send(object, "source", &[])?, self.send(object, "options", &[])?);
            let flags = Flags::from_bits(self.vm().to_int(&options)? as u8 & 7);
            return Ok(Regex::lazy(self.text(&source)?, flags).into());
        }
        let (class, text) = (self.vm().class_name(object), self.text(object)?);
        if class.starts_with("URI::")
            && let Ok(uri) = text.parse::<bunraku_model::value::Uri>()
        {
            return Ok(uri.into());
        }
        self.session().objects.push(object.clone());
        Ok(Value::runtime_with_text(class, text, Arc::new(Held(self.session().objects.len() - 1))))
    }
}
