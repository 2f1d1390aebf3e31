//! What to cover. Each criterion lists goals; none plans a test.

mod all_paths;
mod all_uses;
mod basic_paths;
mod cfamt;
mod complete;
mod elements;
mod eventflow;
mod fork_orders;
mod goals;
mod ignored_events;
mod mcdc;
mod mutants;
mod namesakes;
mod path_count;
mod paths;
mod prime_paths;
mod target;
mod trie;

use std::collections::BTreeSet;

pub use basic_paths::{BasicPath, BasicPaths, basic_paths};
pub use cfamt::{Cfamt, Row};
pub(crate) use complete::Complete;
pub(crate) use goals::{Evidence, Goal, Goals, MonitorState, Subject};
pub(crate) use ignored_events::ignorable;
pub(crate) use mutants::{Mutant, MutantId};
pub use path_count::count_basic_paths;
pub(crate) use trie::PathPrefix;

use itertools::Itertools;

use crate::internal::duration::Slack;
use crate::internal::machine::{Machine, Observed};
use crate::internal::model::{NodeId, NodeKind};
use crate::internal::source::{FileId, Sources, Span};
use crate::internal::work::{Cancelled, Work};

macro_rules! criteria {
    ($($variant:ident $name:literal $lister:path, $summary:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum Criterion { $(#[doc = $summary] $variant),* }

        impl Criterion {
            pub const ALL: &[Self] = &[$(Self::$variant),*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $name),* }
            }

            pub fn summary(self) -> &'static str {
                match self { $(Self::$variant => $summary),* }
            }

            fn list(self, goals: &mut Goals, context: &Context<'_>) -> Result<(), Error> {
                match self { $(Self::$variant => $lister(goals, context)?),* }
                Ok(())
            }
        }
    };
}

criteria! {
    BasicPaths "basic-paths" basic_paths::goals, "Every path from the start, with each loop run once";
    Eventflow "eventflow" eventflow::goals, "Every flow between two related events";
    Transitions "transitions" elements::transitions, "Every drawn arrow";
    States "states" elements::states, "Every node";
    InheritedTransitions "inherited-transitions" elements::inherited, "Every arrow, from each substate that it leaves";
    TransitionPairs "transition-pairs" elements::pairs, "Every two arrows that can follow one another";
    PrimePaths "prime-paths" prime_paths::goals, "Every simple path and cycle that lies in no longer one";
    AllPaths "all-paths" all_paths::goals, "Every path from start to end, with each loop taken up to --loops times";
    AllUses "all-uses" all_uses::goals, "Every definition of a variable to each use that it reaches";
    Boundaries "boundaries" elements::boundaries, "Both sides of every comparison in a guard, at the nearest values";
    Requirements "requirements" elements::requirements, "Every @req";
    Mcdc "mcdc" mcdc::goals, "Every condition of a guard, true and false, while it alone decides";
    IgnoredEvents "ignored-events" ignored_events::goals, "Every event in each state that must ignore it";
    Timeouts "timeouts" mutants::timeouts, "Every timer: when it fires, and what stops or restarts it";
    Faults "faults" mutants::faults, "Every system with one fault is told from the model";
    Complete "complete" complete::goals, "Every faulty system with up to --extra-states more states than the model";
    Thorough "thorough" thorough, "Transitions, ignored events, timeouts, boundaries and faults";
    ForkOrders "fork-orders" fork_orders::goals, "Every two actions on parallel branches, with each one first";
}

impl Criterion {
    /// What `thorough` is short for.
    #[doc(hidden)]
    pub const THOROUGH: &[Self] =
        &[Self::Transitions, Self::IgnoredEvents, Self::Timeouts, Self::Boundaries, Self::Faults];

    pub fn from_name(name: &str) -> Option<Self> {
        Self::ALL.iter().copied().find(|criterion| criterion.name() == name)
    }
}

/// Which goals are wanted, and how far to search for them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Selection {
    /// With no criteria and no targets, the one that suits the model.
    pub criteria: Vec<Criterion>,
    /// Nodes or arrows, all the ways into which are goals.
    pub targets: Vec<String>,
    /// How often `all-paths` takes each loop at most.
    pub loops: usize,
    /// The most paths of a criterion, or flows of a pair of events.
    pub limit: usize,
    /// The most states to search, beyond those that the size of the model accounts for.
    pub max_states: usize,
    /// What the system under test shows. With `None`, what suits the model.
    #[doc(hidden)]
    pub observe: Option<Observed>,
    #[doc(hidden)]
    pub slack: Slack,
    /// How many more states than the minimal model the system may have, for `complete`.
    #[doc(hidden)]
    pub extra_states: usize,
}

impl Default for Selection {
    fn default() -> Self {
        Self {
            criteria: Vec::new(),
            targets: Vec::new(),
            loops: 1,
            limit: 1_000,
            max_states: 100_000,
            observe: None,
            slack: Slack::default(),
            extra_states: 0,
        }
    }
}

impl Selection {
    pub fn of(criteria: &[Criterion]) -> Self {
        Self { criteria: criteria.to_vec(), ..Self::default() }
    }

    /// What the system under test shows: by default its state and outputs, but of a Mealy machine only the outputs.
    #[doc(hidden)]
    pub fn observed(&self, machine: &Machine) -> Observed {
        self.observe.unwrap_or(Observed { state: !machine.model().is_mealy, variables: false, outputs: true })
    }

    pub(crate) fn state_bound(&self, machine: &Machine, goals: usize) -> usize {
        self.max_states.saturating_add(machine.model().node_count() + machine.model().edge_count() + goals)
    }
}

/// Why goals could not be listed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    #[error("cancelled")]
    Cancelled,
    #[error("no node or arrow is called `{name}`{}", did_you_mean(.suggestion.as_deref()))]
    UnknownTarget { name: String, suggestion: Option<String> },
    /// The criterion cannot use this model. `span` is the cause, and `help` says what to do.
    #[error("{message}")]
    #[non_exhaustive]
    Unusable { message: String, help: String, span: Span },
}

impl Error {
    /// The message with its line and what to do, for a place that has room for one sentence.
    #[doc(hidden)]
    pub fn in_full(&self, sources: &Sources) -> String {
        match self {
            Self::Unusable { message, help, span } => {
                let file = sources.path(span.file()).file_name().filter(|_| span.file() != FileId::MAIN);
                let file = file.map(|name| format!(" of {}", name.display())).unwrap_or_default();
                format!("line {}{file}: {message}; {help}", sources.position(*span).line)
            }
            other => other.to_string(),
        }
    }
}

impl From<Cancelled> for Error {
    fn from(_: Cancelled) -> Self {
        Self::Cancelled
    }
}

fn did_you_mean(suggestion: Option<&str>) -> String {
    suggestion.map(|name| format!("; did you mean `{name}`?")).unwrap_or_default()
}

/// What a criterion lists its goals from.
struct Context<'a> {
    machine: &'a Machine,
    selection: &'a Selection,
    work: &'a Work,
}

/// Lists the goals of the criteria that `thorough` is short for. That one of them has none is worth no note.
fn thorough(goals: &mut Goals, context: &Context<'_>) -> Result<(), Error> {
    goals.criteria.retain(|&criterion| criterion != Criterion::Thorough);
    for &criterion in Criterion::THOROUGH {
        let (known, notes) = (goals.list.len(), goals.notes.len());
        goals.add_criterion(criterion, context)?;
        if goals.list.len() == known {
            goals.notes.truncate(notes);
        }
    }
    Ok(())
}

fn note_of_unreached(machine: &Machine) -> Option<String> {
    const NAMED: usize = 5;
    let flow = machine.flow();
    let is_reached = flow.reachable(&machine.start_places());
    let ends = flow.links.iter().flat_map(|link| [link.from, link.to]);
    let is_left_out = |node: &NodeId| {
        !is_reached[node.index()]
            && matches!(machine.kind(*node), NodeKind::Action | NodeKind::Decision | NodeKind::State)
    };
    let left_out: BTreeSet<NodeId> = ends.filter(is_left_out).collect();
    let mut names = left_out.iter().take(NAMED).map(|&node| machine.node_name(node)).join("; ");
    if left_out.len() > NAMED {
        names += &format!(" and {} more", left_out.len() - NAMED);
    }
    let remedy = "If tests may begin in several places, name each with `@start`";
    (!left_out.is_empty())
        .then(|| format!("Not tested, because no path from the start leads there: {names}. {remedy}."))
}

impl Goals {
    pub(crate) fn new(machine: &Machine, selection: &Selection, work: &Work) -> Result<Self, Error> {
        let context = Context { machine, selection, work };
        let mut goals = Self::default();
        goals.observed = selection.observed(machine);
        // The action that an activity comes to is the next row of its test, so it is always seen.
        goals.observed.state |= machine.is_activity();
        let mut criteria = selection.criteria.clone();
        if criteria.is_empty() && selection.targets.is_empty() {
            criteria.push(goals.default_criterion(&context));
        }
        for criterion in criteria {
            goals.add_criterion(criterion, &context)?;
        }
        let mut targets = BTreeSet::new();
        for name in selection.targets.iter().filter(|&name| targets.insert(name)) {
            target::goals(&mut goals, &context, name)?;
            goals.attribute_to("target");
        }
        // Path criteria list only what the start reaches, so a note must name the rest.
        let follows_paths =
            |criterion: &Criterion| matches!(criterion, Criterion::BasicPaths | Criterion::AllPaths);
        if goals.criteria.iter().any(follows_paths) {
            goals.notes.extend(note_of_unreached(machine));
        }
        if machine.has_unread_code() {
            goals
                .notes
                .push("Some scripts are not evaluated, so a test may not run as it is written.".to_owned());
        }
        tracing::debug!(model = machine.model().name(), criteria = ?goals.criteria, goals = goals.list.len(), "listed goals");
        Ok(goals)
    }

    fn add_criterion(&mut self, criterion: Criterion, context: &Context<'_>) -> Result<(), Error> {
        if !self.criteria.contains(&criterion) {
            self.criteria.push(criterion);
            criterion.list(self, context)?;
            self.attribute_to(criterion.name());
        }
        Ok(())
    }

    fn default_criterion(&mut self, context: &Context<'_>) -> Criterion {
        let (machine, limit) = (context.machine, context.selection.limit);
        if !machine.is_activity() {
            let has_pairs = !machine.model().directives.related.is_empty();
            return if has_pairs { Criterion::Eventflow } else { Criterion::Transitions };
        }
        if basic_paths::all_within(machine, limit).is_some() {
            return Criterion::BasicPaths;
        }
        self.notes.push(format!("There are more than {limit} basic paths, so the criterion is transitions."));
        Criterion::Transitions
    }
}
