//! What a user reads after a common mistake.
//!
//! Each file in `mistakes/` is an environment, in which a line `== PATH` starts a file.

use crate::repo::Repo;

#[test]
fn each_mistake_names_its_cause() {
    let mut settings = insta::Settings::clone_current();
    settings.set_snapshot_path("mistakes");
    settings.set_prepend_module_to_snapshot(false);
    settings.set_omit_expression(true);
    let _bound = settings.bind_to_scope();

    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/commands/mistakes");
    for case in std::fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        let Some(name) = case.file_name().unwrap().to_str().unwrap().strip_suffix(".txt") else {
            continue;
        };
        let text = format!("\n{}", std::fs::read_to_string(&case).unwrap());
        let repo = Repo::new(&[]);
        for file in text.trim_end().split("\n== ").skip(1) {
            let (path, content) = file.split_once('\n').unwrap();
            repo.write(path, format!("{content}\n"));
        }
        let run = repo.run("compile --node web1 --fact os.family=Debian").exits(1).omits("hunter2");
        insta::assert_snapshot!(name, run.err.replace(repo.root.to_str().unwrap(), "/site"));
    }
}

#[test]
fn no_error_shows_a_secret_even_after_it_is_unwrapped() {
    let data = "lookup_options: {password: {convert_to: Sensitive}}\npassword: hunter2";
    let repo = Repo::new(&[("hiera.yaml", "version: 5"), ("data/common.yaml", data)]);
    let faults = [
        "assert_type(Array[Integer], [$s])",
        "fail($s)",
        "$s ? { 1 => 2 }",
        "lookup(password, Integer)",
        "Integer($s.unwrap)",
        "$s.unwrap |$plain| { $plain + 1 }",
        r#"assert_type(Integer, "user:${s.unwrap}")"#,
        "inline_template('<%= @s.unwrap.absent %>')",
    ];
    for code in faults {
        repo.run(&format!("eval `$s = lookup(password) {code}`")).exits(1).omits("hunter2");
    }
}
