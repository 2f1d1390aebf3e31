//! Bringing the files of one model file up to date, unless a newer save makes that pointless.

use std::collections::HashMap;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use waypath_core::internal::export::ownership;
use waypath_core::internal::parallel;
use waypath_core::internal::project::Dependencies;
use waypath_core::internal::read;
use waypath_core::{Analysis, Diagnostic, Files, Settings, Severity, Sources, Work};

use super::index::Entry;
use super::snapshot::{Snapshot, digest, output_digest};
use crate::disk::{self, Disk};
use crate::failure::Failure;
use crate::file_events::Changes;
use crate::progress;
use crate::saving::{self, Claims, Layout, Outdated};

/// The planning that is under way, for other threads to cancel.
#[derive(Clone, Default)]
pub(super) struct Planning(Arc<Mutex<State>>);

#[derive(Default)]
struct State {
    /// By model file.
    current: HashMap<PathBuf, (Work, Snapshot)>,
    is_stopped: bool,
}

impl Planning {
    fn lock(&self) -> MutexGuard<'_, State> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Cancels each whose files have changed since it started.
    pub(super) fn cancel_if_stale(&self, changes: &Changes) {
        let is_touched = |path: &Path| changes.touches(path) && is_file(path);
        for (work, snapshot) in self.lock().current.values() {
            if !snapshot.changes(&mut HashMap::new(), is_touched).is_empty() {
                work.cancel();
            }
        }
    }

    /// Cancels all, and any that would follow.
    pub(super) fn stop(&self) {
        let mut state = self.lock();
        state.is_stopped = true;
        state.current.values().for_each(|(work, _)| work.cancel());
    }

    /// `None` if the result is out of date already.
    fn run<T>(&self, file: &Path, work: &Work, snapshot: &Snapshot, plan: impl FnOnce() -> T) -> Option<T> {
        let is_current = || snapshot.changes(&mut HashMap::new(), is_file).is_empty();
        self.lock().current.insert(file.to_owned(), (work.clone(), snapshot.clone()));
        let is_stopped = self.lock().is_stopped;
        let result = (!is_stopped && is_current()).then(plan);
        self.lock().current.remove(file);
        result.filter(|_| !work.is_cancelled() && is_current())
    }
}

/// Only a changed file cancels planning. A changed folder listing is noticed afterwards.
fn is_file(path: &Path) -> bool {
    !disk::or_current(path).is_dir()
}

#[derive(Default)]
pub(super) enum Verdict {
    #[default]
    NoModels,
    /// The last good files stay.
    Failed,
    Saved {
        summary: String,
        written: Vec<Outdated>,
    },
}

#[derive(Default)]
pub(super) struct Outcome {
    pub(super) verdict: Verdict,
    pub(super) entry: Entry,
    /// The files that the models and their tests are made of, without those that were read and passed over.
    pub(super) sources: Sources,
    pub(super) diagnostics: Vec<Diagnostic>,
    pub(super) failures: Vec<Failure>,
}

impl Outcome {
    pub(super) fn problems_digest(&self) -> u64 {
        let found = self.diagnostics.iter().map(|found| &found.message);
        digest(found.chain(self.failures.iter().map(|failure| &failure.message)).collect::<Vec<_>>())
    }
}

pub(super) struct Job<'a> {
    pub(super) path: &'a Path,
    /// Whether the user named the file, so that it is a fault if it holds no model.
    pub(super) is_named: bool,
    pub(super) settings: &'a Settings,
    pub(super) planning: &'a Planning,
}

/// Runs jobs side by side. One that was cancelled gives `None`, and has written nothing.
pub(super) fn run_all(jobs: Vec<Job<'_>>, claims: &mut Claims) -> Vec<Option<Outcome>> {
    let opened = parallel::map_files(jobs, |job| {
        let mut outcome = Outcome::default();
        let file = job.open(&mut outcome);
        (job, outcome, file)
    });
    // Export paths are claimed in order, so that the same file always gets one that two want.
    let claimed = opened.into_iter().map(|(job, outcome, file)| {
        claims.release(job.path);
        (job, outcome, file.map(|file| (Layout::new(&file, claims), file)))
    });
    parallel::map_files(claimed.collect(), |(job, mut outcome, file)| {
        if let Some((layout, file)) = file {
            outcome.verdict = job.save(&file, layout, &mut outcome)?;
            outcome.entry.saved_path = Some(file.saved_path());
        }
        outcome.entry.has_models = !matches!(outcome.verdict, Verdict::NoModels);
        Some(outcome)
    })
}

impl Job<'_> {
    fn open(&self, outcome: &mut Outcome) -> Option<Analysis> {
        let text = Disk.read(self.path);
        outcome.entry.snapshot.inputs = Dependencies::on(self.path, text.as_deref());
        let is_export = text.as_ref().is_ok_and(|text| ownership::is_export(text.as_bytes()));
        if is_export || !self.is_named && !read::is_model_file(self.path, &Disk) {
            return None;
        }
        match text {
            Ok(text) => {
                let file = Analysis::of_text(self.path, Ok(text), Arc::new(Disk), self.settings.clone());
                outcome.entry.snapshot.inputs = file.dependencies().clone();
                if self.is_named || !file.holds_no_model() {
                    (outcome.sources, outcome.diagnostics) =
                        (file.sources().clone(), file.read_diagnostics());
                }
                return (!file.holds_no_model()).then_some(file);
            }
            // The search that follows tells where it went.
            Err(error) if error.kind() == io::ErrorKind::NotFound => {}
            Err(error) => {
                outcome.failures.push(Failure::reading(self.path, &error));
                outcome.verdict = Verdict::Failed;
            }
        }
        None
    }

    fn save(&self, file: &Analysis, mut layout: Layout, outcome: &mut Outcome) -> Option<Verdict> {
        outcome.entry.conflicts = std::mem::take(&mut layout.conflicts);
        outcome.failures.append(&mut layout.faults);
        let outputs: Vec<PathBuf> = layout.paths().map(Path::to_owned).chain([file.saved_path()]).collect();
        let snapshot = &mut outcome.entry.snapshot;
        snapshot.outputs.extend(outputs.iter().map(|path| (path.clone(), output_digest(path))));
        if outcome.diagnostics.iter().any(|found| found.severity == Severity::Error) {
            return Some(Verdict::Failed);
        }

        let prepared = progress::during(&format!("Planning {}", self.path.display()), |work| {
            let plan = || (saving::prepare(file, &layout, false, work), file.rule_diagnostics(work));
            self.planning.run(self.path, work, snapshot, plan)
        });
        let (prepared, of_rules) = prepared?;
        outcome.diagnostics.extend(of_rules.unwrap_or_default());
        let mut update = match prepared {
            Ok(update) => update,
            Err(failure) => {
                outcome.failures.push(failure);
                return Some(Verdict::Failed);
            }
        };
        let written = update.write();
        for file in &written {
            snapshot.outputs.insert(file.path.clone(), digest(Some(Some(&file.new[..]))));
        }
        outcome.failures.append(&mut update.refusals);
        outcome.diagnostics.extend(update.faults(file));

        // What was just generated need not be checked as input.
        let file = file.without_tests(outputs);
        outcome.diagnostics.extend(file.test_diagnostics());
        (outcome.sources, snapshot.inputs) = (file.sources().clone(), file.dependencies().clone());
        let summary = saving::summary(&update.suites);
        Some(if update.is_saved { Verdict::Saved { summary, written } } else { Verdict::Failed })
    }
}
