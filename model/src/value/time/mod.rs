//! Points in time and durations, to the nanosecond.

mod timespan;
mod timestamp;

use bunraku_primitives::time::SECOND;
use num_traits::ToPrimitive;

use super::{Map, Value, flatten};
use crate::{Result, error};

macro_rules! nanoseconds {
    ($(#[$doc:meta])* $name:ident up to $most_seconds:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            // Two fields, since the alignment of an `i128` would make every value larger.
            seconds: i64,
            subsec_nanos: u32,
        }

        impl $name {
            /// From a count of nanoseconds, if it is in range.
            pub fn from_nanos(nanos: i128) -> Option<$name> {
                let seconds = i64::try_from(nanos.div_euclid(SECOND)).ok();
                let seconds = seconds.filter(|seconds| seconds.unsigned_abs() <= $most_seconds)?;
                Some($name { seconds, subsec_nanos: nanos.rem_euclid(SECOND) as u32 })
            }

            /// From the outcome of a calculation in nanoseconds, which may have overflowed.
            pub(crate) fn new(nanos: Option<i128>) -> Result<$name> {
                let out_of_range =
                    || error!(Overflow, "this {} is out of range", stringify!($name));
                nanos.and_then($name::from_nanos).ok_or_else(out_of_range)
            }

            /// The count of seconds, rounded down.
            pub fn whole_seconds(self) -> i64 {
                self.seconds
            }

            /// The count of nanoseconds.
            pub fn nanos(self) -> i128 {
                i128::from(self.seconds) * SECOND + i128::from(self.subsec_nanos)
            }

            /// The count of seconds, with its fraction.
            pub fn seconds(self) -> f64 {
                // Through the decimal form, so that it is rounded once.
                format!("{}e-9", self.nanos()).parse().unwrap_or(f64::NAN)
            }
        }
    };
}

nanoseconds! {
    /// A point in time, counted from the start of 1970 in UTC, and less than two billion years
    /// from it.
    Timestamp up to 60_000_000_000_000_000
}

nanoseconds! {
    /// A duration, which may be negative.
    Timespan up to u64::MAX
}

/// The nanoseconds of a time, a duration, or a number of seconds.
pub(crate) fn to_nanos(value: &Value) -> Option<i128> {
    match value {
        Value::Timespan(span) => Some(span.nanos()),
        Value::Timestamp(time) => Some(time.nanos()),
        Value::Int(seconds) => Some(i128::from(*seconds) * SECOND),
        Value::Float(seconds) => (seconds * 1e9).to_i128(),
        _ => None,
    }
}

/// The formats in an argument that is one format, an array of them, or absent.
pub(crate) fn formats(argument: Option<&Value>) -> Vec<String> {
    let listed = flatten(argument.map_or(&[], std::slice::from_ref));
    listed.iter().filter_map(Value::as_str).map(String::from).collect()
}

fn text<'a>(hash: &'a Map, key: &str) -> Option<&'a str> {
    hash.get(key)?.as_str()
}

/// Reads `text` with the first format that fits it, of those given or else of the defaults.
fn parse_with<T>(
    what: &str,
    text: &str,
    given: &[String],
    defaults: &[&str],
    mut parse: impl FnMut(&str) -> Result<Option<T>>,
) -> Result<T> {
    let given: Vec<_> = given.iter().map(String::as_str).collect();
    let formats = if given.is_empty() { defaults } else { &given };
    formats.iter().find_map(|format| parse(format).transpose()).unwrap_or_else(|| {
        let fault = error!(BadConversion, "'{text}' is not a {what}");
        Err(fault.hint(format!("it must have the format '{}'", formats.join("' or '"))))
    })
}
