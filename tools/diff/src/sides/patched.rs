//! A side's files, with some taken away and some that the other side lends.

use std::sync::Arc;

use bunraku_eval::host::{HostError, HostResult, Item, Store, path};

pub(super) struct Patched {
    pub(super) own: Arc<dyn Store>,
    pub(super) without: Vec<String>,
    pub(super) loans: Vec<Loan>,
}

/// A file or folder of another store.
pub(super) struct Loan {
    pub(super) here: String,
    pub(super) lender: Arc<dyn Store>,
    pub(super) there: String,
}

impl Patched {
    fn ask<T>(&self, full: &str, question: impl FnOnce(&dyn Store, &str) -> T) -> T {
        let mut loans = self.loans.iter();
        match loans.find_map(|loan| Some((loan, path::below(full, &loan.here)?))) {
            Some((loan, rest)) => question(&*loan.lender, &path::join(&loan.there, rest)),
            None => question(&*self.own, full),
        }
    }

    /// The names in a folder that lead to a loan.
    fn ways_in<'a>(&'a self, folder: &'a str) -> impl Iterator<Item = &'a str> {
        let rests = self.loans.iter().filter_map(|loan| path::below(&loan.here, folder));
        rests.filter_map(|rest| rest.split('/').next()).filter(|name| !name.is_empty())
    }
}

impl Store for Patched {
    fn item(&self, full: &str) -> HostResult<Item> {
        // A sandbox reaches nothing in a folder without asking for the folder first.
        if self.without.iter().any(|gone| gone == full) {
            return Err(HostError::Absent);
        }
        let item = self.ask(full, |store, full| store.item(full));
        item.or_else(|error| self.ways_in(full).next().map(|_| Item::Folder).ok_or(error))
    }

    fn read(&self, full: &str) -> HostResult<Vec<u8>> {
        self.ask(full, |store, full| store.read(full))
    }

    fn target(&self, full: &str) -> HostResult<String> {
        self.ask(full, |store, full| store.target(full))
    }

    fn list(&self, folder: &str) -> HostResult<Vec<(String, Item)>> {
        let listed = self.ask(folder, |store, folder| store.list(folder));
        let has_loans = self.ways_in(folder).next().is_some();
        let mut names = if has_loans { listed.unwrap_or_default() } else { listed? };
        for name in self.ways_in(folder) {
            if names.iter().all(|(known, _)| known != name) {
                names.push((name.to_owned(), self.item(&path::join(folder, name))?));
            }
        }
        names.retain(|(name, _)| !self.without.contains(&path::join(folder, name)));
        Ok(names)
    }

    fn is_executable(&self, full: &str) -> bool {
        self.ask(full, |store, full| store.is_executable(full))
    }

    fn is_from_disk(&self, full: &str) -> bool {
        self.ask(full, |store, there| there == full && store.is_from_disk(full))
    }
}
