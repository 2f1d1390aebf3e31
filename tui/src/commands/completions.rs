use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use super::Cli;
use crate::console::Console;
use crate::failure::Failure;
use crate::output;

/// Print a script that makes a shell complete commands and flags
#[derive(clap::Args)]
pub(crate) struct Args {
    /// The shell to write it for
    shell: Shell,
}

impl Args {
    pub(crate) fn run(self, _: &mut Console) -> Result<(), Failure> {
        // The generator panics when a write fails, so it is given memory to write to.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "waypath", &mut script);
        output::to_stdout(|out| out.write_all(&script))
    }
}
