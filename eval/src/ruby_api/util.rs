//! `Puppet::Util` and `Puppet::FileSystem`: helpers that need nothing of the compile.

use bunraku_functions::version_order;
use bunraku_primitives::percent;
use bunraku_ruby::classes::{KERNEL, STANDARD_ERROR};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, Hash, Vm, methods};

use super::errors::{EXECUTION_FAILURE, JSON_ERROR, YAML_ERROR};
use super::{Raising, Ruby};

pub(super) static UTIL: NativeClass = NativeClass::module("Puppet::Util").functions(&[&HELPERS]);
static PACKAGE: NativeClass = NativeClass::module("Puppet::Util::Package").functions(&[&VERSIONS]);
static PLATFORM: NativeClass =
    NativeClass::module("Puppet::Util::Platform").functions(&[&PLATFORM_TESTS]).incomplete();
static EXECUTION: NativeClass =
    NativeClass::module("Puppet::Util::Execution").functions(&[&COMMANDS]).incomplete();
static JSON: NativeClass =
    NativeClass::module("Puppet::Util::Json").functions(&[&JSON_FUNCTIONS]).incomplete();
static YAML: NativeClass =
    NativeClass::module("Puppet::Util::Yaml").functions(&[&YAML_FUNCTIONS]).incomplete();
static CHECKSUMS: NativeClass =
    NativeClass::module("Puppet::Util::Checksums").functions(&[&SUMS]).incomplete();
static ERRORS: NativeClass = NativeClass::module("Puppet::Util::Errors");
static FILE_SYSTEM: NativeClass =
    NativeClass::module("Puppet::FileSystem").class_methods(&[&FILES]).incomplete();

pub(super) static CLASSES: &[&NativeClass] = &[
    &UTIL,
    &PACKAGE,
    &PLATFORM,
    &EXECUTION,
    &JSON,
    &YAML,
    &CHECKSUMS,
    &ERRORS,
    &FILE_SYSTEM,
    &PROCESS_OUTPUT,
];

/// Calls a method of one of Ruby's own classes.
pub(super) fn delegate(vm: &mut Vm<'_>, class: &str, method: &str, values: &[Ruby]) -> Raising {
    let class = vm.constant_path(class)?;
    vm.call(&class, method, values)
}

/// Like [`delegate`], with keywords as the last argument.
pub(super) fn delegate_with(
    vm: &mut Vm<'_>,
    class: &str,
    method: &str,
    first: &Ruby,
    keywords: &[(&str, Ruby)],
) -> Raising {
    let keywords = Hash::from_pairs(
        vm,
        keywords.iter().map(|(key, value)| (Ruby::symbol(key), value.clone())),
    )?;
    let (class, values) = (vm.constant_path(class)?, [first.clone(), keywords.into()]);
    vm.call_with(&class, method, Args { has_keywords: true, ..Args::new(&values) })
}

/// An entry of the hash of options at `position` among the arguments.
pub(super) fn option(args: &[Ruby], position: usize, key: &str) -> Option<Ruby> {
    if let Ruby::Hash(options) = args.get(position)? { options.get_symbol(key) } else { None }
}

/// Whether such an option is given and true.
pub(super) fn is_on(args: &[Ruby], position: usize, key: &str) -> bool {
    option(args, position, key).is_some_and(|flag| flag.is_truthy())
}

/// Refuses a hash of options at `position` that has a key which is not `known`.
pub(super) fn only_options(
    vm: &mut Vm<'_>,
    args: &[Ruby],
    position: usize,
    known: &[&str],
) -> Raising<()> {
    let Some(options) = args.get(position).filter(|given| !given.is_nil()) else { return Ok(()) };
    for (key, _) in vm.to_hash(options)?.iter() {
        if !known.iter().any(|known| key.is_same(&Ruby::symbol(known))) {
            let key = vm.show(&key);
            return Err(vm.unsupported(format!("the option {key} of this method")));
        }
    }
    Ok(())
}

methods! {
    pub(super) static HELPERS for Ruby;
    "absolute_path?" (1..=2) => is_absolute_path,
    "deterministic_rand_int" (2) => |vm, _, args| deterministic_rand(vm, args),
    "deterministic_rand" (2) => |vm, _, args| {
        let number = deterministic_rand(vm, args)?;
        vm.to_s(&number).map(Ruby::Str)
    },
    "symbolizehash" (1) => |vm, _, args| {
        let entries = vm.to_hash(&args[0])?;
        let symbol =
            |key: Ruby| if let Ruby::Str(text) = &key { Ruby::symbol(&text.text()) } else { key };
        Hash::from_pairs(vm, entries.iter().map(|(key, value)| (symbol(key), value)))
            .map(Ruby::Hash)
    },
    // No program can be run, so none is found.
    "which" (1) => |_, _, _| Ok(Ruby::Nil),
    "get_env" (1..=2) => |vm, _, args| delegate(vm, "ENV", "[]", &args[..1]),
    "set_env" (1..=3) => |vm, _, args| delegate(vm, "ENV", "[]=", &[args.at(0), args.at(1)]),
    "benchmark" (1..) => |vm, _, args| args.need_block(vm)?.call(vm, &[]),
    "create_erb" (1) => |vm, _, args| {
        delegate_with(vm, "ERB", "new", &args[0], &[("trim_mode", "-".into())])
    },
    "uri_query_encode" (1) => |vm, _, args| match args.given(0) {
        Some(text) => Ok(percent_encode(&vm.to_text(text)?, "").into()),
        None => Ok(Ruby::Nil),
    },
    "uri_encode" (1..=2) => uri_encode,
    "uri_unescape" (1) => |vm, _, args| delegate(vm, "URI::DEFAULT_PARSER", "unescape", &args),
}

fn is_absolute_path(vm: &mut Vm<'_>, _: &Ruby, args: Args<'_>) -> Raising {
    const WINDOWS: &str =
        r"(?i)^(?:[A-Z]:[\\/]|[\\/]{2}[^\\/]+[\\/][^\\/]+|[\\/]{2}\?[\\/][^\\/]+)";
    let pattern = match args.given(1).map(|platform| vm.to_name(platform)).transpose()? {
        Some(platform) if *platform == *"windows" => WINDOWS,
        Some(platform) if *platform != *"posix" => {
            return Err(vm.error(
                &super::errors::DEV_ERROR,
                format!("unknown platform {platform} in absolute_path"),
            ));
        }
        _ => "^/",
    };
    let Ruby::Str(path) = &args[0] else { return Ok(false.into()) };
    let regex = bunraku_primitives::regex::Regex::new(pattern);
    regex
        .and_then(|regex| regex.is_match(&*path.text()))
        .map(Ruby::from)
        .map_err(|error| vm.limit(error.to_string()))
}

fn deterministic_rand(vm: &mut Vm<'_>, args: Args<'_>) -> Raising {
    let random = delegate(vm, "Random", "new", &args[..1])?;
    vm.call(&random, "rand", &args[1..])
}

fn percent_encode(text: &str, kept: &str) -> String {
    percent::encode(text.as_bytes(), |byte| {
        byte.is_ascii_alphanumeric() || b"-_.~*".contains(&byte) || kept.as_bytes().contains(&byte)
    })
}

fn uri_encode(vm: &mut Vm<'_>, _: &Ruby, args: Args<'_>) -> Raising {
    let uri = vm.to_text(&args[0])?;
    let (rest, fragment) =
        uri.split_once('#').map_or((&*uri, None), |(rest, fragment)| (rest, Some(fragment)));
    let (path, query) =
        rest.split_once('?').map_or((rest, None), |(path, query)| (path, Some(query)));
    let keeps_fragment = args.keyword("allow_fragment").is_some_and(|flag| flag.is_truthy());
    let query = query.map(|query| {
        // Puppet splits the query and joins it again, which drops separators at the ends.
        let pairs = query.trim_end_matches('&').split('&').map(|pair| pair.trim_end_matches('='));
        format!("?{}", percent_encode(&pairs.collect::<Vec<_>>().join("&"), "&="))
    });
    let fragment = fragment.map(|text| {
        format!("{}{}", if keeps_fragment { "#" } else { "%23" }, percent_encode(text, ""))
    });
    Ok([Some(percent_encode(path, "!'();/:@&=+$,[]")), query, fragment]
        .into_iter()
        .flatten()
        .collect::<String>()
        .into())
}

methods! {
    static VERSIONS for Ruby;
    "versioncmp" (2..=3) => |vm, _, args| {
        let (a, b) = (vm.to_str(&args[0])?, vm.to_str(&args[1])?);
        Ok(Ruby::Int(version_order(&a.text(), &b.text(), args.at(2).is_truthy()) as i64))
    },
}

methods! {
    static PLATFORM_TESTS for Ruby;
    "windows?" | "solaris?" | "fips_enabled?" | "jruby?"
    | "jruby_fips?" (0) => |_, _, _| Ok(false.into()),
}

methods! {
    static COMMANDS for Ruby;
    "execute" (1..=2) => execute,
}

/// Gives the stored answer to a command, as a backquote does. No command is ever run.
fn execute(vm: &mut Vm<'_>, _: &Ruby, args: Args<'_>) -> Raising {
    // A stored answer stands for the command as the code runs it, with any user or environment.
    let known =
        "failonfail combine squelch uid gid cwd custom_environment override_locale stdinfile";
    only_options(vm, &args, 1, &Vec::from_iter(known.split(' ')))?;
    let words = Ruby::Array(vm.splat(&args[0])?);
    let command = vm.call(&words, "join", &[" ".into()])?;
    let command = vm.to_text(&command)?;
    let Some(mut answer) = vm.embedder().command(&command) else {
        return Err(vm.unsupported(format!("the output of the command `{command}`")));
    };
    let must_succeed = match args.get(1) {
        Some(Ruby::Hash(options)) => {
            options.get_symbol("failonfail").is_some_and(|flag| flag.is_truthy())
        }
        _ => true,
    };
    if is_on(&args, 1, "squelch") {
        answer.output.clear();
    } else if args.len() == 1 || is_on(&args, 1, "combine") {
        answer.output.append(&mut answer.errors);
    }
    if must_succeed && answer.status != 0 {
        let output = String::from_utf8_lossy(&answer.output);
        return Err(vm.error(
            &EXECUTION_FAILURE,
            format!("Execution of '{command}' returned {}: {}", answer.status, output.trim()),
        ));
    }
    let output = Ruby::Str(answer.output.into()).with_class((&PROCESS_OUTPUT).into());
    vm.set_instance_variable(&output, "@exitstatus", i64::from(answer.status).into())?;
    Ok(output)
}

static PROCESS_OUTPUT: NativeClass =
    NativeClass::class("Puppet::Util::Execution::ProcessOutput", &bunraku_ruby::classes::STRING)
        .methods(&[&OUTPUT_METHODS]);

methods! {
    static OUTPUT_METHODS for Ruby;
    "exitstatus" (0) => |vm, this, _| Ok(vm.instance_variable(this, "@exitstatus")?.into()),
}

/// Turns a parser's exception into Puppet's own class for it.
fn reclassed(vm: &mut Vm<'_>, result: Raising, class: &'static NativeClass) -> Raising {
    result.map_err(|error| match error.exception() {
        Some(exception) if vm.is_a(exception, &STANDARD_ERROR) => {
            let message = vm.exception_message(exception);
            vm.error(class, message)
        }
        _ => error,
    })
}

methods! {
    static JSON_FUNCTIONS for Ruby;
    "load" (1..=2) => |vm, _, args| load_json(vm, &args),
    "load_file" (1..=2) => |vm, _, args| {
        let text = delegate(vm, "File", "read", &args[..1])?;
        load_json(vm, &[text, args.at(1)])
    },
    "dump" (1..=2) => |vm, _, args| {
        only_options(vm, &args, 1, &["pretty"])?;
        let is_pretty = is_on(&args, 1, "pretty");
        delegate(vm, "JSON", if is_pretty { "pretty_generate" } else { "generate" }, &args[..1])
    },
}

fn load_json(vm: &mut Vm<'_>, args: &[Ruby]) -> Raising {
    let spellings = ["symbolize_keys", "symbolize_names"];
    only_options(vm, args, 1, &spellings)?;
    let symbolize = spellings.iter().any(|key| is_on(args, 1, key));
    let parsed =
        delegate_with(vm, "JSON", "parse", &args[0], &[("symbolize_names", symbolize.into())]);
    reclassed(vm, parsed, &JSON_ERROR)
}

methods! {
    static YAML_FUNCTIONS for Ruby;
    "safe_load" (1..=3) => |vm, _, args| load_yaml(vm, &args[0], args.at(1)),
    "safe_load_file" (1..=2) => |vm, _, args| {
        let text = delegate(vm, "File", "read", &args[..1])?;
        load_yaml(vm, &text, args.at(1))
    },
}

fn load_yaml(vm: &mut Vm<'_>, text: &Ruby, classes: Ruby) -> Raising {
    let keywords = [("permitted_classes", vm.splat(&classes)?.into()), ("aliases", true.into())];
    let parsed = delegate_with(vm, "YAML", "safe_load", text, &keywords);
    Ok(Some(reclassed(vm, parsed, &YAML_ERROR)?)
        .filter(|data| !data.is_nil())
        .unwrap_or(false.into()))
}

methods! {
    static SUMS for Ruby;
    "md5" (1) => |vm, _, args| delegate(vm, "Digest::MD5", "hexdigest", &args),
    "sha1" (1) => |vm, _, args| delegate(vm, "Digest::SHA1", "hexdigest", &args),
    "sha256" (1) => |vm, _, args| delegate(vm, "Digest::SHA256", "hexdigest", &args),
    "sha384" (1) => |vm, _, args| delegate(vm, "Digest::SHA384", "hexdigest", &args),
    "sha512" (1) => |vm, _, args| delegate(vm, "Digest::SHA512", "hexdigest", &args),
}

methods! {
    static FILES for Ruby;
    "exist?" (1) => |vm, _, args| delegate(vm, "File", "exist?", &args),
    "file?" (1) => |vm, _, args| delegate(vm, "File", "file?", &args),
    "directory?" (1) => |vm, _, args| delegate(vm, "File", "directory?", &args),
    "read" | "read_preserve_line_endings" (1..=2) => |vm, _, args| {
        let file = vm.constant_path("File")?;
        vm.call_with(&file, "read", Args { has_keywords: args.len() == 2, ..args })
    },
    "binread" (1) => |vm, _, args| delegate(vm, "File", "binread", &args),
    "expand_path" (1..=2) => |vm, _, args| delegate(vm, "File", "expand_path", &args),
    "dir_string" (1) => |vm, _, args| delegate(vm, "File", "dirname", &args),
    "basename_string" (1) => |vm, _, args| delegate(vm, "File", "basename", &args),
    "pathname" (1) => |vm, _, args| vm.call(&KERNEL.value(), "Pathname", &args),
}

impl dyn super::Context<'_> + '_ {
    /// The rows of a text, as Ruby's `CSV` reads them.
    pub(crate) fn parse_csv(&mut self, text: &str) -> bunraku_functions::Flow {
        self.in_ruby(|bridge| {
            let rows = delegate(&mut bridge.vm(), "CSV", "parse", &[text.into()])?;
            bridge.adopt(&rows)
        })
    }
}
