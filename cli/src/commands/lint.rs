//! `bunraku lint`.

use std::io::IsTerminal;

use bunraku_check::lint::{FLAGS, Linter, RULES, Settings};
use bunraku_project::config::ConfigChoice;
use bunraku_project::{ProjectOptions, messages};
use clap::{Arg, ArgAction, ArgMatches, Command, FromArgMatches};

use super::prelude::*;

/// Checks style, names and legacy facts, in place of puppet-lint
#[derive(Args)]
#[command(after_help = "\
Each check has --no-NAME-check and --NAME-check. The flags in .puppet-lint.rc apply too.

Examples:
  bunraku lint --fail-on-warnings .
  bunraku lint --fix --only-checks legacy_facts site/")]
pub struct LintArgs {
    #[command(flatten)]
    files: FileArgs,
    /// Also read flags from this file; --config does the same for a file that is not TOML
    #[arg(short = 'c', value_name = "FILE")]
    rc: Option<String>,
    #[command(flatten)]
    flags: Flags,
}

/// puppet-lint's flags with their values, in the order given.
struct Flags(Vec<(usize, String, String)>);

impl Args for Flags {
    fn augment_args(command: Command) -> Command {
        let arg = |name: &str, value: Option<&'static str>| {
            // The dashes tell these ids from all others.
            let id: &str = format!("--{name}").leak();
            let arg = Arg::new(id).long(&id[2..]).short((name == "fix").then_some('f'));
            let arg = arg.action(ArgAction::Append).help_heading("Checks");
            match value {
                Some(value) => arg.value_name(value),
                None => arg.num_args(0).default_missing_value(""),
            }
        };
        let names = RULES.iter().flat_map(|it| [it.name.to_owned(), format!("no-{}", it.name)]);
        let switches = names.map(|name| arg(&format!("{name}-check"), None).hide(true));
        command.args(FLAGS.iter().map(|it| arg(it.name, it.value).help(it.help)).chain(switches))
    }

    fn augment_args_for_update(command: Command) -> Command {
        command
    }
}

impl FromArgMatches for Flags {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Flags, clap::Error> {
        let mut given = Vec::new();
        for id in matches.ids().map(|id| id.as_str()).filter(|id| id.starts_with("--")) {
            let values = matches.get_many::<String>(id).into_iter().flatten();
            let placed = matches.indices_of(id).into_iter().flatten().zip(values);
            given.extend(placed.map(|(at, value)| (at, id[2..].to_owned(), value.clone())));
        }
        given.sort();
        Ok(Flags(given))
    }

    fn update_from_arg_matches(&mut self, _: &ArgMatches) -> Result<(), clap::Error> {
        Ok(())
    }
}

pub fn run(context: &Context, args: &LintArgs) -> Result<Status> {
    let Context { common, reporter, .. } = context;
    let named_rc = common.config.as_ref().filter(|file| !file.ends_with(".toml"));
    let config = if named_rc.is_some() { ConfigChoice::Nearest } else { common.config_choice() };
    let (selection, dialect) = args.files.open(&config, common.dialect)?;
    let first = files::absolute(selection.name_of(&selection.paths[0]));
    let mut settings = Settings::find(&first, !common.no_config)?;
    named_rc.into_iter().chain(&args.rc).try_for_each(|file| settings.read(file))?;
    args.flags.0.iter().try_for_each(|(_, flag, value)| settings.set(flag, value))?;
    if settings.list_checks {
        output::print(RULES.iter().flat_map(|rule| [rule.name, "\n"]).collect::<String>())?;
        return Ok(Status::Success);
    }

    reporter.emit_all(&settings.warnings);
    let linter = Linter::new(settings, dialect);
    let options = ProjectOptions { config, dialect: Some(dialect), ..ProjectOptions::default() };
    let (linted, settings) =
        (linter.run(&selection, &options, &context.workers), linter.settings());
    let is_human = reporter.is_human();
    let is_terminal = std::io::stderr().is_terminal();
    linted.fixed_input.iter().try_for_each(|source| output::print(source.text()))?;
    let formatted = linted.formatted(settings).filter(|_| linted.fixed_input.is_none());
    formatted.iter().try_for_each(output::print)?;
    match formatted {
        Some(_) if is_human => {}
        // A log or a pipe gets a line for each finding, and a person the code too.
        None if is_human && !is_terminal => reporter.write(linted.lines(settings)),
        _ => linted.messages(settings).for_each(|message| reporter.emit(&message)),
    }
    if is_human && std::env::var_os("GITHUB_ACTION").is_some() {
        linted.messages(settings).for_each(|it| reporter.write(messages::github(&it, &[])));
    }
    reporter.emit_all(linted.notes());
    linted.write_code_climate(settings)?;
    let (summary, has_findings) = linted.summary();
    if reporter.wants_summary(has_findings) {
        reporter.summary(summary);
    }
    Ok(Status::failed_if(linted.has_failed(settings)))
}
