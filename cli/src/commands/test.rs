//! `bunraku test`.

use std::mem::ManuallyDrop;

use bunraku_project::{Project, ProjectOptions, messages};
use bunraku_spec::{Format, Options, Selection, Suite};

use super::prelude::*;

/// Runs the rspec-puppet specs of the module or control repository in this folder
#[derive(Args)]
#[command(after_help = "\
Examples:
  bunraku test
  bunraku test spec/classes/init_spec.rb:42 --format documentation
  bunraku test --format junit --out report.xml")]
pub struct TestArgs {
    /// Folders and files, the latter also as `FILE:LINE` or `FILE[ID]`
    #[arg(value_name = "PATH")]
    paths: Vec<String>,
    /// Run only the examples whose full description holds this text
    #[arg(long, short, value_name = "TEXT")]
    example: Vec<String>,
    /// Run only the examples with this tag, or with `~` before it those without
    #[arg(long, short, value_name = "TAG[:VALUE]")]
    tag: Vec<String>,
    /// Run only the examples that failed when they last ran
    #[arg(long)]
    only_failures: bool,
    /// Stop after the first failure, or after N
    #[arg(long, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "1")]
    fail_fast: Option<std::num::NonZeroUsize>,
    /// The form of the report
    #[arg(long, short, default_value = "progress")]
    format: ReportFormat,
    /// Write the report to a file, and only the progress to standard output
    #[arg(long, short, value_name = "FILE")]
    out: Option<String>,
    /// Load a library before the specs
    #[arg(long, short, value_name = "LIBRARY")]
    require: Vec<String>,
    /// FacterDB's folder [default: that of `bunraku install`, or the gem's]
    #[arg(long, value_name = "DIR")]
    facterdb: Option<String>,
    /// Let specs read an environment variable, or give it a value for them
    #[arg(long, value_name = "NAME[=VALUE]")]
    env: Vec<String>,
    /// Let specs read a file or folder outside the repository
    #[arg(long, value_name = "PATH")]
    allow: Vec<String>,
    /// After each save, run the spec files that it can reach
    #[arg(long)]
    watch: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum ReportFormat {
    #[value(alias = "p")]
    Progress,
    #[value(alias = "d")]
    Documentation,
    #[value(alias = "j")]
    Json,
    #[value(alias = "RspecJunitFormatter")]
    Junit,
}

pub fn run(context: &Context, args: &TestArgs) -> Result<Status> {
    let (common, reporter) = (context.common, context.reporter);
    // A module inside a control repository is its own suite, whatever `bunraku.toml` names.
    let (config, dialect, environment) = (common.config_choice(), common.dialect, Some(".".into()));
    let project = ProjectOptions {
        config,
        dialect,
        environment,
        readable: args.allow.clone(),
        ..Default::default()
    };
    let options = Options {
        facterdb: args.facterdb.clone(),
        variables: Options::known_variables().chain(crate::args::variables(&args.env)).collect(),
        libraries: args.require.clone(),
        history: files::cache_folder().map(|cache| format!("{cache}/failures")),
        is_watched: args.watch,
    };
    let mut suite = ManuallyDrop::new(Suite::open(&Project::open(&project)?, options)?);
    let selection = Selection {
        paths: args.paths.clone(),
        descriptions: args.example.clone(),
        tags: args.tag.clone(),
        only_failures: args.only_failures,
        most_failures: args.fail_fast.map(usize::from),
    };
    let format = match args.format {
        ReportFormat::Progress => Format::Progress,
        ReportFormat::Documentation => Format::Documentation,
        ReportFormat::Json => Format::Json,
        ReportFormat::Junit => Format::Junit,
    };
    loop {
        let report = suite.run(&selection, &context.workers)?;
        eprint!("{}", messages::printable(&report.output));
        if let Some(file) = &args.out {
            std::fs::write(file, report.render(format, false))
                .map_err(|cause| files::unwritable(file, cause))?;
        }
        let format = if args.out.is_some() { Format::Progress } else { format };
        output::print(report.render(format, reporter.uses_color(&std::io::stdout())))?;
        reporter.emit_all(&report.warnings);
        if !args.watch || !watch::wait(reporter, &suite.watch(), || suite.has_changed(&selection)) {
            return Ok(Status::failed_if(!report.is_success()));
        }
    }
}
