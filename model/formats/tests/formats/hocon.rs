use bunraku_formats::{ErrorKind, hocon};

use crate::{Nothing, Trees};

fn read(text: &str) -> String {
    hocon::read(text, &mut Trees)
        .map_or_else(|error| error.to_string(), |read| read.value.to_string())
}

#[test]
fn simple_values_are_typed_as_in_ruby() {
    assert_eq!(
        read("k = [1, 1.5, 2.0, true, yes, null, a  b, 10s, 0644, 1.2.3]"),
        r#"{"k"=>[1, 1.5, 2, true, "yes", nil, "a  b", "10s", 420, "1.2.3"]}"#
    );
    assert_eq!(read("# a\nk : \"\"\"x\\n\"\"\"\" // b"), r#"{"k"=>"x\\n\""}"#);
}

#[test]
fn later_keys_of_a_merged_object_come_first() {
    assert_eq!(
        read("k.a.b = 1\nk.a.c = 2\nk.\"x.y\" = 3"),
        r#"{"k"=>{"x.y"=>3, "a"=>{"c"=>2, "b"=>1}}}"#
    );
}

#[test]
fn substitutions_see_the_final_value_or_their_own_earlier_one() {
    assert_eq!(read("a = ${b}x, b = 1, b = 2, c = ${?d}"), r#"{"a"=>"2x", "b"=>2}"#);
    assert_eq!(
        read("k { l = [1] [2] }\nk { l += 3 }\nm += 1"),
        r#"{"k"=>{"l"=>[1, 2, 3]}, "m"=>[1]}"#
    );
    assert_eq!(
        read("a = ${b}\nb = ${a}"),
        "the substitution 'b' needs its own value at line 1 column 5"
    );
}

#[test]
fn what_ruby_refuses_is_refused() {
    for text in [r#"k = "\q""#, "k { a = 2 } x", "k = [1] truex", "11+=2", "k = 1+", "k = [1 2"] {
        assert!(hocon::read(text, &mut Nothing).is_err(), "{text}");
    }
}

#[test]
fn a_key_can_be_set_any_number_of_times() {
    assert_eq!(read(&"a = x y\n".repeat(10_000)), r#"{"a"=>"x y"}"#);
    assert_eq!(read("k { l = [1] }\nk { l += 2, l += 3 }"), r#"{"k"=>{"l"=>[1, 2, 3]}}"#);
}

#[test]
fn files_and_growth_are_refused() {
    let kind = |text: &str| hocon::read(text, &mut Nothing).unwrap_err().kind;
    assert_eq!(kind("include \"other.conf\""), ErrorKind::Unsupported);
    assert_eq!(kind(&format!("a = x\n{}", "a = ${a}${a}\n".repeat(60))), ErrorKind::Limit);
    assert_eq!(kind(&format!("a = {}", "[".repeat(100_000))), ErrorKind::Limit);
}
