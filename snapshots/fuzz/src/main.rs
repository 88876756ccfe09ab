//! Fuzz targets. `FUZZ_TARGET` picks one, so that a single instrumented build serves them all.

#![no_main]

use std::alloc::System;
use std::sync::{Arc, LazyLock};
use std::time::Duration;

use bunraku_eval::host::Memory;
use bunraku_eval::limits::{Budget, Metered};
use bunraku_eval::node::Node;
use bunraku_eval::{Environment, Options};
use bunraku_hiera::{Classes, Format, read_data};
use bunraku_lexer::{Dialect, SourceKind, lex};
use bunraku_model::lower::{lower, lower_template};
use bunraku_model::validate::check;
use bunraku_model::{Diagnostic, Source};

#[global_allocator]
static ALLOCATOR: Metered<System> = Metered(System);

/// Reads a text. The byte is the input's first, and picks among the target's modes.
type Target = fn(u8, &str);

static TARGET: LazyLock<Target> =
    LazyLock::new(|| match std::env::var("FUZZ_TARGET").unwrap_or_default().as_str() {
        "lexer" => lexer,
        "parser" => parser,
        "epp" => epp,
        "erb" => erb,
        "format" => format,
        "yaml" => yaml,
        "evaluator" => evaluator,
        _ => panic!("set FUZZ_TARGET to lexer, parser, epp, erb, yaml, format or evaluator"),
    });

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    if let Some((&mode, text)) = input.split_first() {
        TARGET(mode, &String::from_utf8_lossy(text));
    }
});

fn pick<T: Copy>(choices: &[T], mode: u8) -> T {
    choices[usize::from(mode) % choices.len()]
}

fn lexer(mode: u8, text: &str) {
    let kind = pick(&[SourceKind::Manifest, SourceKind::Template], mode);
    let options = bunraku_lexer::Options { dialect: pick(&Dialect::ALL, mode), kind, trivia: true };
    for token in lex(text, options).tokens {
        assert!(text.get(token.span.range()).is_some(), "{token:?} is outside the text");
    }
}

fn parser(mode: u8, text: &str) {
    let kind = pick(&[SourceKind::Manifest, SourceKind::Manifest, SourceKind::Plan], mode);
    let (source, dialect) = (Source::inline(text), pick(&Dialect::ALL, mode));
    let checked = check(&source, kind, dialect);
    checked.diagnostics.iter().for_each(assert_drawable);
    if checked.error().is_none() && kind == SourceKind::Manifest {
        lower(&source, &Arc::new(checked.tree), None, dialect);
    }
}

fn epp(mode: u8, text: &str) {
    let source = Source::inline(text);
    let dialect = pick(&[Dialect::V4_5, Dialect::V7, Dialect::V8], mode);
    let checked = check(&source, SourceKind::Template, dialect);
    checked.diagnostics.iter().for_each(assert_drawable);
    if checked.error().is_none() {
        lower_template(&source, &checked.tree, dialect);
    }
}

fn erb(mode: u8, text: &str) {
    let trim = pick(&["-", "", ">", "<>", "%", "%-"], mode);
    let _ = bunraku_ruby::Program::erb("fuzz.erb", text.as_bytes(), trim);
}

/// Reads data as Hiera does. One text in four is JSON, and one HOCON.
fn yaml(mode: u8, text: &str) {
    let format = pick(&[Format::Yaml, Format::Yaml, Format::Json, Format::Hocon], mode);
    if let Err(error) = read_data(&Source::inline(text), format, Classes::Any) {
        assert_drawable(&error);
    }
}

/// The formatter checks its own result, and that check must fail only for a string or comment that
/// runs on into the lines of a heredoc.
fn format(mode: u8, text: &str) {
    let dialect = pick(&Dialect::ALL, mode);
    let format = |text: &str| bunraku_format::format(text, SourceKind::Manifest, dialect);
    match format(text) {
        Ok(ref once) => assert_eq!(format(once).as_ref(), Ok(once)),
        Err(bunraku_format::Refusal::Syntax(_)) => {}
        Err(bunraku_format::Refusal::Changed(_)) if text.contains("@(") => {}
        Err(refusal) => panic!("{refusal}"),
    }
}

/// A text is a manifest, and after a form feed each: an ERB template, then Hiera data.
fn evaluator(mode: u8, text: &str) {
    let files =
        ["/site/manifests/site.pp", "/site/modules/m/templates/t.erb", "/site/data/common.yaml"];
    let memory = Memory::new().with("/site/hiera.yaml", "version: 5");
    files.iter().zip(text.split('\x0c')).for_each(|(path, text)| memory.write(path, text));
    let mut options = Options::new("/site");
    options.dialect = pick(&Dialect::ALL, mode);
    // Far under the fuzzer's own limits, so that only a runaway that escapes these is a finding.
    options.budget = Budget { memory: 256 << 20, time: Duration::from_millis(500) };
    let environment = Environment::open(Arc::new(memory.host()), options).expect("an environment");
    let outcome = environment.compile(&Node::new("web.example.com"));
    outcome.messages.iter().for_each(assert_drawable);
    match outcome.result {
        Ok(catalog) => catalog.write_json(&mut Vec::new()),
        Err(error) => assert_drawable(&error),
    }
}

fn assert_drawable(diagnostic: &Diagnostic) {
    assert_ne!(diagnostic.code, "internal", "{diagnostic}");
    for place in diagnostic.labels.iter().map(|label| &label.place).chain(&diagnostic.place) {
        let marked = place.source.text().get(place.span.range());
        assert!(marked.is_some(), "{diagnostic} is outside the text");
    }
}
