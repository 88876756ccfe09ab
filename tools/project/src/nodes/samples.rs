//! Host names that a regular expression is likely to match. The caller tries them on it.

use bunraku_primitives::regex::{Flags, Regex};
use bunraku_primitives::with_stack;
use rustc_hash::FxHashMap;
use winnow::ascii::{dec_uint, digit0};
use winnow::combinator::{alt, delimited, empty, opt, preceded, repeat, separated, terminated};
use winnow::prelude::*;
use winnow::token::{any, none_of, one_of, take_till, take_while};

/// What a name is made of, with what reads best first.
const ALPHABET: &str = "1234567890abcdefghijklmnopqrstuvwxyz-._";

/// How many texts are kept for a pattern, and for each of its parts.
const MOST_SAMPLES: usize = 64;

/// DNS has no longer name.
const LONGEST_NAME: usize = 253;

type Samples = Vec<String>;

/// Remembers what each class of characters holds, since patterns have most of them in common.
#[derive(Default)]
pub(super) struct Sampler(FxHashMap<String, Samples>);

impl Sampler {
    /// The plainest text first. Anchors and look-arounds are passed over.
    pub(super) fn samples(&mut self, pattern: &str) -> Samples {
        (|input: &mut &str| self.alternatives(input)).parse(pattern).unwrap_or_default()
    }

    fn alternatives(&mut self, input: &mut &str) -> winnow::Result<Samples> {
        let sequence = |input: &mut &str| {
            let pieces = repeat(0.., |input: &mut &str| self.piece(input));
            pieces
                .fold(|| vec![String::new()], |left, right| joined(&left, &right))
                .parse_next(input)
        };
        let all: Vec<Samples> = separated(1.., sequence, '|').parse_next(input)?;
        // Each alternative has its turn before any has a second.
        let turn = |at: usize| all.iter().filter_map(move |samples| samples.get(at).cloned());
        Ok((0..MOST_SAMPLES).flat_map(turn).take(MOST_SAMPLES).collect())
    }

    fn piece(&mut self, input: &mut &str) -> winnow::Result<Samples> {
        let is_wildcard = input.starts_with('.');
        let mut atom = self.atom(input)?;
        let Some((least, is_open)) = opt(quantifier).parse_next(input)? else {
            // A lone `.` is mostly a dot that nobody escaped.
            return Ok(if is_wildcard { [vec![".".to_owned()], atom].concat() } else { atom });
        };
        atom.truncate(MOST_SAMPLES / 4);
        let times = |count| (0..count).fold(vec![String::new()], |left, _| joined(&left, &atom));
        let least = least.min(LONGEST_NAME + 1);
        Ok([times(least), if is_open { times(least + 1) } else { Vec::new() }].concat())
    }

    fn atom(&mut self, input: &mut &str) -> winnow::Result<Samples> {
        let flags = || take_while(0.., ['i', 'm', 'x', '-']);
        let unseen = alt((
            one_of(['^', '$']).void(),
            ('\\', one_of(['A', 'z', 'Z', 'b', 'B'])).void(),
            ("(?", flags(), ')').void(),
            ("(?#", take_till(0.., ')'), ')').void(),
        ));
        if opt(unseen).parse_next(input)?.is_some() {
            return Ok(vec![String::new()]);
        }
        let kind = alt((
            alt(("?=", "?!", "?<=", "?<!")).value(false),
            alt((
                ("?<", take_till(1.., '>'), '>').void(),
                ('?', flags(), ':').void(),
                "?>".void(),
                empty,
            ))
            .value(true),
        ));
        if let Some(takes_text) = opt(preceded('(', kind)).parse_next(input)? {
            let inner = |input: &mut &str| with_stack(|| self.alternatives(input));
            let samples = terminated(inner, ')').parse_next(input)?;
            return Ok(if takes_text { samples } else { vec![String::new()] });
        }
        let escape = ('\\', alt((("p{", take_till(0.., '}'), '}').void(), any.void()))).void();
        let one = alt((class, escape, none_of(['|', ')']).void())).take().parse_next(input)?;
        // The engine itself says which characters this stands for.
        let members = || {
            let pattern = Regex::lazy(one, Flags::IGNORE_CASE);
            let is_member = |char: &String| pattern.is_match(&**char).unwrap_or(false);
            ALPHABET.chars().map(String::from).filter(is_member).collect()
        };
        Ok(self.0.entry(one.to_owned()).or_insert_with(members).clone())
    }
}

fn class(input: &mut &str) -> winnow::Result<()> {
    let inner = |input: &mut &str| with_stack(|| class(input));
    delimited('[', repeat(0.., alt((('\\', any).void(), inner, none_of(']').void()))), ']')
        .parse_next(input)
}

/// How often at least, and whether it may be more often.
fn quantifier(input: &mut &str) -> winnow::Result<(usize, bool)> {
    let bounds = delimited('{', (opt(dec_uint::<_, usize, _>), opt((',', digit0))), '}');
    let bounds = bounds.map(|(least, most)| (least.unwrap_or(0), most.is_some()));
    let sign = alt((one_of(['*', '?']).value((0, true)), '+'.value((1, true)), bounds));
    terminated(sign, opt(one_of(['?', '+']))).parse_next(input)
}

/// Each left text with each right one, and those of early parts first.
fn joined(left: &[String], right: &[String]) -> Samples {
    let diagonal = |sum: usize| {
        (0..=sum).filter_map(move |at| Some([&**left.get(at)?, right.get(sum - at)?].concat()))
    };
    let all = (0..left.len() + right.len()).flat_map(diagonal);
    all.filter(|text| text.len() <= LONGEST_NAME).take(MOST_SAMPLES).collect()
}
