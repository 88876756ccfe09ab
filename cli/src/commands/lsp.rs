//! `bunraku lsp`.

use std::sync::Arc;

use bunraku_lsp::{Settings, serve_stdio};

use super::prelude::*;

/// Serves an editor over the Language Server Protocol, on standard input and output
#[derive(Args)]
pub struct LspArgs {
    #[command(flatten)]
    project: ProjectArgs,
    /// Some editors pass this to every server
    #[arg(long, hide = true)]
    stdio: bool,
}

pub fn run(context: &Context, args: &LspArgs) -> Result<Status> {
    let (node, matches) = (args.project.node.clone(), context.matches.clone());
    let mut settings = Settings::default();
    (settings.project, settings.node) = (args.project.options(context.common), node.node.clone());
    if [&node.facts, &settings.project.manifest].iter().any(|it| it.as_deref() == Some("-")) {
        bail!(BadArgument, "standard input is the editor's, so `-` cannot stand for a file");
    }
    settings.nodes = Arc::new(move |project| node.options(project, &matches));
    serve_stdio(settings).map(|()| Status::Success)
}
