//! Events that fire nothing: which can be sent, and with what inputs.

use itertools::Itertools;
use smol_str::SmolStr;

use super::{fire, listens_for, prefixes};
use crate::internal::expr::{Expr, Solution};
use crate::internal::machine::Machine;
use crate::internal::machine::execution::{Attempt, Execution};
use crate::internal::machine::step::{Configuration, Mark, Move, Trigger};
use crate::internal::model::{EdgeId, NodeId};

/// An event that a tester can send, and the arrows that listen for it.
pub(crate) type Listeners = (SmolStr, Vec<EdgeId>);

impl Machine {
    /// The events that a tester can send, in the order of the model. Timers are not among them.
    pub(crate) fn events(&self) -> &[Listeners] {
        self.events.get_or_init(|| {
            let mut events = indexmap::IndexMap::<SmolStr, Vec<EdgeId>>::new();
            for (id, edge) in self.model().edges().filter(|_| !self.is_activity()) {
                let is_sent = self.tree().shows(edge.from) && !self.is_transient(edge.from) && !edge.jump;
                match self.program.event(id).filter(|_| is_sent && self.timer_of(id).is_none()) {
                    Some(descriptors) if self.is_executable() => {
                        let names =
                            prefixes(descriptors).filter(|&it| it != "*" && !it.starts_with("done.state"));
                        names.for_each(|name| _ = events.entry(name.into()).or_default());
                    }
                    Some(event) => events.entry(event.clone()).or_default().push(id),
                    None => {}
                }
            }
            for (event, arrows) in events.iter_mut().filter(|_| self.is_executable()) {
                arrows.extend(self.goal_edges().filter(|&edge| self.listens(edge, event)));
            }
            events.retain(|event, _| self.program.timers.iter().all(|timer| timer.label != *event));
            events.into_iter().collect()
        })
    }

    pub(crate) fn listens(&self, edge: EdgeId, event: &str) -> bool {
        self.event(edge)
            .is_some_and(|own| if self.is_executable() { listens_for(own, event) } else { own == event })
    }

    /// Whether a `@cannot` on this very state names `event`.
    pub(crate) fn forbids(&self, state: NodeId, event: &str) -> bool {
        self.program.node(state).cannot.iter().any(|forbidden| **forbidden == *event)
    }

    /// The active state whose `@cannot` names `event`. A delayed event that is on its way comes all the same.
    pub(crate) fn forbidding(&self, config: &Configuration, event: &str) -> Option<NodeId> {
        let state = config.nodes().find(|&state| self.forbids(state, event))?;
        self.awaited_timer(config, event).is_none().then_some(state)
    }

    /// Whether a tester can send `event` in `config`, whether or not it would fire anything.
    pub(crate) fn can_send(&self, config: &Configuration, event: &str) -> bool {
        !self.is_activity()
            && !self.drawing.has_finished(config)
            && !config.nodes().any(|state| self.is_transient(state) || self.forbids(state, event))
    }

    /// Whether the guards of `arrows` leave no case in which all are false.
    pub(crate) fn one_is_always_enabled(&self, arrows: &[EdgeId]) -> bool {
        let mut false_guards: Vec<Expr> = Vec::new();
        for &edge in arrows.iter().filter(|&&edge| !self.has_prerequisites(edge)) {
            match self.guard(edge) {
                None => return true,
                Some(guard) if guard.excludes.is_some() => return true,
                Some(guard) => false_guards.extend(guard.expr.iter().map(Expr::negated)),
            }
        }
        let is_plain = false_guards.iter().all(|guard| guard.states().is_empty() && !guard.may_fault());
        !false_guards.is_empty()
            && is_plain
            && matches!(self.program.solve(&false_guards), Solution::Impossible)
    }
}

/// Adds the steps of the events that no active state has an arrow for. `tried` are the other triggers.
pub(in crate::internal::machine) fn unheard_events(
    machine: &Machine,
    config: &Configuration,
    tried: &[Trigger],
    attempt: &mut Attempt<'_>,
    moves: &mut Vec<Move>,
) {
    let tried: rustc_hash::FxHashSet<&Trigger> = tried.iter().collect();
    for (event, _) in machine.events().iter().filter(|(event, _)| machine.can_send(config, event)) {
        let trigger = Trigger::Event(event.clone());
        if !tried.contains(&trigger) {
            fire(machine, config, &trigger, attempt, moves);
        }
    }
}

impl Execution<'_, '_> {
    /// Ends a step in which `event` fires nothing.
    pub(super) fn ignore(&mut self, event: &str) {
        let machine = self.machine;
        for leaf in machine.drawing.leaves(&self.config).collect_vec() {
            self.mark(Mark::Ignored(leaf));
        }
        if !self.attempt.abstraction.sends_ignored {
            return;
        }
        // A system that takes the event where it should not most likely checks the same guard there.
        let listeners = machine.events().iter().find(|(name, _)| **name == *event);
        let arrows = listeners.into_iter().flat_map(|(_, arrows)| arrows);
        let elsewhere = arrows.filter(|&&edge| !self.config.is_at(machine.model().edge(edge).from));
        let guards = elsewhere.filter_map(|&edge| machine.guard_expr(edge)).collect_vec();
        _ = guards.into_iter().any(|guard| self.pick_inputs_for(guard));
    }
}
