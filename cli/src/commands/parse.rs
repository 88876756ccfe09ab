//! `bunraku parse`.

use bunraku_check::Stage;
use bunraku_model::Level;

use super::prelude::*;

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
    stage: Option<StageName>,
}

#[derive(Clone, Copy, ValueEnum)]
enum TreeFormat {
    Pn,
    Json,
}

#[derive(Clone, Copy, ValueEnum)]
enum StageName {
    Tokens,
    Tree,
    Model,
}

pub fn run(context: &Context, args: &ParseArgs) -> Result<Status> {
    let dialect = context.common.dialect_at(&args.file)?;
    let source = files::read_source(&args.file, args.stdin_name.as_deref())?;
    let stage = match (args.stage, args.format) {
        (Some(StageName::Tokens), _) => Stage::Tokens,
        (Some(StageName::Tree), _) => Stage::PrettyPn,
        (Some(StageName::Model), _) => Stage::Model,
        (None, TreeFormat::Pn) => Stage::Pn,
        (None, TreeFormat::Json) => Stage::Json,
    };
    let shown = stage.show(&source, dialect);
    let status = Status::failed_if(shown.messages.iter().any(|it| it.level == Level::Error));
    let Some(text) = context.reporter.conclude(shown)? else { return Ok(status) };
    output::print(format!("{}\n", text.trim_end_matches('\n'))).map(|()| status)
}
