//! The checks that Puppet makes on a tree before it evaluates it.
