//! Minimum-cost flow without capacities, by the primal-dual method.
//!
//! Node potentials keep every reduced cost at or above zero, and flow moves only on *tight* arcs, where it is
//! zero. Shortest paths make more arcs tight, and blocking flows fill them. Both are searched from the surplus
//! and from the shortage in turn, so that one node with much to give or take serves all its partners at once.

use super::budget::Budget;
use super::graph::NONE;
use super::queue::Queue;
use crate::work::Cancelled;

/// Stands for no limit. The room of an arc's two halves always adds up to this.
const ROOM: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct FlowArc {
    pub(super) from: u32,
    pub(super) to: u32,
    pub(super) cost: i32,
}

/// An arc as seen from one of its ends.
#[derive(Clone, Copy, Default)]
struct Half {
    to: u32,
    twin: u32,
    room: u32,
    cost: i32,
}

impl Half {
    /// Whether flow can go out along this half (`OUT`), or come in against it.
    fn is_open<const OUT: bool>(self) -> bool {
        self.room != if OUT { 0 } else { ROOM }
    }
}

pub(super) struct Flow {
    starts: Vec<u32>,
    halves: Vec<Half>,
    /// The half at the head of each arc. Its room is the arc's flow.
    backs: Vec<u32>,
    surplus: Vec<i64>,
    potentials: Vec<i64>,
    levels: Vec<u32>,
    cursors: Vec<u32>,
}

impl Flow {
    /// The cheapest flow that evens out `surplus`. Every surplus must have a path to every shortage.
    pub(super) fn cheapest(
        surplus: Vec<i64>,
        arcs: impl Iterator<Item = FlowArc> + Clone,
        budget: &mut Budget,
    ) -> Result<Self, Cancelled> {
        let mut flow = Self::new(surplus, arcs);
        let mut from_surplus = true;
        while flow.surplus.iter().any(|&surplus| surplus != 0) {
            if from_surplus {
                flow.tighten::<true>();
            } else {
                flow.tighten::<false>();
            }
            budget.spend(flow.halves.len())?;
            flow.fill(from_surplus, budget)?;
            from_surplus = !from_surplus;
        }
        Ok(flow)
    }

    fn new(surplus: Vec<i64>, arcs: impl Iterator<Item = FlowArc> + Clone) -> Self {
        let count = surplus.len();
        let mut starts = vec![0; count + 1];
        arcs.clone().for_each(|arc| {
            starts[arc.from as usize + 1] += 1;
            starts[arc.to as usize + 1] += 1;
        });
        for node in 0..count {
            starts[node + 1] += starts[node];
        }
        let mut cursors = starts.clone();
        let mut halves = vec![Half::default(); starts[count] as usize];
        let mut place = |node: u32| {
            cursors[node as usize] += 1;
            cursors[node as usize] - 1
        };
        let backs = arcs
            .map(|arc| {
                let (forth, back) = (place(arc.from), place(arc.to));
                halves[forth as usize] = Half { to: arc.to, twin: back, room: ROOM, cost: arc.cost };
                halves[back as usize] = Half { to: arc.from, twin: forth, room: 0, cost: -arc.cost };
                back
            })
            .collect();
        Self {
            starts,
            halves,
            backs,
            surplus,
            potentials: vec![0; count],
            levels: vec![NONE; count],
            cursors,
        }
    }

    pub(super) fn on(&self, arc: usize) -> u32 {
        self.halves[self.backs[arc] as usize].room
    }

    pub(super) fn into_potentials(self) -> Vec<i64> {
        self.potentials
    }

    /// Moves as much flow off `arc` as can be moved at no cost. This ends the search.
    pub(super) fn relieve(&mut self, arc: usize, budget: &mut Budget) -> Result<(), Cancelled> {
        let back = self.backs[arc] as usize;
        let Half { to: tail, twin, room: amount, .. } = self.halves[back];
        let head = self.halves[twin as usize].to;
        // With both halves turned into loops, no search crosses the arc.
        self.halves[back].to = head;
        self.halves[twin as usize].to = tail;
        self.surplus[tail as usize] = i64::from(amount);
        self.surplus[head as usize] = -i64::from(amount);
        self.fill(true, budget)?;
        self.halves[back].room = self.surplus[tail as usize] as u32;
        Ok(())
    }

    fn halves_at(&self, node: usize) -> &[Half] {
        &self.halves[self.starts[node] as usize..self.starts[node + 1] as usize]
    }

    /// What `node` has to give (`OUT`) or to take.
    fn need<const OUT: bool>(&self, node: usize) -> i64 {
        if OUT { self.surplus[node] } else { -self.surplus[node] }
    }

    /// Shifts the potentials so that a tight path joins each node to the nearest surplus (`OUT`) or shortage.
    fn tighten<const OUT: bool>(&mut self) {
        let sign = if OUT { 1 } else { -1 };
        let mut distances = vec![u64::MAX; self.surplus.len()];
        let mut queue = Queue::new();
        for node in (0..self.surplus.len()).filter(|&node| self.need::<OUT>(node) > 0) {
            distances[node] = 0;
            queue.push(0, node as u32);
        }
        let mut farthest = 0;
        while let Some((distance, node)) = queue.pop() {
            if distance != distances[node as usize] {
                continue;
            }
            farthest = distance;
            let potential = self.potentials[node as usize];
            for half in self.halves_at(node as usize).iter().filter(|half| half.is_open::<OUT>()) {
                let reduced = i64::from(half.cost) + potential - self.potentials[half.to as usize];
                let through = distance + (sign * reduced) as u64;
                if through < distances[half.to as usize] {
                    distances[half.to as usize] = through;
                    queue.push(through, half.to);
                }
            }
        }
        for (potential, distance) in self.potentials.iter_mut().zip(distances) {
            *potential += sign * distance.min(farthest) as i64;
        }
    }

    /// Sends all the flow that tight arcs can carry.
    fn fill(&mut self, mut from_surplus: bool, budget: &mut Budget) -> Result<(), Cancelled> {
        while if from_surplus { self.block::<true>(budget)? } else { self.block::<false>(budget)? } {
            from_surplus = !from_surplus;
        }
        Ok(())
    }

    /// Levels the nodes by their tight distance from a surplus (`OUT`) or shortage, then serves each node of
    /// the other kind down the levels. False if there was none to serve.
    fn block<const OUT: bool>(&mut self, budget: &mut Budget) -> Result<bool, Cancelled> {
        self.levels.fill(NONE);
        let count = self.surplus.len();
        let mut order: Vec<u32> =
            (0..count as u32).filter(|&node| self.need::<OUT>(node as usize) > 0).collect();
        order.iter().for_each(|&node| self.levels[node as usize] = 0);
        let (mut next, mut looked_at) = (0, count / 4);
        while let Some(&node) = order.get(next) {
            next += 1;
            let node = node as usize;
            let (level, potential) = (self.levels[node] + 1, self.potentials[node]);
            self.cursors[node] = self.starts[node];
            let halves = &self.halves[self.starts[node] as usize..self.starts[node + 1] as usize];
            looked_at += halves.len();
            for half in halves {
                let to = half.to as usize;
                if half.is_open::<OUT>()
                    && self.levels[to] == NONE
                    && i64::from(half.cost) + potential == self.potentials[to]
                {
                    self.levels[to] = level;
                    order.push(half.to);
                }
            }
        }
        budget.spend(looked_at)?;
        order.retain(|&node| self.need::<OUT>(node as usize) < 0);
        let mut path = Vec::new();
        for &node in &order {
            budget.spend(self.serve::<OUT>(node as usize, &mut path))?;
        }
        Ok(!order.is_empty())
    }

    /// Evens out `start` along paths down the levels, and returns the work done.
    fn serve<const OUT: bool>(&mut self, start: usize, path: &mut Vec<u32>) -> usize {
        path.clear();
        let mut moves = 0;
        while self.need::<OUT>(start) < 0 {
            moves += 1;
            let node = path.last().map_or(start, |&half| self.halves[half as usize].to as usize);
            if self.need::<OUT>(node) > 0 {
                self.augment::<OUT>(start, node, path);
                path.clear();
            } else if let Some(half) = self.way_down::<OUT>(node) {
                path.push(half);
            } else {
                self.levels[node] = NONE;
                if path.pop().is_none() {
                    break;
                }
            }
        }
        moves
    }

    fn way_down<const OUT: bool>(&mut self, node: usize) -> Option<u32> {
        let below = self.levels[node].checked_sub(1)?;
        let found = (self.cursors[node]..self.starts[node + 1]).find(|&index| {
            let half = self.halves[index as usize];
            let is_open = if OUT { half.is_open::<false>() } else { half.is_open::<true>() };
            is_open
                && self.levels[half.to as usize] == below
                && i64::from(half.cost) + self.potentials[node] == self.potentials[half.to as usize]
        })?;
        self.cursors[node] = found;
        Some(found)
    }

    /// Sends flow against `path` (`OUT`) or along it.
    fn augment<const OUT: bool>(&mut self, start: usize, end: usize, path: &[u32]) {
        let rooms = path.iter().map(|&half| self.halves[half as usize].room);
        let wanted = self.need::<OUT>(end).min(-self.need::<OUT>(start));
        let amount = rooms.map(|room| i64::from(if OUT { ROOM - room } else { room })).fold(wanted, i64::min);
        for &half in path {
            let twin = self.halves[half as usize].twin;
            let (with, against) = if OUT { (twin, half) } else { (half, twin) };
            self.halves[with as usize].room -= amount as u32;
            self.halves[against as usize].room += amount as u32;
        }
        let (giver, taker) = if OUT { (end, start) } else { (start, end) };
        self.surplus[giver] -= amount;
        self.surplus[taker] += amount;
    }
}
