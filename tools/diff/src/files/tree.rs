//! What the file server gives for some paths, compared between two sides.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::fmt;

use bunraku_eval::host::{Host, HostError, Item, Kind, path};
use bunraku_model::mask::Mask;
use bunraku_primitives::wildcard;
use bunraku_project::watch::Stamp;
use parking_lot::Mutex;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::catalogs::text_detail;
use crate::report::Edit;
use crate::sides::Code;
use crate::{Action, Detail, Lines};

/// Under how many masks a file's lines are kept. Nodes mostly have the same secrets, or none.
const MOST_MASKS: usize = 16;

/// How the server goes through files and folders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(super) struct Walk {
    /// The paths, each with its name in the report. An earlier one's file hides a later one's.
    pub(super) tops: Vec<(String, String)>,
    /// How many folders it goes down.
    pub(super) depth: usize,
    pub(super) follows_links: bool,
    /// Patterns for the names that it passes over.
    pub(super) ignored: Vec<String>,
    pub(super) sends_modes: bool,
}

/// The state in which some local paths were when they were looked at.
#[derive(Default)]
pub(crate) struct Stamps(FxHashMap<String, Option<Stamp>>);

impl Stamps {
    pub(crate) fn add(&mut self, local: String) {
        self.0.entry(local).or_insert_with_key(|local| Stamp::of(local));
    }

    /// Takes the state that the paths are in now.
    pub(crate) fn renew(&mut self) {
        self.0.iter_mut().for_each(|(local, stamp)| *stamp = Stamp::of(local));
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &String> {
        self.0.keys()
    }

    /// The paths that are in another state now.
    pub(crate) fn stale(&self) -> impl Iterator<Item = &String> {
        self.0.iter().filter(|(local, stamp)| Stamp::of(local) != **stamp).map(|(local, _)| local)
    }
}

/// How the files of a walk differ.
#[derive(Default)]
pub(crate) struct Served {
    files: Vec<ServedFile>,
    /// The names of what could not be read.
    unknown: BTreeSet<String>,
    /// The paths that were compared, as code sees them, unless both sides have the very same file.
    pub(crate) compared: Vec<String>,
    pub(crate) stamps: Stamps,
}

impl fmt::Debug for Served {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} served files that differ", self.files.len())
    }
}

/// A file that differs.
pub(crate) struct ServedFile {
    pub(crate) name: String,
    /// Its path within the walk.
    pub(super) place: String,
    pub(super) action: Action,
    /// What it is on each side, if its content does not show that.
    forms: Option<[Option<String>; 2]>,
    content: Option<Content>,
}

enum Content {
    Binary,
    Text(Edit, Mutex<VecDeque<(u64, Lines)>>),
}

/// What a walk has found at one place.
struct Entry {
    name: String,
    seen: String,
    form: Form,
}

#[derive(PartialEq)]
enum Form {
    /// Its path in the store, and whether it is served as one to run.
    File(String, bool),
    Link(String),
    /// A symlink that is followed to where nothing can be read.
    Unknown(String),
}

impl Form {
    fn words(&self) -> String {
        match self {
            Form::File(_, true) => "an executable file".to_owned(),
            Form::File(_, false) => "a file".to_owned(),
            Form::Link(target) | Form::Unknown(target) => format!("a link to {target}"),
        }
    }
}

impl Served {
    /// Compares two walks. The lines that differ are found only if `keeps_content`.
    pub(super) fn compare(sides: [&Code; 2], walks: &[Walk; 2], keeps_content: bool) -> Served {
        let mut served = Served::default();
        let mut entries = [0, 1].map(|side| served.walk(sides[side], &walks[side]));
        let places: BTreeSet<_> = entries.iter().flat_map(BTreeMap::keys).cloned().collect();
        for place in places {
            let pair = entries.each_mut().map(|side| side.remove(&place));
            served.compare_entries(sides, place, pair, keeps_content);
        }
        served
    }

    pub(crate) fn files(&self) -> &[ServedFile] {
        &self.files
    }

    pub(crate) fn unknown(&self) -> &BTreeSet<String> {
        &self.unknown
    }

    fn walk(&mut self, code: &Code, walk: &Walk) -> BTreeMap<String, Entry> {
        let (sandbox, mut entries) = (code.environments.sandbox(), BTreeMap::new());
        for (top, name) in &walk.tops {
            // A folder that several links lead to is entered once, so that no loop is endless.
            let mut entered = FxHashSet::default();
            let mut waiting = VecDeque::from([(String::new(), 0, true)]);
            self.stamp(code, path::split(top).map_or(top, |(folder, _)| folder));
            while let Some((place, depth, may_be_link)) = waiting.pop_front() {
                let (seen, name) = (path::join(top, &place), path::join(name, &place));
                self.stamp(code, &seen);
                let target = may_be_link.then(|| sandbox.link_target(&seen)).flatten();
                let form = match (sandbox.source_of(&seen), target) {
                    (_, Some(target)) if !walk.follows_links => Form::Link(target),
                    (Ok((real, Kind::File)), _) => {
                        Form::File(real, walk.sends_modes && sandbox.is_executable(&seen))
                    }
                    (Ok((real, Kind::Folder)), target) if !entered.insert(real.clone()) => {
                        Form::Link(target.unwrap_or_else(|| "a folder above".to_owned()))
                    }
                    (Ok(_), _) if depth >= walk.depth => continue,
                    (Ok(_), _) => {
                        let items = sandbox.items(&seen);
                        self.unknown.extend(items.is_err().then_some(name));
                        for (child, item) in items.unwrap_or_default() {
                            if !walk.ignored.iter().any(|it| wildcard::matches(it, &child, 0)) {
                                let child =
                                    if depth == 0 { child } else { format!("{place}/{child}") };
                                waiting.push_back((child, depth + 1, item == Item::Link));
                            }
                        }
                        continue;
                    }
                    (Err(HostError::Absent), _) => continue,
                    (Err(_), target) => Form::Unknown(target.unwrap_or_default()),
                };
                entries.entry(place).or_insert(Entry { name, seen, form });
            }
        }
        entries
    }

    fn stamp(&mut self, code: &Code, seen: &str) {
        if code.is_watched {
            let locals = code.environments.sandbox().local_paths(seen);
            locals.into_iter().for_each(|local| self.stamps.add(local));
        }
    }

    fn compare_entries(
        &mut self,
        sides: [&Code; 2],
        place: String,
        entries: [Option<Entry>; 2],
        keeps_content: bool,
    ) {
        let forms = entries.each_ref().map(|entry| entry.as_ref().map(|it| &it.form));
        if let [Some(old @ Form::File(real, _)), Some(new)] = forms
            && old == new
            && sides.iter().all(|side| side.takes_from_disk(real))
        {
            return;
        }
        let bytes = [0, 1].map(|side| {
            let entry = entries[side].as_ref()?;
            self.compared.push(entry.seen.clone());
            let bytes = match entry.form {
                Form::File(..) => sides[side].environments.sandbox().read(&entry.seen).ok(),
                Form::Link(_) => return None,
                Form::Unknown(_) => None,
            };
            self.unknown.extend(bytes.is_none().then(|| entry.name.clone()));
            bytes
        });
        let words = forms.map(|form| form.map(Form::words));
        if words[0] == words[1] && bytes[0] == bytes[1] {
            return;
        }
        let [old, new] = bytes.map(Option::unwrap_or_default);
        let is_plain = forms.iter().flatten().all(|form| matches!(form, Form::File(_, false)));
        let forms = (words[0] != words[1] && (!is_plain || old == new)).then_some(words);
        let text = |bytes| String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
        let content = (keeps_content && old != new).then(|| match text(old).zip(text(new)) {
            Some(texts) => Content::Text(Edit::new(texts.into()), Mutex::default()),
            None => Content::Binary,
        });
        let action = Action::between(&entries);
        let name = entries.into_iter().flatten().next_back().map(|it| it.name).unwrap_or_default();
        self.files.push(ServedFile { name, place, action, forms, content });
    }
}

impl ServedFile {
    /// How its form and its content differ, under a node's mask.
    pub(crate) fn details(&self, mask: &Mask) -> Vec<Detail> {
        let forms =
            self.forms.iter().map(|it| text_detail(it.each_ref().map(Option::as_deref), mask));
        let content = self.content.iter().map(|content| {
            let Content::Text(edit, shown) = content else { return Detail::Binary };
            let key = mask.fingerprint();
            let known = shown.lock().iter().find(|(own, _)| *own == key).map(|it| it.1.clone());
            Detail::Lines(known.unwrap_or_else(|| {
                let (lines, mut shown) = (edit.show(mask), shown.lock());
                shown.truncate(MOST_MASKS - 1);
                shown.push_front((key, lines.clone()));
                lines
            }))
        });
        forms.chain(content).collect()
    }
}
