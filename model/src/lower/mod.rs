//! From a valid tree to the [program](crate::program) that the evaluator runs.

mod definitions;
mod expressions;
mod historic;
mod last_use;
mod mentions;
mod resources;

use std::sync::Arc;

use bunraku_syntax::tree::{self, Tree};

use crate::program::{Alias, Definition, Directive, Expr, Layout, Mention, Template, Unit};
use crate::{Dialect, Name, Semantics, Source};

/// Lowers a manifest that has passed validation. `module` is the module that holds it.
pub fn lower(
    source: &Arc<Source>,
    tree: &Arc<Tree>,
    module: Option<Name>,
    dialect: Dialect,
) -> Unit {
    let mut lowering = Lowering::new(source, module, dialect);
    let mut statements: Vec<Expr> = Vec::new();
    let mut aliases = Vec::new();
    for (index, statement) in tree.body.statements.iter().enumerate() {
        if let tree::ExprKind::TypeAlias(alias) = &statement.kind {
            let (name, place) = (canonical_name(&alias.name.text), source.place(alias.name.span));
            aliases.push(Arc::new(Alias { name, place, tree: Arc::clone(tree), statement: index }));
            continue;
        }
        let definitions_before = lowering.definitions.len();
        let lowered = lowering.expr(statement);
        if lowering.definitions.len() == definitions_before || lowered.constant().is_none() {
            statements.push(lowered);
        }
    }
    Unit {
        source: Arc::clone(source),
        statements: statements.into(),
        definitions: lowering.definitions,
        directives: lowering.directives,
        aliases,
        mentions: lowering.mentions,
    }
}

/// Lowers an EPP template that has passed validation.
pub fn lower_template(source: &Arc<Source>, tree: &Tree, dialect: Dialect) -> Template {
    let parameters = tree.parameters.as_deref();
    let code = Lowering::new(source, None, dialect).local_code(
        parameters.unwrap_or_default(),
        None,
        &tree.body,
    );
    Template { source: Arc::clone(source), code, declares_parameters: parameters.is_some() }
}

/// The name of a class, type or function as indexes have it: in lower case, with no leading `::`.
pub fn canonical_name(name: &str) -> Name {
    let name = name.strip_prefix("::").unwrap_or(name);
    if name.bytes().all(|byte| byte.is_ascii() && !byte.is_ascii_uppercase()) {
        return Name::new(name);
    }
    Name::new(&smol_str::StrExt::to_lowercase_smolstr(name))
}

struct Lowering<'a> {
    source: &'a Arc<Source>,
    module: Option<Name>,
    semantics: &'static Semantics,
    definitions: Vec<Arc<Definition>>,
    directives: Vec<Directive>,
    mentions: Vec<Mention>,
    /// The class that nested definitions are named after.
    namespace: &'static str,
    /// The variables of the class, defined type or node, unless the code runs in the top scope.
    scope: Option<Layout>,
    /// The variables of the enclosing lambdas, and of the function or template around them.
    frames: Vec<Layout>,
}

impl<'a> Lowering<'a> {
    fn new(source: &'a Arc<Source>, module: Option<Name>, dialect: Dialect) -> Lowering<'a> {
        Lowering {
            source,
            module,
            semantics: Semantics::of(dialect),
            definitions: Vec::new(),
            directives: Vec::new(),
            mentions: Vec::new(),
            namespace: "",
            scope: None,
            frames: Vec::new(),
        }
    }
}
