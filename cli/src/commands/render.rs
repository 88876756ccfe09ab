//! `bunraku render`.

use std::path::Path;

use bunraku_project::values::{from_flag, to_text};

use super::prelude::*;

/// Renders an EPP or ERB template
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku render motd.epp --value owner=ops
  bunraku render ntp/ntp.conf.erb --values values.yaml --facts facts/web1.json")]
pub struct RenderArgs {
    /// An .epp or .erb file, or MODULE/FILE as epp() and template() take it
    template: String,
    /// Set a parameter of an EPP template, or a variable of an ERB one
    #[arg(long, value_name = "NAME=VALUE", value_parser = crate::args::pair::<String>)]
    value: Vec<(String, String)>,
    /// Several values: a YAML or JSON file, or a hash such as "{ port => 80 }"
    #[arg(long, value_name = "FILE|HASH")]
    values: Option<String>,
    #[command(flatten)]
    project: ProjectArgs,
}

pub fn run(context: &Context, args: &RenderArgs) -> Result<Status> {
    let file = Path::new(&args.template).is_file().then(|| files::absolute(&args.template));
    let workspace = args.project.open_with(context, |all| all.readable.extend(file.clone()))?;
    let given = workspace.values(args.values.as_deref().unwrap_or("{}"), &context.workers);
    let mut values = context.reporter.conclude(given)?;
    values.extend(args.value.iter().map(|(name, text)| (name.into(), from_flag(text, None))));
    let template = file.as_deref().unwrap_or(&args.template);
    let text = context.reporter.conclude(
        workspace
            .ask(&context.workers, |within, node| within.render(node, template, values.clone())),
    )?;
    let printed =
        text.as_bytes().map_or_else(|| output::print(to_text(&text) + "\n"), output::print);
    printed.map(|()| Status::Success)
}
