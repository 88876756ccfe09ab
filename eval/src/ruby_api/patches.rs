//! What Puppet 3.2 and 4.5, and the RGen library behind their parsers, change in Ruby's own classes.

use bunraku_model::Semantics;
use bunraku_ruby::native::Library;
use bunraku_ruby::{Heap, Isolated, Visit};

// The calls that it leaves would make it pass for a hash, a string or a number.
static ARRAYS: Library = Library::new(
    "puppet/empty_arrays",
    &["class ::Array
         def method_missing(name, *) = empty? && !%i[to_hash to_str coerce].include?(name) ? [] : super
       end"],
);

static SYMBOLS: Library =
    Library::new("puppet/symbols", &["class ::Symbol; def <=>(other) = to_s <=> other.to_s; end"]);

/// Makes a dialect's changes in a new heap.
pub(super) fn apply(heap: &Heap, semantics: &Semantics) {
    let patches =
        [(&ARRAYS, semantics.lenient_empty_arrays), (&SYMBOLS, semantics.compares_symbols)];
    for (patch, _) in patches.into_iter().filter(|(_, applies)| *applies) {
        Visit::aside(|| patch.load(&mut heap.vm(&mut Isolated))).expect("it only defines a method");
        heap.take_overrides();
    }
}
