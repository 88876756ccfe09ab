//! Checks of single files, with no node and no lookup.

mod files;
mod strings;

use std::sync::Arc;

use bunraku_model::{Diagnostic, Level, Source, warning};
pub use files::{DataPattern, data_folders, data_patterns};
pub use strings::interpolated_variables;

use crate::config::Config;
use crate::data::{Data, find_part, is_undef_symbol, validate};
use crate::interpolate::Mode;
use crate::key::LOOKUP_OPTIONS;
use crate::read::NO_BREAK_SPACE;
use crate::{Format, Strictness, options};

/// The faults of a data file: its syntax, keys that no class can ask for, and values that a lookup
/// would refuse.
///
/// The latter are warnings, since Puppet minds them only when their key is looked up.
pub fn check_data(source: &Arc<Source>, format: Format, strictness: Strictness) -> Vec<Diagnostic> {
    let data = match Data::parse(Arc::clone(source), format, strictness) {
        Ok(data) => data,
        Err(fault) => return vec![fault],
    };
    let mut faults = data.warnings.clone();
    let mut has_bad_string = false;
    for (key, value) in data.entries.iter() {
        let Some(key) = key.as_str() else { continue };
        // Values that are ready have nothing to refuse, interpolate or decrypt.
        let is_ready = data.get(key).is_some_and(|(_, is_ready)| is_ready);
        let is_fine = is_ready || is_undef_symbol(value);
        let refusal = || if is_fine { None } else { validate(key, value).err() };
        if let Some(mut fault) = check_key(key).or_else(refusal) {
            (fault.level, fault.place) = (Level::Warning, data.place(&[key]));
            faults.push(fault);
        }
        if key == LOOKUP_OPTIONS {
            faults.extend(options::check(value, &data));
        }
        has_bad_string |= !is_ready && find_part(value, &|part, _| strings::is_bad(part)).is_some();
    }
    if has_bad_string {
        faults.extend(strings::check(source, Mode::Data));
    }
    faults.sort_by_key(|fault| fault.place.as_ref().map(|place| place.span.start));
    faults
}

fn check_key(key: &str) -> Option<Diagnostic> {
    if key.starts_with(NO_BREAK_SPACE) {
        let message = "this key starts with no-break spaces, which do not indent it";
        return Some(warning!(BadData, "{message}"));
    }
    let has_stray_colon = key.starts_with(':') || key.split("::").any(|part| part.contains(':'));
    // Addresses and URLs are keys that code looks up by itself.
    let is_address = || key.contains(char::is_numeric) && key.parse::<std::net::Ipv6Addr>().is_ok();
    let is_name = || !key.contains(['/', ' ']) && !is_address();
    (has_stray_colon && is_name()).then(|| {
        let parts: Vec<_> = key.split(':').filter(|part| !part.is_empty()).collect();
        let cause = match key.starts_with(':') {
            true => "it starts with a colon",
            false => "its parts are not joined by '::'",
        };
        warning!(BadLookupKey, "no class will look up this key, since {cause}")
            .hint(format!("write '{}'", parts.join("::")))
    })
}

/// The faults of a `hiera.yaml` that do not depend on the layer that it is in.
pub fn check_config(source: &Arc<Source>) -> Vec<Diagnostic> {
    match Config::parse(Arc::clone(source)) {
        Ok(mut config) => {
            // Older versions allow functions.
            let mode = if config.version == 5 { Mode::Setting } else { Mode::Data };
            config.warnings.extend(strings::check(source, mode));
            config.warnings
        }
        Err(mut fault) => {
            if fault.place.is_none() {
                fault.place = fault.labels.pop().map(|label| label.place);
            }
            vec![fault]
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lines(faults: Vec<Diagnostic>) -> Vec<String> {
        faults.iter().map(Diagnostic::to_string).collect()
    }

    /// The line and code of each fault.
    fn faults(text: &str) -> Vec<String> {
        let faults = check_data(&Source::file("a.yaml", text), Format::Yaml, Strictness::Error);
        let brief = |it: &Diagnostic| format!("{} {}", it.place.as_ref().unwrap().line(), it.code);
        faults.iter().map(brief).collect()
    }

    #[test]
    fn data_that_a_lookup_would_refuse_or_misread_gets_warnings() {
        let source = Source::file("a.yaml", "ok: 1\nip: ::1\nh:\n\u{a0}x: 1\n");
        assert_eq!(
            lines(check_data(&source, Format::Yaml, Strictness::Error)),
            [
                "a.yaml:2:1: warning[bad-data]: the value of 'ip' holds '::1', which reads as a \
                 Ruby symbol",
                "a.yaml:4:1: warning[bad-data]: this key starts with no-break spaces, which do \
                 not indent it",
            ]
        );
    }

    #[test]
    fn keys_with_stray_colons_reach_no_class() {
        for key in ["'::a::b'", "::a::b", "a:b", "a::b:c", "a:::b"] {
            assert_eq!(faults(&format!("ok: 1\n{key}: 1")), ["2 bad-lookup-key"], "{key}");
        }
        assert!(faults("a::b: 1\n:symbol: 1\nhttp://a: 1\n'2001:db8::1': 1").is_empty());
    }

    #[test]
    fn bad_interpolations_are_found_at_any_depth() {
        for bad in [
            "%{lookup('a'):3306}",
            "%{lokup('a')}",
            "%{lookup(a)}",
            "%{lookup('a..b')}",
            "x%{alias('a')}",
            "%{lookup('a')",
            "%{$fqdn}",
            "%{facts['os']}",
            "%{HTTP_HOST}",
        ] {
            let text = format!("a:\n  - ok\n  - \"{bad}\"");
            assert_eq!(faults(&text), ["3 bad-interpolation"], "{bad}");
        }
        let good = "%{}{HTTP_HOST} %{::a} %{a::b.0.'c.d'} %{ lookup('a') } %{literal('%')}{X} %{";
        assert!(faults(&format!("# %{{$a}}\na: \"{good}\"\nb: \"%{{alias('a')}}\"")).is_empty());
    }

    #[test]
    fn damaged_ciphertext_is_found() {
        for bad in ["ENC[PKCS7,AAAA", "ENC[PKCS7,AAA]", "ENC[PKCS7,AA!A]", "ENC[]"] {
            assert_eq!(faults(&format!("a: {bad}")), ["1 eyaml-value"], "{bad}");
        }
        assert!(faults("a: >\n  ENC[PKCS7,AA\n  AA] and ENC[AA==]").is_empty());
    }

    #[test]
    fn bad_lookup_options_are_found() {
        assert_eq!(faults("lookup_options: [a]"), ["1 bad-data"]);
        assert_eq!(faults("lookup_options: {'^(': {merge: deep}}"), ["1 bad-regex"]);
        let text = "lookup_options:\n a: {merge: depp}\n b: deep\n c: {marge: deep}\n \
                    d: {merge: {strategy: deep, knockout_prefix: --}, convert_to: Sensitive}\n \
                    e: {merge: \"%{lookup('how')}\"}\n f: {convert_to: 'Array['}";
        assert_eq!(faults(text), ["2 bad-merge", "3 bad-data", "4 bad-data", "7 bad-type"]);
    }

    #[test]
    fn a_fault_of_a_configuration_is_placed_in_it() {
        let check = |text| lines(check_config(&Source::file("hiera.yaml", text)));
        assert_eq!(
            check("version: 5\nhierarchy:\n  - path: a.yaml\n"),
            ["hiera.yaml:3:5: error[bad-hiera-config]: 'hierarchy.0' in hiera.yaml needs the key \
              'name'",]
        );
        assert_eq!(
            check("version: 5\nhierarchy:\n  - {name: a, path: \"%{lookup('a')}\"}\n"),
            ["hiera.yaml:3:22: warning[bad-interpolation]: hiera.yaml can interpolate only \
              variables, not 'lookup('a')'"]
        );
    }
}
