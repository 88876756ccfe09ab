//! Loading, on a second thread, the files that a compile will probably need.
//!
//! Most of a first compile is reading and parsing. This only fills the environment's caches, so it
//! cannot change a result. A fault in a file stays in the cache until a compile asks for that file.

use std::sync::mpsc::{Receiver, TryRecvError};

use bunraku_model::program::Mention;
use rustc_hash::FxHashSet;

use super::{Environment, Plugin};

impl Environment {
    /// Loads what the files that a compile takes in mention, until the compile hangs up.
    pub(crate) fn read_ahead(&self, files: &Receiver<&[Mention]>) {
        for plugin in [Plugin::LegacyFunction, Plugin::ModernFunction, Plugin::ResourceType] {
            let _ = self.plugin_names(plugin);
        }
        // The compile goes through the newest file from its start, so this does from its end.
        let mut waiting: Vec<Mention> = Vec::new();
        let mut seen = FxHashSet::default();
        loop {
            let next = if waiting.is_empty() {
                files.recv().map_err(Into::into)
            } else {
                files.try_recv()
            };
            match next {
                Ok(mentions) => {
                    waiting.extend(mentions.iter().filter(|&&mention| seen.insert(mention)))
                }
                Err(TryRecvError::Empty) => {
                    waiting.pop().into_iter().for_each(|mention| self.load_mentioned(mention))
                }
                Err(TryRecvError::Disconnected) => return,
            }
        }
    }

    fn load_mentioned(&self, mention: Mention) {
        match mention {
            Mention::Class(name) => drop(self.module_manifest(name)),
            Mention::Type(name) => drop(self.named_type(&name)),
            Mention::Function(name) if bunraku_functions::find(&name, self.dialect()).is_none() => {
                drop(self.function_in_files(name, None));
            }
            Mention::Function(_) => {}
            Mention::Epp(name) => drop(self.epp_file(&name)),
            Mention::Erb(name) => {
                drop(self.find_file("templates", &name).map(|file| self.erb_file(file)))
            }
        }
    }
}
