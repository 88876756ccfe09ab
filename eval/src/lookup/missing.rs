//! Going on past keys that the data lacks, so that one run can list them all.
//!
//! The run still fails, as Puppet would: a catalog made with invented values would mislead.

use bunraku_model::value::Map;
use bunraku_model::{Diagnostic, Level, Name, Result, Type, Value};

use super::Lookups;
use crate::frames::CodeSpan;

/// What stands in for a value of unknown type.
const PLAIN: &str = "placeholder";

/// A value that has a good chance of getting the code further.
fn invent(expected: Option<&Type>, merge: &Value) -> Option<Value> {
    let texts =
        [PLAIN, "/placeholder", "https://placeholder.example", "192.0.2.1"].map(Value::from);
    let (array, hash) = (Value::from(Vec::new()), Value::from(Map::default()));
    let for_merge = match merge.as_str() {
        Some("unique") => Some(array.clone()),
        Some("first") => None,
        _ => (!merge.is_undef()).then(|| hash.clone()),
    };
    let (secret, list) = (texts[0].clone().into_sensitive(), Value::from(texts[..1].to_vec()));
    let others = [secret, 1.into(), 1.0.into(), false.into(), array, list, hash, Value::Undef];
    let mut candidates = for_merge.into_iter().chain(texts).chain(others);
    candidates.find(|value| expected.is_none_or(|expected| expected.is_instance(value)))
}

impl Lookups {
    /// A stand-in for a value that was not found, if stand-ins are allowed and one fits.
    pub(super) fn go_on_without(
        &self,
        mut error: Diagnostic,
        expected: Option<&Type>,
        merge: &Value,
        site: Option<CodeSpan>,
    ) -> Result<Value> {
        let Some(value) = self.allows_stand_ins.then(|| invent(expected, merge)).flatten() else {
            return Err(error);
        };
        error.place = site.map(CodeSpan::place);
        let mut missing = self.missing.borrow_mut();
        if missing.iter().all(|earlier| earlier.message != error.message) {
            missing.push(error);
        }
        Ok(value)
    }

    /// A stand-in for a class parameter that has no value, if stand-ins are allowed and one fits.
    pub(crate) fn stand_in(
        &self,
        key: Name,
        expected: Option<&Type>,
        site: Option<CodeSpan>,
    ) -> Option<Value> {
        let error = self.allows_stand_ins.then(|| self.session().not_found(&[&key]))?;
        self.go_on_without(error, expected, &Value::Undef, site).ok()
    }

    /// Another stand-in for one that has reached a parameter whose type its lookup did not know.
    pub(crate) fn refit(&self, value: &Value, expected: Option<&Type>) -> Option<Value> {
        let is_stand_in = !self.missing.borrow().is_empty() && value.as_str() == Some(PLAIN);
        is_stand_in.then(|| invent(expected, &Value::Undef)).flatten()
    }

    /// Fails a run that went past missing keys, at the first. The others become warnings.
    pub(crate) fn report_missing_keys<T>(
        &self,
        result: Result<T>,
        messages: &mut Vec<Diagnostic>,
    ) -> Result<T> {
        let mut missing = self.missing.take().into_iter();
        let Some(mut first) = missing.next() else { return result };
        let mut last = result.err();
        if last.as_ref().is_some_and(|error| error.code != first.code) {
            first = first.hint("stand-ins took the run only so far, and more keys may be missing");
            last = last.map(|error| error.hint("a stand-in for a missing key may be the cause"));
        }
        for mut other in missing.chain(last) {
            other.level = Level::Warning;
            messages.push(other);
        }
        Err(first)
    }
}
