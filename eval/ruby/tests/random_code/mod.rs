//! Code put together by a fixed sequence of chance must end in a value or an error.
//!
//! `FUZZ_ROUNDS` makes a run longer, and `FUZZ_SEED` makes it another.

use std::panic::catch_unwind;

use bunraku_ruby::{Heap, Isolated, Program};

use super::output;

struct Chance(u64);

impl Chance {
    fn new() -> Chance {
        Chance(setting("FUZZ_SEED", 1) as u64)
    }

    fn below(&mut self, count: usize) -> usize {
        self.0 =
            self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % count
    }

    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices[self.below(choices.len())]
    }
}

fn setting(name: &str, default: usize) -> usize {
    std::env::var(name).map_or(default, |value| value.parse().unwrap())
}

const PIECES: &str = "<% <%= <%- <%# <%% %> -%> %%> %> \n % é \" #{ } do |x| end if x = @y 1 [ ] ( ) \
    , * & . : => ; yield super return break next rescue ensure def class case in when self _erbout << \
    ||= defined? -> $1 /a/ binding for x: ** ... ^ :a { f A :: @@c alias undef module &. <<A .. _1";

#[test]
fn templates() {
    let (pieces, mut chance): (Vec<_>, _) = (PIECES.split(' ').collect(), Chance::new());
    let (rounds, mut rendered) = (setting("FUZZ_ROUNDS", 5_000), 0);
    for _ in 0..rounds {
        let code: Vec<_> = (0..chance.below(9)).map(|_| chance.pick(&pieces)).collect();
        let template = format!("<%= {} %>", code.join(chance.pick(&["", " "])));
        match Program::erb("t.erb", template.as_bytes(), chance.pick(&["-", "", "%<>"])) {
            Ok(program) => {
                rendered += usize::from(Heap::new().vm(&mut Isolated).run(&program).is_ok())
            }
            Err(error) => assert!(error.line as usize <= template.lines().count(), "{template}"),
        }
    }
    assert!(rendered > rounds / 10);
}

const RECEIVERS: &[&str] = &[
    "+'aé b,c'",
    "+\"\\xff\\n\"",
    "+''",
    "'%s%d'.b",
    ":a",
    "7",
    "-2**63",
    "2**70",
    "-0.5",
    "[3, 1, 2]",
    "[[1, 'a'], nil].tap { _1 << _1 }",
    "[]",
    "{ a: 1, 'b' => [2] }",
    "Hash.new(0).tap { _1[1] = _1 }",
    "(1..4)",
    "('a'...'e')",
    "/(?<n>a)|b/",
    "'ab'.match(/(a)(x)?/)",
    "[1, 2].each",
    "Set[1, 'a']",
    "Time.at(0)",
    "StringIO.new(+\"a\\nb\")",
    "Pathname('a/b')",
    "IPAddr.new('10.0.0.0/30')",
    "Struct.new(:a).new(1)",
    "->(a) { a }",
    "1.method(:+)",
    "KeyError.new('k')",
    "Class.new",
    "Module.new",
    "binding",
    "nil",
    "String",
    "Array",
    "Hash",
    "Regexp",
    "Time",
    "File",
];
const ARGUMENTS: &[&str] = &[
    "it",
    "it",
    "0",
    "1",
    "-1",
    "2",
    "9",
    "(2**63 - 1)",
    "-2**63",
    "Float::NAN",
    "'a'",
    "'é'",
    "(-2..)",
    "(2**62..-9)",
    "{ a: 1 }",
];
const BLOCKS: &[&str] = &["x", "it", "it.clear; 1", "it.inspect; break", "raise 'x'"];

#[test]
fn method_calls() {
    let methods: Vec<_> = RECEIVERS
        .iter()
        .map(|receiver| output("m.rb", &format!("puts(({receiver}).methods.sort)")))
        .collect();
    let methods: Vec<Vec<_>> = methods.iter().map(|names| names.lines().collect()).collect();
    assert!(methods.iter().all(|names| names.contains(&"itself")));
    let (mut chance, mut panics) = (Chance::new(), Vec::new());
    for _ in 0..setting("FUZZ_ROUNDS", 3_000) {
        let which = chance.below(RECEIVERS.len());
        let method = chance.pick(&methods[which]);
        let arguments: Vec<_> = (0..chance.below(4))
            .map(|_| {
                let choices = if chance.below(4) == 0 { RECEIVERS } else { ARGUMENTS };
                chance.pick(choices)
            })
            .collect();
        // A block that goes on for long is cut short, well before the limit on steps.
        let block =
            format!("{{ |x| throw :enough if (turns += 1) > 99; {} }}", chance.pick(BLOCKS));
        let block = chance.pick(&["", &block]);
        let code = format!(
            "turns = 0; it = {}; it.send(:'{method}', {}){block}",
            RECEIVERS[which],
            arguments.join(", ")
        );

        if catch_unwind(|| output("fuzz.rb", &code)).is_err() {
            panics.push(code);
        }
    }
    assert!(panics.is_empty(), "{}", panics.join("\n"));
}
