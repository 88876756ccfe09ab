//! Asks the real Puppet about each conformance case that has no answer yet, and writes that in.

use std::error::Error;
use std::fs;
use std::io::{Seek, Write};
use std::process::{Command, Stdio};

use bunraku_snapshots::conformance::{self, ANSWER, Recorded, answer_lines};
use serde_json::Value as Json;

fn main() -> Result<(), Box<dyn Error>> {
    for path in conformance::files() {
        let text = fs::read_to_string(&path)?;
        let cases = conformance::read(&text);
        let open: Vec<_> = cases.iter().filter(|case| case.answer.is_empty()).collect();
        if open.is_empty() {
            continue;
        }
        let mut answers = ask(&open)?.into_iter();
        let mut recorded = String::new();
        for case in &cases {
            recorded += case.text;
            if case.answer.is_empty() {
                let answer = answers.next().ok_or("the oracle gave too few answers")?;
                if let Some(reason) = answer.get("crash") {
                    return Err(format!("{} is no usable case: {reason}", case.name).into());
                }
                recorded += &format!("{ANSWER}{}\n\n", answer_lines(&answer).join("\n"));
            }
        }
        fs::write(&path, recorded)?;
        println!("{}: recorded {}", path.display(), open.len());
    }
    Ok(())
}

fn ask(cases: &[&Recorded]) -> Result<Vec<Json>, Box<dyn Error>> {
    let mut questions = tempfile::tempfile()?;
    cases.iter().try_for_each(|case| writeln!(questions, "{}", case.input))?;
    questions.rewind()?;
    let is_historic = matches!(cases[0].input["dialect"].as_str(), Some("3.2" | "4.5"));
    let script = if is_historic { "historic" } else { "oracle" };
    let mut oracle = Command::new(format!("{}/puppet/{script}", env!("CARGO_MANIFEST_DIR")));
    let output = oracle.stdin(questions).stderr(Stdio::inherit()).output()?;
    let answers = serde_json::Deserializer::from_slice(&output.stdout).into_iter();
    Ok(answers.collect::<Result<_, _>>()?)
}
