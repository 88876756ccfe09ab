//! The front page of `--help`, which groups the commands by job.

use std::fmt::Write;

use clap::CommandFactory;

use super::Cli;

const JOBS: [(&str, &[&str]); 5] = [
    ("Write code", &["check", "lint", "fmt", "test", "lsp"]),
    ("Before a merge", &["diff", "validate", "compile"]),
    ("Ask about a node or the fleet", &["lookup", "eval", "render", "query", "unused"]),
    ("Set up", &["install", "completions"]),
    ("Build tools", &["parse"]),
];

/// Reads the command line. Only a call that ends in help or an error pays for the front page.
pub fn matches() -> Result<clap::ArgMatches, clap::Error> {
    Cli::command().try_get_matches().or_else(|_| with_front_page().try_get_matches())
}

/// Clap has no headings for commands, so the list is ours.
fn with_front_page() -> clap::Command {
    let mut cli = Cli::command();
    cli.build();
    let (heading, name) = (*cli.get_styles().get_header(), *cli.get_styles().get_literal());
    let mut page = String::from("{about}\n\n{usage-heading} {usage}\n");
    for (job, commands) in JOBS {
        let _ = writeln!(page, "\n{heading}{job}:{heading:#}");
        for command in commands.iter().filter_map(|command| cli.find_subcommand(command)) {
            let about = command.get_about().unwrap_or_default();
            let _ = writeln!(page, "  {name}{:12}{name:#} {about}", command.get_name());
        }
    }
    let _ =
        write!(page, "\n{heading}Options of every command:{heading:#}\n{{options}}{{after-help}}");
    cli.help_template(page)
}

#[test]
fn the_arguments_are_consistent_and_each_command_has_a_job() {
    with_front_page().debug_assert();
    let page = with_front_page().render_help().to_string();
    for command in Cli::command().get_subcommands() {
        assert!(page.contains(&format!("\n  {} ", command.get_name())), "{command}");
    }
}
