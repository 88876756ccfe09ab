//! The built-in functions of the Puppet language.
