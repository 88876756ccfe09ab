//! The order in which PuppetDB gives tags and the keys of wide rows.
//!
//! It keeps them in Clojure's hash tries, and code that prints a row shows that order.

/// A row with up to this many keys has them in the order of the query.
pub(crate) const MOST_ORDERED_KEYS: usize = 8;

/// What to sort the tags of a resource by.
pub(crate) fn of_tag(tag: &str) -> u32 {
    let java = tag
        .encode_utf16()
        .fold(0, |hash: u32, unit| hash.wrapping_mul(31).wrapping_add(unit.into()));
    in_trie(if java == 0 { 0 } else { finish(mix(0, java), 4) })
}

/// What to sort the keys of a wide row by.
pub(crate) fn of_key(key: &str) -> u32 {
    const GOLDEN_RATIO: u32 = 0x9e37_79b9;
    let units: Vec<u32> = key.encode_utf16().map(u32::from).collect();
    let mixed = units.chunks(2).fold(0, |hash, pair| match *pair {
        [low, high] => mix(hash, low | high << 16),
        _ => hash ^ scramble(pair[0]),
    });
    let name = finish(mixed, 2 * units.len() as u32);
    let salt = GOLDEN_RATIO.wrapping_add(name << 6).wrapping_add((name as i32 >> 2) as u32);
    in_trie((name ^ salt).wrapping_add(GOLDEN_RATIO))
}

/// A trie branches on five bits at a time, from the lowest.
fn in_trie(hash: u32) -> u32 {
    (0..6).fold(0, |order, level| order << 5 | hash >> (5 * level) & 31) << 2 | hash >> 30
}

// The three steps of MurmurHash3.

fn scramble(word: u32) -> u32 {
    word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593)
}

fn mix(hash: u32, word: u32) -> u32 {
    (hash ^ scramble(word)).rotate_left(13).wrapping_mul(5).wrapping_add(0xe654_6b64)
}

fn finish(hash: u32, bytes: u32) -> u32 {
    let hash = hash ^ bytes;
    let hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    let hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}
