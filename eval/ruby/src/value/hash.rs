//! Hashes, which keep the order of insertion and may lose entries while they are iterated.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use hashbrown::HashTable;
use smallvec::SmallVec;

use super::{Container, Header, in_place};
use crate::vm::{hash_bytes, plain_eql, plain_hash};
use crate::{Proc, Result, Value, Vm};

/// Up to this many entries are searched one by one.
const UNINDEXED: usize = 8;

/// A Ruby Hash.
#[derive(Clone, Default)]
pub struct Hash(Rc<Data>);

#[repr(C)]
#[derive(Default)]
struct Data {
    header: Header,
    by_identity: Cell<bool>,
    is_observed: Cell<bool>,
    iterations: Cell<u32>,
    table: RefCell<Table>,
    fallback: RefCell<Fallback>,
}

/// What a missing key gives.
#[derive(Clone, Default)]
struct Fallback {
    value: Value,
    proc: Option<Proc>,
}

struct Entry {
    hash: u64,
    key: Value,
    value: Value,
}

impl Clone for Entry {
    #[inline(always)]
    fn clone(&self) -> Entry {
        Entry { hash: self.hash, key: self.key.clone(), value: self.value.clone() }
    }
}

#[derive(Clone, Default)]
struct Table {
    /// A removed entry leaves a gap, so that positions last until a key is added.
    entries: Vec<Option<Entry>>,
    /// Positions in `entries`, once there are more than [`UNINDEXED`].
    index: HashTable<(u64, usize)>,
    /// All before this position are gaps.
    first: usize,
    len: usize,
}

impl Table {
    #[inline(always)]
    fn find(&self, hash: u64, mut accept: impl FnMut(usize, &Entry) -> bool) -> Option<usize> {
        if self.entries.len() > UNINDEXED {
            let test = |&(known, at): &(u64, usize)| {
                known == hash && self.at(at).is_some_and(|it| accept(at, it))
            };
            return self.index.find(hash, test).map(|&(_, at)| at);
        }
        for (at, entry) in self.entries.iter().enumerate() {
            if entry.as_ref().is_some_and(|entry| entry.hash == hash && accept(at, entry)) {
                return Some(at);
            }
        }
        None
    }

    #[inline(always)]
    fn append(&mut self, entry: Entry) {
        let (hash, at) = (entry.hash, self.entries.len());
        self.entries.push(Some(entry));
        self.len += 1;
        if at == UNINDEXED || at > 2 * self.len + UNINDEXED {
            self.reindex();
        } else if at > UNINDEXED {
            self.index.insert_unique(hash, (hash, at), |slot| slot.0);
        }
    }

    fn reindex(&mut self) {
        self.entries.retain(Option::is_some);
        self.first = 0;
        self.index.clear();
        if self.len > UNINDEXED {
            self.index.reserve(self.entries.capacity(), |slot| slot.0);
            for (at, entry) in self.entries.iter().flatten().enumerate() {
                self.index.insert_unique(entry.hash, (entry.hash, at), |slot| slot.0);
            }
        }
    }

    fn take(&mut self, at: usize) -> Option<Entry> {
        let entry = self.entries.get_mut(at)?.take()?;
        if let Ok(slot) = self.index.find_entry(entry.hash, |slot| slot.1 == at) {
            slot.remove();
        }
        self.len -= 1;
        while self.entries.get(self.first).is_some_and(Option::is_none) {
            self.first += 1;
        }
        Some(entry)
    }

    fn at(&self, at: usize) -> Option<&Entry> {
        self.entries.get(at)?.as_ref()
    }
}

impl Container for Data {
    fn release(&self) {
        self.table.take();
        self.fallback.take();
    }
}

impl Drop for Data {
    fn drop(&mut self) {
        for Entry { key, value, .. } in
            std::mem::take(&mut self.table.get_mut().entries).into_iter().flatten()
        {
            key.discard_part();
            value.discard_part();
        }
        std::mem::take(&mut self.fallback.get_mut().value).discard_part();
    }
}

/// Goes through the entries of a hash. Meanwhile they can be changed or removed, but not added.
pub struct Iter {
    hash: Hash,
    at: usize,
}

impl Iterator for Iter {
    type Item = (Value, Value);

    #[inline(always)]
    fn next(&mut self) -> Option<(Value, Value)> {
        self.next_entry().map(|entry| (entry.key, entry.value))
    }
}

impl Iter {
    #[inline(always)]
    fn next_entry(&mut self) -> Option<Entry> {
        let table = self.hash.0.table.borrow();
        loop {
            let entry = table.entries.get(self.at)?;
            self.at += 1;
            if let Some(entry) = entry {
                return Some(entry.clone());
            }
        }
    }
}

impl Drop for Iter {
    fn drop(&mut self) {
        self.hash.0.iterations.update(|count| count - 1);
    }
}

impl Hash {
    /// About what an entry takes up, with its place in the index.
    const BYTES_PER_ENTRY: usize = 4 * size_of::<Value>();

    /// An empty hash.
    pub fn new() -> Hash {
        Hash::default()
    }

    /// An empty hash with room for `capacity` entries.
    pub fn with_capacity(capacity: usize) -> Hash {
        Hash(in_place(|| Data {
            header: Header::default(),
            by_identity: Cell::new(false),
            is_observed: Cell::new(false),
            iterations: Cell::new(0),
            table: RefCell::new(Table {
                entries: Vec::with_capacity(capacity),
                index: HashTable::new(),
                first: 0,
                len: 0,
            }),
            fallback: RefCell::default(),
        }))
    }

    /// A hash of `pairs`, where a later key replaces an earlier one.
    pub fn from_pairs(
        vm: &mut Vm<'_>,
        pairs: impl IntoIterator<Item = (Value, Value)>,
    ) -> Result<Hash> {
        let pairs = pairs.into_iter();
        let hash = Hash::with_capacity(pairs.size_hint().0);
        for (key, value) in pairs {
            hash.store(vm, key, value)?;
        }
        Ok(hash)
    }

    /// A new, unfrozen hash with the same entries and way of comparing, but no default.
    pub fn copy(&self) -> Hash {
        let from = self.0.table.borrow();
        let copy = Hash::with_capacity(from.entries.len());
        let mut table = copy.0.table.borrow_mut();
        // A clone of the whole would take each entry on a detour through the stack.
        table.entries.resize_with(from.entries.len(), || None);
        for (place, entry) in table.entries.iter_mut().zip(&from.entries) {
            if let Some(entry) = entry {
                std::mem::forget(place.replace(entry.clone()));
            }
        }
        if from.entries.len() > UNINDEXED {
            table.index.clone_from(&from.index);
        }
        (table.first, table.len) = (from.first, from.len);
        drop(table);
        copy.0.by_identity.set(self.compares_by_identity());
        copy.0.is_observed.set(self.is_observed());
        copy.reweigh();
        copy
    }

    /// The hash of `key`, and the position of its entry.
    #[inline]
    fn locate(&self, vm: &mut Vm<'_>, key: &Value) -> Result<(u64, Option<usize>)> {
        if self.0.by_identity.get() {
            vm.heap.rely_on_identity(key);
            let hash = crate::vm::identity_hash(key);
            return Ok((hash, self.0.table.borrow().find(hash, |_, entry| entry.key.is_same(key))));
        }
        if let Some(hash) = plain_hash(key) {
            return Ok((hash, self.find_plain(hash, key)));
        }
        self.locate_object(vm, key)
    }

    #[inline(always)]
    fn find_plain(&self, hash: u64, key: &Value) -> Option<usize> {
        self.0.table.borrow().find(
            hash,
            #[inline(always)]
            |_, entry| plain_eql(&entry.key, key),
        )
    }

    #[inline(always)]
    fn has_plain_at(&self, at: usize, hash: u64, key: &Value) -> bool {
        !self.compares_by_identity()
            && self
                .0
                .table
                .borrow()
                .at(at)
                .is_some_and(|entry| entry.hash == hash && plain_eql(&entry.key, key))
    }

    #[inline(never)]
    fn locate_object(&self, vm: &mut Vm<'_>, key: &Value) -> Result<(u64, Option<usize>)> {
        // `eql?` may be Ruby code that changes this hash, so nothing is borrowed while it runs.
        let hash = vm.hash_of(key)?;
        let mut candidates = SmallVec::<[(usize, Value); 1]>::new();
        self.0.table.borrow().find(hash, |at, entry| {
            candidates.push((at, entry.key.clone()));
            false
        });
        for (at, candidate) in candidates {
            if vm.eql(key, &candidate)? {
                return Ok((hash, Some(at)));
            }
        }
        Ok((hash, None))
    }

    #[inline(always)]
    fn value_at(&self, at: Option<usize>) -> Option<Value> {
        Some(self.0.table.borrow().at(at?)?.value.clone())
    }

    /// The value of `key`, without regard to the default.
    #[inline]
    pub fn get(&self, vm: &mut Vm<'_>, key: &Value) -> Result<Option<Value>> {
        if self.is_observed() {
            vm.embedder.note_key(key);
        }
        Ok(self.value_at(self.locate(vm, key)?.1))
    }

    /// Has [`Embedder::note_key`](crate::Embedder::note_key) told of each key that is read or
    /// tested, also in a copy.
    pub fn observe(&self) {
        self.0.is_observed.set(true);
    }

    #[inline]
    pub(crate) fn is_observed(&self) -> bool {
        self.0.is_observed.get()
    }

    /// The value of the string key `key`.
    pub fn get_str(&self, key: &str) -> Option<Value> {
        self.get_hashed(key.as_bytes(), hash_bytes(key.as_bytes()))
    }

    /// The value of the string key with these bytes and this `hash`, whatever its encoding.
    #[inline(always)]
    pub(crate) fn get_hashed(&self, key: &[u8], hash: u64) -> Option<Value> {
        self.value_at(self.0.table.borrow().find(
            hash,
            #[inline(always)]
            |_, entry| matches!(&entry.key, Value::Str(s) if *s.bytes() == *key),
        ))
    }

    /// The value of the symbol key `key`, such as a keyword argument.
    pub fn get_symbol(&self, key: &str) -> Option<Value> {
        let is_key = |_, entry: &Entry| matches!(&entry.key, Value::Symbol(name) if **name == *key);
        self.value_at(self.0.table.borrow().find(hash_bytes(key.as_bytes()), is_key))
    }

    /// Ruby's `[]`: the value of `key`, or else what the default gives.
    #[inline]
    pub fn index(&self, vm: &mut Vm<'_>, key: &Value) -> Result {
        if let Some(value) = self.get(vm, key)? {
            return Ok(value);
        }
        match self.default_proc() {
            Some(proc) => proc.call(vm, &[self.into(), key.clone()]),
            None => Ok(self.default_value()),
        }
    }

    /// Whether there is an entry for `key`.
    pub fn contains(&self, vm: &mut Vm<'_>, key: &Value) -> Result<bool> {
        if self.is_observed() {
            vm.embedder.note_key(key);
        }
        Ok(self.locate(vm, key)?.1.is_some())
    }

    /// Fails if the hash is frozen, and otherwise counts as a change.
    #[inline(always)]
    pub fn check_modifiable(&self, vm: &mut Vm<'_>) -> Result<()> {
        if self.0.header.begin_change(vm.heap) {
            Ok(())
        } else {
            Err(vm.frozen_error(&self.into()))
        }
    }

    /// Ruby's `[]=`. A new string key is copied and frozen.
    pub fn insert(&self, vm: &mut Vm<'_>, key: Value, value: Value) -> Result<()> {
        self.check_modifiable(vm)?;
        if key.holds_values() || value.holds_values() {
            self.0.header.track(vm.heap, &self.0);
        }
        self.store(vm, key, value)
    }

    /// Inserts into a hash that no Ruby code has seen yet.
    pub(crate) fn store(&self, vm: &mut Vm<'_>, key: Value, value: Value) -> Result<()> {
        let place = self.locate(vm, &key)?;
        self.store_at(vm, place, key, value)
    }

    /// Stores the entries of `other`. For a key that both have, `resolve` gives the value.
    pub(crate) fn absorb(
        &self,
        vm: &mut Vm<'_>,
        other: &Hash,
        resolve: Option<&Proc>,
    ) -> Result<()> {
        vm.steps(other.len())?;
        if other.is_observed() {
            self.observe();
        }
        let mut entries = other.iter();
        while let Some(Entry { hash, key, mut value }) = entries.next_entry() {
            // A plain key need not be hashed again.
            let is_plain = !(key.holds_values()
                || self.compares_by_identity()
                || other.compares_by_identity());
            let mut place = match is_plain {
                true => (hash, self.find_plain(hash, &key)),
                false => self.locate(vm, &key)?,
            };
            if let Some(resolve) = resolve
                && let Some(old) = self.value_at(place.1)
            {
                value = resolve.give(vm, [key.clone(), old, value])?;
                self.check_modifiable(vm)?;
                // The block may have moved the entry.
                if !place.1.is_some_and(|at| self.has_plain_at(at, hash, &key)) {
                    place = self.locate(vm, &key)?;
                }
            }
            self.store_at(vm, place, key, value)?;
        }
        Ok(())
    }

    /// Counts as a change that may close a cycle, and fails if the hash is frozen.
    pub(crate) fn begin_any_change(&self, vm: &mut Vm<'_>) -> Result<()> {
        self.0.header.track(vm.heap, &self.0);
        self.check_modifiable(vm)
    }

    #[inline(always)]
    fn store_at(
        &self,
        vm: &mut Vm<'_>,
        (hash, at): (u64, Option<usize>),
        key: Value,
        value: Value,
    ) -> Result<()> {
        if let Some(Some(entry)) =
            self.0.table.borrow_mut().entries.get_mut(at.unwrap_or(usize::MAX))
        {
            entry.value.put(value);
            key.discard();
            return Ok(());
        }
        self.add(vm, hash, key, value)
    }

    #[inline(never)]
    fn add(&self, vm: &mut Vm<'_>, hash: u64, key: Value, value: Value) -> Result<()> {
        if self.0.iterations.get() > 0 {
            return Err(vm.runtime_error("can't add a new key into hash during iteration"));
        }
        vm.check_length(self.len())?;
        let key = match key {
            Value::Str(text) if !text.is_frozen() && !self.0.by_identity.get() => {
                Value::Str(text.unshared()).frozen()
            }
            key => key,
        };
        self.0.table.borrow_mut().append(Entry { hash, key, value });
        Ok(())
    }

    /// Removes the entry of `key`, and returns its value.
    pub fn remove(&self, vm: &mut Vm<'_>, key: &Value) -> Result<Option<Value>> {
        self.check_modifiable(vm)?;
        let (_, at) = self.locate(vm, key)?;
        Ok(at.and_then(|at| self.0.table.borrow_mut().take(at)).map(|entry| entry.value))
    }

    /// Removes and returns the first entry.
    pub fn shift(&self, vm: &mut Vm<'_>) -> Result<Option<(Value, Value)>> {
        self.check_modifiable(vm)?;
        let mut table = self.0.table.borrow_mut();
        let first = table.first;
        Ok(table.take(first).map(|entry| (entry.key, entry.value)))
    }

    /// Removes all entries.
    pub fn clear(&self, vm: &mut Vm<'_>) -> Result<()> {
        self.replace(vm, &Hash::new())
    }

    /// Takes over a copy of the entries of `other`, and leaves the default as it is.
    pub fn replace(&self, vm: &mut Vm<'_>, other: &Hash) -> Result<()> {
        self.check_modifiable(vm)?;
        let table = other.0.table.borrow().clone();
        if table.len > 0 {
            self.0.header.track(vm.heap, &self.0);
            self.0.by_identity.set(other.0.by_identity.get());
        }
        self.0.table.replace(table);
        Ok(())
    }

    /// Computes the hashes of all keys anew.
    pub fn rehash(&self, vm: &mut Vm<'_>) -> Result<()> {
        self.check_modifiable(vm)?;
        let old = self.0.table.take();
        old.entries
            .into_iter()
            .flatten()
            .try_for_each(|entry| self.store(vm, entry.key, entry.value))
    }

    /// Makes keys equal only to themselves.
    pub fn compare_by_identity(&self, vm: &mut Vm<'_>) -> Result<()> {
        self.check_modifiable(vm)?;
        self.0.by_identity.set(true);
        self.rehash(vm)
    }

    /// Whether keys are equal only to themselves.
    pub fn compares_by_identity(&self) -> bool {
        self.0.by_identity.get()
    }

    /// Whether a missing key may give anything but `nil`.
    #[inline]
    pub(crate) fn has_default(&self) -> bool {
        let Fallback { value, proc } = &*self.0.fallback.borrow();
        !value.is_nil() || proc.is_some()
    }

    /// The value for missing keys.
    pub fn default_value(&self) -> Value {
        self.0.fallback.borrow().value.clone()
    }

    /// The block that is asked about missing keys.
    pub fn default_proc(&self) -> Option<Proc> {
        self.0.fallback.borrow().proc.clone()
    }

    /// Sets what a missing key gives: what `proc` returns, or without one `value`.
    pub fn set_default(&self, vm: &mut Vm<'_>, value: Value, proc: Option<Proc>) -> Result<()> {
        self.check_modifiable(vm)?;
        if value.holds_values() || proc.is_some() {
            self.0.header.track(vm.heap, &self.0);
        }
        self.0.fallback.replace(Fallback { value, proc });
        Ok(())
    }

    /// Goes through the keys and values in order. Ruby code may run meanwhile.
    pub fn iter(&self) -> Iter {
        self.0.iterations.update(|count| count + 1);
        Iter { hash: self.clone(), at: self.0.table.borrow().first }
    }

    /// The number of entries.
    #[inline]
    pub fn len(&self) -> usize {
        self.0.table.borrow().len
    }

    /// Whether there are no entries.
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Brings the count of memory up to date.
    #[inline]
    pub(crate) fn reweigh(&self) {
        self.0.header.weigh(self.len() * Hash::BYTES_PER_ENTRY);
    }

    #[inline(always)]
    pub(super) fn holders(&self) -> usize {
        Rc::strong_count(&self.0)
    }

    #[inline]
    pub(crate) fn header(&self) -> &Header {
        &self.0.header
    }
}
