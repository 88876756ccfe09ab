//! Points in time and durations, to the nanosecond.

pub(crate) const NANOS_PER_SECOND: i128 = 1_000_000_000;

macro_rules! nanoseconds {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name {
            // Two fields, since the alignment of an `i128` would make every value larger.
            seconds: i64,
            subsec_nanos: u32,
        }

        impl $name {
            /// From a count of nanoseconds, if the whole seconds fit 64 bits.
            pub fn from_nanos(nanos: i128) -> Option<$name> {
                let seconds = nanos.div_euclid(NANOS_PER_SECOND).try_into().ok()?;
                Some($name { seconds, subsec_nanos: nanos.rem_euclid(NANOS_PER_SECOND) as u32 })
            }

            /// The count of nanoseconds.
            pub fn nanos(self) -> i128 {
                i128::from(self.seconds) * NANOS_PER_SECOND + i128::from(self.subsec_nanos)
            }

            /// The count of seconds, with its fraction.
            pub fn seconds(self) -> f64 {
                self.nanos() as f64 / 1e9
            }
        }
    };
}

nanoseconds! {
    /// A point in time, counted from the start of 1970 in UTC.
    Timestamp
}

nanoseconds! {
    /// A duration, which may be negative.
    Timespan
}
