//! Hiera lookups as Puppet performs them.

#[allow(dead_code)]
mod read;

pub use read::{Classes, Format, byte_order_mark_warning, read_data};
