//! Running a test of a state chart, which may let the system go another way than the planned one.

use std::borrow::Cow;

use itertools::Itertools;

use super::{Answer, End, Session};
use crate::internal::binding::{Call, Expected};
use crate::internal::machine::{Move, Trigger, Walk};
use crate::internal::run::Error;
use crate::internal::run::blame::{Difference, Site, Symptom};
use crate::internal::run::space::{Action, Ways};

/// A test stops where the model could be in more places than this, all of which look the same.
const MOST_BELIEFS: usize = 256;
/// How far a test searches for a way back to its plan, and how often it does so beyond once for each step.
const REJOINING_PLACES: usize = 2_000;
const SPARE_REJOININGS: usize = 8;

/// The ways that a chart may have gone, given all that the system has shown.
#[derive(Default)]
struct Beliefs {
    /// Moves, each with the position of the one before it.
    moves: Vec<(Option<usize>, Move)>,
    /// The last move of each way that is still possible. The plan follows the first.
    heads: Vec<usize>,
}

/// One way in which a step may go.
struct Candidate<'c> {
    before: Option<usize>,
    taken: Move,
    expected: Cow<'c, Expected>,
}

impl Beliefs {
    fn add(&mut self, before: Option<usize>, taken: Move) -> usize {
        self.moves.push((before, taken));
        self.moves.len() - 1
    }

    fn moves_to(&self, head: Option<usize>) -> Vec<Move> {
        let back = std::iter::successors(head, |&at| self.moves[at].0);
        let mut moves = back.map(|at| self.moves[at].1.clone()).collect_vec();
        moves.reverse();
        moves
    }
}

/// Why a chart stopped following a plan.
enum Stop {
    Ended(End),
    /// The move at this position went another way.
    Strayed(usize),
    /// The next step may not be possible where the system is.
    Lost,
}

impl Session<'_> {
    pub(super) fn run_chart(
        &mut self,
        walk: &Walk,
        missed: &mut Vec<(usize, Action, Move)>,
    ) -> Result<End, Error> {
        let (mut plan, mut beliefs, mut done) = (Cow::Borrowed(walk), Beliefs::default(), 0);
        loop {
            let at = match self.follow(&plan, done, &mut beliefs)? {
                Stop::Ended(End::Passed(_)) if !missed.is_empty() => {
                    return Ok(End::Passed(Some(plan.into_owned())));
                }
                Stop::Ended(end) => return Ok(end),
                Stop::Lost => None,
                Stop::Strayed(at) => Some(at),
            };
            let actions = Action::all_of(self.space.machine, &plan);
            let went = self.walk_to(&beliefs, beliefs.heads.first().copied(), None, &plan);
            missed.extend(at.map(|at| (at, actions[at].clone(), plan.moves()[at].clone())));
            let may_go_on = at.is_some() && missed.len() <= walk.steps() + SPARE_REJOININGS;
            done = went.moves().len();
            match may_go_on.then(|| self.rejoin(&went, &actions, missed)).transpose()?.flatten() {
                Some(next) => plan = Cow::Owned(next),
                None => return Ok(End::Passed(Some(went))),
            }
        }
    }

    /// The moves up to `head`, and then `last`, with the inputs that `plan` gave them.
    fn walk_to(&self, beliefs: &Beliefs, head: Option<usize>, last: Option<&Move>, plan: &Walk) -> Walk {
        let mut moves = beliefs.moves_to(head);
        moves.extend(last.cloned());
        let actions = Action::all_of(self.space.machine, plan);
        self.space.walk_of(moves, &actions).unwrap_or_else(|| plan.prefix(1))
    }

    /// Sends the steps of `plan` from the position `done` on.
    fn follow(&mut self, plan: &Walk, done: usize, beliefs: &mut Beliefs) -> Result<Stop, Error> {
        let (machine, binding) = (self.space.machine, self.space.binding);
        for call in binding.calls(plan).iter().filter(|call| call.moves.end > done) {
            let (at, head) = (call.moves.start, beliefs.heads.first().copied());
            let planned = &plan.moves()[at];
            if at >= done {
                let Some(mut candidates) = self.candidates(beliefs, call, planned) else {
                    return Ok(Stop::Lost);
                };
                // The system asserts the checks before it says which way it went, so it gets those of every way.
                let is_sure =
                    |check: &&String| candidates.iter().all(|it| it.expected.checks.contains(check));
                let checks = call.expected.checks.iter().filter(is_sure).cloned().collect_vec();
                let answer = self.send(call, &checks)?;
                let cut = |this: &Self| this.walk_to(beliefs, head, Some(planned), plan);
                let reply = match answer {
                    Answer::Shown(reply) => reply,
                    Answer::Skipped(why) => return Ok(Stop::Ended(End::Skipped(cut(self), at, why))),
                    Answer::Failed(kind, got) => {
                        let (walk, symptom) =
                            (cut(self), self.trouble(call, Site::of(machine, planned), kind, got));
                        return Ok(Stop::Ended(self.failed(walk, at, symptom)));
                    }
                };
                let fits = |it: &Candidate<'_>| Difference::new(binding, &it.expected, &reply).is_none();
                let Some(first) = candidates.iter().position(fits) else {
                    let site =
                        Difference::new(binding, &call.expected, &reply).site(binding, planned, &reply);
                    let allowed = candidates.iter().map(|it| &*it.expected).collect_vec();
                    let rivals = candidates[1..].iter().map(|it| Site::of(machine, &it.taken)).collect();
                    let (walk, symptom) =
                        (cut(self), Symptom { rivals, ..self.mismatch(call, site, &allowed, &reply) });
                    return Ok(Stop::Ended(self.failed(walk, at, symptom)));
                };
                if candidates.len() > 1 {
                    candidates =
                        candidates.into_iter().filter(fits).unique_by(|it| it.taken.after.clone()).collect();
                }
                beliefs.heads = candidates.into_iter().map(|it| beliefs.add(it.before, it.taken)).collect();
                if first > 0 {
                    return Ok(Stop::Strayed(at));
                }
            }
            // A move between two drawings of one state asks nothing of the system.
            for jump in &plan.moves()[done.max(at + 1)..call.moves.end] {
                beliefs.heads[0] = beliefs.add(Some(beliefs.heads[0]), jump.clone());
                beliefs.heads.truncate(1);
            }
        }
        Ok(Stop::Ended(End::Passed(None)))
    }

    /// The ways in which the model lets a call go, the planned one first. `None` if it may not be possible at all.
    fn candidates<'c>(
        &self,
        beliefs: &Beliefs,
        call: &'c Call<'_>,
        planned: &Move,
    ) -> Option<Vec<Candidate<'c>>> {
        let (binding, lead) = (self.space.binding, beliefs.heads.first().copied());
        let expected = Cow::Borrowed(&call.expected);
        let mut candidates = vec![Candidate { before: lead, taken: planned.clone(), expected }];
        let trigger = planned.step.waited.map_or_else(|| planned.step.trigger.clone(), Trigger::Wait);
        for before in std::iter::once(lead).chain(beliefs.heads.iter().skip(1).copied().map(Some)) {
            let given = call.inputs.iter().map(|(input, value)| (input.id, value.clone())).collect();
            let ways = self.space.outcomes(before.map(|at| &beliefs.moves[at].1.after), &trigger, given);
            let is_planned =
                |way: &Move| before == lead && way.after == planned.after && way.edges().eq(planned.edges());
            let is_arranged = |way: &Move| {
                !self.abilities.arranges
                    || binding.conditions(way).iter().all(|it| call.conditions.contains(it))
            };
            let known = candidates.len();
            for way in ways.iter().filter(|way| !is_planned(way) && is_arranged(way)) {
                candidates.push(Candidate {
                    before,
                    taken: way.clone(),
                    expected: Cow::Owned(binding.expected(way)),
                });
            }
            if before != lead && candidates.len() == known || candidates.len() > MOST_BELIEFS {
                return None;
            }
        }
        Some(candidates)
    }

    /// `went`, and then what is left of the planned `actions`: as they are if they still take arrows, or else after
    /// the shortest way back to one of their places.
    fn rejoin(
        &self,
        went: &Walk,
        actions: &[Action],
        missed: &[(usize, Action, Move)],
    ) -> Result<Option<Walk>, Error> {
        let (space, done) = (&self.space, went.moves().len());
        let (so_far, planned) = (Action::all_of(space.machine, went), space.trace(actions));
        let as_they_are = [&so_far, &actions[done..]].concat();
        let traced = space.trace(&as_they_are);
        let still_fires =
            |(taken, action): (&Move, &Action)| taken.edges().next().is_none() == action.edges.is_empty();
        let whole = if traced.len() == actions.len() && traced.iter().zip(&as_they_are).all(still_fires) {
            Some(as_they_are)
        } else {
            let Some(here) = traced.get(done - 1).map(|taken| taken.after.clone()) else { return Ok(None) };
            let is_allowed = |action: &Action, _: &Move| missed.iter().all(|(_, other, _)| other != action);
            let ways = Ways::new(space, Some(here), REJOINING_PLACES, is_allowed, &self.progress.work)?;
            let back =
                |at: usize| Some([&so_far, &ways.to(&planned[at - 1].after)?[..], &actions[at..]].concat());
            (done..planned.len()).find_map(back)
        };
        let ends_alike = |walk: &Walk| walk.moves()[done - 1].after == went.moves()[done - 1].after;
        Ok(whole.and_then(|whole| space.walk(&whole)).filter(ends_alike))
    }
}
