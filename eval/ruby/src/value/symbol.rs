//! Symbols.
//!
//! Code makes symbols of data, which differs from node to node. So a symbol is no [`Name`], whose
//! text is never freed: it gets one only when it comes to name a method or a variable.

use std::cell::{OnceCell, RefCell};
use std::fmt;
use std::ops::Deref;
use std::rc::Rc;

use bunraku_primitives::{Name, NameMap};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

use crate::vm::hash_bytes;

/// A Ruby Symbol. Two with the same text are the same object.
#[derive(Clone)]
pub struct Symbol(Rc<Data>);

struct Data {
    text: SmolStr,
    hash: u64,
    name: OnceCell<Name>,
}

#[derive(Default)]
struct Table {
    by_text: FxHashMap<SmolStr, Symbol>,
    by_name: NameMap<Symbol>,
    /// Those made since the last sweep, and those that were still in use then.
    recent: Vec<Symbol>,
}

thread_local! {
    static TABLE: RefCell<Table> = RefCell::default();
}

impl Symbol {
    /// The symbol with this text.
    pub fn new(text: &str) -> Symbol {
        TABLE.with_borrow_mut(|table| {
            if let Some(symbol) = table.by_text.get(text) {
                return symbol.clone();
            }
            let (text, hash) = (SmolStr::new(text), hash_bytes(text.as_bytes()));
            let symbol = Symbol(Rc::new(Data { text: text.clone(), hash, name: OnceCell::new() }));
            table.by_text.insert(text, symbol.clone());
            table.recent.push(symbol.clone());
            symbol
        })
    }

    /// The text.
    #[inline]
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// The name with the same text, which is kept until the process ends.
    #[inline]
    pub fn name(&self) -> Name {
        *self.0.name.get_or_init(|| Name::new(self))
    }

    #[inline]
    pub(crate) fn text_hash(&self) -> u64 {
        self.0.hash
    }

    #[inline(always)]
    pub(super) fn holders(&self) -> usize {
        Rc::strong_count(&self.0)
    }

    /// Frees the symbols of this thread that have no name and that nothing else refers to.
    pub(crate) fn sweep() {
        const IN_THE_TABLE: usize = 2;
        TABLE.with_borrow_mut(|Table { by_text, recent, .. }| {
            recent.retain(|symbol| symbol.0.name.get().is_none());
            for unused in recent.extract_if(.., |it| Rc::strong_count(&it.0) == IN_THE_TABLE) {
                by_text.remove(unused.as_str());
            }
        });
    }
}

impl From<Name> for Symbol {
    fn from(name: Name) -> Symbol {
        TABLE.with_borrow(|table| table.by_name.get(&name).cloned()).unwrap_or_else(|| {
            let symbol = Symbol::new(&name);
            symbol.0.name.get_or_init(|| name);
            TABLE.with_borrow_mut(|table| table.by_name.insert(name, symbol.clone()));
            symbol
        })
    }
}

impl Deref for Symbol {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl PartialEq for Symbol {
    #[inline]
    fn eq(&self, other: &Symbol) -> bool {
        Rc::ptr_eq(&self.0, &other.0)
    }
}

impl fmt::Display for Symbol {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sweep_frees_only_what_is_unused() {
        let kept = Symbol::new("kept");
        drop(Symbol::new("dropped"));
        Symbol::sweep();
        assert!(TABLE.with_borrow(|table| !table.by_text.contains_key("dropped")));
        assert!(kept == Symbol::from(Name::new("kept")));
    }
}
