//! `CSV` without headers or converters: rows are arrays of strings.

use super::files;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] =
    &[&CSV, &MALFORMED, &ARRAY_ADDITIONS, &STRING_ADDITIONS];

static CSV: NativeClass = NativeClass::class("CSV", &OBJECT)
    .class_methods(&[&CLASS_METHODS])
    .methods(&[&METHODS])
    .incomplete();
static MALFORMED: NativeClass = NativeClass::class("CSV::MalformedCSVError", &RUNTIME_ERROR);
static ARRAY_ADDITIONS: NativeClass = NativeClass::reopen(&ARRAY).methods(&[&ARRAY_METHODS]);
static STRING_ADDITIONS: NativeClass = NativeClass::reopen(&STRING).methods(&[&STRING_METHODS]);

methods! {
    static CLASS_METHODS for Value;
    "parse" (1..=2) => |vm, _, args| vm.to_text(&args[0]).and_then(|text| parse(vm, &text, args)),
    "parse_line" (1..=2) => |vm, _, args| parse_line(vm, &args[0], args),
    "read" | "readlines" | "foreach" (1..=2) => |vm, _, args| {
        let text = Str::from(files::read(vm, &args[0])?).to_string();
        parse(vm, &text, args)
    },
    "generate_line" (1..=2) => |vm, _, args| {
        Format::of(vm, args)?.line(vm, &args[0]).map(Value::from)
    },
    "generate" (0..=2) => |vm, _, args| {
        let text = args.positional().given(0).map_or(Ok("".into()), |text| vm.to_str(text))?;
        let writer = Value::native(&CSV, Writer(Format::of(vm, args)?, text.clone()));
        args.need_block(vm)?.call1(vm, &writer)?;
        Ok(text.into())
    },
}

methods! {
    static METHODS for Value;
    "initialize" (0..) => |vm, _, _| Err(vm.unsupported("`CSV.new`")),
    "<<" | "add_row" | "puts" (1) => |vm, this, args| {
        let Writer(format, text) = vm.payload(this)?;
        let line = format.line(vm, &args[0])?;
        vm.call(&text.into(), name!("<<"), &[line.into()]).map(|_| this.clone())
    },
}

methods! {
    static ARRAY_METHODS for Value;
    "to_csv" (0..=1) => |vm, this, args| Format::of(vm, args)?.line(vm, this).map(Value::from),
}

methods! {
    static STRING_METHODS for Value;
    "parse_csv" (0..=1) => parse_line,
}

/// What the block of `generate` adds rows to.
struct Writer(Format, Str);

struct Format {
    separator: String,
    quote: String,
    /// Without one, reading takes the first line end that it meets.
    row_end: Option<String>,
    quotes_all: bool,
    skips_blanks: bool,
}

impl Format {
    fn of(vm: &mut Vm<'_>, args: Args<'_>) -> Result<Self> {
        let mut format = Self {
            separator: ",".into(),
            quote: "\"".into(),
            row_end: None,
            quotes_all: false,
            skips_blanks: false,
        };
        for (option, value) in args.keywords().iter().flat_map(|options| options.iter()) {
            let text = if let Value::Str(text) = &value {
                Some(text.to_string()).filter(|text| !text.is_empty())
            } else {
                None
            };
            match (vm.to_name(&option)?.as_str(), text) {
                ("col_sep", Some(text)) => format.separator = text,
                ("quote_char", Some(text)) => format.quote = text,
                ("row_sep", Some(text)) => format.row_end = Some(text),
                ("force_quotes", _) => format.quotes_all = value.is_truthy(),
                ("skip_blanks", _) => format.skips_blanks = value.is_truthy(),
                (option, _) => {
                    return Err(
                        vm.unsupported(format!("this value for the option `{option}` of CSV"))
                    );
                }
            }
        }
        Ok(format)
    }

    fn line(&self, vm: &mut Vm<'_>, row: &Value) -> Result<String> {
        let quote = &self.quote;
        let field = |vm: &mut Vm<'_>, value: Value| {
            let text = vm.to_s(&value)?.to_string();
            let is_special = text.contains(['\r', '\n'])
                || text.contains(&self.separator)
                || text.contains(quote);
            let is_quoted = self.quotes_all || is_special || (text.is_empty() && !value.is_nil());
            Ok(if is_quoted {
                format!("{quote}{}{quote}", text.replace(quote, &quote.repeat(2)))
            } else {
                text
            })
        };
        let fields =
            vm.to_ary(row)?.iter().map(|value| field(vm, value)).collect::<Result<Vec<_>>>()?;
        Ok(fields.join(&self.separator) + self.row_end.as_deref().unwrap_or("\n"))
    }

    /// Takes one field off `text`, or says what is wrong.
    fn field(
        &self,
        text: &mut &str,
        row_end: &str,
    ) -> std::result::Result<Option<String>, &'static str> {
        let ends_field = |rest: &str| {
            rest.is_empty() || rest.starts_with(&self.separator) || rest.starts_with(row_end)
        };
        let Some(mut rest) = text.strip_prefix(&self.quote) else {
            let end = text
                .char_indices()
                .map(|(at, _)| at)
                .find(|&at| ends_field(&text[at..]))
                .unwrap_or(text.len());
            let field;
            (field, *text) = text.split_at(end);
            return match field {
                _ if field.contains(&self.quote) => Err("Illegal quoting"),
                _ if field.contains(['\r', '\n']) => Err("Unquoted fields do not allow new line"),
                _ => Ok((!field.is_empty()).then(|| field.to_owned())),
            };
        };
        let mut pieces = Vec::new();
        loop {
            let (piece, after) = rest.split_once(&self.quote).ok_or("Unclosed quoted field")?;
            pieces.push(piece);
            match after.strip_prefix(&self.quote) {
                Some(more) => rest = more,
                None if ends_field(after) => {
                    *text = after;
                    return Ok(Some(pieces.join(&self.quote)));
                }
                None => return Err("Any value after quoted field isn't allowed"),
            }
        }
    }

    /// The rows of `text`, but no more than `most`.
    fn rows(&self, vm: &Vm<'_>, mut text: &str, most: usize) -> Result<Vec<Value>> {
        let first_end = &text[text.find(['\r', '\n']).unwrap_or(text.len())..];
        let found = ["\r\n", "\r"].into_iter().find(|end| first_end.starts_with(end));
        let row_end = self.row_end.as_deref().or(found).unwrap_or("\n");
        let (mut rows, mut line) = (Vec::new(), 0);
        while !text.is_empty() && rows.len() < most {
            line += 1;
            let mut row = Vec::new();
            let mut goes_on = !text.starts_with(row_end);
            while goes_on {
                vm.step()?;
                let field = self.field(&mut text, row_end);
                row.push(
                    field
                        .map_err(|fault| vm.error(&MALFORMED, format!("{fault} in line {line}.")))?
                        .into(),
                );
                goes_on = text.starts_with(&self.separator);
                text = text.strip_prefix(&self.separator).unwrap_or(text);
            }
            text = text.strip_prefix(row_end).unwrap_or(text);
            if !(self.skips_blanks && row.is_empty()) {
                rows.push(row.into());
            }
            vm.check_length(rows.len())?;
        }
        Ok(rows)
    }
}

fn parse(vm: &mut Vm<'_>, text: &str, args: Args<'_>) -> Result {
    let rows = Format::of(vm, args)?.rows(vm, text, usize::MAX)?;
    match args.block {
        Some(block) => {
            rows.iter().try_for_each(|row| block.call1(vm, row).map(drop)).map(Value::from)
        }
        None => Ok(rows.into()),
    }
}

fn parse_line(vm: &mut Vm<'_>, text: &Value, args: Args<'_>) -> Result {
    let text = vm.to_text(text)?;
    Ok(Format::of(vm, args)?.rows(vm, &text, 1)?.pop().into())
}
