//! The `waypath` binary.

fn main() {}
