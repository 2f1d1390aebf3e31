//! Where a model is, and what one step did.

use std::sync::Arc;

use smallvec::SmallVec;
use smol_str::SmolStr;

use super::program::{BoundaryId, ConditionId, EffectId, PrerequisiteId, TimerId};
use crate::internal::expr::{Expr, Value, VarId};
use crate::internal::model::{EdgeId, NodeId};

/// What starts a step.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trigger {
    /// The test begins at this node. It is the first move of every walk, and costs nothing.
    Start(NodeId),
    /// An event that is sent, or the label of a timer that is waited for.
    Event(SmolStr),
    /// An edge of an activity, or an arrow with no event.
    Arrow(EdgeId),
    /// So many milliseconds pass, whatever timers are running.
    Wait(u64),
}

/// One thing that happened in a step.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mark {
    Left(NodeId),
    /// Left a fork by one branch while others have yet to run.
    Branched(NodeId),
    Took(EdgeId),
    Entered(NodeId),
    /// An arrow had the event, and its guard did not hold.
    Declined(EdgeId),
    /// A split that can start several branches did not start this one.
    Skipped(EdgeId),
    /// The event that this arrow deferred fires now.
    Released(EdgeId),
    /// A timer is due, whether or not an arrow then fires.
    Expired(TimerId),
    /// The event fired nothing while this leaf state was active.
    Ignored(NodeId),
    Ran(EffectId),
    /// A guard was evaluated with a value at the edge of one of its comparisons.
    AtBoundary(BoundaryId),
    /// A guard was evaluated while one of its conditions decided it alone.
    Decides(ConditionId),
    /// Ends a microstep: the arrows after it fire later within the same step.
    Then,
}

/// What a step asks of the inputs, in order.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Demand {
    Read(VarId),
    Holds(Expr),
    /// Avoids a failing effect, such as a division by zero. It is dropped if it contradicts what must hold.
    Prefers(Expr),
    /// From here on the tester chooses the input anew.
    Renewed(VarId),
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) trigger: Trigger,
    pub(crate) marks: SmallVec<[Mark; 3]>,
    pub(crate) demands: Vec<Demand>,
    /// The milliseconds that pass, if the step is a wait.
    pub(crate) waited: Option<u64>,
}

impl Step {
    pub(crate) fn new(trigger: Trigger) -> Self {
        Self { trigger, marks: SmallVec::new(), demands: Vec::new(), waited: None }
    }

    pub(crate) fn edges(&self) -> impl Iterator<Item = EdgeId> + Clone {
        self.marks.iter().filter_map(|mark| if let Mark::Took(edge) = mark { Some(*edge) } else { None })
    }

    pub(crate) fn entered(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
        self.marks.iter().filter_map(|mark| if let Mark::Entered(node) = mark { Some(*node) } else { None })
    }

    pub(crate) fn skipped(&self) -> impl Iterator<Item = EdgeId> {
        self.marks.iter().filter_map(|mark| if let Mark::Skipped(edge) = mark { Some(*edge) } else { None })
    }

    /// If the step fires nothing, the arrows whose guards refused it.
    pub(crate) fn refused(&self) -> impl Iterator<Item = EdgeId> {
        let marks = if self.edges().next().is_none() { &self.marks[..] } else { &[] };
        marks.iter().filter_map(|mark| if let Mark::Declined(edge) = mark { Some(*edge) } else { None })
    }

    pub(crate) fn effects(&self) -> impl Iterator<Item = EffectId> {
        self.marks.iter().filter_map(|mark| if let Mark::Ran(effect) = mark { Some(*effect) } else { None })
    }

    /// The marks of each microstep, which is a set of arrows that fire at once.
    pub(crate) fn microsteps(&self) -> impl Iterator<Item = &[Mark]> {
        self.marks.split(|&mark| mark == Mark::Then)
    }

    /// Whether both take the same arrows to the same nodes.
    pub(crate) fn takes_same_arrows(&self, other: &Self) -> bool {
        self.trigger == other.trigger
            && self.edges().eq(other.edges())
            && self.entered().eq(other.entered())
            && self.skipped().eq(other.skipped())
    }
}

/// A line of control in an activity, or an active state.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Token {
    At(NodeId),
    /// A branch of a fork that has not started.
    Branch(EdgeId),
    /// Has come along this arrow to a join.
    Waiting(EdgeId),
}

impl Token {
    pub(crate) fn node(self) -> Option<NodeId> {
        if let Self::At(node) = self { Some(node) } else { None }
    }
}

/// A timer that has been started, and the milliseconds until it is due.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Running {
    pub(crate) left: u64,
    pub(crate) timer: TimerId,
}

/// What a model remembers besides where it is. Most models need none of it.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Memory {
    /// By [`VarId`]. Inputs have a place here that stays unset.
    pub(crate) values: Vec<Value>,
    /// What earlier steps of an activity assumed of inputs that will be read again. Sorted.
    pub(crate) assumed: Vec<Expr>,
    /// The events that `@requires` names and that have happened. Sorted.
    pub(crate) happened: Vec<PrerequisiteId>,
    /// A history node, and a state that it would return to. Sorted.
    pub(crate) history: Vec<(NodeId, NodeId)>,
    /// The events that are kept for later, the oldest first, each as the arrow that deferred it.
    pub(crate) deferred: Vec<EdgeId>,
    /// In the order in which they fire.
    pub(crate) timers: Vec<Running>,
    /// Regions that the partial-order reduction has frozen. Sorted.
    pub(crate) frozen: Vec<NodeId>,
    /// The first region of each cluster that the reduction has chosen to move last. Sorted.
    pub(crate) moves_last: Vec<NodeId>,
    /// How many branches have ended by themselves, so that their join need not wait for them.
    pub(crate) ended_branches: u8,
    /// A branch of a fork has reached a stop, so the activity ends once the others have run.
    pub(crate) stopped: bool,
    /// The arrows to events of a process that cannot occur, or not again. Sorted.
    pub(crate) disarmed: Vec<EdgeId>,
}

/// The state of a running model: all that decides what it can do next.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Configuration {
    /// An activity's tokens in the order in which they run, or a chart's active states in document order and
    /// then its waiting arrows.
    pub(crate) tokens: SmallVec<[Token; 2]>,
    /// `None` stands for an empty memory, which keeps large plain models small.
    memory: Option<Arc<Memory>>,
}

static NOTHING: std::sync::LazyLock<Memory> = std::sync::LazyLock::new(Memory::default);

impl Configuration {
    pub(crate) fn memory(&self) -> &Memory {
        self.memory.as_deref().unwrap_or(&NOTHING)
    }

    /// The same memory, with `node` alone active.
    pub(super) fn only_at(&self, node: NodeId) -> Self {
        Self { tokens: SmallVec::from_buf_and_len([Token::At(node); 2], 1), memory: self.memory.clone() }
    }

    pub(crate) fn has_memory(&self) -> bool {
        self.memory.is_some()
    }

    pub(crate) fn remember(&mut self, change: impl FnOnce(&mut Memory)) {
        let memory = Arc::make_mut(self.memory.get_or_insert_default());
        change(memory);
        if *memory == *NOTHING {
            self.memory = None;
        }
    }

    pub(crate) fn nodes(&self) -> impl DoubleEndedIterator<Item = NodeId> + Clone {
        self.tokens.iter().filter_map(|token| token.node())
    }

    pub(crate) fn differs_only_in_values(&self, other: &Self) -> bool {
        let rest = |config: &Self| Memory { values: Vec::new(), ..config.memory().clone() };
        self.tokens == other.tokens && self != other && rest(self) == rest(other)
    }

    pub(crate) fn is_at(&self, node: NodeId) -> bool {
        self.tokens.contains(&Token::At(node))
    }
}

/// A step, and where it leads.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Move {
    pub(crate) step: Step,
    pub(crate) after: Configuration,
}

impl Move {
    /// The arrows that fire, in order.
    pub fn edges(&self) -> impl Iterator<Item = EdgeId> {
        self.step.edges()
    }

    /// The nodes that are entered, in order, each composite before its inside.
    pub fn entered(&self) -> impl Iterator<Item = NodeId> {
        self.step.entered()
    }

    /// The move with only some of its marks.
    pub(crate) fn with_only(&self, marks: &[Mark]) -> Self {
        let mut part = self.clone();
        part.step.marks = marks.into();
        part
    }
}

/// Adds an item to a sorted set, and tells whether it is new.
pub(crate) fn insert_sorted<T: Ord>(set: &mut Vec<T>, item: T) -> bool {
    set.binary_search(&item).map_err(|at| set.insert(at, item)).is_err()
}
