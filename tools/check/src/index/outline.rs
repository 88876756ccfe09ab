//! What one file defines and uses, as plain data.

use std::sync::Arc;

use bunraku_model::{Source, Span};
use rustc_hash::FxHashMap;
use smol_str::SmolStr;

/// What a name stands for. Each kind has names of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Kind {
    /// A class.
    Class,
    /// A defined type, a type in Ruby or one of Puppet's own.
    ResourceType,
    /// A function in either language, or one of Puppet's own.
    Function,
    /// A type alias, or a data type in Ruby. As a use, any capitalised name.
    DataType,
    /// A Bolt plan.
    Plan,
    /// A node definition.
    Node,
    /// A template, named `module/file`.
    Template,
    /// A file that a module serves, named `module/file`.
    File,
    /// A variable, named as it is written but without its `$`.
    Variable,
    /// An attribute of a resource, or an argument of a template.
    Attribute,
    /// A Hiera key that is looked up, without its dotted parts.
    Key,
    /// A Hiera key that a data file sets.
    Setting,
}

/// What a definition is written in.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The Puppet language.
    #[default]
    Puppet,
    /// A module's Ruby.
    Ruby,
    /// It is part of Puppet, and has no file.
    BuiltIn,
}

/// The names in one file.
#[derive(Debug)]
#[non_exhaustive]
pub struct Outline {
    /// The file.
    pub source: Arc<Source>,
    /// Whether it has no syntax error, so that nothing is missing here.
    pub is_whole: bool,
    /// What it defines, in order.
    pub definitions: Vec<Definition>,
    /// The scopes of its variables. The first is the whole file's.
    pub scopes: Vec<Scope>,
    /// The names that it has literally. A parameter or an assignment is a use of its variable too.
    pub uses: Vec<Use>,
}

/// Something that other files can name.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Definition {
    /// What it is.
    pub kind: Kind,
    /// Its full name, with no leading `::`.
    pub name: SmolStr,
    /// What it is written in.
    pub origin: Origin,
    /// Where its name stands.
    pub name_span: Span,
    /// All of its text.
    pub span: Span,
    /// Its documentation, without what is said of each parameter.
    pub doc: String,
    /// The ways to call a function, such as `join(Array $array, String $glue?)`, or what a type
    /// alias stands for.
    pub signatures: Vec<String>,
    /// The class that it inherits, in lower case.
    pub parent: Option<SmolStr>,
    /// Its parameters or attributes. A function that is not in Puppet has only `signatures`.
    pub parameters: Vec<Parameter>,
    /// Whether it may have more parameters than can be seen without running it.
    pub is_open: bool,
    /// The position of its body among the file's scopes.
    pub scope: Option<usize>,
}

/// A parameter, or an attribute of a resource type.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Parameter {
    /// Its name, without a `$`.
    pub name: SmolStr,
    /// Where its name stands.
    pub span: Span,
    /// Its type, as written.
    pub data_type: Option<String>,
    /// Its default, as written.
    pub default: Option<String>,
    /// The words that a type which is not in Puppet lists for it.
    pub choices: Vec<String>,
    /// Its documentation.
    pub doc: String,
}

/// A stretch of code that has variables of its own.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Scope {
    /// All of its text, parameters included.
    pub span: Span,
    /// For a lambda, the scope that it stands in.
    pub outer: Option<usize>,
    /// The position of the definition whose body it is.
    pub definition: Option<usize>,
    /// For each variable, its parameter or its assignments. Branches can have one each.
    pub variables: FxHashMap<SmolStr, Vec<Binding>>,
}

/// Where a variable gets its value.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Binding {
    /// Where its name stands.
    pub name_span: Span,
    /// The whole parameter or assignment.
    pub span: Span,
}

/// A name where it stands.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Use {
    /// What it must stand for.
    pub kind: Kind,
    /// The name as it is written.
    pub name: SmolStr,
    /// Where it stands, without quotes.
    pub span: Span,
    /// The position of the scope that it is in.
    pub scope: usize,
    /// What an attribute belongs to: a class, a resource type or a template.
    pub owner: Option<(Kind, SmolStr)>,
}

impl Outline {
    pub(crate) fn empty(source: &Arc<Source>) -> Outline {
        let whole = Scope { span: Span::new(0, source.text().len() as u32), ..Scope::default() };
        let (definitions, uses) = Default::default();
        Outline {
            source: Arc::clone(source),
            is_whole: true,
            definitions,
            scopes: vec![whole],
            uses,
        }
    }

    /// The file's path, which is empty for what is built in.
    pub fn path(&self) -> &str {
        self.source.path().map_or("", |path| path)
    }

    /// The use at an offset, which may also be just behind it.
    pub fn use_at(&self, offset: u32) -> Option<&Use> {
        self.uses.iter().rfind(|it| it.span.start <= offset && offset <= it.span.end)
    }

    /// The position of the innermost scope around an offset.
    pub fn scope_at(&self, offset: u32) -> usize {
        let holds = |scope: &Scope| scope.span.start <= offset && offset <= scope.span.end;
        self.scopes.iter().rposition(holds).unwrap_or(0)
    }

    /// A scope, and for a lambda's those around it.
    pub fn scopes_around(&self, scope: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(scope), |&inner| self.scopes[inner].outer)
    }
}

impl Definition {
    pub(super) fn new(kind: Kind, name: impl Into<SmolStr>, origin: Origin) -> Definition {
        let (name_span, span, doc, signatures, parent, parameters, scope) = Default::default();
        let (name, is_open) = (name.into(), origin == Origin::Ruby);
        Definition {
            kind,
            name,
            origin,
            name_span,
            span,
            doc,
            signatures,
            parent,
            parameters,
            is_open,
            scope,
        }
    }

    /// The parameter of this name.
    pub fn parameter(&self, name: &str) -> Option<&Parameter> {
        self.parameters.iter().find(|parameter| parameter.name == name)
    }

    /// Takes comments in the style of puppet-strings, and gives each parameter its `@param`.
    pub(super) fn document(&mut self, comments: &str) {
        let positions: FxHashMap<_, _> =
            self.parameters.iter().enumerate().map(|(at, it)| (it.name.clone(), at)).collect();
        let mut described = None;
        for mut line in comments.lines() {
            if !line.is_empty() && !line.starts_with([' ', '\t']) {
                let tag =
                    parameter_tag(line).and_then(|(name, rest)| Some((positions.get(name)?, rest)));
                described = tag.map(|(at, _)| *at);
                line =
                    tag.map_or(line.trim_start_matches("@summary").trim_start(), |(_, rest)| rest);
            }
            match described {
                Some(at) => self.parameters[at].doc.extend([line.trim(), "\n"]),
                None => self.doc.extend([line, "\n"]),
            }
        }
        let docs = self.parameters.iter_mut().map(|it| &mut it.doc).chain([&mut self.doc]);
        docs.for_each(|doc| *doc = doc.trim().to_owned());
    }
}

/// The name and the text of `@param [Type] name text`.
fn parameter_tag(line: &str) -> Option<(&str, &str)> {
    let mut rest = line.strip_prefix("@param ")?.trim_start();
    if rest.starts_with('[') {
        let mut open = 0;
        let end = rest.find(|c| {
            open += i32::from(c == '[') - i32::from(c == ']');
            open == 0
        })?;
        rest = rest[end + 1..].trim_start();
    }
    let (name, text) = rest.split_once(' ').unwrap_or((rest, ""));
    Some((name.trim_start_matches('$'), text))
}
