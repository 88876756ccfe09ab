//! From text to unresolved nodes.

use std::rc::Rc;

use bunraku_primitives::with_stack;

use super::resolve::resolve;
use super::{Fields, Node, Result, Substitution, add_field};
use crate::{Error, ErrorKind, MAX_DEPTH, Scalar};

/// What cannot be part of a text without quotes.
const RESERVED: &str = "$\"{}[]:=,+#`^?!@*&\\";
/// How many substitutions a text may hold. Each can add a link to a chain of overrides.
const MAX_SUBSTITUTIONS: usize = 4000;

pub(super) fn parse(text: &str, start: usize) -> Result<Node> {
    let mut parser = Parser { text, at: start, path: Vec::new(), arrays: 0, substitutions: 0 };
    parser.skip_lines();
    let root = if parser.eat("{") { parser.object("}")? } else { parser.object("")? };
    parser.skip_lines();
    if parser.rest().is_empty() { Ok(root) } else { Err(parser.expected("the end of the text")) }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    /// The keys that lead to the field being read.
    path: Vec<String>,
    /// How many arrays are open.
    arrays: usize,
    substitutions: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    fn error(&self, kind: ErrorKind, message: impl Into<String>) -> Box<Error> {
        Error::new(kind, message, self.text, self.at)
    }

    fn expected(&self, what: &str) -> Box<Error> {
        Error::expected(what, self.text, self.at)
    }

    fn eat(&mut self, token: &str) -> bool {
        let found = self.rest().starts_with(token);
        self.at += if found { token.len() } else { 0 };
        found
    }

    fn take_while(&mut self, belongs: impl Fn(char) -> bool) -> &'a str {
        let rest = self.rest();
        let run = &rest[..rest.find(|char| !belongs(char)).unwrap_or(rest.len())];
        self.at += run.len();
        run
    }

    fn blanks(&mut self) -> &'a str {
        self.take_while(|char| char.is_whitespace() && char != '\n')
    }

    /// Skips blanks, comments and line ends, and tells whether a line ended.
    fn skip_lines(&mut self) -> bool {
        let start = self.at;
        loop {
            self.take_while(char::is_whitespace);
            if !self.eat("#") && !self.eat("//") {
                return self.text[start..self.at].contains('\n');
            }
            self.take_while(|char| char != '\n');
        }
    }

    /// Reads elements up to `close`, which is empty for the end of the text.
    fn elements(
        &mut self,
        close: &str,
        mut element: impl FnMut(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let mut is_separated = true;
        loop {
            self.skip_lines();
            if if close.is_empty() { self.rest().is_empty() } else { self.eat(close) } {
                return Ok(());
            } else if self.rest().is_empty() {
                return Err(self.expected(&format!("'{close}'")));
            } else if !is_separated {
                return Err(self.expected("',' or a new line"));
            }
            element(self)?;
            is_separated = self.skip_lines() | self.eat(",");
        }
    }

    fn object(&mut self, close: &str) -> Result<Node> {
        let mut fields = Fields::new();
        self.elements(close, |parser| parser.field(&mut fields))?;
        Ok(Node::Object(Rc::new(fields)))
    }

    fn field(&mut self, fields: &mut Fields) -> Result<()> {
        if self.rest().strip_prefix("include").is_some_and(|rest| rest.starts_with([' ', '"'])) {
            return Err(self.error(ErrorKind::Unsupported, "'include' is not supported"));
        }
        let (outer, offset) = (self.path.len(), self.at);
        let keys = self.keys()?;
        self.path.extend(keys);
        self.skip_lines();
        let appends = self.eat("+=");
        if !appends && !self.rest().starts_with('{') && !self.eat("=") && !self.eat(":") {
            return Err(self.expected("'=', ':' or '{' after the key"));
        }
        self.skip_lines();
        let mut value = self.value()?;
        if appends {
            let own = self.substitution(self.path.clone(), true, offset)?;
            value =
                Node::Concatenation(Rc::new(vec![own, Node::Array(Rc::new(vec![value]))]), offset);
        }
        for key in self.path.split_off(outer + 1).into_iter().rev() {
            value = Node::Object(Rc::new(Fields::from([(key, value)])));
        }
        let key = self.path.pop().unwrap_or_default();
        add_field(fields, key, value, &mut self.path, |present, new| (new, present));
        Ok(())
    }

    /// Reads a path such as `a."b.c" d`.
    fn keys(&mut self) -> Result<Vec<String>> {
        let (mut keys, mut key) = (Vec::new(), None::<String>);
        self.blanks();
        loop {
            let blanks = self.blanks();
            if self.rest().starts_with('"') {
                key.get_or_insert_default().extend([blanks, &self.quoted()?]);
            } else if let word @ [_, ..] = self.unquoted(".").as_bytes() {
                key.get_or_insert_default()
                    .extend([blanks, &self.text[self.at - word.len()..self.at]]);
            } else {
                keys.push(key.take().ok_or_else(|| self.expected("a key"))?);
                if !self.eat(".") {
                    return Ok(keys);
                }
            }
        }
    }

    fn unquoted(&mut self, also_ends: &str) -> &'a str {
        let start = self.at;
        let run = self.take_while(|char| {
            !char.is_whitespace() && !RESERVED.contains(char) && !also_ends.contains(char)
        });
        self.at = start + run.find("//").unwrap_or(run.len());
        &self.text[start..self.at]
    }

    fn quoted(&mut self) -> Result<String> {
        if self.eat("\"\"\"") {
            let rest = self.rest();
            let end = rest.find("\"\"\"").ok_or_else(|| self.expected("a string that ends"))?;
            self.at += end;
            let quotes = self.take_while(|char| char == '"').len();
            return Ok(rest[..end + quotes - 3].to_owned());
        }
        let (text, end) = crate::json::unescape(self.text, self.at)?;
        self.at = end;
        Ok(String::from_utf8_lossy(&text).into_owned())
    }

    fn substitution(
        &mut self,
        path: Vec<String>,
        is_optional: bool,
        offset: usize,
    ) -> Result<Node> {
        self.substitutions += 1;
        if self.substitutions > MAX_SUBSTITUTIONS {
            return Err(self.error(
                ErrorKind::Limit,
                format!("there are more than {MAX_SUBSTITUTIONS} substitutions"),
            ));
        }
        Ok(Node::Substitution(Rc::new(Substitution { path, is_optional, offset, earlier: None })))
    }

    fn value(&mut self) -> Result<Node> {
        if self.path.len() + self.arrays > MAX_DEPTH {
            return Err(Error::too_deep(MAX_DEPTH, self.text, self.at));
        }
        let (start, substitutions, mut parts) = (self.at, self.substitutions, Vec::new());
        loop {
            let blanks = self.blanks();
            let Some(part) = with_stack(|| self.part())? else { break };
            if !blanks.is_empty() {
                parts.push(Node::Bare(blanks.into()));
            }
            parts.push(part);
        }
        match parts.len() {
            0 => Err(self.expected("a value")),
            1 if !matches!(parts[0], Node::Bare(_)) => Ok(parts.swap_remove(0)),
            _ if self.substitutions > substitutions => {
                Ok(Node::Concatenation(Rc::new(parts), start))
            }
            _ => resolve(self.text, &Node::Concatenation(Rc::new(parts), start)),
        }
    }

    fn part(&mut self) -> Result<Option<Node>> {
        let start = self.at;
        Ok(Some(if self.eat("{") {
            self.object("}")?
        } else if self.eat("[") {
            let mut items = Vec::new();
            self.arrays += 1;
            self.elements("]", |parser| parser.value().map(|item| items.push(item)))?;
            self.arrays -= 1;
            Node::Array(Rc::new(items))
        } else if self.eat("${") {
            let is_optional = self.eat("?");
            let path = self.keys()?;
            if !self.eat("}") {
                return Err(self.expected("'}'"));
            }
            self.substitution(path, is_optional, start)?
        } else if self.rest().starts_with('"') {
            Node::Text(self.quoted()?.into(), None)
        } else if self.rest().starts_with(|first: char| first.is_ascii_digit() || first == '-') {
            let text = self.take_while(|char| "0123456789eE+-.".contains(char));
            simple(text, number(text))
        } else {
            match self.unquoted("") {
                "" => return Ok(None),
                "null" => Node::Text("null".into(), Some(Scalar::Null)),
                word => simple(word, word.parse().ok().map(Scalar::Boolean)),
            }
        }))
    }
}

fn simple(text: &str, meaning: Option<Scalar<'static>>) -> Node {
    if meaning.is_some() { Node::Text(text.into(), meaning) } else { Node::Bare(text.into()) }
}

/// What Ruby's `Integer` or `Float` makes of `text`. A float with no fraction becomes an integer.
fn number(text: &str) -> Option<Scalar<'static>> {
    if !text.contains(['.', 'e', 'E']) {
        return Scalar::integer(
            text,
            if text.trim_start_matches('-').starts_with('0') { 8 } else { 10 },
        );
    }
    let is_between_digits = |(before, after): (&str, &str)| {
        before.ends_with(|char: char| char.is_ascii_digit())
            && after.starts_with(|char: char| char.is_ascii_digit())
    };
    let float: f64 =
        text.parse().ok().filter(|_| text.split_once('.').is_none_or(is_between_digits))?;
    if float.fract() == 0.0 {
        Scalar::integer(&format!("{float:.0}"), 10)
    } else {
        Some(Scalar::Float(float))
    }
}
