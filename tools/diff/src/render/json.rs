//! A report for programs.

use std::io::{self, Write};

use bunraku_project::messages::is_invisible;
use serde::Serialize;
use serde_json::ser::{Formatter, Serializer};

pub(super) fn render(data: &impl Serialize) -> String {
    let mut bytes = Vec::new();
    let written = data.serialize(&mut Serializer::with_formatter(&mut bytes, Layout::default()));
    written.expect("plain data with strings for keys is valid JSON");
    String::from_utf8_lossy(&bytes).into_owned() + "\n"
}

/// Gives each group a line, and writes as escapes what a log or a page would take for more than text.
#[derive(Default)]
struct Layout {
    depth: usize,
}

impl Formatter for Layout {
    fn begin_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(if self.depth == 3 { b"\n{" } else { b"{" })
    }

    fn begin_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth += 1;
        out.write_all(b"[")
    }

    fn end_array<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(b"]")
    }

    fn end_object<W: ?Sized + Write>(&mut self, out: &mut W) -> io::Result<()> {
        self.depth -= 1;
        out.write_all(b"}")
    }

    fn write_string_fragment<W: ?Sized + Write>(
        &mut self,
        out: &mut W,
        text: &str,
    ) -> io::Result<()> {
        let mut done = 0;
        for (at, char) in text.char_indices() {
            let starts_command =
                || ["##[", "##vso[", "##teamcity["].iter().any(|it| text[at..].starts_with(it));
            if char == '#' && starts_command() || char.is_control() || is_invisible(char) {
                write!(out, "{}\\u{:04x}", &text[done..at], u32::from(char))?;
                done = at + char.len_utf8();
            }
        }
        out.write_all(&text.as_bytes()[done..])
    }
}
