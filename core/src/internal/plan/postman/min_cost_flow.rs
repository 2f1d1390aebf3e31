//! Minimum-cost flow without capacities, by the primal-dual method.
//!
//! Node potentials keep every reduced cost at or above zero, and flow moves only on *tight* arcs, where it is
//! zero. Shortest paths make more arcs tight, and a maximum flow fills them. Both are searched from the surplus
//! and from the shortage in turn, so that one node with much to give or take serves all its partners at once.
//!
//! It is our own because petgraph has no minimum-cost flow, and no crate that we can use has one.

use super::budget::Budget;
use super::max_flow::{Residual, need};
use super::radix_heap::RadixHeap;
use crate::internal::adjacency::Lists;
use crate::internal::work::Cancelled;

#[derive(Clone, Copy)]
pub(super) struct FlowArc {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) cost: i32,
}

/// For each node, the far end and the cost of each of its arcs in one direction.
type Neighbours = Lists<(u32, i32)>;

pub(super) struct Flow {
    arcs: Vec<FlowArc>,
    amounts: Vec<u32>,
    surplus: Vec<i64>,
    pub(super) potentials: Vec<i64>,
}

impl Flow {
    /// The cheapest flow that evens out `surplus`. Every surplus must have a path to every shortage.
    pub(super) fn cheapest(
        surplus: Vec<i64>,
        arcs: Vec<FlowArc>,
        budget: &mut Budget,
    ) -> Result<Self, Cancelled> {
        debug_assert_eq!(surplus.iter().sum::<i64>(), 0, "supply equals demand");
        let count = surplus.len();
        let leaving = Lists::group(count, arcs.iter().map(|arc| (arc.from, (arc.to, arc.cost))));
        let entering = Lists::group(count, arcs.iter().map(|arc| (arc.to, (arc.from, arc.cost))));
        let mut flow = Self { amounts: vec![0; arcs.len()], arcs, surplus, potentials: vec![0; count] };
        let (mut tight, mut from_surplus) = (Residual::new(count, std::iter::empty()), true);
        while flow.surplus.iter().any(|&surplus| surplus != 0) {
            if from_surplus {
                flow.tighten::<true>(&leaving, &tight)
            } else {
                flow.tighten::<false>(&entering, &tight)
            }
            budget.spend(2 * flow.arcs.len())?;
            tight = flow.fill(&flow.tight_arcs(), from_surplus, budget)?;
            from_surplus = !from_surplus;
        }
        Ok(flow)
    }

    pub(super) fn on(&self, arc: usize) -> u32 {
        self.amounts[arc]
    }

    /// Moves as much flow off `arc` as can be moved at no cost. This ends the search.
    pub(super) fn minimise_on(&mut self, arc: usize, budget: &mut Budget) -> Result<(), Cancelled> {
        let (FlowArc { from, to, .. }, amount) = (self.arcs[arc], i64::from(self.amounts[arc]));
        if amount == 0 {
            return Ok(());
        }
        (self.surplus[from as usize], self.surplus[to as usize]) = (amount, -amount);
        let mut others = self.tight_arcs();
        others.retain(|&other| other as usize != arc);
        self.fill(&others, false, budget)?;
        // What found no other way returns to the tail, and stays on the arc.
        let left = -std::mem::take(&mut self.surplus[to as usize]);
        self.surplus[from as usize] -= left;
        self.fill(&others, false, budget)?;
        self.amounts[arc] = left as u32;
        Ok(())
    }

    /// Shifts the potentials so that a tight path joins each node to the nearest surplus (`OUT`) or shortage.
    /// Only an arc with flow can be gone against, and all such arcs are in `tight`.
    fn tighten<const OUT: bool>(&mut self, onward: &Neighbours, tight: &Residual) {
        let sign = if OUT { 1 } else { -1 };
        let mut distances = vec![u64::MAX; self.surplus.len()];
        let mut queue = RadixHeap::new();
        for node in (0..self.surplus.len()).filter(|&node| need::<OUT>(self.surplus[node]) > 0) {
            distances[node] = 0;
            queue.push(0, node as u32);
        }
        let mut farthest = 0;
        while let Some((distance, node)) = queue.pop() {
            if distance != distances[node as usize] {
                continue;
            }
            farthest = distance;
            let mut reach = |to: u32, through: u64| {
                if through < distances[to as usize] {
                    distances[to as usize] = through;
                    queue.push(through, to);
                }
            };
            tight.neighbours::<OUT>(node).for_each(|to| reach(to, distance));
            for &(to, cost) in &onward[node] {
                let rise = self.potentials[to as usize] - self.potentials[node as usize];
                let reduced = i64::from(cost) - sign * rise;
                debug_assert!(reduced >= 0, "no arc has a negative reduced cost");
                reach(to, distance + reduced as u64);
            }
        }
        for (potential, distance) in self.potentials.iter_mut().zip(distances) {
            *potential += sign * distance.min(farthest) as i64;
        }
    }

    fn tight_arcs(&self) -> Vec<u32> {
        let (mut tight, mut count) = (vec![0; self.arcs.len()], 0);
        // A branch would be mispredicted for about every other arc.
        for (arc, id) in self.arcs.iter().zip(0..) {
            tight[count] = id;
            let rise = self.potentials[arc.to as usize] - self.potentials[arc.from as usize];
            count += usize::from(rise == i64::from(arc.cost));
        }
        tight.truncate(count);
        tight
    }

    /// Sends all the flow that `arcs` can carry. They get a network of their own, which fits the cache far better.
    fn fill(&mut self, arcs: &[u32], from_surplus: bool, budget: &mut Budget) -> Result<Residual, Cancelled> {
        let with_flow = |&id: &u32| {
            let FlowArc { from, to, .. } = self.arcs[id as usize];
            (from, to, self.amounts[id as usize])
        };
        let mut residual = Residual::new(self.surplus.len(), arcs.iter().map(with_flow));
        let fill = if from_surplus { Residual::fill::<true> } else { Residual::fill::<false> };
        fill(&mut residual, &mut self.surplus, budget)?;
        arcs.iter().zip(residual.amounts()).for_each(|(&id, amount)| self.amounts[id as usize] = amount);
        Ok(residual)
    }
}
