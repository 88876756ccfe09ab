//! The files in `.resource_types/`, which `puppet generate types` writes.
//!
//! Each is one call: `Puppet::Resource::ResourceType3.new(name, properties, parameters,
//! title_patterns, isomorphic, capability)`, where an attribute is
//! `Puppet::Resource::Param(type, name, is_namevar)`.

use std::sync::Arc;

use bunraku_model::{Name, Result, Source, Span, error};
use bunraku_primitives::regex::{Flags, Regex};
use bunraku_syntax::tree::{Expr, ExprKind, Tree};

use super::{ResourceType, TitlePattern, Titles};

pub(crate) fn read(source: &Arc<Source>, tree: &Tree) -> Result<ResourceType> {
    let call = if let [call] = &tree.body.statements[..] { Some(call) } else { None };
    call.and_then(resource_type).ok_or_else(|| {
        error!(BadResourceType, "this is not a resource type as `puppet generate types` writes it")
            .label(source.place(Span::default()), "the file")
    })
}

fn resource_type(call: &Expr) -> Option<ResourceType> {
    let arguments = arguments(call)?;
    let (mut parameters, mut namevars) = (Vec::new(), Vec::new());
    for list in arguments.iter().skip(1).take(2) {
        for attribute in items(list)? {
            let [_, name, rest @ ..] = self::arguments(attribute)? else { return None };
            parameters.push(word(name)?);
            if rest.first().is_some_and(|flag| flag.kind == ExprKind::Boolean(true)) {
                namevars.push(word(name)?);
            }
        }
    }
    namevars.sort_unstable();
    let titles = match arguments.get(3).map(|patterns| &patterns.kind) {
        Some(ExprKind::Hash(entries)) if !namevars.is_empty() => Titles::Patterns(
            entries.iter().map(|entry| pattern(&entry.key, &entry.value)).collect::<Option<_>>()?,
        ),
        _ => Titles::Whole,
    };
    let isomorphic = arguments.get(4).is_none_or(|flag| flag.kind != ExprKind::Boolean(false));
    Some(ResourceType {
        parameters: parameters.into_iter().collect(),
        namevars,
        titles,
        isomorphic,
        is_capability: false,
    })
}

fn pattern(regex: &Expr, attributes: &Expr) -> Option<TitlePattern> {
    let ExprKind::Regex(source) = &regex.kind else { return None };
    let attributes = items(attributes)?.iter().map(word).collect::<Option<Vec<_>>>()?;
    Some(TitlePattern::plain(Regex::lazy(source.clone(), Flags::NONE), attributes))
}

fn arguments(call: &Expr) -> Option<&[Expr]> {
    match &call.kind {
        ExprKind::Call(call) => Some(&call.arguments),
        ExprKind::MethodCall(call) => Some(&call.arguments),
        _ => None,
    }
}

fn items(array: &Expr) -> Option<&[Expr]> {
    if let ExprKind::Array(items) = &array.kind { Some(items) } else { None }
}

fn word(string: &Expr) -> Option<Name> {
    if let ExprKind::String(text) = &string.kind { Some(Name::new(text)) } else { None }
}
