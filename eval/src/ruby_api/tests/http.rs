//! Functions that read HTTP.

use std::sync::Arc;

use bunraku_model::{Result, Source};

use super::node;
use crate::host::{Answers, Memory};
use crate::node::read_value;
use crate::{Environment, Options};

const ANSWERS: &str = "
urls:
  'https://api.test/v1/hosts?role=a%20b': '[1]'
  'http://api.test:8080/old': { status: 301, headers: { Location: 'https://api.test/v1/none' } }
  'POST https://api.test/*': { status: 201, body: made }
  'https://api.test/v1/*': { status: 404 }
";

/// What a Ruby expression gives, as `inspect` shows it.
fn ask(ruby: &str) -> Result<String> {
    let function = format!("Puppet::Functions.create_function(:f) {{ def f = ({ruby}).inspect }}");
    let mut host = Memory::new().with("/env/lib/puppet/functions/f.rb", &*function).host();
    host.answers(Answers::from_value(&read_value(&Source::inline(ANSWERS))?)?);
    let environment = Environment::open(Arc::new(host), Options::new("/env"))?;
    environment.evaluate(&node(), "f()").result.map(|value| value.to_string())
}

#[test]
fn each_client_gets_the_fixed_answers() {
    let cases = [
        ("Net::HTTP.get(URI('https://me:pw@api.test:443/v1/hosts?role=a%20b'))", r#""[1]""#),
        ("Net::HTTP.post(URI('https://api.test/v1/x'), '').code", r#""201""#),
        (
            "OpenURI.open_uri('https://api.test/v1/hosts?role=a%20b').read.encoding",
            "#<Encoding:UTF-8>",
        ),
        (
            "Puppet.runtime[:http].get(URI('https://api.test/v1/hosts'), params: { role: 'a b' }).body",
            r#""[1]""#,
        ),
        ("Puppet.runtime[:http].head(URI('http://api.test:8080/old')).reason", r#""Not Found""#),
        (
            "Puppet::Network::HttpPool.http_instance('api.test', 443).post('/', '').body",
            r#""made""#,
        ),
    ];
    for (ruby, expected) in cases {
        assert_eq!(ask(ruby).unwrap(), expected, "{ruby}");
    }
}

#[test]
fn a_url_without_an_answer_is_unsupported_and_keeps_its_secrets() {
    let error =
        ask("Net::HTTP.get(URI('https://me:pw@api.test/v2?token=t0p')) rescue 1").unwrap_err();
    assert_eq!(error.code, "unsupported");
    assert!(error.hints[0].ends_with("urls:\n  'https://api.test/v2?*': 'its body'"));
    assert!(!error.message.contains("t0p") && !error.message.contains("pw"));
}

#[test]
fn ruby_runs_as_the_user_of_the_server() {
    assert_eq!(ask("Etc.getpwuid(Process.uid).name").unwrap(), r#""puppet""#);
    assert!(ask("Process.uid").unwrap_err().hints[0].contains("'id -u'"));
}
