//! How the author drew a model. None of it bears on what the model means.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{EdgeId, Element, Model, NodeId};

/// What a picture needs besides the graph, so that the author recognises it.
///
/// A reader whose notation has positions fills `boxes`, `bends`, and the `area` of each lane and note. They are
/// drawn only if every node has a box, the implied and the called ones too; otherwise the model is laid out anew.
/// All positions are in pixels from one origin, also those of nested nodes, and y grows downwards.
#[derive(Clone, Debug, Default)]
pub(crate) struct Appearance {
    pub(crate) direction: Direction,
    /// In drawn order. A node names its own in [`Node::lane`](super::Node::lane).
    pub(crate) lanes: Vec<Lane>,
    pub(crate) notes: Vec<DrawnNote>,
    pub(crate) boxes: FxHashMap<NodeId, Area>,
    /// The x and y of an arrow's corners, from its source to its target. The points where it meets their outlines
    /// may be given too. An arrow with no entry is straight.
    pub(crate) bends: FxHashMap<EdgeId, Vec<[f64; 2]>>,
}

/// The way in which most arrows point.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Direction {
    #[default]
    Down,
    Right,
    Up,
    Left,
}

impl Direction {
    /// Reads `LR` and the like, as Mermaid and Graphviz spell them. Any other word means downwards.
    pub(crate) fn from_code(code: &str) -> Self {
        match code.trim().to_ascii_uppercase().as_str() {
            "LR" | ">" => Self::Right,
            "RL" | "<" => Self::Left,
            "BT" | "^" => Self::Up,
            _ => Self::Down,
        }
    }
}

/// A box, by its top left corner and its size.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Area {
    pub(crate) x: f64,
    pub(crate) y: f64,
    pub(crate) width: f64,
    pub(crate) height: f64,
}

/// A swimlane, or a pool round several.
#[derive(Clone, Debug)]
pub(crate) struct Lane {
    pub(crate) name: String,
    /// With its heading, which is drawn at the left of a wide lane and at the top of a tall one.
    pub(crate) area: Option<Area>,
}

/// A remark on the picture. Annotations are [`Notes`](super::Notes).
#[derive(Clone, Debug)]
pub(crate) struct DrawnNote {
    /// Plain text, with `\n` between lines.
    pub(crate) text: String,
    pub(crate) about: Option<Element>,
    pub(crate) area: Option<Area>,
}

impl Model {
    /// All that a picture shows beyond what the model hash covers, as text. It stays the same when lines move.
    pub(crate) fn drawn_as(&self) -> String {
        let nodes = self.nodes().map(|(_, node)| {
            let words = (&node.id, &node.label, &node.lane, &node.description);
            format!("{:?}", (words, node.kind, node.parent, &node.children, node.called, node.is_only_named))
        });
        let edges = self.edges().map(|(id, edge)| {
            let (words, ends) =
                ((&edge.details().id, edge.caption(), edge.drawn_label()), (edge.from, edge.to));
            format!(
                "{:?}",
                (words, ends, &edge.also_to, edge.reverse_of, edge.branch, edge.jump, self.drawn_arrow(id))
            )
        });
        let starts = Vec::from_iter(self.directives.starts.iter().map(|start| &start.text));
        let Appearance { direction, lanes, notes, boxes, bends } = &self.appearance;
        let positions = (BTreeMap::from_iter(boxes), BTreeMap::from_iter(bends));
        let whole = (self.title(), self.kind, starts, direction, lanes, notes, positions, &self.process);
        let whole = format!("{whole:?}");
        nodes.chain(edges).chain([whole]).collect()
    }
}

impl Appearance {
    /// Adds a note that has no position.
    pub(crate) fn add_note(&mut self, text: String, about: Option<Element>) {
        if !text.trim().is_empty() {
            self.notes.push(DrawnNote { text, about, area: None });
        }
    }
}
