//! A file as the rules see it.

use std::sync::Arc;

use bunraku_hiera::{Classes, Format, read_data};
use bunraku_lexer::TokenKind::*;
use bunraku_model::{Dialect, Result, Source, Span, Value};
use bunraku_syntax::Written;
use bunraku_syntax::tree::{self, Attribute, Expr, ExprKind, Parameter};
use bunraku_syntax::visit::{self, Visitor};

use super::names::Names;
use super::own_names::OwnNames;
use super::tokens::{Token, Tokens};
use super::{Linter, Settings};
use crate::FileKind;

/// A file of any kind. Only one in the Puppet language has tokens and a tree.
pub struct File<'a> {
    /// The absolute path.
    pub path: &'a str,
    pub kind: FileKind,
    pub source: &'a Arc<Source>,
    pub text: &'a str,
    pub tokens: &'a Tokens<'a>,
    pub tree: Option<&'a tree::Tree>,
    /// What a file of YAML or JSON holds.
    pub data: Option<Result<Value>>,
    /// Every expression and statement, outer ones first.
    pub exprs: Vec<&'a Expr>,
    pub lambdas: Vec<&'a tree::Lambda>,
    /// The classes and defined types.
    pub definitions: Vec<Definition<'a>>,
    pub resources: Vec<Resource<'a>>,
    pub settings: &'a Settings,
    pub dialect: Dialect,
    /// What the index knows, if there is one and it covers this file.
    pub names: Option<Names<'a>>,
    pub own_names: &'a OwnNames,
    /// Whether anyone will look at fixes. Some take a search of the repository to prove safe.
    pub wants_fixes: bool,
}

/// A class or a defined type.
pub struct Definition<'a> {
    pub is_class: bool,
    pub is_in_class: bool,
    pub keyword: Token<'a>,
    pub span: Span,
    pub tree: &'a tree::Definition,
}

impl Definition<'_> {
    pub fn noun(&self) -> &'static str {
        if self.is_class { "class" } else { "defined type" }
    }

    pub fn name(&self) -> &str {
        &self.tree.name.text
    }
}

/// One body of a resource declaration.
pub struct Resource<'a> {
    /// The type, if it is a bare word.
    pub type_name: &'a str,
    pub type_span: Span,
    pub attributes: &'a [Attribute],
    /// The colon after the title.
    pub colon: Token<'a>,
    /// The `;` or `}` that ends it.
    pub end: Token<'a>,
}

impl<'a> Resource<'a> {
    pub fn attribute(&self, name: &str) -> Option<&'a Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)
    }

    /// Its `=>` and those inside its values, in one group for each pair of braces.
    pub fn arrow_groups(&self) -> Vec<Vec<Token<'a>>> {
        let (mut groups, mut open) = (vec![Vec::new()], vec![0]);
        for token in self.colon.until(self.end) {
            match token.kind() {
                FatArrow => groups[open.last().copied().unwrap_or(0)].push(token),
                LeftBrace => {
                    open.push(groups.len());
                    groups.push(Vec::new());
                }
                RightBrace => drop(open.pop()),
                _ => {}
            }
        }
        groups
    }
}

impl<'a> File<'a> {
    pub fn new(
        linter: &'a Linter,
        (path, kind, source): (&'a str, FileKind, &'a Arc<Source>),
        tokens: &'a Tokens<'a>,
        written: Option<&'a Written>,
    ) -> File<'a> {
        let format = match kind {
            FileKind::Yaml | FileKind::HieraConfig => Some(Format::Yaml),
            FileKind::Json => Some(Format::Json),
            _ => None,
        };
        let mut file = File {
            data: format.map(|format| Ok(read_data(source, format, Classes::Any)?.value)),
            path,
            kind,
            source,
            text: source.text(),
            tokens,
            tree: written.map(|written| &written.parsed.tree),
            exprs: Vec::with_capacity(written.map_or(0, |written| written.tokens.len() / 2)),
            lambdas: Vec::new(),
            definitions: Vec::new(),
            resources: Vec::new(),
            settings: &linter.settings,
            dialect: linter.dialect,
            names: None,
            own_names: &linter.own_names,
            wants_fixes: true,
        };
        file.tree.into_iter().for_each(|tree| file.tree(tree));
        file.drop_resources_after_types();
        file
    }

    /// puppet-lint does not see a resource if the last word before its colon is a capitalised name,
    /// as in `Service['a'] -> class { 'b': }`. A repository that passes it must pass here too.
    fn drop_resources_after_types(&mut self) {
        self.resources.sort_by_key(|resource| resource.colon.span().start);
        let (mut seen, mut follows_type) = (self.tokens.at(0), false);
        self.resources.retain(|resource| {
            let mut token = resource.colon;
            while token.span().start > seen.span().start && !is_name(token) {
                token = token.previous();
            }
            follows_type = if is_name(token) { !token.is_word() } else { follows_type };
            seen = resource.colon;
            !follows_type
        });
    }

    pub fn text_at(&self, span: Span) -> &'a str {
        &self.text[span.range()]
    }

    /// The line on which a token starts.
    pub fn line(&self, token: Token) -> u32 {
        self.source.line(token.span().start)
    }

    /// The place and the text of each line, without its line break.
    pub fn lines(&self) -> impl Iterator<Item = (Span, &'a str)> {
        let (text, mut next) = (self.text, 0);
        memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]).map(move |end| {
            let start = std::mem::replace(&mut next, end + 1);
            let line = text[start..end].strip_suffix('\r').unwrap_or(&text[start..end]);
            (Span::new(start as u32, (start + line.len()) as u32), line)
        })
    }

    /// The line break that the file uses.
    pub fn line_break(&self) -> &'static str {
        let first = self.text.split_inclusive('\n').next().unwrap_or_default();
        if first.ends_with("\r\n") { "\r\n" } else { "\n" }
    }

    /// The parameters of the classes and defined types.
    pub fn parameters(&self) -> impl Iterator<Item = (&Definition<'a>, &'a Parameter)> {
        let all = self.definitions.iter();
        all.flat_map(|owner| owner.tree.parameters.iter().map(move |it| (owner, it)))
    }

    /// The attributes of one name in the resources of some types.
    pub fn attributes(&self, types: &[&str], name: &str) -> Vec<&'a Attribute> {
        let resources = self.resources.iter().filter(|it| types.contains(&it.type_name));
        resources.filter_map(|resource| resource.attribute(name)).collect()
    }

    /// The calls of functions, each with the function's name.
    pub fn calls(&self) -> impl Iterator<Item = (&'a str, &'a tree::Call)> {
        self.exprs.iter().filter_map(|expr| match &expr.kind {
            ExprKind::Call(call) => Some((word(&call.callee)?, &**call)),
            _ => None,
        })
    }

    fn add_resource(&mut self, resource: &'a tree::Resource) {
        for body in &resource.bodies {
            let colon = self.tokens.at(body.title.span.end).previous().next_code();
            let mut end = self.tokens.at(body.span.end);
            while !matches!(end.kind(), Semicolon | RightBrace | End) {
                // Comments and the lines of a heredoc can stand between.
                end = if end.kind() == LeftBrace { end.partner() } else { end }.next();
            }
            if colon.kind() == Colon {
                let type_name = word(&resource.type_name).unwrap_or_default();
                let (type_span, attributes) = (resource.type_name.span, &body.attributes[..]);
                self.resources.push(Resource { type_name, type_span, attributes, colon, end });
            }
        }
    }
}

impl<'a> Visitor<'a> for File<'a> {
    fn expr(&mut self, expr: &'a Expr) {
        self.exprs.push(expr);
        match &expr.kind {
            ExprKind::Class(tree) | ExprKind::Define(tree) => {
                let (span, keyword) = (expr.span, self.tokens.at(expr.span.start));
                let is_class = matches!(expr.kind, ExprKind::Class(_));
                let is_in_class = self.definitions.iter().rfind(|it| !it.is_in_class);
                let is_in_class =
                    is_in_class.is_some_and(|it| it.is_class && it.span.end > span.start);
                self.definitions.push(Definition { is_class, is_in_class, keyword, span, tree });
            }
            ExprKind::Resource(resource) => self.add_resource(resource),
            _ => {}
        }
        visit::walk_expr(self, expr);
    }

    fn lambda(&mut self, lambda: &'a tree::Lambda) {
        self.lambdas.push(lambda);
        visit::walk_lambda(self, lambda);
    }
}

/// Whether a token is a name of a type, or a word that is not called.
fn is_name(token: Token) -> bool {
    token.is_other_type() || token.is_word() && token.next().kind() != LeftParen
}

/// The text of a bare word.
pub fn word(expr: &Expr) -> Option<&str> {
    if let ExprKind::Name(text) = &expr.kind { Some(text) } else { None }
}

/// The text of a bare word, or of a string with no interpolation.
pub fn literal_text(expr: &Expr) -> Option<&str> {
    if let ExprKind::Name(text) | ExprKind::String(text) = &expr.kind { Some(text) } else { None }
}

/// The `Optional` of `Optional` or `Optional[String]`.
pub fn type_name(expr: &Expr) -> Option<&str> {
    let head = if let ExprKind::Access(access) = &expr.kind { &access.target } else { expr };
    if let ExprKind::TypeName(name) = &head.kind { Some(name) } else { None }
}

/// The elements of an array, or any other expression alone.
pub fn elements(expr: &Expr) -> &[Expr] {
    if let ExprKind::Array(all) = &expr.kind { all } else { std::slice::from_ref(expr) }
}
