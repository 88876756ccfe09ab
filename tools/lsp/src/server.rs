//! The loop that takes the editor's messages, and the state that answers rest on.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;
use std::thread;

use bunraku_check::index::{Index, Outline};
use bunraku_check::{FileKind, Target};
use bunraku_eval::threads::catch_panic;
use bunraku_model::{Diagnostic, Source};
use bunraku_project::files;
use crossbeam_channel::{Sender, select_biased, unbounded};
use lsp_server::{Connection, ErrorCode, Message, Notification, Request, Response};
use serde_json::{Value as Json, json};

use crate::Settings;
use crate::diagnostics::{Finding, Published};
use crate::nodes::{Compiler, Report};
use crate::positions::{Encoding, Lines, path_of, uri_of};
use crate::protocol::{self, AboutDocument, Refusal, SET_NODE, TextDocument};
use crate::repository::{self, Repository};

/// What the other threads tell the loop.
pub enum Event {
    Compiled(Box<Report>),
    /// The catalogs of the whole fleet have come.
    Settled,
    FileChanged(String),
    LayoutChanged,
}

/// A file as the editor holds it.
pub struct Document {
    pub uri: String,
    pub version: Option<i64>,
    pub lines: Lines,
    pub outline: Arc<Outline>,
    /// How it is checked, unless it is nothing that Puppet reads.
    pub target: Option<Target>,
    /// What `check` and `lint` say, once they have seen this text.
    pub findings: Option<Vec<Finding>>,
}

impl Document {
    pub fn text(&self) -> &str {
        self.lines.source.text()
    }

    pub fn path(&self) -> &str {
        self.outline.path()
    }
}

pub struct Server<'a> {
    connection: &'a Connection,
    settings: Settings,
    folder: String,
    pub encoding: Encoding,
    pub repository: Repository,
    /// The open documents, by path.
    pub documents: BTreeMap<String, Document>,
    /// The paths of the documents to check when there is nothing to answer, the most urgent first.
    unchecked: VecDeque<String>,
    reader: Sender<Arc<Index>>,
    compiler: Compiler,
    /// The latest word from the compiler.
    pub report: Report,
    pub published: Published,
    /// Whether the project must be opened anew, and whether the compiler must hear of a change.
    must_reopen: bool,
    must_compile: bool,
}

type Fault = Box<dyn std::error::Error>;

pub fn run(connection: &Connection, mut settings: Settings) -> Result<(), Fault> {
    let (id, client) = connection.initialize_start()?;
    let offered = client["capabilities"]["general"]["positionEncodings"].as_array();
    let has_utf8 = offered.is_some_and(|all| all.contains(&json!("utf-8")));
    let encoding = if has_utf8 { Encoding::Utf8 } else { Encoding::Utf16 };
    let about = json!({ "name": "bunraku", "version": env!("CARGO_PKG_VERSION") });
    let answer = json!({ "capabilities": protocol::capabilities(encoding), "serverInfo": about });
    connection.sender.send(Response::new_ok(id, answer).into())?;

    let roots = [&client["rootUri"], &client["workspaceFolders"][0]["uri"]];
    let folder = roots.iter().find_map(|uri| path_of(uri.as_str()?));
    let folder = folder.unwrap_or_else(|| files::current_folder().to_owned());
    settings.node =
        client["initializationOptions"]["node"].as_str().map(String::from).or(settings.node);
    let (sender, events) = unbounded();
    let repository = Repository::open(&folder, &settings.project);
    let mut server = Server {
        reader: start_reader(repository.root.clone(), sender.clone()),
        compiler: Compiler::start(&folder, &settings, sender),
        connection,
        settings,
        folder,
        encoding,
        repository,
        documents: BTreeMap::new(),
        unchecked: VecDeque::new(),
        report: Report::default(),
        published: Published::default(),
        must_reopen: false,
        must_compile: false,
    };
    server.show_new(&server.repository.fault, &None);
    loop {
        // A burst of edits is checked once, and a question behind it waits for no check.
        while connection.receiver.is_empty() && events.is_empty() && server.catch_up() {}
        select_biased! {
            recv(connection.receiver) -> message => match message? {
                Message::Request(request) if connection.handle_shutdown(&request)? => return Ok(()),
                Message::Request(request) => server.respond(request),
                Message::Notification(note) if note.method == "exit" => return Err("exit came before shutdown".into()),
                Message::Notification(note) => server.guarded(|server| drop(server.hear(note))),
                Message::Response(_) => {}
            },
            recv(events) -> event => event.into_iter().for_each(|event| server.take_in(event)),
        }
    }
}

/// Starts the thread that watches the files, and reads all of those of each index that it is sent.
fn start_reader(root: String, events: Sender<Event>) -> Sender<Arc<Index>> {
    let (reader, indexes) = unbounded::<Arc<Index>>();
    thread::spawn(move || {
        let _watcher = repository::watch(&root, events.clone());
        // Files may have changed before the watch began.
        let _ = events.send(Event::LayoutChanged);
        for index in &indexes {
            indexes.try_iter().last().unwrap_or(index).all();
        }
    });
    reader
}

impl Server<'_> {
    pub fn index(&self) -> &Index {
        &self.repository.index
    }

    /// The URI for a path that the code sees, in the editor's own spelling if it has the file open.
    pub fn uri(&self, path: &str) -> Option<String> {
        let open = self.documents.get(path).map(|document| document.uri.clone());
        open.or_else(|| uri_of(&self.repository.local_path(path)))
    }

    pub fn notify(&self, method: &str, params: Json) {
        // If the editor has gone, the loop ends at its next read.
        let _ = self.connection.sender.send(Notification::new(method.to_owned(), params).into());
    }

    fn show(&self, fault: &Diagnostic) {
        self.notify(
            "window/showMessage",
            json!({ "type": 1, "message": format!("bunraku: {fault}") }),
        );
    }

    /// Shows a fault, unless it is the one that has been shown.
    fn show_new(&self, fault: &Option<Diagnostic>, shown: &Option<Diagnostic>) {
        let is_new = |it: &&Diagnostic| shown.as_ref().is_none_or(|old| old.message != it.message);
        fault.iter().filter(is_new).for_each(|fault| self.show(fault));
    }

    /// Keeps a bug from costing more than one step.
    fn guarded(&mut self, step: impl FnOnce(&mut Self)) {
        let run = || {
            step(self);
            Ok(())
        };
        catch_panic(run).unwrap_or_else(|bug| self.show(&bug));
    }

    /// Does the most urgent piece of what can wait. Returns whether there was any.
    fn catch_up(&mut self) -> bool {
        if std::mem::take(&mut self.must_reopen) {
            self.reopen();
        } else if std::mem::take(&mut self.must_compile) {
            let documents = self.unchecked.iter().filter_map(|path| self.documents.get(path));
            let texts = documents
                .filter(|it| it.path().starts_with('/'))
                .map(|it| Arc::clone(&it.lines.source));
            self.compiler.request(texts.collect(), self.settings.node.clone());
        } else if let Some(path) = self.unchecked.pop_front() {
            self.guarded(|server| server.check(&path));
        } else {
            return false;
        }
        true
    }

    /// Notes a change, which can reach any document. The one that has changed is checked first.
    fn touch(&mut self, path: Option<&str>) {
        self.unchecked = self.documents.keys().cloned().collect();
        self.unchecked.make_contiguous().sort_by_key(|other| Some(&**other) != path);
        self.must_compile = true;
    }

    fn reopen(&mut self) {
        let repository = Repository::open(&self.folder, &self.settings.project);
        self.show_new(&repository.fault, &self.repository.fault);
        self.repository = repository;
        for (path, document) in &mut self.documents {
            document.outline = self.repository.index.put(&document.lines.source);
            document.target = Target::in_place(path).or(document.target.take());
        }
        let _ = self.reader.send(Arc::clone(&self.repository.index));
        self.touch(None);
    }

    fn take_in(&mut self, event: Event) {
        match event {
            Event::Compiled(report) => {
                self.show_new(&report.fault, &self.report.fault);
                self.report = *report;
                self.guarded(Self::publish);
            }
            Event::Settled => self.touch(None),
            Event::FileChanged(path) if !repository::changes_layout(&path) => {
                if !self.documents.contains_key(&path) {
                    self.index().forget(&path);
                }
                self.compiler.has_saved |= FileKind::of(&path).is_some();
                self.touch(None);
            }
            Event::FileChanged(_) | Event::LayoutChanged => {
                (self.must_reopen, self.compiler.has_saved) = (true, true)
            }
        }
    }

    fn hear(&mut self, Notification { method, params }: Notification) -> Result<(), Refusal> {
        if method == "workspace/didChangeConfiguration" {
            if let Some(node) = params["settings"]["bunraku"].get("node") {
                self.set_node(node);
            }
            return Ok(());
        } else if method == "workspace/didChangeWatchedFiles" {
            let changes = params["changes"].as_array().into_iter().flatten();
            let paths = changes.filter_map(|change| path_of(change["uri"].as_str()?));
            paths.for_each(|path| self.take_in(Event::FileChanged(path)));
            return Ok(());
        }
        let AboutDocument { text_document: given, content_changes, .. } =
            serde_json::from_value(params)?;
        let path = path_or_name(&given.uri);
        match &*method {
            "textDocument/didOpen" => self.open(&path, given),
            "textDocument/didChange" => {
                let document = self.documents.get_mut(&path).ok_or("the document is not open")?;
                for change in content_changes {
                    let mut text = document.text().to_owned();
                    let ends = change.range.map(|it| {
                        [it.start, it.end].map(|end| document.lines.offset(end) as usize)
                    });
                    text.replace_range(
                        ends.map_or(0..text.len(), |[start, end]| start..end.max(start)),
                        &change.text,
                    );
                    document.lines = Lines::new(&Source::file(&*path, text), self.encoding);
                }
                document.outline = self.repository.index.put(&document.lines.source);
                (document.version, document.findings) = (given.version, None);
            }
            "textDocument/didSave" => self.take_in(Event::FileChanged(path.clone())),
            "textDocument/didClose" => {
                self.documents.remove(&path);
                self.index().forget(&path);
                self.publish();
            }
            _ => return Ok(()),
        }
        self.touch(Some(&path));
        Ok(())
    }

    fn open(&mut self, path: &str, TextDocument { uri, version, language_id, text }: TextDocument) {
        let source = Source::file(path, text);
        let by_language = || {
            (language_id == "puppet").then(|| Target {
                path: path.into(),
                kind: FileKind::of_given(path),
                namespace: None,
            })
        };
        let (lines, outline) = (Lines::new(&source, self.encoding), self.index().put(&source));
        let target = Target::in_place(path).or_else(by_language);
        self.documents.insert(
            path.to_owned(),
            Document { uri, version, lines, outline, target, findings: None },
        );
    }

    fn set_node(&mut self, name: &Json) {
        self.settings.node = name.as_str().filter(|name| !name.is_empty()).map(String::from);
        self.touch(None);
    }

    fn respond(&mut self, Request { id, method, params }: Request) {
        let answer = catch_panic(|| Ok(self.answer(&method, params)));
        let refuse = |code: ErrorCode, message| Response::new_err(id.clone(), code as i32, message);
        let response = match answer.unwrap_or_else(|bug| Err(Refusal::Failed(bug.message.clone())))
        {
            Ok(result) => Response { id, response_result: Ok(result) },
            Err(Refusal::UnknownMethod) => {
                refuse(ErrorCode::MethodNotFound, format!("bunraku has no {method}"))
            }
            Err(Refusal::BadParameters(message)) => refuse(ErrorCode::InvalidParams, message),
            Err(Refusal::Failed(message)) => refuse(ErrorCode::RequestFailed, message),
        };
        let _ = self.connection.sender.send(response.into());
    }

    fn answer(&mut self, method: &str, params: Json) -> Result<Json, Refusal> {
        type Handler<'a> = fn(&Server<'a>, &Document, &AboutDocument) -> Result<Json, Refusal>;
        let handler: Handler = match method {
            "workspace/symbol" => {
                return Ok(self.workspace_symbols(params["query"].as_str().unwrap_or("")));
            }
            "workspace/executeCommand" if params["command"] == SET_NODE => {
                self.set_node(&params["arguments"][0]);
                return Ok(Json::Null);
            }
            "textDocument/completion" => Self::complete,
            "textDocument/signatureHelp" => Self::signature_help,
            "textDocument/hover" => Self::hover,
            "textDocument/definition" => Self::definition,
            "textDocument/implementation" => Self::settings_in_hiera,
            "textDocument/references" => Self::references,
            "textDocument/documentSymbol" => Self::document_symbols,
            "textDocument/formatting" => Self::format,
            "textDocument/codeAction" => Self::code_actions,
            _ => return Err(Refusal::UnknownMethod),
        };
        let params: AboutDocument = serde_json::from_value(params)?;
        let document = self.documents.get(&path_or_name(&params.text_document.uri));
        handler(self, document.ok_or("the document is not open")?, &params)
    }
}

/// The path of a document. One that was never saved has a name in place of it, and is a manifest.
fn path_or_name(uri: &str) -> String {
    path_of(uri).unwrap_or_else(|| {
        if FileKind::of(uri).is_some() { uri.to_owned() } else { format!("{uri}.pp") }
    })
}
