//! Runs the evaluator as an embedder does.

mod random_code;

use std::rc::Rc;
use std::sync::Arc;

use bunraku_ruby::limits::MAX_STEPS;
use bunraku_ruby::native::Package;
use bunraku_ruby::prelude::*;
use bunraku_ruby::{Caller, Embedder, Heap, Isolated, Program, Required, Stream, Version};

/// Keeps what the code prints.
#[derive(Default)]
struct Recorder(Vec<u8>);

impl Embedder for Recorder {
    fn find_program(&mut self, path: &str) -> Required {
        if !path.ends_with("prelude") {
            return Required::Missing;
        }
        Required::Program(Program::ruby("prelude.rb", include_bytes!("prelude.rb")).unwrap())
    }

    fn print(&mut self, _: Stream, bytes: &[u8]) {
        self.0.extend_from_slice(bytes);
    }

    fn random_bytes(&mut self, bytes: &mut [u8]) -> bool {
        bytes
            .iter_mut()
            .zip(1..)
            .for_each(|(byte, position): (_, u32)| *byte = position.wrapping_mul(151) as u8);
        true
    }
}

/// What `source` prints, and then how it fails, if it does.
fn output(file: &str, source: &str) -> String {
    let version = match file.split('_').next() {
        Some("two") => Version::V2_3,
        Some("four") => Version::V4_0,
        _ => Version::V3_1,
    };
    let program = match Program::ruby_as(version, file, source.as_bytes()) {
        Ok(program) => program,
        Err(error) => return error.to_string(),
    };
    let (heap, mut recorder) = (Heap::of_version(version, None), Recorder::default());
    let mut vm = heap.vm(&mut recorder);
    let failure = vm.run(&program).err().map(|error| vm.describe_error(&error));
    String::from_utf8_lossy(&recorder.0).into_owned() + &failure.unwrap_or_default()
}

/// Each snapshot is what Ruby 3.1 prints for the script, or Ruby 2.3 or 4.0 if its name starts
/// with `two_` or `four_`.
#[test]
fn scripts() {
    insta::glob!("scripts/*.rb", |path| {
        let file = path.file_name().unwrap().to_string_lossy();
        insta::assert_snapshot!(output(&file, &std::fs::read_to_string(path).unwrap()));
    });
}

fn failure(source: &str) -> String {
    output("test.rb", source)
}

#[test]
fn what_reaches_outside_is_refused_and_cannot_be_rescued() {
    let attempts = [
        "`id -u`",
        "system('touch', 'x')",
        "spawn('true')",
        "open('|ls')",
        "IO.popen('ls')",
        "fork",
        "File.write('x', 'y')",
        "require 'socket'; UDPSocket.open",
        "require 'open3'; Open3.capture2('ls')",
        "Process.kill(0, 0)",
        "Thread.new { }",
        "Module.new { refine(String) { } }",
        "ObjectSpace",
    ];
    let guarded =
        |attempt| format!("def try\n  {attempt}\nrescue Exception\nensure\n  return\nend\ntry");
    insta::assert_snapshot!(attempts.map(|attempt| failure(&guarded(attempt))).join("\n"));
}

#[test]
fn what_would_differ_from_ruby_is_refused() {
    let attempts = [
        "$, = '-'",
        "$/ = ';'",
        "ENV.fetch('HOME', '/')",
        "caller",
        "RuntimeError.new.full_message",
        "load 'a.rb', true",
        "Timeout.timeout(1) { sleep 2 }",
        "def f(*) = p(*); f",
        "eval(\"# coding: euc-jp\\n1\")",
        "/a/e",
        "[1].pack('C', buffer: +'')",
        "Class.new(Proc).new { }",
        "Time.now.getlocal(0.5)",
        "Time.at(1.2).strftime('%12N')",
        "SystemCallError.new(2)",
        "Enumerator::Chain.new([])",
    ];
    let guarded = |attempt| format!("begin\n  {attempt}\nrescue Exception\nend");
    insta::assert_snapshot!(attempts.map(|attempt| failure(&guarded(attempt))).join("\n"));
}

#[test]
fn what_is_lacking_still_counts_as_there() {
    assert_eq!(
        failure("p defined?(ObjectSpace), respond_to?(:fork, true), respond_to?(:fork)"),
        "\"constant\"\ntrue\nfalse\n"
    );
}

#[test]
fn runaway_code_meets_a_limit() {
    let nested = |open: &str, close: &str, depth| open.repeat(depth) + "1" + &close.repeat(depth);
    let sources = [
        "def f = f; begin; f; rescue Exception; end".to_owned(),
        "def method_missing(*) = other; nope".to_owned(),
        "code = 'eval(code)'; eval(code)".to_owned(),
        "a = []; 100_000.times { a = [a] }; a.inspect".to_owned(),
        "s = 'x' * 100_000_000; \"#{s}#{s}#{s}\"".to_owned(),
        "a = []; loop { a << 'x' * 10_000_000 }".to_owned(),
        "s = 'x' * 1_000_000; loop { (s += 'x').to_sym }".to_owned(),
        nested("[", "]", 2_000),
        nested("(", ")", 50_000),
        nested("", "+1", 50_000),
        nested("f {", "}", 50_000),
    ];
    insta::assert_snapshot!(sources.map(|source| failure(&source)).join("\n"));
}

#[test]
fn an_endless_loop_runs_out_of_steps() {
    let (heap, mut outside) = (Heap::new(), Isolated);
    let mut vm = heap.vm(&mut outside);
    vm.steps(MAX_STEPS as usize - 1_000).unwrap();
    for source in
        ["1 while true", "loop { }", "begin; raise; rescue; retry; end", "[1].each { redo }"]
    {
        let error = vm.run(&Program::ruby("loop.rb", source.as_bytes()).unwrap()).unwrap_err();
        assert_eq!(
            vm.describe_error(&error),
            "loop.rb:1: limit: Ruby code ran for more than 100000000 steps"
        );
    }
}

#[test]
fn long_chains_of_objects_are_freed_without_recursion() {
    let links = [
        "[a]",
        "(a..nil)",
        "{ 1 => a }",
        "->(b) { -> { b } }.call(a)",
        "Object.new.tap { _1.instance_variable_set(:@a, a) }",
    ];
    for link in links {
        assert_eq!(
            failure(&format!("a = nil; 30_000.times {{ a = {link} }}; print 'built'")),
            "built"
        );
    }
}

#[test]
fn dropping_a_heap_frees_cycles() {
    let cycles = [
        "a = [self]; a << a",
        "h = { 1 => self }; h[2] = h",
        "h = Hash.new { h }",
        "f = -> { f }",
        "@me = self",
        "def again = 1",
        "b = binding; b.local_variable_set(:b2, b); eval('b3 = b', b)",
        "s = +''; s.instance_variable_set(:@a, [s, self])",
        "me = self; Class.new { define_method(:me) { me } }.new.me",
        "$kept = method(:inspect); KEPT = self; KEPT",
        "begin; raise 'x'; rescue => e; e.instance_variable_set(:@a, [e, self]); end",
    ];
    for cycle in cycles {
        let (witness, heap) = (Rc::new(()), Heap::new());
        let program = Program::ruby("cycle.rb", cycle.as_bytes()).unwrap();
        heap.vm(&mut Isolated)
            .run_with_self(&program, &Value::native(&OBJECT, witness.clone()))
            .unwrap();
        drop(heap);
        assert_eq!((Rc::strong_count(&witness), Arc::strong_count(&program)), (1, 1), "{cycle}");
    }
}

#[test]
fn a_program_is_shared_and_its_effects_are_not() {
    let program = Program::ruby(
        "shared.rb",
        b"seen = ''.respond_to?(:x); class String; def x = 1; end; seen",
    )
    .unwrap();
    let run = || Heap::new().vm(&mut Isolated).run(&program).unwrap().is_truthy();
    let seen = std::thread::scope(|scope| {
        [scope.spawn(run), scope.spawn(run)].map(|thread| thread.join().unwrap())
    });
    assert_eq!((seen, run()), ([false; 2], false));
}

/// An embedder whose methods call back into Ruby.
struct Counter(i64);

static HOST: NativeClass = NativeClass::class("Host", &OBJECT)
    .including(&[&ENUMERABLE])
    .methods(&[&HOST_METHODS])
    .lacking("later");
static PACKAGE: Package = Package::new(&[&[&HOST]]).hiding("Object PSON to_pson");

methods! {
    static HOST_METHODS for embedder;
    "each" (0) => 2,
}

impl Embedder for Counter {
    fn call(&mut self, caller: Caller<'_>, count: u32, this: &Value, args: Args<'_>) -> Result {
        for _ in 0..count {
            self.0 += 1;
            let number = Value::Int(self.0);
            args.block.unwrap().call1(&mut caller.vm(self), &number)?;
        }
        Ok(this.clone())
    }

    fn instance_variable(&mut self, _: Caller<'_>, _: &Value, name: Name) -> Result<Option<Value>> {
        self.0 += 100;
        Ok((name == name!("@given")).then(|| "text".into()))
    }
}

#[test]
fn the_embedder_and_ruby_call_each_other() {
    let source =
        b"<%= map { |a| [a, first(1)] } %> <%= @given %><%= @given %> <%= first %>\n<% later %>";
    let (heap, mut counter) = (Heap::with_package(&PACKAGE), Counter(0));
    let (mut vm, this) = (heap.vm(&mut counter), Value::with_lazy_variables(&HOST, ()));
    let mut render =
        |source| match vm.run_with_self(&Program::erb("t.erb", source, "-").unwrap(), &this) {
            Ok(text) => vm.to_text(&text).unwrap(),
            Err(error) => vm.describe_error(&error),
        };
    assert_eq!(render(&source[..source.len() - 12]), "[[1, [2]], [3, [4]]] texttext 105");
    assert_eq!(render(b"<%= [defined?(PSON), 1.respond_to?(:to_pson)] %>"), "[nil, false]");
    assert_eq!(render(source), "t.erb:2: unsupported: the method `Host#later`");
}

#[test]
fn a_syntax_error_has_the_line_of_the_template() {
    let line = |template: &str| Program::erb("t.erb", template.as_bytes(), "-").unwrap_err().line;
    assert_eq!(line("a\n<%# two\nlines -%>\n<%= 1 + ) %>\nb\n"), 4);
    assert_eq!(line("a\r\n<% if true -%>\r\nb\r\n<% end end %>"), 4);
}
