//! Lints and fixes a text that no file holds: `cargo run --example lint_text`

use bunraku_check::lint::{Linter, Settings};
use bunraku_check::{FileKind, Target};
use bunraku_model::{Dialect, Result, Source};

fn main() -> Result<()> {
    let path = "motd.pp".to_owned();
    let source = Source::file(&*path, "file { \"/etc/motd\":\n  content => $::fqdn,\n}\n");
    let target = Target { kind: FileKind::of_given(&path), path, namespace: None };

    let mut settings = Settings::default();
    settings.set("plugins", "all")?;
    let linter = Linter::new(settings, Dialect::default());
    for finding in linter.lint(&target, &source, None) {
        println!("{}", finding.diagnostic);
    }
    print!("{}", linter.fix(&target, &source).source.text());
    Ok(())
}
