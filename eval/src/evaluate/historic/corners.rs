//! What the Puppets 3.2 and 4.5 refuse in a finished resource, or write in a way that we do not.

use bunraku_functions::Flow;
use bunraku_model::{Diagnostic, DiagnosticCode, Name, Result, Value, bail, name};
use bunraku_primitives::with_stack;

use crate::evaluate::Evaluator;
use crate::resources::{is_relationship, leaves, reference_parts};

impl Evaluator<'_> {
    pub(crate) fn check_corners(&self) -> Flow<()> {
        let is_text = self.semantics.text_values;
        for id in self.resources.declared().filter(|&id| !self.resources[id].is_virtual) {
            let resource = &self.resources[id];
            let place = |error: Diagnostic| {
                resource.origin.iter().fold(error, |it, site| it.at(site.place()))
            };
            for param in &resource.params {
                check_attribute(param.name, &param.value, is_text).map_err(place)?;
            }
            if is_text {
                check_title(&resource.title, resource.definition.is_some()).map_err(place)?;
            }
        }
        Ok(())
    }
}

fn check_title(title: &str, is_defined: bool) -> Result<()> {
    if title.contains('\n') || is_defined && title.contains('[') {
        bail!(Unsupported, "dialect 3.2 loses a resource with this title: {title:?}");
    }
    Ok(())
}

fn check_attribute(name: Name, value: &Value, is_text: bool) -> Result<()> {
    let is_tag = name == name!("tag");
    if is_tag && is_text && value.items().iter().any(|item| item.as_array().is_some()) {
        bail!(BadValue, "in dialect 3.2, 'tag' cannot hold an array inside an array");
    }
    if (is_tag || is_relationship(name))
        && !value.is_undef()
        && leaves(value)?.iter().any(|leaf| leaf.is_undef() || leaf.is_undef_symbol())
    {
        bail!(Unsupported, "'{name}' holds undef, which this Puppet takes for a word");
    }
    check_value(value, false)
}

fn check_value(value: &Value, is_in_hash: bool) -> Result<()> {
    let is_odd = match value {
        Value::Array(items) => {
            return with_stack(|| items.iter().try_for_each(|item| check_value(item, is_in_hash)));
        }
        Value::Hash(entries) => {
            with_stack(|| entries.values().try_for_each(|item| check_value(item, true)))?;
            entries.contains_key("__ptype")
        }
        Value::Type(ty) => is_in_hash && reference_parts(ty).is_some(),
        _ => false,
    };
    if is_odd {
        bail!(Unsupported, "this Puppet has a form of its own for {} here", value.excerpt());
    }
    Ok(())
}

/// An overflow is bunraku's own where the dialect's numbers have no bounds.
pub(crate) fn beyond_our_numbers(mut error: Diagnostic) -> Diagnostic {
    if error.code == DiagnosticCode::Overflow {
        error.code = DiagnosticCode::Unsupported;
    }
    error
}
