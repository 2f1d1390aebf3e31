//! Writes suites one at a time, and each of them piece by piece.

use std::io::{self, Write};

use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::lines::Lines;
use super::walks::Walks;
use super::{FORMAT_VERSION, Record};
use crate::internal::criteria::Criterion;
use crate::internal::machine::{Machine, Walk};
use crate::internal::plan::{FaultSummary, Goal, Status, Suite, Test, titles};
use crate::internal::record::Gap;
use crate::internal::scripts::Invalid;

/// This many goals are rendered as one piece.
const PIECE_GOALS: usize = 2_048;

/// A document of `suites`. It buffers what it writes, and is whole only after [`Writer::finish`].
pub struct Writer<W: Write> {
    out: W,
    suites: Suites,
}

impl<W: Write> Writer<W> {
    pub fn new(out: W) -> io::Result<Self> {
        let mut json = Lines::document();
        json.field("format_version", FORMAT_VERSION);
        json.key("suites").open("[", true);
        Ok(Self { out, suites: Suites { json, gaps: Vec::new() } })
    }

    /// A document of its own, with the `start` and the `steps` of one walk.
    pub fn walk(mut out: W, machine: &Machine, walk: &Walk) -> io::Result<W> {
        let mut json = Lines::document();
        Walks::new(machine, false).write_steps(&mut json, Some(&mut out), walk)?;
        json.finish(&mut out).map(|()| out)
    }

    /// Gives the next suite these `untested_requirements`.
    #[doc(hidden)]
    pub fn with_gaps(&mut self, gaps: &[Gap]) -> &mut Self {
        self.suites.gaps = gaps.to_vec();
        self
    }

    /// Adds what `generate` made of a model in `file`. `tests` are those of `suite` that are to be listed.
    pub fn generated(
        &mut self,
        file: &str,
        machine: &Machine,
        suite: &Suite,
        tests: &[Test],
    ) -> io::Result<()> {
        self.suites.generated(&mut self.out, file, machine, suite, tests)
    }

    /// Adds what `cover` found for a model in `file`.
    pub fn covered(
        &mut self,
        file: &str,
        machine: &Machine,
        suite: &Suite,
        invalid: &[Invalid],
    ) -> io::Result<()> {
        self.suites.covered(&mut self.out, file, machine, suite, invalid)
    }

    pub(crate) fn saved(&mut self, machine: &Machine, suite: &Suite, record: &Record) -> io::Result<()> {
        self.suites.saved(&mut self.out, machine, suite, record)
    }

    /// Adds a suite as it stands in another document.
    pub(crate) fn verbatim(&mut self, json: &str) -> io::Result<()> {
        self.suites.json.item().raw(json).flush(&mut self.out)
    }

    pub fn finish(mut self) -> io::Result<W> {
        self.suites.json.close("]");
        self.suites.json.finish(&mut self.out).map(|()| self.out)
    }
}

/// The part of a [`Writer`] that is compiled once, whatever it writes to.
struct Suites {
    json: Lines,
    /// Those of the next suite.
    gaps: Vec<Gap>,
}

impl Suites {
    fn generated(
        &mut self,
        out: &mut dyn Write,
        file: &str,
        machine: &Machine,
        suite: &Suite,
        tests: &[Test],
    ) -> io::Result<()> {
        let json = self.begin(machine, suite);
        json.field("file", file);
        json.field("cost", suite.cost);
        json.field("lower_bound", suite.lower_bound);
        json.any("notes", &suite.notes);
        write_goals(json, out, &suite.goals.iter().collect_vec(), true)?;
        let titles = suite.tests.iter().map(Test::id).zip(titles(machine, suite)).collect();
        Walks::new(machine, false).with_fast_path().write_tests(json, out, tests, &titles)?;
        json.close("}");
        Ok(())
    }

    fn covered(
        &mut self,
        out: &mut dyn Write,
        file: &str,
        machine: &Machine,
        suite: &Suite,
        invalid: &[Invalid],
    ) -> io::Result<()> {
        let json = self.begin(machine, suite);
        json.field("file", file);
        json.field("percent", suite.percent_covered());
        json.field("covered", suite.count(Status::Covered));
        json.field("uncovered", suite.count(Status::Uncovered));
        json.any("notes", &suite.notes);
        write_goals(json, out, &suite.goals.iter().collect_vec(), true)?;
        json.objects("tests", suite.tests.iter(), |json, test| {
            json.field("id", test.id());
            json.field("length", test.walk().steps());
            json.list("goals", test.goals());
        });
        json.objects("invalid", invalid.iter(), |json, invalid| {
            json.field("test", &invalid.test);
            json.field("step", invalid.step);
            json.field("reason", &invalid.reason);
            json.optional("help", invalid.diagnostic.help.as_ref());
        });
        json.close("}");
        Ok(())
    }

    fn saved(
        &mut self,
        out: &mut dyn Write,
        machine: &Machine,
        suite: &Suite,
        record: &Record,
    ) -> io::Result<()> {
        let json = self.begin(machine, suite);
        json.key("saved").open("{", true);
        json.field("notation", &record.notation);
        json.field("model_hash", &record.model_hash);
        json.field("options", &record.options);
        json.field("next_id", record.next_id);
        if !record.retired.is_empty() {
            json.objects("retired", record.retired.iter(), |json, retired| {
                json.field("id", &retired.id);
                json.field("seq", &retired.seq);
                json.optional("model_hash", retired.model_hash.as_ref());
            });
        }
        json.close("}");
        json.field("cost", suite.cost);
        // Once tests are kept, the bound is only one on suites that hold them.
        json.optional("lower_bound", (suite.given == 0).then_some(suite.lower_bound));
        // Faults are only counted, or their names would be most of the file.
        let mut listed = suite.goals.iter().filter(|goal| !goal.is_fault()).collect_vec();
        listed.sort_by_key(|&goal| (goal.criterion, &goal.name, goal.status.name()));
        write_goals(json, out, &listed, false)?;
        Walks::new(machine, true).with_fast_path().write_tests(
            json,
            out,
            &suite.tests,
            &FxHashMap::default(),
        )?;
        json.close("}");
        Ok(())
    }

    fn begin(&mut self, machine: &Machine, suite: &Suite) -> &mut Lines {
        let mut criteria: Vec<&str> = suite.criteria.iter().map(|criterion| criterion.name()).collect();
        if suite.goals.last().is_some_and(|goal| Criterion::from_name(goal.criterion).is_none()) {
            criteria.push("target");
        }
        let json = &mut self.json;
        json.item().open("{", true);
        json.field("model", machine.model().name());
        json.field("criterion", criteria.join(","));
        json.any("untested_requirements", &std::mem::take(&mut self.gaps));
        if let Some(summary) = FaultSummary::of(suite) {
            json.list("observe", summary.observed());
            json.objects("faults", summary.by_kind().into_iter(), |json, (kind, tally)| {
                json.field("fault", kind);
                json.field("covered", tally.caught);
                json.field("uncovered", tally.missed);
                json.field("infeasible", tally.unseeable);
                json.field("unknown", tally.unknown);
            });
        }
        json
    }
}

/// A saved suite has no places, because they change when lines move.
fn write_goals(json: &mut Lines, out: &mut dyn Write, goals: &[&Goal], has_places: bool) -> io::Result<()> {
    let is_mixed = !goals.iter().map(|goal| goal.criterion).all_equal();
    let write = |json: &mut Lines, goal: &Goal| {
        json.field("name", &goal.name);
        json.field("status", goal.status.name());
        json.field("reason", &goal.reason);
        json.optional("criterion", is_mixed.then_some(goal.criterion));
        json.optional("fault", goal.fault);
        json.optional("line", goal.line.filter(|_| has_places));
        json.optional("file", goal.file.as_deref().filter(|_| has_places));
        if goal.criterion == Criterion::Eventflow.name() {
            json.list("events", &goal.events);
        }
    };
    json.key("goals").open("[", true);
    json.stream(Some(out), &goals.chunks(PIECE_GOALS).collect_vec(), |json, goals| {
        goals.iter().for_each(|goal| json.object(|json| write(json, goal)))
    })?;
    json.close("]");
    Ok(())
}
