//! Ruby's random numbers.
//!
//! Each place in the code draws from a stream of its own. Under one seed, as both sides of a diff
//! have, a new call then leaves the numbers of all others as they were.

use std::hash::{Hash, Hasher};
use std::sync::Arc;

use bunraku_model::{Name, Source};
use bunraku_primitives::random::Random;
use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::Xxh3Default;

use super::bridge::Bridge;
use super::programs::INLINE;

#[derive(Default)]
pub(super) struct Chance {
    /// The stream of each place that has drawn.
    streams: FxHashMap<u64, Random>,
    /// The Ruby files and templates that have.
    sources: FxHashMap<Name, Option<Arc<Source>>>,
}

impl Bridge<'_, '_> {
    /// Fills `bytes` from the stream of the code that runs.
    pub(super) fn draw(&mut self, bytes: &mut [u8]) {
        let place = self.place_of_draw();
        let seed = u128::from(self.code.host().seed() ^ self.node.salt) << 64 | u128::from(place);
        self.session().chance.streams.entry(place).or_insert_with(|| Random::new(seed)).fill(bytes);
    }

    /// Stands for the class or defined resource that runs, and for the lines of the calls under way.
    fn place_of_draw(&mut self) -> u64 {
        let mut hasher = Xxh3Default::new();
        if let Some(compile) = self.context.compile() {
            let owner = compile.resource(compile.scope(compile.current_scope()).resource);
            (owner.type_name.as_str(), owner.title).hash(&mut hasher);
            for (source, line) in compile.call_stack().filter(|(_, line)| *line > 0) {
                add_line(&mut hasher, source, line);
            }
        }
        if let Some(location) = self.heap.location() {
            let (code, session) = (self.code, self.session());
            let source = match location.file.as_str() {
                INLINE => session.inline.as_deref().map(Source::inline),
                file => {
                    let known = session.chance.sources.entry(location.file);
                    known.or_insert_with(|| code.ruby_source(file)).clone()
                }
            };
            source.iter().for_each(|source| add_line(&mut hasher, source, location.line));
        }
        hasher.finish()
    }
}

/// A line is known by its words, since its number and its blanks change with the lines around it.
fn add_line(hasher: &mut Xxh3Default, source: &Source, line: u32) {
    let text = source.text().get(source.line_span(line).range()).unwrap_or_default();
    text.split_whitespace().for_each(|word| word.hash(hasher));
}
