//! Fixed results for DNS names, commands and URLs.

use std::net::IpAddr;

use bunraku_model::value::Map;
use bunraku_model::{Result, Value, bail, error};

use super::{Output, Response};

/// Fixed results for DNS names, commands and URLs.
///
/// In a name, command or URL, `*` stands for any text. The first entry that matches is used.
#[derive(Clone, Debug, Default)]
pub struct Answers {
    /// Names, each with its records as pairs of type and data. It has no other records.
    pub dns: Vec<(String, Vec<(String, String)>)>,
    /// Command lines, each with what it gives.
    pub commands: Vec<(String, Output)>,
    /// URLs, each with its response. One that has no method and space in front is for `GET` and
    /// `HEAD`.
    pub urls: Vec<(String, Response)>,
}

impl Answers {
    /// Reads the content of an answers file.
    ///
    /// ```yaml
    /// dns:
    ///   puppet.example.com: [192.0.2.1, "2001:db8::1"]
    ///   example.com: { TXT: "v=spf1 -all", MX: ["10 mail.example.com"] }
    /// commands:
    ///   "openssl passwd *": "its output"
    ///   "/bin/false": { stdout: "", stderr: "no", status: 1 }
    /// urls:
    ///   "https://example.com/hosts.yaml": "its body"
    ///   "POST https://example.com/*": { status: 201, headers: { Location: /new }, body: "" }
    /// ```
    pub fn from_value(file: &Value) -> Result<Answers> {
        let mut answers = Answers::default();
        for (section, content) in entries(file, "the file")? {
            if !matches!(section.as_str(), "dns" | "commands" | "urls") {
                bail!(BadAnswers, "unknown key '{section}': expected 'dns', 'commands' or 'urls'");
            }
            for (key, answer) in entries(content, &section)? {
                match section.as_str() {
                    "dns" => answers.dns.push((key.clone(), read_records(&key, answer)?)),
                    "urls" => answers.urls.push((key.clone(), read_response(&key, answer)?)),
                    _ => answers.commands.push((key.clone(), read_output(&key, answer)?)),
                }
            }
        }
        Ok(answers)
    }

    pub(super) fn command(&self, line: &str) -> Result<Output> {
        let answer = self.commands.iter().find(|(pattern, _)| matches(pattern, line));
        answer.map(|(_, output)| output.clone()).ok_or_else(|| {
            error!(
                Unsupported,
                "the code needs the result of `{line}`, and a compile starts no programs"
            )
            .hint(advice(&format!("commands:\n  {}: 'its output'", quote(line))))
        })
    }

    pub(super) fn response(&self, method: &str, url: &str) -> Result<Response> {
        let only_reads = matches!(method, "GET" | "HEAD");
        let answer = self.urls.iter().find(|(key, _)| match key.split_once(' ') {
            Some((verb, pattern)) => matches(verb, method) && matches(pattern, url),
            None => only_reads && matches(key, url),
        });
        answer.map(|(_, response)| response.clone()).ok_or_else(|| {
            // A query may hold a token.
            let shown = url.split_once('?').map_or(url.to_owned(), |(path, _)| format!("{path}?*"));
            let key = quote(&if only_reads { shown } else { format!("{method} {shown}") });
            error!(Unsupported, "the code requests {key}, and a compile makes no connections")
                .hint(advice(&format!("urls:\n  {key}: 'its body'")))
        })
    }

    pub(super) fn records(&self, name: &str, record_type: &str) -> Result<Vec<String>> {
        let canonical = |name: &str| name.trim_end_matches('.').to_ascii_lowercase();
        let wanted = canonical(name);
        let answer = self.dns.iter().find(|(pattern, _)| matches(&canonical(pattern), &wanted));
        let Some((_, records)) = answer else {
            let example = match record_type {
                "MX" => "10 mail.example.com",
                "SRV" => "0 0 443 host.example.com",
                "SOA" => "ns.example.com admin.example.com 1 3600 600 86400 60",
                "TXT" => "its text",
                _ => "host.example.com",
            };
            let records = match record_type {
                "A" | "AAAA" => "[192.0.2.1, '2001:db8::1']".to_owned(),
                _ => format!("{{ {record_type}: ['{example}'] }}"),
            };
            let entry = format!("dns:\n  {}: {records}", quote(name));
            let error =
                error!(Unsupported, "the code looks up '{name}', and a compile asks no DNS");
            return Err(error.hint(advice(&entry)));
        };
        let of_type = records.iter().filter(|(kind, _)| kind.eq_ignore_ascii_case(record_type));
        Ok(of_type.map(|(_, data)| data.clone()).collect())
    }
}

fn entries<'a>(hash: &'a Value, owner: &str) -> Result<Vec<(String, &'a Value)>> {
    if !hash.is_undef() && hash.as_hash().is_none() {
        bail!(BadAnswers, "expected a hash for {owner}, got {}", hash.type_name());
    }
    let entries = hash.as_hash().into_iter().flat_map(Map::iter);
    entries.map(|(key, value)| Ok((text(key, owner)?, value))).collect()
}

fn text(value: &Value, owner: &str) -> Result<String> {
    let kind = value.type_name();
    let wrong = || error!(BadAnswers, "expected a quoted string in '{owner}', got {kind}");
    value.as_str().map(str::to_owned).ok_or_else(wrong)
}

fn texts(value: &Value, owner: &str) -> Result<Vec<String>> {
    let items = value.items();
    items.iter().map(|item| text(item, owner)).collect()
}

fn read_records(name: &str, answer: &Value) -> Result<Vec<(String, String)>> {
    let mut records = Vec::new();
    if answer.as_hash().is_some() {
        for (kind, data) in entries(answer, name)? {
            records.extend(texts(data, name)?.into_iter().map(|data| (kind.clone(), data)));
        }
        return Ok(records);
    }
    for address in texts(answer, name)? {
        let Ok(parsed) = address.parse::<IpAddr>() else {
            bail!(BadAnswers, "'{address}' is not an IP address: give its record type too");
        };
        records.push((if parsed.is_ipv4() { "A" } else { "AAAA" }.to_owned(), address));
    }
    Ok(records)
}

fn read_output(line: &str, answer: &Value) -> Result<Output> {
    let mut output = Output::default();
    if answer.as_hash().is_none() {
        return Ok(Output { stdout: text(answer, line)?.into(), ..output });
    }
    for (key, value) in entries(answer, line)? {
        match (key.as_str(), value) {
            ("stdout", _) => output.stdout = text(value, line)?.into(),
            ("stderr", _) => output.stderr = text(value, line)?.into(),
            ("status", Value::Int(status @ 0..=255)) => output.status = *status as i32,
            _ => bail!(
                BadAnswers,
                "bad key '{key}' for `{line}`: expected stdout, stderr or a status from 0 to 255"
            ),
        }
    }
    Ok(output)
}

fn read_response(url: &str, answer: &Value) -> Result<Response> {
    let mut response = Response { status: 200, headers: Vec::new(), body: Vec::new() };
    let fields = match answer.as_hash() {
        Some(_) => entries(answer, url)?,
        None => vec![("body".to_owned(), answer)],
    };
    for (key, value) in fields {
        match (key.as_str(), value) {
            ("body", _) => response.body = text(value, url)?.into(),
            ("status", Value::Int(status @ 200..=599)) => response.status = *status as u16,
            ("headers", _) => {
                for (name, value) in entries(value, url)? {
                    response.headers.push((name, text(value, url)?));
                }
            }
            _ => bail!(
                BadAnswers,
                "bad key '{key}' for '{url}': expected body, headers or a status from 200 to 599"
            ),
        }
    }
    if !response.headers.iter().any(|(name, _)| name.eq_ignore_ascii_case("Content-Type")) {
        response.headers.push(("Content-Type".into(), "text/plain".into()));
    }
    Ok(response)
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
