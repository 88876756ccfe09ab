//! Where a definition is kept.

use crate::lint::rules::prelude::*;

pub const RULE: Rule = Rule {
    name: "autoloader_layout",
    about: "`ntp::peer` is in `ntp/manifests/peer.pp`, and `ntp` in `ntp/manifests/init.pp`, or \
        Puppet will not find it. The module's folder may have any name under `--relative`, or \
        if its `metadata.json` has the right one. The example is `ntp/manifests/init.pp`.",
    bad: "class ntp::client {}\n",
    good: "class ntp {}\n",
    check,
    ..Rule::ERROR
};

fn check(file: &File, report: &mut Report) {
    // Standard input that has no name is in no file.
    for definition in file.definitions.iter().filter(|_| !file.path.ends_with("/-")) {
        let name = definition.name().trim_start_matches("::");
        let (module, rest) = name.split_once("::").unwrap_or((name, "init"));
        let inside = format!("/manifests/{}.pp", rest.replace("::", "/"));
        let is_module = |folder: &str| {
            file.settings.relative
                || folder.rsplit('/').next() == Some(module)
                || crate::layout::module_name(folder).is_some_and(|name| name == module)
        };
        if !file.path.strip_suffix(&inside).is_some_and(is_module) {
            report.add(
                definition.tree.name.span,
                format!("Puppet looks for '{name}' in {module}{inside}"),
            );
        }
    }
}
