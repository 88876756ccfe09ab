//! Custom back ends.

use super::*;

fn with_function(level: &str, function: &str) -> Environment {
    let files = [
        ("modules/m/functions/f.pp", function),
        ("data/common.yaml", "other: '%{trusted.certname}'"),
    ];
    open(&format!("{level}\npath: common.yaml"), &files, |_| {})
}

#[test]
fn a_context_keeps_its_cache_for_one_compile_only() {
    let function = "function m::f($key, $options, $context) {
      unless $key =~ /^n/ { $context.not_found }
      $context.cache(count, $context.cached_value(count).lest || { 0 } + 1)
    }";
    let environment = with_function("lookup_key: m::f", function);
    for _ in 0..2 {
        assert_eq!(
            show(&environment, "[n1, n2, n1, other].map |$key| { lookup($key) }"),
            "[1, 2, 1, web1]"
        );
    }
}

#[test]
fn a_digging_function_gets_the_segments() {
    let function = "function m::f($key, $options, $context) { if $key[0] == k { $key + $options[uri] } else { $context.not_found } }";
    assert_eq!(
        show(&with_function("data_dig: m::f, uri: 'db:1'", function), "lookup('k.2.a')"),
        "[k, 2, a, db:1]"
    );
}

#[test]
fn a_function_can_build_on_a_built_in_one() {
    let function = "function m::f(Hash $options, Puppet::LookupContext $context) { { k => yaml_data($options, $context)[other] } }";
    assert_eq!(
        show(&with_function("data_hash: m::f, path: common.yaml", function), "lookup(k)"),
        "web1"
    );
}

#[test]
fn a_stub_replaces_a_built_in_back_end() {
    let files = [
        ("/stubs/data.pp", "function yaml_data($options, $context) { { k => stub } }"),
        ("data/a.yaml", "k: real"),
    ];
    let environment = open("path: a.yaml", &files, |options| options.stubs = vec!["/stubs".into()]);
    assert_eq!(show(&environment, "lookup(k)"), "stub");
}

#[test]
fn endless_lookups_meet_a_limit() {
    let function = "function m::f($key, $options, $context) { if $key =~ /^k/ { lookup(\"${key}k\") } else { $context.not_found } }";
    assert_eq!(
        evaluate(&with_function("lookup_key: m::f", function), "lookup(k)").unwrap_err().code,
        "limit"
    );
}

#[test]
fn a_ruby_back_end_must_declare_a_result_that_is_data() {
    let look_up = |result: &str| {
        let function = format!(
            "Puppet::Functions.create_function(:'m::f') do
              dispatch(:f) {{ repeated_param 'Any', :arguments; return_type '{result}' }}
              def f(*) = {{ 'k' => 1 }}
            end"
        );
        let files = [("modules/m/lib/puppet/functions/m/f.rb", &*function)];
        evaluate(&open("data_hash: m::f", &files, |_| {}), "lookup(k)")
    };
    assert_eq!(look_up("Hash[String, Integer]").unwrap().to_string(), "1");
    assert!(look_up("Hash").unwrap_err().message.contains("declares that it returns Hash"));
}
