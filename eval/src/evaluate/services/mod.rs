//! The compile as those see it who call back into it, each through a trait of its own.

mod functions;
mod hiera;
mod ruby;
