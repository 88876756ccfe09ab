//! Turning text into other text and back: Base64, CGI and Shellwords.

mod base64;
mod cgi;
mod shellwords;

pub(crate) use cgi::escape_html;

use crate::prelude::*;

pub(super) static CLASSES: &[&NativeClass] = &[
    &base64::BASE64,
    &cgi::CGI,
    &shellwords::SHELLWORDS,
    &shellwords::ARRAY_ADDITIONS,
    &shellwords::STRING_ADDITIONS,
];
