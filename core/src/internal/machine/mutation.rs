//! Mutations: single faults that are laid over the machine while it takes a step.
//!
//! The code of a step asks [`Overlay::at`] wherever a mutation could apply. A step that never asks at the [`Spot`] of
//! a mutation therefore goes the same way with it as without.

use std::cell::RefCell;

use smol_str::SmolStr;

use super::execution::{Execution, Outcome};
use super::program::{EffectId, Guard, TimerId};
use super::step::Move;
use super::{Machine, Observed, Signal};
use crate::internal::expr::Value;
use crate::internal::model::{EdgeId, Element, NodeId};

/// One assignment: its effect, and its position among those of the effect.
pub(crate) type Statement = (EffectId, usize);

#[derive(Clone, Debug)]
pub(crate) enum Mutation {
    WrongTarget {
        edge: EdgeId,
        to: NodeId,
    },
    MissingArrow(EdgeId),
    /// An arrow out of a composite state is missing in one of its leaf states.
    MissingArrowIn(EdgeId, NodeId),
    /// An event that a leaf state should ignore fires a copy of the arrow `like`.
    ExtraArrow {
        state: NodeId,
        event: SmolStr,
        like: EdgeId,
        keeps_guard: bool,
        /// The last branch that it takes, if it leads to a choice that no test could steer there.
        branch: Option<EdgeId>,
    },
    MissingOutput(EffectId),
    /// One of the `@expect` and `@post` texts of an element, by its position among them, does not hold.
    FailedCheck(Element, usize),
    MissingAssignment(Statement),
    /// An assignment of an entry or exit action is skipped only when this arrow fires.
    MissingAssignmentBy(Statement, EdgeId),
    ExtraAssignment {
        edge: EdgeId,
        statement: Statement,
    },
    AssignsWhenIgnored {
        state: NodeId,
        event: SmolStr,
        statement: Statement,
    },
    /// Replaces the guards of some of the arrows out of `source`.
    WrongGuards {
        source: NodeId,
        guards: Vec<(EdgeId, Guard)>,
    },
    WrongDelay {
        timer: TimerId,
        delay: u64,
    },
    Timer {
        timer: TimerId,
        fault: TimerFault,
        needs_elapsed_time: bool,
    },
    /// A history node starts its state afresh.
    Forgets(NodeId),
    /// A deep history node acts as a shallow one.
    Shallow(NodeId),
    /// A composite state that should start afresh returns to its last substate.
    Resumes(NodeId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum TimerFault {
    /// It runs on, although this arrow should cancel or restart it.
    SurvivesArrow(EdgeId),
    /// It runs on, although a `<cancel>` names it.
    SurvivesCancel,
    /// When its state is left and entered again, it is still due at the old time.
    SurvivesReturn,
    RestartedBy(SmolStr),
}

/// A place in the model at which mutations apply.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Spot {
    Arrow(EdgeId),
    /// The guards of the arrows out of a node.
    Guards(NodeId),
    Ignored(NodeId, SmolStr),
    Effect(EffectId),
    Checks(Element),
    Timer(TimerId),
    /// What a composite state remembers, or a history node in it.
    History(NodeId),
    /// A condition on a variable. No mutation is here, but a wrong value can show only after it.
    Variables,
}

impl Mutation {
    /// Whether it changes nothing but the value of a variable.
    pub(crate) fn is_of_assignment(&self) -> bool {
        matches!(
            self,
            Self::MissingAssignment(_)
                | Self::MissingAssignmentBy(..)
                | Self::ExtraAssignment { .. }
                | Self::AssignsWhenIgnored { .. }
        )
    }

    pub(crate) fn spot(&self, machine: &Machine) -> Spot {
        match self {
            Self::WrongTarget { edge, .. }
            | Self::MissingArrow(edge)
            | Self::MissingArrowIn(edge, _)
            | Self::ExtraAssignment { edge, .. } => Spot::Arrow(*edge),
            Self::ExtraArrow { state, event, .. } | Self::AssignsWhenIgnored { state, event, .. } => {
                Spot::Ignored(*state, event.clone())
            }
            Self::MissingOutput(effect)
            | Self::MissingAssignment((effect, _))
            | Self::MissingAssignmentBy((effect, _), _) => Spot::Effect(*effect),
            Self::FailedCheck(element, _) => Spot::Checks(*element),
            Self::WrongGuards { source, .. } => Spot::Guards(*source),
            Self::WrongDelay { timer, .. } | Self::Timer { timer, .. } => Spot::Timer(*timer),
            Self::Forgets(history) | Self::Shallow(history) => {
                Spot::History(machine.model().node(*history).parent.unwrap_or(*history))
            }
            Self::Resumes(composite) => Spot::History(*composite),
        }
    }
}

/// The mutation with which steps are taken, and a log of the spots that they pass. Usually there is neither.
#[derive(Clone, Copy, Default)]
pub(crate) struct Overlay<'a> {
    pub(crate) mutation: Option<&'a Mutation>,
    pub(crate) log: Option<&'a RefCell<Vec<Spot>>>,
}

impl<'a> Overlay<'a> {
    /// The mutation, whatever its own spot is.
    pub(super) fn at(self, spot: impl FnOnce() -> Spot) -> Option<&'a Mutation> {
        if let Some(log) = self.log {
            log.borrow_mut().push(spot());
        }
        self.mutation
    }

    pub(super) fn is_empty(self) -> bool {
        self.mutation.is_none() && self.log.is_none()
    }

    /// The guard of an arrow, or what the mutation has in its place.
    pub(crate) fn guard(self, machine: &'a Machine, edge: EdgeId) -> Option<&'a Guard> {
        if let Some(Mutation::WrongGuards { guards, .. }) =
            self.at(|| Spot::Guards(machine.model().edge(edge).from))
            && let Some((_, guard)) = guards.iter().find(|(mutated, _)| *mutated == edge)
        {
            return Some(guard);
        }
        machine.guard(edge)
    }

    /// Where an arrow leads.
    pub(super) fn target(self, machine: &Machine, edge: EdgeId) -> NodeId {
        match self.at(|| Spot::Arrow(edge)) {
            Some(&Mutation::WrongTarget { edge: mutated, to }) if mutated == edge => to,
            _ => machine.model().edge(edge).to,
        }
    }
}

impl<'a> Execution<'a, '_> {
    pub(super) fn guard(&self, edge: EdgeId) -> Option<&'a Guard> {
        self.attempt.overlay.guard(self.machine, edge)
    }

    /// Whether the mutation removes an arrow here.
    pub(super) fn lacks(&self, edge: EdgeId) -> bool {
        match self.attempt.overlay.at(|| Spot::Arrow(edge)) {
            Some(&Mutation::MissingArrow(missing)) => missing == edge,
            Some(&Mutation::MissingArrowIn(missing, leaf)) => missing == edge && self.config.is_at(leaf),
            _ => false,
        }
    }

    /// The assignment that the mutation skips, if it is one of `effect`.
    pub(super) fn skipped(&self, effect: EffectId) -> Option<Statement> {
        match *self.attempt.overlay.at(|| Spot::Effect(effect))? {
            Mutation::MissingAssignment(statement) => Some(statement),
            Mutation::MissingAssignmentBy(statement, _) if self.fires_mutated_arrow => Some(statement),
            _ => None,
        }
    }

    pub(super) fn run_statement(&mut self, (effect, at): Statement) -> Outcome {
        let effect = self.machine.effect(effect);
        self.assign(&effect.assignments[at], effect.span)
    }
}

/// The observed parts of a step, to compare a mutant with the model.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Shown<'a> {
    pub(crate) state: Vec<NodeId>,
    pub(crate) variables: Vec<Value>,
    pub(crate) signals: Vec<Signal<'a>>,
}

impl Machine {
    pub(crate) fn shown(&self, taken: &Move, observed: Observed, overlay: Overlay<'_>) -> Shown<'_> {
        let mut shown = Shown::default();
        // The action that an activity comes to is the next row of the test, so it is always seen.
        if observed.state || self.is_activity() {
            shown.state = self.active_in(&taken.after).into_vec();
        }
        if observed.variables {
            shown.variables.clone_from(&taken.after.memory().values);
        }
        if observed.outputs {
            shown.signals = self.signals(&taken.step, overlay);
        }
        shown
    }
}
