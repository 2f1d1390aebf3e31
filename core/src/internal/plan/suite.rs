//! Tests, and what they cover.

use std::sync::Arc;

use crate::internal::criteria::{self, Criterion, Goals, Subject};
use crate::internal::diagnostic::Diagnostic;
use crate::internal::machine::{GoalId, Machine, Observed, Walk};
use crate::internal::model::{Element, NodeKind};
use crate::internal::source::{FileId, Sources, Span};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Status {
    /// A replayed test meets it.
    Covered,
    /// A test could meet it, and none of those measured does.
    Uncovered,
    /// It is proved that no test can meet it.
    Infeasible,
    /// A bound of the search was hit first.
    Unknown,
}

impl Status {
    pub fn name(self) -> &'static str {
        match self {
            Self::Covered => "covered",
            Self::Uncovered => "uncovered",
            Self::Infeasible => "infeasible",
            Self::Unknown => "unknown",
        }
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Goal {
    pub name: String,
    /// The name of its criterion, or `target`.
    pub criterion: &'static str,
    pub status: Status,
    /// Why it is infeasible or unknown.
    pub reason: Option<String>,
    /// For eventflow, the events of the flow.
    pub events: Vec<String>,
    /// The nodes and arrows that it is about, in order.
    pub elements: Vec<Element>,
    /// For a mutant, its kind of fault, such as `wrong-target`.
    pub fault: Option<&'static str>,
    /// For a mutant, the text that it gets wrong, and the number of that line.
    #[doc(hidden)]
    pub span: Option<Span>,
    pub line: Option<usize>,
    /// The name of the file that holds the line, unless it is the model's own.
    pub(crate) file: Option<Arc<str>>,
}

impl Goal {
    pub(super) fn new(
        machine: &Machine,
        goal: &criteria::Goal,
        status: Status,
        reason: Option<String>,
    ) -> Self {
        let events =
            if let Subject::Flow { events, .. } = &goal.subject { events.clone() } else { Vec::new() };
        let elements = goal.subject.elements(machine);
        let (fault, span) = match goal.subject {
            Subject::Mutant { fault, span, .. } => (Some(fault), Some(span)),
            _ => (None, None),
        };
        let (name, criterion) = (String::new(), goal.criterion);
        Self { name, criterion, status, reason, events, elements, fault, span, line: None, file: None }
    }

    /// Its name for a reader. The name of a path has the labels of the CFAMT, which are not on the diagram.
    #[doc(hidden)]
    pub fn in_words(&self, machine: &Machine) -> String {
        let of_paths = [Criterion::BasicPaths, Criterion::PrimePaths, Criterion::AllPaths];
        if !machine.is_activity() || of_paths.iter().all(|it| it.name() != self.criterion) {
            return self.name.clone();
        }
        let action = |node| (machine.kind(node) == NodeKind::Action).then(|| machine.node_name(node));
        let mut words = Vec::new();
        for (at, element) in self.elements.iter().enumerate() {
            let Element::Edge(edge) = *element else { continue };
            let drawn = machine.model().edge(edge);
            words.extend(action(drawn.from).filter(|_| at == 0));
            words.extend(machine.guard(edge).map(|guard| format!("[{}]", guard.wording)));
            words.extend(action(drawn.to));
        }
        let id = self.name.split_once(": ").filter(|_| self.criterion == Criterion::BasicPaths.name());
        match id {
            _ if words.is_empty() => self.name.clone(),
            Some((id, _)) => format!("{id}: {}", words.join(" -> ")),
            None => words.join(" -> "),
        }
    }

    /// Whether it is a goal of `faults`. Those of `timeouts` are mutants too, but few enough to be listed.
    #[doc(hidden)]
    pub fn is_fault(&self) -> bool {
        self.fault.is_some() && self.criterion == Criterion::Faults.name()
    }

    /// For a mutant, the number of its line, after the name of the file if that is not the model's own.
    #[doc(hidden)]
    pub fn place(&self) -> String {
        let file = self.file.as_ref().map(|name| format!("{name}:")).unwrap_or_default();
        self.line.map(|line| format!("{file}{line}")).unwrap_or_default()
    }
}

#[derive(Clone, Debug)]
pub struct Test {
    id: String,
    walk: Walk,
    /// Each goal of its suite that it meets, with the step that first does so.
    pub(super) met: Vec<(GoalId, u32)>,
}

impl Test {
    pub fn new(id: String, walk: Walk) -> Self {
        Self { id, walk, met: Vec::new() }
    }

    pub fn id(&self) -> &str {
        &self.id
    }

    pub(crate) fn set_id(&mut self, id: String) {
        self.id = id;
    }

    pub fn walk(&self) -> &Walk {
        &self.walk
    }

    /// The goals that it meets, as positions in its suite's, in the order in which it meets them.
    pub fn goals(&self) -> impl Iterator<Item = usize> {
        self.goals_within(usize::MAX)
    }

    /// Each goal that it meets, with the step that first does so.
    pub(crate) fn met(&self) -> impl Iterator<Item = (usize, usize)> {
        self.met.iter().map(|&(goal, step)| (goal.index(), step as usize))
    }

    /// The step at which it first meets `goal`.
    pub fn step_meeting(&self, goal: usize) -> Option<usize> {
        self.met.iter().find(|&&(met, _)| met.index() == goal).map(|&(_, step)| step as usize)
    }

    /// The goals that it meets in its first `steps` steps.
    pub fn goals_within(&self, steps: usize) -> impl Iterator<Item = usize> {
        self.met.iter().take_while(move |&&(_, step)| step as usize <= steps).map(|&(goal, _)| goal.index())
    }
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Suite {
    /// Those that were asked for, or the one that was chosen.
    pub criteria: Vec<Criterion>,
    pub goals: Vec<Goal>,
    pub tests: Vec<Test>,
    /// How many of the first tests were there already.
    pub given: usize,
    /// Steps, plus the reset cost for each test.
    pub cost: u64,
    /// No suite that holds the given tests and covers these goals costs less.
    pub lower_bound: u64,
    /// Sentences on how the suite came about: a criterion that was chosen, events that were inferred, a list that was cut.
    pub notes: Vec<String>,
    /// Guards and effects that failed when they were evaluated.
    pub faults: Vec<Diagnostic>,
    /// What was looked at to tell a mutant from the model.
    pub(crate) observed: Observed,
}

impl Suite {
    pub(super) fn new(
        listed: &Goals,
        goals: Vec<Goal>,
        tests: Vec<Test>,
        given: usize,
        faults: Vec<Diagnostic>,
    ) -> Self {
        let (criteria, notes) = (listed.criteria.clone(), listed.notes.clone());
        Self {
            criteria,
            goals,
            tests,
            given,
            cost: 0,
            lower_bound: 0,
            notes,
            faults,
            observed: listed.observed,
        }
    }

    /// Tests with no goals.
    pub(crate) fn unmeasured(tests: Vec<Test>) -> Self {
        let (criteria, goals, notes, faults, observed) = Default::default();
        Self { criteria, goals, given: tests.len(), tests, cost: 0, lower_bound: 0, notes, faults, observed }
    }

    pub(crate) fn with_lines(mut self, sources: &Sources) -> Self {
        for alike in self.goals.chunk_by_mut(|a, b| a.span == b.span) {
            let Some(span) = alike[0].span else { continue };
            let name = sources.path(span.file()).file_name().filter(|_| span.file() != FileId::MAIN);
            let (line, file) =
                (sources.position(span).line, name.map(|name| Arc::from(name.to_string_lossy())));
            alike.iter_mut().for_each(|goal| (goal.line, goal.file) = (Some(line), file.clone()));
        }
        self
    }

    /// Makes it read as it will once it is saved and planned again: every test is given, and none is new.
    #[doc(hidden)]
    pub fn settle(&mut self) {
        self.given = self.tests.len();
        self.notes.retain(|note| !note.starts_with(super::LONGER_TESTS));
    }

    /// The tests that were planned, as opposed to given.
    pub fn added(&self) -> &[Test] {
        self.tests.get(self.given..).unwrap_or_default()
    }

    pub fn steps(&self) -> usize {
        self.tests.iter().map(|test| test.walk.steps()).sum()
    }

    pub fn count(&self, status: Status) -> usize {
        self.goals.iter().filter(|goal| goal.status == status).count()
    }

    /// Whether there are no goals, or only infeasible ones.
    #[doc(hidden)]
    pub fn has_nothing_to_cover(&self) -> bool {
        self.count(Status::Infeasible) == self.goals.len()
    }

    /// The covered share of the goals that are not proved infeasible, from 0 to 100. With none of them it is 100.
    pub fn percent_covered(&self) -> f64 {
        let possible = self.goals.len() - self.count(Status::Infeasible);
        if possible == 0 { 100.0 } else { 100.0 * self.count(Status::Covered) as f64 / possible as f64 }
    }

    /// Whether it is proved that no complete suite costs less. With an unknown goal, this one may not be complete.
    pub fn is_shortest(&self) -> bool {
        self.cost == self.lower_bound && self.count(Status::Unknown) == 0
    }
}

pub(super) fn cost(tests: &[Test], reset_cost: u64) -> u64 {
    tests
        .iter()
        .fold(0, |cost, test| cost.saturating_add(test.walk.steps() as u64).saturating_add(reset_cost))
}
