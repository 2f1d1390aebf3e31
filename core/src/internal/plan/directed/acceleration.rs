//! Loop acceleration: tells how often a loop that only adds to variables will run the same way, without running it.
//!
//! Each round adds the same to each linear comparison. So up to the round in which one of them could change its truth,
//! every guard gives what it gave in the round that was seen, and the same steps are taken.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};
use smol_str::SmolStr;

use crate::internal::expr::{Expr, Linear, Number, Value, VarId};
use crate::internal::machine::{Configuration, Machine, Step, Trigger};
use crate::internal::plan::updates::{Interval, Present, interval};

/// Past this size, rounding could hide a change of truth.
const LARGEST: f64 = 1e14;

/// A part of a walk.
#[derive(Clone, Debug)]
pub(crate) enum Leg {
    Step(Arc<Step>),
    /// A loop, and how often it is run.
    Repeat(Arc<[Leg]>, usize),
}

impl Leg {
    pub(super) fn steps(&self) -> usize {
        let mut steps = 0_usize;
        self.each_once(1, &mut |_, times| steps = steps.saturating_add(times));
        steps
    }

    /// Visits each step that is written in the leg, with the number of times that it is taken.
    pub(super) fn each_once<'a>(&'a self, times: usize, visit: &mut impl FnMut(&'a Step, usize)) {
        match self {
            Self::Step(step) => visit(step, times),
            Self::Repeat(legs, rounds) => {
                legs.iter().for_each(|leg| leg.each_once(times.saturating_mul(*rounds), visit))
            }
        }
    }

    /// Adds every step, in order.
    pub(crate) fn unroll<'a>(&'a self, steps: &mut Vec<&'a Step>) {
        match self {
            Self::Step(step) => steps.push(step),
            Self::Repeat(legs, rounds) => {
                (0..*rounds).flat_map(|_| legs.iter()).for_each(|leg| leg.unroll(steps))
            }
        }
    }
}

/// A comparison in some condition.
struct Test {
    names: Vec<VarId>,
    /// Its left side less its right, if that is linear.
    sum: Option<Linear>,
    /// The one event for which it is evaluated. `None` if any step may evaluate it.
    event: Option<SmolStr>,
}

pub(super) struct Accelerator<'a> {
    machine: &'a Machine,
    tests: Vec<Test>,
}

/// A loop that can be run again.
pub(super) struct Loop {
    /// How many more rounds are sure to go the same way.
    pub(super) rounds: usize,
    changes: FxHashMap<VarId, Number>,
}

impl Loop {
    /// `config` after so many more rounds.
    pub(super) fn after(&self, config: &Configuration, rounds: usize) -> Option<Configuration> {
        let (mut values, rounds) =
            (config.memory().values.clone(), Number::from(i64::try_from(rounds).ok()?));
        for (&name, change) in &self.changes {
            values[name] = Value::Number(values[name].as_number()?.checked_add(change.checked_mul(rounds)?)?);
        }
        let mut after = config.clone();
        after.remember(|memory| memory.values = values);
        Some(after)
    }
}

impl<'a> Accelerator<'a> {
    pub(super) fn new(machine: &'a Machine) -> Self {
        let mut tests = Vec::new();
        let mut add = |condition: &Expr, event: Option<&str>| {
            for test in condition.comparisons() {
                let sum = test.as_difference().map(|(sum, _)| sum);
                tests.push(Test { names: test.names(), sum, event: event.map(SmolStr::from) });
            }
        };
        if machine.is_activity() || machine.is_executable() {
            machine.conditions().iter().for_each(|condition| add(condition, None));
        } else {
            machine.conditions_of_effects().for_each(|condition| add(condition, None));
            for (edge, drawn) in machine.model().edges() {
                let event = machine.event(edge).filter(|_| !machine.is_transient(drawn.from));
                machine.guard_expr(edge).into_iter().for_each(|guard| add(guard, event));
            }
        }
        Self { machine, tests }
    }

    /// The loop that `legs` are, if they lead from `before` to `after` and these differ only in their variables.
    /// `is_tracked` tells which variables the search follows.
    pub(super) fn repeat(
        &self,
        before: &Configuration,
        legs: &[Leg],
        after: &Configuration,
        is_tracked: impl Fn(VarId) -> bool,
    ) -> Option<Loop> {
        let (machine, present) = (self.machine, Present(self.machine, before));
        let mut changes = FxHashMap::default();
        for (name, (old, new)) in VarId::enumerate(before.memory().values.iter().zip(&after.memory().values))
        {
            if old != new {
                changes.insert(name, new.as_number()?.checked_sub(old.as_number()?)?);
            }
        }
        let (mut assignments, mut events, mut evaluates_all) = (Vec::new(), FxHashSet::default(), false);
        for leg in legs {
            leg.each_once(1, &mut |step, times| {
                let run = step.effects().flat_map(|effect| &machine.effect(effect).assignments);
                assignments.extend(run.filter(|it| is_tracked(it.variable)).map(|it| (it, times as f64)));
                events.extend(step.edges().filter_map(|edge| machine.event(edge)));
                events.extend(if let Trigger::Event(event) = &step.trigger { Some(&**event) } else { None });
                evaluates_all |=
                    step.waited.is_some() || step.edges().any(|edge| machine.model().edge(edge).defers);
            });
        }
        evaluates_all |= !before.memory().deferred.is_empty();

        // How far each variable can stray within a round from its value at the start of that round.
        let mut strays: FxHashMap<VarId, f64> =
            assignments.iter().map(|(it, _)| (it.variable, 0.0)).collect();
        for &(assignment, times) in &assignments {
            let variable = assignment.variable;
            let added = Linear::of(&assignment.value).and_then(|mut sum| {
                (sum.terms.remove(&variable)? == Number::ONE).then_some(())?;
                let (low, high) =
                    interval(&sum, |name| present.range(name).filter(|_| !strays.contains_key(&name)))?;
                Some(low.abs().max(high.abs()))
            });
            let is_changed = |name: &VarId| changes.contains_key(name);
            if added.is_none() && (is_changed(&variable) || assignment.value.names().iter().any(is_changed)) {
                return None;
            }
            *strays.get_mut(&variable)? += added.map_or(f64::INFINITY, |added| added * times);
        }

        let mut rounds = f64::INFINITY;
        for (&name, change) in &changes {
            let ((value, _), (least, most)) = (present.range(name)?, machine.variable(name).domain.range()?);
            for end in [least, most].into_iter().filter(|end| end.is_finite()) {
                let room = (value - end, value - end);
                rounds = rounds.min(rounds_to_zero(room, change.approximate(), *strays.get(&name)?, true)?);
            }
        }
        for test in self.tests.iter().filter(|test| test.names.iter().any(|name| changes.contains_key(name)))
        {
            let is_evaluated =
                evaluates_all || test.event.as_ref().is_none_or(|event| events.contains(&**event));
            let Some(sum) = &test.sum else {
                (!is_evaluated).then_some(())?;
                continue;
            };
            let (mut slope, mut stray) = (Number::ZERO, 0.0);
            for (name, factor) in &sum.terms {
                slope =
                    slope.checked_add(factor.checked_mul(*changes.get(name).unwrap_or(&Number::ZERO))?)?;
                stray += factor.approximate().abs() * strays.get(name).unwrap_or(&0.0);
            }
            if slope != Number::ZERO {
                let values = interval(sum, |name| present.range(name))?;
                rounds = rounds.min(rounds_to_zero(values, slope.approximate(), stray, is_evaluated)?);
            }
        }
        (2.0..LARGEST).contains(&rounds).then_some(Loop { rounds: rounds as usize, changes })
    }
}

/// The last round in which a sum stays clear of zero. It starts round 0 within `values`, gains `slope` a round, and
/// strays by `stray` on the way. A sum that the loop does not evaluate may hold zero, and only stops it at its ends.
fn rounds_to_zero((low, high): Interval, slope: f64, stray: f64, is_evaluated: bool) -> Option<f64> {
    let (low, high) = if slope > 0.0 { (low, high) } else { (-high, -low) };
    let stray = stray + slope.abs() / 1e3;
    let rounds =
        |end: f64| (end > -LARGEST * slope.abs().min(1.0)).then(|| ((-end - stray) / slope.abs()).floor());
    match () {
        () if low - stray > 0.0 => Some(f64::INFINITY),
        () if high + stray < 0.0 => rounds(high),
        () if is_evaluated => None,
        () if low > 0.0 || low.is_infinite() => Some(f64::INFINITY),
        () => rounds(low),
    }
}
