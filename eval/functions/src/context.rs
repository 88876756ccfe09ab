//! What a built-in function may ask of the compile that calls it.

use std::time::SystemTime;

use bunraku_model::value::{Map, Tracking};
use bunraku_model::{Diagnostic, Dialect, Level, Semantics, Type, Value};
use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use crate::Flow;

/// A handle on the lambda of a call, which [`Context::call_block`] runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Block {
    /// Tells the context which lambda is meant.
    pub id: u32,
    /// How many arguments it needs.
    pub min: u8,
    /// How many arguments it takes at most, or [`Block::ANY`] if it captures the rest.
    pub max: u8,
    /// Whether any parameter declares a type.
    pub typed: bool,
}

impl Block {
    /// The `max` of a lambda whose last parameter captures the rest.
    pub const ANY: u8 = u8::MAX;

    /// Whether the lambda can be called with `count` arguments.
    pub fn takes(self, count: usize) -> bool {
        usize::from(self.min) <= count && (self.max == Block::ANY || count <= usize::from(self.max))
    }
}

/// The folder of a module in which a relative path such as `ntp/step.conf` is sought.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Folder {
    /// `files`.
    Files,
    /// `templates`.
    Templates,
}

/// Where the text of a template is.
#[derive(Clone, Copy, Debug)]
pub enum Template<'a> {
    /// In a file: an absolute path, or `module/file`, as the code gave it.
    File(&'a str),
    /// In the argument itself.
    Inline(&'a str),
}

/// The function that declares classes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Inclusion {
    /// `include`.
    Include,
    /// `contain`: the current class or define also contains them.
    Contain,
    /// `require`: the current class or define also depends on them.
    Require,
}

/// The resources of a call of `create_resources`.
#[derive(Debug)]
pub struct Declaration<'a> {
    /// The type in lower case and without `@`. It may be `class`.
    pub type_name: &'a str,
    /// Whether they are virtual. Exported resources are.
    pub is_virtual: bool,
    /// Whether they are exported.
    pub exported: bool,
    /// Each title, or array of titles, with its attributes by name. Values may be `undef`.
    pub entries: &'a [(&'a Value, &'a Map)],
    /// The attributes of each entry that does not give them itself.
    pub defaults: &'a Map,
}

/// A question of `defined`. Names are as the code gave them.
#[derive(Clone, Copy, Debug)]
pub enum Defined<'a> {
    /// Whether a variable, named without its `$`, is set, even to `undef`.
    Variable(&'a str),
    /// Whether a built-in, custom or defined resource type exists.
    ResourceType(&'a str),
    /// Whether a class exists, declared or not. The main class has the empty name.
    Class(&'a str),
    /// Whether a resource is in the catalog. The type `class` asks after a declared class.
    Resource {
        /// The resource's type.
        type_name: &'a str,
        /// Its title or alias.
        title: &'a str,
    },
}

/// The arguments of `lookup`, `hiera`, `hiera_array`, `hiera_hash` or `hiera_include`.
#[derive(Debug, Default)]
pub struct Lookup<'a> {
    /// A key, or an array of keys to try in order.
    pub name: Value,
    /// The type that the result must have.
    pub value_type: Option<&'a Type>,
    /// A merge strategy by name or as a hash, or `undef`.
    pub merge: Value,
    /// The result if nothing is found.
    pub default: Option<Value>,
    /// A lambda that gives the result if nothing is found. It receives `name`.
    pub block: Option<Block>,
    /// The `override` hash, or `undef`.
    pub overrides: Value,
    /// The `default_values_hash`, or `undef`.
    pub defaults: Value,
    /// Set for the `hiera*` functions: their extra hierarchy levels, or `undef`.
    pub legacy: Option<Value>,
}

/// A call of one of Hiera's functions.
#[derive(Debug)]
pub enum HieraCall<'a> {
    /// A search of the hierarchy.
    Lookup(Lookup<'a>),
    /// `yaml_data`, `json_data`, `hocon_data` or `eyaml_lookup_key`, called from code.
    Backend {
        /// The function.
        name: &'static str,
        /// Its arguments. The last is still to be checked for being a `Puppet::LookupContext`.
        arguments: &'a [Value],
    },
}

/// What the built-in functions remember during one compile.
#[derive(Debug, Default)]
pub struct FunctionState {
    /// The deprecations that have been reported.
    pub(crate) warned: Vec<&'static str>,
    /// The annotation type, the annotated value and the annotation, from `annotate`.
    pub(crate) annotations: Vec<(Type, Value, Value)>,
    unwrapped: IndexSet<Value, FxBuildHasher>,
}

impl FunctionState {
    /// The level at which the functions called so far give what they do in Puppet.
    pub fn tracking_needed(&self) -> Tracking {
        let mut annotated = self.annotations.iter().map(|(_, value, _)| value);
        match annotated.any(|value| matches!(value, Value::Array(_) | Value::Hash(_))) {
            true => Tracking::Collections,
            false => Tracking::Off,
        }
    }

    /// Notes that code has had the content of a `Sensitive` value.
    pub fn note_unwrapped(&mut self, secret: &Value) {
        self.unwrapped.insert(secret.clone());
    }

    /// The text of each string and number in what was unwrapped, for reports to mask.
    pub fn unwrapped_texts(&self) -> Vec<String> {
        let (mut pending, mut texts) = (Vec::from_iter(&self.unwrapped), Vec::new());
        while let Some(value) = pending.pop() {
            match value {
                Value::Array(items) => pending.extend(items.iter()),
                Value::Hash(entries) => pending.extend(entries.values()),
                Value::Sensitive(inner) => pending.push(inner),
                Value::Undef | Value::Default | Value::Bool(_) => {}
                leaf => texts.push(leaf.to_string()),
            }
        }
        texts
    }
}

/// The compile, seen from the scope in which a function is called.
///
/// Errors and messages need no place: the context knows the call and adds it.
pub trait Context {
    /// The version of the language.
    fn dialect(&self) -> Dialect;

    /// The switches of that version.
    #[inline]
    fn semantics(&self) -> &'static Semantics {
        Semantics::of(self.dialect())
    }

    /// The functions' own state, which starts as its default and lasts for one compile.
    fn state(&mut self) -> &mut FunctionState;

    /// Whether messages of this level are kept, and so worth making.
    fn keeps(&self, level: Level) -> bool;

    /// Records a warning or log message.
    fn log(&mut self, message: Diagnostic);

    /// The current time.
    fn now(&mut self) -> SystemTime;

    /// Runs a lambda, which may take the values out of `arguments`.
    ///
    /// The context stops `next()`. If the lambda ends in `break()`, the first argument must be
    /// back in its place, because `reduce` then returns its memo.
    fn call_block(&mut self, block: Block, arguments: &mut [Value]) -> Flow;

    /// Whether a lambda is sure to give its first argument, if that is a string, followed by text
    /// that does not depend on it.
    fn block_only_appends(&self, _: Block) -> bool {
        false
    }

    /// The `Callable` type of a lambda.
    fn block_type(&mut self, block: Block) -> Flow<Type>;

    /// Calls any function by name, which may take the values out of `arguments`.
    fn call_function(&mut self, name: &str, arguments: &mut [Value], block: Option<Block>) -> Flow;

    /// The value of a variable such as `x`, `::x` or `a::x`. An unset one is no fault.
    fn variable(&mut self, name: &str) -> Option<Value>;

    /// Tells that a function reads a key of a hash for the code, which may be a legacy fact.
    fn note_key(&mut self, _hash: &Value, _key: &Value) {}

    /// The type that `text` spells, with aliases resolved as for the calling code.
    fn parse_type(&mut self, text: &str) -> Flow<Type>;

    /// Passes what `new` has made through the constructor that a module wrote for its type, if any.
    fn initialize(&mut self, instance: Value) -> Flow;

    /// The absolute path of an existing file, given as an absolute path or as `module/file`.
    fn find_file(&mut self, folder: Folder, path: &str) -> Option<String>;

    /// The content of a file that [`Context::find_file`] found.
    fn read_file(&mut self, path: &str) -> Flow<Vec<u8>>;

    /// The rows of a CSV file that [`Context::find_file`] found, as arrays.
    fn read_csv(&mut self, path: &str) -> Flow;

    /// Makes the current scope try relative names in one more namespace.
    fn add_namespace(&mut self, namespace: &str);

    /// The folder of a module.
    fn module_directory(&mut self, name: &str) -> Option<String>;

    /// The rows that PuppetDB gives for PQL or an AST.
    fn query_puppetdb(&mut self, query: &Value) -> Flow;

    /// Runs the program `command[0]` and gives its output, if the user allows that.
    fn run_program(&mut self, command: &[String]) -> Flow<Vec<u8>>;

    /// Renders an EPP template, with a hash of parameters if the call gave one.
    fn render_epp(&mut self, template: Template<'_>, parameters: Option<Value>) -> Flow;

    /// Renders an ERB template to a string, or to a binary if the result is not UTF-8.
    fn render_erb(&mut self, template: Template<'_>) -> Flow;

    /// Declares all the classes and then evaluates them. Names are in lower case, and start with
    /// `::` only in dialect 3.2, where other names are relative.
    fn include_classes(&mut self, names: &[&str], how: Inclusion) -> Flow<()>;

    /// Declares resources as a resource expression at the call would.
    fn declare(&mut self, declaration: Declaration<'_>) -> Flow<()>;

    /// What Ruby's `inspect` gives for a reference to a resource or class.
    fn inspect_reference(&mut self, reference: &Type) -> Flow<String>;

    /// Realizes virtual resources when collectors run. Each is a type and a title.
    fn realize(&mut self, resources: &[(&str, &str)]) -> Flow<()>;

    /// Adds a tag to the current class or define, or refuses an invalid one.
    fn tag(&mut self, tag: &str) -> Flow<()>;

    /// Whether the catalog or the current class or define has a tag, given in lower case.
    fn is_tagged(&mut self, tag: &str) -> bool;

    /// Answers a question of `defined`.
    fn is_defined(&mut self, question: Defined<'_>) -> Flow<bool>;

    /// Runs one of Hiera's functions, including its defaults, type check and errors.
    fn hiera(&mut self, call: HieraCall<'_>) -> Flow;
}
