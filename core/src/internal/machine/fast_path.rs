//! A fast path for the commonest step of a large chart: one arrow between two top-level states, with nothing to
//! evaluate. It gives the same move as the full algorithm, from a table that fits the CPU cache.

use smallvec::SmallVec;

use super::Machine;
use super::step::{Configuration, Mark, Move, Step, Token, Trigger};
use crate::internal::model::{EdgeId, NodeId, NodeKind, Reach};

/// For each arrow its ends, if it is plain.
#[derive(Debug, Default)]
pub(super) struct FastPath(Vec<Option<(NodeId, NodeId)>>);

impl FastPath {
    fn new(machine: &Machine) -> Self {
        let (model, program) = (machine.model(), &machine.program);
        if machine.is_activity() || machine.drawing.is_executable() {
            return Self::default();
        }
        let is_plain_state = |(id, node): (NodeId, &crate::internal::model::Node)| {
            node.kind == NodeKind::State
                && node.parent.is_none()
                && node.children.is_empty()
                && program.is_bare_node(id)
        };
        let states: Vec<bool> = model.nodes().map(is_plain_state).collect();
        let ends = model.edges().map(|(id, edge)| {
            let is_simple =
                edge.reach == Reach::External && edge.also_to.is_empty() && program.is_bare_edge(id);
            (is_simple && states[edge.from.index()] && states[edge.to.index()])
                .then_some((edge.from, edge.to))
        });
        let mut ends: Vec<_> = ends.collect();
        let conflicting = model.nodes().flat_map(|(node, _)| machine.arrows_sharing_events(node)).flatten();
        conflicting.for_each(|edge| ends[edge.index()] = None);
        Self(ends)
    }
}

impl Move {
    /// Whether a move that [`Machine::plain_move_alone`] gave is the one that its step gives in `before`.
    pub(super) fn follows_alone(&self, before: &Configuration) -> bool {
        let ([Mark::Left(from), ..], [Token::At(active)]) = (&self.step.marks[..], &before.tokens[..]) else {
            return false;
        };
        from == active && !before.has_memory()
    }
}

impl Machine {
    fn plain_ends(&self, edge: EdgeId) -> Option<(NodeId, NodeId)> {
        *self.plain.get_or_init(|| FastPath::new(self)).0.get(edge.index())?
    }

    /// The only way that taking `edge` in `config` can go, if the arrow is plain and nothing else is active.
    pub(crate) fn plain_move(&self, config: &Configuration, edge: EdgeId) -> Option<Move> {
        let (from, to) = self.plain_ends(edge)?;
        if config.tokens[..] != [Token::At(from)] || !config.memory().deferred.is_empty() {
            return None;
        }
        let trigger =
            self.program.event(edge).map_or(Trigger::Arrow(edge), |event| Trigger::Event(event.clone()));
        let marks = SmallVec::from_buf([Mark::Left(from), Mark::Took(edge), Mark::Entered(to)]);
        Some(Move { step: Step { marks, ..Step::new(trigger) }, after: config.only_at(to) })
    }

    /// What a plain step gives where the model remembers nothing. It needs no earlier step to be worked out.
    pub(super) fn plain_move_alone(&self, step: &Step) -> Option<Move> {
        let [Mark::Left(from), Mark::Took(edge), Mark::Entered(_)] = step.marks[..] else { return None };
        let plain = self.plain_move(&Configuration::default().only_at(from), edge)?;
        (plain.step.marks == step.marks && step.demands.is_empty()).then_some(plain)
    }

    /// Whether a step takes one plain arrow in a model without annotations, so that it shows only its new state.
    pub(crate) fn shows_only_state(&self, step: &Step) -> bool {
        matches!(step.marks[..], [Mark::Left(_), Mark::Took(edge), Mark::Entered(_)] if self.shows_nothing(edge))
    }

    /// The event of a plain arrow in a model without annotations.
    pub(crate) fn plain_event(&self, edge: EdgeId) -> Option<&str> {
        self.event(edge).filter(|_| self.shows_nothing(edge))
    }

    fn shows_nothing(&self, edge: EdgeId) -> bool {
        !self.model().has_notes() && self.plain_ends(edge).is_some()
    }

    /// Every enabled step, if all the arrows out of the one active state are plain.
    pub(super) fn plain_moves(&self, config: &Configuration) -> Option<Vec<Move>> {
        let [Token::At(state)] = config.tokens[..] else { return None };
        let mut moves = Vec::with_capacity(self.outgoing(state).len());
        for &edge in self.outgoing(state) {
            moves.push(self.plain_move(config, edge)?);
        }
        Some(moves)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::internal::machine::{Abstraction, ROOT, Reduction, Report, Search, StateId, StateSpace, Walk};
    use crate::internal::testing::plantuml;
    use crate::internal::work::Work;

    type Arc = (StateId, Option<Step>, StateId, Configuration);

    fn steps(machine: &Machine) -> Vec<Arc> {
        let (abstraction, reduction, work) =
            (Abstraction::exact(machine), Reduction::default(), Work::default());
        let space = StateSpace::explore(
            machine,
            &(),
            &Search { abstraction: &abstraction, reduction: &reduction, max_states: 1_000, work: &work },
        )
        .unwrap();
        space
            .arcs
            .iter()
            .map(|arc| (arc.from, arc.step.clone(), arc.to, space.config(arc.to).clone()))
            .collect()
    }

    /// Replays a random run of `arcs`. Now and then it takes one that starts elsewhere.
    fn replayed(machine: &Machine, arcs: &[Arc], seed: u64) -> Option<Vec<Move>> {
        let (mut rng, mut at, mut steps) = (fastrand::Rng::with_seed(seed), ROOT, Vec::new());
        for _ in 0..6 {
            let strays = rng.u8(..8) == 0;
            let Some(arc) = rng.choice(Vec::from_iter(arcs.iter().filter(|arc| strays || arc.0 == at)))
            else {
                break;
            };
            steps.extend(&arc.1);
            at = arc.2;
        }
        Walk::replay(machine, &steps, &mut Report::default()).map(|walk| walk.moves().to_vec())
    }

    #[test]
    fn the_short_cut_gives_what_the_full_algorithm_does() {
        let (mut rng, mut plain, mut refused) = (fastrand::Rng::with_seed(5), 0, 0);
        for round in 0..200 {
            let variable = if round % 2 == 0 { "' @var n: int = 0\n" } else { "" };
            let mut text = format!("{variable}state P {{\n[*] --> I\n}}\nD : entry / n = 1\n[*] --> A\n");
            for _ in 0..8 {
                let [from, to] = [(); 2].map(|()| *rng.choice(&["A", "A", "B", "B", "C", "D", "P"]).unwrap());
                text += &format!(
                    "{from} --> {to} {}\n",
                    rng.choice(&["", ": x", ": y", ": z", ": x [n > 0]", ": w / n = 0"]).unwrap()
                );
            }
            let mut machine = plantuml(&text);
            let quick = steps(&machine);
            let walks =
                |machine: &Machine| Vec::from_iter((0..20).map(|seed| replayed(machine, &quick, seed)));
            let quick_walks = walks(&machine);
            refused += quick_walks.iter().filter(|walk| walk.is_none()).count();
            plain += machine.model().edges().filter_map(|(edge, _)| machine.plain_ends(edge)).count();
            machine.plain = FastPath::default().into();
            assert_eq!(quick, steps(&machine), "{text}");
            assert_eq!(quick_walks, walks(&machine), "{text}");
        }
        assert!(plain > 200 && (200..2_000).contains(&refused), "{plain} {refused}");
    }
}
