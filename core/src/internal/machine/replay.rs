//! Picking input values for a run of steps, and running it for real.

use rustc_hash::FxHashMap;

use super::Machine;
use super::abstraction::Abstraction;
use super::execution::{Attempt, Report};
use super::step::{Configuration, Demand, Move, Step};
use crate::internal::expr::{self, Expr, Solution, Value, VarId};
use crate::internal::parallel;

type Inputs = Vec<(VarId, Value)>;

/// A run of the machine from its start, with a value for every input that it reads.
#[derive(Clone, Debug)]
pub struct Walk {
    moves: Vec<Move>,
    /// The position of the move that first reads each value. Sorted by it.
    inputs: Vec<(usize, VarId, Value)>,
}

/// One choice of an input by the tester, which lasts until the input is renewed.
struct Instance {
    input: VarId,
    first_read: Option<usize>,
    /// The moves that need it.
    used_at: Vec<usize>,
}

impl Walk {
    /// Runs `steps`, of which the first is a start, with nothing left out or left open. The steps may come from any
    /// abstraction that allows only real walks. `None` if they cannot be run.
    pub(crate) fn replay(machine: &Machine, steps: &[&Step], report: &mut Report) -> Option<Self> {
        // The plain steps are worked out on all cores first, and checked against the step before them below.
        let mut moves = parallel::map(steps, |_, step| machine.plain_move_alone(step));
        let mut given: FxHashMap<usize, Inputs> = FxHashMap::default();
        let mut inputs = Vec::new();
        // A chart's inputs are chosen anew at each step, so each step is solved alone.
        let stretch = if machine.is_activity() { steps.len().max(1) } else { 1 };
        let abstraction = Abstraction::exact(machine);
        for (at, step) in steps.iter().enumerate() {
            let (done, [next, ..]) = moves.split_at_mut(at) else { break };
            let before = done.last().and_then(Option::as_ref).map(|last| &last.after);
            if next.as_ref().zip(before).is_some_and(|(plain, before)| plain.follows_alone(before)) {
                continue;
            }
            if at % stretch == 0 {
                for (instance, value) in choose_values(machine, &steps[at..at + stretch], at)? {
                    for at in instance.used_at {
                        let given = given.entry(at).or_default();
                        given.retain(|(input, _)| *input != instance.input);
                        given.push((instance.input, value.clone()));
                    }
                    inputs.extend(instance.first_read.map(|at| (at, instance.input, value)));
                }
            }
            let given = given.get(&at).map_or(&[][..], Vec::as_slice);
            let attempt = Attempt { given, ..Attempt::new(&abstraction, report) };
            *next = Some(machine.repeat(step, before, attempt)?);
        }
        inputs.sort_by_key(|&(at, ..)| at);
        Self::of(moves.into_iter().collect::<Option<_>>()?, inputs)
    }

    /// `moves` must have been made with all variables tracked and with these inputs, which are sorted by position.
    pub(crate) fn of(moves: Vec<Move>, inputs: Vec<(usize, VarId, Value)>) -> Option<Self> {
        (!moves.is_empty()).then_some(Self { moves, inputs })
    }

    /// The first `length` moves, and at least the start.
    pub(crate) fn prefix(&self, length: usize) -> Self {
        let length = length.clamp(1, self.moves.len());
        let inputs = self.inputs.iter().take_while(|&&(at, ..)| at < length).cloned().collect();
        Self { moves: self.moves[..length].to_vec(), inputs }
    }

    /// The start, and then a move for each step.
    pub fn moves(&self) -> &[Move] {
        &self.moves
    }

    /// The number of steps. The start is not one.
    pub fn steps(&self) -> usize {
        self.moves.len() - 1
    }

    /// The values that the move at this position is the first to read.
    pub(crate) fn inputs_at(&self, position: usize) -> impl Iterator<Item = (VarId, &Value)> {
        let from_here = &self.inputs[self.inputs.partition_point(|&(at, ..)| at < position)..];
        from_here.iter().take_while(move |&&(at, ..)| at == position).map(|(_, input, value)| (*input, value))
    }

    /// Whether both take the same arrows with the same inputs.
    pub(crate) fn is_same_as(&self, other: &Self) -> bool {
        self.moves.len() == other.moves.len()
            && self.inputs == other.inputs
            && self
                .moves
                .iter()
                .zip(&other.moves)
                .all(|(ours, theirs)| ours.step.takes_same_arrows(&theirs.step))
    }
}

impl Machine {
    /// The move from `before` that does what `step` did.
    fn repeat(&self, step: &Step, before: Option<&Configuration>, mut attempt: Attempt<'_>) -> Option<Move> {
        let plain = before.zip(step.edges().next()).and_then(|(before, edge)| self.plain_move(before, edge));
        if let Some(plain) = plain.filter(|plain| attempt.given.is_empty() && plain.step.marks == step.marks)
        {
            return Some(plain);
        }
        attempt.allows_ignored = step.edges().next().is_none();
        let mut ways = self.moves_for(before, &step.trigger, &mut attempt);
        ways.retain(|way| way.step.takes_same_arrows(step));
        let effects_alike = ways.iter().position(|way| way.step.effects().eq(step.effects()));
        let mut way = ways.into_iter().nth(effects_alike.unwrap_or(0))?;
        // A test may give an input that only a faulty system would read.
        for read in step.demands.iter().filter(|demand| matches!(demand, Demand::Read(_))) {
            if !way.step.demands.contains(read) {
                way.step.demands.push(read.clone());
            }
        }
        Some(way)
    }

    /// Values with which one step can be taken, whatever comes before and after it.
    pub(crate) fn values_for_step(&self, step: &Step) -> Option<Inputs> {
        Some(
            choose_values(self, &[step], 0)?
                .into_iter()
                .map(|(instance, value)| (instance.input, value))
                .collect(),
        )
    }
}

fn choose_values(
    machine: &Machine,
    steps: &[&Step],
    first_position: usize,
) -> Option<Vec<(Instance, Value)>> {
    if steps.iter().all(|step| step.demands.is_empty()) {
        return Some(Vec::new());
    }
    let variables = machine.program.scope.variables();
    let mut instances: Vec<Instance> = Vec::new();
    let mut current: Vec<Option<usize>> = vec![None; variables.len()];
    let (mut constraints, mut preferred): (Vec<Expr>, Vec<Expr>) = Default::default();
    for (at, step) in (first_position..).zip(steps) {
        for demand in &step.demands {
            let names = match demand {
                Demand::Read(input) => vec![*input],
                Demand::Holds(constraint) | Demand::Prefers(constraint) => constraint.names(),
                Demand::Renewed(input) => {
                    current[input.index()] = None;
                    continue;
                }
            };
            for input in names {
                let id = *current[input.index()].get_or_insert_with(|| {
                    instances.push(Instance { input, first_read: None, used_at: Vec::new() });
                    instances.len() - 1
                });
                instances[id].used_at.push(at);
                if matches!(demand, Demand::Read(_)) {
                    instances[id].first_read.get_or_insert(at);
                }
            }
            let instance = |input: VarId| VarId(current[input.index()].unwrap_or(0) as u32);
            match demand {
                Demand::Holds(constraint) => constraints.push(constraint.rename(&instance)),
                Demand::Prefers(constraint) => preferred.push(constraint.rename(&instance)),
                Demand::Read(_) | Demand::Renewed(_) => {}
            }
        }
    }
    let domain = |id: VarId| &variables[instances[id.index()].input.index()].domain;
    let solve = |all: &[Expr]| match expr::solve(all, &|id| domain(id).clone()) {
        Solution::Values(solved) => Some(solved),
        _ => None,
    };
    let best = (!preferred.is_empty()).then(|| solve(&[&constraints[..], &preferred].concat())).flatten();
    let solved = best.or_else(|| solve(&constraints))?;
    let mut values: Vec<Value> =
        (0..instances.len() as u32).map(|id| domain(VarId(id)).default_value()).collect();
    solved.into_iter().for_each(|(id, value)| values[id.index()] = value);
    Some(instances.into_iter().zip(values).collect())
}
