//! The JSON that an environment reads for itself.

use bunraku_hiera::{Classes, Format, read_data};
use bunraku_model::{Source, Value};

/// The value of a JSON text, or `undef` if it is not valid.
pub(super) fn read(text: &str) -> Value {
    read_data(&Source::inline(text), Format::Json, Classes::Any)
        .map(|document| document.value)
        .unwrap_or_default()
}
