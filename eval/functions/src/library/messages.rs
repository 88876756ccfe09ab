//! Logging and failing.

use bunraku_model::Dialect::V3_2;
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
    let message = if call.cx.dialect() == V3_2 {
        super::collections::join(call.args, b" ")?.to_string()
    } else {
        call.args.iter().map(Value::to_string).collect::<Vec<_>>().join(" ")
    };
    call.cx.log(Diagnostic::new(level, DiagnosticCode::Log, message));
    Ok(Value::Undef)
}

fn fail(call: &mut Call<'_>) -> Flow {
    bail!(Fail, "{}", call.args.iter().map(Value::to_ruby_string).collect::<Vec<_>>().join(" "))
}
