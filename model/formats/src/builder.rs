//! What a reader needs from the one who wants the values.

use num_bigint::BigInt;

/// A value with no parts, named by the Ruby class that it would have.
#[derive(Clone, Debug, PartialEq)]
pub enum Scalar<'a> {
    /// `nil`.
    Null,
    /// `true` or `false`.
    Boolean(bool),
    /// An integer that fits in 64 bits.
    Integer(i64),
    /// An integer that does not.
    BigInteger(BigInt),
    /// A float, which may be infinite or not a number.
    Float(f64),
    /// Text.
    String(&'a str),
    /// A string of bytes, such as YAML's `!!binary`.
    Bytes(&'a [u8]),
    /// A symbol, without its colon.
    Symbol(&'a str),
    /// A day of the calendar.
    Date(jiff::civil::Date),
    /// An instant, and its zone's offset in seconds unless it was given as UTC.
    Time(jiff::Timestamp, Option<i32>),
}

impl Scalar<'static> {
    /// The integer that `digits`, with an optional sign, spell in `radix`.
    pub(crate) fn integer(digits: &str, radix: u32) -> Option<Self> {
        match i64::from_str_radix(digits, radix) {
            Ok(small) => Some(Scalar::Integer(small)),
            Err(_) => BigInt::parse_bytes(digits.as_bytes(), radix).map(Scalar::BigInteger),
        }
    }
}

/// A builder's refusal to make a value, with the name of the Ruby class that it does not allow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal(pub String);

/// Makes the caller's values from the parts of a document, innermost first.
pub trait Builder {
    /// The caller's value. A YAML alias is a clone of it.
    type Value: Clone;

    /// Makes a value with no parts.
    fn scalar(&mut self, scalar: Scalar<'_>) -> Result<Self::Value, Refusal>;

    /// Makes the key of a hash entry.
    fn key(&mut self, scalar: Scalar<'_>) -> Result<Self::Value, Refusal> {
        self.scalar(scalar)
    }

    /// Makes an array.
    fn array(&mut self, items: Vec<Self::Value>) -> Self::Value;

    /// Makes a hash. A key that comes again keeps its first position and takes its last value.
    fn hash(&mut self, entries: Vec<(Self::Value, Self::Value)>) -> Self::Value;

    /// The entries of a hash that this builder made, or `None` for any other value.
    fn entries(&mut self, value: &Self::Value) -> Option<Vec<(Self::Value, Self::Value)>>;

    /// Makes an instance of the Ruby class that a YAML tag names, from its plain content.
    fn object(&mut self, class: &str, _content: Self::Value) -> Result<Self::Value, Refusal> {
        Err(Refusal(class.to_owned()))
    }
}

/// What a reader found.
#[derive(Clone, Debug)]
pub struct Document<V> {
    /// The value at the root, which is null for a YAML text with no document.
    pub value: V,
    /// Whether the text began with a byte-order mark. Ruby misreads or refuses such a text.
    pub had_byte_order_mark: bool,
}
