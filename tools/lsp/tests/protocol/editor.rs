//! An editor, as far as the server can tell.

use std::collections::HashMap;
use std::fs;
use std::thread;
use std::time::{Duration, Instant};

use bunraku_lsp::{Connection, Settings, serve};
use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};
use tempfile::TempDir;

/// How long a test waits before it gives up. None needs it to pass.
const PATIENCE: Duration = Duration::from_secs(120);

pub struct Editor {
    folder: TempDir,
    connection: Connection,
    texts: HashMap<String, String>,
    count: i32,
    counts_bytes: bool,
    diagnostics: HashMap<String, Json>,
    pub shown: Vec<String>,
}

impl Editor {
    pub fn start() -> Editor {
        Editor::with(&[], json!({}))
    }

    /// Opens the usual site with further files. `initialize` holds further parameters.
    pub fn with(files: &[(&str, &str)], mut initialize: Json) -> Editor {
        let (connection, server) = Connection::memory();
        let folder = tempfile::Builder::new().prefix("a site é").tempdir().unwrap();
        let (texts, diagnostics, shown) = Default::default();
        let mut editor =
            Editor { folder, connection, texts, count: 0, counts_bytes: false, diagnostics, shown };
        crate::SITE.iter().chain(files).for_each(|(file, text)| editor.save(file, text));
        thread::spawn(move || serve(&server, Settings::default()));
        initialize["rootUri"] = editor.uri("").into();
        editor.counts_bytes =
            editor.request("initialize", initialize)["capabilities"]["positionEncoding"] == "utf-8";
        editor.notify("initialized", json!({}));
        editor
    }

    pub fn uri(&self, file: &str) -> String {
        url::Url::from_directory_path(self.folder.path()).unwrap().join(file).unwrap().into()
    }

    /// Writes a file behind the editor's back.
    pub fn save(&self, file: &str, text: &str) {
        let path = self.folder.path().join(file);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }

    pub fn notify(&self, method: &str, params: Json) {
        self.connection.sender.send(Notification::new(method.into(), params).into()).unwrap();
    }

    /// The result, or else the code of the error.
    pub fn request(&mut self, method: &str, params: Json) -> Json {
        self.count += 1;
        self.connection
            .sender
            .send(Request::new(self.count.into(), method.into(), params).into())
            .unwrap();
        loop {
            match self.connection.receiver.recv_timeout(PATIENCE).unwrap() {
                Message::Response(response) => {
                    return response.response_result.unwrap_or_else(|it| it.code.into());
                }
                Message::Notification(Notification { params, .. }) => {
                    match params["uri"].as_str() {
                        Some(uri) => drop(self.diagnostics.insert(uri.to_owned(), params)),
                        None => self.shown.push(params["message"].as_str().unwrap().to_owned()),
                    }
                }
                Message::Request(request) => panic!("{request:?}"),
            }
        }
    }

    pub fn open(&mut self, file: &str) {
        self.open_with(file, &fs::read_to_string(self.folder.path().join(file)).unwrap());
    }

    pub fn open_with(&mut self, file: &str, text: &str) {
        self.texts.insert(file.to_owned(), text.to_owned());
        self.diagnostics.remove(&self.uri(file));
        self.count += 1;
        let document = json!({ "uri": self.uri(file), "version": self.count, "text": text });
        self.notify("textDocument/didOpen", json!({ "textDocument": document }));
    }

    fn position(&self, file: &str, offset: usize) -> Json {
        let before = &self.texts[file][..offset];
        let line = before.rsplit('\n').next().unwrap();
        let character = if self.counts_bytes { line.len() } else { line.encode_utf16().count() };
        json!({ "line": before.matches('\n').count(), "character": character })
    }

    /// Types over the first `old` in a file.
    pub fn replace(&mut self, file: &str, old: &str, new: &str) {
        let start = self.texts[file].find(old).unwrap();
        let range = json!({ "start": self.position(file, start), "end": self.position(file, start + old.len()) });
        self.texts.get_mut(file).unwrap().replace_range(start..start + old.len(), new);
        self.count += 1;
        let document = json!({ "uri": self.uri(file), "version": self.count });
        self.notify("textDocument/didChange", json!({ "textDocument": document, "contentChanges": [{ "range": range, "text": new }] }));
    }

    /// Asks about the place in a file that `‸` marks in a piece of its text.
    pub fn ask(&mut self, method: &str, file: &str, marked: &str) -> Json {
        let offset =
            self.texts[file].find(&marked.replace('‸', "")).unwrap() + marked.find('‸').unwrap();
        let at = self.position(file, offset);
        let params = json!({
            "textDocument": { "uri": self.uri(file) },
            "position": at,
            "range": { "start": at, "end": at },
            "context": { "includeDeclaration": true },
        });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Waits for what `look` gives to hold `expected`, and gives that.
    #[track_caller]
    pub fn until(&mut self, expected: &str, look: impl Fn(&mut Editor) -> String) -> String {
        let started = Instant::now();
        loop {
            let seen = look(self).replace(&self.uri(""), "");
            if seen.contains(expected) {
                return seen;
            }
            assert!(
                started.elapsed() < PATIENCE,
                "there is no {expected:?} in\n{seen}\n{:?}",
                self.shown
            );
            thread::sleep(Duration::from_millis(5));
        }
    }

    #[track_caller]
    pub fn hover_until(&mut self, file: &str, marked: &str, expected: &str) -> String {
        self.until(expected, |it| {
            it.ask("hover", file, marked)["contents"]["value"].as_str().unwrap_or("").into()
        })
    }

    /// Waits for a file's diagnostics, each as `line:column code message`, or else `none`.
    #[track_caller]
    pub fn diagnostics_until(&mut self, file: &str, expected: &str) -> String {
        self.until(expected, |editor| {
            editor.request("no/such/method", json!({}));
            let Some(all) = editor.diagnostics.get(&editor.uri(file)) else { return String::new() };
            let line = |it: &Json| {
                format!("{} {} {}", place(&it["range"]), text(&it["code"]), text(&it["message"]))
            };
            let lines: Vec<_> = list(&all["diagnostics"]).iter().map(line).collect();
            if lines.is_empty() { "none".to_owned() } else { lines.join("\n") }
        })
    }

    /// The answer to a request for places, each as `file:line:column`.
    pub fn places(&mut self, method: &str, file: &str, marked: &str) -> Vec<String> {
        let (answer, root) = (self.ask(method, file, marked), self.uri(""));
        list(&answer)
            .iter()
            .map(|it| format!("{}:{}", text(&it["uri"]).replace(&root, ""), place(&it["range"])))
            .collect()
    }

    /// A file's text after some edits, which are in its order.
    pub fn edited(&self, file: &str, edits: &Json) -> String {
        let mut result = self.texts[file].clone();
        let offset = |position: &Json| {
            let mut offsets =
                (0..=self.texts[file].len()).filter(|at| self.texts[file].is_char_boundary(*at));
            offsets.find(|at| self.position(file, *at) == *position).unwrap()
        };
        for edit in list(edits).iter().rev() {
            result.replace_range(
                offset(&edit["range"]["start"])..offset(&edit["range"]["end"]),
                text(&edit["newText"]),
            );
        }
        result
    }
}

pub fn list(json: &Json) -> &[Json] {
    json.as_array().map_or(&[], |all| all)
}

pub fn text(json: &Json) -> &str {
    json.as_str().unwrap()
}

/// The start of a range, counted from 1.
fn place(range: &Json) -> String {
    let [line, column] = ["line", "character"].map(|key| range["start"][key].as_u64().unwrap() + 1);
    format!("{line}:{column}")
}
