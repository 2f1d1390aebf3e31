//! A state chart, run to completion by the W3C SCXML algorithm.

pub(super) mod defer;
mod enter;
pub(super) mod ignore;
mod livelock;
mod microstep;
mod mutated;
mod select;
pub(super) mod time;

use rustc_hash::FxHashSet;
use smallvec::{SmallVec, smallvec};

use super::Machine;
use super::abstraction::Clock;
use super::drawing::Drawing;
use super::execution::{Attempt, Blocked, Execution, Outcome, Site, every_way};
use super::step::{Configuration, Mark, Move, Token, Trigger};
use crate::internal::model::{EdgeId, NodeId, NodeKind};

/// How many rounds of arrows one step may fire before it counts as endless.
const ROUNDS: usize = 10_000;

/// Arrows out of one node that fire as one: several for a fork, else one.
type Transition = SmallVec<[EdgeId; 1]>;

/// The events that a descriptor such as `error.* done` listens for, as prefixes.
pub(crate) fn prefixes(descriptors: &str) -> impl Iterator<Item = &str> {
    descriptors.split_whitespace().map(|descriptor| descriptor.trim_end_matches(".*").trim_end_matches('.'))
}

pub(super) fn listens_for(descriptors: &str, event: &str) -> bool {
    prefixes(descriptors).any(|prefix| {
        prefix == "*"
            || event.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'))
    })
}

impl Drawing {
    /// Whether a node is left in the same step that enters it.
    pub(crate) fn is_transient(&self, node: NodeId) -> bool {
        let edges = self.outgoing(node);
        let has_event = || edges.iter().any(|&edge| self.model.edge(edge).event.is_some());
        match self.kind(node) {
            _ if edges.is_empty() => false,
            NodeKind::Choice | NodeKind::Fork | NodeKind::History | NodeKind::DeepHistory => true,
            NodeKind::Join => self.forks(node) || !has_event(),
            NodeKind::Initial => {
                edges.len() == 1 && self.model.edge(edges[0]).guard.is_none() && !has_event()
            }
            _ => false,
        }
    }

    /// The active states with no active state inside, in document order.
    pub(crate) fn leaves<'a>(&'a self, config: &'a Configuration) -> impl Iterator<Item = NodeId> {
        let mut active = config.nodes().peekable();
        std::iter::from_fn(move || {
            loop {
                let node = active.next()?;
                if active.peek().is_none_or(|&next| !self.tree.holds(node, next)) {
                    return Some(node);
                }
            }
        })
    }

    /// Whether a composite state has reached its final state, in each region that has one.
    pub(crate) fn is_complete(&self, config: &Configuration, state: NodeId) -> bool {
        if self.kind(state) == NodeKind::Parallel {
            let mut regions =
                self.regions(state).filter(|&region| self.is_executable() || self.has_final(region));
            return regions.all(|region| self.is_complete(config, region));
        }
        let mut children =
            config.nodes().filter(|&node| self.model.node(node).parent == Some(state)).peekable();
        children.peek().is_some() && children.all(|child| self.kind(child) == NodeKind::Final)
    }

    /// Whether nothing is active but a top-level final state, a terminate node, or finished top-level regions.
    pub(super) fn has_finished(&self, config: &Configuration) -> bool {
        if matches!(config.tokens[..], [Token::At(only)] if self.kind(only) == NodeKind::Terminate) {
            return true;
        }
        let mut top = config.nodes().filter(|&node| self.model.node(node).parent.is_none()).peekable();
        top.peek().is_some()
            && top.all(|node| {
                self.kind(node) == NodeKind::Final
                    || self.ends_on_completion(node) && self.is_complete(config, node)
            })
    }

    /// Whether `node` is the implicit root of a diagram with top-level regions, of which some have a final state.
    pub(crate) fn ends_on_completion(&self, node: NodeId) -> bool {
        self.model.node(node).is_implicit_root() && !self.is_executable() && self.has_final(node)
    }
}

pub(super) fn starts(machine: &Machine, start: NodeId, attempt: &mut Attempt<'_>, moves: &mut Vec<Move>) {
    every_way(machine, &machine.before_start(), &Trigger::Start(start), attempt, moves, |run| {
        run.take_given(|_| true)?;
        run.enter_states(&[(smallvec![start], None)])?;
        // A drawn choice right after the start is left by a step of its own, so that the tester sees it.
        if machine.drawing.is_executable() {
            run.run_to_completion()?;
        }
        run.forget_inputs();
        Ok(())
    });
}

/// What the tester can try, for arrows out of the states that `may_move` allows. Inner states come first.
pub(super) fn triggers(
    machine: &Machine,
    config: &Configuration,
    clock: Clock,
    may_move: impl Fn(NodeId) -> bool,
) -> Vec<Trigger> {
    let drawing = &machine.drawing;
    if machine.is_over(config) {
        return Vec::new();
    }
    let passing = config.nodes().find(|&node| drawing.is_transient(node));
    let mut sources: SmallVec<[NodeId; 4]> =
        config.nodes().filter(|&node| passing.map_or_else(|| may_move(node), |only| only == node)).collect();
    sources.sort_by_key(|&node| !drawing.model.node(node).children.is_empty());
    let mut triggers = Vec::new();
    for source in sources {
        let edges = drawing.outgoing(source);
        for &edge in if drawing.forks(source) { &edges[..1] } else { edges } {
            match machine.program.event(edge) {
                Some(descriptors) if drawing.is_executable() => {
                    let is_external = |name: &&str| !name.starts_with("done.state");
                    triggers.extend(
                        prefixes(descriptors).filter(is_external).map(|name| Trigger::Event(name.into())),
                    );
                }
                Some(event) if passing.is_none() => triggers.push(Trigger::Event(event.clone())),
                None if drawing.is_executable() => {}
                _ => triggers.push(Trigger::Arrow(edge)),
            }
        }
    }
    triggers.retain(|trigger| match trigger {
        Trigger::Event(event) if machine.has_timers_or_cannot() => {
            let is_timer = match clock {
                Clock::None => machine.timers().any(|(_, timer)| timer.label == *event),
                _ => {
                    machine.awaited_timer(config, event).is_some()
                        || config.nodes().any(|state| machine.timer_in(state, event).is_some())
                }
            };
            if is_timer { clock == Clock::None } else { !config.nodes().any(|it| machine.forbids(it, event)) }
        }
        _ => true,
    });
    if triggers.len() > 8 {
        let mut seen = FxHashSet::default();
        triggers.retain(|trigger| seen.insert(trigger.clone()));
    } else {
        for at in (1..triggers.len()).rev() {
            if triggers[..at].contains(&triggers[at]) {
                triggers.remove(at);
            }
        }
    }
    triggers
}

pub(super) fn fire(
    machine: &Machine,
    config: &Configuration,
    trigger: &Trigger,
    attempt: &mut Attempt<'_>,
    moves: &mut Vec<Move>,
) {
    every_way(machine, config, trigger, attempt, moves, |run| {
        run.take_given(|_| true)?;
        match trigger {
            Trigger::Event(event) => run.wait_for(event).unwrap_or_else(|| run.send(event))?,
            Trigger::Arrow(edge) => {
                let chosen = run.select_arrow(*edge)?;
                if run.lacks(*edge) {
                    return Err(Blocked);
                }
                run.run(&[chosen])?;
            }
            Trigger::Wait(time) => run.pass_time(*time, |_| true)?,
            Trigger::Start(_) => return Err(Blocked),
        }
        if run.step.waited.is_none() {
            run.note_overlap();
        }
        run.forget_inputs();
        Ok(())
    });
}

impl Execution<'_, '_> {
    fn send(&mut self, event: &str) -> Outcome {
        let chosen = self.select(Some(event))?;
        match chosen.first() {
            None => {
                let abstraction = self.attempt.abstraction;
                let is_probe = self.step.marks.iter().any(|&mark| abstraction.probes_for(mark));
                if !is_probe && !self.attempt.allows_ignored && !abstraction.sends_ignored {
                    return Err(Blocked);
                }
                self.ignore(event);
                self.fail_to_ignore(event)?;
            }
            Some(first) if defer::defers(self.machine.model(), first) => {
                self.microstep(&chosen)?;
                self.config.remember(|memory| memory.deferred.push(first[0]));
            }
            Some(_) => self.run(&chosen)?,
        }
        self.restart_wrongly(event);
        Ok(())
    }

    /// Fires `chosen`, and all that follows from it without a further event.
    fn run(&mut self, chosen: &[Transition]) -> Outcome {
        self.microstep(chosen)?;
        self.run_to_completion()?;
        self.release_deferred()
    }

    fn forget_inputs(&mut self) {
        if !self.config.memory().assumed.is_empty() {
            self.config.remember(|memory| memory.assumed.clear());
        }
    }

    fn run_to_completion(&mut self) -> Outcome {
        let drawing = &self.machine.drawing;
        let mut rounds = livelock::Rounds::default();
        for _ in 0..ROUNDS {
            let chosen =
                if drawing.is_executable() { self.next_of_program()? } else { self.next_of_drawing()? };
            if chosen.is_empty() {
                return Ok(());
            }
            if self.is_livelock(&chosen, &mut rounds) {
                self.note_loop(chosen[0][0]);
                return Err(Blocked);
            }
            self.mark(Mark::Then);
            self.microstep(&chosen)?;
        }
        let Some(last) = self.step.edges().last() else { return Err(Blocked) };
        let arrows = self.note_loop(last);
        let message = format!(
            "this step never ends: the arrows {} go on firing by themselves, {ROUNDS} times and more",
            self.machine.loop_name(&arrows)
        );
        self.attempt.report.cutoff.get_or_insert(super::Cutoff::EndlessStep);
        self.attempt.report.fault(drawing.model.edge(last).span, message);
        Err(Blocked)
    }

    /// Arrows with no event first, then those for raised events, then those for events that the chart sent itself.
    fn next_of_program(&mut self) -> Outcome<SmallVec<[Transition; 1]>> {
        if self.machine.drawing.has_finished(&self.config) {
            self.cancel_timers(|_| true);
            return Ok(SmallVec::new());
        }
        let mut chosen = self.select(None)?;
        while chosen.is_empty()
            && let Some(event) = self.raised.pop_front().or_else(|| self.sent.pop_front())
        {
            chosen = self.select(Some(&event))?;
        }
        Ok(chosen)
    }

    /// The next arrow out of a choice, a fork, a join, or a start marker whose arrow repeats the event that entered it.
    fn next_of_drawing(&mut self) -> Outcome<SmallVec<[Transition; 1]>> {
        let (drawing, program) = (&self.machine.drawing, &self.machine.program);
        let repeating = |node: NodeId| -> Vec<EdgeId> {
            let Trigger::Event(event) = &self.step.trigger else { return Vec::new() };
            let is_fresh =
                drawing.kind(node) == NodeKind::Initial && self.step.marks.contains(&Mark::Entered(node));
            let edges = if is_fresh { drawing.outgoing(node) } else { &[] };
            edges.iter().copied().filter(|&edge| program.event(edge) == Some(event)).collect()
        };
        let way_on = |node: NodeId| {
            let edges =
                if drawing.is_transient(node) { drawing.outgoing(node).to_vec() } else { repeating(node) };
            (!edges.is_empty()).then_some((node, edges))
        };
        let Some((node, edges)) = self.config.nodes().find_map(way_on) else { return Ok(SmallVec::new()) };
        let edge =
            if drawing.forks(node) { edges[0] } else { edges[self.choose(Site::Node(node), edges.len())?] };
        Ok(smallvec![self.select_arrow(edge)?])
    }
}
