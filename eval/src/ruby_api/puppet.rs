//! The `Puppet` and `Facter` modules: settings, logging, features and facts.

use bunraku_model::{DiagnosticCode, Level, Value, name};
use bunraku_ruby::classes::{ARGUMENT_ERROR, OBJECT};
use bunraku_ruby::native::NativeClass;
use bunraku_ruby::{Args, methods};

use super::bridge::Bridge;
use super::settings::SETTINGS_METHODS;
use super::sharing::Question;
use super::{Raising, Ruby, ScopeHandle, environment};

pub(super) static PUPPET: NativeClass = NativeClass::module("Puppet")
    .class_methods(&[&PUPPET_FUNCTIONS.methods, &SETTINGS_METHODS.methods, &LOGGING.methods])
    .constants(&[("PUPPETVERSION", |vm| vm.call(&PUPPET.value(), "version", &[]))])
    .incomplete();
static SETTINGS: NativeClass = NativeClass::class("Puppet::Settings", &OBJECT)
    .methods(&[&SETTINGS_METHODS.methods])
    .incomplete();
static FEATURES: NativeClass =
    NativeClass::class("Puppet::Util::Feature", &OBJECT).methods(&[&FEATURE_METHODS]);
static LOGGING_MODULE: NativeClass =
    NativeClass::module("Puppet::Util::Logging").methods(&[&LOGGING.methods]);
static LOG: NativeClass = NativeClass::class("Puppet::Util::Log", &OBJECT)
    .class_methods(&[&LOG_FUNCTIONS.methods])
    .lacking(".new");
/// The gems that Puppet has always loaded.
static GEMS: NativeClass = NativeClass::reopen(&OBJECT).lacking("Concurrent");
static PARSER: NativeClass = NativeClass::module("Puppet::Parser").incomplete();
pub(super) static FACTER: NativeClass =
    NativeClass::module("Facter").class_methods(&[&FACTER_FUNCTIONS.methods]).incomplete();
static FACT: NativeClass =
    NativeClass::class("Facter::Fact", &OBJECT).methods(&[&FACT_METHODS]).incomplete();
static RUN_MODE: NativeClass =
    NativeClass::class("Puppet::Util::RunMode", &OBJECT).methods(&[&RUN_MODE_METHODS]).incomplete();
static EXTENSIONS: NativeClass = NativeClass::module("PuppetX");
static HIERA: NativeClass = NativeClass::class("Hiera", &OBJECT).incomplete();
static GETTEXT: NativeClass = NativeClass::reopen(&OBJECT).private_methods(&[&TRANSLATION]);

pub(super) static CLASSES: &[&NativeClass] = &[
    &PUPPET,
    &SETTINGS,
    &FEATURES,
    &LOGGING_MODULE,
    &LOG,
    &GEMS,
    &PARSER,
    &FACTER,
    &FACT,
    &RUN_MODE,
    &EXTENSIONS,
    &HIERA,
    &GETTEXT,
];

pub(super) static COMPILERS_OWN: &[&NativeClass] = &[&PUPPET, &SETTINGS, &RUN_MODE];

/// The features of a packaged server that need no file of a module.
const SERVER_FEATURES: [&str; 6] =
    ["posix", "hocon", "hiera_eyaml", "syslog", "zlib", "manages_symlinks"];

/// What `Puppet.lookup` finds on a server, and not here.
const SERVER_CONTEXT: [&str; 7] = [
    "environments",
    "http_pool",
    "http_session",
    "loaders",
    "rich_data",
    "root_environment",
    "ssl_context",
];

bound! {
    static PUPPET_FUNCTIONS;
    "version" (0) => |bridge, _, _| Ok(version(bridge).into()),
    "implementation" (0) => |bridge, _, _| {
        Ok(bunraku_model::Semantics::of(bridge.code.dialect()).implementation.into())
    },
    "minor_version" (0) => |bridge, _, _| {
        Ok(version(bridge).rsplit_once('.').map(|(minor, _)| minor).into())
    },
    "settings" (0) => |_, _, _| Ok(Ruby::object(&SETTINGS)),
    "features" (0) => |_, _, _| Ok(Ruby::object(&FEATURES)),
    "run_mode" (0) => |_, _, _| Ok(Ruby::object(&RUN_MODE)),
    "lookup" (1) => |bridge, _, args| {
        match (bridge.name(&args[0])?.as_str(), args.block) {
            ("current_environment", _) => Ok(bridge.the(&environment::ENVIRONMENT)),
            ("global_scope", _) => Ok(bridge.scope_object(ScopeHandle::TOP)),
            ("trusted_information", _) => {
                let trusted = bridge.node.trusted_data().into();
                let trusted = bridge.to_ruby(&trusted)?;
                super::util::delegate(&mut bridge.vm(), "OpenStruct", "new", &[trusted])
            }
            (key, Some(fallback)) if !SERVER_CONTEXT.contains(&key) => {
                fallback.call(&mut bridge.vm(), &[])
            }
            (key, _) => Err(bridge.heap.unsupported(format!("`Puppet.lookup(:{key})`"))),
        }
    },
}

fn version(bridge: &Bridge<'_, '_>) -> &'static str {
    bunraku_model::Semantics::of(bridge.code.dialect()).version
}

bound! {
    static LOGGING;
    "debug" (0..=1) => |bridge, _, args| log(bridge, Level::Debug, args),
    "info" (0..=1) => |bridge, _, args| log(bridge, Level::Info, args),
    "notice" (0..=1) => |bridge, _, args| log(bridge, Level::Notice, args),
    "warning" (0..=1) => |bridge, _, args| log(bridge, Level::Warning, args),
    "err" (0..=1) => |bridge, _, args| log(bridge, Level::Err, args),
    "alert" (0..=1) => |bridge, _, args| log(bridge, Level::Alert, args),
    "emerg" (0..=1) => |bridge, _, args| log(bridge, Level::Emerg, args),
    "crit" (0..=1) => |bridge, _, args| log(bridge, Level::Crit, args),
    "log_exception" (1..=3) => |bridge, _, args| {
        let message =
            args.get(1).filter(|message| matches!(message, Ruby::Str(_))).unwrap_or(&args[0]);
        log(bridge, Level::Err, Args::new(std::slice::from_ref(message)))
    },
    "send_log" (2) => |bridge, this, args| {
        let level = bridge.name(&args[0])?;
        bridge.send(this, level, &args[1..])
    },
    "deprecation_warning" (1..=2) => |bridge, _, args| {
        warn_once(bridge, DiagnosticCode::Deprecated, args.given(1).unwrap_or(&args[0]), &args[0])
    },
    "puppet_deprecation_warning" (1..=2) => |bridge, _, args| {
        warn_once(bridge, DiagnosticCode::Deprecated, &args[0], &args[0])
    },
    "warn_once" (3..=6) => |bridge, _, args| {
        let code = if bridge.text(&args[0])? == "deprecations" { DiagnosticCode::Deprecated } else { DiagnosticCode::Log };
        warn_once(bridge, code, &args[1], &args[2])
    },
}

bound! {
    static LOG_FUNCTIONS;
    "level" (0) => |_, _, _| Ok(Ruby::symbol("notice")),
    "create" (1) => |bridge, _, args| {
        let entry = bridge.vm().to_hash(&args[0])?;
        let parts = ["level", "message"].map(|key| entry.get_symbol(key).into());
        bridge.send(&PUPPET.value(), "send_log", &parts)
    },
}

fn log(bridge: &mut Bridge<'_, '_>, level: Level, args: Args<'_>) -> Raising {
    let message = match (args.first(), args.block) {
        // A block saves the work of a message that nobody reads, and Puppet does not debug by
        // default.
        (None, Some(_)) if level == Level::Debug => return Ok(Ruby::Nil),
        (None, Some(block)) => block.call(&mut bridge.vm(), &[])?,
        (Some(parts @ Ruby::Array(_)), _) if level != Level::Debug => {
            bridge.send(parts, "join", &[" ".into()])?
        }
        (Some(message), _) => message.clone(),
        (None, None) => return Err(bridge.error(&ARGUMENT_ERROR, "a message is needed")),
    };
    record(bridge, level, DiagnosticCode::Log, &message)
}

fn record(bridge: &mut Bridge<'_, '_>, level: Level, code: DiagnosticCode, text: &Ruby) -> Raising {
    let text = bridge.vm().to_s(text)?;
    if bridge.context.keeps(level) {
        let question = Question::Log(level, code, (*text.text()).into());
        bridge.ask(ScopeHandle::TOP, question, &mut [])?;
    }
    Ok(Ruby::Nil)
}

fn warn_once(
    bridge: &mut Bridge<'_, '_>,
    code: DiagnosticCode,
    key: &Ruby,
    message: &Ruby,
) -> Raising {
    let question = Question::IsFirstWarning(bridge.text(key)?.into());
    match bridge.ask(ScopeHandle::TOP, question, &mut [])?.is_truthy() {
        true => record(bridge, Level::Warning, code, message),
        false => Ok(Ruby::Nil),
    }
}

methods! {
    static FEATURE_METHODS for Ruby;
    "add" (1..=2) => |vm, _, args| {
        let test = args.block.cloned().map(Ruby::Proc);
        let libraries = args.keyword("libs");
        let key = format!("feature {}", vm.to_name(&args[0])?);
        vm.set_global(key.as_str(), Ruby::pair(test, libraries));
        Ok(Ruby::Nil)
    },
    "method_missing" (1..) => |vm, _, args| {
        let method = vm.to_name(&args[0])?;
        match method.strip_suffix('?') {
            Some(feature) => has_feature(vm, feature).map(Ruby::from),
            None => Err(vm.unsupported(format!("the method `Puppet.features.{method}`"))),
        }
    },
}

/// Whether a feature is Puppet's own, or a module declares it and its test passes.
fn has_feature(vm: &mut bunraku_ruby::Vm<'_>, feature: &str) -> Raising<bool> {
    let require = |vm: &mut bunraku_ruby::Vm<'_>, library: Ruby| match vm.call(
        &bunraku_ruby::classes::KERNEL.value(),
        "require",
        &[library],
    ) {
        Err(error) if error.exception().is_some() => Ok(false),
        result => result.map(|_| true),
    };
    if SERVER_FEATURES.contains(&feature) {
        return Ok(true);
    }
    require(vm, format!("puppet/feature/{feature}").into())?;
    let Ruby::Array(declared) = vm.global(format!("feature {feature}").as_str()) else {
        return Ok(false);
    };
    if let Some(Ruby::Proc(test)) = declared.get(0) {
        return match test.call(vm, &[]) {
            Err(error) if error.exception().is_some() => Ok(false),
            result => result.map(|verdict| verdict.is_truthy()),
        };
    }
    let libraries = vm.splat(&declared.get(1).unwrap_or_default())?;
    libraries.iter().try_fold(true, |found, library| Ok(found && require(vm, library)?))
}

bound! {
    static FACTER_FUNCTIONS;
    "value" (1) => |bridge, _, args| fact(bridge, &args[0]),
    "[]" | "fact" (1) => |bridge, _, args| {
        let value = fact(bridge, &args[0])?;
        Ok(if value.is_nil() { value } else { Ruby::native(&FACT, value) })
    },
    "to_hash" (0) => |bridge, _, _| {
        let facts = Value::Hash(bridge.node.facts.clone());
        bridge.to_ruby(&facts.apart())
    },
    "version" (0) => |bridge, _, _| fact(bridge, &Ruby::from(name!("facterversion"))),
    "debug" | "warn" | "warnonce" (1) => |bridge, _, args| log(bridge, Level::Debug, args),
}

methods! {
    static RUN_MODE_METHODS for Ruby;
    "name" (0) => |_, _, _| Ok(Ruby::symbol("server")),
    "server?" | "master?" (0) => |_, _, _| Ok(true.into()),
    "agent?" | "user?" (0) => |_, _, _| Ok(false.into()),
}

methods! {
    static FACT_METHODS for Ruby;
    "value" (0) => |vm, this, _| vm.payload::<Ruby>(this).cloned(),
}

/// A fact of the node, or the part of one that a dotted name leads to.
fn fact(bridge: &mut Bridge<'_, '_>, name: &Ruby) -> Raising {
    let name = bridge.name(name)?;
    let value = bridge.ask(ScopeHandle::TOP, Question::Fact(name), &mut [])?;
    bridge.to_ruby(&value)
}

methods! {
    static TRANSLATION for Ruby;
    "_" (1) => |_, _, args| Ok(args.at(0)),
    "n_" (3) => |_, _, args| Ok(args.at(usize::from(!matches!(args[2], Ruby::Int(1))))),
}
