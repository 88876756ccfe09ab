//! A tree in Puppet's own notation, as `puppet parser dump` prints it.
//!
//! The constructs that Puppet has dropped are written in the same manner.

mod print;

use smol_str::SmolStr;

use self::print::{Pn, Style};
use crate::tree::*;
use crate::with_stack;

/// The tree as one line of S-expressions.
pub fn to_pn(tree: &Tree) -> String {
    convert(tree).print(Style::Line)
}

/// The tree as S-expressions, indented where they are too long for a line.
pub fn to_pretty_pn(tree: &Tree) -> String {
    convert(tree).print(Style::Indented)
}

/// The same notation as JSON.
pub fn to_json(tree: &Tree) -> String {
    convert(tree).print(Style::Json)
}

fn convert(tree: &Tree) -> Pn<'_> {
    let mut converter = Converter { class: SmolStr::default() };
    let mut statements = converter.exprs(&tree.body.statements);
    if tree.is_template {
        let parameters = converter.parameters(tree.parameters.as_deref().unwrap_or_default());
        let body = Pn::List(vec![Pn::Call("epp", statements)]);
        return record("lambda", [parameters, Some(("body", body))]);
    }
    match statements.len() {
        0 => call("nop", []),
        1 => statements.remove(0),
        _ => Pn::Call("block", statements),
    }
}

type Field<'t> = Option<(&'t str, Pn<'t>)>;

fn call<'t, const N: usize>(name: &'t str, arguments: [Pn<'t>; N]) -> Pn<'t> {
    Pn::Call(name, arguments.into())
}

fn map<'t, const N: usize>(fields: [Field<'t>; N]) -> Pn<'t> {
    Pn::Map(fields.into_iter().flatten().collect())
}

fn record<'t, const N: usize>(name: &'t str, fields: [Field<'t>; N]) -> Pn<'t> {
    call(name, [map(fields)])
}

fn text(text: &SmolStr) -> Pn<'static> {
    Pn::String(text.clone())
}

fn form(form: Form) -> Field<'static> {
    match form {
        Form::Regular => None,
        Form::Virtual => Some(("form", Pn::String("virtual".into()))),
        Form::Exported => Some(("form", Pn::String("exported".into()))),
    }
}

struct Converter {
    /// The full name of the enclosing class, or nothing.
    class: SmolStr,
}

impl Converter {
    fn expr<'t>(&mut self, expr: &'t Expr) -> Pn<'t> {
        with_stack(|| self.kind(&expr.kind))
    }

    fn exprs<'t>(&mut self, exprs: impl IntoIterator<Item = &'t Expr>) -> Vec<Pn<'t>> {
        exprs.into_iter().map(|expr| self.expr(expr)).collect()
    }

    fn field<'t>(&mut self, name: &'t str, expr: impl Into<Option<&'t Expr>>) -> Field<'t> {
        Some((name, self.expr(expr.into()?)))
    }

    fn list<'t>(&mut self, name: &'t str, exprs: &'t [Expr]) -> Field<'t> {
        Some((name, Pn::List(self.exprs(exprs))))
    }

    /// The statements, unless there are none.
    fn body<'t>(&mut self, name: &'t str, block: &'t Block) -> Field<'t> {
        self.list(name, &block.statements).filter(|_| !block.statements.is_empty())
    }

    fn kind<'t>(&mut self, kind: &'t ExprKind) -> Pn<'t> {
        use ExprKind as K;
        match kind {
            K::Undef => Pn::Nil,
            K::Default => call("default", []),
            K::Boolean(value) => Pn::Boolean(*value),
            K::Integer { value, radix: 10 } => Pn::Integer(*value),
            K::Integer { value, radix } => {
                let radix = Some(("radix", Pn::Integer((*radix).into())));
                record("int", [radix, Some(("value", Pn::Integer(*value)))])
            }
            K::Float(value) => Pn::Float(*value),
            K::String(value) => text(value),
            K::Regex(pattern) => call("regexp", [text(pattern)]),
            K::Name(name) => call("qn", [text(name)]),
            K::TypeName(name) => call("qr", [text(name)]),
            K::Reserved(word) => call("reserved", [text(word)]),
            K::Variable(name) => call("var", [text(name)]),
            K::Interpolated(parts) => {
                let parts = parts.iter().map(|part| match part {
                    StringPart::Text(word) => text(&word.text),
                    StringPart::Expr(expr) => call("str", [self.expr(expr)]),
                });
                Pn::Call("concat", parts.collect())
            }
            K::Heredoc(heredoc) => {
                let syntax =
                    (!heredoc.syntax.is_empty()).then(|| ("syntax", text(&heredoc.syntax)));
                record("heredoc", [syntax, self.field("text", &heredoc.text)])
            }
            K::Array(elements) => Pn::Call("array", self.exprs(elements)),
            K::Hash(entries) => Pn::Call("hash", self.entries(entries)),
            K::Paren(inner) => call("paren", [self.expr(inner)]),
            K::Unary(op, operand) => match (op, &operand.kind) {
                (UnaryOp::Negate, K::Integer { value, .. }) => Pn::Integer(-value),
                (UnaryOp::Negate, K::Float(value)) => Pn::Float(-value),
                (UnaryOp::Splat, _) => call("unfold", [self.expr(operand)]),
                _ => call(op.as_str(), [self.expr(operand)]),
            },
            K::Binary(op, both) => self.operation(op.as_str(), both),
            K::Assignment(op, both) => self.operation(op.as_str(), both),
            K::Relationship(arrow, both) => self.operation(arrow.as_str(), both),
            K::TypeMapping(both) => self.operation("type-mapping", both),
            K::Access(access) => {
                Pn::Call("access", self.exprs([&access.target].into_iter().chain(&access.keys)))
            }
            K::Call(it) => {
                let functor = self.field("functor", &it.callee);
                let fields = [functor, self.list("args", &it.arguments), self.lambda(&it.lambda)];
                record(if it.is_statement { "invoke" } else { "call" }, fields)
            }
            K::MethodCall(it) => {
                let functor =
                    call(".", [self.expr(&it.receiver), call("qn", [text(&it.name.text)])]);
                let arguments = self.list("args", &it.arguments);
                record(
                    "call-method",
                    [Some(("functor", functor)), arguments, self.lambda(&it.lambda)],
                )
            }
            K::If(conditional) => self.conditional("if", conditional),
            K::Unless(conditional) => self.conditional("unless", conditional),
            K::Case(case) => self.case(case),
            K::Selector(it) => {
                call("?", [self.expr(&it.subject), Pn::List(self.entries(&it.entries))])
            }
            K::Resource(resource) => self.resource(resource),
            K::ResourceDefaults(it) => self.amendment("resource-defaults", "type", it),
            K::ResourceOverride(it) => self.amendment("resource-override", "resources", it),
            K::Collector(it) => {
                let query = if it.exported { "exported-query" } else { "virtual-query" };
                let query = Some(("query", Pn::Call(query, self.exprs(&it.query))));
                let attributes =
                    self.attributes(&it.attributes).filter(|_| !it.attributes.is_empty());
                record("collect", [self.field("type", &it.type_name), query, attributes])
            }
            K::Class(it) => {
                let name = qualify(&self.class, &it.name.text);
                let outer = std::mem::replace(&mut self.class, name.clone());
                let class = self.definition("class", name, it);
                self.class = outer;
                class
            }
            K::Define(it) => self.definition("define", qualify(&self.class, &it.name.text), it),
            K::Application(it) => {
                self.definition("application", qualify(&self.class, &it.name.text), it)
            }
            K::Function(it) => self.definition("function", it.name.text.clone(), it),
            K::Plan(it) => self.definition("plan", it.name.text.clone(), it),
            K::TypeDefinition(it) => self.definition("type-definition", it.name.text.clone(), it),
            K::Apply(it) => {
                record("apply", [self.list("args", &it.arguments), self.body("body", &it.body)])
            }
            K::Node(node) => {
                let matches = self.list("matches", &node.matches);
                let parent = self.field("parent", node.parent.as_ref());
                record("node", [matches, parent, self.body("body", &node.body)])
            }
            K::TypeAlias(alias) => {
                call("type-alias", [text(&alias.name.text), self.expr(&alias.value)])
            }
            K::RenderText(value) => call("render-s", [text(value)]),
            K::Render(value) => call("render", [self.expr(value)]),
            K::Block(block) => Pn::Call("block", self.exprs(&block.statements)),
            K::Import(globs) => {
                Pn::Call("import", globs.iter().map(|glob| text(&glob.text)).collect())
            }
            K::Site(block) => Pn::Call("site", self.exprs(&block.statements)),
            K::CapabilityMapping(it) => {
                let component = self.field("component", &it.component);
                let capability = Some(("capability", text(&it.capability.text)));
                let fields = [component, capability, self.attributes(&it.attributes)];
                record(if it.produces { "produces" } else { "consumes" }, fields)
            }
        }
    }

    fn operation<'t>(&mut self, name: &'t str, both: &'t Operands) -> Pn<'t> {
        call(name, [self.expr(&both.left), self.expr(&both.right)])
    }

    fn entries<'t>(&mut self, entries: &'t [Entry]) -> Vec<Pn<'t>> {
        entries.iter().map(|it| call("=>", [self.expr(&it.key), self.expr(&it.value)])).collect()
    }

    /// Each `elsif` is an `if` in the `else` of the branch before it.
    fn conditional<'t>(&mut self, name: &'t str, conditional: &'t If) -> Pn<'t> {
        let mut otherwise =
            conditional.otherwise.as_ref().and_then(|block| self.body("else", block));
        let mut whole = None;
        for branch in conditional.branches.iter().rev() {
            let rest = whole.map(|inner| ("else", Pn::List(vec![inner]))).or(otherwise.take());
            let test = self.field("test", &branch.test);
            whole = Some(record(name, [test, self.body("then", &branch.body), rest]));
        }
        whole.unwrap_or(Pn::Nil)
    }

    fn case<'t>(&mut self, case: &'t Case) -> Pn<'t> {
        let subject = self.expr(&case.subject);
        let options = case.options.iter().map(|option| {
            let nothing = || Some(("then", Pn::List(vec![call("nop", [])])));
            map([
                self.list("when", &option.values),
                self.body("then", &option.body).or_else(nothing),
            ])
        });
        call("case", [subject, Pn::List(options.collect())])
    }

    fn resource<'t>(&mut self, resource: &'t Resource) -> Pn<'t> {
        let type_name = self.field("type", &resource.type_name);
        let bodies = resource.bodies.iter();
        let bodies =
            bodies.map(|it| map([self.field("title", &it.title), self.attributes(&it.attributes)]));
        record(
            "resource",
            [type_name, Some(("bodies", Pn::List(bodies.collect()))), form(resource.form)],
        )
    }

    fn amendment<'t>(&mut self, name: &'t str, target: &'t str, it: &'t Amendment) -> Pn<'t> {
        record(
            name,
            [self.field(target, &it.target), self.attributes(&it.attributes), form(it.form)],
        )
    }

    fn attributes<'t>(&mut self, attributes: &'t [Attribute]) -> Field<'t> {
        let attributes = attributes.iter().map(|it| match it.op {
            AttributeOp::Splat => call("splat-hash", [self.expr(&it.value)]),
            op => call(op.as_str(), [text(&it.name.text), self.expr(&it.value)]),
        });
        Some(("ops", Pn::List(attributes.collect())))
    }

    fn definition<'t>(&mut self, keyword: &'t str, name: SmolStr, it: &'t Definition) -> Pn<'t> {
        let fields = [
            Some(("name", Pn::String(name))),
            it.parent.as_ref().map(|parent| ("parent", text(&parent.text))),
            self.parameters(&it.parameters),
            self.body("body", &it.body),
            self.field("returns", it.return_type.as_ref()),
        ];
        record(keyword, fields)
    }

    fn lambda<'t>(&mut self, lambda: &'t Option<Box<Lambda>>) -> Field<'t> {
        let lambda = lambda.as_ref()?;
        let parameters = self.parameters(&lambda.parameters);
        let returns = self.field("returns", lambda.return_type.as_ref());
        Some(("block", record("lambda", [parameters, returns, self.body("body", &lambda.body)])))
    }

    fn parameters<'t>(&mut self, parameters: &'t [Parameter]) -> Field<'t> {
        let fields = parameters.iter().map(|it| {
            let data_type = self.field("type", it.data_type.as_ref());
            let splat = it.captures_rest.then_some(("splat", Pn::Boolean(true)));
            (
                it.name.text.as_str(),
                map([data_type, splat, self.field("value", it.default.as_ref())]),
            )
        });
        (!parameters.is_empty()).then(|| ("params", Pn::Map(fields.collect())))
    }
}
