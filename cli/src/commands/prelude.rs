//! What most commands use.

pub use bunraku_model::{Result, bail};
pub use bunraku_project::files;
pub use clap::{Args, ValueEnum};

pub use super::Context;
pub use crate::args::{FetchArgs, FileArgs, FleetArgs, Format, ProjectArgs};
pub(crate) use crate::{Status, output, watch};
