//! Case, white space, padding and other changes to a whole string.

use bunraku_primitives::text::{self, Case};

use super::characters::{Characters, is_valid, splits_character};
use super::encoding::{self, compatible_str};
use super::{assign, in_place, part, update};
use crate::prelude::*;

methods! {
    pub(super) static METHODS for Str;
    "upcase" (0..=2) => |vm, this, args| recase(vm, this, args, Case::Upper).map(Value::Str),
    "downcase" (0..=2) => |vm, this, args| recase(vm, this, args, Case::Lower).map(Value::Str),
    "capitalize" (0..=2) => |vm, this, args| recase(vm, this, args, Case::Capital).map(Value::Str),
    "swapcase" (0..=2) => |vm, this, args| recase(vm, this, args, Case::Swap).map(Value::Str),
    "upcase!" (0..=2) => |vm, this, args| recase_in_place(vm, this, args, Case::Upper),
    "downcase!" (0..=2) => |vm, this, args| recase_in_place(vm, this, args, Case::Lower),
    "capitalize!" (0..=2) => |vm, this, args| recase_in_place(vm, this, args, Case::Capital),
    "swapcase!" (0..=2) => |vm, this, args| recase_in_place(vm, this, args, Case::Swap),

    "strip" (0) => |vm, this, args| strip::<true, true>(vm, this, args).map(Value::Str),
    "lstrip" (0) => |vm, this, args| strip::<true, false>(vm, this, args).map(Value::Str),
    "rstrip" (0) => |vm, this, args| strip::<false, true>(vm, this, args).map(Value::Str),
    "strip!" (0) => |vm, this, args| in_place(vm, this, args, strip::<true, true>),
    "lstrip!" (0) => |vm, this, args| in_place(vm, this, args, strip::<true, false>),
    "rstrip!" (0) => |vm, this, args| in_place(vm, this, args, strip::<false, true>),
    "chomp" (0..=1) => |vm, this, args| chomp(vm, this, args).map(Value::Str),
    "chomp!" (0..=1) => |vm, this, args| in_place(vm, this, args, chomp),
    "chop" (0) => |vm, this, args| chop(vm, this, args).map(Value::Str),
    "chop!" (0) => |vm, this, args| in_place(vm, this, args, chop),
    "delete_prefix" (1) => |vm, this, args| delete_prefix(vm, this, args).map(Value::Str),
    "delete_prefix!" (1) => |vm, this, args| in_place(vm, this, args, delete_prefix),
    "delete_suffix" (1) => |vm, this, args| delete_suffix(vm, this, args).map(Value::Str),
    "delete_suffix!" (1) => |vm, this, args| in_place(vm, this, args, delete_suffix),

    "ljust" (1..=2) => |vm, this, args| justify(vm, this, args, |_| 0),
    "rjust" (1..=2) => |vm, this, args| justify(vm, this, args, |missing| missing),
    "center" (1..=2) => |vm, this, args| justify(vm, this, args, |missing| missing / 2),

    "reverse" (0) => |_, this, _| Ok(reverse(this).into()),
    "reverse!" (0) => |vm, this, _| assign(vm, this, &reverse(this)),
    "succ" | "next" (0) => |vm, this, _| succ(vm, this).map(Value::Str),
    "succ!" | "next!" (0) => |vm, this, _| succ(vm, this).and_then(|next| assign(vm, this, &next)),
}

fn recase(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, case: Case) -> Result<Str> {
    if let Some(second) = args.get(1) {
        let is = |value: &Value, option| value.is_same(&Value::symbol(option));
        return Err(match is(&args[0], "turkic") || is(second, "turkic") {
            true => vm.unsupported("Turkic case mapping"),
            false => vm.argument_error("too many options"),
        });
    }
    let option = match args.first() {
        None => None,
        Some(Value::Symbol(option)) => Some(option.as_str()),
        Some(other) => {
            let class = vm.class_name(other);
            return Err(vm.type_error(format!("wrong argument type {class} (expected Symbol)")));
        }
    };
    change_case(vm, this, case, option)
}

fn recase_in_place(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, case: Case) -> Result {
    let changed = recase(vm, this, args, case)?;
    update(vm, this, changed)
}

pub(super) fn change_case(
    vm: &mut Vm<'_>,
    this: &Str,
    case: Case,
    option: Option<&str>,
) -> Result<Str> {
    encoding::need_ascii_superset(vm, this)?;
    match option {
        None | Some("ascii" | "lithuanian") => {}
        Some("fold") if case == Case::Lower => {}
        Some("fold") => return Err(vm.argument_error("option :fold only allowed for downcasing")),
        Some("turkic") => return Err(vm.unsupported("Turkic case mapping")),
        Some(other) => return Err(vm.argument_error(format!("invalid option: {other}"))),
    }
    let has_other_letters = vm.has(Change::UnicodeCase)
        && !matches!(this.encoding(), Encoding::Binary | Encoding::Ascii);
    if this.is_ascii() || !has_other_letters || option == Some("ascii") {
        let mut bytes = this.bytes().to_vec();
        case.apply_ascii(&mut bytes);
        return Ok(Str::new(bytes, this.encoding()));
    }
    if this.encoding() != Encoding::Utf8 {
        return Err(vm.unsupported(format!("case mapping in {}", encoding::name(this.encoding()))));
    }
    let text = this.as_str().ok_or_else(|| vm.argument_error("input string invalid"))?;
    if vm.has(Change::NewerUnicode) && text.chars().any(text::has_newer_case) {
        return Err(vm.unsupported("case mapping of letters that are newer than Unicode 13"));
    }
    Ok(if option == Some("fold") { text::fold(&text) } else { case.apply(&text) }.into())
}

fn strip<const LEFT: bool, const RIGHT: bool>(
    vm: &mut Vm<'_>,
    this: &Str,
    _: Args<'_>,
) -> Result<Str> {
    encoding::need_ascii_superset(vm, this)?;
    let kept = text::strip_range(&this.bytes(), LEFT, RIGHT);
    // Ruby reads characters up to the first and the last that stay.
    let is_broken =
        |edge: Option<&u8>| edge.is_some_and(|byte| !byte.is_ascii()) && !is_valid(this);
    if (LEFT && is_broken(this.bytes()[kept.clone()].first()))
        || (RIGHT && is_broken(this.bytes()[kept.clone()].last()))
    {
        return Err(encoding::invalid_bytes(vm, this));
    }
    Ok(part(this, kept))
}

fn chomp(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    encoding::need_ascii_superset(vm, this)?;
    let ending = match args.first() {
        None => return Ok(part(this, 0..text::chomp_length(&this.bytes()))),
        Some(Value::Nil) => return Ok(this.copy()),
        Some(ending) => compatible_str(vm, this, ending)?,
    };
    let mut bytes = &*this.bytes();
    match &*ending.bytes() {
        b"\n" => bytes = &bytes[..text::chomp_length(bytes)],
        b"" => {
            while let [rest @ .., b'\r', b'\n'] | [rest @ .., b'\n'] = bytes {
                bytes = rest;
            }
        }
        ending => bytes = bytes.strip_suffix(ending).unwrap_or(bytes),
    }
    Ok(Str::copied(bytes, this.encoding()))
}

fn chop(_: &mut Vm<'_>, this: &Str, _: Args<'_>) -> Result<Str> {
    let last = if this.bytes().ends_with(b"\r\n") { -2 } else { -1 };
    Ok(part(this, 0..Characters::of(this).offset_of(last).unwrap_or(0)))
}

fn delete_prefix(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    let (prefix, bytes) = (compatible_str(vm, this, &args[0])?, this.bytes());
    let rest =
        bytes.strip_prefix(&*prefix.bytes()).filter(|_| !splits_character(this, prefix.len()));
    Ok(Str::copied(rest.unwrap_or(&bytes), this.encoding()))
}

fn delete_suffix(vm: &mut Vm<'_>, this: &Str, args: Args<'_>) -> Result<Str> {
    let (suffix, bytes) = (compatible_str(vm, this, &args[0])?, this.bytes());
    let rest =
        bytes.strip_suffix(&*suffix.bytes()).filter(|rest| !splits_character(this, rest.len()));
    Ok(Str::copied(rest.unwrap_or(&bytes), this.encoding()))
}

/// Pads `this`. Of the characters that are missing, `before` says how many go in front.
fn justify(vm: &mut Vm<'_>, this: &Str, args: Args<'_>, before: fn(usize) -> usize) -> Result {
    let width = usize::try_from(vm.to_int(&args[0])?).unwrap_or(0);
    let filler = args.get(1).map_or_else(|| Ok(" ".into()), |filler| vm.to_str(filler))?;
    let encoding = encoding::joined(vm, this, &filler)?;
    if filler.is_empty() {
        return Err(vm.argument_error("zero width padding"));
    }
    let missing = width.saturating_sub(Characters::of(this).count());
    vm.check_bytes(missing.saturating_add(this.len()))?;
    let filler = Characters::of(&filler);
    let padding = |count: usize| {
        let (whole, rest) = (count / filler.count(), count % filler.count());
        filler.bytes.iter().cycle().take(whole * filler.bytes.len() + filler.advance(0, rest))
    };
    let mut out = Vec::with_capacity(this.len() + missing);
    out.extend(padding(before(missing)));
    out.extend_from_slice(&this.bytes());
    out.extend(padding(missing - before(missing)));
    Ok(Str::new(out, encoding).into())
}

fn reverse(this: &Str) -> Str {
    let characters = Characters::of(this);
    let mut out = vec![0; this.len()];
    for range in characters.ranges() {
        let mirrored = this.len() - range.end..this.len() - range.start;
        out[mirrored].copy_from_slice(&characters.bytes[range]);
    }
    Str::new(out, this.encoding())
}

pub(super) fn succ(vm: &mut Vm<'_>, this: &Str) -> Result<Str> {
    encoding::need_ascii_superset(vm, this)?;
    Ok(match this.as_str().filter(|_| this.encoding() == Encoding::Utf8) {
        Some(text) => text::succ(&text).into(),
        None => Str::new(text::succ_bytes(&this.bytes()), this.encoding()),
    })
}
