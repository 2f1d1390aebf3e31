//! Maximum flow from nodes with a surplus to nodes with a shortage, on arcs without capacities (push-relabel).

use std::collections::VecDeque;
use std::ops::Range;

use super::budget::Budget;
use super::graph::NONE;
use crate::internal::work::Cancelled;

/// The capacity that stands for no limit. The residual capacities of an arc's two halves add up to it.
const UNLIMITED: u32 = u32::MAX;

/// What a node with this surplus has to give (`OUT`) or to take.
pub(super) fn need<const OUT: bool>(surplus: i64) -> i64 {
    if OUT { surplus } else { -surplus }
}

/// A residual arc: one direction of an arc, stored at the node that it leaves.
#[derive(Clone, Copy, Default)]
struct Half {
    to: u32,
    capacity: u32,
}

impl Half {
    /// How much more flow can go out along this half (`OUT`), or come in against it.
    fn room<const OUT: bool>(self) -> u32 {
        if OUT { self.capacity } else { UNLIMITED - self.capacity }
    }
}

/// The residual network of a flow.
pub(super) struct Residual {
    /// Where the halves of each node begin.
    starts: Vec<u32>,
    halves: Vec<Half>,
    /// For each half, where the other half of its arc lies.
    twins: Vec<u32>,
    /// For each arc, where its backward half lies.
    backward: Vec<u32>,
    levels: Vec<u32>,
    /// Each node's current arc: the halves before it do not lead to a lower level.
    cursors: Vec<u32>,
}

impl Residual {
    /// `arcs` gives the tail, the head and the flow of each.
    pub(super) fn new(count: usize, arcs: impl Iterator<Item = (u32, u32, u32)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        for (from, to, _) in arcs.clone() {
            starts[from as usize + 1] += 1;
            starts[to as usize + 1] += 1;
        }
        (1..=count).for_each(|node| starts[node] += starts[node - 1]);
        let (mut cursors, total) = (starts.clone(), starts[count] as usize);
        let (mut halves, mut twins) = (vec![Half::default(); total], vec![0; total]);
        let add = |(from, to, amount): (u32, u32, u32)| {
            let [forth, back] = [from, to].map(|node| {
                cursors[node as usize] += 1;
                cursors[node as usize] - 1
            });
            halves[forth as usize] = Half { to, capacity: UNLIMITED - amount };
            halves[back as usize] = Half { to: from, capacity: amount };
            (twins[forth as usize], twins[back as usize]) = (back, forth);
            back
        };
        let backward = arcs.map(add).collect();
        Self { starts, halves, twins, backward, levels: vec![NONE; count], cursors }
    }

    /// The flow on each arc.
    pub(super) fn amounts(&self) -> impl Iterator<Item = u32> {
        self.backward.iter().map(|&half| self.halves[half as usize].capacity)
    }

    /// The nodes that `node` can send flow to (`OUT`), or get it from.
    pub(super) fn neighbours<const OUT: bool>(&self, node: u32) -> impl Iterator<Item = u32> {
        self.halves[self.places(node as usize)]
            .iter()
            .filter(|half| half.room::<OUT>() > 0)
            .map(|half| half.to)
    }

    fn places(&self, node: usize) -> Range<usize> {
        self.starts[node] as usize..self.starts[node + 1] as usize
    }

    /// Evens out as much of `surplus` as the arcs allow. What cannot be evened out may be left at other nodes.
    ///
    /// With `OUT` each shortage moves towards a surplus, and otherwise each surplus towards a shortage.
    pub(super) fn fill<const OUT: bool>(
        &mut self,
        surplus: &mut [i64],
        budget: &mut Budget,
    ) -> Result<(), Cancelled> {
        loop {
            let (mut order, looked_at) = self.relabel_all::<OUT>(surplus);
            budget.spend(looked_at)?;
            if order.iter().all(|&node| need::<OUT>(surplus[node as usize]) >= 0) {
                return Ok(());
            }
            // The farthest nodes go first, so that what shares a path moves together.
            order.reverse();
            let (mut active, mut spare_work) = (VecDeque::from(order), looked_at / 4);
            while let Some(node) = active.pop_front() {
                self.discharge::<OUT>(surplus, node as usize, &mut active, &mut spare_work);
            }
            budget.spend(looked_at / 2)?;
        }
    }

    /// Gives each node its distance in arcs from a surplus (`OUT`) or a shortage. Returns the nodes that have one,
    /// the nearest first, and the work done.
    fn relabel_all<const OUT: bool>(&mut self, surplus: &[i64]) -> (Vec<u32>, usize) {
        self.levels.fill(NONE);
        self.cursors.copy_from_slice(&self.starts);
        let count = surplus.len();
        let mut order: Vec<u32> =
            (0..count as u32).filter(|&node| need::<OUT>(surplus[node as usize]) > 0).collect();
        order.iter().for_each(|&node| self.levels[node as usize] = 0);
        let (mut next, mut looked_at) = (0, count / 4);
        // This breadth-first search has no branch in its inner loop, so that the processor can prefetch nodes.
        let mut queued = order.len();
        order.resize(count + 1, 0);
        while next < queued {
            let node = order[next] as usize;
            next += 1;
            let (level, places) = (self.levels[node] + 1, self.places(node));
            looked_at += places.len();
            for half in &self.halves[places] {
                let known = &mut self.levels[half.to as usize];
                let is_new = (half.room::<OUT>() > 0) & (*known == NONE);
                *known = std::hint::select_unpredictable(is_new, level, *known);
                order[queued] = half.to;
                queued += usize::from(is_new);
            }
        }
        order.truncate(queued);
        (order, looked_at)
    }

    /// Passes on what `node` has too little (`OUT`) or too much of to nodes on lower levels. While there is
    /// `spare_work`, a node with no way down is relabelled above its lowest neighbour, which saves many rounds.
    fn discharge<const OUT: bool>(
        &mut self,
        surplus: &mut [i64],
        node: usize,
        active: &mut VecDeque<u32>,
        spare_work: &mut usize,
    ) {
        let room = |half: Half| UNLIMITED - half.room::<OUT>();
        while need::<OUT>(surplus[node]) < 0 {
            let (places, level) = (self.places(node), self.levels[node]);
            let level_beyond = |place: usize| {
                let half = self.halves[place];
                if room(half) > 0 { self.levels[half.to as usize] } else { NONE }
            };
            let mut untried = self.cursors[node] as usize..places.end;
            let Some(place) = untried.find(|&place| level_beyond(place) < level) else {
                self.cursors[node] = places.end as u32;
                let Some(left) = spare_work.checked_sub(places.len()) else { return };
                let Some(above) = places.map(level_beyond).min().and_then(|it| it.checked_add(1)) else {
                    return;
                };
                (self.levels[node], self.cursors[node], *spare_work) = (above, self.starts[node], left);
                continue;
            };
            self.cursors[node] = place as u32;
            let (half, twin) = (self.halves[place], self.twins[place] as usize);
            let amount = i64::from(room(half)).min(-need::<OUT>(surplus[node]));
            let (with, against) = if OUT { (twin, place) } else { (place, twin) };
            self.halves[with].capacity -= amount as u32;
            self.halves[against].capacity += amount as u32;
            if (0..amount).contains(&need::<OUT>(surplus[half.to as usize])) {
                active.push_back(half.to);
            }
            surplus[node] += need::<OUT>(amount);
            surplus[half.to as usize] -= need::<OUT>(amount);
        }
    }
}
