//! A fleet keeps to a small limit on open files, however many threads it has.

use std::fs;
use std::process::Command;

#[test]
fn many_threads_keep_few_files_open() {
    let site = tempfile::tempdir().unwrap();
    let root = site.path();
    for folder in ["manifests", "facts"] {
        fs::create_dir(root.join(folder)).unwrap();
    }
    fs::write(root.join("manifests/site.pp"), "200.each |$n| { notify { \"n$n\": } }").unwrap();
    for number in 0..200 {
        fs::write(root.join(format!("facts/n{number}.json")), r#"{"kernel": "Linux"}"#).unwrap();
    }
    let script = r#"ulimit -n 64 && exec "$0" compile --facts facts --out out --jobs 16"#;
    let mut shell = Command::new("sh");
    shell.args(["-c", script, env!("CARGO_BIN_EXE_bunraku")]).current_dir(root);
    let output = shell.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    assert_eq!(fs::read_dir(root.join("out")).unwrap().count(), 200);
}
