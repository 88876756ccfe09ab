//! A parser and syntax tree for the Puppet language.
