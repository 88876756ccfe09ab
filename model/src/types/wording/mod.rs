//! Puppet's own words for values and calls that do not fit, which Ruby code and specs match.
//!
//! People get those of [`Mismatch`](super::Mismatch).

mod faults;
mod sentences;

use self::faults::{Fault, Problem, Step, find, merge};
use super::{Bounds, Type};
use crate::Value;

/// Each thing that keeps `actual` from being an `expected`, with a space and `subject` before it.
pub fn faults(subject: &str, expected: &Type, actual: &Type) -> Vec<String> {
    find(expected, actual, &[Step::Part(subject.to_owned())]).iter().map(Fault::to_string).collect()
}

/// All of [`faults`] as one message.
pub fn mismatch(subject: &str, expected: &Type, actual: &Type) -> String {
    match &faults(subject, expected, actual)[..] {
        [only] => only.trim().to_owned(),
        several => several.join("\n "),
    }
}

/// The message for the `faults` in the parameters of a class, defined type or template.
pub fn parameters(subject: &str, faults: &[String]) -> String {
    let gap = if faults.len() > 1 { "\n " } else { "" };
    format!("{subject}:{gap}{}", faults.join("\n "))
}

/// One way to call a function.
pub struct Signature<'a> {
    /// The name and type of each parameter. The last takes any further arguments.
    pub parameters: Vec<(&'a str, Type)>,
    /// The least and the most arguments, with `usize::MAX` for no limit.
    pub arity: (usize, usize),
    /// The type of the block, and whether it is required.
    pub block: Option<(Type, bool)>,
}

impl Signature<'_> {
    fn argument_faults(&self, arguments: &[Value], step: &Step) -> Vec<Fault> {
        let (least, most) = self.arity;
        if !(least..=most).contains(&arguments.len()) {
            let max = if most == usize::MAX { i128::MAX } else { most as i128 };
            let problem = Problem::Count(Bounds { min: least as i128, max }, arguments.len());
            return vec![Fault { path: vec![step.clone()], problem }];
        }
        let parameters = self.parameters.iter().chain(self.parameters.last().into_iter().cycle());
        let misfit = parameters.zip(arguments).find(|((_, ty), value)| !ty.is_instance(value));
        misfit.map_or_else(Vec::new, |((name, ty), value)| {
            let path = [step.clone(), Step::Part(format!("parameter '{name}'"))];
            find(ty, &Type::detailed(value), &path)
        })
    }

    fn block_faults(&self, has_block: bool, step: &Step) -> Vec<Fault> {
        let problem = match &self.block {
            None if has_block => Problem::Block("does not expect a block"),
            Some((_, true)) if !has_block => Problem::Block("expects a block"),
            _ => return Vec::new(),
        };
        vec![Fault { path: vec![step.clone()], problem }]
    }

    fn spelling(&self) -> String {
        let (least, most) = self.arity;
        let parameters = self.parameters.iter().enumerate().map(|(index, (name, ty))| {
            match most == usize::MAX && index + 1 == self.parameters.len() {
                true => format!("{} {name}{}", ty.brief(), if index < least { "+" } else { "*" }),
                false if index < least => format!("{} {name}", ty.brief()),
                false => format!("{} {name}?", sentences::without_optional(ty).brief()),
            }
        });
        let block = self.block.iter().map(|(ty, is_required)| {
            format!("{} block{}", ty.brief(), if *is_required { "" } else { "?" })
        });
        parameters.chain(block).collect::<Vec<_>>().join(", ")
    }
}

/// The message for a call of the function `name` that fits none of its signatures.
pub fn call(name: &str, signatures: &[Signature], arguments: &[Value], has_block: bool) -> String {
    let each = |faults: &dyn Fn(&Signature, &Step) -> Vec<Fault>| -> Vec<Vec<Fault>> {
        let numbered = signatures.iter().enumerate();
        numbered.map(|(index, signature)| faults(signature, &Step::Choice(index))).collect()
    };
    let mut all = each(&|signature, step| signature.argument_faults(arguments, step));
    if all.iter().any(Vec::is_empty) {
        let blocks = each(&|signature, step| signature.block_faults(has_block, step));
        let decides = blocks.iter().all(|faults| !faults.is_empty());
        for (own, block) in all.iter_mut().zip(blocks).filter(|(own, _)| decides || own.is_empty())
        {
            *own = block;
        }
    }
    if let [only] = &merge(&all, 0)[..] {
        return format!("'{name}'{only}");
    }
    let rejections = |faults: &[Fault], indent: &str| -> String {
        faults.iter().map(|fault| format!("\n{indent}rejected:{}", fault.without_step(0))).collect()
    };
    if let [only] = signatures {
        return format!("'{name}' expects ({}){}", only.spelling(), rejections(&all[0], "  "));
    }
    let listed = signatures.iter().zip(&all).map(|(signature, faults)| {
        format!("\n  ({}){}", signature.spelling(), rejections(faults, "    "))
    });
    format!(
        "The function '{name}' was called with arguments it does not accept. It expects one of:{}",
        listed.collect::<String>()
    )
}
