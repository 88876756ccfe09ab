//! `Array#pack` and `String#unpack`.

mod armor;
mod read;
mod write;

use crate::prelude::*;

methods! {
    pub(super) static PACKING for Array;
    "pack" (1..=2) => |vm, this, args| {
        vm.check_arity(args.positional().len(), 1, 1)?;
        if args.has_keywords {
            return Err(vm.unsupported("`pack` into a buffer"));
        }
        let directives = parse(vm, &args[0], "pack")?;
        write::pack(vm, &directives, &this.to_vec()).map(Value::Str)
    },
}

methods! {
    pub(super) static UNPACKING for Str;
    "unpack" (1..=2) => |vm, this, args| {
        let values = unpack(vm, this, args)?;
        let Some(block) = args.block else { return Ok(values.into()) };
        values.iter().try_for_each(|value| block.call1(vm, value).map(drop)).map(Value::from)
    },
    "unpack1" (1..=2) => |vm, this, args| Ok(unpack(vm, this, args)?.into_iter().next().into()),
}

/// A letter of a template, with what follows it.
struct Directive {
    letter: char,
    count: Count,
    number: Option<Layout>,
}

#[derive(Clone, Copy, PartialEq)]
enum Count {
    Absent,
    Given(usize),
    /// `*`.
    Rest,
}

/// How a number of fixed size is stored.
#[derive(Clone, Copy)]
struct Layout {
    size: usize,
    kind: Kind,
    big_endian: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Signed,
    Unsigned,
    Float,
}

impl Directive {
    /// The count, where `*` stands for `rest`.
    fn count_or(&self, rest: usize) -> usize {
        match self.count {
            Count::Absent => usize::from(self.letter != '@'),
            Count::Given(count) => count,
            Count::Rest => rest,
        }
    }
}

fn layout(letter: char, modifiers: &str) -> Option<Layout> {
    let size = match letter {
        'c' | 'C' => 1,
        's' | 'S' | 'n' | 'v' => 2,
        'l' | 'L' if modifiers.contains(['_', '!']) => 8,
        'i' | 'I' | 'l' | 'L' | 'N' | 'V' | 'f' | 'F' | 'e' | 'g' => 4,
        'q' | 'Q' | 'j' | 'J' | 'd' | 'D' | 'E' | 'G' => 8,
        _ => return None,
    };
    let kind = match letter {
        'c' | 's' | 'i' | 'l' | 'q' | 'j' => Kind::Signed,
        'd'..='g' | 'D'..='G' => Kind::Float,
        _ => Kind::Unsigned,
    };
    Some(Layout { size, kind, big_endian: "nNgG".contains(letter) || modifiers.contains('>') })
}

fn parse(vm: &mut Vm<'_>, template: &Value, method: &str) -> Result<Vec<Directive>> {
    let template = vm.to_text(template)?;
    let mut directives = Vec::new();
    for line in template.lines() {
        let mut chars = line.split('#').next().unwrap_or_default().chars();
        while let Some(letter) = chars.next() {
            if matches!(letter, ' ' | '\t'..='\r') {
                continue;
            }
            let counted = chars.as_str().trim_start_matches(['_', '!', '<', '>']);
            let modifiers = &chars.as_str()[..chars.as_str().len() - counted.len()];
            if let Some(modifier) =
                modifiers.chars().next().filter(|_| !"sSiIlLqQjJ".contains(letter))
            {
                return Err(
                    vm.argument_error(format!("'{modifier}' allowed only after types sSiIlLqQjJ"))
                );
            }
            let starred = counted.strip_prefix('*');
            let rest =
                starred.unwrap_or_else(|| counted.trim_start_matches(|c: char| c.is_ascii_digit()));
            let count = match &counted[..counted.len() - rest.len()] {
                "" => Count::Absent,
                "*" => Count::Rest,
                digits => Count::Given(
                    digits
                        .parse::<u32>()
                        .map_err(|_| vm.error(&RANGE_ERROR, "pack length too big"))?
                        as usize,
                ),
            };
            if letter == '%' {
                return Err(vm.argument_error("% is not supported"));
            }
            if "pP".contains(letter) {
                return Err(vm.unsupported("packing and unpacking pointers"));
            }
            let number = layout(letter, modifiers);
            let is_known = number.is_some() || "AaZBbHhUwMmu@Xx".contains(letter);
            if !is_known && vm.has(Change::StrictPacking) {
                let [letter, template] =
                    [&letter.to_string(), &template].map(|it| it.replace('\0', "\\x00"));
                return Err(vm.argument_error(format!(
                    "unknown {method} directive '{letter}' in '{template}'"
                )));
            }
            directives.push(Directive { letter, count, number });
            chars = rest.chars();
        }
    }
    Ok(directives)
}

fn unpack(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Vec<Value>> {
    let directives = parse(vm, &args[0], "unpack")?;
    let offset = args.keyword("offset").map_or(Ok(0), |offset| vm.to_int(&offset))?;
    let offset =
        usize::try_from(offset).map_err(|_| vm.argument_error("offset can't be negative"))?;
    let bytes = this.bytes();
    read::unpack(
        vm,
        &directives,
        bytes.get(offset..).ok_or_else(|| vm.argument_error("offset outside of string"))?,
    )
}
