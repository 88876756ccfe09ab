//! From Prism's tree, which borrows the source and stays on its thread, to a [`Program`].

/// Picks the arm for a node's kind. Prism offers an `as_…` method for each kind, and no enum that
/// holds the typed nodes.
macro_rules! by_kind {
    (match $node:ident { _ => $other:expr $(,)? }) => {
        $other
    };
    (match $node:ident { $kind:ident($typed:pat) => $arm:expr, $($others:tt)* }) => {
        if let Some($typed) = $node.$kind() { $arm } else { by_kind!(match $node { $($others)* }) }
    };
    (match $node:ident { $kind:ident($typed:pat) => $arm:block $($others:tt)* }) => {
        by_kind!(match $node { $kind($typed) => $arm, $($others)* })
    };
}

mod calls;
mod control;
mod definitions;
mod exits;
mod literals;
mod patterns;
mod variables;

use bunraku_primitives::{Name, with_stack};
use ruby_prism::{ConstantId, ConstantList, Location, Node, Options, StatementsNode};
use std::sync::Arc;

use crate::core::text::encoding_named;
use crate::limits::MAX_NESTING;
use crate::program::tree::{Body, BodyId, Expr, Parameters, Slot};
use crate::{Encoding, Program, SyntaxError, Version};

/// The interpreter checks its stack once in this many levels of nesting.
const LEVELS_PER_STACK_CHECK: usize = 16;
/// Prism recurses in C, where the stack cannot grow: at most once a byte, up to its own limit.
const PRISM_STACK_PER_LEVEL: usize = if cfg!(debug_assertions) { 4096 } else { 1536 };
const PRISM_MAX_LEVELS: usize = 10_000;

/// Where source code stands.
pub(crate) struct Setting {
    pub(crate) version: Version,
    pub(crate) file: Name,
    /// The number of the first line.
    pub(crate) line: i32,
    /// For `eval`: the local variables of each enclosing frame, outermost first.
    pub(crate) enclosing: Vec<Vec<Name>>,
}

impl Setting {
    pub(crate) fn file(version: Version, file: Name) -> Setting {
        Setting { version, file, line: 1, enclosing: Vec::new() }
    }

    fn options(&self) -> Options {
        let options = Options::default()
            .line(self.line)
            .version(self.version.release().syntax)
            .partial_script(true);
        if self.enclosing.is_empty() {
            return options;
        }
        let names = self.enclosing.iter().flatten().map(|name| name.as_bytes().to_vec()).collect();
        options
            .scopes(vec![ruby_prism::Scope::default().locals(names), ruby_prism::Scope::default()])
    }
}

/// Does `work` on a stack that is large enough for Prism to parse `source`.
pub fn with_parser_stack<T>(source: &[u8], work: impl FnOnce() -> T) -> T {
    let stack = source.len().clamp(128, PRISM_MAX_LEVELS) * PRISM_STACK_PER_LEVEL;
    stacker::maybe_grow(stack, stack, work)
}

pub(crate) fn lower(source: &[u8], setting: &Setting) -> Result<Program, SyntaxError> {
    with_parser_stack(source, || {
        let options = setting.options().build();
        let parsed = ruby_prism::parse_with_options(source, &options);
        if let Some(error) = parsed.errors().next() {
            let message = String::from_utf8_lossy(error.message()).into_owned();
            return Err(SyntaxError {
                // Prism's bindings give no code for this.
                is_limit: message == "nesting too deep",
                is_encoding: str::from_utf8(error.location().as_slice()).is_err(),
                is_at_end: error.location().start() as usize >= source.trim_ascii_end().len(),
                message,
                line: line(&error.location()),
            });
        }
        let encoding = source_encoding(source, &parsed);
        let enclosing = setting.enclosing.iter().map(|locals| Scope::new(locals.clone(), true));
        let mut lowerer = Lowerer {
            version: setting.version,
            file: setting.file,
            encoding: encoding.unwrap_or_default(),
            scopes: enclosing.collect(),
            top_scope: setting.enclosing.len(),
            bodies: Vec::new(),
            first_def: None,
            constant_sites: 0,
            depth: 0,
            fault: None,
        };
        let root = parsed.node();
        if let Some(program) = root.as_program_node() {
            let locals = names(&program.locals());
            lowerer.body(&root, locals, true, |this| {
                let code = match encoding {
                    Some(_) => this.statements(Some(program.statements())),
                    None => Expr::Unsupported("the encoding of this source code"),
                };
                (Parameters::default(), code)
            });
        }
        match lowerer.fault {
            Some(fault) => Err(fault),
            None => Ok(Program {
                version: setting.version,
                file: setting.file,
                first_def: lowerer.first_def,
                constant_sites: lowerer.constant_sites,
                bodies: lowerer.bodies,
            }),
        }
    })
}

/// The encoding that the first line names, or the second after `#!`. `None` if it is unknown here.
fn source_encoding(source: &[u8], parsed: &ruby_prism::ParseResult<'_>) -> Option<Encoding> {
    let lines = 1 + usize::from(source.starts_with(b"#!"));
    let head: usize =
        source.split_inclusive(|&byte| byte == b'\n').take(lines).map(<[u8]>::len).sum();
    let head = source[..head].as_ptr_range();
    let comment = parsed.magic_comments().find(|comment| {
        head.contains(&comment.key().as_ptr())
            && comment.key().to_ascii_lowercase().ends_with(b"coding")
    });
    let Some(comment) = comment else { return Some(Encoding::Utf8) };
    encoding_named(String::from_utf8_lossy(comment.value()).trim_end_matches("-unix"))
}

struct Lowerer {
    version: Version,
    file: Name,
    encoding: Encoding,
    scopes: Vec<Scope>,
    /// The position of the program's top level in `scopes`, after those around an `eval`.
    top_scope: usize,
    bodies: Vec<Arc<Body>>,
    first_def: Option<u32>,
    constant_sites: u32,
    depth: usize,
    /// The first fault that the parser has let through.
    fault: Option<SyntaxError>,
}

/// The body that is being lowered, or one around it.
struct Scope {
    locals: Vec<Name>,
    /// Whether the variables of the next outer scope can be seen.
    is_open: bool,
    in_loop: bool,
    /// For a method: what a bare `super` passes on.
    forwarded: Option<Vec<calls::Forwarded>>,
}

impl Scope {
    fn new(locals: Vec<Name>, is_open: bool) -> Scope {
        Scope { locals, is_open, in_loop: false, forwarded: None }
    }
}

fn line(location: &Location<'_>) -> u32 {
    location.start_line().max(1).unsigned_abs()
}

fn name(id: ConstantId<'_>) -> Name {
    Name::new(&String::from_utf8_lossy(id.as_slice()))
}

fn names(list: &ConstantList<'_>) -> Vec<Name> {
    list.iter().map(name).collect()
}

/// Notes the line of `node` before `expr` runs.
fn at(node: &Node<'_>, expr: Expr) -> Expr {
    Expr::At(line(&node.location()), Box::new(expr))
}

impl Lowerer {
    fn expr(&mut self, node: &Node<'_>) -> Expr {
        let expr = self.descend(node, |this| {
            this.call_like(node)
                .or_else(|| this.variable(node))
                .or_else(|| this.literal(node))
                .or_else(|| this.control(node))
                .or_else(|| this.definition(node))
                .or_else(|| this.update(node))
                .unwrap_or_else(|| at(node, Expr::Unsupported(describe_unsupported(node))))
        });
        let expr = expr.unwrap_or_default();
        if (self.depth + 1).is_multiple_of(LEVELS_PER_STACK_CHECK) {
            Expr::Deep(Box::new(expr))
        } else {
            expr
        }
    }

    /// Goes one level deeper, unless that is past the limit.
    fn descend<T>(&mut self, node: &Node<'_>, lower: impl FnOnce(&mut Self) -> T) -> Option<T> {
        if self.depth >= MAX_NESTING {
            let message = format!("the code nests more than {MAX_NESTING} deep");
            self.fault.get_or_insert(SyntaxError {
                message,
                line: line(&node.location()),
                is_limit: true,
                ..SyntaxError::default()
            });
            return None;
        }
        self.depth += 1;
        let lowered = with_stack(|| lower(self));
        self.depth -= 1;
        Some(lowered)
    }

    fn optional(&mut self, node: Option<Node<'_>>) -> Expr {
        node.map(|node| self.expr(&node)).unwrap_or_default()
    }

    fn both(&mut self, first: &Node<'_>, second: &Node<'_>) -> Box<[Expr; 2]> {
        Box::new([self.expr(first), self.expr(second)])
    }

    fn statements(&mut self, statements: Option<StatementsNode<'_>>) -> Expr {
        let Some(list) = statements.map(|statements| statements.body()) else { return Expr::Nil };
        if list.len() > 1 {
            Expr::Sequence(list.iter().map(|node| self.expr(&node)).collect())
        } else {
            self.optional(list.first())
        }
    }

    /// Lowers code that gets a frame of its own.
    fn body(
        &mut self,
        node: &Node<'_>,
        locals: Vec<Name>,
        is_open: bool,
        lower: impl FnOnce(&mut Self) -> (Parameters, Expr),
    ) -> BodyId {
        self.scopes.push(Scope::new(locals, is_open));
        let (parameters, code) = lower(self);
        let locals = self.scopes.pop().map(|scope| scope.locals).unwrap_or_default();
        let (id, line) = (self.bodies.len(), line(&node.location()));
        self.bodies.push(Arc::new(Body { id, line, locals, parameters, code }));
        id
    }

    fn scope(&mut self) -> &mut Scope {
        self.scopes.last_mut().expect("code is lowered inside a body")
    }

    /// The slot of a variable, which is declared here if no visible scope has it.
    fn slot(&mut self, name: Name) -> Slot {
        for (depth, scope) in self.scopes.iter().rev().enumerate() {
            if let Some(index) = scope.locals.iter().position(|local| *local == name) {
                return Slot { depth: depth as u32, index: index as u32 };
            }
            if !scope.is_open {
                break;
            }
        }
        self.declare(name)
    }

    fn declare(&mut self, name: Name) -> Slot {
        let locals = &mut self.scope().locals;
        locals.push(name);
        Slot { depth: 0, index: locals.len() as u32 - 1 }
    }
}

fn describe_unsupported(node: &Node<'_>) -> &'static str {
    match node {
        Node::ImaginaryNode { .. } => "an imaginary literal",
        Node::AliasGlobalVariableNode { .. } => "an alias of a global variable",
        Node::PreExecutionNode { .. } => "a `BEGIN` block",
        Node::PostExecutionNode { .. } => "an `END` block",
        Node::MatchLastLineNode { .. } | Node::InterpolatedMatchLastLineNode { .. } => {
            "a bare regular expression as a condition"
        }
        _ => "this kind of expression",
    }
}
