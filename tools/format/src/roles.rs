//! What the tree knows about each piece, and which pieces belong in one column.

use bunraku_syntax::TokenKind;
use bunraku_syntax::tree::{
    Attribute, Block, Definition, Entry, Expr, ExprKind as K, Lambda, Parameter, Tree,
};
use bunraku_syntax::visit::{self, Visitor};

use crate::columns::{Cell, Column, Style};
use crate::pieces::{Piece, code_from};

/// What a piece is, beyond its kind of token.
#[derive(Clone, Copy, Default)]
pub(crate) struct Roles {
    /// It starts a statement, or an option of a `case`.
    pub starts_statement: bool,
    /// It starts what leads to a body: a conditional, an option or a definition.
    pub starts_heading: bool,
    /// It is the `{` of such a body.
    pub opens_body: bool,
    /// It is a `{` with statements inside.
    pub opens_block: bool,
    /// It is a `(` or `[` that neither calls nor indexes what is before it.
    pub stands_apart: bool,
    /// It is the `(` after a function's name in its definition.
    pub opens_signature: bool,
    /// It is an operator with one operand, or the first `|` of a lambda.
    pub is_prefix: bool,
    /// It is part of a type's parameters.
    pub is_in_type: bool,
    /// It is the `:` after a resource's title.
    pub ends_title: bool,
    /// It ends the last item of a list that may have a comma there.
    pub ends_items: bool,
}

/// Gives the pieces their roles, and finds the columns among them.
pub(crate) fn assign(tree: &Tree, pieces: &mut [Piece]) -> Vec<Column> {
    let mut marker = Marker { pieces, columns: Vec::new(), is_in_resource: false, type_end: 0 };
    marker.statements(&tree.body);
    marker.columns
}

struct Marker<'p, 'a> {
    pieces: &'p mut [Piece<'a>],
    columns: Vec<Column>,
    is_in_resource: bool,
    /// Where the parameters of the latest type end.
    type_end: u32,
}

impl<'t> Visitor<'t> for Marker<'_, '_> {
    fn block(&mut self, block: &'t Block) {
        self.at(block.span.start).opens_block = true;
        self.statements(block);
    }

    fn lambda(&mut self, lambda: &'t Lambda) {
        // Dialect 3.2 may have the brace first.
        let first = self.position(lambda.span.start);
        let bar = first + usize::from(self.pieces[first].kind == TokenKind::LeftBrace);
        self.pieces[code_from(self.pieces, bar)].roles.is_prefix = true;
        visit::walk_lambda(self, lambda);
    }

    fn parameter(&mut self, parameter: &'t Parameter) {
        if parameter.captures_rest {
            let before =
                parameter.data_type.as_ref().map_or(parameter.span.start, |it| it.span.end);
            self.at(before).is_prefix = true;
        }
        visit::walk_parameter(self, parameter);
    }

    fn expr(&mut self, expr: &'t Expr) {
        let (start, was_in_resource) = (expr.span.start, self.is_in_resource);
        match &expr.kind {
            K::Interpolated(_) | K::Heredoc(_) => return,
            K::Unary(..) => self.at(start).is_prefix = true,
            K::Paren(_) => self.at(start).stands_apart = true,
            K::Array(elements) => {
                self.at(start).stands_apart = true;
                self.end_items(elements.last().map(|last| last.span.end));
            }
            K::Access(it) if matches!(it.target.kind, K::TypeName(_)) && start >= self.type_end => {
                self.type_end = expr.span.end;
                let (first, after) = (self.position(start), self.position(expr.span.end));
                self.pieces[first..after].iter_mut().for_each(|it| it.roles.is_in_type = true);
            }
            K::Hash(entries) => self.entries(entries, expr),
            K::Selector(selector) => self.entries(&selector.entries, expr),
            K::Resource(resource) => {
                self.is_in_resource = true;
                for body in &resource.bodies {
                    self.at(body.title.span.end).ends_title = true;
                    self.attributes(&body.attributes);
                }
                let bodies = resource.bodies.iter();
                let firsts = bodies
                    .filter_map(|it| Some((it.span.start, it.attributes.first()?.span.start)));
                self.column(Style::Lines, firsts);
            }
            K::ResourceDefaults(it) | K::ResourceOverride(it) => self.attributes(&it.attributes),
            K::Collector(it) => self.attributes(&it.attributes),
            K::CapabilityMapping(it) => self.attributes(&it.attributes),
            K::If(it) | K::Unless(it) => {
                it.branches.iter().for_each(|it| self.heading(it.span.start, it.body.span.start));
            }
            K::Case(case) => {
                self.heading(start, case.subject.span.end);
                for option in &case.options {
                    self.at(option.span.start).starts_statement = true;
                    self.heading(option.span.start, option.body.span.start);
                }
                let bodies = case.options.iter().map(|it| (it.span.start, it.body.span.start));
                self.column(Style::Lines, bodies);
            }
            K::Node(node) => self.heading(start, node.body.span.start),
            K::Class(it) | K::Define(it) | K::Plan(it) | K::Application(it) | K::Function(it) => {
                self.heading(start, it.body.span.start);
                self.parameters(it, matches!(expr.kind, K::Function(_)));
            }
            _ => {}
        }
        visit::walk_expr(self, expr);
        self.is_in_resource = was_in_resource;
    }
}

impl Marker<'_, '_> {
    /// The position of the first piece of code from an offset on.
    fn position(&self, offset: u32) -> usize {
        code_from(self.pieces, self.pieces.partition_point(|piece| piece.start < offset))
    }

    fn at(&mut self, offset: u32) -> &mut Roles {
        &mut self.pieces[self.position(offset)].roles
    }

    /// Each cell is the offset of an item, and that of the piece in it to align.
    fn column(&mut self, style: Style, cells: impl Iterator<Item = (u32, u32)>) {
        let cells =
            cells.map(|(item, at)| Cell { item: self.position(item), at: self.position(at) });
        let cells: Vec<_> = cells.collect();
        if cells.len() > 1 {
            self.columns.push(Column { style, cells });
        }
    }

    fn statements(&mut self, block: &Block) {
        for statement in &block.statements {
            self.at(statement.span.start).starts_statement = true;
        }
        let assignments = block.statements.iter().filter(|it| matches!(it.kind, K::Assignment(..)));
        self.column(Style::Lines, assignments.map(|it| (it.span.start, it.anchor)));
        visit::walk_block(self, block);
    }

    fn heading(&mut self, start: u32, brace: u32) {
        self.at(start).starts_heading = true;
        self.at(brace).opens_body = true;
    }

    fn end_items(&mut self, end: Option<u32>) {
        if let Some(end) = end {
            let after = self.pieces.partition_point(|piece| piece.start < end);
            self.pieces[after - 1].roles.ends_items = true;
        }
    }

    fn arrows(&mut self, cells: impl Iterator<Item = (u32, u32)>) {
        self.column(if self.is_in_resource { Style::Attributes } else { Style::Arrows }, cells);
    }

    fn entries(&mut self, entries: &[Entry], whole: &Expr) {
        // The parent of an object type is an entry that has no text.
        let written = || entries.iter().filter(|it| it.key.span.start < it.key.span.end);
        let cells = written().map(|it| (it.key.span.start, it.key.span.end));
        match whole.span.start < self.type_end && !self.is_in_resource {
            true => self.column(Style::Paragraphs, cells),
            false => self.arrows(cells),
        }
        // Without braces, the last entry ends the whole.
        self.end_items(
            written().next_back().map(|it| it.value.span.end).filter(|end| *end < whole.span.end),
        );
    }

    fn attributes(&mut self, attributes: &[Attribute]) {
        self.arrows(attributes.iter().map(|it| (it.span.start, it.name.span.end)));
        self.end_items(attributes.last().map(|last| last.span.end));
    }

    fn parameters(&mut self, definition: &Definition, is_function: bool) {
        let open = self.at(definition.name.span.end);
        (open.stands_apart, open.opens_signature) = (true, is_function);
        let all = || definition.parameters.iter();
        let names = all().filter_map(|it| Some((it.span.start, it.data_type.as_ref()?.span.end)));
        self.column(Style::Paragraphs, names);
        let defaults = all().filter(|it| it.default.is_some());
        self.column(Style::Paragraphs, defaults.map(|it| (it.span.start, it.name.span.end)));
        self.end_items(all().next_back().map(|last| last.span.end));
    }
}
