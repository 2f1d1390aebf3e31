//! A suite in the forms in which testers read and run it.
//!
//! The same suites give the same bytes, and each format can tell its own files from other people's.

mod case;
mod chapter;
mod gherkin;
mod graphwalker;
mod html;
mod jira;
mod markdown;
mod outcomes;
pub(crate) mod printed;
mod program;
mod pytest;
mod steps_csv;
mod typescript;
mod workbook;

use std::io::{self, Write};
use std::path::Path;

use crate::internal::binding::Language;
use crate::internal::machine::Machine;
use crate::internal::plan::{Suite, Test};
use crate::internal::record::{Gap, Record};
use crate::internal::source::{FileId, Sources};

/// A suite, and what it was planned from.
#[derive(Clone, Copy, Debug)]
pub struct Planned<'a> {
    file: &'a Path,
    machine: &'a Machine,
    suite: &'a Suite,
    tests: &'a [Test],
    hash: fn(&Machine) -> String,
    steps: Option<&'a str>,
    record: Option<&'a Record>,
    gaps: &'a [Gap],
}

impl<'a> Planned<'a> {
    /// Only the name of the model's file is shown, so an export is the same wherever it is made.
    /// `hash` is that of saved suites, and is called only by the formats that show it.
    pub fn new(
        sources: &'a Sources,
        machine: &'a Machine,
        suite: &'a Suite,
        hash: fn(&Machine) -> String,
    ) -> Self {
        Self {
            file: sources.path(FileId::MAIN),
            machine,
            suite,
            tests: &suite.tests,
            hash,
            steps: None,
            record: None,
            gaps: &[],
        }
    }

    /// Writes just these tests of the suite. Goals and coverage are still those of the whole.
    pub fn with_only(self, tests: &'a [Test]) -> Self {
        Self { tests, ..self }
    }

    /// The steps file that an export of code calls, as seen from that export.
    #[doc(hidden)]
    pub fn with_steps(self, steps: Option<&'a str>) -> Self {
        Self { steps, ..self }
    }

    /// The last run, which the formats that [show results](Format::shows_results) add.
    #[doc(hidden)]
    pub fn with_record(self, record: Option<&'a Record>) -> Self {
        Self { record, ..self }
    }

    /// The requirements that no test of the suite traces to.
    #[doc(hidden)]
    pub fn with_gaps(self, gaps: &'a [Gap]) -> Self {
        Self { gaps, ..self }
    }

    /// The record, if the tests are its own.
    fn own_record(&self) -> Option<&'a Record> {
        self.record.filter(|record| std::ptr::eq(&record.suite, self.suite))
    }
}

#[derive(Debug)]
#[non_exhaustive]
pub struct Format {
    pub name: &'static str,
    pub about: &'static str,
    /// How the name of a file ends, without the first dot. No two formats share one.
    pub extension: &'static str,
    pub is_binary: bool,
    /// Writes any number of suites as one document.
    pub write: fn(&mut dyn Write, &[Planned<'_>]) -> io::Result<()>,
    /// Whether a file with these bytes came from `write`, and so may be replaced. A feature, a Markdown page or a
    /// workbook that someone has edited since is no longer ours.
    pub is_ours: fn(&[u8]) -> bool,
}

pub const FORMATS: &[Format] = &[
    gherkin::FORMAT,
    steps_csv::PLAIN,
    steps_csv::XRAY,
    steps_csv::TESTRAIL,
    workbook::FORMAT,
    markdown::FORMAT,
    html::FORMAT,
    graphwalker::FORMAT,
    pytest::FORMAT,
    typescript::VITEST,
    typescript::PLAYWRIGHT,
];

impl Format {
    pub fn from_name(name: &str) -> Option<&'static Self> {
        FORMATS.iter().find(|format| format.name == name)
    }

    #[doc(hidden)]
    pub fn shows_results(&self) -> bool {
        [html::FORMAT.name, workbook::FORMAT.name].contains(&self.name)
    }

    /// Whether it is known without writing them anew that `old` holds these tests.
    #[doc(hidden)]
    pub fn still_holds(&self, old: &[u8], all: &[Planned<'_>]) -> bool {
        self.name == html::FORMAT.name && html::is_current(old, all)
    }

    /// Whether `old` holds these tests as an earlier release wrote them. It costs as much as writing them.
    #[doc(hidden)]
    pub fn is_former_form(&self, old: &[u8], all: &[Planned<'_>]) -> bool {
        self.name == gherkin::FORMAT.name && gherkin::is_former_form(old, all)
    }

    /// The language of a format that is code.
    #[doc(hidden)]
    pub fn language(&self) -> Option<Language> {
        Language::of(&Path::new("tests").with_extension(self.extension))
    }
}

/// A name for each suite that no other has: models of different files may share theirs.
fn distinct_names(all: &[Planned<'_>]) -> Vec<String> {
    let mut uses = rustc_hash::FxHashMap::default();
    let mut name_of = |planned: &Planned<'_>| {
        let name = planned.machine.model().name().to_owned();
        match *uses.entry(name.clone()).and_modify(|count| *count += 1).or_insert(1) {
            1 => name,
            count => format!("{name} ({count})"),
        }
    };
    all.iter().map(&mut name_of).collect()
}

/// What to call a test among those of several models, each of which has a T1.
fn qualified_id<Model>(all: &[Model], model: &str, id: &str) -> String {
    if all.len() > 1 { format!("{model}/{id}") } else { id.to_owned() }
}
