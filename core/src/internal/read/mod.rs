//! Turns text into models. A reader never fails: it gives the models that it could make, and diagnostics.

mod annotation;
mod bpmn;
mod builder;
mod calls;
mod characters;
mod chart;
mod dot;
mod drawio;
mod graphwalker;
mod markdown;
mod mermaid;
mod names;
mod no_model;
mod notation;
mod plantuml;
mod scxml;
mod shapes;
#[cfg(test)]
mod testing;
#[cfg(test)]
mod tests;
mod xmi;
pub(crate) mod xml;

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

pub use annotation::ANNOTATIONS;
use builder::Builder;
pub use drawio::{drawing_in_png, is_drawio};
pub(crate) use notation::is_page;
pub use notation::{is_model_file, is_model_path, is_other_graph};
pub(crate) use shapes::Shapes;

use crate::internal::diagnostic::{Code, Diagnostic, Severity};
use crate::internal::files::Files;
use crate::internal::limits;
use crate::internal::model::Model;
use crate::internal::source::{Piece, Sources, Span};

/// A file, and what was read from it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Document {
    /// The file itself, then those that it includes or calls.
    pub sources: Sources,
    pub models: Vec<Arc<Model>>,
    pub diagnostics: Vec<Diagnostic>,
}

/// Reads the models in `text`. `path` tells the notation and where includes and called models lie.
pub fn read(path: &Path, text: &str, files: &dyn Files) -> Document {
    let mut reading = Reading::new(files, Sources::default());
    reading.read_file(path, text);
    calls::expand(&mut reading);
    let models = reading.models.into_iter().map(Arc::new).collect();
    Document { sources: reading.sources, models, diagnostics: reading.diagnostics }
}

/// What [`read`] gives for a file past [`crate::internal::files::MAX_BYTES`], without the need to read it.
pub fn too_large(path: &Path) -> Document {
    let mut sources = Sources::default();
    let diagnostics = vec![refusal(&mut sources, path, too_many_bytes())];
    Document { sources, models: Vec::new(), diagnostics }
}

fn refusal(sources: &mut Sources, path: &Path, message: String) -> Diagnostic {
    let span = Span::new(sources.add(path, ""), 0..0);
    Diagnostic::new(Code::TooLarge, span, message).with_help("split it into several files")
}

fn too_many_bytes() -> String {
    format!("the file is larger than {} MiB", limits::FILE_BYTES >> 20)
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

impl<'a> Reading<'a> {
    fn new(files: &'a dyn Files, sources: Sources) -> Self {
        Self { files, sources, models: Vec::new(), diagnostics: Vec::new(), passed_over: Vec::new() }
    }

    fn finish(&mut self, builder: Builder) {
        let (model, diagnostics) = builder.finish();
        self.models.extend(model);
        self.diagnostics.extend(diagnostics);
    }

    /// Passes over a diagram that draws nothing. `header` is where it begins.
    fn finish_unless_empty(&mut self, mut builder: Builder, header: Span) {
        builder.diagnostics.sort_by_key(|problem| problem.span);
        if builder.model.node_count() > 0 {
            return self.finish(builder);
        }
        self.diagnostics.append(&mut builder.diagnostics);
        self.passed_over.push((header, "empty diagram".into()));
    }

    /// Reads and names the diagrams of a file, and leaves their calls as they are.
    fn read_file(&mut self, path: &Path, text: &str) {
        if let Some(message) = passed_limit(text) {
            return self.diagnostics.push(refusal(&mut self.sources, path, message));
        }
        let text = with_line_feeds(text);
        let file = Piece::whole(self.sources.add(path, &text), &text);
        if let Some(problem) = no_model::unreadable(file) {
            return self.diagnostics.push(problem);
        }
        for notation in notation::candidates(path, file.text) {
            (notation.read)(self, file);
            if !(self.models.is_empty() && self.diagnostics.is_empty() && self.passed_over.is_empty()) {
                break;
            }
        }
        names::give(&mut self.models, path);
        if self.models.is_empty() && self.diagnostics.iter().all(|found| found.severity < Severity::Error) {
            self.diagnostics.push(no_model::explain(path, file, &self.passed_over));
        } else {
            self.diagnostics.extend(undecoded(file));
        }
    }
}

fn passed_limit(text: &str) -> Option<String> {
    if text.len() > limits::FILE_BYTES {
        return Some(too_many_bytes());
    }
    let too_long = text.len() > limits::LINES
        && ['\n', '\r'].iter().any(|&end| text.matches(end).nth(limits::LINES).is_some());
    too_long.then(|| format!("the file has more than {} lines", limits::LINES))
}

/// Turns each carriage return that ends a line by itself into a line feed. No offset changes.
fn with_line_feeds(text: &str) -> Cow<'_, str> {
    if text.split('\r').skip(1).all(|after| after.starts_with('\n')) {
        return text.into();
    }
    let mut changed = String::with_capacity(text.len());
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        changed.push(if c == '\r' && chars.peek() != Some(&'\n') { '\n' } else { c });
    }
    changed.into()
}

/// Points at the first character that decoding had to replace.
fn undecoded(file: Piece<'_>) -> Option<Diagnostic> {
    let first = file.of(file.text.matches(char::REPLACEMENT_CHARACTER).next()?);
    let message = "a character was lost here, because the file was not saved as UTF-8";
    Some(Diagnostic::new(Code::LostText, first.span, message).with_help("save the file as UTF-8"))
}
