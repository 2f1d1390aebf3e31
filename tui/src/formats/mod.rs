//! The forms in which results are written. Each command has a table of them, of which the first is the default.

pub(crate) mod json;
pub(crate) mod seq;

use std::io;
use std::path::{Path, PathBuf};

use clap::builder::{PossibleValue, PossibleValuesParser, TypedValueParser};

use crate::console::Console;
use crate::failure::Failure;
use crate::output::{self, Output};

/// One value of `--format`.
pub(crate) struct Format<T> {
    pub(crate) name: &'static str,
    pub(crate) about: &'static str,
    pub(crate) write: fn(&mut Output<'_>, &[T]) -> io::Result<()>,
}

/// What a command makes of one model or file.
pub(crate) trait Report: Sized + 'static {
    const FORMATS: &'static [Format<Self>];
}

/// `--format` and `--output`.
#[derive(clap::Args)]
#[command(next_help_heading = "Output")]
pub(crate) struct Destination<T: Report> {
    /// How to write the results
    #[arg(short, long, default_value = T::FORMATS[0].name, value_parser = format_parser::<T>())]
    format: &'static Format<T>,

    /// Write to this file, which is replaced whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,
}

fn format_parser<T: Report>() -> impl TypedValueParser<Value = &'static Format<T>> {
    let names = T::FORMATS.iter().map(|format| PossibleValue::new(format.name).help(format.about));
    PossibleValuesParser::new(names)
        .try_map(|name| T::FORMATS.iter().find(|format| format.name == name).ok_or("unknown format"))
}

impl<T: Report> Destination<T> {
    /// Writes the results, and leaves them for the system to free: on a large model that is much quicker.
    pub(crate) fn finish(&self, reports: Vec<T>, console: &Console) -> Result<(), Failure> {
        let reports = &*reports.leak();
        let write = |out: &mut Output<'_>| (self.format.write)(out, reports);
        match self.output.as_deref().filter(|&path| path != Path::new("-")) {
            None => output::to_stdout(write),
            // The last good results are worth more than none.
            Some(_) if reports.is_empty() && !console.is_clean() => Ok(()),
            Some(path) if console.is_input(path) => {
                Err(Failure::new(format!("{} is an input, so it is not overwritten", path.display()))
                    .with_help("give --output another file"))
            }
            Some(path) => output::to_file(path, write),
        }
    }
}
