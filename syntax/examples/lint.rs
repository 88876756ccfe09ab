//! Finds file modes that are numbers and not strings: `cargo run --example lint -- site.pp`.

use bunraku_syntax::tree::{Attribute, ExprKind};
use bunraku_syntax::visit::{Visitor, walk_attribute};
use bunraku_syntax::{Dialect, Span, parse};

#[derive(Default)]
struct NumericModes(Vec<Span>);

impl<'t> Visitor<'t> for NumericModes {
    fn attribute(&mut self, attribute: &'t Attribute) {
        if attribute.name.text == "mode" && matches!(attribute.value.kind, ExprKind::Integer { .. })
        {
            self.0.push(attribute.value.span);
        }
        walk_attribute(self, attribute);
    }
}

fn main() -> std::io::Result<()> {
    let text = match std::env::args().nth(1) {
        Some(path) => std::fs::read_to_string(path)?,
        None => "file { '/etc/motd':\n  mode => 0644,\n}\n".to_owned(),
    };
    let line = |span: Span| text[..span.start as usize].matches('\n').count() + 1;
    let parsed = parse(&text, Dialect::V8);
    for error in &parsed.errors {
        println!("line {}: {error}", line(error.span));
    }
    let mut modes = NumericModes::default();
    modes.tree(&parsed.tree);
    for span in modes.0 {
        println!("line {}: write the mode as a string: '{}'", line(span), &text[span.range()]);
    }
    Ok(())
}
