//! The `waypath` binary.

mod diagram;

fn main() {}
