//! The questions to a host as reads, and the digests of its answers.

use std::sync::Arc;
use std::time::SystemTime;

use bunraku_model::Result;
use bunraku_reads::{Digest, Read, note};
use parking_lot::Mutex;
use rustc_hash::FxHashSet;

use super::{Command, Entry, Host, HostError, HostResult, Kind, Output, Response, Sandbox};

/// A host that adds each question to the reads of the work that asks it.
pub(crate) struct Recorded {
    pub inner: Arc<dyn Host>,
    /// Where to keep all questions about files as well, whoever asks them.
    pub files: Option<Arc<FileReads>>,
    /// Files that the caller has made up. They cannot change, so using one is no read.
    pub transient: Option<Sandbox>,
}

/// Questions about files, with the answers that they got.
pub(crate) type FileReads = Mutex<FxHashSet<(Read<Box<str>>, Digest)>>;

/// The digest of the answer that a host has for a read.
///
/// What a host cannot be asked, such as a query, gets a digest that no answer has. So does a
/// command, since asking again could start a program.
pub fn answer(host: &dyn Host, read: Read<&str>) -> Digest {
    match read {
        Read::File(path) => host.read(path).digest(),
        Read::Kind(path) => host.kind(path).digest(),
        Read::List(path) => host.list(path).digest(),
        Read::Clock => host.now().digest(),
        Read::Chance => host.seed().digest(),
        Read::Dns { name, record_type } => host.resolve(name, record_type).digest(),
        Read::Url(request) => {
            let (method, url) = request.split_once(' ').unwrap_or_default();
            host.request(method, url).digest()
        }
        _ => Digest::default().then(b"not asked"),
    }
}

impl Recorded {
    pub(crate) fn new(inner: Arc<dyn Host>, files: Option<Arc<FileReads>>) -> Recorded {
        Recorded { inner, files, transient: None }
    }

    fn noted<T: Answer>(&self, read: Read<&str>, answer: T) -> T {
        note(read, || answer.digest());
        if let Some(files) = self.files.as_ref().filter(|_| read.path().is_some()) {
            let answered = (read.map(|&text| text.into()), answer.digest());
            files.lock().insert(answered);
        }
        answer
    }
}

impl Host for Recorded {
    fn read(&self, path: &str) -> HostResult<Vec<u8>> {
        let transient = self.transient.as_ref().and_then(|files| files.read(path).ok());
        transient.map_or_else(|| self.noted(Read::File(path), self.inner.read(path)), Ok)
    }

    fn kind(&self, path: &str) -> HostResult<Kind> {
        let transient = self.transient.as_ref().and_then(|files| files.kind(path).ok());
        transient.map_or_else(|| self.noted(Read::Kind(path), self.inner.kind(path)), Ok)
    }

    fn list(&self, path: &str) -> HostResult<Vec<Entry>> {
        let listed = self.noted(Read::List(path), self.inner.list(path));
        listed
            .or_else(|error| self.transient.as_ref().and_then(|it| it.list(path).ok()).ok_or(error))
    }

    fn refresh(&self) {
        self.inner.refresh();
    }

    fn now(&self) -> SystemTime {
        self.noted(Read::Clock, self.inner.now())
    }

    fn seed(&self) -> u64 {
        self.noted(Read::Chance, self.inner.seed())
    }

    fn run(&self, command: Command<'_>) -> Result<Output> {
        let line = match command {
            Command::Generate(words) => &words.join(" "),
            Command::Ruby(line) => line,
        };
        note(Read::Command(line), Digest::default);
        self.inner.run(command)
    }

    fn resolve(&self, name: &str, record_type: &str) -> Result<Vec<String>> {
        self.noted(Read::Dns { name, record_type }, self.inner.resolve(name, record_type))
    }

    fn request(&self, method: &str, url: &str) -> Result<Response> {
        self.noted(Read::Url(&format!("{method} {url}")), self.inner.request(method, url))
    }
}

trait Answer {
    fn digest(&self) -> Digest;
}

impl<T: Answer> Answer for HostResult<T> {
    fn digest(&self) -> Digest {
        match self {
            Ok(answer) => answer.digest(),
            Err(HostError::Absent) => Digest::default(),
            Err(error) => Digest::default().then(format!("{error:?}").as_bytes()),
        }
    }
}

impl<T: Answer> Answer for Result<T> {
    fn digest(&self) -> Digest {
        self.as_ref()
            .map_or_else(|error| Digest::default().then(error.message.as_bytes()), T::digest)
    }
}

impl Answer for Vec<u8> {
    fn digest(&self) -> Digest {
        Digest::of(self)
    }
}

impl Answer for Kind {
    fn digest(&self) -> Digest {
        Digest::of(&[*self as u8])
    }
}

impl Answer for Vec<Entry> {
    fn digest(&self) -> Digest {
        let mut bytes = Vec::new();
        for Entry { name, kind, is_link } in self {
            bytes.extend(name.as_bytes());
            bytes.extend([b'/', *kind as u8, u8::from(*is_link)]);
        }
        Digest::of(&bytes)
    }
}

impl Answer for Vec<String> {
    fn digest(&self) -> Digest {
        self.iter().fold(Digest::of(b""), |digest, text| digest.then(text.as_bytes()))
    }
}

impl Answer for Response {
    fn digest(&self) -> Digest {
        Digest::of(&self.body).then(format!("{} {:?}", self.status, self.headers).as_bytes())
    }
}

impl Answer for SystemTime {
    fn digest(&self) -> Digest {
        Digest::of(format!("{self:?}").as_bytes())
    }
}

impl Answer for u64 {
    fn digest(&self) -> Digest {
        Digest::of(&self.to_le_bytes())
    }
}
