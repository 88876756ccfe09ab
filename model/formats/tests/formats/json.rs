use bunraku_formats::{ErrorKind, json};

use crate::Trees;

fn read(text: &str) -> String {
    json::read(text, &mut Trees)
        .map_or_else(|error| error.to_string(), |read| read.value.to_string())
}

#[test]
fn reads_what_ruby_reads() {
    assert_eq!(
        read("[1, -0, 1.0, 1e3, null, 123456789012345678901]"),
        "[1, 0, 1.0, 1000.0, nil, 123456789012345678901]"
    );
    assert_eq!(read("{/* a */ \"k\": 1, // b\n \"k\": {}}"), r#"{"k"=>{}}"#);
    assert_eq!(read(r#""\u00e9\ud83d\ude00\q\/\n""#), r#""é😀q/\n""#);
    assert_eq!(read(r#""\ud83d""#), r#"b"\xed\xa0\xbd""#);
}

#[test]
fn errors_name_their_place() {
    assert_eq!(
        read("{\n  \"é\": 1,}"),
        "expected a key in double quotes, found '}' at line 2 column 10"
    );
    assert_eq!(read("[0644]"), "expected ',' or ']', found '6' at line 1 column 3");
    assert_eq!(read("[NaN]"), "expected a value, found 'N' at line 1 column 2");
    assert_eq!(read("\"a\nb\""), "expected the closing quote, found '\\n' at line 1 column 3");
    assert_eq!(read(""), "expected a value, found the end of the text at line 1 column 1");
}

#[test]
fn nesting_is_limited_as_in_ruby() {
    let nested = |depth| "[".repeat(depth) + &"]".repeat(depth);
    assert!(json::read(&nested(100), &mut Trees).is_ok());
    assert_eq!(json::read(&nested(101), &mut Trees).unwrap_err().kind, ErrorKind::Limit);
}

#[test]
fn a_byte_order_mark_is_skipped_and_reported() {
    let document = json::read("\u{feff}[1]", &mut Trees).unwrap();
    assert_eq!((&*document.value.to_string(), document.had_byte_order_mark), ("[1]", true));
}
