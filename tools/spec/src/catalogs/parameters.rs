//! `with`, `without` and `only_with`: a resource's attributes against what a spec expects.

use bunraku_eval::harness;
use bunraku_primitives::name;
use bunraku_ruby::classes::REGEXP;
use bunraku_ruby::{Args, Vm};
use similar::TextDiff;

use super::Compiled;
use crate::{Raising, Ruby};

/// What a spec says of one attribute.
pub(crate) struct Expectation {
    pub(crate) name: String,
    pub(crate) value: Ruby,
    /// It is false for `without`.
    pub(crate) is_wanted: bool,
}

const SENSITIVE: &str = "RSpec::Puppet::Sensitive";

/// A unified diff from the expected text to the actual one.
pub(crate) fn text_diff(expected: &str, actual: &str) -> String {
    let diff = TextDiff::configure()
        .timeout(std::time::Duration::from_secs(1))
        .diff_lines(expected, actual);
    diff.unified_diff().to_string().trim_end().to_owned()
}

impl Compiled {
    /// How many attributes `only_with` counts. The namevar is one only if the spec names it.
    pub(crate) fn attribute_count(&self, resource: usize, expected: &[Expectation]) -> usize {
        let resource = &self.catalog.resources[resource];
        let namevar = self.namevar(resource).0;
        let is_named = expected.iter().any(|it| it.is_wanted && it.name == *namevar);
        resource.parameters.iter().filter(|(name, _)| *name != namevar).count()
            + usize::from(is_named)
    }

    /// An attribute as a spec sees it, where `all` is everything that it expects of the resource.
    pub(crate) fn actual(
        &self,
        vm: &mut Vm<'_>,
        resource: usize,
        name: &str,
        all: &[Expectation],
    ) -> Raising {
        let resource = &self.catalog.resources[resource];
        let is_hidden = !all.iter().any(|it| it.is_wanted && it.name == name)
            && *self.namevar(resource).0 == *name;
        let Some(value) = self.attribute(resource, name).filter(|_| !is_hidden) else {
            return Ok(Ruby::Nil);
        };
        let value = harness::to_ruby(vm, &value)?;
        if !resource.sensitive_parameters.iter().any(|own| **own == *name) {
            return Ok(value);
        }
        let class = vm.constant_path(SENSITIVE).and_then(|class| vm.to_class(&class))?;
        vm.instantiate(class, Args::new(&[value]))
    }
}

impl Expectation {
    pub(crate) fn holds(&self, vm: &mut Vm<'_>, actual: &Ruby) -> Raising<bool> {
        match (&self.value, actual) {
            (Ruby::Nil, _) => Ok(actual.is_nil()),
            (Ruby::Array(_), Ruby::Array(_)) => self.compare(vm, &self.value, actual),
            (Ruby::Array(_), single) => self.compare(vm, &self.value, &vec![single.clone()].into()),
            _ => self.compare(vm, &self.value, actual),
        }
    }

    /// `without` turns each single comparison around, and not the result of all, as in rspec-puppet.
    fn compare(&self, vm: &mut Vm<'_>, expected: &Ruby, actual: &Ruby) -> Raising<bool> {
        let wanted = self.is_wanted;
        let pairs: Vec<_> = match (expected, actual) {
            (Ruby::Proc(test), _) => return Ok(test.call1(vm, actual)?.is_same(&wanted.into())),
            (_, Ruby::Nil) if !expected.is_nil() => return Ok(false),
            (Ruby::Hash(own), Ruby::Hash(other)) if wanted && own.len() == other.len() => own
                .iter()
                .map(|(key, item)| Ok((item, other.index(vm, &key)?)))
                .collect::<Raising<_>>()?,
            (Ruby::Array(own), Ruby::Array(other)) if wanted && own.len() == other.len() => {
                own.iter().zip(other.iter()).collect()
            }
            (Ruby::Hash(_) | Ruby::Array(_), _) => return Ok(false),
            _ if vm.is_a(expected, &REGEXP) => {
                let text = vm.to_s(actual)?.into();
                return Ok(vm.call(expected, name!("match?"), &[text])?.is_truthy() == wanted);
            }
            (Ruby::Object(_), _) if vm.class_name(expected) == SENSITIVE => {
                return vm.equal(expected, actual);
            }
            _ => return Ok((*vm.to_s(expected)?.bytes() == *vm.to_s(actual)?.bytes()) == wanted),
        };
        vm.nested(|vm| {
            pairs
                .iter()
                .try_fold(true, |so_far, (own, other)| Ok(so_far && self.compare(vm, own, other)?))
        })
    }

    /// What is wrong with `actual`, after the name of the attribute.
    pub(crate) fn explain(&self, vm: &mut Vm<'_>, actual: &Ruby) -> String {
        let text =
            |value: &Ruby| if let Ruby::Str(text) = value { Some(text.to_string()) } else { None };
        let lines = text(actual).filter(|text| text.trim_end().contains('\n'));
        let (expected, not) = (vm.show(&self.value), if self.is_wanted { "" } else { " not" });
        let verb = if vm.is_a(&self.value, &REGEXP) { "match" } else { "be" };
        match (text(&self.value), lines) {
            _ if self.value.is_nil() => format!("should not be set, but is {}", vm.show(actual)),
            _ if actual.is_nil() => format!("should{not} {verb} {expected}, but is not set"),
            (Some(own), Some(lines)) if self.is_wanted => {
                format!("differs (- expected, + actual):\n{}", text_diff(&own, &lines))
            }
            (_, Some(lines)) => format!(
                "should{not} {verb} {expected}, but is:\n| {}",
                lines.trim_end().replace('\n', "\n| ")
            ),
            _ => format!("should{not} {verb} {expected}, but is {}", vm.show(actual)),
        }
    }
}
