//! A node for each node definition, for a repository that has no list of its nodes.

use std::sync::Arc;

use bunraku_eval::Environment;
use bunraku_eval::node::Node;
use bunraku_model::program::Definition;
use bunraku_model::{Diagnostic, DiagnosticCode, Level, Result, warning};
use rustc_hash::FxHashSet;

use super::samples::Sampler;
use super::{Nodes, Stored};
use crate::Environments;
use crate::facts::Facts;
use crate::messages::count;

/// The domain of the names, unless the base facts have one.
const DOMAIN: &str = "example.com";

/// When each node definition of the main manifest gives a node, with the base facts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum DefinedNodes {
    /// Never.
    #[default]
    Never,
    /// If no node is named, listed or stored.
    IfNoOthers,
    /// Besides any others.
    Always,
}

impl Nodes {
    /// Whether [`Nodes::add_defined`] will look for nodes.
    pub(crate) fn wants_defined(&self) -> bool {
        match self.defined {
            DefinedNodes::IfNoOthers if self.wanted.is_none() && self.listed.is_empty() => {
                // A lone file from the flag is a node if it has a name. That of bunraku.toml is a base.
                let is_base = |base: Facts| !self.has_facts_flag || base.name.is_none();
                self.facts_path.is_none() || self.base_facts().is_some_and(is_base)
            }
            wish => wish == DefinedNodes::Always,
        }
    }

    fn base_facts(&self) -> Option<Facts> {
        let [only @ Stored::Given(_)] = &self.stored[..] else { return None };
        <[Facts; 1]>::try_from(only.read().ok()?).ok().map(|[facts]| facts)
    }

    /// Adds the [nodes that the options want](DefinedNodes) for the definitions in these bodies of
    /// code. One whose manifest cannot be read is an error only if all are so.
    pub fn add_defined(&mut self, sides: &[&Environments]) -> Result<()> {
        if !self.wants_defined() {
            return Ok(());
        }
        let own_name = self.base_facts().and_then(|facts| facts.name);
        let domain =
            own_name.as_deref().and_then(|name| name.split_once('.')).map_or(DOMAIN, |it| it.1);
        let named = sides.iter().map(|side| names(&*side.of(&Node::default())?, domain));
        let named: Vec<_> = named.collect();
        if let (Some(Err(error)), true) = (named.first(), named.iter().all(Result::is_err)) {
            return Err(error.clone());
        }
        let (names, warnings): (Vec<_>, Vec<_>) = named.into_iter().flatten().unzip();
        let (names, before) = (names.concat(), self.listed.len());
        // The base facts' own node is as good a node for `default` as any.
        let is_default = |name: &String| name.starts_with("default.");
        if own_name.is_some()
            && self.defined == DefinedNodes::IfNoOthers
            && names.iter().all(is_default)
        {
            return Ok(());
        }
        self.warnings.extend(warnings.into_iter().last().unwrap_or_default());
        for name in names {
            self.listed.entry(name).or_default();
        }
        if let added @ 1.. = self.listed.len() - before {
            let text = format!("{} made from the node definitions", count(added, "node"));
            let notice = Diagnostic::new(Level::Notice, DiagnosticCode::NoNode, text);
            self.warnings
                .push(notice.hint("`--facts DIR` gives the real ones, if you have their facts"));
            self.includes_listed = true;
            self.stores_configs = self.stored_configs_setting.unwrap_or(true);
        }
        Ok(())
    }
}

/// For each definition a name that Puppet gives to it and to no other, or else a warning.
fn names(environment: &Environment, domain: &str) -> Result<(Vec<String>, Vec<Diagnostic>)> {
    let all: Vec<_> = environment.node_definitions()?.collect();
    let literal: FxHashSet<_> =
        all.iter().filter(|it| it.pattern.is_none()).map(|it| &*it.name).collect();
    let patterns: Vec<_> =
        all.iter().filter_map(|it| Some((&it.code, it.pattern.as_ref()?))).collect();
    let first_match =
        |name: &str| patterns.iter().find(|(_, it)| it.is_match(name).unwrap_or(false));
    let mut sampler = Sampler::default();
    let mut name_for = |definition: &&Definition| {
        let samples = match &definition.pattern {
            Some(pattern) => sampler.samples(pattern.source()),
            None if *definition.name == *"default" => {
                ["default", "other", "unknown"].map(String::from).into()
            }
            None => return Some(definition.name.to_string()),
        };
        let fits = |name: &String| {
            let is_own = match (&definition.pattern, first_match(name)) {
                (Some(_), Some((code, _))) => Arc::ptr_eq(code, &definition.code),
                (pattern, found) => pattern.is_none() && found.is_none(),
            };
            is_own && !name.is_empty() && !literal.contains(&**name)
        };
        samples.iter().flat_map(|sample| completions(sample, domain)).find(fits)
    };
    let (mut names, mut warnings) = (Vec::new(), Vec::new());
    for definition in all.chunk_by(|a, b| Arc::ptr_eq(&a.code, &b.code)) {
        match definition.iter().find_map(&mut name_for) {
            Some(name) => names.push(name),
            None => warnings.push(
                warning!(NoNode, "no name was found that gets this node definition")
                    .at(definition[0].place.clone())
                    .hint("earlier ones may take all that it matches; if not, list a node in bunraku.toml"),
            ),
        }
    }
    Ok((names, warnings))
}

/// The whole names that a text may be the start or the end of, the likeliest first.
fn completions(sample: &str, domain: &str) -> Vec<String> {
    let name = match sample.starts_with(['.', '-', '_']) || sample.is_empty() {
        true => format!("node{sample}"),
        false => sample.to_owned(),
    };
    match (name.matches('.').count(), name.chars().last()) {
        (0, Some('-' | '_')) => vec![format!("{name}1.{domain}"), name],
        (0, _) => vec![format!("{name}.{domain}"), name],
        // In `web1.ams.`, the start of the domain has been said.
        (dots, Some('.')) => vec![name + domain.splitn(dots, '.').last().unwrap_or(domain)],
        _ => vec![name],
    }
}
