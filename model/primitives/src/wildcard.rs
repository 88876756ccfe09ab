//! The shell wildcards of Ruby's `File.fnmatch?` and `Dir.glob`.

/// A flag: a backslash is an ordinary character.
pub const NO_ESCAPE: i64 = 1;
/// A flag: no wildcard matches a slash, and `**/` matches any folders.
pub const PATHNAME: i64 = 2;
/// A flag: wildcards also match a dot at the start of a name.
pub const DOT_MATCH: i64 = 4;
/// A flag: the case of ASCII letters is ignored.
pub const CASE_FOLD: i64 = 8;
/// A flag: the caller is to [expand braces](expand_braces) first.
pub const EXTENDED: i64 = 16;

/// The most patterns that the braces of one pattern may stand for.
pub const MAX_ALTERNATIVES: usize = 10_000;
/// Long patterns count as too many sooner.
const MAX_EXPANDED_BYTES: usize = MAX_ALTERNATIVES * 1024;

/// The patterns that `{a,b}` groups stand for, in order, or `None` if there are too many.
pub fn expand_braces(pattern: &str) -> Option<Vec<String>> {
    let (mut pending, mut done) = (vec![pattern.to_owned()], Vec::new());
    for _ in 0..MAX_ALTERNATIVES {
        let Some(pattern) = pending.pop() else { return Some(done) };
        match first_group(&pattern).as_deref() {
            Some(marks)
                if (pending.len() + done.len() + marks.len()) * pattern.len()
                    > MAX_EXPANDED_BYTES =>
            {
                return None;
            }
            Some(marks @ [open, .., close]) => {
                pending.extend(marks.windows(2).rev().map(|choice| {
                    [&pattern[..*open], &pattern[choice[0] + 1..choice[1]], &pattern[close + 1..]]
                        .concat()
                }))
            }
            _ => done.push(pattern),
        }
    }
    None
}

/// Where the first group opens, has its commas and closes.
fn first_group(pattern: &str) -> Option<Vec<usize>> {
    let (mut marks, mut depth) = (Vec::new(), 0);
    let mut bytes = pattern.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        if matches!((byte, depth), (b'{', 0) | (b',' | b'}', 1)) {
            marks.push(at);
        }
        match byte {
            b'\\' => drop(bytes.next()),
            b'{' => depth += 1,
            b'}' if depth == 1 => return Some(marks),
            b'}' if depth > 1 => depth -= 1,
            _ => {}
        }
    }
    None
}

/// Whether a pattern without braces matches `path`.
pub fn matches(pattern: &str, path: &str, flags: i64) -> bool {
    if flags & PATHNAME == 0 {
        return matches_name(pattern, path, flags);
    }
    let (patterns, names): (Vec<_>, Vec<_>) =
        (pattern.split('/').collect(), path.split('/').collect());
    // `reached[n]`: the patterns so far can match exactly the first `n` names.
    let mut reached = vec![false; names.len() + 1];
    reached[0] = true;
    for (at, pattern) in patterns.iter().enumerate() {
        if *pattern == "**" && at + 1 < patterns.len() {
            for (n, name) in names.iter().enumerate() {
                reached[n + 1] |= reached[n] && matches_name("*", name, flags);
            }
        } else {
            for (n, name) in names.iter().enumerate().rev() {
                reached[n + 1] = reached[n] && matches_name(pattern, name, flags);
            }
            reached[0] = false;
        }
    }
    reached[names.len()]
}

/// Matches one name, in which a slash is an ordinary character.
pub fn matches_name(mut pattern: &str, mut name: &str, flags: i64) -> bool {
    if flags & DOT_MATCH == 0
        && name.starts_with('.')
        && !matches!(literal(pattern, flags), Some(('.', _)))
    {
        return false;
    }
    // What follows the last star, and where to try it next.
    let mut retry = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, retry) = (rest, Some((rest, name)));
            continue;
        }
        let Some(next) = name.chars().next() else { return pattern.is_empty() };
        if let Some(rest) = step(pattern, next, flags) {
            (pattern, name) = (rest, &name[next.len_utf8()..]);
            continue;
        }
        let Some((after_star, start)) = retry else { return false };
        let mut later = start.chars();
        later.next();
        (pattern, name, retry) = (after_star, later.as_str(), Some((after_star, later.as_str())));
    }
}

/// The first character of a pattern, taken literally, and the rest.
fn literal(pattern: &str, flags: i64) -> Option<(char, &str)> {
    let escaped =
        pattern.strip_prefix('\\').filter(|rest| flags & NO_ESCAPE == 0 && !rest.is_empty());
    let mut characters = escaped.unwrap_or(pattern).chars();
    Some((characters.next()?, characters.as_str()))
}

/// The rest of the pattern, if its first item matches `character`.
fn step(pattern: &str, character: char, flags: i64) -> Option<&str> {
    let fold = |c: char| if flags & CASE_FOLD == 0 { c } else { c.to_ascii_uppercase() };
    if let Some(rest) = pattern.strip_prefix('?') {
        return Some(rest);
    }
    let Some(set) = pattern.strip_prefix('[') else {
        return literal(pattern, flags)
            .filter(|(first, _)| fold(*first) == fold(character))
            .map(|(_, rest)| rest);
    };
    let negated = set.starts_with(['!', '^']);
    let (mut set, mut found) = (&set[usize::from(negated)..], false);
    while !set.starts_with(']') {
        let (low, rest) = literal(set, flags)?;
        let high;
        (high, set) = match rest.strip_prefix('-') {
            Some(end) if !end.starts_with(']') => literal(end, flags)?,
            _ => (low, rest),
        };
        found |= (fold(low)..=fold(high)).contains(&fold(character))
            || character == low
            || character == high;
    }
    (found != negated).then_some(&set[1..])
}
