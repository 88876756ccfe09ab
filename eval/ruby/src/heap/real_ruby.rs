//! What real Ruby has.
