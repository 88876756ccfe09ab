//! Loading, on a second thread, the files that a compile will probably need.
//!
//! Most of a first compile is reading and parsing. This only fills the environment's caches, so it
//! cannot change a result. A fault in a file stays in the cache until a compile asks for that file.

use std::collections::VecDeque;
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
        let mut soon: Vec<Mention> = Vec::new();
        // What the files that were read ahead mention in turn, for when nothing else waits.
        let mut later: VecDeque<Mention> = VecDeque::new();
        let mut seen = FxHashSet::default();
        loop {
            let is_idle = soon.is_empty() && later.is_empty();
            match if is_idle { files.recv().map_err(Into::into) } else { files.try_recv() } {
                Ok(mentions) => soon.extend(mentions),
                Err(TryRecvError::Disconnected) => return,
                Err(TryRecvError::Empty) => {
                    let is_soon = !soon.is_empty();
                    let next = soon.pop().or_else(|| later.pop_front());
                    let Some(mention) = next.filter(|&next| seen.insert(next)) else { continue };
                    self.load_mentioned(mention);
                    if is_soon
                        && let Mention::Class(name) | Mention::Type(name) = mention
                        && let Ok(Some(manifest)) = self.module_manifest(name)
                    {
                        later.extend(&manifest.content.mentions);
                    }
                }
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
                drop(self.find_file("templates", &name).map(|file| self.ruby_code().erb_file(file)))
            }
        }
    }
}
