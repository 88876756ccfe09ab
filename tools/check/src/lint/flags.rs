//! puppet-lint's flags, on the command line and in `.puppet-lint.rc`.

use bunraku_eval::host::path;
use bunraku_model::{Level, Result, bail, error};
use bunraku_project::files;

use super::{RULES, Rule, Settings, gems};

/// How deep files of flags may name further ones.
const MAX_CONFIG_DEPTH: usize = 8;

const LINE: &str = "%{KIND}: %{message} on line %{line} (check: %{check})";

/// A flag for [`Settings::set`]. Besides these, each rule has `NAME-check` and `no-NAME-check`.
#[derive(Debug)]
pub struct Flag {
    /// Its name, without the dashes before it.
    pub name: &'static str,
    /// What its value is called, if it takes one.
    pub value: Option<&'static str>,
    /// What it does.
    pub help: &'static str,
}

macro_rules! flags {
    (@value) => { None };
    (@value $value:literal) => { Some($value) };
    ($($name:literal $(= $value:literal)?: $help:literal,)*) => {
        /// The flags, in the order of `--help`.
        pub const FLAGS: &[Flag] = &[$(
            Flag { name: $name, value: flags!(@value $($value)?), help: $help }
        ),*];
    };
}

flags! {
    "fix": "Apply the fixes that keep the meaning of the code",
    "plugins" = "WHICH": "`all`, `none` or gems, with commas between [default: the Gemfile's]",
    "only-checks" = "CHECKS": "Run only these, with commas between",
    "list-checks": "Print the name of each check",
    "fail-on-warnings": "Exit with 1 for a warning too",
    "error-level" = "LEVEL": "Show only `warning` or only `error` findings, or `all`",
    "show-ignored": "Also show what control comments ignore",
    "ignore-paths" = "PATTERNS": "Leave out these, with commas between [default: vendor/**/*.pp]",
    "relative": "Let a module's folder have any name",
    "top-scope-variables" = "NAMES": "What `top_scope_facts` allows, with commas between",
    "chars-per-indent" = "N": "The width of a level for `strict_indent` [default: 2]",
    "with-filename": "Print one line for each finding, as puppet-lint does",
    "with-context": "Like --with-filename, with the line of code below each",
    "log-format" = "FORMAT": "Print this for each finding, such as '%{path}:%{line}:%{message}'",
    "json": "Print the findings as puppet-lint's JSON",
    "sarif": "Print the findings as SARIF",
    "codeclimate-report-file" = "FILE": "Also write a Code Climate report, as GitLab reads it",
    "load" = "FILE": "Checks in Ruby, which are named in a notice and not run",
    "load-from-puppet" = "MODULEPATH": "Likewise, for the checks that modules bring",
}

impl Settings {
    /// Applies a flag, named without its dashes. One that takes no value gets an empty one.
    pub fn set(&mut self, flag: &str, value: &str) -> Result<()> {
        let list = || value.split(',').map(str::trim).filter(|item| !item.is_empty());
        match flag {
            "fix" => self.fix = true,
            "plugins" => self.plugins = gems::chosen(list())?,
            "only-checks" => {
                self.switched = RULES.iter().map(|rule| (rule.name, false)).collect();
                list().for_each(|name| self.turn_on(name));
            }
            "list-checks" => self.list_checks = true,
            "fail-on-warnings" => self.fail_on_warnings = true,
            "error-level" => {
                self.error_level = match value {
                    "all" => None,
                    "warning" => Some(Level::Warning),
                    "error" => Some(Level::Error),
                    _ => bail!(BadArgument, "the levels are all, warning and error, not '{value}'"),
                }
            }
            "show-ignored" => self.show_ignored = true,
            "ignore-paths" => self.ignore_paths = list().map(str::to_owned).collect(),
            "relative" => self.relative = true,
            "top-scope-variables" => self.top_scope_variables = list().map(str::to_owned).collect(),
            "chars-per-indent" => match value.parse() {
                Ok(width @ 1..=16) => self.chars_per_indent = width,
                _ => bail!(BadArgument, "a level is 1 to 16 characters wide, not '{value}'"),
            },
            "with-filename" | "with-context" => {
                self.with_context |= flag == "with-context";
                self.log_format.get_or_insert_with(|| format!("%{{path}} - {LINE}"));
            }
            "log-format" => self.log_format = Some(super::report::checked_format(value)?),
            "json" => self.json = true,
            "sarif" => self.sarif = true,
            "codeclimate-report-file" => self.codeclimate_report_file = Some(value.to_owned()),
            "load" | "load-from-puppet" => {
                self.cannot(&format!("the Ruby of '{value}' is not run"))
            }
            _ => return self.switch(flag),
        }
        Ok(())
    }

    /// Applies `NAME-check` or `no-NAME-check`. As in puppet-lint, `-check` may be left out.
    fn switch(&mut self, flag: &str) -> Result<()> {
        let name = flag.strip_suffix("-check").unwrap_or(flag).replace('-', "_");
        match name.strip_prefix("no_") {
            // Another plugin's check is off already.
            Some(name) => self.switched.extend(Rule::named(name).map(|rule| (rule.name, false))),
            None if flag.ends_with("-check") || Rule::named(&name).is_some() => self.turn_on(&name),
            None => {
                let error = error!(BadArgument, "puppet-lint has no flag '--{flag}'");
                return Err(error.suggest(flag, FLAGS.iter().map(|flag| flag.name)));
            }
        }
        Ok(())
    }

    fn turn_on(&mut self, name: &str) {
        match Rule::named(name) {
            Some(rule) => drop(self.switched.insert(rule.name, true)),
            None => {
                let near = bunraku_primitives::nearest(name, RULES.iter().map(|rule| rule.name));
                let near = near.map(|near| format!("; did you mean '{near}'?")).unwrap_or_default();
                self.cannot(&format!("there is no check '{name}'{near}"));
            }
        }
    }

    fn cannot(&mut self, message: &str) {
        self.warnings.push(bunraku_model::warning!(Unsupported, "{message}"));
    }

    /// Applies a file of flags that the user names.
    pub fn read(&mut self, file: &str) -> Result<()> {
        self.read_flags(file, None, 0)
    }

    /// Applies a file that comes with the code, and so may name no path outside its folder.
    pub(super) fn read_inside(&mut self, file: &str, folder: &str, depth: usize) -> Result<()> {
        self.read_flags(&inside(file, folder)?, Some(folder), depth)
    }

    /// Each line is a flag with its value. Any other line, such as a comment, means nothing.
    fn read_flags(&mut self, file: &str, bounds: Option<&str>, depth: usize) -> Result<()> {
        if depth > MAX_CONFIG_DEPTH {
            bail!(Limit, "files of flags name each other more than {MAX_CONFIG_DEPTH} deep");
        }
        let source = files::read_source(file, None)?;
        let lines = (1..).zip(source.text().trim_start_matches('\u{feff}').lines());
        let mut lines = lines.flat_map(|(number, it)| it.split('\r').map(move |it| (number, it)));
        while let Some((number, line)) = lines.next() {
            let Some(line) = line.trim().strip_prefix('-') else { continue };
            let (flag, value) = split(line.trim_start_matches('-'));
            let is_valued = |it: &Flag| it.name == flag && it.value.is_some();
            let value = match value {
                "" if flag == "config" || FLAGS.iter().any(is_valued) => {
                    lines.next().map_or("", |(_, line)| line.trim())
                }
                value => value,
            };
            let (place, known) = (source.place(source.line_span(number)), self.warnings.len());
            let applied = match (flag.as_str(), bounds) {
                ("config", Some(folder)) => self.read_inside(value, folder, depth + 1),
                ("config", None) => self.read_flags(value, None, depth + 1),
                ("codeclimate-report-file", Some(folder)) => {
                    inside(value, folder).and_then(|file| self.set(&flag, &file))
                }
                _ => self.set(&flag, value),
            };
            for warning in &mut self.warnings[known..] {
                warning.place.get_or_insert_with(|| place.clone());
            }
            applied.map_err(|mut fault| {
                fault.code = bunraku_model::DiagnosticCode::BadConfig;
                fault.at(place)
            })?;
        }
        Ok(())
    }
}

/// The full name and the value of `flag`, `flag=value` or `flag value`.
fn split(line: &str) -> (String, &str) {
    let (flag, value) = line.split_once(['=', ' ', '\t']).unwrap_or((line, ""));
    let (flag, value) = (flag.replace('_', "-"), value.trim());
    let unquoted = ['"', '\''].iter().find_map(|it| value.strip_prefix(*it)?.strip_suffix(*it));
    let mut longer = FLAGS.iter().map(|it| it.name).filter(|name| name.starts_with(&flag));
    let name = match (flag.as_str(), longer.next(), longer.next()) {
        ("c", ..) => "config",
        ("f", ..) => "fix",
        ("l", ..) => "load",
        // A flag may be cut short while it stays unique.
        (_, Some(only), None) => only,
        (flag, ..) => flag,
    };
    (name.to_owned(), unquoted.unwrap_or(value))
}

fn inside(file: &str, folder: &str) -> Result<String> {
    let full = path::normalize(&path::join(folder, file)).into_owned();
    if !files::stays_inside(&full, folder) {
        bail!(Outside, "'{file}' leads outside the repository's files");
    }
    Ok(full)
}
