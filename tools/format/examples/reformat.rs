//! Prints a manifest in the style guide's layout: `cargo run --example reformat -- site.pp`

use bunraku_format::{Refusal, format};
use bunraku_syntax::{Dialect, SourceKind};

fn main() -> std::io::Result<()> {
    let text = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(path)?,
        None => "file{'/etc/motd':\nensure=>file,\nmode=>'0644'\n}".to_owned(),
    };
    match format(&text, SourceKind::Manifest, Dialect::default()) {
        Ok(formatted) => print!("{formatted}"),
        Err(Refusal::Syntax(errors)) => errors.iter().for_each(|error| eprintln!("{error}")),
        Err(other) => eprintln!("{other}"),
    }
    Ok(())
}
