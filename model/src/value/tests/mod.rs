mod calculator;

use std::cell::Cell;
use std::sync::Arc;

use bunraku_syntax::tree::{BinaryOp, ExprKind};

use super::{MAX_DEPTH, Map, Text, Value};
use crate::types::{Builtins, Define, Loader, Resolver, TypeTable};
use crate::{Dialect, Result, Source, Type};
use calculator::evaluate;

/// Plays a table whose lines are `code #=> result`. The result is the interpolated value, with `\n`
/// for a line break, or `error`.
fn play(table: &str) {
    let cases = table
        .lines()
        .filter(|line| !line.starts_with('#'))
        .filter_map(|line| line.split_once(" #=>"));
    let mut count = 0;
    for (code, expected) in cases {
        let got = match evaluate(code) {
            Ok(value) => value.to_string().replace('\n', "\\n"),
            Err(fault)
                if matches!(fault.code.as_str(), "syntax" | "unsupported" | "unknown-function") =>
            {
                panic!("{code}: {fault}")
            }
            Err(_) => "error".into(),
        };
        assert_eq!(got, expected.strip_prefix(' ').unwrap_or(expected), "{code}");
        count += 1;
    }
    assert!(count > 0);
}

#[test]
fn operators_give_what_puppet_gives() {
    play(include_str!("operators.txt"));
}

#[test]
fn conversions_give_what_puppet_gives() {
    play(include_str!("conversions.txt"));
}

#[test]
fn types_give_what_puppet_gives() {
    play(include_str!("types.txt"));
}

#[test]
fn definitions_give_what_puppet_gives() {
    play(include_str!("definitions.txt"));
}

#[test]
fn what_crashes_puppet_has_an_answer() {
    play(
        "Float('0') #=> 0.0
        type A = Optional[A]; [1 =~ A, undef =~ A] #=> [false, true]
        type A = Array[B]; type B = Hash[String, A]; [A >= B, A == Array[B]] #=> [false, true]
        type A = Struct[{a => Optional[A]}]; [A >= A, Data >= A, String >= A] #=> [true, true, false]
        type A = Variant[B, Integer]; type B = Variant[A, String]; [A >= Float, A >= String] #=> [false, true]
        type A = Variant[Float[1.0], Float[default, 1.5]]; A #=> A = Float
        SemVer['1.x'] >= SemVer['1.1.x || 1.3.x'] #=> true
        Deferred('f') =~ Iterable[Integer] #=> false",
    );
}

#[test]
fn errors_name_the_cause() {
    let messages = [
        "assert_type(Array[Struct[{port => Integer}]], [{port => 1}, {port => 2}, {port => '80'}])",
        "assert_type(Struct[{owner => String, mode => String}], {ownr => a})",
        "assert_type(Struct[{owner => String, mode => String}], {owner => a})",
        "assert_type(Optional[Array[String, 1]], [])",
        "assert_type(Hash[String, Any], {1 => 2})",
        "assert_type(Enum[present, absent], presnt)",
        "assert_type(Variant[String, Array[String]], [a, 1.5])",
        "type Port = Integer[1, 65535]; assert_type(Optional[Port], 0)",
        "type List = Array[Strng]; assert_type(List, [a])",
        "type Point = Object[{attributes => {x => Integer}}]; Point(a)",
        "Integer('ten')",
        "Integer('10', 3)",
        "Timespan('1 hour')",
        "String(1, '%y')",
        "Hash[String]",
        "Integer[5, 1]",
        "undef[a]",
        "'a' + 'b'",
        "'1' + 1",
        "1 < a",
        "9223372036854775807 + 1",
    ]
    .map(|code| {
        let fault = evaluate(code).unwrap_err();
        let hints: String = fault.hints.iter().map(|hint| format!("  help: {hint}\n")).collect();
        format!("{code}\n  {fault}\n{hints}")
    });
    insta::assert_snapshot!(messages.concat());
}

#[test]
fn no_message_shows_a_secret() {
    for code in [
        "assert_type(String, Sensitive(hunter2))",
        "assert_type(Sensitive[Integer], Sensitive(hunter2))",
        "assert_type(Sensitive[String], hunter2)",
        "assert_type(String, {a => [Deferred(f, [Sensitive(hunter2)])]})",
        "Sensitive[Integer](hunter2)",
        "Integer(Sensitive(hunter2))",
        "Sensitive(hunter2) + 1",
        "Sensitive([hunter2])[0]",
    ] {
        let fault = evaluate(code).unwrap_err();
        assert!(!format!("{fault:?}").contains("hunter2"), "{fault:?}");
    }
}

#[test]
fn a_map_is_searched_by_text() {
    let map =
        Map::from_iter([("a".into(), 1.into()), (1.into(), 2.into()), (1.0.into(), 3.into())]);
    assert_eq!((map.get("a"), map.get("A"), map.len()), (Some(&Value::Int(1)), None, 3));
}

#[test]
fn an_array_that_nothing_shares_grows_in_place() {
    let mut items = Vec::with_capacity(8);
    items.push(Value::Undef);
    let address = items.as_ptr();
    let grown = Value::from(items).arithmetic(BinaryOp::ShiftLeft, &1.into(), &mut Err).unwrap();
    assert_eq!(grown.as_array().unwrap().as_ptr(), address);
    let other = grown.clone().arithmetic(BinaryOp::ShiftLeft, &2.into(), &mut Err).unwrap();
    assert_eq!((grown.to_string(), other.to_string()), ("[, 1]".into(), "[, 1, 2]".into()));
}

#[test]
fn bytes_that_are_not_text_survive() {
    let raw = Value::from_bytes(b"\xff");
    let mut text = Text::default();
    text.push_str("a");
    text.push(&raw).unwrap();
    assert_eq!(text.to_value().as_bytes(), Some(&b"a\xff"[..]));
    assert!(Type::STRING.is_instance(&raw));
    assert_eq!(raw.to_rich_data().unwrap().to_string(), "{__ptype => Binary, __pvalue => /w==}");
}

const RICH: &str = "[default, /a/, Binary('YQ=='), Timespan(1.5), Timestamp(1), SemVer('1.2.3'), SemVerRange('1.x'),
    URI('a:b'), Sensitive({1 => 2}), Deferred(f, [Error(m)]), {'__ptype' => 1}, {a => undef}]";

#[test]
fn rich_data_reads_back() {
    let value = evaluate(RICH).unwrap();
    assert_eq!(Value::from_rich_data(&value.to_rich_data().unwrap(), &Builtins).unwrap(), value);
}

#[cfg(feature = "serde")]
#[test]
fn json_reads_back() {
    let value = evaluate(RICH).unwrap();
    assert_eq!(
        serde_json::from_str::<Value>(&serde_json::to_string(&value).unwrap()).unwrap(),
        value
    );
}

/// Wraps a value until that is refused, and gives the number of rounds.
fn rounds_until_refused(wrap: fn(Value) -> Value) -> usize {
    let wrapped = |value: &Value| value.check_nesting().ok().map(|()| wrap(value.clone()));
    std::iter::successors(Some(Value::Undef), wrapped).take(10 * MAX_DEPTH).count()
}

#[test]
fn endless_wrapping_is_refused() {
    assert!((MAX_DEPTH..2 * MAX_DEPTH).contains(&rounds_until_refused(|value| vec![value].into())));
    assert!(rounds_until_refused(|value| vec![value.clone(), value].into()) < 40);
}

#[test]
fn a_type_that_keeps_doubling_is_refused() {
    let double = |ty: &Value| {
        Value::from(Type::builtin("Tuple", Dialect::V8))
            .index(&[ty.clone(), ty.clone()], &mut Err)
            .ok()
    };
    assert!(std::iter::successors(Some(Type::ANY.into()), double).take(100).count() < 40);
}

#[test]
fn a_long_array_has_the_type_that_a_short_one_would() {
    let words = |count| {
        (0..count)
            .map(|number| Value::from(vec![format!("w{}", number % 3).into()]))
            .collect::<Value>()
    };
    let element = |count| Type::of(&words(count)).parts().next().unwrap().to_string();
    assert_eq!([element(3), element(1000)], ["Array[Enum['w0', 'w1', 'w2']]"; 2]);
}

#[test]
fn deep_values_and_types_need_little_stack() {
    let nest = || (0..MAX_DEPTH).fold(Value::Int(1), |value, _| vec![value].into());
    let (a, b) = (nest(), nest());
    let work = || {
        assert!(a == b && a.equals(&b) && Type::DATA.is_instance(&a));
        assert_eq!(a.to_string(), b.format(&Value::Default).unwrap().to_string());
        let ty = (0..100_000).fold(Type::ANY, |ty, _| Type::array_of(ty, None));
        assert!(ty.is_assignable_from(&ty.generalize()) && !ty.is_instance(&a));
        assert_eq!(ty.to_string().len(), 100_000 * "Array[]".len() - "[]".len());
    };
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(256 << 10).spawn_scoped(scope, work).unwrap().join()
    })
    .unwrap();
}

#[test]
fn a_runaway_pattern_is_an_error_and_not_a_mismatch() {
    let code = format!("'{}!' =~ Pattern[/^(a|a?)+\\1$/]", "a".repeat(60));
    assert_eq!(evaluate(&code).unwrap_err().code, "limit");
}

/// Has one definition, whatever name it is asked for, and counts how often it is.
struct OneAlias(Arc<Source>, Cell<usize>);

impl Loader for OneAlias {
    fn load(&self, _: &str, define: &mut Define) -> Result<Option<Type>> {
        self.1.update(|count| count + 1);
        let tree = bunraku_syntax::parse(self.0.text(), Dialect::V8).tree;
        let ExprKind::TypeAlias(alias) = &tree.body.statements[0].kind else { return Ok(None) };
        define(alias, &self.0).map(Some)
    }
}

#[test]
fn a_table_keeps_good_definitions_and_forgets_bad_ones() {
    let table = TypeTable::default();
    let bad = OneAlias(Source::inline("type Tree = Hash[Tree]"), Cell::new(0));
    let good = OneAlias(Source::inline("type Tree = Array[Tree]"), Cell::new(0));
    assert!(table.resolver(&bad, Dialect::V8).find("Tree").is_err());
    for name in ["Tree", "::TREE"] {
        let found = table.resolver(&good, Dialect::V8).find(name).unwrap().unwrap();
        assert_eq!(found.to_string(), "Tree = Array[Tree]");
    }
    assert_eq!(good.1.get(), 1);
}
