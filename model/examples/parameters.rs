//! Lists the classes and defined types of some manifests, with their parameters.
//!
//! `cargo run -p bunraku-model --example parameters -- examples/site/modules/web/manifests/*.pp`

use std::error::Error;
use std::sync::Arc;

use bunraku_model::lower::lower;
use bunraku_model::validate::{SourceKind, check};
use bunraku_model::{Dialect, Source};

fn main() -> Result<(), Box<dyn Error>> {
    for path in std::env::args().skip(1) {
        let source = Source::decode(&path, std::fs::read(&path)?)?;
        let checked = check(&source, SourceKind::Manifest, Dialect::V8);
        if let Some(error) = checked.error() {
            return Err(error.to_string().into());
        }
        for definition in lower(&source, &Arc::new(checked.tree), None, Dialect::V8).definitions {
            println!("{} {}", definition.kind.as_str(), definition.name);
            for parameter in &definition.code.parameters {
                let written: Vec<_> =
                    source.text()[parameter.span.range()].split_whitespace().collect();
                let need = if parameter.default.is_some() { "optional" } else { "required" };
                println!("  {} ({need})", written.join(" "));
            }
        }
    }
    Ok(())
}
