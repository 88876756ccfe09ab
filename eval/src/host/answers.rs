//! Fixed results for DNS names and commands.

use bunraku_model::{Result, error};

use super::Output;

/// Fixed results for DNS names and commands.
///
/// In a name or command, `*` stands for any text. The first entry that matches is used.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// Names, each with its records as pairs of type and data. It has no other records.
    pub dns: Vec<(String, Vec<(String, String)>)>,
    /// Command lines, each with what it gives.
    pub commands: Vec<(String, Output)>,
}

impl Answers {
    pub(super) fn command(&self, line: &str) -> Result<Output> {
        let answer = self.commands.iter().find(|(pattern, _)| matches(pattern, line));
        answer.map(|(_, output)| output.clone()).ok_or_else(|| {
            error!("unsupported", "the code runs `{line}`, and a compile starts no programs")
                .hint(advice(&format!("commands:\n  {}: 'its output'", quote(line))))
        })
    }

    pub(super) fn records(&self, name: &str, record_type: &str) -> Result<Vec<String>> {
        let canonical = |name: &str| name.trim_end_matches('.').to_ascii_lowercase();
        let wanted = canonical(name);
        let answer = self.dns.iter().find(|(pattern, _)| matches(&canonical(pattern), &wanted));
        let Some((_, records)) = answer else {
            let example = match record_type {
                "A" => "192.0.2.1",
                "AAAA" => "2001:db8::1",
                _ => "its data",
            };
            let entry = format!("dns:\n  {}: {{ {record_type}: ['{example}'] }}", quote(name));
            let error =
                error!("unsupported", "the code looks up '{name}', and a compile asks no DNS");
            return Err(error.hint(advice(&entry)));
        };
        let of_type = records.iter().filter(|(kind, _)| kind.eq_ignore_ascii_case(record_type));
        Ok(of_type.map(|(_, data)| data.clone()).collect())
    }
}

fn advice(entry: &str) -> String {
    format!("give the result in the file that `--answers` names (`*` matches any text):\n{entry}")
}

/// A YAML scalar that reads back as `text`.
fn quote(text: &str) -> String {
    if text.contains('\n') {
        format!("{text:?}")
    } else {
        format!("'{}'", text.replace('\'', "''"))
    }
}

fn matches(pattern: &str, text: &str) -> bool {
    wildmatch::WildMatchPattern::<'*', '\0'>::new(pattern).matches(text)
}
