//! The clock: starting and cancelling timers, and letting time pass. See `docs/time.md`.

use itertools::Itertools;
use smallvec::smallvec;

use super::{Transition, fire};
use crate::internal::machine::Machine;
use crate::internal::machine::abstraction::Clock;
use crate::internal::machine::execution::{Attempt, Blocked, Cutoff, Execution, Outcome, Site, every_way};
use crate::internal::machine::mutation::{Mutation, Spot, TimerFault};
use crate::internal::machine::program::TimerId;
use crate::internal::machine::step::{Configuration, Mark, Move, Running, Trigger};
use crate::internal::model::{NodeId, Reach};

/// The most timers that fire in one wait.
pub(crate) const MOST_FIRINGS: usize = 100_000;
/// A search plans a wait that fires timers on the way only if it saves more steps than this.
const LONG_WAIT: usize = 8;
/// The most waits that a search tries in one state that end before a timer is due.
const PARTIAL_WAITS: usize = 8;
/// A user is offered the wait for a later timer only if it passes so many choices at most, and so many marks.
const OFFERED_CHOICES: usize = 4;
const OFFERED_MARKS: usize = 20_000;

impl Machine {
    /// The running timer that a step with this label waits for.
    pub(crate) fn awaited_timer(&self, config: &Configuration, label: &str) -> Option<Running> {
        config.memory().timers.iter().copied().find(|running| *self.timer(running.timer).label == *label)
    }

    /// The timer of `state` with this label.
    pub(crate) fn timer_in(&self, state: NodeId, label: &str) -> Option<TimerId> {
        self.program.node(state).timers.iter().copied().find(|&id| *self.timer(id).label == *label)
    }

    /// A wait for half the time until the next timer is due, if some timer has only just started.
    pub(crate) fn half_wait(&self, config: &Configuration) -> Option<Trigger> {
        let timers = &config.memory().timers;
        let is_new = timers.iter().any(|running| running.left == self.timer(running.timer).delay);
        let half = timers.first()?.left / 2;
        (is_new && half > 0 && !config.nodes().any(|node| self.is_transient(node)))
            .then_some(Trigger::Wait(half))
    }

    /// The waits for a timer that fire many others on the way.
    pub(crate) fn long_waits(&self, config: &Configuration, attempt: &mut Attempt<'_>) -> Vec<Move> {
        let (mut moves, tried) = (Vec::new(), std::mem::replace(&mut attempt.tries_long_waits, true));
        waits(self, config, |_| true, attempt, &mut moves);
        attempt.tries_long_waits = tried;
        let expiries =
            |next: &Move| next.step.marks.iter().filter(|mark| matches!(mark, Mark::Expired(_))).count();
        moves.retain(|next| expiries(next) > LONG_WAIT);
        moves
    }

    /// The wait for each running timer, whatever fires on the way.
    pub(crate) fn timer_waits(&self, config: &Configuration, attempt: &mut Attempt<'_>) -> Vec<Move> {
        let mut moves = Vec::new();
        let labels = config.memory().timers.iter().map(|running| &self.timer(running.timer).label);
        for label in labels.unique().filter(|_| self.can_wait(config)) {
            let Some(awaited) = self.awaited_timer(config, label) else { continue };
            every_way(self, config, &Trigger::Event(label.clone()), attempt, &mut moves, |run| {
                run.take_given(|_| true)?;
                run.pass_time(awaited.left, |run| {
                    run.choices_made() <= OFFERED_CHOICES && run.step.marks.len() <= OFFERED_MARKS
                })?;
                run.forget_inputs();
                if run.step.marks.contains(&Mark::Expired(awaited.timer)) { Ok(()) } else { Err(Blocked) }
            });
        }
        moves
    }

    /// Whether the model rests in `config`, so that time can pass.
    pub(crate) fn can_wait(&self, config: &Configuration) -> bool {
        !self.is_activity() && !self.is_over(config) && !config.nodes().any(|node| self.is_transient(node))
    }

    /// A timer that always leaves the state of `late` before that is due.
    pub(crate) fn earlier_timer(&self, late: TimerId) -> Option<TimerId> {
        let (state, delay) = (self.timer(late).state?, self.timer(late).delay);
        let always_leaves = |&early: &TimerId| {
            let timer = self.timer(early);
            let arrows = timer.state.map_or(&[][..], |state| self.arrows_for(state, Some(&timer.label)));
            (timer.delay, early) < (delay, late)
                && arrows.iter().all(|&edge| self.model().edge(edge).reach == Reach::External)
                && arrows.iter().any(|&edge| self.guard(edge).is_none() && !self.has_prerequisites(edge))
        };
        let around = std::iter::once(state).chain(self.model().ancestors(state));
        around.flat_map(|state| &self.program.node(state).timers).copied().find(always_leaves)
    }
}

/// Adds the waits that a search tries: for each timer before which no arrow fires, and with
/// [`Clock::Moments`] some others.
pub(in crate::internal::machine) fn waits(
    machine: &Machine,
    config: &Configuration,
    may_move: impl Fn(NodeId) -> bool,
    attempt: &mut Attempt<'_>,
    moves: &mut Vec<Move>,
) {
    let timers = &config.memory().timers;
    let is_blocked = |running: &Running| machine.timer(running.timer).state.is_some_and(|it| !may_move(it));
    if timers.is_empty() || timers.iter().any(is_blocked) || config.nodes().any(|it| machine.is_transient(it))
    {
        return;
    }
    let tries_more = attempt.abstraction.clock == Clock::Moments;
    let skips = attempt.tries_long_waits;
    for &awaited in timers.iter().dedup_by(|a, b| a.left == b.left) {
        let label = &machine.timer(awaited.timer).label;
        if machine.awaited_timer(config, label) != Some(awaited) {
            continue;
        }
        every_way(machine, config, &Trigger::Event(label.clone()), attempt, moves, |run| {
            run.take_given(|_| true)?;
            let mut passed = 0;
            run.pass_time(awaited.left, |run| {
                passed += usize::from(run.step.edges().next().is_some());
                passed == 0 || skips && run.choices_made() <= LONG_WAIT
            })?;
            run.forget_inputs();
            let is_useful = passed == 0 || passed > LONG_WAIT;
            if is_useful && run.step.marks.contains(&Mark::Expired(awaited.timer)) {
                Ok(())
            } else {
                Err(Blocked)
            }
        });
    }
    for time in tries_more.then(|| moments(machine, timers)).into_iter().flatten() {
        fire(machine, config, &Trigger::Wait(time), attempt, moves);
    }
}

/// The times from now at which a timer, if started, would be due with a running one, and the times between those.
fn moments(machine: &Machine, timers: &[Running]) -> Vec<u64> {
    let next = timers[0].left;
    let ties = timers.iter().cartesian_product(&machine.program.timers);
    let ties = ties.filter_map(|(running, other)| running.left.checked_sub(other.delay));
    let ties = ties.filter(|&time| time < next).chain([0, next]).sorted_unstable().dedup().collect_vec();
    let between = ties.array_windows().map(|[early, late]| early.midpoint(*late));
    between
        .chain(ties.iter().copied())
        .filter(|time| (1..next).contains(time))
        .unique()
        .take(PARTIAL_WAITS)
        .collect()
}

impl Execution<'_, '_> {
    pub(in crate::internal::machine) fn start_timer(&mut self, id: TimerId) {
        if self.attempt.abstraction.clock == Clock::None {
            return;
        }
        let timer = self.machine.timer(id);
        let left = match self.attempt.overlay.at(|| Spot::Timer(id)) {
            Some(&Mutation::WrongDelay { timer, delay }) if timer == id => delay,
            Some(_) if timer.state.is_some() => {
                // A mutant may have left the timer running.
                self.cancel_timers(|running| running == id);
                timer.delay
            }
            _ => timer.delay,
        };
        let started = Running { left, timer: id };
        // Delayed events that are due together come in the order in which they were sent.
        let last_before =
            if timer.state.is_some() { started } else { Running { timer: TimerId(u32::MAX), ..started } };
        self.config.remember(|memory| {
            memory.timers.insert(memory.timers.partition_point(|&other| other <= last_before), started)
        });
        self.started.push(id);
    }

    pub(in crate::internal::machine) fn cancel_timers(&mut self, is_cancelled: impl Fn(TimerId) -> bool) {
        if self.config.memory().timers.iter().any(|running| is_cancelled(running.timer)) {
            self.config.remember(|memory| memory.timers.retain(|running| !is_cancelled(running.timer)));
            self.started.retain(|&timer| !is_cancelled(timer));
        }
    }

    /// Runs a `<cancel>`.
    pub(in crate::internal::machine) fn cancel_sends(&mut self, send_id: &str) {
        let (machine, overlay) = (self.machine, self.attempt.overlay);
        let survivor = self.config.memory().timers.iter().find_map(|&running| {
            match overlay.fault_of(machine, running) {
                Some(TimerFault::SurvivesCancel) => Some(running.timer),
                _ => None,
            }
        });
        self.cancel_timers(|timer| {
            machine.timer(timer).send_id.as_deref() == Some(send_id) && Some(timer) != survivor
        });
    }

    /// Notes whether an event has started a timer while an older one runs on. Then it matters when the event is sent.
    pub(super) fn note_overlap(&mut self) {
        let (starts, keeps) =
            (!self.started.is_empty(), self.config.memory().timers.len() > self.started.len());
        let report = &mut *self.attempt.report;
        report.overlaps_timers |= starts && keeps;
        report.starts_timer |= starts;
        report.keeps_timer |= keeps;
    }

    /// Waits for the timer with this label. `None` if the label is an event that can be sent.
    pub(super) fn wait_for(&mut self, label: &str) -> Option<Outcome> {
        let machine = self.machine;
        if machine.program.timers.is_empty() {
            return None;
        }
        if let Some(awaited) = machine.awaited_timer(&self.config, label) {
            let waited = self.pass_time(awaited.left, |_| true);
            let has_fired = self.step.marks.contains(&Mark::Expired(awaited.timer));
            return Some(if has_fired { waited } else { Err(Blocked) });
        }
        let drawn = self.config.nodes().filter_map(|state| machine.timer_in(state, label)).collect_vec();
        if drawn.is_empty() {
            return None;
        }
        // With no clock, any timer of an active state may be the next to fire.
        let possible = drawn.into_iter().filter(|&timer| machine.earlier_timer(timer).is_none());
        let possible = possible.filter(|_| self.attempt.abstraction.clock == Clock::None).collect_vec();
        let site = Site::Text(machine.timer(*possible.first().unwrap_or(&TimerId(0))).span);
        Some(self.choose(site, possible.len()).and_then(|chosen| self.expire(possible[chosen])))
    }

    /// Lets `time` pass, and fires the timers that are due on the way. `goes_on` is asked after each early one.
    pub(super) fn pass_time(&mut self, time: u64, mut goes_on: impl FnMut(&Self) -> bool) -> Outcome {
        self.step.waited = Some(time);
        let mut left = time;
        for fired in 0..MOST_FIRINGS {
            let Some(&next) = self.config.memory().timers.first() else { return Ok(()) };
            let passing = next.left.min(left);
            if fired > 0 && passing > 0 && !goes_on(self) {
                return Err(Blocked);
            }
            left -= passing;
            self.config.remember(|memory| {
                memory.timers.iter_mut().for_each(|running| running.left -= passing);
                if next.left == passing {
                    memory.timers.remove(0);
                }
            });
            if next.left > passing {
                return Ok(());
            }
            if fired > 0 {
                self.mark(Mark::Then);
            }
            self.expire(next.timer)?;
        }
        self.attempt.report.cutoff.get_or_insert(Cutoff::Clock);
        Err(Blocked)
    }

    fn expire(&mut self, id: TimerId) -> Outcome {
        let timer = self.machine.timer(id);
        self.mark(Mark::Expired(id));
        if let Some(state) = timer.state.filter(|&state| !self.config.is_at(state)) {
            return self.expire_outside(id, state);
        }
        if timer.repeats {
            self.start_timer(id);
        }
        let chosen = match timer.state {
            Some(state) => self
                .select_at(state, Some(&timer.label))?
                .map(|edge| -> Transition { smallvec![edge] })
                .into_iter()
                .collect(),
            None => self.select(Some(&timer.label))?,
        };
        if chosen.is_empty() { Ok(()) } else { self.run(&chosen) }
    }
}
