//! A* over a state and the goals still missing: exact, and quick where goals are few.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashMap;

use super::budget::Budget;
use super::goals::Goals;
use super::graph::{Cost, Direction, Graph, NONE};
use super::paths::{Search, weight};
use super::solver::Best;
use crate::work::Cancelled;

/// The work of one look-up in the table of positions, in arcs looked at.
const LOOK_UP: usize = 6;

struct Visit {
    state: u32,
    missing: u64,
    cost: Cost,
    parent: u32,
    arc: u32,
}

/// Improves the tour or the bound of `best`, until they meet or the budget is spent.
pub(super) fn search(
    graph: &Graph,
    goals: &Goals,
    best: &mut Best,
    budget: &mut Budget,
) -> Result<(), Cancelled> {
    if goals.len() >= 64 {
        return Ok(());
    }
    let Some(estimate) = Estimate::new(graph, goals, budget)? else { return Ok(()) };
    let start = Visit {
        state: graph.rest(),
        missing: (1 << goals.len()) - 1,
        cost: Cost::default(),
        parent: NONE,
        arc: NONE,
    };
    let mut known = FxHashMap::from_iter([((start.state, start.missing), start.cost)]);
    let mut open = BinaryHeap::from([Reverse((Cost::default(), 0, 0))]);
    let mut visits = vec![start];
    while let Some(Reverse((at_least, _, index))) = open.pop() {
        let Visit { state, missing, cost, .. } = visits[index as usize];
        best.raise(at_least);
        if best.is_proved() || budget.is_spent() {
            return Ok(());
        }
        if missing == 0 && state == graph.rest() {
            let trail =
                std::iter::successors(visits.get(index as usize), |at| visits.get(at.parent as usize));
            let mut tour: Vec<u32> = trail.map(|visit| visit.arc).filter(|&arc| arc != NONE).collect();
            tour.reverse();
            best.offer(graph, tour);
            break;
        }
        if known.get(&(state, missing)).is_some_and(|&least| least < cost) {
            continue;
        }
        for &arc in &graph.leaving[state] {
            let missing = goals.on_arc[arc].iter().fold(missing, |missing, goal| missing & !(1 << goal));
            let (state, cost) = (graph.head(arc), cost + graph.cost(arc));
            let at_least = cost + estimate.still_to_pay(graph, state, missing);
            if at_least < best.cost && known.get(&(state, missing)).is_none_or(|&least| cost < least) {
                known.insert((state, missing), cost);
                open.push(Reverse((at_least, missing.count_ones(), visits.len() as u32)));
                visits.push(Visit { state, missing, cost, parent: index, arc });
            }
        }
        budget.spend(LOOK_UP * (graph.leaving[state].len() + 1))?;
    }
    best.raise(best.cost);
    Ok(())
}

struct Estimate {
    /// For each goal and state, the weight of the cheapest way through the goal to the rest.
    detours: Vec<Vec<u64>>,
    /// Goals that each need a step of their own.
    separate: u64,
}

impl Estimate {
    fn new(graph: &Graph, goals: &Goals, budget: &mut Budget) -> Result<Option<Self>, Cancelled> {
        let mut estimate = Self { detours: Vec::new(), separate: 0 };
        let mut search = Search::new(graph, Direction::Backward);
        for (arcs, goal) in goals.arcs.iter().zip(0..) {
            if budget.is_spent() {
                return Ok(None);
            }
            let onward = |arc| graph.suite_cost(graph.steps(arc) + graph.to_rest.steps(graph.head(arc)), 0);
            search.start(arcs.iter().map(|&arc| (graph.tail(arc), weight(onward(arc)))));
            while search.settle().is_some() {}
            budget.spend(search.take_work())?;
            estimate.detours.push(search.weights.clone());
            let is_own_step = |&arc: &u32| {
                graph.steps(arc) == 1
                    && goals.on_arc[arc].iter().all(|other| estimate.separate >> other & 1 == 0)
            };
            estimate.separate |= u64::from(arcs.iter().all(is_own_step)) << goal;
        }
        Ok(Some(estimate))
    }

    fn still_to_pay(&self, graph: &Graph, state: u32, mut missing: u64) -> Cost {
        let steps = graph.to_rest.steps(state).max(u64::from((missing & self.separate).count_ones()));
        let mut longest = weight(graph.suite_cost(steps, 0));
        while missing != 0 {
            longest = longest.max(self.detours[missing.trailing_zeros() as usize][state as usize]);
            missing &= missing - 1;
        }
        Cost { total: longest / 2, walks: longest % 2 }
    }
}
