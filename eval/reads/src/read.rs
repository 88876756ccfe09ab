//! One question, and the digest of its answer.

use std::hash::{BuildHasher, RandomState};
use std::sync::LazyLock;

use xxhash_rust::xxh3::xxh3_64_with_secret;

/// Something that a compile asked for. Paths are absolute, as the code sees them, and are recorded
/// whether or not anything is there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Read<Text> {
    /// The content of a file.
    File(Text),
    /// Whether a path is a file, a folder or nothing.
    Kind(Text),
    /// The names in a folder.
    List(Text),
    /// The time.
    Clock,
    /// The seed of chance.
    Chance,
    /// The output of a command.
    Command(Text),
    /// The records of a type that a name has.
    Dns {
        /// The name.
        name: Text,
        /// The type, such as `A`.
        record_type: Text,
    },
    /// The response to an HTTP request: its method, a space and its URL.
    Url(Text),
    /// The rows of a PuppetDB query.
    Query(Text),
    /// A Hiera key that was looked up, without its dotted parts.
    Key(Text),
    /// The value that a data file has for a key. A value that was overridden is not read.
    Entry {
        /// The data file.
        file: Text,
        /// The key.
        key: Text,
    },
    /// A data file whose keys Hiera itself has searched.
    Data(Text),
    /// A class, by its name.
    Class(Text),
    /// A defined type, by its name.
    Define(Text),
    /// A function, by its name.
    Function(Text),
    /// A type alias, by its name in lower case.
    Type(Text),
}

impl<Text> Read<Text> {
    /// The same read with its texts held in another way.
    pub fn map<'a, Other>(&'a self, convert: impl Fn(&'a Text) -> Other) -> Read<Other> {
        match self {
            Read::File(path) => Read::File(convert(path)),
            Read::Kind(path) => Read::Kind(convert(path)),
            Read::List(path) => Read::List(convert(path)),
            Read::Clock => Read::Clock,
            Read::Chance => Read::Chance,
            Read::Command(line) => Read::Command(convert(line)),
            Read::Dns { name, record_type } => {
                Read::Dns { name: convert(name), record_type: convert(record_type) }
            }
            Read::Url(url) => Read::Url(convert(url)),
            Read::Query(query) => Read::Query(convert(query)),
            Read::Key(key) => Read::Key(convert(key)),
            Read::Entry { file, key } => Read::Entry { file: convert(file), key: convert(key) },
            Read::Data(path) => Read::Data(convert(path)),
            Read::Class(name) => Read::Class(convert(name)),
            Read::Define(name) => Read::Define(convert(name)),
            Read::Function(name) => Read::Function(convert(name)),
            Read::Type(name) => Read::Type(convert(name)),
        }
    }

    /// The path, if this is a question to the file system.
    pub fn path(&self) -> Option<&Text> {
        match self {
            Read::File(path) | Read::Kind(path) | Read::List(path) => Some(path),
            _ => None,
        }
    }

    /// Whether this only names what was used. Its answer follows from other reads, so it has none
    /// of its own.
    pub fn is_name(&self) -> bool {
        use Read::{Class, Data, Define, Entry, Function, Key, Type};
        matches!(
            self,
            Key(_) | Entry { .. } | Data(_) | Class(_) | Define(_) | Function(_) | Type(_)
        )
    }
}

/// Stands for an answer. Only equality has a meaning, and only within one process.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Digest(u64);

impl Digest {
    /// The digest of some bytes.
    pub fn of(bytes: &[u8]) -> Digest {
        // With a known secret, a stranger could write a change that has the digest of no change.
        static SECRET: LazyLock<Vec<u8>> = LazyLock::new(|| {
            let chance = RandomState::new();
            (0..24u8).flat_map(|word| chance.hash_one(word).to_le_bytes()).collect()
        });
        Digest(xxh3_64_with_secret(bytes, &SECRET))
    }

    /// Its bytes, to make it a part of what another digest stands for.
    pub fn to_bytes(self) -> [u8; 8] {
        self.0.to_le_bytes()
    }

    /// The digest of what this one stands for, followed by `bytes`.
    pub fn then(self, bytes: &[u8]) -> Digest {
        Digest::of([self.0, Digest::of(bytes).0].map(u64::to_le_bytes).as_flattened())
    }
}
