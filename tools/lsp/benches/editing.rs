//! Times a `bunraku lsp` at work on a real repository, as an editor sees it.
//!
//! `cargo bench -p bunraku-lsp -- BINARY REPOSITORY MANIFEST [EDITS [FLAG...]]`. The manifest is a class that
//! some node has, given from the repository. Nothing is written. Beside each wall time stands the
//! CPU time of all the server's threads, which a busy machine does not distort.

use std::fs;
use std::io::{BufRead, BufReader};
use std::process::{Child, ChildStdout, Command, Stdio};
use std::time::{Duration, Instant};

use lsp_server::{Message, Notification, Request};
use serde_json::{Value as Json, json};

struct Session {
    server: Child,
    output: BufReader<ChildStdout>,
    uri: String,
    /// When the last message began to arrive. The time to read it is the editor's.
    arrived: Instant,
}

impl Session {
    fn send(&mut self, message: impl Into<Message>) {
        message.into().write(self.server.stdin.as_mut().unwrap()).unwrap();
    }

    fn read(&mut self) -> Message {
        self.output.fill_buf().unwrap();
        self.arrived = Instant::now();
        Message::read(&mut self.output).unwrap().unwrap()
    }

    fn request(&mut self, method: &str, params: Json) -> Json {
        self.send(Request::new(1.into(), method.into(), params));
        loop {
            if let Message::Response(response) = self.read() {
                return response.response_result.unwrap();
            }
        }
    }

    fn ask(&mut self, method: &str, line: usize, character: usize) -> Json {
        let params = json!({ "textDocument": { "uri": self.uri }, "position": { "line": line, "character": character } });
        self.request(&format!("textDocument/{method}"), params)
    }

    /// Puts an assignment with a new name and a new literal in place of a line, and waits for its value.
    fn edit(&mut self, line: usize, number: usize) {
        let range = json!({ "start": { "line": line, "character": 0 }, "end": { "line": line, "character": 99 } });
        let text = format!(
            "  $timed_{number} = ['the literal that edit {number} has typed', {number} + 1000000][1]"
        );
        let change = json!({ "range": range, "text": text });
        let params = json!({ "textDocument": { "uri": self.uri, "version": number }, "contentChanges": [change] });
        self.send(Notification::new("textDocument/didChange".into(), params));
        // The colon follows the node's name only once the other nodes' catalogs are known.
        let value = format!("`:\\n\\n```puppet\\n{}\\n", number + 1_000_000);
        while !self.ask("hover", line, 4).to_string().contains(&value) {
            std::thread::sleep(Duration::from_millis(3));
        }
    }

    fn cpu(&self) -> Duration {
        let threads =
            fs::read_dir(format!("/proc/{}/task", self.server.id())).into_iter().flatten();
        let stats =
            threads.filter_map(|it| fs::read_to_string(it.ok()?.path().join("schedstat")).ok());
        Duration::from_nanos(stats.filter_map(|it| it.split(' ').next()?.parse::<u64>().ok()).sum())
    }

    fn memory(&self) -> String {
        let status =
            fs::read_to_string(format!("/proc/{}/status", self.server.id())).unwrap_or_default();
        status
            .lines()
            .find_map(|line| line.strip_prefix("VmRSS:"))
            .unwrap_or("unknown")
            .trim()
            .into()
    }

    /// Prints the median and the 95th percentile of a step.
    fn time<T>(
        &mut self,
        name: &str,
        inputs: impl Iterator<Item = T>,
        step: impl Fn(&mut Self, T),
    ) {
        let (mut walls, mut cpus) = (Vec::new(), Vec::new());
        for input in inputs {
            let (cpu, started) = (self.cpu(), Instant::now());
            step(self, input);
            walls.push(self.arrived - started);
            cpus.push(self.cpu().saturating_sub(cpu));
        }
        let [walls, cpus] = [walls, cpus].map(|mut all| {
            all.sort();
            format!(
                "median {:.1?}, 95th percentile {:.1?}",
                all[all.len() / 2],
                all[all.len() * 95 / 100]
            )
        });
        println!("{name}: wall {walls}; CPU {cpus}");
    }
}

fn main() {
    let arguments: Vec<_> = std::env::args().skip(1).filter(|it| it != "--bench").collect();
    let [binary, root, manifest, rest @ ..] = &arguments[..] else {
        return println!("give BINARY REPOSITORY MANIFEST [EDITS [FLAG...]]");
    };
    let edits: usize = rest.first().map_or(200, |count| count.parse().unwrap());
    let root = fs::canonicalize(root).unwrap();
    let [root_uri, uri] = [root.clone(), root.join(manifest)]
        .map(|it| url::Url::from_file_path(it).unwrap().to_string());
    let saved = fs::read_to_string(root.join(manifest)).unwrap();
    let (body, end) = saved.split_at(saved.rfind('}').unwrap());
    let (text, spare_line) = (format!("{body}\n\n{end}"), body.matches('\n').count() + 1);

    let started = Instant::now();
    let mut server = Command::new(binary)
        .arg("lsp")
        .args(rest.iter().skip(1))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .spawn()
        .unwrap();
    let output = BufReader::new(server.stdout.take().unwrap());
    let mut session = Session { server, output, uri, arrived: started };
    session.request("initialize", json!({ "rootUri": root_uri, "capabilities": {} }));
    session.send(Notification::new("initialized".into(), json!({})));
    let document = json!({ "textDocument": { "uri": session.uri, "version": 0, "text": text } });
    session.send(Notification::new("textDocument/didOpen".into(), document));
    while !matches!(session.read(), Message::Notification(it) if it.method.ends_with("publishDiagnostics"))
    {
    }
    println!("first diagnostics: wall {:.1?}; CPU {:.1?}", started.elapsed(), session.cpu());
    session.edit(spare_line, 1);
    session.request("workspace/symbol", json!({ "query": "no such name" }));
    println!(
        "first values, with all files read and any other nodes compiled: wall {:.1?}; CPU {:.1?}",
        started.elapsed(),
        session.cpu()
    );

    // One and three characters into each word.
    let lines = text
        .lines()
        .enumerate()
        .filter(|(_, line)| line.is_ascii() && !line.trim_start().starts_with('#'));
    let places = lines.flat_map(|(number, line)| {
        let starts = line.match_indices([' ', '$', '\'']).map(|(at, _)| at + 1);
        starts
            .filter(|at| line[*at..].starts_with(char::is_alphabetic))
            .flat_map(move |at| [(number, at + 1), (number, at + 3)])
    });
    for method in ["completion", "definition", "hover"] {
        session.time(method, places.clone(), |session, (line, character)| {
            drop(session.ask(method, line, character))
        });
    }
    println!("memory before the edits: {}", session.memory());
    for half in [2..edits / 2, edits / 2..edits + 1] {
        session.time("values after an edit", half.clone(), |session, number| {
            session.edit(spare_line, number)
        });
        println!("memory after {} edits: {}", half.end - 1, session.memory());
    }
    session.request("shutdown", Json::Null);
    session.send(Notification::new("exit".into(), Json::Null));
    session.server.wait().unwrap();
}
