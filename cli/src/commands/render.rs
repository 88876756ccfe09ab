//! `bunraku render`.

use std::path::Path;

use bunraku_eval::node::read_value;
use bunraku_model::value::Map;
use bunraku_model::{Result, Source, bail};
use bunraku_project::files;
use bunraku_project::values::{from_flag, to_text};
use clap::Args;

use super::Context;
use crate::args::{ProjectArgs, pair};
use crate::{Status, output};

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
    #[arg(long, value_name = "NAME=VALUE", value_parser = pair::<String>)]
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
    let given = match args.values.as_deref() {
        Some(hash) if hash.starts_with('{') && hash.contains("=>") => {
            context.reporter.conclude(workspace.ask(&context.workers, |within, node| {
                within.evaluate(node, &format!("({hash})"))
            }))?
        }
        Some(hash) if hash.starts_with('{') => read_value(&Source::inline(hash))?,
        Some(file) => {
            workspace.project.bounds.check(file)?;
            read_value(&files::read_source(file, None)?)?
        }
        None => Map::default().into(),
    };
    let Some(mut values) = given.as_hash().cloned() else {
        bail!(BadArgument, "expected a hash for `--values`, got {}", given.type_name());
    };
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
