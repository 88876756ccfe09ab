//! Hiera lookups as Puppet performs them.
