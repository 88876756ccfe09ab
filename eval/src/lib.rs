//! A catalog compiler for the Puppet language.
