//! `Puppet[]` and `Puppet.settings`, which code may change for the rest of one compile.

use bunraku_hiera::Strictness;
use bunraku_model::{Value, name};
use bunraku_ruby::Args;
use bunraku_ruby::classes::ARGUMENT_ERROR;

use super::bridge::Bridge;
use super::sharing::Question;
use super::{Raising, Ruby, ScopeHandle, Session};

/// The settings whose value Ruby sees as a symbol.
const SYMBOLIC: [&str; 3] = ["strict", "data_binding_terminus", "node_terminus"];

bound! {
    static SETTINGS_METHODS;
    "[]" | "value" (1) => get,
    "[]=" (2) => set,
}

fn get(bridge: &mut Bridge<'_, '_>, _: &Ruby, args: Args<'_>) -> Raising {
    let name = bridge.name(&args[0])?;
    match bridge.ask(ScopeHandle::TOP, Question::Setting(name), &mut [])? {
        Value::String(word) if SYMBOLIC.contains(&name.as_str()) => Ok(Ruby::symbol(&word)),
        value => bridge.to_ruby(&value),
    }
}

fn set(bridge: &mut Bridge<'_, '_>, this: &Ruby, args: Args<'_>) -> Raising {
    let (name, text) = (bridge.name(&args[0])?, bridge.text(&args[1])?);
    // Only a compile follows a change.
    bridge.compile()?;
    let value = match (name.as_str(), text.as_str()) {
        (_, _) if bridge.context.setting(&name).is_none() => {
            return Err(bridge.error(&ARGUMENT_ERROR, format!("Puppet has no setting '{name}'")));
        }
        ("strict", "off" | "warning" | "error") => Value::from(text),
        ("strict_variables", "true" | "false") => Value::Bool(text == "true"),
        _ => {
            let current = get(bridge, this, args)?;
            if !bridge.vm().eql(&current, &args[1])? {
                return Err(bridge.heap.unsupported(format!("a change of the setting '{name}'")));
            }
            return Ok(args.at(1));
        }
    };
    bridge.session().settings.insert(name, value);
    Ok(args.at(1))
}

impl Session {
    /// The setting `strict`, if Ruby code has changed it.
    pub(crate) fn strictness(&self) -> Option<Strictness> {
        Some(match self.settings.get(&name!("strict"))?.as_str()? {
            "off" => Strictness::Off,
            "warning" => Strictness::Warning,
            _ => Strictness::Error,
        })
    }

    /// The setting `strict_variables`, if Ruby code has changed it.
    pub(crate) fn strict_variables(&self) -> Option<bool> {
        self.settings.get(&name!("strict_variables"))?.as_bool()
    }
}
