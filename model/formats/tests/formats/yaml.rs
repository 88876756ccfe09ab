use bunraku_formats::ErrorKind;
use bunraku_formats::yaml::{self, WriteOptions, Writer};

use crate::{Nothing, Tree, Trees};

fn read(text: &str) -> String {
    yaml::read(text, &mut Trees)
        .map_or_else(|error| error.to_string(), |read| read.value.to_string())
}

fn write(fill: impl FnOnce(&mut Writer)) -> String {
    let mut writer = Writer::new(WriteOptions::default());
    writer.start_document();
    fill(&mut writer);
    writer.end();
    writer.finish().unwrap()
}

#[test]
fn plain_scalars_are_typed_as_in_psych() {
    for (text, value) in [
        ("yEs", "true"),
        ("Off", "false"),
        ("y", "\"y\""),
        ("~", "nil"),
        ("1,000", "1000"),
        ("1__0", "\"1__0\""),
        ("0644", "420"),
        ("089", "\"089\""),
        ("-0x1f", "-31"),
        ("0o17", "\"0o17\""),
        ("1e3", "\"1e3\""),
        ("1.e+3", "1000.0"),
        (".5", "0.5"),
        ("1.2.3", "\"1.2.3\""),
        ("-.INF", "-inf"),
        ("22:22", "80520"),
        ("-1:30:00.5", "-1799.5"),
        ("22:60", "\"22:60\""),
        ("::1", "::1"),
        (":'a b'", ":a b"),
        ("2001-2-3", "2001-02-03"),
        ("2001-02-30", "\"2001-02-30\""),
        ("2001-12-14 21:59:43.10 -5", "2001-12-15T02:59:43.1Z"),
        ("!!str 1", "\"1\""),
        ("!!int '1'", "1"),
        ("!!float 1", "1.0"),
        ("!!binary /w==", "b\"\\xff\""),
        ("!other 1", "1"),
    ] {
        assert_eq!(read(text), value, "{text}");
    }
}

#[test]
fn a_merge_key_overrides_what_stands_before_it() {
    assert_eq!(
        read("- &a {x: 1}\n- {x: 0, <<: [*a, {x: 2, y: 2}], y: 3}\n- {<<: 1}"),
        r#"[{"x"=>1}, {"x"=>1, "y"=>3}, {"<<"=>1}]"#
    );
}

#[test]
fn only_the_first_document_is_read() {
    assert_eq!(read("--- 1\n--- [broken"), "1");
    assert_eq!(read("# nothing"), "nil");
}

#[test]
fn errors_name_their_place() {
    assert_eq!(
        read("é: a: b"),
        "mapping values are not allowed in this context at line 1 column 5"
    );
    assert_eq!(read("a: 1\nb: *c"), "the alias '*c' names no earlier anchor at line 2 column 4");
    assert_eq!(
        read("a: !ruby/object:Set {}"),
        "this reads as a Ruby Set, which is not allowed here at line 1 column 4"
    );
}

#[test]
fn a_byte_order_mark_is_skipped_and_reported() {
    let document = yaml::read("\u{feff}a: 1\nb: 2", &mut Trees).unwrap();
    assert_eq!(
        (&*document.value.to_string(), document.had_byte_order_mark),
        (r#"{"a"=>1, "b"=>2}"#, true)
    );
}

#[test]
fn growth_and_depth_are_limited_also_through_aliases() {
    let kind = |text: &str| yaml::read(text, &mut Nothing).unwrap_err().kind;
    let chain = |count, item: fn(usize) -> String| {
        (0..count)
            .fold("- &0 x\n".to_owned(), |text, n| format!("{text}- &{} [{}]\n", n + 1, item(n)))
    };
    assert_eq!(kind(&chain(40, |n| format!("*{n}, *{n}"))), ErrorKind::Limit);
    assert_eq!(kind(&chain(300, |n| format!("*{n}"))), ErrorKind::Limit);
    assert_eq!(kind(&"[".repeat(100_000)), ErrorKind::Limit);
    assert_eq!(kind("&a [*a]"), ErrorKind::Unsupported);
}

#[test]
fn locates_the_last_of_equal_keys_and_stops_at_aliases() {
    let text = "a: &x {b: 0}\nk: 1\nk:\n  list: [p, q]\n  other: *x\n";
    let found = |path: &[&str]| yaml::locate(text, path).map(|bytes| (bytes.start, &text[bytes]));
    assert_eq!(found(&["k"]), Some((18, "k")));
    assert_eq!(found(&["k", "list", "1"]), Some((33, "q")));
    assert_eq!(found(&["k", "other", "b"]), Some((38, "other")));
    assert_eq!(found(&["b"]), None);
    assert_eq!(
        yaml::locate_keys(text),
        [("a".into(), 0..1), ("k".into(), 13..14), ("k".into(), 18..19)]
    );
}

#[test]
fn strings_are_quoted_as_psych_does() {
    for (text, written) in [
        ("a b", "a b"),
        ("y", "\"y\""),
        ("N", "N"),
        ("no", "'no'"),
        ("089", "'089'"),
        ("", "''"),
        ("/a", "\"/a\""),
        ("*\"", "'*\"'"),
        ("a\nb", "|-\n  a\n  b"),
        ("<<", "!!str '<<'"),
        ("é😀", "\"é\\U0001F600\""),
    ] {
        assert_eq!(write(|writer| writer.string(text)), format!("--- {written}\n"));
    }
}

#[test]
fn anchors_are_numbered_by_their_first_alias() {
    let text = write(|writer| {
        writer.start_sequence(None);
        let marks = [writer.plain("1", None), writer.plain("2", None)];
        marks.into_iter().rev().for_each(|mark| writer.alias(mark));
        writer.end();
    });
    assert_eq!(text, "---\n- &2 1\n- &1 2\n- *1\n- *2\n");
}

proptest::proptest! {
    #![proptest_config(crate::seeded())]

    #[test]
    fn a_written_string_reads_back(text in r#"([-:#"'\\ \n.,_0-9aeyé😀\x10]|no|~|\\uFFFE\\x11){0,12}"#) {
        let written = write(|writer| writer.string(&text));
        proptest::prop_assert_eq!(yaml::read(&written, &mut Trees).unwrap().value, Tree::Leaf(format!("{text:?}")));
    }
}
