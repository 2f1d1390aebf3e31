//! `generate --save`, `--fresh` and `--check`.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use waypath_core::internal::parallel;
use waypath_core::internal::project::SavedSuite;
use waypath_core::internal::source::FileId;
use waypath_core::{Analysis, ModelAnalysis, Settings, Severity, Suite};

use super::{Claims, Layout, Update, independent, prepare, summary, write_line};
use crate::console::Console;
use crate::disk::{self, Disk};
use crate::failure::Failure;
use crate::input::Inputs;
use crate::output::{self, Output};
use crate::{interrupt, progress};

#[derive(clap::Args)]
#[command(next_help_heading = "Saving")]
pub(crate) struct Saving {
    /// Update NAME.tests.json and the configured exports; tests that still fit keep their ids and steps
    #[arg(short, long, conflicts_with_all = ["extend", "shard"])]
    save: bool,

    /// With --save: retire all saved tests, and plan the shortest suite anew
    #[arg(long, requires = "save", conflicts_with = "check")]
    fresh: bool,

    /// Write nothing, and fail if --save would write something
    #[arg(long, conflicts_with_all = ["extend", "shard", "output", "format"])]
    check: bool,
}

impl Saving {
    pub(crate) fn is_wanted(&self) -> bool {
        self.save || self.check
    }

    /// Saves or checks each file, and prints a line about it. With `has_results` that goes to standard error.
    pub(crate) fn run(
        &self,
        inputs: &Inputs,
        settings: &Settings,
        has_results: bool,
        console: &mut Console,
    ) -> Result<Vec<(ModelAnalysis, Suite)>, Failure> {
        let is_stream =
            |path: &Path| path == disk::STDIN || path.exists() && !path.is_file() && !path.is_dir();
        if inputs.paths.iter().any(|path| is_stream(path)) {
            let message = "a suite is saved beside its model, and standard input or a pipe has no place";
            return Err(Failure::new(message).with_help("name a model file or a folder"));
        }
        let files = inputs.files(settings, console);
        interrupt::handle(|| false);
        let (mut claims, mut results, mut faults) = (Claims::default(), Vec::new(), HashSet::new());
        let mut rest = &files[..];
        while !rest.is_empty() {
            let batch;
            (batch, rest) =
                rest.split_at(independent(rest.iter().map(Analysis::path)).take(parallel::BATCH).count());
            let claimed = batch.iter().map(|file| (file, Layout::new(file, &mut claims))).collect();
            let plan = |(file, layout)| (file, self.plan(file, &layout), layout);
            for (file, update, layout) in parallel::map_files(claimed, plan) {
                // Every model under a config finds its faults, which are reported once.
                let new = layout.faults.iter().filter(|fault| faults.insert(fault.message.clone()));
                new.for_each(|fault| console.fail(fault));
                match update {
                    Some(Ok(mut update)) => {
                        self.apply(file, &mut update, has_results, console)?;
                        if has_results && update.is_saved {
                            results.extend(file.models().zip(update.suites).map(as_result));
                        }
                    }
                    Some(Err(failure)) => console.fail(&failure),
                    None => {}
                }
            }
        }
        Ok(results)
    }

    fn plan(&self, file: &Analysis, layout: &Layout) -> Option<Result<Update, Failure>> {
        let doing = format!("Planning {}", file.path().display());
        can_save(file).then(|| progress::during(&doing, |work| prepare(file, layout, self.fresh, work)))
    }

    fn apply(
        &self,
        file: &Analysis,
        update: &mut Update,
        has_results: bool,
        console: &mut Console,
    ) -> Result<(), Failure> {
        console.report(file.sources(), &update.faults(file));
        let written = if self.check { Vec::new() } else { update.write() };
        update.refusals.iter().for_each(|refusal| console.fail(refusal));
        if !update.outdated.is_empty() {
            report_outdated(update, console);
        } else if update.is_saved && (!self.check || update.refusals.is_empty()) {
            let summary = summary(&update.suites);
            let line = |out: &mut Output<'_>| write_line(out, file.path(), &summary, &written);
            if has_results { console.print(line) } else { output::to_stdout(line)? }
        }
        Ok(())
    }
}

/// Whether the file holds models, and none that was asked for has an error.
pub(crate) fn can_save(file: &Analysis) -> bool {
    file.model_count() > 0 && file.models().all(|model| model.first_error().is_none())
}

/// A suite, and its model at the depth at which it was saved.
fn as_result((model, saved): (ModelAnalysis, SavedSuite)) -> (ModelAnalysis, Suite) {
    let (file, mut settings) = (model.file(), model.file().settings());
    settings.depth = saved.depth;
    let text = || Ok(file.sources().text(FileId::MAIN).to_owned());
    let reread = || Analysis::of_text(file.path(), text(), Arc::new(Disk), settings).model(model.index());
    ((saved.depth != file.depth()).then(reread).flatten().unwrap_or(model), saved.suite)
}

fn report_outdated(update: &Update, console: &mut Console) {
    const HELP: &str = "`waypath diff` shows what has changed, and `waypath generate --save` saves it";
    for (at, file) in update.outdated.iter().enumerate() {
        let is_suite = at == 0 && !update.is_saved;
        let state = match (file.old.is_none(), is_suite) {
            (true, _) => "missing".to_owned(),
            (false, false) => "stale".to_owned(),
            (false, true) if update.suites.iter().all(|saved| saved.changes.is_empty()) => {
                "stale: the tests are the same, but the model or the options are not".to_owned()
            }
            (false, true) => format!("stale: {}", summary(&update.suites)),
        };
        let help = (at + 1 == update.outdated.len()).then_some(HELP);
        console.say(Severity::Error, &format!("{} is {state}", file.path.display()), help);
    }
}
