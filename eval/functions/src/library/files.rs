//! Functions that read files, render templates or run programs.

use std::path::{Component, Path};

use bunraku_model::Dialect::{self, V4_5, V7};
use bunraku_model::value::each_leaf;
use bunraku_model::{Result, Semantics, Value, bail, error};
use bunraku_primitives::text::is_word_byte;

use super::collections::join;
use crate::builtin::{
    Body, Builtin, Call, Signature, function, many, one, one_or_more, optional, takes,
};
use crate::kind::{ANY, Argument, Kind, STRING, STRING_ARRAY, is_hash_of, kind};
use crate::{Context, Flow, Folder, Template};

const PARAMETERS: Kind =
    kind(r"Hash[Pattern[/^\w+$/], Any]", |value| is_hash_of(value, is_word, |_| true));

const RENDERED: &str = "Variant[String, Sensitive[String]]";

/// The signatures of a function that tries names in turn.
const fn candidates(body: Body) -> [Signature; 2] {
    [
        takes(const { &[many(STRING, "names")] }, body),
        takes(const { &[one(STRING_ARRAY, "names")] }, body),
    ]
}

pub(super) const FUNCTIONS: &[Builtin] = &[
    function(
        "binary_file",
        "The content of a file as a `Binary`. The path is absolute, or `module/file`.",
        &[takes(&[one(STRING, "path")], |call| Ok(Value::Binary(read_first(call)?.into())))],
    )
    .since(V7),
    function(
        "epp",
        "Renders an EPP template. The path is absolute, or `module/template`.",
        &[takes(&[one(STRING, "path"), optional(PARAMETERS, "parameters")], |call| {
            let parameters = call.args.get_mut(1).map(std::mem::take);
            call.cx.render_epp(Template::File(call.args[0].text()?), parameters)
        })],
    )
    .gives(RENDERED)
    .since(V4_5),
    function(
        "file",
        "The content of the first file that exists. A path is absolute, or `module/file`.",
        &[takes(&[one_or_more(STRING, "paths")], read_text)],
    )
    .legacy(),
    function(
        "find_file",
        "The absolute path of the first file that exists, or `undef`.",
        &candidates(|call| Ok(first(call, |cx, path| cx.find_file(Folder::Files, path))?.into())),
    )
    .since(V7),
    function(
        "find_template",
        "The absolute path of the first template that exists, or `undef`.",
        &candidates(|call| {
            Ok(first(call, |cx, path| cx.find_file(Folder::Templates, path))?.into())
        }),
    )
    .since(V7),
    function(
        "generate",
        "The output of a program. It is refused unless `--allow-exec` or a stored answer is given.",
        &[takes(&[one(STRING, "program"), many(ANY, "arguments")], generate)],
    )
    .legacy(),
    function(
        "inline_epp",
        "Renders a string as an EPP template.",
        &[takes(&[one(STRING, "template"), optional(PARAMETERS, "parameters")], |call| {
            let parameters = call.args.get_mut(1).map(std::mem::take);
            call.cx.render_epp(Template::Inline(call.args[0].text()?), parameters)
        })],
    )
    .gives(RENDERED)
    .since(V4_5),
    function(
        "inline_template",
        "Renders strings as ERB templates, and joins the results.",
        &[takes(&[one_or_more(STRING, "templates")], |call| {
            render_erb(call, |text| Template::Inline(text))
        })],
    )
    .legacy(),
    function(
        "module_directory",
        "The folder of the first module that exists, or `undef`.",
        &candidates(|call| Ok(first(call, |cx, name| cx.module_directory(name))?.into())),
    )
    .since(V7),
    function(
        "template",
        "Renders ERB templates, and joins the results. A path is absolute, or `module/template`.",
        &[takes(&[one_or_more(STRING, "paths")], |call| {
            render_erb(call, |path| Template::File(path))
        })],
    )
    .legacy(),
];

/// Whether some line of the string is a word, which is all that Puppet's pattern asks.
fn is_word(key: &Value) -> bool {
    let mut lines = key.as_str().unwrap_or_default().split('\n');
    lines.any(|line| !line.is_empty() && line.bytes().all(is_word_byte))
}

/// What `find` gives for the first name that it knows.
fn first(
    call: &mut Call<'_>,
    find: fn(&mut dyn Context, &str) -> Option<String>,
) -> Result<Option<String>> {
    for name in call.args.iter().flat_map(Value::items) {
        if let Some(found) = find(call.cx, name.text()?) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn read_text(call: &mut Call<'_>) -> Flow {
    let bytes = read_first(call)?;
    Ok(Value::from_bytes(without_byte_order_mark(&bytes, call.cx.dialect())?))
}

/// What `file()` and `template()` take of a file. Since Puppet 7 they drop UTF-8's byte-order mark,
/// and cannot read past UTF-16's.
pub fn without_byte_order_mark(bytes: &[u8], dialect: Dialect) -> Result<&[u8]> {
    match bytes {
        _ if !Semantics::of(dialect).reads_byte_order_marks => Ok(bytes),
        [0xEF, 0xBB, 0xBF, rest @ ..] => Ok(rest),
        [0xFF, 0xFE, ..] | [0xFE, 0xFF, ..] => {
            let error = error!(Encoding, "the file is in UTF-16, which Puppet cannot read as text");
            Err(error.hint("save it as UTF-8, or read it with binary_file()"))
        }
        _ => Ok(bytes),
    }
}

fn read_first(call: &mut Call<'_>) -> Flow<Vec<u8>> {
    if let Some(path) = first(call, |cx, path| cx.find_file(Folder::Files, path))? {
        return call.cx.read_file(&path);
    }
    let paths = join(call.args, b"' or '")?;
    let error = error!(FileNotFound, "{}() cannot find '{paths}'", call.name);
    let words = format!("Could not find any files from {}", join(call.args, b", ")?);
    let error = error.in_puppet(bunraku_model::diagnostic::Raised::Parse, words);
    Err(error.hint("'module/name' stands for the file 'files/name' of that module").into())
}

fn render_erb(call: &mut Call<'_>, template: fn(&str) -> Template<'_>) -> Flow {
    if let [only] = &call.args[..] {
        return call.cx.render_erb(template(only.text()?));
    }
    let parts = call.args.iter().map(|each| call.cx.render_erb(template(each.text()?)));
    Ok(join(&parts.collect::<Flow<Vec<_>>>()?, b"")?)
}

fn generate(call: &mut Call<'_>) -> Flow {
    let program = call.args[0].text()?;
    let is_plain = |byte: u8| byte.is_ascii_alphanumeric() || b"-/_.+".contains(&byte);
    if Path::new(program).components().next() != Some(Component::RootDir) {
        bail!(BadArgument, "generate() needs the absolute path of a program, not '{program}'");
    }
    if !program.bytes().all(is_plain) || program.contains("..") {
        bail!(
            BadArgument,
            "the path of a generator may hold only letters, digits and '-/_.+', and no '..'"
        );
    }
    let mut command = Vec::new();
    each_leaf(call.args, &mut |word| {
        command.push(word.to_ruby_string());
        Flow::Ok(())
    })?;
    Ok(Value::from_bytes(&call.cx.run_program(&command)?))
}
