//! State-space exploration: the graph of all reachable configurations and the steps between them.

use std::collections::VecDeque;
use std::hash::{BuildHasher, Hash};
use std::ops::Range;

use indexmap::IndexSet;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::Machine;
use super::abstraction::{Abstraction, Clock};
use super::clock_limit::ClockLimit;
use super::execution::{Attempt, Cutoff, Report};
use super::partial_order::Reduction;
use super::step::{Configuration, Move, Step};
use crate::internal::expr::VarId;
use crate::internal::ids::id_type;
use crate::internal::work::{Cancelled, Work};

id_type! {
    /// A state of a [`StateSpace`]: a configuration, with what the monitor remembers there.
    StateId
}

id_type! {
    /// An arc of a [`StateSpace`].
    ArcId
}

id_type! {
    /// A goal, in the list that a [`Monitor`] follows.
    GoalId
}

/// A monitor runs in product with the model, and tells which goals each step meets.
pub(crate) trait Monitor {
    /// What it must remember of the walk so far.
    type State: Clone + Default + Eq + Hash;

    fn follow(&self, machine: &Machine, monitored: &mut Self::State, next: &Move, met: &mut Vec<GoalId>);

    /// Drops what it remembers of states that the reduction has removed from `config`.
    fn forget(&self, _recall: &mut Self::State, _config: &Configuration) {}

    /// Splits a monitor state into features. The search prefers states that have a new one.
    fn parts(_recall: &Self::State, _each: impl FnMut(u64)) {}
}

/// The monitor that has no goals.
impl Monitor for () {
    type State = ();

    fn follow(&self, _: &Machine, (): &mut (), _: &Move, _: &mut Vec<GoalId>) {}
}

#[derive(Debug)]
pub(crate) struct Arc {
    pub(crate) from: StateId,
    pub(crate) to: StateId,
    /// `None` for an arc on which the partial-order reduction freezes regions or picks their order. It costs no step.
    pub(crate) step: Option<Step>,
    goals: Range<u32>,
}

impl Arc {
    pub(crate) fn is_step(&self) -> bool {
        self.from != ROOT && self.step.is_some()
    }
}

/// The state before any start.
pub(crate) const ROOT: StateId = StateId(0);

pub(crate) struct Search<'a> {
    pub(crate) abstraction: &'a Abstraction,
    pub(crate) reduction: &'a Reduction,
    pub(crate) max_states: usize,
    pub(crate) work: &'a Work,
}

#[derive(Debug)]
pub(crate) struct StateSpace<R> {
    states: IndexSet<(Configuration, R), FxBuildHasher>,
    pub(crate) arcs: Vec<Arc>,
    goals: Vec<GoalId>,
    /// For each state the arcs that leave it, unless the search ended before it came to that state.
    leaving: Vec<Option<Range<u32>>>,
    clock_limit: ClockLimit,
    pub(crate) report: Report,
}

impl<R: Clone + Default + Eq + Hash> StateSpace<R> {
    pub(crate) fn explore<O: Monitor<State = R>>(
        machine: &Machine,
        monitor: &O,
        search: &Search<'_>,
    ) -> Result<Self, Cancelled> {
        Self::explore_from(None, machine, monitor, search)
    }

    /// With a configuration, that is the root, in place of the state before any start.
    pub(crate) fn explore_from<O: Monitor<State = R>>(
        root: Option<&Configuration>,
        machine: &Machine,
        monitor: &O,
        search: &Search<'_>,
    ) -> Result<Self, Cancelled> {
        // A search from the start is likely to take every arrow.
        let expected = if root.is_none() { machine.model().edge_count() + 1 } else { 0 };
        let mut states =
            IndexSet::with_capacity_and_hasher(expected.min(machine.model().node_count() + 1), FxBuildHasher);
        states.insert((root.cloned().unwrap_or_default(), R::default()));
        let mut space = Self {
            states,
            arcs: Vec::with_capacity(expected),
            goals: Vec::new(),
            leaving: vec![None],
            clock_limit: ClockLimit::default(),
            report: Report::default(),
        };
        space.report.cutoff = (machine.has_unread_code() && !search.abstraction.sees_control_only)
            .then_some(Cutoff::UnreadCode);
        let mut frontier = Frontier::new(machine);
        let mut next = Some(ROOT);
        while let Some(state) = next {
            if space.states.len() > search.max_states || space.arcs.len() / 8 > search.max_states {
                space.report.cutoff = Some(Cutoff::TooManyStates(frontier.growing_variable()));
                break;
            }
            search.work.advance(1)?;
            let known = space.states.len();
            space.expand(state, state != ROOT || root.is_some(), machine, monitor, search);
            for (new, (config, monitored)) in (known..).map(StateId::new).zip(&space.states[known..]) {
                frontier.push::<O>(new, config, monitored);
            }
            next = frontier.pop();
        }
        if space.report.overlaps_timers {
            space.report.cutoff.get_or_insert(Cutoff::Overlap);
        }
        tracing::debug!(states = space.states.len(), arcs = space.arcs.len(), cutoff = ?space.report.cutoff, "explored");
        Ok(space)
    }

    fn expand<O: Monitor<State = R>>(
        &mut self,
        from: StateId,
        has_started: bool,
        machine: &Machine,
        monitor: &O,
        search: &Search<'_>,
    ) {
        let (config, monitored) = self.states[from.index()].clone();
        let mut attempt = Attempt::new(search.abstraction, &mut self.report);
        attempt.reduction = Some(search.reduction);
        let clock = search.abstraction.clock;
        attempt.tries_long_waits = clock == Clock::Moments && self.clock_limit.is_early(from);
        let moves = machine.moves(has_started.then_some(&config), &mut attempt);
        let first = self.arcs.len() as u32;
        let mut met = Vec::new();
        for next in moves {
            let mut monitored = monitored.clone();
            monitor.follow(machine, &mut monitored, &next, &mut met);
            let to = (next.after, monitored);
            let is_timed = !to.0.memory().timers.is_empty() && !self.states.contains(&to);
            let new = (StateId::new(self.states.len()), &to);
            if is_timed && !self.clock_limit.admits(new, &next.step, &met, clock) {
                self.report.cutoff.get_or_insert(Cutoff::Clock);
                met.clear();
            } else {
                self.add_arc(from, Some(next.step), to, &mut met);
            }
        }
        for reordered in search.reduction.reorderings(machine, &config) {
            let mut monitored = monitored.clone();
            monitor.forget(&mut monitored, &reordered);
            self.add_arc(from, None, (reordered, monitored), &mut met);
        }
        self.leaving.resize(self.states.len(), None);
        self.leaving[from] = Some(first..self.arcs.len() as u32);
    }

    fn add_arc(&mut self, from: StateId, step: Option<Step>, to: (Configuration, R), met: &mut Vec<GoalId>) {
        met.sort_unstable();
        met.dedup();
        let first = self.goals.len() as u32;
        self.goals.append(met);
        let to = StateId::new(self.states.insert_full(to).0);
        self.arcs.push(Arc { from, to, step, goals: first..self.goals.len() as u32 });
    }
}

impl<R> StateSpace<R> {
    pub(crate) fn state_count(&self) -> usize {
        self.states.len()
    }

    pub(crate) fn config(&self, state: StateId) -> &Configuration {
        &self.states[state.index()].0
    }

    /// Every state but the root.
    pub(crate) fn states(&self) -> impl Iterator<Item = (StateId, &Configuration, &R)> {
        StateId::enumerate(&self.states).skip(1).map(|(id, (config, monitored))| (id, config, monitored))
    }

    pub(crate) fn is_expanded(&self, state: StateId) -> bool {
        self.leaving[state].is_some()
    }

    /// The ids of the arcs that leave a state.
    pub(crate) fn leaving(&self, state: StateId) -> impl ExactSizeIterator<Item = ArcId> + use<R> {
        self.leaving[state].clone().unwrap_or_default().map(ArcId)
    }

    pub(crate) fn arc(&self, id: ArcId) -> &Arc {
        &self.arcs[id]
    }

    pub(crate) fn goals_of(&self, arc: &Arc) -> &[GoalId] {
        &self.goals[arc.goals.start as usize..arc.goals.end as usize]
    }

    /// For each of `count` goals, whether some step meets it.
    pub(crate) fn met(&self, count: usize) -> Vec<bool> {
        let mut met = vec![false; count];
        self.goals.iter().for_each(|&goal| met[goal] = true);
        met
    }

    /// Whether each of `arcs` starts where the one before it ends, and the first at the root.
    pub(crate) fn is_walk(&self, arcs: &[ArcId]) -> bool {
        let mut at = ROOT;
        arcs.iter().map(|&arc| self.arc(arc)).all(|arc| std::mem::replace(&mut at, arc.to) == arc.from)
    }

    pub(crate) fn steps_along(&self, arcs: &[ArcId]) -> Vec<&Step> {
        arcs.iter().filter_map(|&arc| self.arc(arc).step.as_ref()).collect()
    }
}

/// The states still to expand. Every second pick is a state with a new feature, such as a counter's next value (novelty
/// search). That finds deep goals even when there are too many states to visit.
pub(crate) struct Frontier {
    novel: VecDeque<StateId>,
    others: VecDeque<StateId>,
    seen: FxHashSet<u64>,
    /// By [`VarId`], how many values were seen.
    values_seen: Vec<usize>,
    is_novel_turn: bool,
}

impl Frontier {
    pub(crate) fn new(machine: &Machine) -> Self {
        let values_seen = vec![0; machine.program.scope.variables().len()];
        Self {
            novel: VecDeque::new(),
            others: VecDeque::new(),
            seen: FxHashSet::default(),
            values_seen,
            is_novel_turn: false,
        }
    }

    pub(crate) fn push<O: Monitor>(&mut self, state: StateId, config: &Configuration, monitored: &O::State) {
        let known = self.seen.len();
        self.seen.extend(config.tokens.iter().map(|token| FxBuildHasher.hash_one((0, token))));
        for (variable, value) in config.memory().values.iter().enumerate() {
            self.values_seen[variable] +=
                usize::from(self.seen.insert(FxBuildHasher.hash_one((1, variable, value))));
            self.seen.insert(FxBuildHasher.hash_one((2, variable, value, config.tokens.last())));
        }
        O::parts(monitored, |part| {
            _ = self.seen.insert(FxBuildHasher.hash_one((3, part, config.tokens.last())))
        });
        if self.seen.len() > known { &mut self.novel } else { &mut self.others }.push_back(state);
    }

    pub(crate) fn pop(&mut self) -> Option<StateId> {
        self.is_novel_turn = !self.is_novel_turn;
        let queues = [&mut self.novel, &mut self.others];
        let [first, second] = if self.is_novel_turn {
            queues
        } else {
            let [novel, others] = queues;
            [others, novel]
        };
        first.pop_front().or_else(|| second.pop_front())
    }

    /// The variable that is plainly why there are so many states, if one is.
    pub(crate) fn growing_variable(&self) -> Option<VarId> {
        let most = VarId::enumerate(&self.values_seen).max_by_key(|&(_, count)| count);
        most.filter(|&(_, &count)| count > 50).map(|(variable, _)| variable)
    }
}
