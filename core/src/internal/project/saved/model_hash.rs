//! A hash of what a model means.

use itertools::Itertools;
use rustc_hash::FxHashSet;
use sha2::{Digest, Sha256};

use crate::internal::machine::Machine;
use crate::internal::model::process::{Connection, FlowNode, Throw};
use crate::internal::model::{Action, EdgeId, Element, NodeId, Notes, Reach, Role, one_line};
use crate::internal::parallel;
use crate::internal::scripts::conjuncts;
use crate::internal::source::Text;

type Hash = [u8; 32];

/// How many arrows away the neighbours are that can tell two nodes with no id apart.
const ROUNDS: usize = 32;

/// Takes each part with its length, so that no two lists of parts read the same.
#[derive(Default)]
struct Hasher(Sha256);

impl Hasher {
    fn part(mut self, part: impl AsRef<[u8]>) -> Self {
        self.0.update((part.as_ref().len() as u32).to_le_bytes());
        self.0.update(part);
        self
    }

    fn list(self, parts: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        parts.into_iter().fold(self, |hasher, part| hasher.part(part)).mark(u8::MAX)
    }

    fn set<T: AsRef<[u8]> + Ord>(self, parts: impl IntoIterator<Item = T>) -> Self {
        self.list(parts.into_iter().sorted_unstable())
    }

    fn mark(mut self, mark: u8) -> Self {
        self.0.update([mark]);
        self
    }

    fn texts<'a>(self, texts: impl IntoIterator<Item = &'a Text>) -> Self {
        self.list(texts.into_iter().map(|text| one_line(&text.text)))
    }

    fn notes(self, notes: &Notes) -> Self {
        let lists =
            [&notes.pre, &notes.post, &notes.expect, &notes.requirements, &notes.creates, &notes.effects];
        let hasher = lists.into_iter().fold(self, Self::texts).texts(&notes.requires);
        // Only a `@cannot` or an `@enters` adds a mark, so the hashes of the first release stay as they are.
        let hasher = if notes.cannot.is_empty() { hasher } else { hasher.mark(1).texts(&notes.cannot) };
        let hasher = if notes.enters.is_empty() { hasher } else { hasher.mark(2).texts(&notes.enters) };
        hasher.texts(notes.sets.iter().flat_map(|(object, state)| [object, state]))
    }

    fn actions(self, actions: &[Action]) -> Self {
        let add = |hasher: Self, action: &Action| match action {
            Action::Effect(text) => hasher.mark(1).texts([text]),
            Action::Raise(text) => hasher.mark(2).texts([text]),
            Action::Send(text) => hasher.mark(3).texts([text]),
            Action::SendLater { event, delay, id } => {
                hasher.mark(5).texts([event]).part(delay.to_le_bytes()).texts(id)
            }
            Action::Cancel(id) => hasher.mark(6).texts([id]),
            Action::If(branches) => branches
                .iter()
                .fold(hasher.mark(4), |hasher, (guard, inner)| hasher.texts(guard).actions(inner)),
        };
        actions.iter().fold(self, add).mark(0)
    }

    fn flow_node(self, FlowNode { split, join, throw, awaits, is_event }: FlowNode) -> Self {
        let throw = match throw {
            None => 0,
            Some(Throw::Terminate) => 1,
            Some(Throw::Signal(_)) => 2,
            Some(Throw::UncaughtError) => 3,
        };
        let join = join.map_or(0, |join| 1 + join as u8);
        self.part([split as u8, join, throw, u8::from(awaits.is_some()), u8::from(is_event)])
    }

    fn connection(self, connection: Connection) -> Self {
        match connection {
            Connection::Flow(condition) => self.mark(1).mark(condition as u8),
            Connection::Entry => self.mark(2),
            Connection::Catch(it) => {
                self.mark(3).part([it.is_boundary, it.interrupts, it.is_thrown, it.repeats].map(u8::from))
            }
            Connection::Unsupported => self.mark(4),
        }
    }

    fn finish(self) -> Hash {
        self.0.finalize().into()
    }
}

/// `sha256:` and 64 digits. Comments, styling and the order of lines count only where they change what runs.
pub fn model_hash(machine: &Machine) -> String {
    machine.hash.get_or_init(|| whole_hash(machine)).clone()
}

fn whole_hash(machine: &Machine) -> String {
    let (model, directives) = (machine.model(), &machine.model().directives);
    let ids = model.edges().map(|(edge, _)| edge).collect_vec();
    let labels = parallel::map(&ids, |_, &edge| label_hash(machine, edge));
    let nodes = node_hashes(machine, &labels);
    let node = |node: NodeId| nodes[node.index()];
    let edges = parallel::map(&ids, |_, &id| {
        let edge = model.edge(id);
        let hasher = Hasher::default().part(node(edge.from)).part(labels[id.index()]);
        hasher.set(edge.targets().map(node)).finish()
    });
    let declarations = directives.declarations.iter().map(|declared| {
        let hasher = Hasher::default().mark(u8::from(declared.role == Role::Input)).texts([&declared.name]);
        hasher.texts(&declared.domain).texts(&declared.initial).finish()
    });
    let related =
        directives.related.iter().map(|(first, second)| Hasher::default().texts([first, second]).finish());
    let hash = Hasher::default()
        .part([machine.is_activity(), machine.is_executable(), model.scripted].map(u8::from))
        .set(nodes.iter())
        .set(edges)
        .set(declarations)
        .set(related)
        .set(machine.starts.iter().copied().map(node))
        .set(machine.marked_ends.iter().copied().map(node))
        .texts(&directives.pre)
        .texts(&directives.post)
        .finish();
    hash.iter().fold("sha256:".to_owned(), |digits, byte| digits + &format!("{byte:02x}"))
}

/// All of an arrow but its ends.
fn label_hash(machine: &Machine, id: EdgeId) -> Hash {
    let edge = machine.model().edge(id);
    let has_rank = machine.is_executable() || machine.is_activity() && machine.forks(edge.from);
    let siblings = if has_rank { machine.outgoing(edge.from) } else { &[] };
    let rank =
        siblings.partition_point(|&other| (machine.model().edge(other).branch, other) < (edge.branch, id));
    // Only a deferral adds a mark, so the hashes of the first release stay as they are.
    let hasher = if edge.defers { Hasher::default().mark(1) } else { Hasher::default() };
    let hasher =
        machine.model().process.iter().map(|it| it.edges[id.index()]).fold(hasher, Hasher::connection);
    hasher
        .texts(edge.event.as_ref().or(machine.is_activity().then_some(&edge.label)))
        .list(conjuncts(machine.guard(id).iter().map(|guard| &guard.wording)))
        .actions(&edge.details().actions)
        .notes(machine.model().notes(Element::Edge(id)))
        .part([edge.jump, edge.reach == Reach::Internal, edge.reach == Reach::Targetless].map(u8::from))
        .part((rank as u32).to_le_bytes())
        .finish()
}

/// Generated ids depend on line order, so a node without an author's id is hashed by its neighbours.
fn node_hashes(machine: &Machine, labels: &[Hash]) -> Vec<Hash> {
    let model = machine.model();
    let mut hashes: Vec<Hash> = Vec::with_capacity(model.node_count());
    for (id, node) in model.nodes() {
        let has_id = !node.mentions.is_empty() && !node.called;
        let behaviour = node.behaviour.as_deref().cloned().unwrap_or_default();
        let own = Hasher::default().part(if has_id { &node.id } else { "" });
        let own = own.part(node.name()).part(node.kind.name());
        let own = own.mark(u8::from(machine.tree().shows(id))).notes(model.notes(Element::Node(id)));
        let own = model.process.iter().map(|process| process.nodes[id.index()]).fold(own, Hasher::flow_node);
        hashes.push(own.actions(&behaviour.entry).actions(&behaviour.exit).finish());
    }
    let mut counts = rustc_hash::FxHashMap::<Hash, usize>::default();
    hashes.iter().for_each(|hash| *counts.entry(*hash).or_default() += 1);
    let namesakes: Vec<NodeId> =
        model.nodes().map(|(id, _)| id).filter(|id| counts[&hashes[id.index()]] > 1).collect();
    let mut kinds = counts.len();
    for _ in 0..ROUNDS {
        let refined: Vec<Hash> =
            namesakes.iter().map(|&node| with_neighbours(machine, node, &hashes, labels)).collect();
        namesakes.iter().zip(&refined).for_each(|(node, hash)| hashes[node.index()] = *hash);
        let found = refined.iter().collect::<FxHashSet<_>>().len() + hashes.len() - namesakes.len();
        if found <= std::mem::replace(&mut kinds, found) {
            break;
        }
    }
    let with_parent = |(id, node): (NodeId, &crate::internal::model::Node)| match node.parent {
        Some(parent) => Hasher::default().part(hashes[id.index()]).part(hashes[parent.index()]).finish(),
        None => hashes[id.index()],
    };
    model.nodes().map(with_parent).collect()
}

fn with_neighbours(machine: &Machine, id: NodeId, hashes: &[Hash], labels: &[Hash]) -> Hash {
    let model = machine.model();
    let (node, hash) = (model.node(id), |node: NodeId| hashes[node.index()]);
    let along = |edge: EdgeId, end: NodeId| [labels[edge.index()], hash(end)].concat();
    Hasher::default()
        .part(hash(id))
        .list(node.parent.map(hash))
        .set(node.children.iter().copied().map(hash))
        .set(model.incoming(id).into_iter().map(|edge| along(edge, model.edge(edge).from)))
        .set(machine.outgoing(id).iter().map(|&edge| along(edge, model.edge(edge).to)))
        .finish()
}
