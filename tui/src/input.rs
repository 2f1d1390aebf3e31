//! From the paths on the command line to models.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use waypath_core::diagnostic::{Code, Severity};
use waypath_core::machine::Machine;
use waypath_core::model::Model;
use waypath_core::read::{self, Document};
use waypath_core::source::Sources;

use crate::console::Console;
use crate::disk::{self, Disk};
use crate::failure::Failure;

/// One model, and the file that it is in.
pub(crate) struct Subject {
    document: Arc<Document>,
    machine: Machine,
}

impl Subject {
    pub(crate) fn machine(&self) -> &Machine {
        &self.machine
    }

    pub(crate) fn model(&self) -> &Model {
        self.machine.model()
    }

    pub(crate) fn sources(&self) -> &Sources {
        &self.document.sources
    }

    pub(crate) fn file(&self) -> String {
        self.sources().path(waypath_core::source::FileId::MAIN).display().to_string()
    }

    pub(crate) fn place(&self) -> String {
        self.file()
    }
}

#[derive(clap::Args)]
pub(crate) struct Inputs {
    /// Model files, folders to search, or - for standard input
    #[arg(value_name = "PATH", default_value = ".")]
    pub(crate) paths: Vec<PathBuf>,

    /// Only the diagram of this name, where a file holds several
    #[arg(short, long, value_name = "NAME")]
    pub(crate) model: Option<String>,
}

impl Inputs {
    pub(crate) fn subjects(&self, depth: Option<usize>, console: &mut Console) -> Vec<Subject> {
        let mut subjects = Vec::new();
        for path in &self.paths {
            let is_folder = path.is_dir();
            let files =
                if is_folder { disk::model_files(path).flatten().collect() } else { vec![path.clone()] };
            for file in files {
                let text = if file == Path::new("-") {
                    disk::read_text(io::stdin())
                } else {
                    disk::read_named(&file)
                };
                let document = match text {
                    Ok(text) => Arc::new(read::read(&file, &text, &Disk)),
                    Err(error) => {
                        console.fail(&Failure::reading(&file, &error));
                        continue;
                    }
                };
                let shown =
                    document.diagnostics.iter().filter(|found| !is_folder || found.code != Code::NoModel);
                console.report(&document.sources, shown);
                if document.diagnostics.iter().any(|found| found.severity == Severity::Error) {
                    continue;
                }
                for model in document
                    .models
                    .iter()
                    .filter(|model| self.model.as_ref().is_none_or(|name| name == model.name()))
                {
                    let machine = Machine::at_depth(Arc::clone(model), depth);
                    console.report(&document.sources, machine.diagnostics());
                    subjects.push(Subject { document: Arc::clone(&document), machine });
                }
            }
        }
        subjects
    }
}
