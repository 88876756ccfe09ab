//! Facts as variables of the top scope.

use bunraku_model::legacy_facts;
use rustc_hash::FxHashMap;

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "top_scope_facts",
    about: "A fact is read from `$facts`, which shows what it is. `--top-scope-variables` names \
        the variables that are no facts. Only Facter's own facts are fixed, since any other \
        name may be a variable of the main manifest or of a node classifier.",
    bad: "notice($::os['family'])\n",
    good: "notice($facts['os']['family'])\n",
    fixes: Fixes::KeepMeaning,
    check,
    ..Rule::WARNING
};

fn check(file: &File, report: &mut Report) {
    let mut excused = FxHashMap::default();
    for token in file.tokens.of_kind(Variable) {
        let Some(name) = token.variable_name().strip_prefix("::").filter(|it| !it.contains("::"))
        else {
            continue;
        };
        // As in puppet-lint, the start of a name is enough to excuse it.
        let is_excused = |start: &str| {
            matches!(start, "facts" | "trusted")
                || file.settings.top_scope_variables.iter().any(|it| it == start)
                || legacy_facts::find(start).is_some_and(|it| it.path.is_some() && it.is_certain)
        };
        let mut starts = (1..=name.len()).filter_map(|length| name.get(..length));
        if !*excused.entry(name).or_insert_with(|| starts.any(is_excused)) {
            let is_fact = file.wants_fixes
                && FACTERS_OWN.split(' ').any(|it| it == name)
                && !file.own_names.around(file.path, |own| own.global.contains(name));
            let span = token.span();
            let end = span.start + (token.text().find("::").unwrap_or(0) + 2 + name.len()) as u32;
            let code = format!("facts['{name}']");
            report
                .add(span, format!("if '{name}' is a fact, write `${code}`"))
                .fix(replace_variable(file, Span::new(span.start, end), &code).filter(|_| is_fact));
        }
    }
}

const FACTERS_OWN: &str = "\
    aio_agent_version augeas cloud disks dmi ec2_metadata facterversion filesystems fips_enabled \
    gce hypervisors is_virtual kernel kernelmajversion kernelrelease kernelversion load_averages \
    memory mountpoints os partitions processors puppetversion ruby ssh system_uptime timezone \
    virtual";
