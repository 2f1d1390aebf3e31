use std::io;

use itertools::Itertools;
use serde::Serialize;
use serde_json::{Value, json};
use waypath_core::internal::diagnostic::Shape;
use waypath_core::internal::export::annotations;
use waypath_core::internal::parallel;
use waypath_core::{
    Analysis, Basis, Diagnostic, ModelAnalysis, Settings, Severity, Sources, Span, Test, Work,
};

use crate::console::{Console, Reported};
use crate::failure::Failure;
use crate::formats::{Destination, Format, Report, json};
use crate::input::Inputs;
use crate::output::Output;
use crate::progress;
use crate::text::diagnostic::{self, Places};
use crate::text::{self, FAINT, GOOD, counted};

/// Find what is wrong with a model, and the arrows that its tests miss
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    destination: Destination<Checked>,
}

/// One file.
pub(crate) struct Checked {
    pub(crate) sources: Sources,
    pub(crate) diagnostics: Vec<Diagnostic>,
    models: usize,
    /// The entries of `models` in the JSON. Other formats leave it empty, since it can take another search.
    tested: Vec<Value>,
}

impl Report for Checked {
    const FORMATS: &[Format<Self>] = &[
        Format { name: "text", about: "Each with its line of source", write: write_text },
        Format { name: "json", about: "For programs", write: write_json },
        Format {
            name: "github",
            about: "Annotations for GitHub Actions",
            write: |out, files| annotations::github(out, &located(files)),
        },
        Format {
            name: "sarif",
            about: "SARIF 2.1.0, for code scanning",
            write: |out, files| annotations::sarif(out, &located(files)),
        },
    ];
}

impl Args {
    pub(crate) fn run(self, console: &mut Console) -> Result<(), Failure> {
        let (mut batch, mut files) = (Vec::new(), Vec::new());
        let is_json = self.destination.format_name().is_ok_and(|name| name == "json");
        let mut check_all =
            |batch| files.extend(parallel::map_files(batch, |file| Checked::new(&file, is_json)));
        self.inputs.for_each(&Settings::default(), console, |file, _| {
            batch.push(if self.inputs.names(&file) { file } else { file.hiding_sketches() });
            if batch.len() == parallel::BATCH {
                check_all(std::mem::take(&mut batch));
            }
        });
        check_all(batch);
        let mut reported = Reported::default();
        for Checked { sources, diagnostics, .. } in &mut files {
            console.note_inputs(sources);
            *diagnostics = reported.new_among(sources, std::mem::take(diagnostics));
            if diagnostics.iter().any(|found| found.severity == Severity::Error) {
                console.note_fault();
            }
        }
        self.destination.finish(files, console)
    }
}

impl Checked {
    fn new(file: &Analysis, is_json: bool) -> Self {
        progress::during(&format!("Checking {}", file.path().display()), |work| {
            let diagnostics = file.diagnostics(work).unwrap_or_else(|_| file.quick_diagnostics());
            let tested = file.models().filter(|_| is_json).map(|model| tested(&model, work)).collect();
            Self { sources: file.sources().clone(), diagnostics, models: file.models().count(), tested }
        })
    }
}

/// The tests that count for a model, and the percentage that `cover` gives. With no tests, or an error, there is none.
fn tested(model: &ModelAnalysis, work: &Work) -> Value {
    let is_measured = model.basis() != Basis::Generated && model.first_error().is_none();
    let percent =
        is_measured.then(|| model.coverage(work).ok()).flatten().map(|suite| suite.percent_covered());
    let tests: Vec<&str> = model.tests().written.iter().chain(&model.tests().saved).map(Test::id).collect();
    json!({ "name": model.name(), "file": model.path_text(), "tests": tests, "percent": percent })
}

fn located(files: &[Checked]) -> Vec<(&Sources, &Diagnostic)> {
    files.iter().flat_map(|file| file.diagnostics.iter().map(|found| (&file.sources, found))).collect()
}

fn write_text(out: &mut Output<'_>, files: &[Checked]) -> io::Result<()> {
    if files.is_empty() {
        return Ok(());
    }
    files.iter().try_for_each(|file| diagnostic::write_all(out, &file.sources, &file.diagnostics))?;
    let all = || files.iter().flat_map(|file| &file.diagnostics);
    let checked = match files.iter().map(|file| file.models).sum() {
        0 => counted(files.len(), "file"),
        models => counted(models, "model"),
    };
    let Some(worst) = all().min_by_key(|found| std::cmp::Reverse(found.severity)) else {
        return text::line(out, GOOD, &format!("No problems in {checked}."));
    };
    let counts = all().counts_by(|found| found.severity).into_iter().sorted().rev();
    let counts = counts.map(|(severity, count)| counted(count, severity.name())).join(", ");
    let summary = format!("{counts} in {checked}.");
    text::line(out, diagnostic::style(worst.severity), &summary)?;
    text::line(out, FAINT, &format!("For more about a code, run `waypath explain {}`.", worst.code.name()))
}

#[derive(Serialize)]
struct PlaceJson {
    file: String,
    line: usize,
    column: usize,
    end_line: usize,
    end_column: usize,
}

#[derive(Serialize)]
struct RelatedJson<'a> {
    message: &'a str,
    #[serde(flatten)]
    place: PlaceJson,
}

#[derive(Serialize)]
struct DiagnosticJson<'a> {
    code: &'static str,
    severity: &'static str,
    message: &'a str,
    #[serde(flatten)]
    place: PlaceJson,
    help: Option<&'a str>,
    related: Vec<RelatedJson<'a>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    witness: Option<&'a str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    shape: Option<&'a Shape>,
}

#[derive(Serialize)]
struct Body<'a, D> {
    diagnostics: D,
    models: Vec<&'a Value>,
}

fn write_json(out: &mut Output<'_>, files: &[Checked]) -> io::Result<()> {
    let diagnostics = files.iter().flat_map(|Checked { sources, diagnostics, .. }| {
        let mut places = Places::new(sources);
        let mut place = move |span: Span| {
            let ((line, column), (end_line, end_column)) = (places.start(span), places.end(span));
            let file = sources.path(span.file()).display().to_string();
            PlaceJson { file, line, column, end_line, end_column }
        };
        diagnostics.iter().map(move |found| DiagnosticJson {
            code: found.code.name(),
            severity: found.severity.name(),
            message: &found.message,
            place: place(found.span),
            help: found.help.as_deref(),
            witness: found.witness.as_deref(),
            shape: found.shape.as_deref(),
            related: found
                .related
                .iter()
                .map(|(span, message)| RelatedJson { message, place: place(*span) })
                .collect(),
        })
    });
    let models = files.iter().flat_map(|file| &file.tested).collect();
    json::write(out, Body { diagnostics: json::List(diagnostics), models })
}
