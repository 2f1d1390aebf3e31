//! Turns text into models. A reader never fails: it gives the models that it could make, and diagnostics.

mod annotation;
mod builder;
mod label;
mod plantuml;

use std::path::Path;
use std::sync::Arc;

pub use annotation::ANNOTATIONS;
use builder::Builder;

use crate::diagnostic::Diagnostic;
use crate::files::Files;
use crate::model::Model;
use crate::source::{Piece, Sources, Span};

/// A file, and what was read from it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// The file itself, then those that it includes or calls.
    pub sources: Sources,
    pub models: Vec<Arc<Model>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// What the readers of one file share.
struct Reading<'a> {
    files: &'a dyn Files,
    sources: Sources,
    models: Vec<Model>,
    diagnostics: Vec<Diagnostic>,
    /// Diagrams that are neither activities nor state charts, each with a name such as "sequence diagram".
    passed_over: Vec<(Span, String)>,
}

impl Reading<'_> {
    fn finish(&mut self, builder: Builder) {
        let (model, diagnostics) = builder.finish();
        self.models.extend(model);
        self.diagnostics.extend(diagnostics);
    }
}

/// Reads the models in `text`. `path` tells the notation and where includes and called models lie.
pub fn read(path: &Path, text: &str, files: &dyn Files) -> Document {
    let mut sources = Sources::default();
    let file = sources.add(path, text);
    let mut reading =
        Reading { files, sources, models: Vec::new(), diagnostics: Vec::new(), passed_over: Vec::new() };
    plantuml::read(&mut reading, &Piece::whole(file, text).lines().collect::<Vec<_>>());
    let models = reading.models.into_iter().map(Arc::new).collect();
    Document { sources: reading.sources, models, diagnostics: reading.diagnostics }
}
