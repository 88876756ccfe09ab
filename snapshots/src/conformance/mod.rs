//! Cases with the answer that the real Puppet gave. `conformance/README.md` has their format.

mod agent;
mod answer;
mod play;

use std::path::{Path, PathBuf};

pub use answer::lines as answer_lines;
use serde_json::{Map, Value as Json};

const CASE: &str = "### ";
const SECTION: &str = ">>> ";

/// The line after which Puppet's answer stands.
pub const ANSWER: &str = ">>> puppet\n";

/// One input, and what Puppet made of it.
pub struct Recorded<'t> {
    /// The case as it is written.
    pub text: &'t str,
    /// Its name within its file.
    pub name: &'t str,
    /// The input, as `puppet/oracle` takes it.
    pub input: Json,
    /// Puppet's answer. It is empty until it is recorded.
    pub answer: Vec<&'t str>,
}

/// The files of cases, in order.
pub fn files() -> Vec<PathBuf> {
    let folder = glob::Pattern::escape(env!("CARGO_MANIFEST_DIR"));
    let pattern = Path::new(&folder).join("conformance/*/*.txt");
    glob::glob(&pattern.to_string_lossy()).expect("a pattern").flatten().collect()
}

/// The cases of one file.
pub fn read(text: &str) -> Vec<Recorded<'_>> {
    parts(text, CASE).into_iter().map(Recorded::new).collect()
}

/// The parts of `text` that start with a line that starts with `mark`.
fn parts<'t>(text: &'t str, mark: &str) -> Vec<&'t str> {
    let starts = text.match_indices(mark).map(|(at, _)| at);
    let starts = starts.filter(|&at| at == 0 || text[..at].ends_with('\n'));
    let bounds: Vec<_> = starts.chain([text.len()]).collect();
    bounds.windows(2).map(|pair| &text[pair[0]..pair[1]]).collect()
}

impl Recorded<'_> {
    fn new(text: &str) -> Recorded<'_> {
        let json = |text: &str| {
            serde_json::from_str::<Json>(text).unwrap_or_else(|fault| panic!("{text}: {fault}"))
        };
        let mut head = text.lines().take_while(|line| !line.starts_with(SECTION));
        let name = &head.next().unwrap_or_default()[CASE.len()..];
        let options = head.filter_map(|line| line.split_once(": "));
        let mut input: Map<_, _> = options.map(|(key, value)| (key.into(), json(value))).collect();
        let (mut files, mut answer) = (Map::new(), Vec::new());
        for section in parts(text, SECTION) {
            let (title, body) = section[SECTION.len()..].split_once('\n').unwrap_or_default();
            let (title, content) = if let Some(title) = title.strip_suffix(" (JSON)") {
                (title, json(body))
            } else if let Some(title) = title.strip_suffix(" (no final newline)") {
                (title, body.strip_suffix('\n').into())
            } else {
                (title, body.into())
            };
            match title {
                "puppet" => answer = body.trim_end_matches('\n').split('\n').collect(),
                "code" => drop(input.insert("code".into(), content)),
                path => drop(files.insert(path.into(), content)),
            }
        }
        input.insert("files".into(), files.into());
        if input.contains_key("agent") {
            input.insert("facts".into(), json(include_str!("../../puppet/debian.facts.json")));
        }
        Recorded { text, name, input: input.into(), answer }
    }
}
