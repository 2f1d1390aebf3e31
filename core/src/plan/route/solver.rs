//! Tries the methods from the cheapest to the dearest, until a tour meets the bound.

use super::budget::Budget;
use super::circulation::Relaxation;
use super::goals::Goals;
use super::graph::{Cost, Graph};
use super::{exact, greedy, improve, mend};
use crate::work::{Cancelled, Work};

/// The budgets of the searches.
pub(super) struct Effort {
    pub(super) heuristic: u64,
    pub(super) exact: u64,
}

impl Effort {
    pub(super) const USUAL: Self = Self { heuristic: 10_000_000, exact: 5_000_000 };
}

/// The cheapest tour so far, and what is proved about all tours.
pub(super) struct Best {
    pub(super) tour: Vec<u32>,
    pub(super) cost: Cost,
    pub(super) bound: Cost,
}

impl Best {
    pub(super) fn new(graph: &Graph, tour: Vec<u32>, bound: Cost) -> Self {
        Self { cost: graph.cost_of(&tour), tour, bound }
    }

    pub(super) fn offer(&mut self, graph: &Graph, tour: Vec<u32>) {
        let cost = graph.cost_of(&tour);
        if cost < self.cost {
            (self.tour, self.cost) = (tour, cost);
        }
    }

    pub(super) fn raise(&mut self, bound: Cost) {
        self.bound = self.bound.max(bound);
    }

    pub(super) fn is_proved(&self) -> bool {
        self.bound >= self.cost
    }
}

pub(super) fn best_tour(
    graph: &Graph,
    goals: &Goals,
    effort: &Effort,
    work: &Work,
) -> Result<Best, Cancelled> {
    let budget = || Budget::new(work, effort.heuristic);
    let goals = &sharpened(graph, goals, work)?;
    let relaxation = Relaxation::new(graph, goals, graph.reset_cost, 1, &mut Budget::unlimited(work))?;
    let tour = mend::tour_through(graph, goals, relaxation.chosen, relaxation.circulation, &mut budget())?;
    let mut best = Best::new(graph, tour, relaxation.bound.max(longest_walk(graph, goals)));
    if !best.is_proved() {
        best.offer(graph, improve::shortcut(graph, goals, &best.tour, &mut budget())?);
    }
    if !best.is_proved()
        && let Some(tour) = greedy::complete(graph, goals, Vec::new(), u64::MAX, &mut budget())?
    {
        best.offer(graph, improve::shortcut(graph, goals, &tour, &mut budget())?);
    }
    if !best.is_proved() {
        exact::search(graph, goals, &mut best, &mut Budget::new(work, effort.exact))?;
    }
    Ok(best)
}

pub(super) fn quick_bound(graph: &Graph, goals: &Goals, work: &Work) -> Result<Cost, Cancelled> {
    let goals = &sharpened(graph, goals, work)?;
    let relaxation = Relaxation::new(graph, goals, graph.reset_cost, 1, &mut Budget::unlimited(work))?;
    Ok(relaxation.bound.max(longest_walk(graph, goals)))
}

fn sharpened(graph: &Graph, goals: &Goals, work: &Work) -> Result<Goals, Cancelled> {
    goals.sharpened(graph, &mut Budget::new(work, 200_000))
}

/// Every suite holds a walk through the goal that is hardest to reach.
fn longest_walk(graph: &Graph, goals: &Goals) -> Cost {
    let steps = (0..goals.len() as u32).map(|goal| graph.steps_through(goals.nearest_arc(graph, goal))).max();
    graph.suite_cost(steps.unwrap_or(0), 1)
}
