use waypath_lsp::Ending;

use crate::console::Console;
use crate::disk::Disk;
use crate::failure::Failure;

/// Run the language server, for an editor to talk to on stdin and stdout
#[derive(clap::Args)]
pub(crate) struct Args {
    /// Changes nothing; some editors pass it
    #[arg(long)]
    stdio: bool,
}

impl Args {
    pub(crate) fn run(self, console: &mut Console) -> Result<(), Failure> {
        let ending = waypath_lsp::serve(Disk)
            .map_err(|error| Failure::new(format!("cannot start the server: {error}")))?;
        if ending == Ending::Abrupt {
            console.note_fault();
        }
        Ok(())
    }
}
