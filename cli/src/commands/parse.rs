//! `bunraku parse`.

use std::sync::Arc;

use bunraku_model::lower::{lower, lower_template};
use bunraku_model::validate::{self, SourceKind};
use bunraku_model::{Result, bail};
use bunraku_syntax::pn;

use super::Context;
use super::check::FileKind;
use crate::args::{ParseArgs, Stage, TreeFormat};
use crate::site::Config;
use crate::{Status, files};

pub fn run(context: &Context, args: &ParseArgs) -> Result<Status> {
    let config = Config::load(&context.common, &files::absolute(&args.file))?;
    let dialect = config.dialect(&context.common)?;
    let source = files::read_source(&args.file, args.stdin_name.as_deref())?;
    let name = source.path().map_or("", |path| path);
    let FileKind::Puppet(kind) = FileKind::of_given(name) else {
        bail!(BadArgument, "'{name}' is neither a manifest nor an EPP template");
    };
    let checked = validate::check(&source, kind, dialect);
    context.reporter.emit_all(&checked.diagnostics);
    let status = Status::failed_if(checked.error().is_some());
    let text = match (args.stage, args.format) {
        // Tokens are of most use when they do not parse.
        (Some(Stage::Tokens), _) => {
            let options = bunraku_lexer::Options { dialect, kind, trivia: false };
            bunraku_lexer::lex(source.text(), options).dump(source.text())
        }
        _ if status == Status::Failure => return Ok(status),
        (Some(Stage::Tree), _) => pn::to_pretty_pn(&checked.tree),
        (Some(Stage::Model), _) if kind == SourceKind::Template => {
            lower_template(&source, &checked.tree, dialect).to_string()
        }
        (Some(Stage::Model), _) => {
            lower(&source, &Arc::new(checked.tree), None, dialect).to_string()
        }
        (None, TreeFormat::Pn) => pn::to_pn(&checked.tree),
        (None, TreeFormat::Json) => pn::to_json(&checked.tree),
    };
    files::print(format!("{}\n", text.trim_end_matches('\n'))).map(|()| status)
}
