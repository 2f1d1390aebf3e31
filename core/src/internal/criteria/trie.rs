//! A trie of the goal paths, which matches all of them against a walk at once.
//!
//! A path is one line of control. While other branches or regions move, it waits where it is.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::internal::machine::{GoalId, Link, Machine, Mark, Move, Trigger};
use crate::internal::model::{EdgeId, NodeId, NodeKind, Reach};

crate::internal::ids::id_type! {
/// A node of the trie: the part of some paths that has been walked.
PathPrefix
}

#[derive(Debug)]
struct Position {
    place: NodeId,
    before: Option<PathPrefix>,
    /// The arrow that leads here from the position just before this one in the list, if that is its parent.
    from_previous: Option<EdgeId>,
    ends_path: bool,
    goes_on: bool,
}

/// Long paths share little, so most positions follow their parent in the list. Only the others are in a table.
#[derive(Debug, Default)]
pub(crate) struct PathTrie {
    positions: Vec<Position>,
    /// Where paths from the start of a test begin.
    starts: FxHashMap<NodeId, PathPrefix>,
    /// From no position, a path that may begin anywhere.
    branches: FxHashMap<(Option<PathPrefix>, Link), PathPrefix>,
    goals: FxHashMap<PathPrefix, SmallVec<[GoalId; 1]>>,
}

impl PathTrie {
    pub(super) fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    pub(crate) fn len(&self) -> usize {
        self.positions.len()
    }

    pub(super) fn place(&self, position: PathPrefix) -> NodeId {
        self.positions[position].place
    }

    pub(crate) fn before(&self, position: PathPrefix) -> Option<PathPrefix> {
        self.positions[position].before
    }

    /// Where `link` leads from a position.
    fn next(&self, at: Option<PathPrefix>, link: Link) -> Option<PathPrefix> {
        let following = at.filter(|&at| self.place(at) == link.from).map(|at| PathPrefix(at.0 + 1));
        let is_child = |child: &PathPrefix| {
            let child = self.positions.get(child.index());
            child.is_some_and(|child| child.from_previous == Some(link.edge) && child.place == link.to)
        };
        following.filter(is_child).or_else(|| self.branches.get(&(at, link)).copied())
    }

    fn add(
        &mut self,
        place: NodeId,
        before: Option<PathPrefix>,
        from_previous: Option<EdgeId>,
    ) -> PathPrefix {
        self.positions.push(Position { place, before, from_previous, ends_path: false, goes_on: false });
        PathPrefix::new(self.positions.len() - 1)
    }

    fn add_child(&mut self, at: Option<PathPrefix>, link: Link) -> PathPrefix {
        at.into_iter().for_each(|at| self.positions[at].goes_on = true);
        if at.is_some_and(|at| at.index() + 1 == self.len() && self.place(at) == link.from) {
            return self.add(link.to, at, Some(link.edge));
        }
        let child = self.add(link.to, at, None);
        self.branches.insert((at, link), child);
        child
    }

    /// Adds a path that meets `goal`, and gives its last position.
    pub(super) fn insert(&mut self, start: Option<NodeId>, links: &[Link], goal: GoalId) -> PathPrefix {
        let mut at = start.map(|start| {
            let first = self.starts.get(&start).copied().unwrap_or_else(|| self.add(start, None, None));
            *self.starts.entry(start).or_insert(first)
        });
        for &link in links {
            at = Some(self.next(at, link).unwrap_or_else(|| self.add_child(at, link)));
        }
        let Some(last) = at else { return PathPrefix(0) };
        self.positions[last].ends_path = true;
        self.goals.entry(last).or_default().push(goal);
        last
    }

    pub(super) fn follow(
        &self,
        machine: &Machine,
        monitored: &mut SmallVec<[PathPrefix; 2]>,
        next: &Move,
        met: &mut Vec<GoalId>,
    ) {
        if self.is_empty() {
            return;
        }
        for (number, microstep) in next.step.microsteps().enumerate() {
            let mut reached: SmallVec<[PathPrefix; 4]> = SmallVec::new();
            if number == 0 && matches!(next.step.trigger, Trigger::Start(_)) {
                reached.extend(
                    entered(machine, microstep).iter().filter_map(|place| self.starts.get(place)).copied(),
                );
            }
            for link in links(machine, microstep, next) {
                let waiting = monitored.iter().copied().filter(|&position| self.place(position) == link.from);
                reached.extend(waiting.map(Some).chain([None]).filter_map(|at| self.next(at, link)));
                if link.from == link.to {
                    monitored.retain(|position| self.place(*position) != link.from);
                }
            }
            self.rejoin_callers(machine, microstep, monitored, &mut reached);
            monitored.retain(|position| !microstep.contains(&Mark::Left(self.place(*position))));
            for position in reached {
                let Position { ends_path, goes_on, .. } = self.positions[position];
                if ends_path {
                    met.extend(self.goals.get(&position).into_iter().flatten());
                }
                monitored.extend(goes_on.then_some(position));
            }
        }
        monitored.sort_unstable();
        monitored.dedup();
    }

    /// A path whose branch has ended inside a sub-activity goes on when the last branch returns from it.
    fn rejoin_callers(
        &self,
        machine: &Machine,
        microstep: &[Mark],
        monitored: &mut SmallVec<[PathPrefix; 2]>,
        reached: &mut SmallVec<[PathPrefix; 4]>,
    ) {
        for mark in microstep {
            let &Mark::Took(edge) = mark else { continue };
            let call = machine.model().edge(edge).from;
            if machine.model().node(call).kind != NodeKind::Action {
                continue;
            }
            monitored.retain(|&mut position| {
                let from = self.place(position);
                let has_ended =
                    machine.tree().is_inside(from, call) && !microstep.contains(&Mark::Left(from));
                if has_ended {
                    let links = entered(machine, microstep).into_iter().map(|to| Link { from, edge, to });
                    reached.extend(links.filter_map(|link| self.next(Some(position), link)));
                }
                !has_ended
            });
        }
    }
}

/// The innermost nodes that a microstep enters.
fn entered(machine: &Machine, microstep: &[Mark]) -> SmallVec<[NodeId; 2]> {
    let entered = |mark: &Mark| if let Mark::Entered(node) = mark { Some(*node) } else { None };
    innermost(machine, microstep.iter().filter_map(entered))
}

fn left(machine: &Machine, microstep: &[Mark]) -> SmallVec<[NodeId; 2]> {
    let left =
        |mark: &Mark| if let Mark::Left(node) | Mark::Branched(node) = mark { Some(*node) } else { None };
    innermost(machine, microstep.iter().rev().filter_map(left))
}

fn innermost(machine: &Machine, outer_first: impl Iterator<Item = NodeId>) -> SmallVec<[NodeId; 2]> {
    let mut places: SmallVec<[NodeId; 2]> = SmallVec::new();
    for node in outer_first {
        places.retain(|place| !machine.tree().is_inside(node, *place));
        places.push(node);
    }
    places
}

/// The links that a microstep may have followed. Those that are not in the flow graph match nothing.
fn links(machine: &Machine, microstep: &[Mark], next: &Move) -> SmallVec<[Link; 2]> {
    let (left, entered) = (left(machine, microstep), entered(machine, microstep));
    let mut links = SmallVec::new();
    for mark in microstep {
        let &Mark::Took(edge) = mark else { continue };
        let drawn = machine.model().edge(edge);
        if drawn.reach == Reach::Targetless {
            let inside = next.after.nodes().filter(|&place| machine.tree().holds(drawn.from, place));
            links.extend(inside.map(|place| Link { from: place, edge, to: place }));
        }
        links.extend(left.iter().flat_map(|&from| entered.iter().map(move |&to| Link { from, edge, to })));
    }
    links
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn two_paths_share_a_position_exactly_if_they_begin_alike() {
        let mut rng = fastrand::Rng::with_seed(3);
        let (mut trie, mut known) = (PathTrie::default(), FxHashMap::default());
        for goal in GoalId::all(500) {
            let start = rng.bool().then(|| NodeId(rng.u32(..2)));
            let mut link =
                || Link { from: NodeId(rng.u32(..2)), edge: EdgeId(rng.u32(..2)), to: NodeId(rng.u32(..2)) };
            let links: Vec<Link> = (0..=goal.index() % 5).map(|_| link()).collect();
            let mut at = Some(trie.insert(start, &links, goal));
            for length in (usize::from(start.is_none())..=links.len()).rev() {
                assert_eq!(*known.entry((start, links[..length].to_vec())).or_insert(at), at);
                at = trie.before(at.unwrap());
            }
            assert_eq!((at, trie.len()), (None, known.len()));
        }
        assert!(trie.branches.len() < trie.len() - 100);
    }
}
