//! eyaml and stand-ins. The key was made for these tests and protects nothing.

use super::*;

const SECRETS: &str = include_str!("secrets.eyaml");

fn with_secrets(text: &str, adjust: impl FnOnce(&mut Options)) -> Environment {
    open(
        "path: secrets.eyaml, lookup_key: eyaml_lookup_key",
        &[("data/secrets.eyaml", text)],
        adjust,
    )
}

#[cfg(feature = "eyaml")]
#[test]
fn every_compile_reports_what_it_decrypted() {
    let key = include_bytes!("throwaway-key.pem");
    let environment = with_secrets(SECRETS, |options| options.eyaml_key = Some(key[..].into()));
    for name in ["web1", "web2"] {
        let outcome = environment.evaluate(&Node::new(name), "lookup(url)");
        assert_eq!(outcome.result.unwrap(), "db://hunter2@host".into());
        assert_eq!(outcome.secrets, ["hunter2"]);
    }
}

/// For the second key, with open lengths and the data in pieces, as on JRuby.
#[cfg(feature = "eyaml")]
const STREAMED: &str = "streamed: ENC[PKCS7,\
    MIAGCSqGSIb3DQEHA6CAMIACAQAxgb4wgbsCAQAwJDAMMQowCAYDVQQDDAF0AhRwaklLWxmi0jNLff8kUBwIX3WK\
    JzANBgkqhkiG9w0BAQEFAASBgCWdkcsEORfO3gXXu2VEXuE7wGsJT1+kI5xyggw8yEIe4WU6jWOhRVcfQn9YbAzc\
    ApPAgwALRcANahdxpXOCg1Y6KQk6JlI5Xs1ofD+wUStmJ0ShivIcsVUdDwrb29sFPBsBYT+8y9x7eSM9n442QNVN\
    /K065/z1/MY3E4mHcK33MIAGCSqGSIb3DQEHATAdBglghkgBZQMEASoEEJQOcMM0QNYanjQ+MB90EJqggAQg2Dns\
    oN+haspH51YoZPbn0FCFqp/4fvW3tnnJyibO7tgEEDBjeYrKTZJ5adSAobsb77wAAAAAAAAAAAAA]\n";

#[cfg(feature = "eyaml")]
#[test]
fn each_value_finds_its_key_whatever_the_form_of_its_envelope() {
    let keys = concat!(include_str!("throwaway-key.pem"), include_str!("second-throwaway-key.pem"));
    let environment = with_secrets(&format!("{SECRETS}\n{STREAMED}"), |options| {
        options.eyaml_key = Some(keys.as_bytes().into());
    });
    assert_eq!(show(&environment, "lookup(url)"), "db://hunter2@host");
    assert_eq!(show(&environment, "lookup(streamed)"), "swordfish, in more than one block");
}

#[test]
fn without_a_key_only_encrypted_values_fail() {
    let environment = with_secrets(SECRETS, |_| {});
    assert_eq!(show(&environment, "lookup(plain)"), "text");
    assert_eq!(evaluate(&environment, "lookup(password)").unwrap_err().code, "eyaml-key");
}

#[test]
fn a_placeholder_is_listed_and_follows_its_ciphertext() {
    let stand_in = |text: &str| {
        let environment = with_secrets(text, |options| options.placeholders = true);
        let outcome = environment.evaluate(&Node::new("web1"), "lookup(k)");
        assert_eq!(
            outcome.messages.iter().map(|message| message.code).collect::<Vec<_>>(),
            ["placeholder"]
        );
        outcome.result.unwrap()
    };
    assert_eq!(stand_in("k: ENC[PKCS7,AAAABBBB]"), stand_in("k: >\n  ENC[PKCS7,AAAA\n  BBBB]\n"));
    assert_ne!(stand_in("k: ENC[PKCS7,AAAABBBB]"), stand_in("k: ENC[PKCS7,AAAACCCC]"));
}

#[test]
fn with_placeholders_a_run_lists_all_missing_keys_and_still_fails() {
    let code = "lookup(a, Array).each |$x| {} class c(Integer $b) { lookup(c) } include c";
    let outcome =
        with_secrets("", |options| options.placeholders = true).evaluate(&Node::new("web1"), code);
    let error = outcome.result.unwrap_err();
    let listed: Vec<_> =
        [&error].into_iter().chain(&outcome.messages).map(|fault| &fault.message).collect();
    assert_eq!(
        listed,
        [
            "Hiera has no value for 'a'",
            "Hiera has no value for 'c::b'",
            "Hiera has no value for 'c'"
        ]
    );
}

#[test]
fn an_error_gives_the_line_of_a_sensitive_value_but_not_its_text() {
    let environment = with_data(
        "lookup_options: {'^k': {convert_to: Sensitive}}\nk: hunter2\nk2: 'hunter2%{nope}'",
    );
    for (code, line) in [("lookup(k, String)", 2), ("lookup(k2)", 3)] {
        let place = &evaluate(&environment, code).unwrap_err().labels[0].place;
        assert_eq!((place.line(), place.source.text().contains("hunter2")), (line, false));
    }
}
