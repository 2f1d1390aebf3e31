//! The `waypath` binary.

mod commands;
mod console;
mod diagram;
mod disk;
mod explorer;
mod failure;
mod file_events;
mod formats;
mod input;
mod interrupt;
mod output;
mod progress;
mod saving;
mod selection;
mod shard;
mod text;
mod watch;

use std::process::ExitCode;

use clap::Parser;

use console::Console;

fn main() -> ExitCode {
    let mut console = Console::new();
    if let Err(failure) = commands::Cli::parse().run(&mut console) {
        console.fail(&failure);
    }
    console.exit_code()
}
