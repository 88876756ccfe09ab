//! The flat facts that agents no longer send.

mod erb;

use bunraku_eval::host::path;
use bunraku_model::legacy_facts::{self, LegacyFact};
use bunraku_model::value::quote;
use rustc_hash::FxHashSet;

use crate::FileKind;
use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "legacy_facts",
    about: "Since Puppet 8, agents send no flat facts such as `osfamily`. This finds them in \
        manifests, EPP, ERB, `hiera.yaml` and Hiera data. A fix needs a structured fact with \
        the same value, and no variable, custom fact or stored node in the repository that \
        gives the old name another. Where the way to the fact may be absent on some \
        machines, the fix uses `dig`.",
    bad: "notice($::osfamily, $facts['zonename'])\n",
    good: "notice($facts['os']['family'], $facts.dig('solaris_zones', 'current'))\n",
    foretells: &[DiagnosticCode::LegacyFact],
    fixes: Fixes::KeepMeaning,
    reads: Reads::Everything,
    check,
    ..Rule::WARNING
};

/// The hashes of facts that every agent sends, so that indexing them cannot fail.
const ALWAYS_THERE: [&str; 8] = [
    "identity",
    "memory.system",
    "networking",
    "os",
    "os.release",
    "processors",
    "ruby",
    "system_uptime",
];

/// How code names a fact.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    /// As a key of the facts, or as a variable of the top scope.
    Global,
    /// As a variable that a class may set too.
    Bare,
}

/// Something that reads a fact, if its name is a fact's.
struct Read<'a> {
    name: &'a str,
    span: Span,
    form: Form,
    /// Whether other code could stand in its place.
    is_replaceable: bool,
}

fn check(file: &File, report: &mut Report) {
    let reads = match file.kind {
        FileKind::Puppet(_) => in_puppet(file),
        FileKind::Erb => erb::reads(file),
        _ => in_hiera(file),
    };
    for read in reads {
        let Some(fact) = legacy_facts::find(read.name) else { continue };
        if read.form == Form::Bare && (!fact.is_certain || is_set_by_module(file, read.name)) {
            continue;
        }
        let finding = report.add(read.span, format!("'{}' is a legacy fact", read.name));
        let edit = replacement(file, read.span, &fact);
        if let Some(code) = edit.as_ref().map(|it| it.text.clone()).or(fact.replacement()) {
            finding.hint(format!("write `{code}`"));
        }
        let is_own = || {
            file.own_names.around(file.path, |own| {
                own.global.contains(read.name)
                    || read.form == Form::Bare && own.local.contains(read.name)
            })
        };
        finding.fix(
            edit.filter(|_| {
                file.wants_fixes && read.is_replaceable && fact.is_certain && !is_own()
            }),
        );
    }
}

/// Whether the module of a template has a variable of this name, which the template then sees.
fn is_set_by_module(file: &File, name: &str) -> bool {
    let module =
        file.path.rsplit_once("/templates/").map(|(module, _)| path::join(module, "manifests"));
    module.is_some_and(|folder| file.own_names.below(&folder, |own| own.local.contains(name)))
}

fn replacement(file: &File, span: Span, fact: &LegacyFact) -> Option<Edit> {
    let keys = fact.path.as_ref()?;
    let quoted: Vec<_> = keys.iter().map(|key| quote(key).to_string()).collect();
    let code = match ALWAYS_THERE.contains(&&*keys[..keys.len() - 1].join(".")) {
        true => format!("facts[{}]", quoted.join("][")),
        false => format!("facts.dig({})", quoted.join(", ")),
    };
    Some(match file.kind {
        FileKind::Puppet(_) => replace_variable(file, span, &code)?,
        FileKind::Erb => Edit::new(span, format!("@{code}")),
        _ => Edit::new(span, format!("facts.{}", keys.join("."))),
    })
}

fn in_puppet<'a>(file: &File<'a>) -> Vec<Read<'a>> {
    // A template that lists its parameters gets no other variables but those of the top scope.
    let own = file.tree.and_then(|tree| tree.parameters.as_ref()).map(|parameters| {
        let all = parameters.iter().chain(file.lambdas.iter().flat_map(|it| &it.parameters));
        all.map(|it| it.name.text.as_str()).chain(assigned(file)).collect::<FxHashSet<_>>()
    });
    let read = |expr: &'a Expr| {
        let (name, form) = match &expr.kind {
            ExprKind::Variable(name) => match name.strip_prefix("::") {
                Some(name) => (name, Form::Global),
                None if !own.as_ref()?.contains(name.as_str()) => (name.as_str(), Form::Bare),
                None => return None,
            },
            ExprKind::Access(access) => match (&access.target.kind, &access.keys[..]) {
                (ExprKind::Variable(name), [key]) if name.trim_start_matches("::") == "facts" => {
                    (literal_text(key)?, Form::Global)
                }
                _ => return None,
            },
            _ => return None,
        };
        Some(Read { name, span: expr.span, form, is_replaceable: true })
    };
    file.exprs.iter().filter_map(|expr| read(expr)).filter(|it| !it.name.contains(':')).collect()
}

fn in_hiera<'a>(file: &File<'a>) -> Vec<Read<'a>> {
    // Some modules read files of the old form themselves, and fill in bare names in their own way.
    let version = || file.data.as_ref()?.as_ref().ok()?.as_hash()?.get("version");
    let is_surely_hieras = file.kind.is_data() || version().is_some();
    let reads =
        bunraku_hiera::interpolated_variables(file.text).into_iter().map(|(path, bytes)| {
            let name = path.trim_start_matches("::");
            let name = name.strip_prefix("facts.").unwrap_or(name);
            let form = if name == path { Form::Bare } else { Form::Global };
            let span = Span::new(bytes.start as u32, bytes.end as u32);
            Read { name, span, form, is_replaceable: is_surely_hieras || form == Form::Global }
        });
    reads.filter(|read| !read.name.contains(['.', ':'])).collect()
}
