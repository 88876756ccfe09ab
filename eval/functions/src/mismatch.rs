//! The error for a call that fits no signature.

use bunraku_model::{Diagnostic, Value, error};

use crate::builtin::{Builtin, Signature};
use crate::{Block, Context};

/// Names the fault in the signatures that come closest, and lists all of them.
#[cold]
pub(crate) fn explain(
    builtin: &Builtin,
    cx: &mut dyn Context,
    arguments: &[Value],
    block: Option<Block>,
) -> Diagnostic {
    let (name, dialect) = (builtin.name(), cx.dialect());
    let all: Vec<_> = builtin.signatures_in(dialect).collect();
    let counted: Vec<_> = all.iter().copied().filter(|s| s.takes_count(arguments.len())).collect();
    let typed = counted.iter().find(|signature| signature.first_misfit(arguments).is_none());
    let error = if let Some(signature) = typed {
        wrong_lambda(name, signature, block)
    } else if counted.is_empty() {
        let least = all.iter().map(|signature| signature.arity.0).min().unwrap_or(0);
        let most = all.iter().map(|signature| signature.arity.1).max().unwrap_or(0);
        error!(BadArgument, "{name}() takes {}, not {}", amount(least, most), arguments.len())
    } else {
        wrong_type(name, &counted, cx, arguments)
    };
    builtin.usages(dialect).fold(error, |error, usage| error.hint(format!("usage: {usage}")))
}

/// Spells a range of argument counts, in which `usize::MAX` stands for no limit.
pub fn amount(least: usize, most: usize) -> String {
    let noun = |count| if count == 1 { "argument" } else { "arguments" };
    match most {
        0 => "no arguments".to_owned(),
        usize::MAX => format!("at least {least} {}", noun(least)),
        _ if least == most => format!("{least} {}", noun(least)),
        _ => format!("{least} to {most} arguments"),
    }
}

fn wrong_lambda(name: &str, signature: &Signature, block: Option<Block>) -> Diagnostic {
    match (signature.lambda, block) {
        (None, _) => error!(BadArgument, "{name}() takes no lambda with these arguments"),
        (Some(lambda), None) => error!(BadArgument, "{name}() needs a lambda: {lambda}"),
        (Some(lambda), Some(_)) => {
            error!(BadArgument, "the lambda of {name}() must have the parameters {lambda}")
        }
    }
}

fn wrong_type(
    name: &str,
    signatures: &[&Signature],
    cx: &mut dyn Context,
    arguments: &[Value],
) -> Diagnostic {
    let index = signatures.iter().filter_map(|s| s.first_misfit(arguments)).max().unwrap_or(0);
    let mut expected = Vec::new();
    for signature in signatures.iter().filter(|s| s.first_misfit(arguments) == Some(index)) {
        let kind = signature.parameter(index).kind.name;
        if !expected.contains(&kind) {
            expected.push(kind);
        }
    }
    let subject = format!("argument {} of {name}()", index + 1);
    let argument = &arguments[index];
    // With one type to meet, the type system can point at the element that is wrong.
    if argument.as_hash().is_some() && expected.iter().any(|kind| kind.starts_with("Struct")) {
        expected.retain(|kind| kind.starts_with("Struct"));
    }
    if let [kind] = expected[..]
        && let Ok(expected) = cx.parse_type(kind)
        && let Err(error) = expected.check(argument, &subject)
    {
        return error;
    }
    let expected = expected.join(" or ");
    error!(TypeMismatch, "{subject} must be {expected}, not {}", argument.describe())
}
