//! `StringScanner`.

use std::cell::{Cell, RefCell};

use bunraku_primitives::regex::{Captures, Regex};

use super::{flag, length_of};
use crate::core::text::regex_error;
use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[&STRING_SCANNER, &SCAN_ERROR];

static STRING_SCANNER: NativeClass =
    NativeClass::class("StringScanner", &OBJECT).methods(&[&SCANNING, &MATCH_METHODS]);
static SCAN_ERROR: NativeClass = NativeClass::class("StringScanner::Error", &STANDARD_ERROR);

#[derive(Clone, Default)]
struct Scanner {
    /// A copy of the string, so that each step need not check its encoding again.
    text: RefCell<String>,
    source: RefCell<Option<Str>>,
    /// Whether anchors and looking behind see the text before the position.
    sees_all: bool,
    position: Cell<usize>,
    last: RefCell<Option<Match>>,
}

#[derive(Clone)]
struct Match {
    regex: Option<Regex>,
    /// Where the scanner stood.
    origin: usize,
    /// Where the captures count from.
    base: usize,
    captures: Captures,
}

#[derive(Clone, Copy, PartialEq)]
enum Reach {
    Here,
    Ahead,
}

impl Scanner {
    fn slice(&self, start: usize, end: usize) -> Value {
        let text = self.text.borrow();
        Str::copied(&text.as_bytes()[start.min(text.len())..end.min(text.len())], Encoding::Utf8)
            .into()
    }

    fn jump(&self, position: usize) {
        self.position.set(position);
        self.last.take();
    }

    fn rest_size(&self) -> usize {
        self.text.borrow().len() - self.position.get()
    }

    fn group(&self, number: usize) -> Option<Value> {
        let last = self.last.borrow();
        let Match { base, captures, .. } = last.as_ref()?;
        captures.get(number).map(|range| self.slice(base + range.start, base + range.end))
    }

    /// Where the last match starts and ends.
    fn bounds(&self) -> Option<(usize, usize)> {
        let last = self.last.borrow();
        last.as_ref().map(|last| {
            (last.base + last.captures.range().start, last.base + last.captures.range().end)
        })
    }

    /// Notes the outcome of a search, and gives the number of bytes up to the end of the match.
    fn note(&self, regex: Option<&Regex>, found: Option<Captures>, advance: bool) -> Option<usize> {
        let origin = self.position.get();
        let base = if self.sees_all && regex.is_some() { 0 } else { origin };
        let length = found.as_ref().map(|captures| base + captures.range().end - origin);
        let regex = regex.cloned();
        self.last.replace(found.map(|captures| Match { regex, origin, base, captures }));
        self.position.set(origin + length.filter(|_| advance).unwrap_or(0));
        length
    }

    /// The text from where the scanner stood to the end of the last match.
    fn passed(&self) -> Value {
        self.last
            .borrow()
            .as_ref()
            .map(|last| self.slice(last.origin, last.base + last.captures.range().end))
            .into()
    }
}

methods! {
    static SCANNING for Value;
    "initialize" (1..=2) => |vm, this, args| {
        this.set_payload(Scanner { sees_all: flag(args, "fixed_anchor"), ..Scanner::default() });
        start_over(vm, this, args)
    },
    "string=" (1) => start_over,
    "fixed_anchor?" (0) => |vm, this, _| Ok(scanner(vm, this)?.sees_all.into()),
    "inspect" (0) => |vm, _, _| Err(vm.unsupported("the method `StringScanner#inspect`")),
    "initialize_copy" (1) => |vm, this, args| {
        this.set_payload(scanner(vm, &args[0])?.clone());
        Ok(Value::Nil)
    },
    "concat" | "<<" (1) => |vm, this, args| {
        let (it, more) = (scanner(vm, this)?, vm.to_str(&args[0])?.copy());
        let source = it.source.borrow().clone().into();
        vm.call(&source, name!("<<"), &[(&more).into()])?;
        append(vm, it, &more).map(|()| this.clone())
    },
    "string" (0) => |vm, this, _| Ok(scanner(vm, this)?.source.borrow().clone().into()),
    "scan" (1) => |vm, this, args| {
        search(vm, this, &args[0], Reach::Here, true).and(scanner(vm, this)).map(Scanner::passed)
    },
    "check" (1) => |vm, this, args| {
        search(vm, this, &args[0], Reach::Here, false).and(scanner(vm, this)).map(Scanner::passed)
    },
    "scan_until" (1) => |vm, this, args| {
        search(vm, this, &args[0], Reach::Ahead, true).and(scanner(vm, this)).map(Scanner::passed)
    },
    "check_until" (1) => |vm, this, args| {
        search(vm, this, &args[0], Reach::Ahead, false).and(scanner(vm, this)).map(Scanner::passed)
    },
    "skip" (1) => |vm, this, args| search(vm, this, &args[0], Reach::Here, true),
    "match?" (1) => |vm, this, args| search(vm, this, &args[0], Reach::Here, false),
    "skip_until" (1) => |vm, this, args| search(vm, this, &args[0], Reach::Ahead, true),
    "exist?" (1) => |vm, this, args| search(vm, this, &args[0], Reach::Ahead, false),
    "getch" (0) => |vm, this, _| {
        let it = scanner(vm, this)?;
        let width = super::character_width(
            &it.text.borrow().as_bytes()[it.position.get()..],
            Encoding::Utf8,
        );
        it.note(None, (width > 0).then(|| Captures::whole(0..width)), true);
        Ok(it.passed())
    },
    "peek" (1) => |vm, this, args| {
        let (it, length) = (scanner(vm, this)?, length_of(vm, &args[0])?);
        Ok(it.slice(it.position.get(), it.position.get().saturating_add(length)))
    },
    "rest" (0) => |vm, this, _| scanner(vm, this).map(|it| it.slice(it.position.get(), usize::MAX)),
    "rest?" (0) => |vm, this, _| Ok((scanner(vm, this)?.rest_size() > 0).into()),
    "rest_size" (0) => |vm, this, _| Ok(scanner(vm, this)?.rest_size().into()),
    "eos?" (0) => |vm, this, _| Ok((scanner(vm, this)?.rest_size() == 0).into()),
    "beginning_of_line?" | "bol?" (0) => |vm, this, _| {
        let it = scanner(vm, this)?;
        Ok(matches!(it.text.borrow().as_bytes()[..it.position.get()], [] | [.., b'\n']).into())
    },
    "pos" | "pointer" (0) => |vm, this, _| Ok(scanner(vm, this)?.position.get().into()),
    "charpos" (0) => |vm, this, _| {
        let it = scanner(vm, this)?;
        Ok(it
            .text
            .borrow()
            .char_indices()
            .take_while(|(at, _)| *at < it.position.get())
            .count()
            .into())
    },
    "pos=" | "pointer=" (1) => |vm, this, args| {
        let (it, wanted) = (scanner(vm, this)?, vm.to_int(&args[0])?);
        let length = it.text.borrow().len() as i64;
        let position = Some(if wanted < 0 { wanted + length } else { wanted })
            .filter(|at| (0..=length).contains(at));
        it.position
            .set(position.ok_or_else(|| vm.error(&RANGE_ERROR, "index out of range"))? as usize);
        Ok(args.at(0))
    },
    "reset" (0) => |vm, this, _| scanner(vm, this).map(|it| it.jump(0)).map(|()| this.clone()),
    "terminate" (0) => |vm, this, _| {
        scanner(vm, this).map(|it| it.jump(it.text.borrow().len())).map(|()| this.clone())
    },
    "unscan" (0) => |vm, this, _| {
        let it = scanner(vm, this)?;
        let last = it.last.take().ok_or_else(|| {
            vm.error(&SCAN_ERROR, "unscan failed: previous match record not exist")
        })?;
        it.jump(last.origin);
        Ok(this.clone())
    },
}

methods! {
    static MATCH_METHODS for Value;
    "matched" (0) => |vm, this, _| Ok(scanner(vm, this)?.group(0).into()),
    "matched?" (0) => |vm, this, _| Ok(scanner(vm, this)?.bounds().is_some().into()),
    "matched_size" (0) => |vm, this, _| {
        Ok(scanner(vm, this)?.bounds().map(|(start, end)| end - start).into())
    },
    "pre_match" (0) => |vm, this, _| {
        scanner(vm, this).map(|it| it.bounds().map(|(start, _)| it.slice(0, start)).into())
    },
    "post_match" (0) => |vm, this, _| {
        scanner(vm, this).map(|it| it.bounds().map(|(_, end)| it.slice(end, usize::MAX)).into())
    },
    "[]" (1) => |vm, this, args| group(vm, this, &args[0]),
    "values_at" (0..) => |vm, this, args| match scanner(vm, this)?.bounds() {
        Some(_) => args.iter().map(|key| group(vm, this, key)).collect(),
        None => Ok(Value::Nil),
    },
    "captures" (0) => |vm, this, _| {
        let it = scanner(vm, this)?;
        let count = it.last.borrow().as_ref().map(|last| last.captures.count());
        let absent = || (!vm.has(Change::NewerScanner)).then(|| Value::from(""));
        Ok(count
            .map(|count| {
                (1..count)
                    .map(|number| it.group(number).or_else(absent))
                    .collect::<Value>()
            })
            .into())
    },
}

fn scanner<'v>(vm: &mut Vm<'_>, this: &'v Value) -> Result<&'v Scanner> {
    let it: &Scanner = vm.payload(this)?;
    if it.source.borrow().as_ref().is_some_and(|source| source.len() != it.text.borrow().len()) {
        return Err(vm.unsupported("changing a string while it is scanned"));
    }
    Ok(it)
}

fn start_over(vm: &mut Vm<'_>, this: &Value, args: Args<'_>) -> Result {
    let (it, source) = (vm.payload::<Scanner>(this)?, vm.to_str(&args[0])?);
    it.text.take();
    it.jump(0);
    append(vm, it, &source)?;
    it.source.replace(Some(source));
    Ok(args.at(0))
}

fn append(vm: &mut Vm<'_>, it: &Scanner, more: &Str) -> Result<()> {
    let more = more.as_str().ok_or_else(|| vm.unsupported("scanning text that is not UTF-8"))?;
    vm.check_bytes(it.text.borrow().len() + more.len())?;
    it.text.borrow_mut().push_str(&more);
    Ok(())
}

fn search(vm: &mut Vm<'_>, this: &Value, pattern: &Value, reach: Reach, advance: bool) -> Result {
    let it = scanner(vm, this)?;
    let text = it.text.borrow();
    let rest = text
        .get(it.position.get()..)
        .ok_or_else(|| vm.unsupported("scanning from within a character"))?;
    let (subject, start) = if it.sees_all { (&**text, it.position.get()) } else { (rest, 0) };
    let found = match (pattern.payload::<Regex>(), pattern, reach) {
        (Some(regex), _, Reach::Here) => regex.match_at(subject, start),
        (Some(regex), _, Reach::Ahead) => regex.find_from(subject, start),
        (None, Value::Str(prefix), Reach::Here) => Ok(rest
            .as_bytes()
            .starts_with(&prefix.bytes())
            .then(|| Captures::whole(0..prefix.len()))),
        (None, Value::Str(wanted), Reach::Ahead) if vm.has(Change::NewerScanner) => {
            let start = memchr::memmem::find(rest.as_bytes(), &wanted.bytes());
            Ok(start.map(|start| Captures::whole(start..start + wanted.len())))
        }
        _ => {
            return Err(vm.type_error(format!(
                "wrong argument type {} (expected Regexp)",
                vm.kind_name(pattern)
            )));
        }
    };
    let found = found.map_err(|error| regex_error(vm, error))?;
    Ok(it.note(pattern.payload(), found, advance).into())
}

fn group(vm: &mut Vm<'_>, this: &Value, key: &Value) -> Result {
    let it = scanner(vm, this)?;
    let Some(Match { regex, captures, .. }) = it.last.borrow().clone() else {
        return Ok(Value::Nil);
    };
    let number = if let Value::Str(_) | Value::Symbol(_) = key {
        let name = vm.to_name(key)?;
        let number = regex.and_then(|regex| regex.group_number(&name, &captures));
        Some(number.ok_or_else(|| {
            vm.error(&INDEX_ERROR, format!("undefined group name reference: {name}"))
        })?)
    } else {
        let number = vm.to_int(key)?;
        usize::try_from(if number < 0 { number + captures.count() as i64 } else { number }).ok()
    };
    Ok(number.and_then(|number| it.group(number)).into())
}
