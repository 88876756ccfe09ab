//! `bunraku parse`.

use std::sync::Arc;

use bunraku_check::FileKind;
use bunraku_model::lower::{lower, lower_template};
use bunraku_model::validate::{self, SourceKind};
use bunraku_model::{Result, bail};
use bunraku_project::files;
use bunraku_syntax::pn;
use clap::{Args, ValueEnum};

use super::Context;
use crate::{Status, output};

/// Prints the syntax tree of a manifest or EPP template, or another stage of reading it
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku parse manifests/site.pp
  echo 'notice(1 + 2)' | bunraku parse --format json -")]
pub struct ParseArgs {
    /// A manifest, a template whose name ends in .epp, or `-` for standard input
    file: String,
    /// The name of standard input in messages; its ending tells the kind of file
    #[arg(long, value_name = "NAME")]
    stdin_name: Option<String>,
    /// The form of the tree, as in `puppet parser dump`
    #[arg(long, default_value = "pn", conflicts_with = "stage")]
    format: TreeFormat,
    /// Show what one stage of the compiler makes of the file
    #[arg(long)]
    stage: Option<Stage>,
}

#[derive(Clone, Copy, ValueEnum)]
enum TreeFormat {
    Pn,
    Json,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Stage {
    Tokens,
    Tree,
    Model,
}

pub fn run(context: &Context, args: &ParseArgs) -> Result<Status> {
    let dialect = context.common.dialect_at(&args.file)?;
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
    output::print(format!("{}\n", text.trim_end_matches('\n'))).map(|()| status)
}
