use std::collections::BTreeSet;
use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use waypath_core::internal::export::json::Writer;
use waypath_core::internal::export::suite;
use waypath_core::internal::parallel;
use waypath_core::internal::project::model_hash;
use waypath_core::internal::record::{Gap, Record};
use waypath_core::{Analysis, Code, Diagnostic, ModelAnalysis, Severity, Suite, Test};

use crate::console::Console;
use crate::disk::Disk;
use crate::failure::Failure;
use crate::formats::steps::StepsFile;
use crate::formats::{self, Destination, Format, Report};
use crate::input::{self, Inputs};
use crate::output::Output;
use crate::saving::Saving;
use crate::selection::Planning;
use crate::shard::Shard;
use crate::{progress, text};

/// A file with more arrows is not checked for flaws, since that would delay its tests.
const EDGES_CHECKED: usize = 150;

/// Write the shortest set of tests that covers a model
#[derive(clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    inputs: Inputs,
    #[command(flatten)]
    planning: Planning,

    /// Write only the tests that are missing from this .seq or JSON file; may be repeated
    #[arg(long, value_name = "TESTS", help_heading = "Planning")]
    extend: Vec<PathBuf>,

    /// Write only the I-th of N shares of the tests, which are even by steps
    #[arg(long, value_name = "I/N", help_heading = "Planning")]
    shard: Option<Shard>,

    /// The steps file that pytest, Vitest or Playwright tests call [default: `steps` in waypath.toml]
    #[arg(long, value_name = "FILE", help_heading = "Output")]
    steps: Option<PathBuf>,

    #[command(flatten)]
    saving: Saving,
    #[command(flatten)]
    destination: Destination<Planned>,
}

pub(crate) struct Planned {
    pub(crate) model: ModelAnalysis,
    pub(crate) suite: Suite,
    /// How many tests the user has already, which are not written again. A saved suite is written whole.
    pub(crate) existing: usize,
    /// The tests of a shard.
    share: Option<Vec<Test>>,
    /// The steps file, as an export of code names it.
    steps: Option<String>,
    /// The last run, for a format that shows it.
    record: Option<Record>,
    gaps: OnceLock<Vec<Gap>>,
}

impl Planned {
    fn new(model: ModelAnalysis, suite: Suite, existing: usize) -> Self {
        Self { model, suite, existing, share: None, steps: None, record: None, gaps: OnceLock::new() }
    }

    /// The requirements that no test of the whole suite traces to.
    pub(crate) fn gaps(&self) -> &[Gap] {
        self.gaps
            .get_or_init(|| self.model.requirement_gaps(&self.suite.tests, &waypath_core::Work::default()))
    }

    /// The tests to write.
    pub(crate) fn tests(&self) -> &[Test] {
        self.share.as_deref().unwrap_or(&self.suite.tests[self.existing..])
    }
}

impl Report for Planned {
    const FORMATS: &[Format<Self>] = &[
        Format { name: "text", about: "Tables to read", write: text::suite::write },
        Format { name: "json", about: "For programs, and for cover", write: write_json },
        Format { name: "seq", about: "A test a line, to edit by hand", write: formats::seq::write },
    ];
    const AS_SUITE: Option<fn(&Self) -> suite::Planned<'_>> =
        Some(|planned @ Self { model, suite, .. }| {
            suite::Planned::new(model.file().sources(), model.machine(), suite, model_hash)
                .with_only(planned.tests())
                .with_gaps(planned.gaps())
                .with_steps(planned.steps.as_deref())
                .with_record(planned.record.as_ref())
        });
}

impl Args {
    pub(crate) fn run(self, console: &mut Console) -> Result<(), Failure> {
        let settings = self.planning.settings();
        if self.steps.is_some() && self.export()?.and_then(suite::Format::language).is_none() {
            return Err(Failure::new("--steps goes with the formats pytest, vitest and playwright")
                .with_help("add --format with one of them"));
        }
        if self.saving.is_wanted() {
            let has_results = self.destination.is_given();
            let saved = self.saving.run(&self.inputs, &settings, has_results, console)?.into_iter();
            let planned = saved.map(|(model, suite)| Planned::new(model, suite, 0));
            return if has_results { self.finish(planned.collect(), console) } else { Ok(()) };
        }
        let files = self.inputs.files(&settings, console);
        if files.len() > 1 && !self.extend.is_empty() {
            return Err(Failure::new("--extend goes with one model file, but several were given"));
        }
        let tested =
            files.iter().map(|file| self.with_tests(file, console)).collect::<Result<Vec<_>, _>>()?;
        // The check comes first, because planning reuses its search and then frees it.
        let plan = |file: Analysis| (self.flaws(&file), self.plan(&file));
        let (flaws, plans): (Vec<_>, Vec<_>) = parallel::map_files(tested, plan).into_iter().unzip();
        let mut results = Vec::new();
        for plan in plans.into_iter().flatten() {
            match plan {
                Ok(planned) => {
                    let file = planned.model.file();
                    console.report(file.sources(), &file.run_diagnostics([&planned.suite]));
                    results.push(planned);
                }
                Err(failure) => console.fail(&failure),
            }
        }
        if let Some(shard) = self.shard {
            keep_share(&mut results, shard);
        }
        self.finish(results, console)?;
        files.iter().zip(flaws).for_each(|(file, flaws)| self.advise(file, flaws, console));
        Ok(())
    }

    fn export(&self) -> Result<Option<&'static suite::Format>, Failure> {
        self.destination.format_name().map(suite::Format::from_name)
    }

    fn finish(&self, mut results: Vec<Planned>, console: &mut Console) -> Result<(), Failure> {
        let models = results.iter().map(|planned| &planned.model);
        let find = |format| StepsFile::find(format, models, |_| self.steps.clone());
        // A file whose name tells no format is reported below, unless it is an input, which matters more.
        if let Some(steps) = self.export().ok().flatten().map(find).transpose()?.flatten() {
            // Tests on standard output are taken to be for the current folder.
            let seen = steps.seen_from(self.destination.file().unwrap_or(Path::new("-")))?;
            for planned in &mut results {
                steps.check(&planned.model, console);
                planned.steps = Some(seen.clone());
            }
        }
        for planned in results.iter_mut().filter(|_| self.destination.shows_results()) {
            planned.record = super::results::last_record(&planned.model).unwrap_or_else(|failure| {
                console.say(Severity::Warning, &failure.message, failure.help.as_deref());
                None
            });
        }
        self.destination.finish(results, console)
    }

    fn with_tests(&self, file: &Analysis, console: &mut Console) -> Result<Analysis, Failure> {
        let extends = !self.extend.is_empty() && !input::sound(file).is_empty();
        if extends { input::with_tests(file, &self.extend, console) } else { Ok(file.clone()) }
    }

    fn plan(&self, file: &Analysis) -> Vec<Result<Planned, Failure>> {
        let ask = if self.extend.is_empty() { ModelAnalysis::generated } else { ModelAnalysis::extended };
        let plan = |model: ModelAnalysis| {
            let suite = progress::suite("Planning", &model, ask)?;
            let existing = suite.given;
            Ok(Planned::new(model, suite, existing))
        };
        input::sound(file).into_iter().map(plan).collect()
    }

    /// The codes of the warnings that `check` would add to those that were shown.
    fn flaws(&self, file: &Analysis) -> BTreeSet<&'static str> {
        let all = (0..file.model_count()).filter_map(|index| file.model(index));
        if all.map(|model| model.machine().model().edge_count()).sum::<usize>() > EDGES_CHECKED
            || input::sound(file).is_empty()
            || self.destination.format_name().is_ok_and(|name| name == "json")
        {
            return BTreeSet::new();
        }
        let doing = format!("Checking {}", file.path().display());
        let found =
            progress::during(&doing, |work| file.with_tests(&[], &Disk).ok()?.nearby_diagnostics(work).ok());
        let shown = file.read_diagnostics();
        // The arrows that no test can take are listed with the tests, and a failed test is no flaw of the model.
        let is_new = |found: &Diagnostic| {
            found.severity > Severity::Hint
                && !matches!(found.code, Code::UncoveredTransition | Code::TestFailed)
                && !shown.contains(found)
        };
        found.into_iter().flatten().filter(is_new).map(|found| found.code.name()).collect()
    }

    /// Warns of ids that differ from the saved ones or will not last, and of flaws that the tests do not show.
    fn advise(&self, file: &Analysis, flaws: BTreeSet<&str>, console: &mut Console) {
        let (path, saved) = (file.path().display(), file.saved_path());
        if self.destination.is_given() && self.extend.is_empty() && saved.is_file() {
            let message =
                format!("these tests are planned anew, so their ids are not those of {}", saved.display());
            console.say(Severity::Warning, &message, Some("add --save to write the saved tests"));
        } else if matches!(self.export(), Ok(Some(_)))
            && self.extend.is_empty()
            && self.shard.is_none()
            && file.path().is_file()
            && !input::sound(file).is_empty()
        {
            let message = format!("{path} has no saved suite, so an edit may give these ids to other tests");
            console.say(Severity::Hint, &message, Some("add --save to keep each id with its test"));
        }
        if !flaws.is_empty() {
            let message =
                format!("the tests follow the model, which has flaws: {}", Vec::from_iter(flaws).join(", "));
            console.say(Severity::Hint, &message, Some(&format!("`waypath check {path}` shows where")));
        }
    }
}

/// The shares are even over all the models together, not over each.
fn keep_share(results: &mut [Planned], shard: Shard) {
    let costs = results.iter().flat_map(|planned| {
        let reset_cost = planned.model.file().settings().options().reset_cost;
        planned.tests().iter().map(move |test| reset_cost.saturating_add(test.walk().steps() as u64))
    });
    let mut picks = shard.picks(&costs.collect::<Vec<_>>()).into_iter();
    for planned in results {
        let share: Vec<Test> =
            planned.tests().iter().filter(|_| picks.next() == Some(true)).cloned().collect();
        let size = text::suite::size_of(planned.model.machine(), &share);
        let note = format!("This is shard {shard}: {size}. The goals and totals are the whole suite's.");
        planned.suite.notes.push(note);
        planned.share = Some(share);
    }
}

fn write_json(out: &mut Output<'_>, results: &[Planned]) -> io::Result<()> {
    let mut writer = Writer::new(out)?;
    for planned @ Planned { model, suite, .. } in results {
        writer.with_gaps(planned.gaps()).generated(
            &model.path_text(),
            model.machine(),
            suite,
            planned.tests(),
        )?;
    }
    writer.finish().map(drop)
}
