//! A model's guards, effects and events, parsed and tied to its nodes and arrows.

mod compile;
mod guards;
mod invariants;
mod mcdc;
mod timers;
mod typos;
mod yes_no;

pub(crate) use timers::Timer;

use smol_str::SmolStr;

use crate::internal::expr::{Assignment, Expr, Scope, VarId};
use crate::internal::ids::id_type;
use crate::internal::model::{EdgeId, Element, NodeId};
use crate::internal::source::Span;
pub(crate) use invariants::Invariant;
pub(crate) use mcdc::{ConditionId, ConditionValue, MOST_CONDITIONS};

id_type! {
    /// An [`Effect`] of one machine.
    EffectId
}

id_type! {
    /// A [`Boundary`] of one machine.
    BoundaryId
}

id_type! {
    /// A [`Timer`] of one machine.
    TimerId
}

id_type! {
    /// An event that some `@requires` names.
    PrerequisiteId
}

#[derive(Clone, Debug)]
pub(crate) struct Guard {
    /// The part that can be evaluated.
    pub(crate) expr: Option<Expr>,
    /// Whether there is a part that only the tester can arrange.
    pub(crate) is_prose: bool,
    /// The condition in the model's words.
    pub(crate) wording: String,
    /// The branch's own label, if it makes sense without the question of its decision.
    pub(crate) answer: Option<String>,
    /// Set for an `else` that is not wholly evaluated: the prose guards beside it, which must all be false.
    pub(crate) excludes: Option<Vec<String>>,
    pub(crate) span: Span,
}

impl Guard {
    /// What holds when the guard does, in the model's words.
    pub(crate) fn conditions(&self) -> impl Iterator<Item = String> {
        let excluded = self.excludes.iter().flatten().map(|other| format!("not ({other})"));
        let is_bare_else =
            self.expr.is_none() && self.excludes.as_ref().is_some_and(|others| !others.is_empty());
        (!is_bare_else).then(|| self.wording.clone()).into_iter().chain(excluded)
    }
}

#[derive(Clone, Debug)]
pub(super) enum Op {
    Effect(EffectId),
    Raise(SmolStr),
    Send(SmolStr),
    SendLater(TimerId),
    /// Stops the delayed events that were sent with this id.
    Cancel(SmolStr),
    If(Vec<(Option<Guard>, Vec<Op>)>),
}

#[derive(Debug)]
pub(crate) struct Effect {
    pub(crate) wording: String,
    pub(crate) span: Span,
    pub(crate) owner: Element,
    /// The statements that assign nothing, for the tester to check.
    pub(crate) prose: String,
    /// Empty for prose.
    pub(crate) assignments: Vec<Assignment>,
}

/// A value at the edge of a comparison in a guard.
#[derive(Debug)]
pub(crate) struct Boundary {
    pub(crate) edge: EdgeId,
    pub(crate) comparison: Expr,
    /// Holds at the edge, as `dose == 10` does.
    pub(crate) value: Expr,
    /// What the rest of the guard must be, if there is a rest.
    pub(crate) context: Option<Expr>,
    /// Both together.
    pub(crate) condition: Expr,
}

#[derive(Clone, Debug, Default)]
pub(super) struct EdgeCode {
    pub(super) guard: Option<Guard>,
    pub(super) ops: Vec<Op>,
    /// The events that must have happened before, and those that taking this arrow counts as.
    pub(super) requires: Vec<PrerequisiteId>,
    pub(super) provides: Vec<PrerequisiteId>,
    pub(super) boundaries: Vec<BoundaryId>,
    pub(super) condition_values: Vec<ConditionId>,
}

#[derive(Clone, Debug, Default)]
pub(super) struct NodeCode {
    pub(super) entry: Vec<Op>,
    pub(super) exit: Vec<Op>,
    pub(super) timers: Vec<TimerId>,
    /// The events that nobody can send while the state is active.
    pub(super) cannot: Vec<SmolStr>,
    pub(super) provides: Vec<PrerequisiteId>,
}

#[derive(Debug, Default)]
pub(super) struct Program {
    pub(super) scope: Scope,
    pub(super) effects: Vec<Effect>,
    pub(super) boundaries: Vec<Boundary>,
    pub(super) timers: Vec<Timer>,
    pub(super) condition_values: Vec<ConditionValue>,
    /// The arrows whose guards have more than [`MOST_CONDITIONS`].
    pub(super) too_wide_for_mcdc: Vec<EdgeId>,
    /// The rules of `@never` and `@always`.
    pub(super) invariants: Vec<Invariant>,
    /// The events that `@requires` names.
    pub(super) prerequisites: Vec<String>,
    /// Every condition that can be evaluated: of arrows and of `if` blocks.
    pub(super) conditions: Vec<Expr>,
    events: Vec<Option<SmolStr>>,
    // Boxed because in a large model nearly every element has no code.
    edges: Vec<Option<Box<EdgeCode>>>,
    nodes: Vec<Option<Box<NodeCode>>>,
}

static PLAIN_EDGE: EdgeCode = EdgeCode {
    guard: None,
    ops: Vec::new(),
    requires: Vec::new(),
    provides: Vec::new(),
    boundaries: Vec::new(),
    condition_values: Vec::new(),
};
static PLAIN_NODE: NodeCode = NodeCode {
    entry: Vec::new(),
    exit: Vec::new(),
    timers: Vec::new(),
    cannot: Vec::new(),
    provides: Vec::new(),
};

impl Program {
    pub(super) fn edge(&self, edge: EdgeId) -> &EdgeCode {
        self.edges[edge.index()].as_deref().unwrap_or(&PLAIN_EDGE)
    }

    pub(super) fn node(&self, node: NodeId) -> &NodeCode {
        self.nodes[node.index()].as_deref().unwrap_or(&PLAIN_NODE)
    }

    pub(super) fn is_bare_edge(&self, edge: EdgeId) -> bool {
        self.edges[edge.index()].is_none()
    }

    pub(super) fn is_bare_node(&self, node: NodeId) -> bool {
        self.nodes[node.index()].is_none()
    }

    pub(super) fn event(&self, edge: EdgeId) -> Option<&SmolStr> {
        self.events[edge.index()].as_ref()
    }

    pub(super) fn guard_expr(&self, edge: EdgeId) -> Option<&Expr> {
        self.edge(edge).guard.as_ref()?.expr.as_ref()
    }

    pub(super) fn is_input(&self, variable: VarId) -> bool {
        self.scope.variables()[variable].is_input
    }

    pub(super) fn assignments(&self) -> impl Iterator<Item = &Assignment> {
        self.effects.iter().flat_map(|effect| &effect.assignments)
    }

    /// Every expression that running `ops` may evaluate.
    pub(super) fn expressions<'a>(&'a self, ops: &'a [Op]) -> Vec<&'a Expr> {
        let mut found = Vec::new();
        for op in ops {
            match op {
                Op::Effect(effect) => {
                    found
                        .extend(self.effects[*effect].assignments.iter().map(|assignment| &assignment.value));
                }
                Op::If(branches) => {
                    for (guard, ops) in branches {
                        found.extend(guard.iter().filter_map(|guard| guard.expr.as_ref()));
                        found.extend(self.expressions(ops));
                    }
                }
                Op::Raise(_) | Op::Send(_) | Op::SendLater(_) | Op::Cancel(_) => {}
            }
        }
        found
    }

    fn edge_mut(&mut self, edge: EdgeId) -> &mut EdgeCode {
        self.edges[edge.index()].get_or_insert_default()
    }

    fn node_mut(&mut self, node: NodeId) -> &mut NodeCode {
        self.nodes[node.index()].get_or_insert_default()
    }
}
