//! The outline of what Puppet itself defines.

use bunraku_eval::built_in_types;
use bunraku_model::{Dialect, Source};

use super::outline::{Definition, Kind, Origin, Outline, Parameter};

pub(super) fn outline(dialect: Dialect) -> Outline {
    let functions = bunraku_functions::all(dialect).map(|function| Definition {
        doc: function.summary().to_owned(),
        signatures: function.usages(dialect).collect(),
        ..Definition::new(Kind::Function, function.name(), Origin::BuiltIn)
    });
    let types = built_in_types(dialect).into_iter().map(|core| {
        let parameters = core.attributes.iter().map(|attribute| Parameter {
            name: attribute.name.into(),
            choices: attribute.words.iter().map(|word| word.to_string()).collect(),
            ..Parameter::default()
        });
        let parameters = parameters.collect();
        Definition { parameters, ..Definition::new(Kind::ResourceType, core.name, Origin::BuiltIn) }
    });
    Outline { definitions: functions.chain(types).collect(), ..Outline::empty(&Source::inline("")) }
}
