//! The readers and the writer, against what Ruby 3.1 gives.

mod hocon;
mod json;
mod yaml;

use bunraku_formats::{Builder, Refusal, Scalar};

/// A value that prints much as Ruby's `inspect` does.
#[derive(Clone, Debug, PartialEq)]
enum Tree {
    Leaf(String),
    Array(Vec<Tree>),
    Hash(Vec<(Tree, Tree)>),
}

impl std::fmt::Display for Tree {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self {
            Tree::Leaf(text) => f.write_str(text),
            Tree::Array(items) => {
                write!(f, "[{}]", items.iter().map(Tree::to_string).collect::<Vec<_>>().join(", "))
            }
            Tree::Hash(entries) => {
                let entries: Vec<_> =
                    entries.iter().map(|(key, value)| format!("{key}=>{value}")).collect();
                write!(f, "{{{}}}", entries.join(", "))
            }
        }
    }
}

struct Trees;

impl Builder for Trees {
    type Value = Tree;

    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<Tree, Refusal> {
        Ok(Tree::Leaf(match scalar {
            Scalar::Null => "nil".into(),
            Scalar::Boolean(truth) => truth.to_string(),
            Scalar::Integer(number) => number.to_string(),
            Scalar::BigInteger(number) => number.to_string(),
            Scalar::Float(number) => format!("{number:?}"),
            Scalar::String(text) => format!("{text:?}"),
            Scalar::Bytes(bytes) => format!("b\"{}\"", bytes.escape_ascii()),
            Scalar::Symbol(name) => format!(":{name}"),
            Scalar::Date(date) => date.to_string(),
            Scalar::Time(time, _) => time.to_string(),
        }))
    }

    fn array(&mut self, items: Vec<Tree>) -> Tree {
        Tree::Array(items)
    }

    fn hash(&mut self, entries: Vec<(Tree, Tree)>) -> Tree {
        let mut unique: Vec<(Tree, Tree)> = Vec::new();
        for (key, value) in entries {
            match unique.iter_mut().find(|(other, _)| *other == key) {
                Some(entry) => entry.1 = value,
                None => unique.push((key, value)),
            }
        }
        Tree::Hash(unique)
    }

    fn entries(&mut self, value: &Tree) -> Option<Vec<(Tree, Tree)>> {
        if let Tree::Hash(entries) = value { Some(entries.clone()) } else { None }
    }
}

/// Builds nothing, so that only the reader's own limits bound the work.
struct Nothing;

impl Builder for Nothing {
    type Value = ();

    fn scalar(&mut self, _: Scalar<'_>) -> Result<(), Refusal> {
        Ok(())
    }

    fn array(&mut self, _: Vec<()>) {}

    fn hash(&mut self, _: Vec<((), ())>) {}

    fn entries(&mut self, _: &()) -> Option<Vec<((), ())>> {
        None
    }
}

fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases: 2000,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}

proptest::proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn any_text_gives_a_value_or_an_error_inside_it(
        text in r#"([-\[\]{}:,=&*!|>?#"'\\ \n\t.0-9aexu$+/é]|<<|\$\{a\}|\\ud8|2001-1-1 |!!){0,30}"#
    ) {
        use bunraku_formats::{hocon, json, yaml};
        for result in [yaml::read(&text, &mut Trees), json::read(&text, &mut Trees), hocon::read(&text, &mut Trees)] {
            proptest::prop_assert!(result.err().is_none_or(|error| text.is_char_boundary(error.offset)));
        }
    }
}
