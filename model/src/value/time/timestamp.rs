//! Reading and writing points in time.

use std::fmt;

use bunraku_primitives::time::{Moment, SECOND, TimeError, Zone, strptime, zone_offset};

use super::{Timestamp, formats, parse_with, text};
use crate::value::Map;
use crate::{Diagnostic, Result, bail, error};

const FORMATS: [&str; 10] = [
    "%FT%T.%N %Z",
    "%FT%T %Z",
    "%F %T.%N %Z",
    "%F %T %Z",
    "%F %Z",
    "%FT%T.%N",
    "%FT%T",
    "%F %T.%N",
    "%F %T",
    "%F",
];

impl Timestamp {
    /// Reads a time in one of the `formats` of `strptime`, or in the default ones if there are
    /// none. If a `zone` is given, the text must not name one.
    pub fn parse(text: &str, formats: &[String], zone: Option<&str>) -> Result<Timestamp> {
        let zone = zone.filter(|zone| !zone.is_empty());
        let fields = parse_with("Timestamp", text, formats, &FORMATS, |format| {
            let fields = strptime(text, format).filter(|fields| fields.leftover.is_none());
            match fields {
                Some(fields) if zone.is_some() && fields.zone.is_some() && formats.len() == 1 => {
                    bail!(BadConversion, "'{text}' names a time zone, so no other can be given")
                }
                _ => Ok(fields.filter(|fields| zone.is_none() || fields.zone.is_none())),
            }
        })?;
        let offset = zone.or(fields.zone.as_deref()).map_or(Ok(0), offset)?;
        let nanos = fields
            .utc_nanos()
            .map_err(|why| error!(BadConversion, "'{text}' is not a Timestamp: {why}"))?;
        Timestamp::new(Some(nanos - i128::from(offset) * SECOND))
    }

    /// Reads a hash with the keys `string`, `format` and `timezone`.
    pub(crate) fn from_hash(hash: &Map) -> Result<Timestamp> {
        Timestamp::parse(
            text(hash, "string").unwrap_or_default(),
            &formats(hash.get("format")),
            text(hash, "timezone"),
        )
    }

    /// Writes the time as `strftime` does, in UTC unless a zone is given.
    pub fn format(self, format: &str, zone: Option<&str>) -> Result<String> {
        let zone = match zone.filter(|zone| !zone.is_empty()).map(offset).transpose()? {
            Some(seconds) if seconds.abs() >= 86_400 => {
                bail!(BadArgument, "a time zone must be less than a day from UTC")
            }
            Some(seconds) => Zone::fixed(seconds.div_euclid(60) * 60),
            None => Zone::UTC,
        };
        let unwritable =
            |why: TimeError| error!(BadArgument, "cannot write a time as '{format}': {why}");
        Moment { nanos: self.nanos(), zone }.strftime(format).map_err(unwritable)
    }
}

/// The seconds by which a zone is ahead of UTC.
fn offset(zone: &str) -> Result<i32, Diagnostic> {
    if zone.eq_ignore_ascii_case("current") {
        return Ok(Zone::LOCAL.offset);
    }
    let offset = strptime(zone, "%z").and_then(|fields| zone_offset(&fields.zone?));
    offset
        .ok_or_else(|| error!(BadArgument, "'{zone}' is not a time zone such as '+01:00' or 'CET'"))
}

impl fmt::Display for Timestamp {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.format(FORMATS[0], None).unwrap_or_default())
    }
}
