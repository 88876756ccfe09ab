//! Plays every recorded case. `CASES=hiera/merge` picks those whose name starts so.

use std::panic::catch_unwind;

use bunraku_snapshots::conformance;

#[test]
fn every_recorded_case_gives_the_answer_of_puppet() {
    let wanted = std::env::var("CASES").unwrap_or_default();
    let (mut played, mut failures) = (0, Vec::new());
    for path in conformance::files() {
        let text = std::fs::read_to_string(&path).unwrap();
        let file = path.with_extension("");
        let file = file.strip_prefix(path.ancestors().nth(2).unwrap()).unwrap().display();
        for case in conformance::read(&text) {
            let name = format!("{file}/{}", case.name);
            if name.starts_with(&wanted) {
                played += 1;
                let difference = catch_unwind(|| case.difference());
                let difference = difference.unwrap_or_else(|_| Some("it panics".to_owned()));
                failures.extend(difference.map(|difference| format!("{name}: {difference}")));
            }
        }
    }
    assert!(played > 0, "no case's name starts with '{wanted}'");
    assert!(failures.is_empty(), "{}\n{} of {played} differ", failures.join("\n"), failures.len());
}
