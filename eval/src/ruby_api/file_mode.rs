//! The arithmetic of `Puppet::Util::SymbolicFileMode`.

use bunraku_ruby::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&ARITHMETIC];

static ARITHMETIC: NativeClass =
    NativeClass::reopen(&super::resource_types::names::FILE_MODE).methods(&[&METHODS]);

methods! {
    static METHODS for Value;
    "symbolic_mode_to_int" (1..=3) => |vm, _, args| {
        let (change, before) = (vm.to_text(&args[0])?, args.get(1).map_or(Ok(0), |it| vm.to_int(it))?);
        let after = apply(&change, before, args.at(2).is_truthy());
        after.map(Value::from).ok_or_else(|| vm.unsupported(format!("the file mode `{change}`")))
    },
}

/// The permissions after a change such as `0640` or `u+rwX,o-rwx`. `None` for copies from another
/// class of users, for the special bits, and for what is no mode.
fn apply(change: &str, before: i64, is_folder: bool) -> Option<i64> {
    if change.bytes().all(|byte| byte.is_ascii_digit()) {
        return i64::from_str_radix(change, 8).ok();
    }
    let mut mode = before & 0o7777;
    for clause in change.split(',').map(str::trim) {
        let (users, actions) = clause.split_at(clause.find(['+', '-', '='])?);
        let mut reach = if users.is_empty() { 0o777 } else { 0 };
        for user in users.chars() {
            reach |= [0o700, 0o070, 0o007, 0o777]["ugoa".find(user)?];
        }
        let mut operator = '+';
        for action in actions.chars() {
            let bits = match action {
                '+' | '-' | '=' => {
                    operator = action;
                    mode &= if action == '=' { !reach } else { !0 };
                    0
                }
                'X' if operator == '+' => 0o111 * i64::from(is_folder || before & 0o111 != 0),
                _ => [0o444, 0o222, 0o111]["rwx".find(action)?],
            };
            mode = if operator == '-' { mode & !(bits & reach) } else { mode | bits & reach };
        }
    }
    Some(mode)
}

#[test]
fn changes_are_made_from_left_to_right() {
    assert_eq!(apply("u+rwX,g+rX,o-rwx", 0o100_406, false), Some(0o640));
    assert_eq!(apply("u+rwX,g+rX,o-rwx", 0o406, true), Some(0o750));
    assert_eq!(apply("=r,ug+w-r", 0o4777, false), Some(0o4224));
    assert_eq!([apply("0755", 0, false), apply("g=u", 0, false)], [Some(0o755), None]);
}
