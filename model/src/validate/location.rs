//! Whether a file of a module holds what the autoloader expects there.

use std::sync::Arc;

use bunraku_syntax::Feature;
use bunraku_syntax::tree::{Expr, ExprKind as K, Tree};

use super::names::{describe, place_of};
use crate::{Diagnostic, Dialect, Source, error};

/// The name that a file of `module` stands for, such as `apache::mod::ssl` for the `path`
/// `manifests/mod/ssl.pp`. A path outside the folders that hold Puppet code has none.
pub fn namespace_of_file(module: &str, path: &str) -> Option<String> {
    let (folder, rest) = path.strip_suffix(".pp")?.split_once('/')?;
    let name = match rest {
        "init" => module.to_owned(),
        _ => format!("{module}::{}", rest.replace('/', "::")),
    };
    matches!(folder, "manifests" | "functions" | "types" | "plans").then(|| name.to_lowercase())
}

/// Checks a file of a module, which stands for the name `namespace`: it may hold only
/// definitions, and their names must start with that name. Each fault is an error.
pub fn check_location(
    tree: &Tree,
    source: &Arc<Source>,
    namespace: &str,
    dialect: Dialect,
) -> Vec<Diagnostic> {
    let fault = |statement: &Expr| {
        let error = match &statement.kind {
            K::TypeAlias(_) | K::TypeMapping(_) | K::TypeDefinition(_) => return None,
            K::Class(it) | K::Define(it) | K::Function(it) | K::Plan(it) => {
                let name = &it.name.text;
                if name
                    .get(..namespace.len())
                    .is_some_and(|start| start.eq_ignore_ascii_case(namespace))
                {
                    return None;
                }
                let folder = match statement.kind {
                    K::Function(_) => "functions",
                    K::Plan(_) => "plans",
                    _ => "manifests",
                };
                let (module, rest) = name.split_once("::").unwrap_or((name, "init"));
                let path = format!("{module}/{folder}/{}.pp", rest.replace("::", "/"));
                error!(
                    DefinitionLocation,
                    "'{name}' cannot be defined in the file for '{namespace}'"
                )
                .hint(format!("rename it, or move it to {path}"))
            }
            _ => error!(
                DefinitionLocation,
                "in a module, {} cannot stand outside a definition",
                describe(statement)
            )
            .hint("move it into a class, or into the main manifest"),
        };
        Some(error.at(source.place(place_of(statement, source))))
    };
    let statements = tree.body.statements.iter().filter(|_| dialect.has(Feature::LateChecks));
    statements.filter_map(fault).collect()
}
