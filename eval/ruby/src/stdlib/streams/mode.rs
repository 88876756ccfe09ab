//! The modes in which files and strings are opened.

use crate::native::Constant;
use crate::prelude::*;

const WRITE_ONLY: i64 = 1;
const READ_WRITE: i64 = 2;
const CREATE: i64 = 0o100;
const TRUNCATE: i64 = 0o1000;
const APPEND: i64 = 0o2000;

/// What `File::Constants` has on Linux, as far as it can take effect here.
pub(super) static CONSTANTS: &[Constant] = &[
    ("SEEK_SET", |_| Ok(0.into())),
    ("SEEK_CUR", |_| Ok(1.into())),
    ("SEEK_END", |_| Ok(2.into())),
    ("NULL", |_| Ok("/dev/null".into())),
    ("RDONLY", |_| Ok(0.into())),
    ("WRONLY", |_| Ok(WRITE_ONLY.into())),
    ("RDWR", |_| Ok(READ_WRITE.into())),
    ("CREAT", |_| Ok(CREATE.into())),
    ("TRUNC", |_| Ok(TRUNCATE.into())),
    ("APPEND", |_| Ok(APPEND.into())),
    ("LOCK_SH", |_| Ok(1.into())),
    ("LOCK_EX", |_| Ok(2.into())),
    ("LOCK_NB", |_| Ok(4.into())),
    ("LOCK_UN", |_| Ok(8.into())),
];
pub(super) const LACKING: &str = "BINARY DIRECT DSYNC EXCL NOATIME NOCTTY NOFOLLOW NONBLOCK RSYNC \
    SHARE_DELETE SYNC TMPFILE";

/// What a mode such as `w+` or `File::RDWR | File::CREAT` asks for.
#[derive(Clone, Default)]
pub(crate) struct Mode {
    pub reads: bool,
    pub writes: bool,
    pub creates: bool,
    pub truncates: bool,
    pub appends: bool,
    pub is_binary: bool,
    /// What follows the first colon.
    pub encodings: Option<String>,
}

impl Mode {
    /// Reading, and writing if `writes` is true.
    pub fn plain(writes: bool) -> Mode {
        Mode { reads: true, writes, ..Mode::default() }
    }

    /// The mode that an argument or else the keywords give, or `usual`.
    pub fn of(vm: &mut Vm<'_>, given: Option<&Value>, args: Args<'_>, usual: Mode) -> Result<Mode> {
        let named = args.keyword("mode").filter(|mode| !mode.is_nil());
        let mut mode = match (given, &named) {
            (Some(_), Some(_)) => return Err(vm.argument_error("mode specified twice")),
            (Some(Value::Int(flags)), _) | (_, Some(Value::Int(flags))) => from_flags(vm, *flags)?,
            (Some(text), _) | (_, Some(text)) => from_text(vm, text)?,
            (None, None) => usual,
        };
        for (option, value) in args.keywords().iter().flat_map(|options| options.iter()) {
            match vm.to_name(&option)?.as_str() {
                _ if value.is_nil() => {}
                "mode" | "perm" | "chomp" => {}
                "binmode" if !mode.is_binary => mode.is_binary = value.is_truthy(),
                "encoding" | "external_encoding" if mode.encodings.is_none() => {
                    mode.encodings = Some(vm.to_s(&value)?.to_string());
                }
                option => {
                    return Err(vm.unsupported(format!("opening a stream with this `{option}`")));
                }
            }
        }
        Ok(mode)
    }
}

fn from_flags(vm: &Vm<'_>, flags: i64) -> Result<Mode> {
    if flags & !(WRITE_ONLY | READ_WRITE | CREATE | TRUNCATE | APPEND) != 0 {
        return Err(vm.unsupported(format!("opening a stream with the flags {flags}")));
    }
    Ok(Mode {
        reads: flags & WRITE_ONLY == 0,
        writes: flags & (WRITE_ONLY | READ_WRITE) != 0,
        creates: flags & CREATE != 0,
        truncates: flags & TRUNCATE != 0,
        appends: flags & APPEND != 0,
        ..Mode::default()
    })
}

fn from_text(vm: &mut Vm<'_>, text: &Value) -> Result<Mode> {
    let text = vm.to_text(text)?;
    let (access, encodings) = text.split_once(':').map_or((&*text, None), |(a, b)| (a, Some(b)));
    match access.strip_prefix(['r', 'w', 'a']).map(|rest| rest.trim_matches(['+', 'b', 't'])) {
        Some("") if !(access.contains('b') && access.contains('t')) => Ok(Mode {
            reads: access.contains(['r', '+']),
            writes: access.contains(['w', 'a', '+']),
            creates: !access.starts_with('r'),
            truncates: access.starts_with('w'),
            appends: access.starts_with('a'),
            is_binary: access.contains('b'),
            encodings: encodings.map(str::to_owned),
        }),
        Some("x") => Err(vm.unsupported("opening a file that must not exist")),
        _ => Err(vm.argument_error(format!("invalid access mode {text}"))),
    }
}
