//! Each expected value is what Ruby 3.1 gives.

use bunraku_primitives::number::Integer;
use bunraku_primitives::random::Random;
use bunraku_primitives::regex::{self, Flags, Regex, Separator};
use bunraku_primitives::sprintf::{FormatError, Operand, format_operands};
use bunraku_primitives::time::{self, Moment, SECOND, Zone};

fn first_match<'a>(pattern: &str, text: &'a str) -> Option<&'a str> {
    Regex::new(pattern).unwrap().find(text).unwrap()?.text(text, 0)
}

#[test]
fn shorthand_classes_are_ascii_but_boundaries_and_brackets_are_not() {
    assert_eq!(first_match(r"\w+", "été"), Some("t"));
    assert_eq!(first_match(r"(?u)\w+", "été"), Some("été"));
    assert_eq!(first_match(r"[[:alpha:]]+", "été"), Some("été"));
    assert_eq!(first_match(r"\bt", "été"), None);
    assert_eq!(first_match(r"(?a)\bt", "été"), Some("t"));
    assert_eq!(first_match(r"(?i)\w", "\u{212A}"), None);
}

#[test]
fn accepts_what_only_ruby_accepts() {
    assert_eq!(first_match(r"\u{e9 74}", "été"), Some("ét"));
    assert_eq!(first_match(r"a$?", "ab"), Some("a"));
    assert_eq!(first_match(r"(?~ab)", "ccabd"), Some("cca"));
    assert_eq!(first_match("(?x) a # [ \n b", "ab"), Some("ab"));
}

#[test]
fn refuses_what_only_oniguruma_accepts() {
    for pattern in [r"[\w-.]", r"[a-\d]", "a{2,1}", "(?<=a+)", r"\xFF", r"\x{41}"] {
        assert!(matches!(Regex::new(pattern), Err(regex::RegexError::Invalid(_))), "{pattern}");
    }
    assert!(matches!(Regex::new("(?~a+b)"), Err(regex::RegexError::Unsupported(_))));
}

#[test]
fn runaway_patterns_end_at_a_limit() {
    let subject = "a".repeat(40) + "!";
    assert!(matches!(
        Regex::new("^(a+)+$").unwrap().is_match(&*subject),
        Err(regex::RegexError::Limit(_))
    ));
    let nested = |depth: usize| Regex::new(&("(".repeat(depth) + &")".repeat(depth)));
    assert!(nested(regex::MAX_NESTING).is_ok());
    assert!(matches!(nested(regex::MAX_NESTING + 1), Err(regex::RegexError::Limit(_))));
    assert!(matches!(Regex::new(&"[".repeat(100_000)), Err(regex::RegexError::Limit(_))));
    assert!(Regex::new(r"(?<=\Ka)").unwrap().matches("aa").count() <= 3);
}

#[test]
fn a_lazy_pattern_reports_its_fault_when_it_is_used() {
    assert!(matches!(
        Regex::lazy("(", Flags::NONE).is_match(""),
        Err(regex::RegexError::Invalid(_))
    ));
}

#[test]
fn bytes_are_searched_one_by_one() {
    let found = Regex::new("a.").unwrap().find(&b"\xFFa\xC3"[..]).unwrap().unwrap();
    assert_eq!(found.range(), 1..3);
}

#[test]
fn splits_and_replaces() {
    let comma = Regex::new("(,)").unwrap();
    assert_eq!(regex::split("a,b,,", Separator::Regex(&comma), 2).unwrap(), ["a", ",", "b,,"]);
    assert_eq!(regex::split("a,b,,", Separator::Text(b","), 0).unwrap(), ["a", "b"]);
    assert_eq!(regex::split(" a  b ", Separator::Text(b" "), -1).unwrap(), ["a", "b", ""]);
    assert_eq!(Regex::new("b*").unwrap().replace("éb", "-", true).unwrap(), "-é--");
    let named = Regex::new("(?<x>b)").unwrap();
    assert_eq!(named.replace("abc", r"[\k<x>\1\`\\]", false).unwrap(), r"a[ba\]c");
}

#[test]
fn patterns_print_with_their_options() {
    let regex = Regex::with_flags("(?m:a/b)", Flags::IGNORE_CASE).unwrap();
    assert_eq!(format!("{regex} {regex:?}"), r"(?mi-x:a\/b) /(?m:a\/b)/i");
}

#[test]
fn formats_numbers() {
    let int = |format, value| format_operands(format, &[Operand::Integer(Integer::Small(value))]);
    let float = |format, value| format_operands(format, &[Operand::Float(value)]).unwrap();
    assert_eq!(int("%1$x %1$#08x %1$+x %1$.4d", -255).unwrap(), "..f01 0x..ff01 -ff -0255");
    assert_eq!(float("%1$.2f %1$.1e %1$g %1$.2a", 5.015), "5.02 5.0e+00 5.015 0x1.41p+2");
    assert_eq!(float("%05f", f64::INFINITY), "  Inf");
    assert_eq!(int("%999999999d", 1), Err(FormatError::Limit));
    assert_eq!(int("%d %d", 1), Err(FormatError::Argument("too few arguments".into())));
}

#[test]
fn seeds_give_rubys_numbers() {
    let draws = |seed: i128| {
        let mut random = Random::new(seed);
        [(); 3].map(|()| random.below(100))
    };
    assert_eq!(draws(42), [51, 92, 14]);
    assert_eq!(draws(1 << 32), [44, 47, 64]);
    assert_eq!(Random::new(0).float(), 0.5488135039273248);
}

#[test]
fn reads_and_writes_times() {
    let fields = time::strptime("2021-02-29 10:00 CET", "%F %R %Z").unwrap();
    assert_eq!(time::zone_offset(fields.zone.as_deref().unwrap()), Some(3600));
    let moment = Moment { nanos: fields.utc_nanos().unwrap(), zone: Zone::fixed(-5400) };
    assert_eq!(moment.strftime("%a %F %T %:z").unwrap(), "Mon 2021-03-01 08:30:00 -01:30");
    let guessed = time::parse("3rd February 2001 4:05pm").unwrap();
    assert_eq!(guessed.utc_nanos().unwrap(), 981_216_300 * SECOND);
}
