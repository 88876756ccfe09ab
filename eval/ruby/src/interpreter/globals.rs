//! Global variables, and those among them that mean something to Ruby.

use crate::prelude::*;

impl Vm<'_> {
    /// A group of the last match, by number or name.
    pub(super) fn match_group(&mut self, group: Value) -> Result {
        self.ask_last_match(name!("[]"), &[group])
    }

    fn ask_last_match(&mut self, method: Name, values: &[Value]) -> Result {
        match self.last_match() {
            Value::Nil => Ok(Value::Nil),
            found => self.call(&found, method, values),
        }
    }

    pub(crate) fn read_global(&mut self, name: Name) -> Result {
        if is_own(name) {
            self.heap.use_global(name, false);
        }
        if let Some(value) = self.heap.0.globals.borrow().get(&name) {
            return Ok(value.clone());
        }
        let initial = match name.as_str() {
            _ if canonical(name) != name => return self.read_global(canonical(name)),
            "$~" => return Ok(self.last_match()),
            "$&" => return self.match_group(Value::Int(0)),
            "$`" => return self.ask_last_match(name!("pre_match"), &[]),
            "$'" => return self.ask_last_match(name!("post_match"), &[]),
            "$+" => {
                let groups = self.ask_last_match(name!("captures"), &[])?;
                return Ok(self
                    .splat(&groups)?
                    .items()
                    .iter()
                    .rfind(|group| !group.is_nil())
                    .into());
            }
            "$@" => return self.try_call(&self.global("$!"), "backtrace", &[]).map(Value::from),
            "$_" | "$." | "$<" | "$FILENAME" => {
                return Err(self.unsupported(format!("the variable `{name}`")));
            }
            "$$" => return Err(self.unsupported("the process id `$$`")),
            "$stdout" => self.constant(&OBJECT, "STDOUT")?,
            "$stderr" => self.constant(&OBJECT, "STDERR")?,
            "$stdin" => self.constant(&OBJECT, "STDIN")?,
            "$/" => "\n".into(),
            "$0" => "ruby".into(),
            "$VERBOSE" | "$DEBUG" => false.into(),
            "$:" | "$\"" | "$*" => Array::new().into(),
            _ => return Ok(Value::Nil),
        };
        self.set_global(name, initial.clone());
        Ok(initial)
    }

    pub(super) fn write_global(&mut self, written: Name, value: Value) -> Result<()> {
        let name = canonical(written);
        if is_own(name) {
            self.heap.use_global(name, true);
            self.heap.0.globals.borrow_mut().insert(name, value);
            return Ok(());
        }
        let value = match name.as_str() {
            "$!" | "$:" | "$\"" | "$<" | "$FILENAME" | "$?" | "$*" | "$$" | "$-a" | "$-l"
            | "$-p" | "$&" | "$`" | "$'" | "$+" => {
                return Err(self.name_error(format!("{written} is a read-only variable"), written));
            }
            // These would change what many methods do.
            "$/" | "$," | "$;" | "$\\" | "$DEBUG" => {
                let usual = self.read_global(name)?;
                if self.equal(&usual, &value)? {
                    return Ok(());
                }
                return Err(self.unsupported(format!("changing `{written}`")));
            }
            "$_" | "$." | "$@" => return Err(self.unsupported(format!("changing `{written}`"))),
            "$~" if value.is_nil() || self.is_a(&value, &MATCH_DATA) => {
                self.set_last_match(value);
                return Ok(());
            }
            "$~" => {
                let class = self.class_name(&value);
                return Err(
                    self.type_error(format!("wrong argument type {class} (expected MatchData)"))
                );
            }
            "$stdout" | "$stderr" if !self.responds_to(&value, name!("write"))? => {
                let class = self.class_name(&value);
                return Err(
                    self.type_error(format!("{name} must have write method, {class} given"))
                );
            }
            "$VERBOSE" if value.is_truthy() => true.into(),
            "$0" => self.to_str(&value)?.into(),
            _ => value,
        };
        self.set_global(name, value);
        Ok(())
    }

    pub(super) fn has_global(&mut self, name: Name) -> Result<bool> {
        let is_built_in = name.len() == 2
            && !name.ends_with(|last: char| last.is_alphabetic() || "&`'+".contains(last));
        Ok(is_built_in
            || !self.read_global(name)?.is_nil()
            || self.heap.0.globals.borrow().contains_key(&name))
    }
}

/// Whether a global means nothing to Ruby itself.
fn is_own(name: Name) -> bool {
    match &name[1..] {
        "stdout" | "stderr" | "stdin" | "VERBOSE" | "DEBUG" | "FILENAME" => false,
        text if text.starts_with(char::is_uppercase) => canonical(name) == name,
        text => text.starts_with(char::is_lowercase),
    }
}

/// The name that a global with several is kept under.
fn canonical(name: Name) -> Name {
    match name.as_str() {
        "$LOAD_PATH" => name!("$:"),
        "$LOADED_FEATURES" => name!("$\""),
        "$PROGRAM_NAME" => name!("$0"),
        "$>" => name!("$stdout"),
        "$ERROR_INFO" => name!("$!"),
        "$CHILD_STATUS" => name!("$?"),
        "$LAST_MATCH_INFO" => name!("$~"),
        "$MATCH" => name!("$&"),
        "$PREMATCH" => name!("$`"),
        "$POSTMATCH" => name!("$'"),
        "$-I" => name!("$:"),
        "$-d" => name!("$DEBUG"),
        "$-v" | "$-w" => name!("$VERBOSE"),
        "$ERROR_POSITION" => name!("$@"),
        "$LAST_PAREN_MATCH" => name!("$+"),
        "$DEFAULT_OUTPUT" => name!("$stdout"),
        "$ARGV" => name!("$*"),
        "$PID" | "$PROCESS_ID" => name!("$$"),
        "$LAST_READ_LINE" => name!("$_"),
        "$NR" | "$INPUT_LINE_NUMBER" => name!("$."),
        "$-F" | "$FS" | "$FIELD_SEPARATOR" => name!("$;"),
        "$OFS" | "$OUTPUT_FIELD_SEPARATOR" => name!("$,"),
        "$ORS" | "$OUTPUT_RECORD_SEPARATOR" => name!("$\\"),
        "$-0" | "$RS" | "$INPUT_RECORD_SEPARATOR" => name!("$/"),
        _ => name,
    }
}
