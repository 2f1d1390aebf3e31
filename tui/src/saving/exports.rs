//! The files that the config asks for: where each goes, whose it is, and whether it may be replaced.

use std::collections::HashMap;
use std::collections::hash_map::Entry;
use std::path::{Path, PathBuf};

use waypath_core::internal::export::ownership;
use waypath_core::internal::export::suite::{FORMATS, Format, Planned};
use waypath_core::internal::project::{self, Export as Wanted, SavedSuite};
use waypath_core::{Analysis, Span};

use super::{Outdated, read};
use crate::failure::Failure;
use crate::file_events;
use crate::formats::steps::StepsFile;

/// The model file that owns each export path, so that two model files never write the same one.
#[derive(Default)]
pub(crate) struct Claims {
    owners: HashMap<PathBuf, PathBuf>,
    held: HashMap<PathBuf, Vec<PathBuf>>,
}

impl Claims {
    /// Fails with the model file that was there first.
    fn claim(&mut self, export: &Path, model: &Path) -> Result<(), &Path> {
        let place = file_events::places(export).last().unwrap_or_else(|| export.to_owned());
        match self.owners.entry(place) {
            Entry::Occupied(owner) if owner.get() != model => Err(owner.into_mut()),
            entry => {
                self.held.entry(model.to_owned()).or_default().push(entry.key().clone());
                entry.or_insert_with(|| model.to_owned());
                Ok(())
            }
        }
    }

    /// Frees the paths of a model file that is gone, or whose exports are about to be listed anew.
    pub(crate) fn release(&mut self, model: &Path) {
        for place in self.held.remove(model).unwrap_or_default() {
            self.owners.remove(&place);
        }
    }
}

/// The exports of one model file.
#[derive(Default)]
pub(crate) struct Layout {
    pub(super) exports: Vec<Export>,
    /// Why other exports in the config cannot be written.
    pub(crate) faults: Vec<Failure>,
    /// The model files that hold paths which this one wants.
    pub(crate) conflicts: Vec<PathBuf>,
}

pub(super) struct Export {
    path: PathBuf,
    format: &'static Format,
    /// Without `{model}` in its path, one export holds all the models of the file.
    models: Vec<usize>,
    /// The steps file, as an export of code names it.
    steps: Option<String>,
}

impl Layout {
    pub(crate) fn new(file: &Analysis, claims: &mut Claims) -> Self {
        let mut layout = Self::default();
        for wanted in &file.config().exports {
            match Format::from_name(&wanted.format.text) {
                Some(format) => layout.add(file, wanted, format, claims),
                None => layout.faults.push(unknown_format(file, wanted)),
            }
        }
        layout
    }

    fn add(&mut self, file: &Analysis, wanted: &Wanted, format: &'static Format, claims: &mut Claims) {
        let mut by_path = indexmap::IndexMap::<PathBuf, Vec<usize>>::new();
        for model in (0..file.model_count()).filter_map(|index| file.model(index)) {
            by_path.entry(wanted.path(file.path(), model.name())).or_default().push(model.index());
        }
        let earlier: Vec<PathBuf> = self.paths().map(Path::to_owned).chain([file.saved_path()]).collect();
        for (path, models) in by_path {
            let (shown, model, place) =
                (path.display(), file.path().display(), place(file, wanted.pattern.span));
            if earlier.contains(&path) {
                let failure = Failure::new(format!("two different files of {model} would both be {shown}"));
                self.faults.push(failure.with_help(format!("give the export at {place} a path of its own")));
            } else if let Err(owner) = claims.claim(&path, file.path()) {
                let first = owner.display();
                let failure =
                    format!("{first} and {model} would both be exported to {shown}, so {model} is not");
                let help =
                    format!("rename one, or tell them apart by {{dir}}, {{name}} or {{model}} at {place}");
                self.faults.push(Failure::new(failure).with_help(help));
                self.conflicts.push(owner.to_owned());
            } else {
                match steps(file, wanted, format, &path, &models) {
                    Ok(steps) => self.exports.push(Export { path, format, models, steps }),
                    Err(failure) => self
                        .faults
                        .push(failure.with_help(format!("give the export at {place} its own `steps`"))),
                }
            }
        }
    }

    pub(crate) fn paths(&self) -> impl Iterator<Item = &Path> {
        self.exports.iter().map(|export| &*export.path)
    }
}

fn steps(
    file: &Analysis,
    wanted: &Wanted,
    format: &Format,
    path: &Path,
    models: &[usize],
) -> Result<Option<String>, Failure> {
    let models: Vec<_> = models.iter().filter_map(|&index| file.model(index)).collect();
    let found = StepsFile::find(format, &models, |model| wanted.steps(file.path(), model.name()))?;
    found.map(|steps| steps.seen_from(path)).transpose()
}

fn place(file: &Analysis, span: Span) -> String {
    format!("{}:{}", file.sources().path(span.file()).display(), file.sources().position(span).line)
}

fn unknown_format(file: &Analysis, wanted: &Wanted) -> Failure {
    let names: Vec<&str> = FORMATS.iter().map(|format| format.name).collect();
    Failure::new(format!("{}: no export is called `{}`", place(file, wanted.format.span), wanted.format.text))
        .with_help(format!("write one of: {}", names.join(", ")))
}

impl Export {
    /// `suites` are those of all the models of `file`, or of the `only` one.
    pub(super) fn compare(
        &self,
        file: &Analysis,
        suites: &[SavedSuite],
        only: Option<usize>,
    ) -> Result<Option<Outdated>, Failure> {
        let shown = self.path.display();
        let held: Vec<&SavedSuite> = match only {
            None => self.models.iter().filter_map(|&model| suites.get(model)).collect(),
            Some(only) if self.models == [only] => suites.iter().collect(),
            Some(only) if !self.models.contains(&only) => return Ok(None),
            Some(_) => {
                let message = format!("{shown} is left as it is, because it holds other models too");
                let help = "run again without --model, or put {model} in the path of the export";
                return Err(Failure::new(message).with_help(help));
            }
        };
        let gaps_of = |saved: &&SavedSuite| {
            let model = file.find_model(saved.machine.model().name()).and_then(|at| file.model(at));
            model
                .map(|it| it.requirement_gaps(&saved.suite.tests, &waypath_core::Work::default()))
                .unwrap_or_default()
        };
        let gaps: Vec<_> = held.iter().map(gaps_of).collect();
        let planned: Vec<_> = held
            .iter()
            .zip(&gaps)
            .map(|(saved, gaps)| {
                Planned::new(file.sources(), &saved.machine, &saved.suite, project::model_hash)
                    .with_gaps(gaps)
            })
            .map(|planned| planned.with_steps(self.steps.as_deref()))
            .collect();
        let old = read(&self.path)?;
        if old.as_ref().is_some_and(|old| self.format.still_holds(old, &planned)) {
            return Ok(None);
        }
        let mut new = Vec::new();
        (self.format.write)(&mut new, &planned).map_err(|error| Failure::writing(&self.path, &error))?;
        match old {
            Some(old) if self.is_same(&old, &new) || self.format.is_former_form(&old, &planned) => Ok(None),
            Some(old) if !ownership::may_replace(&old, || new.clone()) => {
                Err(Failure::new(format!("{shown} is left as it is, because it is not as waypath wrote it"))
                    .with_help("move or delete the file, or give the export another path"))
            }
            old => Ok(Some(Outdated { path: self.path.clone(), old, new })),
        }
    }

    /// Git may change line ends on checkout.
    fn is_same(&self, old: &[u8], new: &[u8]) -> bool {
        let counts = |byte: &&u8| **byte != b'\r';
        old == new || !self.format.is_binary && old.iter().filter(counts).eq(new.iter().filter(counts))
    }
}
