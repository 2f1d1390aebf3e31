//! Mutants with a wrong timer.

use super::Lister;
use super::arrows::are_orthogonal;
use crate::internal::criteria::Error;
use crate::internal::duration;
use crate::internal::machine::{Machine, Mutation, TimerFault, TimerId};
use crate::internal::model::{EdgeId, NodeId};

/// A mutation, with its name as a fault and as the right behaviour that a test of it shows.
type Named = (Mutation, String, String);

/// Whether `event` can be sent while `state` is active, and may leave it active.
fn may_stay(machine: &Machine, state: NodeId, event: &str, arrows: &[EdgeId]) -> bool {
    let (model, tree) = (machine.model(), machine.tree());
    let is_heard_inside = arrows.iter().any(|&edge| tree.is_inside(model.edge(edge).from, state));
    let always_leaves = |above: NodeId| {
        let own = machine.arrows_for(above, Some(event));
        own.iter().all(|&edge| machine.leaves_state(edge, state)) && machine.one_is_always_enabled(own)
    };
    let around = || std::iter::once(state).chain(model.ancestors(state));
    let nearest = around().find(|&above| !machine.arrows_for(above, Some(event)).is_empty());
    !around().any(|above| machine.forbids(above, event))
        && (is_heard_inside || !nearest.is_some_and(always_leaves))
}

impl Lister<'_> {
    /// As goals of `timeouts`, they are named by the right behaviour, and only go wrong once some time has passed.
    pub(super) fn wrong_timers(&mut self, for_timeouts: bool) -> Result<(), Error> {
        for (id, timer) in self.machine.timers() {
            for (mutation, wrong, right) in
                self.wrong_delays(id).into_iter().chain(self.wrong_lifetimes(id, for_timeouts))
            {
                let place = timer
                    .state
                    .map(|state| format!(" in {}", self.machine.name_of(state)))
                    .unwrap_or_default();
                let name = format!("`{}`{place} {}", timer.label, if for_timeouts { right } else { wrong });
                self.add_at(mutation, timer.owner, timer.span, name)?;
            }
        }
        Ok(())
    }

    fn wrong_delays(&self, timer: TimerId) -> Vec<Named> {
        let delay = self.machine.timer(timer).delay;
        let slack = self.context.selection.slack.of(delay);
        let (early, late) = ((delay - slack).max(1), delay.saturating_add(slack));
        let named = |wrong: u64, how: &str, right: String| {
            (
                Mutation::WrongDelay { timer, delay: wrong },
                format!("fires {how}, at {}", duration::show(wrong)),
                right,
            )
        };
        let too_early = (early < delay)
            .then(|| named(early, "early", format!("has not fired at {}", duration::show(early))));
        too_early.into_iter().chain([named(late, "late", "fires when it is due".to_owned())]).collect()
    }

    fn wrong_lifetimes(&self, id: TimerId, needs_elapsed_time: bool) -> Vec<Named> {
        let (machine, timer, tree) = (self.machine, self.machine.timer(id), self.machine.tree());
        let mut found = Vec::new();
        let mut add = |fault, wrong: String, right: String| {
            found.push((Mutation::Timer { timer: id, fault, needs_elapsed_time }, wrong, right));
        };
        if let Some(state) = timer.state {
            let is_own = |edge| machine.timer_of(edge) == Some(id);
            let leaving = machine.goal_edges().filter(|&edge| machine.leaves_state(edge, state));
            let mut can_be_left = false;
            for edge in leaving.filter(|&edge| !is_own(edge) || timer.repeats && !needs_elapsed_time) {
                let (drawn, arrow) = (machine.model().edge(edge), machine.edge_name(edge));
                if !tree.holds(drawn.from, state)
                    && !tree.holds(state, drawn.from)
                    && !are_orthogonal(machine, state, drawn.from)
                {
                    continue;
                }
                let verb = if tree.holds(state, drawn.to) { "restarted" } else { "cancelled" };
                can_be_left |= verb == "cancelled";
                add(
                    TimerFault::SurvivesArrow(edge),
                    format!("is not {verb} by `{arrow}`"),
                    format!("is {verb} by `{arrow}`"),
                );
            }
            if can_be_left {
                let when = "when the state is entered again";
                add(
                    TimerFault::SurvivesReturn,
                    format!("does not start afresh {when}"),
                    format!("starts afresh {when}"),
                );
            }
        } else if timer.send_id.is_some() {
            add(TimerFault::SurvivesCancel, "is not cancelled".to_owned(), "is cancelled".to_owned());
        }
        for (event, arrows) in machine.events() {
            if timer.state.is_none_or(|state| may_stay(machine, state, event, arrows)) {
                let fault = TimerFault::RestartedBy(event.clone());
                add(fault, format!("is restarted by `{event}`"), format!("runs on through `{event}`"));
            }
        }
        found
    }
}
