//! Logging and failing.

use bunraku_model::value::{Text, check_bytes};
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Value, bail};

use crate::Flow;
use crate::builtin::{Builtin, Call, function, many, takes};
use crate::kind::ANY;

macro_rules! logger {
    ($name:literal, $level:ident) => {
        function(
            $name,
            concat!("Logs the values at the level `", $name, "`."),
            &[takes(&[many(ANY, "values")], |call| log(call, Level::$level))],
        )
        .statement()
        .gives("Undef")
    };
}

pub(super) const FUNCTIONS: &[Builtin] = &[
    logger!("alert", Alert),
    logger!("crit", Crit),
    logger!("debug", Debug),
    logger!("emerg", Emerg),
    logger!("err", Err),
    function(
        "fail",
        "Stops the compile with the values as its message.",
        &[takes(&[many(ANY, "values")], fail)],
    )
    .statement()
    .legacy(),
    logger!("info", Info),
    logger!("notice", Notice),
    logger!("warning", Warning),
];

fn log(call: &mut Call<'_>, level: Level) -> Flow {
    if !call.cx.keeps(level) {
        return Ok(Value::Undef);
    }
    let message = if call.cx.semantics().only_legacy_functions {
        let values = crate::hashes_as_text(call.cx, call.args.to_vec().into())?;
        super::collections::join(values.items(), b" ")?
    } else {
        let mut text = Text::default();
        for (index, value) in call.args.iter().enumerate() {
            text.push_str(if index == 0 { "" } else { " " });
            text.push(value)?;
        }
        text.to_value()
    };
    call.cx.log(Diagnostic::new(level, DiagnosticCode::Log, message.to_string()));
    Ok(Value::Undef)
}

fn fail(call: &mut Call<'_>) -> Flow {
    let mut message = String::new();
    for (index, value) in call.args.iter().enumerate() {
        message.extend([if index == 0 { "" } else { " " }, &value.to_ruby_string()]);
        check_bytes(message.len())?;
    }
    bail!(Fail, "{message}")
}
