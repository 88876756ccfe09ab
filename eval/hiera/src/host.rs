//! What Hiera is told about an environment, and what it may ask of a compile.

use bunraku_model::semantics::DataLayers;
use bunraku_model::{Diagnostic, Level, Result, Value};
use bunraku_primitives::Name;

/// Puppet's `strict` setting.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strictness {
    /// Doubtful data passes in silence.
    Off,
    /// Doubtful data gets a warning, as in Puppet 7.
    Warning,
    /// Doubtful data is an error, as in Puppet 8.
    #[default]
    Error,
}

/// Where an environment's data is, and how to treat what is missing. Paths are absolute.
#[derive(Clone, Default)]
pub struct Settings {
    /// The name of the environment, which back ends can ask for.
    pub environment_name: String,
    /// The folder of the environment.
    pub environment_root: Option<String>,
    /// The layers that this version of Puppet has.
    pub layers: DataLayers,
    /// The `environment_data_provider` of `environment.conf`.
    pub environment_data_provider: Option<String>,
    /// Where a relative `datadir` of version 3 starts, if not beside its `hiera.yaml`.
    pub working_folder: Option<String>,
    /// The `hiera.yaml` of the global layer.
    pub global_config: Option<String>,
    /// The folder of a last layer: its `hiera.yaml` if it has one, or else its YAML files.
    pub fallback: Option<String>,
    /// How to treat an unknown variable, a data file that holds no hash, and the like.
    pub strictness: Strictness,
    /// Private keys in PEM form, one after the other, for all eyaml values. The code under test
    /// never sees them.
    pub eyaml_key: Option<String>,
    /// Whether an encrypted value with no key becomes a stand-in rather than an error.
    pub placeholders: bool,
}

/// What the name of a back end stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Function {
    /// No function has the name.
    Missing,
    /// One of Puppet's own functions, which nothing replaces.
    BuiltIn,
    /// A function in Puppet or Ruby.
    Custom,
}

/// The compile, seen from the scope in which a lookup starts.
pub trait Asker {
    /// Whether there is a file or folder at `path`.
    fn exists(&mut self, path: &str) -> bool;

    /// The content of a file.
    fn read(&mut self, path: &str) -> Result<Vec<u8>>;

    /// The files that match a pattern, in the order of Ruby's `Dir.glob`.
    fn glob(&mut self, pattern: &str) -> Result<Vec<String>>;

    /// The folder of a module, if there is one of that name.
    fn module_root(&mut self, name: &str) -> Option<String>;

    /// The value of a variable such as `x`, `::x` or `a::x`, if it is set.
    fn variable(&mut self, name: Name) -> Option<Value>;

    /// What there is to say about interpolating a variable, or a `key` of its value.
    fn remark_on(
        &mut self,
        _variable: &str,
        _value: &Value,
        _key: Option<&Value>,
    ) -> Option<Diagnostic> {
        None
    }

    /// Whether an unknown variable that `strict` refuses is to be reported, and then taken as empty.
    fn surveys(&self) -> bool {
        false
    }

    /// A number that stays the same only while the variables do, unless Hiera calls a function.
    /// It saves looking at them again for each parameter of a class.
    fn fixed_view(&self) -> Option<u32> {
        None
    }

    /// The setting `strict`, if code has changed it for this compile.
    fn changed_strictness(&self) -> Option<Strictness> {
        None
    }

    /// May refuse a value that a location has.
    fn check_found(&mut self, _value: &Value) -> Result<()> {
        Ok(())
    }

    /// The class that the scope is in, which version 3 knows as `calling_class`.
    fn calling_class(&mut self) -> Option<Name>;

    /// Looks for the function that a hierarchy names. If it declares the type of its result, that
    /// must be within the type that `result_type` spells.
    fn function(&mut self, name: Name, result_type: &str) -> Result<Function>;

    /// Calls a function, which may look up further keys through the same session. It says that it
    /// has no value by failing with [`no_such_key`](crate::no_such_key).
    fn call(&mut self, name: Name, arguments: &mut [Value]) -> Result<Value>;

    /// The type that `text` spells, as a value.
    fn parse_type(&mut self, text: &str) -> Result<Value>;

    /// Records a warning.
    fn warn(&mut self, warning: Diagnostic);
}

impl Strictness {
    /// Fails with `fault` if strict, and otherwise gives it back as a warning.
    pub(crate) fn soften(self, mut fault: Diagnostic) -> Result<Diagnostic> {
        if self == Strictness::Error {
            return Err(fault);
        }
        fault.level = Level::Warning;
        Ok(fault)
    }
}
