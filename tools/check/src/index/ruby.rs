//! The outline of a module's function or type in Ruby, read off its syntax. Nothing runs.
//!
//! The file's path gives the name, as it does for Puppet. The rest is what the usual calls state
//! literally.

use std::sync::Arc;

use bunraku_model::{Source, Span};
use bunraku_syntax::with_stack;
use ruby_prism::{CallNode, Location, Node};

use super::outline::{Definition, Kind, Origin, Outline, Parameter};

/// The folders of a module in which each Ruby file defines what its path names.
pub(super) const PLUGINS: [(&str, Kind); 4] = [
    ("lib/puppet/functions", Kind::Function),
    ("lib/puppet/parser/functions", Kind::Function),
    ("lib/puppet/type", Kind::ResourceType),
    ("lib/puppet/datatypes", Kind::DataType),
];

const DEFINERS: [&str; 5] =
    ["create_function", "newfunction", "newtype", "register_type", "create_type"];

impl Outline {
    /// The outline of a Ruby file, which is empty unless the file is a function or a type.
    pub fn of_ruby(source: &Arc<Source>) -> Outline {
        let mut outline = Outline::empty(source);
        let Some(mut definition) = named_by(outline.path()) else { return outline };
        let text = source.text();
        bunraku_ruby::with_parser_stack(text.as_bytes(), || {
            let parsed = ruby_prism::parse(text.as_bytes());
            outline.is_whole = parsed.errors().next().is_none();
            if let Some(call) =
                calls(&parsed.node()).find(|call| DEFINERS.contains(&&*method(call)))
            {
                describe(&mut definition, &call, text);
            }
        });
        outline.definitions.push(definition);
        outline
    }
}

fn named_by(path: &str) -> Option<Definition> {
    PLUGINS.iter().find_map(|(folder, kind)| {
        let name = path.rsplit_once(&format!("/{folder}/"))?.1.strip_suffix(".rb")?;
        let is_flat = *kind == Kind::ResourceType || folder.contains("parser");
        (!is_flat || !name.contains('/'))
            .then(|| Definition::new(*kind, name.replace('/', "::"), Origin::Ruby))
    })
}

fn describe(definition: &mut Definition, call: &CallNode, text: &str) {
    let (arguments, body) = (arguments(call), call.block());
    let name = arguments
        .first()
        .map(|first| option(first, "name").map_or(first.location(), |it| it.location()));
    definition.span = span(&call.location());
    definition.name_span = name.map_or(definition.span, |name| span(&name));
    let in_options =
        arguments.iter().flat_map(|it| ["doc", "docs", "desc"].map(|key| option(it, key)));
    let stated =
        in_options.flatten().find_map(|doc| string(&doc)).or_else(|| description(body.as_ref()?));
    definition.doc = stated.unwrap_or_else(|| comments_above(text, definition.span.start));

    let attributes = arguments.first().and_then(|first| option(first, "attributes"));
    for (key, settings) in attributes.iter().flat_map(entries) {
        let stated = |key| option(&settings, key).and_then(|it| string(&it));
        definition.parameters.extend(parameter(&key).map(|parameter| Parameter {
            data_type: stated("type"),
            doc: stated("desc").unwrap_or_default(),
            ..parameter
        }));
    }
    let Some(body) = body else { return };
    for call in calls(&body) {
        match &*method(&call) {
            "dispatch" => definition.signatures.push(dispatch(&definition.name, &call)),
            "newparam" | "newproperty" | "ensurable" => {
                definition.parameters.extend(attribute(&call))
            }
            _ => {}
        }
    }
    if definition.kind == Kind::Function && definition.signatures.is_empty() {
        definition.signatures.push(undispatched(&definition.name, &body));
    }
}

/// The signature that `dispatch :name do param 'Type', :x end` states.
fn dispatch(name: &str, call: &CallNode) -> String {
    let (mut parameters, mut rest) = (Vec::new(), String::new());
    for call in call.block().iter().flat_map(calls) {
        let words: Vec<_> = arguments(&call).iter().filter_map(string).collect();
        match (&*method(&call), &words[..]) {
            ("param" | "required_param", [ty, name]) => parameters.push(format!("{ty} ${name}")),
            ("optional_param", [ty, name]) => parameters.push(format!("{ty} ${name}?")),
            ("required_repeated_param", [ty, name]) => parameters.push(format!("{ty} +${name}")),
            ("repeated_param" | "optional_repeated_param", [ty, name]) => {
                parameters.push(format!("{ty} *${name}"));
            }
            ("block_param" | "required_block_param", _) => rest += " |...|",
            ("optional_block_param", _) => rest += " |...|?",
            ("return_type", [ty]) => rest += &format!(" >> {ty}"),
            _ => {}
        }
    }
    format!("{name}({}){rest}", parameters.join(", "))
}

/// The signature of a function whose method, if it has one, takes the arguments as they come.
fn undispatched(name: &str, body: &Node) -> String {
    let own_name = name.rsplit(':').next().unwrap_or(name).as_bytes();
    let mut methods = statements(body).into_iter().filter_map(|it| it.as_def_node());
    let Some(method) = methods.find(|it| it.name().as_slice() == own_name) else {
        return format!("{name}(*$arguments)");
    };
    let mut parameters = Vec::new();
    if let Some(all) = method.parameters() {
        let required =
            all.requireds().iter().map(|it| format!("${}", text_of(it.location().as_slice())));
        let optional = all.optionals().iter().filter_map(|it| it.as_optional_parameter_node());
        parameters.extend(required);
        parameters.extend(optional.map(|it| format!("${}?", text_of(it.name().as_slice()))));
        parameters
            .extend(all.rest().map(|it| text_of(it.location().as_slice()).replacen('*', "*$", 1)));
    }
    format!("{name}({})", parameters.join(", "))
}

/// `newparam(:name) do ... end`, the same with `newproperty`, or `ensurable`.
fn attribute(call: &CallNode) -> Option<Parameter> {
    let is_ensure = method(call) == "ensurable";
    let mut attribute = match is_ensure {
        true => Parameter {
            name: "ensure".into(),
            span: span(&call.message_loc()?),
            ..Parameter::default()
        },
        false => parameter(arguments(call).first()?)?,
    };
    let body = call.block();
    for call in body.iter().flat_map(calls) {
        if matches!(&*method(&call), "newvalue" | "newvalues" | "aliasvalue") {
            let count = if method(&call) == "newvalues" { usize::MAX } else { 1 };
            attribute.choices.extend(arguments(&call).iter().take(count).filter_map(word));
        } else if method(&call) == "defaultvalues" {
            attribute.choices.extend(["present", "absent"].map(String::from));
        }
    }
    if is_ensure && body.is_none() {
        attribute.choices.extend(["present", "absent"].map(String::from));
    }
    attribute.doc = body.as_ref().and_then(description).unwrap_or_default();
    Some(attribute)
}

fn parameter(name: &Node) -> Option<Parameter> {
    Some(Parameter {
        name: string(name)?.into(),
        span: span(&name.location()),
        ..Parameter::default()
    })
}

/// What `desc 'text'` or `@doc = 'text'` says in a block.
fn description(body: &Node) -> Option<String> {
    statements(body).iter().find_map(|statement| {
        match statement.as_instance_variable_write_node() {
            Some(write) => string(&write.value()).filter(|_| write.name().as_slice() == b"@doc"),
            None => {
                let call = statement.as_call_node().filter(|call| method(call) == "desc")?;
                string(arguments(&call).first()?)
            }
        }
    })
}

fn comments_above(text: &str, offset: u32) -> String {
    let above = text.get(..offset as usize).unwrap_or_default().trim_end_matches([' ', '\t']);
    let comments = above.lines().rev().map_while(|line| line.trim_start().strip_prefix('#'));
    let mut lines: Vec<_> = comments.map(|line| line.strip_prefix(' ').unwrap_or(line)).collect();
    lines.reverse();
    lines.join("\n").replace("@summary", "").trim().to_owned()
}

/// The statements of a file or a block, with those of its modules and conditionals.
fn statements<'a>(node: &Node<'a>) -> Vec<Node<'a>> {
    fn inside<'a>(node: &Node<'a>) -> Option<Node<'a>> {
        let list = node.as_program_node().map(|it| it.statements());
        let list = list.or_else(|| node.as_if_node()?.statements());
        let list = list.or_else(|| node.as_unless_node()?.statements());
        let body = list.map(|it| it.as_node()).or_else(|| node.as_block_node()?.body());
        body.or_else(|| node.as_module_node()?.body())
    }
    let Some(list) = inside(node).and_then(|body| body.as_statements_node()) else { return vec![] };
    let expand = |statement: Node<'a>| match inside(&statement) {
        Some(_) => with_stack(|| statements(&statement)),
        None => vec![statement],
    };
    list.body().iter().flat_map(expand).collect()
}

fn calls<'a>(node: &Node<'a>) -> impl Iterator<Item = CallNode<'a>> + use<'a> {
    statements(node).into_iter().filter_map(|statement| statement.as_call_node())
}

fn method(call: &CallNode) -> String {
    text_of(call.name().as_slice())
}

fn arguments<'a>(call: &CallNode<'a>) -> Vec<Node<'a>> {
    call.arguments().map(|all| all.arguments().iter().collect()).unwrap_or_default()
}

/// The keys and values of a hash, with or without braces.
fn entries<'a>(hash: &Node<'a>) -> Vec<(Node<'a>, Node<'a>)> {
    let elements = hash.as_hash_node().map(|it| it.elements());
    let elements = elements.or_else(|| Some(hash.as_keyword_hash_node()?.elements()));
    let pairs = elements.iter().flat_map(|all| all.iter()).filter_map(|it| it.as_assoc_node());
    pairs.map(|pair| (pair.key(), pair.value())).collect()
}

fn option<'a>(hash: &Node<'a>, key: &str) -> Option<Node<'a>> {
    let found = entries(hash).into_iter().find(|(name, _)| string(name).as_deref() == Some(key));
    found.map(|(_, value)| value)
}

/// The text of a symbol or a string, without the indentation that a heredoc gives it.
fn string(node: &Node) -> Option<String> {
    let text = match (node.as_symbol_node(), node.as_string_node()) {
        (Some(symbol), _) => text_of(symbol.unescaped()),
        (_, Some(string)) => text_of(string.unescaped()),
        _ => {
            let parts = node.as_interpolated_string_node()?.parts();
            parts.iter().filter_map(|it| Some(text_of(it.as_string_node()?.unescaped()))).collect()
        }
    };
    Some(text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n"))
}

fn word(node: &Node) -> Option<String> {
    let is_flag = node.as_true_node().is_some() || node.as_false_node().is_some();
    string(node).or_else(|| is_flag.then(|| text_of(node.location().as_slice())))
}

fn text_of(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

pub(crate) fn span(location: &Location) -> Span {
    Span::new(location.start(), location.end())
}
