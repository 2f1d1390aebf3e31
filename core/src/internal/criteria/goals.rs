//! Goals, and telling which of them a walk meets.

use fixedbitset::FixedBitSet;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;
use smol_str::SmolStr;

use super::Criterion;
use super::all_uses::{Definitions, Uses};
use super::complete::Complete;
use super::eventflow::Flows;
use super::fork_orders::{Done, ForkOrders};
use super::mutants::Mutant;
use super::namesakes;
use super::trie::{PathPrefix, PathTrie};
use crate::internal::machine::{
    Arc, BoundaryId, ConditionId, Configuration, GoalId, Link, Machine, Mark, Monitor, Move, Observed,
    StateSpace, Step, Trigger, Walk,
};
use crate::internal::model::{EdgeId, Element, NodeId};
use crate::internal::source::Span;

/// What a goal is about.
#[derive(Clone, Debug)]
pub(crate) enum Subject {
    Element(Element),
    /// Any one of these.
    AnyOf(Vec<Element>),
    /// Links in a row, from the start of a test if a start is given. `position` is its end in the trie.
    Path {
        start: Option<NodeId>,
        links: Vec<Link>,
        position: PathPrefix,
    },
    Boundary(BoundaryId),
    Condition(ConditionId),
    /// A mutant to tell from the model: its kind of fault, and what it gets wrong.
    Mutant {
        fault: &'static str,
        element: Element,
        span: Span,
    },
    /// Two actions on parallel branches, in this order.
    Order(NodeId, NodeId),
    /// An event that fires nothing in a leaf state.
    Ignored(NodeId, SmolStr),
    Use {
        defined: Option<Element>,
        used: Element,
        variable: crate::internal::expr::VarId,
    },
    Flow {
        events: Vec<String>,
        edges: Vec<EdgeId>,
    },
}

/// What is known of a goal without the planner's search.
#[derive(Clone, Debug)]
pub(crate) enum Evidence {
    /// The steps of the goal's own test.
    Test(Vec<Step>),
    /// No test meets the goal by itself, but all together may prove it.
    WholeSuite,
    Infeasible(String),
    Unknown(String),
}

#[derive(Clone, Debug)]
pub(crate) struct Goal {
    /// `None` stands for the name of its arrow. Other goals may have the same name, until [`Goals::names`].
    pub(super) name: Option<String>,
    pub(crate) criterion: &'static str,
    pub(crate) subject: Subject,
    pub(crate) evidence: Option<Box<Evidence>>,
}

#[derive(Debug, Default)]
pub(crate) struct Goals {
    pub(crate) criteria: Vec<Criterion>,
    pub(crate) list: Vec<Goal>,
    /// What the user should know of how the list came about, such as that it was cut.
    pub(crate) notes: Vec<String>,
    pub(crate) mutants: Vec<Mutant>,
    /// What tells a mutant from the model.
    pub(crate) observed: Observed,
    pub(crate) paths: PathTrie,
    pub(super) uses: Uses,
    pub(super) flows: Flows,
    pub(crate) fork_orders: ForkOrders,
    pub(crate) complete: Option<Complete>,
    /// The goals that taking each arrow meets, and those of the rarer marks.
    by_edge: Vec<SmallVec<[GoalId; 2]>>,
    by_mark: FxHashMap<Mark, SmallVec<[GoalId; 2]>>,
    pub(super) ignored: FxHashMap<(NodeId, Trigger), GoalId>,
}

/// The monitor's state: what must be remembered of a walk to tell which goals its next step meets.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct MonitorState {
    /// Positions in the trie of paths. Sorted.
    pub(crate) paths: SmallVec<[PathPrefix; 2]>,
    definitions: Definitions,
    done: Done,
}

impl Goals {
    pub(super) fn add(&mut self, name: String, subject: Subject) -> GoalId {
        self.push(Some(name), subject)
    }

    /// A goal for each of `edges`, which taking it meets.
    pub(super) fn add_edges(&mut self, edges: &[EdgeId]) {
        self.list.reserve(edges.len());
        for &edge in edges {
            let goal = self.push(None, Subject::Element(Element::Edge(edge)));
            self.meet_by(Mark::Took(edge), goal);
        }
    }

    fn push(&mut self, name: Option<String>, subject: Subject) -> GoalId {
        self.list.push(Goal { name, criterion: "", subject, evidence: None });
        GoalId::new(self.list.len() - 1)
    }

    /// A goal that any step with one of `marks` meets.
    pub(super) fn add_marked(
        &mut self,
        name: String,
        subject: Subject,
        marks: impl IntoIterator<Item = Mark>,
    ) {
        let goal = self.add(name, subject);
        marks.into_iter().for_each(|mark| self.meet_by(mark, goal));
    }

    fn meet_by(&mut self, mark: Mark, goal: GoalId) {
        if let Mark::Took(edge) = mark {
            self.by_edge.resize_with(self.by_edge.len().max(edge.index() + 1), SmallVec::new);
            self.by_edge[edge.index()].push(goal);
        } else {
            self.by_mark.entry(mark).or_default().push(goal);
        }
    }

    pub(super) fn add_path(&mut self, name: String, start: Option<NodeId>, links: Vec<Link>) -> GoalId {
        let position = self.paths.insert(start, &links, GoalId::new(self.list.len()));
        self.add(name, Subject::Path { start, links, position })
    }

    pub(super) fn attribute_to(&mut self, criterion: &'static str) {
        let new = self.list.iter_mut().rev().take_while(|goal| goal.criterion.is_empty());
        new.for_each(|goal| goal.criterion = criterion);
    }

    /// The name of each goal. No two are the same.
    pub(crate) fn names(&self, machine: &Machine) -> Vec<String> {
        let name = |goal: &Goal| match goal.subject {
            Subject::Element(Element::Edge(edge)) if goal.name.is_none() => machine.edge_name(edge),
            _ => goal.name.clone().unwrap_or_default(),
        };
        let mut names: Vec<String> = self.list.iter().map(name).collect();
        namesakes::distinguish(&self.list, &mut names, machine);
        names
    }

    /// Whether each goal is met by one step alone, whatever other regions do.
    pub(crate) fn are_local(&self) -> bool {
        self.paths.is_empty() && self.uses.is_empty() && self.fork_orders.is_empty()
    }

    pub(crate) fn needs_ignored_events(&self) -> bool {
        !self.ignored.is_empty()
    }

    /// The goals that are left to the search of the state space.
    pub(crate) fn searched(&self) -> impl Iterator<Item = GoalId> {
        let is_searched =
            |goal: &Goal| goal.evidence.is_none() && !matches!(goal.subject, Subject::Mutant { .. });
        GoalId::enumerate(&self.list).filter(move |(_, goal)| is_searched(goal)).map(|(id, _)| id)
    }

    /// The goals that `step` meets whatever came before it.
    pub(crate) fn met_locally<'a>(&'a self, step: &'a Step) -> impl Iterator<Item = GoalId> {
        let by_edge = step.edges().filter_map(|edge| self.by_edge.get(edge.index()));
        let ignored = step.marks.iter().filter_map(|mark| match *mark {
            Mark::Ignored(leaf) => self.ignored.get(&(leaf, step.trigger.clone())),
            _ => None,
        });
        by_edge
            .chain(step.marks.iter().filter_map(|mark| self.by_mark.get(mark)))
            .flatten()
            .chain(ignored)
            .copied()
    }

    /// The goals that an arc meets. Unless the goals are local, `space` must have been explored with them.
    pub(crate) fn met_on<'a>(
        &'a self,
        space: &'a StateSpace<MonitorState>,
        arc: &'a Arc,
    ) -> impl Iterator<Item = GoalId> {
        arc.step.iter().flat_map(|step| self.met_locally(step)).chain(space.goals_of(arc).iter().copied())
    }

    /// For each goal, whether some arc of `space` meets it.
    pub(crate) fn met_in(&self, space: &StateSpace<MonitorState>) -> Vec<bool> {
        let mut met = vec![false; self.list.len()];
        space.arcs.iter().flat_map(|arc| self.met_on(space, arc)).for_each(|goal| met[goal] = true);
        met
    }

    /// Each goal that a walk meets, with the position of the move that first does so, in that order.
    pub(crate) fn met_by(&self, machine: &Machine, walk: &Walk) -> Vec<(GoalId, u32)> {
        let (mut monitored, mut flows) = Default::default();
        let (mut met, mut found) = (Vec::new(), Vec::new());
        let mut seen = FixedBitSet::with_capacity(self.list.len());
        let mut is_new = |goal: GoalId| !seen.put(goal.index());
        for (position, next) in (0..).zip(walk.moves()) {
            self.met_locally(&next.step).for_each(|goal| met.push(goal));
            self.follow(machine, &mut monitored, next, &mut met);
            self.flows.follow(machine, &mut flows, &next.step, &mut met);
            found.extend(met.drain(..).filter(|&goal| is_new(goal)).map(|goal| (goal, position)));
        }
        if let Some(complete) = &self.complete {
            found.extend(complete.taken_by(walk).filter(|&(goal, _)| is_new(goal)));
            found.sort_by_key(|&(_, position)| position);
        }
        found
    }
}

/// Follows the goals that depend on earlier steps. Flows are left out, because each comes with its own test.
impl Monitor for Goals {
    type State = MonitorState;

    fn follow(&self, machine: &Machine, monitored: &mut MonitorState, next: &Move, met: &mut Vec<GoalId>) {
        self.paths.follow(machine, &mut monitored.paths, next, met);
        self.uses.follow(machine, &mut monitored.definitions, next, met);
        self.fork_orders.follow(machine, &mut monitored.done, next, met);
    }

    fn forget(&self, monitored: &mut MonitorState, config: &Configuration) {
        monitored.paths.retain(|position| config.is_at(self.paths.place(*position)));
    }

    fn parts(monitored: &MonitorState, mut each: impl FnMut(u64)) {
        monitored.paths.iter().for_each(|&position| each(position.0.into()));
        for &(variable, effect) in &monitored.definitions {
            each(u64::from(variable.0 + 1) << 32 | u64::from(effect.0));
        }
    }
}

impl Subject {
    /// The nodes and arrows to show for the goal, in the order in which a test meets them.
    pub(crate) fn elements(&self, machine: &Machine) -> Vec<Element> {
        match self {
            Self::Element(element) | Self::Mutant { element, .. } => vec![*element],
            Self::AnyOf(elements) => elements.clone(),
            Self::Path { start: Some(start), links, .. } if links.is_empty() => vec![Element::Node(*start)],
            Self::Path { links, .. } => links.iter().map(|link| Element::Edge(link.edge)).collect(),
            Self::Boundary(id) => vec![Element::Edge(machine.boundary(*id).edge)],
            Self::Condition(id) => vec![Element::Edge(machine.condition_value(*id).edge)],
            Self::Order(first, second) => vec![Element::Node(*first), Element::Node(*second)],
            Self::Ignored(state, _) => vec![Element::Node(*state)],
            Self::Use { defined, used, .. } => defined.iter().chain([used]).copied().collect(),
            Self::Flow { edges, .. } => edges.iter().map(|&edge| Element::Edge(edge)).collect(),
        }
    }
}
