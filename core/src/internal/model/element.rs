//! Nodes and arrows.

use std::borrow::Cow;
use std::sync::Arc;

use super::{EdgeId, NodeId, Notes};
use crate::internal::source::{Span, Text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum NodeKind {
    /// A start marker.
    Initial,
    /// A stop marker or final state.
    Final,
    /// Ends one branch of an activity and lets the others run on.
    FlowFinal,
    Fork,
    /// Waits for its arrows in. With several arrows out it also forks.
    Join,
    /// With children, a sub-activity: they are a copy of the diagram that it calls.
    Action,
    Decision,
    /// Where lines of an activity meet or carry on, with nothing to do.
    Merge,
    Object,
    /// A frame around part of an activity. An arrow may start or end on it.
    Group,
    /// With children, a composite state.
    State,
    /// A state whose children all run side by side.
    Parallel,
    /// An unnamed part of a parallel state.
    Region,
    /// A state that is left in the step that enters it: a choice, junction, entry point or exit point.
    Choice,
    History,
    DeepHistory,
    /// Ends the whole state chart, however deep it lies.
    Terminate,
}

impl NodeKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Initial => "initial",
            Self::Final => "final",
            Self::FlowFinal => "flow-final",
            Self::Fork => "fork",
            Self::Join => "join",
            Self::Action => "action",
            Self::Decision => "decision",
            Self::Merge => "merge",
            Self::Object => "object",
            Self::Group => "group",
            Self::State => "state",
            Self::Parallel => "parallel",
            Self::Region => "region",
            Self::Choice => "choice",
            Self::History => "history",
            Self::DeepHistory => "deep-history",
            Self::Terminate => "terminate",
        }
    }

    pub(crate) fn is_history(self) -> bool {
        matches!(self, Self::History | Self::DeepHistory)
    }
}

/// Something that happens on an arrow, or on entering or leaving a node.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Action {
    /// Assignments, or prose.
    Effect(Text),
    /// Puts an event on the internal queue.
    Raise(Text),
    /// Puts an event on the chart's own external queue.
    Send(Text),
    /// Sends the chart an event after so many milliseconds, unless that is cancelled by its id.
    SendLater {
        event: Text,
        delay: u64,
        id: Option<Text>,
    },
    Cancel(Text),
    /// Runs the first branch whose condition holds. A branch with no condition is the `else`.
    If(Vec<(Option<Text>, Vec<Action>)>),
}

/// What a state does by itself.
#[derive(Clone, Debug, Default)]
pub(crate) struct Behaviour {
    pub(crate) entry: Vec<Action>,
    pub(crate) exit: Vec<Action>,
}

/// What GraphWalker calls an element. Its models are joined into one, where their ids may clash.
#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) model: String,
    pub(crate) id: String,
    pub(crate) is_named: bool,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Node {
    /// The author's id, or a made one. No two nodes of a model share one.
    pub id: String,
    /// The drawn words as plain text, with `\n` between lines. Markers and bars may have none.
    pub label: String,
    pub kind: NodeKind,
    pub parent: Option<NodeId>,
    pub children: Vec<NodeId>,
    /// The statement that declares the node, or else the place that first names it.
    pub span: Span,
    /// Every place where the author wrote the id. Empty if the id is a made one.
    pub mentions: Vec<Span>,
    /// The swimlane.
    pub lane: Option<String>,
    /// Further lines drawn inside a state.
    pub description: Vec<String>,
    /// Whether the node is a copy from a called diagram.
    pub called: bool,
    /// Whether the label of a choice only names it, as an id does, and asks no question.
    pub(crate) is_only_named: bool,
    pub(crate) behaviour: Option<Box<Behaviour>>,
    pub(crate) origin: Option<Box<Origin>>,
    pub(crate) notes: Option<Box<Notes>>,
}

impl Node {
    pub(crate) fn new(id: String, label: String, kind: NodeKind, parent: Option<NodeId>, span: Span) -> Self {
        Self {
            id,
            label,
            kind,
            parent,
            children: Vec::new(),
            span,
            mentions: Vec::new(),
            lane: None,
            description: Vec::new(),
            called: false,
            is_only_named: false,
            behaviour: None,
            origin: None,
            notes: None,
        }
    }

    /// What to call the node in a sentence or a table: one line, never empty.
    pub fn name(&self) -> String {
        match self.kind {
            _ if !self.label.trim().is_empty() => one_line(&self.label),
            _ if !self.mentions.is_empty() => self.id.clone(),
            NodeKind::Initial => "start".to_owned(),
            NodeKind::Final => "end".to_owned(),
            kind => kind.name().replace('-', " "),
        }
    }

    /// Whether the node only holds the top-level regions of a chart, and is no state of the author's.
    pub(crate) fn is_implicit_root(&self) -> bool {
        self.kind == NodeKind::Parallel
            && self.parent.is_none()
            && self.mentions.is_empty()
            && self.label.is_empty()
    }

    pub(crate) fn behaviour_mut(&mut self) -> &mut Behaviour {
        self.behaviour.get_or_insert_default()
    }
}

/// Which states an arrow leaves and enters.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Reach {
    #[default]
    External,
    /// Stays inside its source, if that is a composite state that holds every target.
    Internal,
    /// Leaves and enters nothing. It is stored as a loop on its source.
    Targetless,
}

/// An arrow that is drawn once and has several triggers. The model has an [`Edge`] for each.
#[derive(Clone, Debug)]
pub(crate) struct SharedArrow {
    /// The edge of the first trigger.
    pub(crate) first: EdgeId,
    /// The whole label.
    pub(crate) label: String,
}

#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Edge {
    pub from: NodeId,
    pub to: NodeId,
    /// More targets, entered together with `to`.
    pub also_to: Vec<NodeId>,
    /// The drawn words as plain text, with `\n` between lines.
    pub label: Text,
    /// In a state chart, the event of `event [guard] / effect`, on one line.
    pub event: Option<Text>,
    /// In a state chart, the guard without its brackets. The guards of an activity are its labels.
    pub guard: Option<Text>,
    /// The statement that draws the arrow, or the branch or node that implies it.
    pub span: Span,
    /// Set on the way back of a two-headed arrow, which is drawn only once.
    pub reverse_of: Option<EdgeId>,
    /// Orders the arrows out of one node, where a reader cannot add them in source order.
    pub(crate) branch: u32,
    pub(crate) reach: Reach,
    /// Keeps its event for a later state. Such an arrow has no target.
    pub(crate) defers: bool,
    /// A step that is no goal: a move between shared states, which has no `origin`, a later pass over the
    /// edge that every test starts with, or an arrow that a BPMN process only implies.
    pub(crate) jump: bool,
    pub(crate) details: Option<Box<EdgeDetails>>,
}

/// What most arrows of a large model lack. It is kept apart, so that they stay small.
#[derive(Clone, Debug, Default)]
pub(crate) struct EdgeDetails {
    /// The file's own id, in a notation that gives arrows one.
    pub(crate) id: Option<Box<str>>,
    pub(crate) shared: Option<Arc<SharedArrow>>,
    /// The event as the first release read it, where that differs: tests of that time still name it so. It is empty
    /// if that release saw no event.
    pub(crate) former_event: Option<Arc<str>>,
    pub(crate) origin: Option<Box<Origin>>,
    pub(crate) actions: Vec<Action>,
    pub(crate) notes: Option<Box<Notes>>,
}

static NO_DETAILS: EdgeDetails = EdgeDetails {
    id: None,
    shared: None,
    former_event: None,
    origin: None,
    actions: Vec::new(),
    notes: None,
};

impl Edge {
    pub(crate) fn new(from: NodeId, to: NodeId, span: Span) -> Self {
        Self {
            from,
            to,
            also_to: Vec::new(),
            label: Text::new("", span),
            event: None,
            guard: None,
            span,
            reverse_of: None,
            branch: 0,
            reach: Reach::External,
            defers: false,
            jump: false,
            details: None,
        }
    }

    pub(crate) fn details(&self) -> &EdgeDetails {
        self.details.as_deref().unwrap_or(&NO_DETAILS)
    }

    pub(crate) fn details_mut(&mut self) -> &mut EdgeDetails {
        self.details.get_or_insert_default()
    }

    /// Whether the arrow leaves and enters no state.
    pub fn is_internal(&self) -> bool {
        self.reach == Reach::Targetless
    }

    /// The label in the source, which may name further triggers.
    pub fn drawn_label(&self) -> &str {
        self.details().shared.as_ref().map_or(&self.label.text, |shared| &shared.label)
    }

    /// The words to show beside the arrow. They tell an internal transition from a loop that enters its state again.
    pub fn caption(&self) -> Cow<'_, str> {
        let label = &self.label.text;
        if self.is_internal()
            && !self.defers
            && !label.contains("[internal]")
            && !label.contains("(internal)")
        {
            return format!("{label} (internal)").trim_start().to_owned().into();
        }
        label.into()
    }

    pub fn targets(&self) -> impl Iterator<Item = NodeId> + Clone {
        std::iter::once(self.to).chain(self.also_to.iter().copied())
    }
}

/// The words of `text` with one space between them.
pub(crate) fn one_line(text: &str) -> String {
    let mut line = String::with_capacity(text.len());
    for word in text.split_whitespace() {
        if !line.is_empty() {
            line.push(' ');
        }
        line.push_str(word);
    }
    line
}
