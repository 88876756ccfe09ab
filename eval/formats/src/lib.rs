//! YAML, JSON and HOCON as Ruby reads and writes them.
