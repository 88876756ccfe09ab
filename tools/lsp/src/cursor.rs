//! Where the cursor stands, told from the tokens before it. Code that is being typed has no tree.

use bunraku_check::index::Kind;
use bunraku_lexer::TokenKind::{self, *};
use bunraku_lexer::{Dialect, Options, SourceKind, Token, lex};

/// The code before the word or the string that is being typed.
pub struct Cursor<'a> {
    text: &'a str,
    tokens: Vec<Token>,
    /// For each token, the position of the bracket that it stands in. The last is the cursor's.
    enclosing: Vec<Option<usize>>,
    /// What has been typed of the word, or of the string's content.
    pub typed: &'a str,
    /// The quote of the string that the cursor is in, or the `@` of the heredoc.
    pub quote: Option<char>,
}

/// The call whose arguments are being typed.
pub struct Call<'a> {
    pub name: &'a str,
    /// The position of the argument, counting a receiver.
    pub argument: usize,
    /// The position of its `(`.
    open: usize,
}

/// The attributes that are being typed.
pub struct Body<'a> {
    pub owner: (Kind, &'a str),
    /// The names that it has so far.
    pub given: Vec<&'a str>,
    /// The attribute whose value is being typed.
    pub current: Option<&'a str>,
}

/// The end of a text that can be part of a name.
pub fn word_at_end(text: &str) -> &str {
    let before =
        text.trim_end_matches(|c: char| c.is_ascii_alphanumeric() || matches!(c, '_' | ':'));
    // The colon after a title belongs to no name.
    let word = &text[before.len()..];
    if word.starts_with("::") { word } else { word.trim_start_matches(':') }
}

impl<'a> Cursor<'a> {
    /// The cursor at the end of `text`, unless that is in a comment or outside a template's tags.
    pub fn at_end(text: &'a str, kind: SourceKind, dialect: Dialect) -> Option<Cursor<'a>> {
        let (mut typed, mut quote) = (word_at_end(text), None);
        let code = &text[..text.len() - typed.len()];
        let mut tokens = lex(code, Options { dialect, kind, trivia: true }).tokens;
        tokens.retain(|token| !token.span.range().is_empty());
        let last = tokens.last().map(|it| {
            (it.kind, &text[it.span.start as usize..], it.span.end as usize == code.len())
        });
        match last {
            Some((Error, rest, true)) if rest.starts_with(['\'', '"', '@']) => {
                (typed, quote) = (&rest[1..], rest.chars().next());
                tokens.pop();
            }
            Some((Comment | Error | Text | RenderEnd, _, true)) => return None,
            Some((Tag, tag, _)) if !tag.starts_with('<') => return None,
            None if kind == SourceKind::Template => return None,
            _ => {}
        }
        tokens.retain(|token| !matches!(token.kind, Comment | Tag));
        let (mut open, mut enclosing) = (Vec::new(), Vec::with_capacity(tokens.len() + 1));
        for (at, token) in tokens.iter().enumerate() {
            enclosing.push(open.last().copied());
            match token.kind {
                LeftBrace | LeftBracket | SpacedBracket | LeftParen | LineParen => open.push(at),
                RightBracket | RightParen => drop(open.pop_if(|it| tokens[*it].kind != LeftBrace)),
                // A brace also ends what was left open inside it.
                RightBrace => while open.pop().is_some_and(|it| tokens[it].kind != LeftBrace) {},
                _ => {}
            }
        }
        enclosing.push(open.last().copied());
        Some(Cursor { text, tokens, enclosing, typed, quote })
    }

    /// The kind of the token that stands so many places before a position.
    fn kind_before(&self, at: usize, places: usize) -> Option<TokenKind> {
        Some(self.tokens.get(at.checked_sub(places)?)?.kind)
    }

    /// A token's text, without quotes.
    fn word(&self, at: usize) -> &'a str {
        self.text[self.tokens[at].span.range()].trim_matches(['\'', '"'])
    }

    pub fn follows(&self, kind: TokenKind) -> bool {
        self.kind_before(self.tokens.len(), 1) == Some(kind)
    }

    /// The open brackets, innermost first.
    fn brackets(&self) -> impl Iterator<Item = usize> {
        std::iter::successors(self.enclosing[self.tokens.len()], |&at| self.enclosing[at])
    }

    /// The innermost open bracket that does not just start an array.
    fn bracket(&self) -> Option<usize> {
        let starts_array = |at: usize| match self.tokens[at].kind {
            LeftBracket => self.kind_before(at, 1) != Some(TypeName),
            kind => kind == SpacedBracket,
        };
        self.brackets().find(|&at| !starts_array(at))
    }

    /// The positions of the tokens that stand directly in a bracket.
    fn inside(&self, open: usize) -> impl DoubleEndedIterator<Item = usize> {
        (open + 1..self.tokens.len()).filter(move |&at| self.enclosing[at] == Some(open))
    }

    fn call_of(&self, open: usize) -> Option<Call<'a>> {
        let is_call =
            self.tokens[open].kind == LeftParen && self.kind_before(open, 1) == Some(Name);
        let commas = self.inside(open).filter(|&at| self.tokens[at].kind == Comma).count();
        match self.kind_before(open, 2) {
            _ if !is_call => None,
            Some(Class | Define | Function | Plan) => None,
            before => Some(Call {
                name: self.word(open - 1),
                argument: commas + usize::from(before == Some(Dot)),
                open,
            }),
        }
    }

    /// The call of which an argument, or an element of one, is being typed.
    pub fn call(&self) -> Option<Call<'a>> {
        self.call_of(self.bracket()?)
    }

    /// The innermost call around the cursor, unless a resource is nearer.
    pub fn call_around(&self) -> Option<Call<'a>> {
        let is_plain = |&at: &usize| self.tokens[at].kind != LeftBrace || self.owner(at).is_none();
        self.brackets().take_while(is_plain).find_map(|at| self.call_of(at))
    }

    /// Whether a class's name is being typed.
    pub fn wants_class(&self) -> bool {
        let is_includer = |name| matches!(name, "include" | "contain" | "require");
        let is_listed = |at: &usize| match self.tokens[*at].kind {
            Name | SingleQuoted | DoubleQuoted => self.kind_before(at + 2, 1) == Some(Comma),
            kind => matches!(kind, Comma | SpacedBracket),
        };
        let statement = (0..self.tokens.len()).rfind(|at| !is_listed(at));
        let in_brackets = self.bracket().is_some_and(|open| match self.kind_before(open, 1) {
            Some(Class) => self.inside(open).all(|at| self.tokens[at].kind != Colon),
            Some(TypeName) => {
                self.tokens[open].kind == LeftBracket && self.word(open - 1) == "Class"
            }
            _ => self.call_of(open).is_some_and(|call| is_includer(call.name)),
        });
        in_brackets
            || self.follows(Inherits)
            || statement
                .is_some_and(|at| self.tokens[at].kind == Name && is_includer(self.word(at)))
                && self.body().is_none()
    }

    /// The attributes of a resource, or the arguments of a template, among which the cursor is.
    pub fn body(&self) -> Option<Body<'a>> {
        let open = self.bracket().filter(|&at| self.tokens[at].kind == LeftBrace)?;
        let own = self.inside(open).rev().take_while(|&at| self.tokens[at].kind != Semicolon);
        let is_arrow = |at: &usize| matches!(self.tokens[*at].kind, FatArrow | PlusArrow);
        let given: Vec<_> = own.filter(is_arrow).map(|arrow| self.word(arrow - 1)).collect();
        let last = self.inside(open).next_back();
        let gap =
            &self.text[self.tokens.last()?.span.end as usize..self.text.len() - self.typed.len()];
        let is_at_name = match last.map(|at| self.tokens[at].kind) {
            None | Some(Comma | Colon) => true,
            // The comma after the last line may be missing.
            _ => {
                self.enclosing[self.tokens.len()] == Some(open)
                    && gap.contains('\n')
                    && !last.iter().any(is_arrow)
            }
        };
        Some(Body {
            owner: self.owner(open)?,
            current: given.first().copied().filter(|_| !is_at_name),
            given,
        })
    }

    /// What the attributes in a brace belong to, if it holds attributes.
    fn owner(&self, open: usize) -> Option<(Kind, &'a str)> {
        let colon = self
            .inside(open)
            .rev()
            .map(|at| (at, self.tokens[at].kind))
            .find(|(_, it)| matches!(it, Colon | Semicolon));
        let title = colon.filter(|(_, kind)| *kind == Colon).map(|(at, _)| at - 1);
        let start = match self.kind_before(open, 1)? {
            Class => return Some((Kind::Class, self.word(title?))),
            Name => title.and(Some(open - 1))?,
            TypeName => open - 1,
            RightBracket => self.enclosing[open - 1]?.checked_sub(1)?,
            CollectEnd | ExportedEnd => {
                (1..open)
                    .rfind(|&at| matches!(self.tokens[at].kind, CollectStart | ExportedStart))?
                    - 1
            }
            Comma => {
                let call = self.call_of(self.enclosing[open]?).filter(|call| call.name == "epp")?;
                return Some((Kind::Template, self.word(call.open + 1)));
            }
            _ => return None,
        };
        let is_condition = matches!(
            self.kind_before(start, 1),
            Some(
                If | Elsif
                    | Unless
                    | Case
                    | And
                    | Or
                    | In
                    | Match
                    | NotMatch
                    | EqualEqual
                    | NotEqual
                    | ShiftRight
                    | Dot
            )
        );
        match self.tokens[start].kind {
            _ if is_condition => None,
            TypeName if self.word(start) == "Class" && start + 2 < open => {
                Some((Kind::Class, self.word(start + 2)))
            }
            Name | TypeName => Some((Kind::ResourceType, self.word(start))),
            _ => None,
        }
    }
}
