//! What the mutants of a chart do with ignored events and timers.

use smallvec::smallvec;

use super::Transition;
use crate::internal::machine::execution::{Blocked, Execution, Outcome, Site};
use crate::internal::machine::mutation::{Mutation, Overlay, Spot, TimerFault};
use crate::internal::machine::step::{Mark, Running, insert_sorted};
use crate::internal::machine::{Machine, TimerId};
use crate::internal::model::{EdgeId, NodeId};

impl<'a> Overlay<'a> {
    /// The fault of a running timer, if it has one now.
    pub(super) fn fault_of(self, machine: &Machine, running: Running) -> Option<&'a TimerFault> {
        let Mutation::Timer { timer, fault, needs_elapsed_time } = self.at(|| Spot::Timer(running.timer))?
        else {
            return None;
        };
        let has_elapsed = running.left < machine.timer(running.timer).delay;
        (*timer == running.timer && (has_elapsed || !needs_elapsed_time)).then_some(fault)
    }
}

impl Execution<'_, '_> {
    /// Does what a mutant does in place of ignoring `event`.
    pub(super) fn fail_to_ignore(&mut self, event: &str) -> Outcome {
        let overlay = self.attempt.overlay;
        if overlay.is_empty() {
            return Ok(());
        }
        for leaf in self.machine.active_in(&self.config) {
            match overlay.at(|| Spot::Ignored(leaf, event.into())) {
                Some(Mutation::ExtraArrow { state, event: own, like, keeps_guard, branch })
                    if *state == leaf && **own == *event =>
                {
                    if *keeps_guard {
                        self.fire_copy(&[*like], leaf)?
                    } else {
                        self.fire_from(*like, leaf)?
                    };
                    let has_fired = self.step.marks.contains(&Mark::Took(*like));
                    let strays = branch.is_some_and(|branch| !self.step.marks.contains(&Mark::Took(branch)));
                    return if has_fired && strays { Err(Blocked) } else { Ok(()) };
                }
                Some(Mutation::AssignsWhenIgnored { state, event: own, statement })
                    if *state == leaf && **own == *event =>
                {
                    return self.run_statement(*statement);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// Fires the first of `arrows` whose guard holds, as if it left `from`. No test could arrange a guard in prose
    /// there, so that is not asked.
    fn fire_copy(&mut self, arrows: &[EdgeId], from: NodeId) -> Outcome {
        for &edge in arrows {
            let guard = self.machine.guard(edge).filter(|guard| !guard.is_prose);
            let is_enabled = match guard {
                Some(guard) => self.decide(guard, Site::Edge(edge))?,
                None => true,
            };
            if is_enabled {
                return self.fire_from(edge, from);
            }
        }
        Ok(())
    }

    fn fire_from(&mut self, edge: EdgeId, from: NodeId) -> Outcome {
        self.borrowed = Some((edge, from));
        self.run(&[smallvec![edge]])
    }

    /// A timer that a mutant has not cancelled is due, while its `state` is not active.
    pub(super) fn expire_outside(&mut self, timer: TimerId, state: NodeId) -> Outcome {
        let (machine, model) = (self.machine, self.machine.model());
        let mutation = self.attempt.overlay.at(|| Spot::Timer(timer));
        if !matches!(mutation, Some(Mutation::Timer { fault: TimerFault::SurvivesArrow(_), .. })) {
            return Ok(());
        }
        // Its arrow leaves the nearest active state that stands where the timer's own state, or one around it, does.
        let mut parents = model.ancestors(state).map(Some).chain([None]);
        let from =
            parents.find_map(|parent| self.config.nodes().find(|&node| model.node(node).parent == parent));
        let arrows = machine.arrows_for(state, Some(&machine.timer(timer).label));
        from.map_or(Ok(()), |from| self.fire_copy(arrows, from))
    }

    /// The timer that a mutant keeps as it is, whatever the arrows `chosen` do to it.
    pub(super) fn surviving_timer(&self, chosen: &[Transition]) -> Option<Running> {
        let (machine, overlay) = (self.machine, self.attempt.overlay);
        let survives = |&running: &Running| match overlay.fault_of(machine, running) {
            Some(TimerFault::SurvivesArrow(edge)) => chosen.iter().flatten().any(|taken| taken == edge),
            Some(TimerFault::SurvivesReturn) => machine.timer(running.timer).state.is_some_and(|state| {
                let stays = |edge: &EdgeId| machine.tree().holds(state, machine.model().edge(*edge).to);
                !self.config.is_at(state) || !chosen.iter().flatten().any(stays)
            }),
            _ => false,
        };
        self.config.memory().timers.iter().copied().filter(|_| !overlay.is_empty()).filter(survives).last()
    }

    pub(super) fn restore_timer(&mut self, running: Running) {
        if !self.config.memory().timers.contains(&running) {
            self.cancel_timers(|timer| timer == running.timer);
            self.config.remember(|memory| _ = insert_sorted(&mut memory.timers, running));
        }
    }

    /// Starts a timer afresh that `event` should have left running.
    pub(super) fn restart_wrongly(&mut self, event: &str) {
        let (machine, overlay) = (self.machine, self.attempt.overlay);
        let is_restarted = |running: &&Running| matches!(overlay.fault_of(machine, **running), Some(TimerFault::RestartedBy(own)) if **own == *event);
        let timers = self.config.memory().timers.iter().filter(|_| !overlay.is_empty());
        if let Some(&Running { timer, .. }) = timers.filter(is_restarted).last()
            && machine.timer(timer).state.is_none_or(|state| !self.step.marks.contains(&Mark::Left(state)))
        {
            self.cancel_timers(|running| running == timer);
            self.start_timer(timer);
        }
    }
}
