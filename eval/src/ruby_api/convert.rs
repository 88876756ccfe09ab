//! Values on their way between Puppet and Ruby.

use std::sync::Arc;

use bunraku_functions::Flow;
use bunraku_model::value::{MAX_DEPTH, Map, Tracking, check_elements};
use bunraku_model::{Semantics, Value, name};
use bunraku_primitives::regex::{Flags, Regex};
use bunraku_primitives::with_stack;
use bunraku_ruby::classes::REGEXP;
use bunraku_ruby::{Encoding, Hash};
use smallvec::SmallVec;

use super::bridge::Bridge;
use super::twins::{Pair, containers, parts};
use super::{Context, Raising, Ruby, ScopeHandle, catalog, pops, util, values};

/// What is done to the keys or the other values of a collection.
type Change = fn(Ruby) -> Ruby;

/// How the strings, arrays and hashes of a value cross.
#[derive(Clone, Copy, PartialEq)]
enum Crossing {
    /// As the same objects.
    Shared,
    /// As objects that cannot change.
    Frozen,
    /// With the arrays and hashes copied, as in the 3.x API.
    Copied,
    /// With nothing in common, since no compile is there to see a change.
    Detached,
}

/// A Ruby object that Puppet code holds, as its position in the session's list.
struct Held(usize);

/// The class name of the opaque value that stands for a symbol.
const SYMBOL: &str = "Symbol";

impl dyn Context<'_> + '_ {
    /// An equal value, in whose arrays and hashes Ruby sees the symbol `:undef` in place of `nil`.
    pub(crate) fn with_undef_symbols(&mut self, value: Value) -> Flow {
        if !containers([&value]).into_iter().flat_map(parts).any(Value::is_undef) {
            return Ok(value);
        }
        self.in_ruby(|bridge| {
            let symbol = |leaf: Ruby| if leaf.is_nil() { name!("undef").into() } else { leaf };
            let copy = bridge.copy_to_ruby(&value)?;
            let twin = bridge.rebuild(copy, std::convert::identity, symbol, 0)?;
            bridge.adopt(&twin)
        })
    }
}

#[allow(clippy::wrong_self_convention, reason = "`to_ruby` converts its argument")]
impl Bridge<'_, '_> {
    fn crossing(&mut self, wanted: Crossing) -> Crossing {
        if self.context.compile().is_some() { wanted } else { Crossing::Detached }
    }

    /// The value as Ruby has it.
    pub(super) fn to_ruby(&mut self, value: &Value) -> Raising {
        self.catch_up()?;
        let crossing = self.crossing(Crossing::Shared);
        self.lend(value, crossing, false)
    }

    /// A copy that has nothing in common with the value.
    pub(super) fn copy_to_ruby(&mut self, value: &Value) -> Raising {
        self.lend(value, Crossing::Detached, false)
    }

    /// Like [`Bridge::copy_to_ruby`], the other way.
    pub(super) fn copy_from_ruby(&mut self, value: &Ruby) -> Raising<Value> {
        self.adopt_whole(value, Crossing::Detached)
    }

    /// Like [`Bridge::to_ruby`], for an argument of the 3.x API.
    pub(super) fn to_legacy(&mut self, value: &Value) -> Raising {
        self.catch_up()?;
        let crossing = self.crossing(Crossing::Copied);
        self.lend(value, crossing, false)
    }

    fn lend(&mut self, value: &Value, crossing: Crossing, is_element: bool) -> Raising {
        Ok(match value {
            Value::Undef => Ruby::Nil,
            Value::Default => Ruby::from(name!("default")),
            Value::Bool(flag) => Ruby::from(*flag),
            Value::Int(number) => Ruby::Int(*number),
            Value::BigInt(number) => (**number).clone().into(),
            Value::Float(number) => Ruby::from(*number),
            Value::String(_) | Value::RawString(_) => match crossing {
                Crossing::Frozen => self.copy_string(value).frozen(),
                Crossing::Detached => self.copy_string(value),
                Crossing::Copied if Tracking::is_on() && value.is_literal_string() => {
                    self.copy_string(value)
                }
                _ => self.lend_string(value, is_element),
            },
            Value::Array(_) | Value::Hash(_) => match crossing {
                Crossing::Copied | Crossing::Detached => self.lend_contents(value, crossing)?,
                _ if let Some(known) = self.session().twins.twin_of(value) => known.clone(),
                _ => {
                    let twin = match self.is_frozen(value) {
                        true => self.lend_contents(value, Crossing::Frozen)?.frozen(),
                        false => self.lend_contents(value, Crossing::Shared)?,
                    };
                    self.pair(value, &twin);
                    twin
                }
            },
            Value::Type(ty) => (crossing == Crossing::Copied
                || ty.is_attribute()
                || Semantics::current().text_values)
                .then(|| catalog::reference(ty))
                .flatten()
                .unwrap_or_else(|| pops::type_object(ty)),
            rich => self.rich_to_ruby(rich)?,
        })
    }

    /// A new Ruby array or hash with the elements of `value`.
    fn lend_contents(&mut self, value: &Value, crossing: Crossing) -> Raising {
        let Value::Hash(entries) = value else {
            self.vm().steps(value.items().len())?;
            let mut items = Vec::with_capacity(value.items().len());
            with_stack(|| {
                value.items().iter().try_for_each(|item| {
                    self.lend(item, crossing, true).map(|item| items.push(item))
                })
            })?;
            return Ok(items.into());
        };
        self.vm().steps(entries.len())?;
        let mut pairs = SmallVec::<[_; 8]>::with_capacity(entries.len());
        with_stack(|| {
            entries.iter().try_for_each(|(key, item)| {
                // A string key that is frozen need not be copied again.
                let key = match key {
                    Value::String(text) => Ruby::from(text.as_str()).frozen(),
                    other => self.lend(other, crossing, false)?,
                };
                self.lend(item, crossing, true).map(|item| pairs.push((key, item)))
            })
        })?;
        let hash = Hash::from_pairs(&mut self.vm(), pairs)?;
        if self.context.compile().is_some_and(|compile| compile.has_stale_facts(entries)) {
            hash.observe();
        }
        Ok(Ruby::Hash(hash))
    }

    fn pair(&mut self, value: &Value, twin: &Ruby) {
        twin.take_modified();
        let (value, twin) = (value.clone(), twin.clone().watched());
        self.session().twins.insert(Pair { value, twin, is_held: true });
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

    /// The Puppet form of a Ruby value that is only looked at or passed on.
    pub(super) fn adopt(&mut self, value: &Ruby) -> Raising<Value> {
        self.adopt_whole(value, Crossing::Shared)
    }

    /// Like [`Bridge::adopt`], for a value that Puppet code may keep.
    pub(super) fn adopt_kept(&mut self, value: &Ruby) -> Raising<Value> {
        let adopted = self.adopt(value)?;
        if matches!(value, Ruby::Str(_)) && value.is_shared() {
            self.pair_string(&adopted, value, false);
        }
        Ok(adopted)
    }

    /// Like [`Bridge::adopt`], for a value that Puppet copies, such as the result of a 3.x function.
    pub(super) fn adopt_copy(&mut self, value: &Ruby) -> Raising<Value> {
        self.adopt_whole(value, Crossing::Copied)
    }

    fn adopt_whole(&mut self, value: &Ruby, crossing: Crossing) -> Raising<Value> {
        self.catch_up()?;
        let crossing = self.crossing(crossing);
        let adopted = self.adopt_at(value, crossing, 0, &mut 0)?;
        self.or_raise(adopted.check_nesting()).map(|()| adopted)
    }

    /// A new array or hash with the elements that a twin has now.
    pub(super) fn adopt_contents(&mut self, twin: &Ruby) -> Raising<Value> {
        self.adopt_elements(twin, Crossing::Shared, 0, &mut 0)
    }

    pub(super) fn adopt_all(&mut self, values: &[Ruby]) -> Raising<Vec<Value>> {
        values.iter().map(|value| self.adopt(value)).collect()
    }

    /// A copy of Ruby's arrays and hashes, in which `key` and `leaf` have changed all else.
    pub(super) fn rebuild(
        &mut self,
        value: Ruby,
        key: Change,
        leaf: Change,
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

    /// `elements` counts those of all collections so far, since a copy unfolds what they share.
    fn enter(&mut self, length: usize, depth: usize, elements: &mut usize) -> Raising<()> {
        *elements += length;
        self.check_depth(depth)?;
        self.or_raise(check_elements(*elements))
    }

    fn adopt_at(
        &mut self,
        value: &Ruby,
        crossing: Crossing,
        depth: usize,
        elements: &mut usize,
    ) -> Raising<Value> {
        Ok(match value {
            Ruby::Nil => Value::Undef,
            Ruby::True => Value::Bool(true),
            Ruby::False => Value::Bool(false),
            Ruby::Int(number) => Value::Int(*number),
            Ruby::BigInt(number) => (**number).clone().into(),
            Ruby::Float(number) => Value::Float(number.get()),
            Ruby::Str(_)
                if Tracking::current() == Tracking::Strings
                    && let Some(known) = self.session().twins.value_of(value) =>
            {
                known.clone()
            }
            Ruby::Str(text) => {
                let is_element = depth > 0 && crossing == Crossing::Shared;
                if is_element && text.encoding() == Encoding::Ascii && !self.heap.is_public(value) {
                    // Numbers and symbols give these. Such a string on its own becomes UTF-8 too.
                    text.set_encoding(Encoding::Utf8);
                }
                let is_usual = matches!(text.encoding(), Encoding::Utf8 | Encoding::Binary);
                self.note_loss(!is_usual || value.is_adorned());
                let adopted = self.adopt_text(text);
                if is_element && !text.is_frozen() {
                    self.pair_string(&adopted, value, true);
                }
                adopted
            }
            Ruby::Symbol(symbol) => match symbol.as_str() {
                "undef" if depth == 0 || !Semantics::current().text_values => {
                    self.note_loss(true);
                    Value::Undef
                }
                "default" => Value::Default,
                text => Value::symbol(text),
            },
            Ruby::Array(_) | Ruby::Hash(_) if crossing != Crossing::Shared => {
                self.adopt_elements(value, crossing, depth, elements)?
            }
            Ruby::Array(_) | Ruby::Hash(_) => {
                // No recipe can make the very object that a constant holds.
                if self.heap.is_public(value) {
                    self.sharing().mark_opaque();
                }
                if let Some(known) = self.session().twins.value_of(value).cloned() {
                    self.sharing().note_twin();
                    return Ok(known);
                }
                let losses = self.session().twins.losses;
                let adopted = self.adopt_elements(value, crossing, depth, elements)?;
                self.pair(&adopted, value);
                self.compare_twins(&adopted, value, losses);
                adopted
            }
            _ if self.heap.is_a(value, &values::SENSITIVE) => {
                self.enter(1, depth, elements)?;
                let secret = self.send(value, name!("unwrap"), &[])?;
                with_stack(|| self.adopt_at(&secret, crossing, depth + 1, elements))?
                    .into_sensitive()
            }
            _ if let Some(ty) = self.implemented_by(value) => {
                self.enter(1, depth, elements)?;
                self.adopt_instance(&ty, value, |bridge, part| {
                    with_stack(|| bridge.adopt_at(part, crossing, depth + 1, elements))
                })?
            }
            _ => self.adopt_object(value)?,
        })
    }

    fn adopt_elements(
        &mut self,
        collection: &Ruby,
        crossing: Crossing,
        depth: usize,
        elements: &mut usize,
    ) -> Raising<Value> {
        let Ruby::Hash(entries) = collection else {
            let items = self.vm().to_ary(collection)?;
            self.enter(items.len(), depth, elements)?;
            let mut adopted = Vec::with_capacity(items.len());
            with_stack(|| {
                items.iter().try_for_each(|item| {
                    self.adopt_element(&item, crossing, depth, elements).map(|it| adopted.push(it))
                })
            })?;
            return Ok(adopted.into());
        };
        self.enter(entries.len(), depth, elements)?;
        let mut adopted = Map::with_capacity_and_hasher(entries.len(), Default::default());
        with_stack(|| {
            entries.iter().try_for_each(|(key, item)| {
                let key = self.adopt_at(&key, crossing, depth + 1, elements)?;
                let item = self.adopt_element(&item, crossing, depth, elements);
                item.map(|item| drop(adopted.insert(key, item)))
            })
        })?;
        Ok(adopted.into())
    }

    #[inline]
    fn adopt_element(
        &mut self,
        element: &Ruby,
        crossing: Crossing,
        depth: usize,
        elements: &mut usize,
    ) -> Raising<Value> {
        // To change a string, or ask whether it is frozen, leads to this level.
        let is_frozen = matches!(element, Ruby::Str(text) if text.is_frozen());
        self.note_loss(is_frozen && Tracking::current() == Tracking::Strings);
        self.adopt_at(element, crossing, depth + 1, elements)
    }

    #[inline]
    fn note_loss(&mut self, is_loss: bool) {
        if is_loss {
            let losses = &mut self.session().twins.losses;
            *losses = losses.wrapping_add(1);
        }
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
            let options = self.vm().to_int(&options)?;
            self.note_loss(options & !7 != 0);
            let flags = Flags::from_bits(options as u8 & 7);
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
