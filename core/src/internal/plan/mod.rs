//! From goals to the cheapest tests that meet them.

mod cache;
mod complete;
mod counting_bound;
mod directed;
mod exploration;
mod fault_summary;
mod faults;
mod guided_search;
mod infeasibility;
mod invariants;
mod large;
mod postman;
mod rows;
mod scorer;
mod simulate;
mod step_text;
mod suite;
mod tracker;
mod untried;
mod updates;

pub(crate) use cache::SearchCache;
pub(crate) use exploration::{Exploration, Explored, FIRST_STATES};
pub use fault_summary::{FaultGroup, FaultSummary, Tally, in_words, name_some};
pub(crate) use faults::comparison::compare;
pub use faults::comparison::{Aspect, Comparison};
pub(crate) use invariants::{Verdict, check_rule};
pub use rows::{Numbering, Row, titles, titles_of};
pub(crate) use scorer::Scorer;
pub use simulate::{Simulation, simulate};
pub use step_text::{Parts, StepText};
pub use suite::{Goal, Status, Suite, Test};
pub(crate) use tracker::Tracker;
pub use untried::untried;

use rustc_hash::{FxHashMap, FxHashSet};

use crate::internal::criteria::{Criterion, Error, Evidence, Goals, Selection};
use crate::internal::machine::{ArcId, GoalId, Machine, Report, Step, Walk};
use crate::internal::parallel;
use crate::internal::work::{Cancelled, Work};
#[cfg(test)]
pub(crate) use crate::released::uncached::{generate, measure};
use faults::Mutants;
use postman::Limits;

/// The most steps in a test of a chart for `thorough`, unless the options say otherwise.
const THOROUGH_LENGTH: usize = 25;
/// A larger state space that has served its goals is freed before the suite lists them.
const MOST_KEPT_ARCS: usize = 100_000;
/// How the note begins that counts the new tests above the cap on length.
const LONGER_TESTS: &str = "Tests longer than";

#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    pub selection: Selection,
    /// What a test costs besides its steps, in steps.
    pub reset_cost: u64,
    /// The most steps in a test, wherever a goal can be met within that many.
    pub max_length: Option<usize>,
}

impl Options {
    pub fn of(selection: Selection) -> Self {
        Self { selection, ..Self::default() }
    }

    fn limits(&self, machine: &Machine) -> Limits {
        let is_thorough = self.selection.criteria.contains(&Criterion::Thorough) && !machine.is_activity();
        let max_length = self.max_length.or(is_thorough.then_some(THOROUGH_LENGTH));
        Limits { reset_cost: self.reset_cost, max_length }
    }
}

impl SearchCache {
    /// Plans tests for the goals that the `existing` tests miss. The suite holds those first, unchanged.
    pub(crate) fn generate(
        &self,
        machine: &Machine,
        options: &Options,
        existing: Vec<Test>,
        work: &Work,
    ) -> Result<Suite, Error> {
        let goals = self.goals(machine, &options.selection, work)?;
        let plan = || self.plan(machine, &goals, options, existing, work);
        named(machine, &goals, plan)
    }

    fn plan(
        &self,
        machine: &Machine,
        goals: &Goals,
        options: &Options,
        existing: Vec<Test>,
        work: &Work,
    ) -> Result<Suite, Error> {
        let mut builder = SuiteBuilder::new(machine, goals, &options.selection, existing);
        let given_cost = suite::cost(&builder.tests, options.reset_cost);

        let limits @ Limits { max_length, .. } = options.limits(machine);

        let mut bound = builder.add_own_tests(options.reset_cost);
        bound = bound.max(builder.add_complete_tests(limits, work)?);
        let with_complete = builder.tests.len();
        // The tests for mutants come first, because they meet most other goals by the way.
        builder.examine_mutants(Some(limits), work)?;
        let (mut exploration, mut early, mut left_out, mut is_directed) = (None, None, 0, false);
        let mut open = builder.open_goals();
        if !open.is_empty() {
            let first = Exploration::first_look(machine, goals, &options.selection, self, work)?;
            early = builder.early_plan(&first, &open, limits, work)?;
            let least = early.as_ref().and_then(|plan| builder.add_if_shortest(plan, limits));
            bound = bound.max(least.unwrap_or(0));
            exploration =
                Some(if least.is_some() { first } else { first.complete(&options.selection, self, work)? });
            open = builder.open_goals();
        }
        if let Some(exploration) = exploration.as_ref().filter(|_| !open.is_empty()) {
            let (asked, first_new) = (open.clone(), builder.tests.len());
            let mut plan = builder.late_plan(exploration, early, &open, limits, work)?;
            if plan.met.iter().any(|&goal| !exploration.can_meet(goal)) {
                builder.add_plan(&std::mem::take(&mut plan));
                (open, is_directed) = (builder.open_goals(), true);
            }
            if exploration.is_too_large() && open.iter().any(|&goal| !exploration.can_meet(goal)) {
                // Only the postman tour respects `max_length`, so with a cap it keeps the goals that it can meet.
                open.retain(|&goal| max_length.is_none() || !exploration.can_meet(goal));
                builder.add_guided_tests(
                    &open,
                    options.selection.state_bound(machine, goals.paths.len()),
                    work,
                )?;
                open = builder.open_goals();
            }

            let first_of_tour = builder.tests.len();
            let (walks, tour_bound) = exploration.tour(&open, &limits, true, work)?;
            builder.add_walks(exploration, &walks, work)?;
            builder.keep_cheaper(&plan, &open, first_of_tour, options.reset_cost);
            // Some goals put every end out of reach, and need a region frozen that could have led to one.
            let left = builder.open_goals();
            if exploration.is_only_reduced() && left.iter().any(|&goal| exploration.can_meet(goal)) {
                builder.add_walks(exploration, &exploration.tour(&left, &limits, false, work)?.0, work)?;
            }
            if !goals.are_local() {
                builder.tests[first_of_tour..].sort_by_cached_key(|test| test.goals().min());
            }
            if options.selection.criteria == [Criterion::BasicPaths]
                && open.iter().any(|&goal| !exploration.can_meet(goal))
            {
                left_out = exploration.arrows_missed_by(&builder.tests);
            }
            let is_all_met = open.iter().all(|&goal| builder.is_met[goal] || !exploration.can_meet(goal));
            bound = bound.max(if is_all_met { tour_bound } else { 0 });
            if exploration.leaves_steps_out() {
                bound = bound.max(builder.bound_by_counting(&asked, first_new, options.reset_cost));
            }
        }
        if builder.tests.len() > with_complete {
            // Further tests can change which words the proof takes as its basis.
            builder.add_complete_tests(limits, work)?;
        }
        builder.name_new_tests();

        let mut suite = builder.finish(exploration, self, Status::Unknown, work)?;
        suite.cost = suite::cost(&suite.tests, options.reset_cost);
        debug_assert!(
            given_cost.saturating_add(bound) <= suite.cost,
            "a lower bound is above the cost of a suite"
        );
        tracing::debug!(tests = suite.tests.len(), cost = suite.cost, bound, "planned");
        suite.lower_bound = given_cost.saturating_add(bound).min(suite.cost);
        if left_out > 0 {
            let remedy = "`--criterion basic-paths --criterion transitions` takes them too";
            suite.notes.push(format!(
                "Arrows that can be taken, but lie on no feasible basic path: {left_out}. {remedy}."
            ));
        }
        if let Some(cap) = max_length {
            let longer = suite.added().iter().filter(|test| test.walk().steps() > cap).count();
            if longer > 0 {
                let is_proved = !is_directed
                    && goals.complete.as_ref().is_none_or(|complete| complete.to_tour().is_some());
                let why = if is_proved { "meets their goals" } else { "was found for their goals" };
                suite
                    .notes
                    .push(format!("{LONGER_TESTS} {cap} steps, because no shorter test {why}: {longer}."));
            }
        }
        Ok(suite)
    }

    /// Tells which goals `tests` meet, and of the others which could be met.
    pub(crate) fn measure(
        &self,
        machine: &Machine,
        selection: &Selection,
        tests: Vec<Test>,
        work: &Work,
    ) -> Result<Suite, Error> {
        let goals = self.goals(machine, selection, work)?;
        named(machine, &goals, || {
            let mut builder = SuiteBuilder::new(machine, &goals, selection, tests);
            builder.examine_mutants(None, work)?;
            let explore = || Exploration::new(machine, &goals, selection, self, work);
            let exploration = (!builder.open_goals().is_empty()).then(explore).transpose()?;
            let mut suite = builder.finish(exploration, self, Status::Uncovered, work)?;
            suite.cost = suite::cost(&suite.tests, 0);
            Ok(suite)
        })
    }
}

/// Names the goals of a suite while it is being made.
fn named(
    machine: &Machine,
    goals: &Goals,
    make: impl FnOnce() -> Result<Suite, Error>,
) -> Result<Suite, Error> {
    let (suite, names) = parallel::beside(goals.list.len(), make, || goals.names(machine));
    let mut suite = suite?;
    suite.goals.iter_mut().zip(names).for_each(|(goal, name)| goal.name = name);
    Ok(suite)
}

/// Collects the tests of a suite. Each is replayed with its input values, and only a replay counts as meeting a goal.
struct SuiteBuilder<'a> {
    machine: &'a Machine,
    goals: &'a Goals,
    tests: Vec<Test>,
    given: usize,
    is_met: Vec<bool>,
    mutants: Option<Mutants<'a>>,
    verdicts: FxHashMap<GoalId, Evidence>,
    report: Report,
}

impl<'a> SuiteBuilder<'a> {
    fn new(machine: &'a Machine, goals: &'a Goals, selection: &Selection, existing: Vec<Test>) -> Self {
        let (given, is_met) = (existing.len(), vec![false; goals.list.len()]);
        let (mutants, (tests, verdicts, report)) =
            (Mutants::new(machine, goals, selection), Default::default());
        let mut builder = Self { machine, goals, tests, given, is_met, mutants, verdicts, report };
        existing.into_iter().for_each(|test| builder.push(test));
        builder
    }

    fn push(&mut self, mut test: Test) {
        test.met = self.goals.met_by(self.machine, test.walk());
        if let Some(mutants) = &mut self.mutants {
            let killed: Vec<_> = mutants.killed_by(test.walk()).collect();
            test.met.extend(killed);
            test.met.sort_by_key(|&(_, position)| position);
        }
        test.goals().for_each(|goal| self.is_met[goal] = true);
        self.tests.push(test);
    }

    fn add(&mut self, steps: &[&Step]) {
        if let Some(walk) = Walk::replay(self.machine, steps, &mut self.report) {
            self.push(Test::new(String::new(), walk));
        }
    }

    /// Gives the mutants that are alive their verdicts. With `limits`, it adds tests for those that can be killed.
    fn examine_mutants(&mut self, limits: Option<Limits>, work: &Work) -> Result<(), Cancelled> {
        let Some(mutants) = &self.mutants else { return Ok(()) };
        let findings = mutants.examine(&self.is_met, limits, work)?;
        self.verdicts = findings.verdicts;
        for steps in findings.tests {
            work.advance(1)?;
            self.add(&steps.iter().collect::<Vec<_>>());
        }
        Ok(())
    }

    /// Adds a test for each walk through the state space. It runs on to an end, even one that the reduction hid.
    fn add_walks(
        &mut self,
        exploration: &Exploration<'_>,
        walks: &[Vec<ArcId>],
        work: &Work,
    ) -> Result<(), Cancelled> {
        for arcs in walks {
            debug_assert!(exploration.space().is_walk(arcs), "a tour is no walk from the root");
            let (steps, mut rest) = (exploration.space().steps_along(arcs), Vec::new());
            if exploration.may_hide_end(arcs)
                && let Some(walk) = Walk::replay(self.machine, &steps, &mut self.report)
            {
                rest = exploration.way_to_end(&walk.moves()[walk.steps()].after, work)?;
            }
            self.add(&steps.into_iter().chain(&rest).collect::<Vec<_>>());
        }
        Ok(())
    }

    /// Adds the test of each goal that comes with its own, and gives a bound on the cost of meeting these goals.
    fn add_own_tests(&mut self, reset_cost: u64) -> u64 {
        let was_met = self.is_met.clone();
        let mut by_edges: FxHashMap<Vec<_>, Vec<usize>> = FxHashMap::default();
        for (goal, _) in self.goals.list.iter().zip(was_met).filter(|(_, was_met)| !was_met) {
            let Some(Evidence::Test(steps)) = goal.evidence.as_deref() else { continue };
            let Some(walk) = Walk::replay(self.machine, &steps.iter().collect::<Vec<_>>(), &mut self.report)
            else {
                continue;
            };
            let alike = by_edges.entry(steps.iter().flat_map(Step::edges).collect()).or_default();
            if !alike.iter().any(|&other| self.tests[other].walk().is_same_as(&walk)) {
                alike.push(self.tests.len());
                self.push(Test::new(String::new(), walk));
            }
        }
        // Each is the shortest test for its goal, so no suite is shorter than the longest of them.
        self.tests[self.given..].chunks(1).map(|test| suite::cost(test, reset_cost)).max().unwrap_or(0)
    }

    /// The goals that are not met yet and have no verdict.
    fn open_goals(&self) -> Vec<GoalId> {
        self.goals.searched().filter(|&goal| !self.is_met[goal]).collect()
    }

    fn name_new_tests(&mut self) {
        let (given, new) = self.tests.split_at_mut(self.given);
        let taken: FxHashSet<&str> = given.iter().map(Test::id).collect();
        let free = (1_u64..).map(|number| format!("T{number}")).filter(|id| !taken.contains(id.as_str()));
        new.iter_mut().zip(free).for_each(|(test, id)| test.set_id(id));
    }

    /// `if_possible` is the status of a goal that could be met and is not. The goals are not [`named`] yet.
    fn finish(
        mut self,
        exploration: Option<Exploration<'_>>,
        cache: &SearchCache,
        if_possible: Status,
        work: &Work,
    ) -> Result<Suite, Error> {
        let why_unproved = self.keep_only_proved(work)?;
        let open = self.open_goals();
        let Self { machine, goals, tests, given, is_met, mut verdicts, mut report, .. } = self;
        if let Some(exploration) = exploration {
            verdicts.extend(match if_possible {
                Status::Uncovered => exploration.verdicts_after_directed_search(&open, work)?,
                _ => exploration.verdicts(&open, work)?,
            });
            report.add_faults_of(&exploration.space().report);
            if open.is_empty() && exploration.space().arcs.len() > MOST_KEPT_ARCS {
                cache.explorations.clear();
            }
        }
        let judge = |at: usize, goal: &crate::internal::criteria::Goal| {
            let id = GoalId::new(at);
            debug_assert!(
                !is_met[id]
                    || !matches!(
                        verdicts.get(&id).or(goal.evidence.as_deref()),
                        Some(Evidence::Infeasible(_))
                    ),
                "a test meets a goal that was proved infeasible"
            );
            let (status, reason) = match verdicts.get(&id).or(goal.evidence.as_deref()) {
                _ if is_met[id] => (Status::Covered, None),
                Some(Evidence::Infeasible(reason)) => (Status::Infeasible, Some(reason.clone())),
                Some(Evidence::Unknown(reason)) => (Status::Unknown, Some(reason.clone())),
                _ if if_possible == Status::Uncovered => (Status::Uncovered, None),
                _ => (
                    Status::Unknown,
                    Some("a way to it was found, but no test that runs on from there to an end".to_owned()),
                ),
            };
            Goal::new(machine, goal, status, reason)
        };
        let judged = parallel::map(&goals.list, judge);
        let mut suite = Suite::new(goals, judged, tests, given, report.faults);
        suite.notes.extend(why_unproved);
        Ok(suite)
    }
}

#[cfg(test)]
mod tests;
