//! `bunraku eval`, `render` and `lookup`: questions about one node.

use std::path::Path;
use std::sync::Arc;

use bunraku_eval::lookup::{Answer, Query};
use bunraku_eval::node::{Node, read_value};
use bunraku_eval::{Environment, Outcome};
use bunraku_model::value::Map;
use bunraku_model::{Result, Source, Value, bail};

use super::{Context, explain};
use crate::args::{EvalArgs, LookupArgs, NodeArgs, RenderArgs, SiteArgs, ValueFormat};
use crate::nodes::Nodes;
use crate::nodes::overrides::from_flag;
use crate::site::{Environments, Site};
use crate::values::{to_json, to_text};
use crate::{Status, files};

/// The name of a node that nothing names.
const DEFAULT_NODE: &str = "localhost";

/// A classified node in its environment.
struct Subject<'a> {
    context: &'a Context<'a>,
    environments: Environments,
    environment: Arc<Environment>,
    node: Node,
}

impl<'a> Subject<'a> {
    /// `extra` is a file that code may read, wherever it is.
    fn new(
        context: &'a Context,
        site: &SiteArgs,
        node: &NodeArgs,
        extra: Option<&str>,
    ) -> Result<Self> {
        let site = Site::load(&context.common, site, &node.sources)?;
        let nodes = Nodes::new(&site, node, context.matches)?;
        let mut sandbox = site.sandbox(&site.options)?;
        if let Some(extra) = extra {
            sandbox.allow(extra);
        }
        let environments = Environments::new(sandbox, site.options, false);
        let mut node = nodes.one(Some(DEFAULT_NODE))?;
        let environment = environments.of(&node)?;
        context.reporter.emit_all(&nodes.classify(&mut node, &environment)?);
        Ok(Subject { context, environments, environment, node })
    }

    /// Puts a question, and shows the messages that come with the answer.
    fn ask<T>(&self, question: impl FnOnce(&Environment, &Node) -> Outcome<T>) -> Result<T> {
        self.environments.conclude(question(&self.environment, &self.node), self.context.reporter)
    }
}

pub fn eval(context: &Context, args: &EvalArgs) -> Result<Status> {
    let code = match &*args.expression {
        "-" => files::read_source("-", None)?.text().to_owned(),
        code => code.to_owned(),
    };
    let subject = Subject::new(context, &args.site, &args.node, None)?;
    print(&subject.ask(|environment, node| environment.evaluate(node, &code))?, args.format)
}

pub fn render(context: &Context, args: &RenderArgs) -> Result<Status> {
    let file = Path::new(&args.template).is_file().then(|| files::absolute(&args.template));
    let subject = Subject::new(context, &args.site, &args.node, file.as_deref())?;
    let given = match args.values.as_deref() {
        Some(hash) if hash.starts_with('{') && hash.contains("=>") => {
            subject.ask(|environment, node| environment.evaluate(node, &format!("({hash})")))?
        }
        Some(hash) if hash.starts_with('{') => read_value(&Source::inline(hash))?,
        Some(file) => read_value(&files::read_source(file, None)?)?,
        None => Map::default().into(),
    };
    let Some(mut values) = given.as_hash().cloned() else {
        bail!(BadArgument, "expected a hash for `--values`, got {}", given.type_name());
    };
    values.extend(args.value.iter().map(|(name, text)| (name.into(), from_flag(text, None))));
    let template = file.as_deref().unwrap_or(&args.template);
    let text = subject.ask(|environment, node| environment.render(node, template, values))?;
    let printed = text.as_bytes().map_or_else(|| files::print(to_text(&text) + "\n"), files::print);
    printed.map(|()| Status::Success)
}

pub fn lookup(context: &Context, args: &LookupArgs) -> Result<Status> {
    let query = Query { keys: args.keys.clone(), merge: merge(args)?, compile: args.compile };
    let subject = Subject::new(context, &args.site, &args.node, None)?;
    let Answer { value, explanations } =
        subject.ask(|environment, node| environment.lookup(node, &query))?;
    if args.explain {
        files::print(explain::render(&explanations))?;
    }
    let value = value.or_else(|missing| args.default.as_ref().map(Value::from).ok_or(missing))?;
    if args.explain { Ok(Status::Success) } else { print(&value, args.format) }
}

fn merge(args: &LookupArgs) -> Result<Value> {
    let options = [
        ("knockout_prefix", Value::from(args.knock_out_prefix.as_ref())),
        ("sort_merged_arrays", args.sort_merged_arrays.into()),
        ("merge_hash_arrays", args.merge_hash_arrays.into()),
    ];
    let options = options.into_iter().filter(|(_, value)| value.is_truthy());
    let mut options: Map = options.map(|(name, value)| (name.into(), value)).collect();
    match args.merge.as_deref() {
        strategy if options.is_empty() => Ok(strategy.into()),
        Some("deep") => {
            options.insert("strategy".into(), "deep".into());
            Ok(options.into())
        }
        _ => bail!(BadArgument, "the options of a deep merge need `--merge deep`"),
    }
}

fn print(value: &Value, format: ValueFormat) -> Result<Status> {
    let mut text = match (format, value.as_bytes()) {
        (ValueFormat::Json, _) => format!("{:#}", to_json(value)).into_bytes(),
        (ValueFormat::Text, Some(bytes)) => bytes.to_vec(),
        (ValueFormat::Text, None) => to_text(value).into_bytes(),
    };
    text.extend((!text.ends_with(b"\n")).then_some(b'\n'));
    files::print(text).map(|()| Status::Success)
}
