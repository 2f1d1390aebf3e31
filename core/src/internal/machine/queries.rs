//! What can be asked of a model without running it: its nesting, its arrows, and its guards and effects.

use super::program::{Boundary, BoundaryId, Effect, EffectId, Guard, Op, Timer, TimerId};
use super::tree::Tree;
use super::{Flow, Machine, Mark, Statement};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::expr::{Assignment, Expr, Scope, Solution, VarId, Variable};
use crate::internal::model::{EdgeId, Element, NodeId, NodeKind, Reach};
use crate::internal::source::Span;

/// Offers queries of the drawing on the machine. They are documented in `drawing.rs`, `flow.rs` and `chart`.
macro_rules! of_drawing {
    ($(fn $name:ident($($argument:ident: $type:ty)?) -> $answer:ty;)*) => {
        $(pub(crate) fn $name(&self, $($argument: $type)?) -> $answer {
            self.drawing.$name($($argument)?)
        })*
    };
}

impl Machine {
    of_drawing! {
        fn is_executable() -> bool;
        fn kind(node: NodeId) -> NodeKind;
        fn parent(node: NodeId) -> Option<NodeId>;
        fn outgoing(node: NodeId) -> &[EdgeId];
        fn targets(node: NodeId) -> &[NodeId];
        fn forks(node: NodeId) -> bool;
        fn is_transient(node: NodeId) -> bool;
        fn passes_through(node: NodeId) -> Option<EdgeId>;
        fn initial_of(composite: NodeId) -> Option<NodeId>;
        fn regions(parallel: NodeId) -> impl Iterator<Item = NodeId>;
        fn ends_on_completion(node: NodeId) -> bool;
        fn waits_for_completion(edge: EdgeId) -> bool;
        fn entry_places(node: NodeId) -> Vec<NodeId>;
        fn exit_places(edge: EdgeId) -> Vec<NodeId>;
        fn awaits_others(edge: EdgeId) -> bool;
    }

    pub(crate) fn tree(&self) -> &Tree {
        &self.drawing.tree
    }

    pub(crate) fn flow(&self) -> &Flow {
        self.flow.get_or_init(|| Flow::new(&self.drawing))
    }

    /// Whether code that was left out might change the variables, so that their values prove nothing.
    pub(crate) fn has_unread_code(&self) -> bool {
        !self.program.conditions.is_empty() && self.leaves_code_out()
    }

    /// The same, even if no guard reads the variables.
    pub(crate) fn leaves_code_out(&self) -> bool {
        self.unread_code().is_some()
    }

    /// The first such code.
    pub(crate) fn unread_code(&self) -> Option<Span> {
        let is_code = self.drawing.is_executable() || self.model().scripted;
        if !is_code {
            return None;
        }
        let unsupported = |found: &Diagnostic| (found.code == Code::Unsupported).then_some(found.span);
        self.model().unread_part.or_else(|| self.diagnostics.iter().find_map(unsupported))
    }

    pub(crate) fn is_activity(&self) -> bool {
        self.activity.is_some()
    }

    /// The places of the flow graph at which tests begin.
    pub(crate) fn start_places(&self) -> Vec<NodeId> {
        self.starts.iter().flat_map(|&start| self.drawing.entry_places(start)).collect()
    }

    /// The arrows that tests can be asked to cover, in source order.
    pub(crate) fn goal_edges(&self) -> impl Iterator<Item = EdgeId> {
        let drawing = &self.drawing;
        let counts = |edge: &crate::internal::model::Edge| {
            !edge.jump && drawing.tree.shows(edge.from) && drawing.passes_through(edge.from).is_none()
        };
        self.model().edges().filter(move |(_, edge)| counts(edge)).map(|(id, _)| id)
    }

    /// The arrows out of a state that have exactly this event, in source order.
    pub(crate) fn arrows_for(&self, state: NodeId, event: Option<&str>) -> &[EdgeId] {
        let edges = &self.by_event[state.0];
        let event_of = |edge: &EdgeId| self.program.event(*edge).map(|event| &**event);
        let edges = &edges[edges.partition_point(|edge| event_of(edge) < event)..];
        &edges[..edges.partition_point(|edge| event_of(edge) == event)]
    }

    /// Each set of two or more arrows out of a state that have the same event, or none.
    pub(crate) fn arrows_sharing_events(&self, state: NodeId) -> impl Iterator<Item = &[EdgeId]> {
        let sets = self.by_event[state.0].chunk_by(|&one, &other| self.event(one) == self.event(other));
        sets.filter(|edges| edges.len() > 1)
    }

    /// The other arrows of the decision that `edge` belongs to, of which only one is taken.
    pub(crate) fn rivals(&self, edge: EdgeId) -> impl Iterator<Item = EdgeId> {
        let from = self.model().edge(edge).from;
        let all = match self.is_activity() || self.is_transient(from) {
            // In SCXML the order of the arrows decides, and the branches of a fork do not compete.
            _ if self.is_executable() || self.forks(from) => &[],
            true => self.outgoing(from),
            false => self.arrows_for(from, self.event(edge)),
        };
        all.iter().copied().filter(move |&other| other != edge)
    }

    /// The mark of a step that passes an element. An arrow that is no step is passed with its start marker.
    pub(crate) fn mark_of(&self, element: Element) -> Mark {
        match element {
            Element::Node(node) => Mark::Entered(node),
            Element::Edge(edge) => {
                let from = self.model().edge(edge).from;
                self.drawing.passes_through(from).map_or(Mark::Took(edge), |_| Mark::Entered(from))
            }
        }
    }

    /// The arrows that a join waits for.
    pub(crate) fn awaited(&self, join: NodeId) -> Vec<EdgeId> {
        self.activity
            .as_ref()
            .map_or_else(|| self.drawing.awaited(join), |activity| activity.awaited(join).to_vec())
    }

    /// Whether an arrow leads on from a place. An internal transition does not.
    pub(crate) fn has_way_out(&self, place: NodeId) -> bool {
        let (node, leads_on) = (self.model().node(place), |edge| !self.model().edge(edge).is_internal());
        // A flat model is spared its flow graph.
        if node.parent.is_none() && node.children.is_empty() && node.kind != NodeKind::Initial {
            return !self.targets(place).is_empty();
        }
        self.flow().leaving(place).iter().any(|link| leads_on(link.edge))
    }

    /// The joins that wait for nothing, because only alternatives come to them.
    pub(crate) fn merging_joins(&self) -> &[NodeId] {
        self.activity.as_ref().map_or(&[], |activity| &activity.merging)
    }

    /// Whether a path through the flow graph is complete at `place`.
    pub(crate) fn is_end_place(&self, place: NodeId) -> bool {
        let node = self.model().node(place);
        let is_last = if self.is_activity() {
            self.flow().leaving(place).is_empty()
        } else {
            node.kind == NodeKind::Final && node.parent.is_none() || node.kind == NodeKind::Terminate
        };
        is_last || self.marked_ends.iter().any(|&end| self.drawing.tree.holds(end, place))
    }
}

impl Machine {
    /// The inputs and variables.
    pub(crate) fn scope(&self) -> &Scope {
        &self.program.scope
    }

    pub(crate) fn variable_ids(&self) -> impl Iterator<Item = VarId> + use<> {
        VarId::all(self.scope().variables().len())
    }

    pub(crate) fn variable(&self, id: VarId) -> &Variable {
        &self.scope().variables()[id]
    }

    pub(crate) fn variable_name(&self, id: VarId) -> &str {
        &self.variable(id).name
    }

    pub(crate) fn is_input(&self, id: VarId) -> bool {
        self.program.is_input(id)
    }

    /// Whether what is enabled can depend on earlier steps, through a variable or `@requires`.
    pub(crate) fn enabling_depends_on_earlier_steps(&self) -> bool {
        !self.program.prerequisites.is_empty()
            || self.program.conditions.iter().flat_map(Expr::names).any(|name| !self.is_input(name))
    }

    pub(crate) fn event(&self, edge: EdgeId) -> Option<&str> {
        self.program.event(edge).map(|event| &**event)
    }

    pub(crate) fn guard(&self, edge: EdgeId) -> Option<&Guard> {
        self.program.edge(edge).guard.as_ref()
    }

    /// The part of an arrow's guard that can be evaluated.
    pub(crate) fn guard_expr(&self, edge: EdgeId) -> Option<&Expr> {
        self.program.guard_expr(edge)
    }

    /// Every condition that can be evaluated.
    pub(crate) fn conditions(&self) -> &[Expr] {
        &self.program.conditions
    }

    /// The conditions of the `if` blocks in effects.
    pub(crate) fn conditions_of_effects(&self) -> impl Iterator<Item = &Expr> {
        let (program, model) = (&self.program, self.model());
        let of_nodes = model.nodes().flat_map(|(id, _)| [&program.node(id).entry, &program.node(id).exit]);
        let ops = of_nodes.chain(model.edges().map(|(id, _)| &program.edge(id).ops));
        let read: Vec<&Expr> = ops.flat_map(|ops| program.expressions(ops)).collect();
        program.conditions.iter().filter(move |condition| read.contains(condition))
    }

    /// Every node that an arrow to `target` may enter while `within` stays active. Sorted.
    pub(crate) fn may_enter(&self, target: NodeId, within: Option<NodeId>) -> Vec<NodeId> {
        let (model, mut entered) = (self.model(), std::collections::BTreeSet::new());
        let (mut pending, mut seen) = (vec![(target, within)], rustc_hash::FxHashSet::default());
        while let Some((node, within)) = pending.pop() {
            if !seen.insert((node, within)) {
                continue;
            }
            let parent = model.node(node).parent;
            let around = model.ancestors(node).take_while(|&above| Some(above) != within);
            for state in std::iter::once(node).chain(around) {
                entered.insert(state);
                if self.kind(state) == NodeKind::Parallel {
                    let others = self.regions(state).filter(|&region| !self.tree().holds(region, node));
                    pending.extend(others.map(|region| (region, Some(state))));
                }
            }
            pending.extend(self.initial_of(node).map(|initial| (initial, Some(node))));
            pending.extend(self.passes_through(node).map(|edge| (model.edge(edge).to, parent)));
            if let Some(parent) = parent.filter(|_| self.kind(node).is_history()) {
                entered.extend(self.tree().subtree(parent));
            }
        }
        entered.into_iter().collect()
    }

    pub(crate) fn has_prerequisites(&self, edge: EdgeId) -> bool {
        !self.program.edge(edge).requires.is_empty()
    }

    pub(crate) fn has_effects(&self, edge: EdgeId) -> bool {
        !self.program.edge(edge).ops.is_empty()
    }

    /// The assignments that an arrow makes, or that a node makes when it is entered, whatever their conditions.
    pub(crate) fn statements(&self, element: Element) -> Vec<Statement> {
        let mut pending: Vec<&Op> = match element {
            Element::Edge(edge) => self.program.edge(edge).ops.iter().rev().collect(),
            Element::Node(node) => self.program.node(node).entry.iter().rev().collect(),
        };
        let mut found = Vec::new();
        while let Some(op) = pending.pop() {
            match op {
                Op::Effect(id) => found.extend((0..self.effect(*id).assignments.len()).map(|at| (*id, at))),
                Op::If(branches) => pending.extend(branches.iter().flat_map(|(_, ops)| ops).rev()),
                _ => {}
            }
        }
        found
    }

    pub(crate) fn assignment(&self, (effect, at): Statement) -> &Assignment {
        &self.effect(effect).assignments[at]
    }

    /// Whether an arrow leaves `state`, whether or not it enters it again.
    pub(crate) fn leaves_state(&self, edge: EdgeId, state: NodeId) -> bool {
        let drawn = self.model().edge(edge);
        let is_internal =
            drawn.reach == Reach::Targetless || drawn.reach == Reach::Internal && drawn.from == state;
        !is_internal && self.tree().holds(self.drawing.outermost_exited(drawn.from, drawn.targets()), state)
    }

    /// Whether some values of the inputs satisfy all of `constraints`. `None` if the solver cannot tell.
    pub(crate) fn is_satisfiable(&self, constraints: &[Expr]) -> Option<bool> {
        match self.program.solve(constraints) {
            Solution::Values(_) => Some(true),
            Solution::Impossible => Some(false),
            Solution::Unknown => None,
        }
    }

    pub(crate) fn effect(&self, id: EffectId) -> &Effect {
        &self.program.effects[id]
    }

    pub(crate) fn effects(&self) -> impl Iterator<Item = (EffectId, &Effect)> {
        EffectId::enumerate(&self.program.effects)
    }

    pub(crate) fn timer(&self, id: TimerId) -> &Timer {
        &self.program.timers[id]
    }

    pub(crate) fn timers(&self) -> impl Iterator<Item = (TimerId, &Timer)> {
        TimerId::enumerate(&self.program.timers)
    }

    /// The timer that an arrow waits for, if its label is one.
    pub(crate) fn timer_of(&self, edge: EdgeId) -> Option<TimerId> {
        self.timer_in(self.model().edge(edge).from, self.event(edge)?)
    }

    pub(super) fn has_timers_or_cannot(&self) -> bool {
        !self.program.timers.is_empty() || self.model().has_notes()
    }

    pub(crate) fn boundary(&self, id: BoundaryId) -> &Boundary {
        &self.program.boundaries[id]
    }

    pub(crate) fn boundaries(&self) -> impl Iterator<Item = (BoundaryId, &Boundary)> {
        BoundaryId::enumerate(&self.program.boundaries)
    }

    pub(crate) fn boundaries_of(&self, edge: EdgeId) -> impl Iterator<Item = &Boundary> {
        self.program.edge(edge).boundaries.iter().map(|&id| self.boundary(id))
    }
}
