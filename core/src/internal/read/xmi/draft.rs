//! A model while it is read: what state machines and activities have in common.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::comments::is_annotation;
use super::project::{Item, Key};
use super::{Shared, placing};
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::limits;
use crate::internal::model::{DrawnNote, Edge, EdgeId, Element, ModelKind, NodeId, NodeKind, one_line};
use crate::internal::read::builder::{Builder, TooLarge};
use crate::internal::source::{Span, Text};

pub(super) struct Draft<'a, 's> {
    pub(super) builder: Builder,
    behaviour: Item<'a>,
    shared: &'s Shared<'a>,
    pub(super) drawn: placing::Drawn<'a>,
    /// The machines that were copied into this one.
    pub(super) submachines: Vec<Key>,
    /// Each action that calls an activity.
    pub(super) calls: Vec<(NodeId, Item<'a>)>,
    arrow_ids: FxHashSet<&'a str>,
    /// A submachine that is used twice has its faults reported once.
    reported: FxHashSet<(Span, String)>,
}

impl<'a, 's> Draft<'a, 's> {
    pub(super) fn new(behaviour: Item<'a>, kind: ModelKind, shared: &'s Shared<'a>) -> Self {
        let mut builder = Builder::new(kind, behaviour.whole_span());
        // Enterprise Architect makes up a machine or an activity for the loose elements of a package.
        let name = behaviour.name().filter(|name| !name.text.starts_with("EA_"));
        let name = name.or_else(|| behaviour.owner().filter(|owner| owner.kind() != "Model")?.name());
        builder.model.name = name.map(|name| one_line(&name.text)).unwrap_or_default();
        builder.drawing.states_its_kinds = true;
        let (submachines, calls, arrow_ids, reported) = Default::default();
        let mut draft = Self {
            builder,
            behaviour,
            shared,
            drawn: Default::default(),
            submachines,
            calls,
            arrow_ids,
            reported,
        };
        let regions = behaviour.parts().filter(|part| part.kind() == "Region");
        draft.annotate_model([behaviour].into_iter().chain(regions));
        let [pre, post] = ["precondition", "postcondition"].map(|name| draft.conditions(behaviour, name));
        draft.builder.model.directives.pre.extend(pre);
        draft.builder.model.directives.post.extend(post);
        draft
    }

    pub(super) fn report(&mut self, problem: Diagnostic) {
        let has_room =
            self.builder.diagnostics.len() < limits::DIAGNOSTICS || problem.code != Code::Ambiguous;
        if has_room && self.reported.insert((problem.span, problem.message.clone())) {
            self.builder.report(problem);
        }
    }

    pub(super) fn unsupported(&mut self, span: Span, message: impl Into<String>, help: &str) {
        self.report(Diagnostic::new(Code::Unsupported, span, message).with_help(help));
    }

    /// Reports a reference that leads nowhere, and gives the id in it, to stand for the name.
    pub(super) fn missing(&mut self, what: &str, reference: Text) -> Text {
        let message = format!("the {what} `{}` was not found, so it is not read", reference.text);
        self.unsupported(
            reference.span,
            message,
            "export the package that holds it too, or keep its file where the reference says",
        );
        Text::new(reference.text.rsplit('#').next().unwrap_or_default(), reference.span)
    }

    /// The elements under a property. Those that cannot be found are reported.
    pub(super) fn found(&mut self, item: Item<'a>, property: &str) -> Vec<Item<'a>> {
        let links = item.links(property).into_iter();
        links.filter_map(|link| link.map_err(|reference| self.missing(property, reference)).ok()).collect()
    }

    pub(super) fn conditions(&mut self, item: Item<'a>, property: &str) -> Vec<Text> {
        let values = self.found(item, property).into_iter().filter_map(Item::value);
        values.map(|text| Text::new(one_line(&text.text), text.span)).collect()
    }

    /// Adds the node of an element, under the element's id. In a second copy of a submachine, the id of the state
    /// that holds the copy comes first.
    pub(super) fn node(
        &mut self,
        item: Item<'a>,
        kind: NodeKind,
        label: Option<Text>,
        parent: Option<NodeId>,
        copy_in: Option<NodeId>,
    ) -> Result<NodeId, TooLarge> {
        let (span, first) = (item.span(), item.first_with_id());
        let node =
            self.builder.unnamed(kind, label.map(|label| label.text).unwrap_or_default(), parent, span);
        if let Some(id) = item.id() {
            let holder = copy_in.filter(|_| self.builder.find(id).is_some());
            let id = holder.map_or(id.to_owned(), |it| format!("{}/{id}", self.builder.model.node(it).id));
            if first.key() != item.key() {
                let problem = Diagnostic::new(Code::Syntax, span, format!("two elements have the id `{id}`"));
                self.report(
                    problem
                        .with_related(first.span(), "the first of them")
                        .with_help("export the model again"),
                );
            }
            item.project.spend(id.len());
            self.builder.give_id(node, id);
        }
        self.drawn.nodes.push((node, item));
        self.annotate(item, Element::Node(node));
        self.check_size(span)?;
        Ok(node)
    }

    /// Adds a node that UML implies, to be drawn next to `anchor`.
    pub(super) fn implied_node(&mut self, kind: NodeKind, anchor: NodeId) -> NodeId {
        let beside = self.builder.model.node(anchor);
        let (parent, span, lane) = (beside.parent, beside.span, beside.lane.clone());
        let node = self.builder.unnamed(kind, String::new(), parent, span);
        self.builder.model.node_mut(node).lane = lane;
        self.drawn.implied.push((node, anchor));
        node
    }

    /// Adds the arrow of an element, under the element's id. Where that is taken, the id of its source comes first.
    pub(super) fn edge(&mut self, mut edge: Edge, item: Item<'a>) -> Result<EdgeId, TooLarge> {
        if let Some(id) = item.id() {
            let source = &self.builder.model.node(edge.from).id;
            let id = if self.arrow_ids.insert(id) { id.to_owned() } else { format!("{source}/{id}") };
            item.project.spend(id.len());
            edge.details_mut().id = Some(id.into());
        }
        let id = self.builder.edge(edge)?;
        self.drawn.edges.push((id, item));
        self.annotate(item, Element::Edge(id));
        Ok(id)
    }

    pub(super) fn check_size(&mut self, span: Span) -> Result<(), TooLarge> {
        if self.behaviour.project.is_spent() {
            let size = limits::FILE_BYTES >> 20;
            let message =
                format!("with their submachines and names, the models add up to more than {size} MiB");
            self.builder.report(Diagnostic::new(Code::TooLarge, span, message).with_help("split the file"));
            return Err(TooLarge);
        }
        self.builder.check_node_count(span)
    }

    pub(super) fn annotate(&mut self, item: Item<'a>, element: Element) {
        self.read_comments(item, Some(element));
        self.builder.annotate(element, item.span());
    }

    /// Reads the comments on machines, activities or regions, which can only be about the whole model.
    pub(super) fn annotate_model(&mut self, items: impl Iterator<Item = Item<'a>>) {
        let Some(span) = items.filter_map(|item| self.read_comments(item, None)).last() else {
            // From here on, `@pre` and `@post` are about an element.
            self.builder.take_notes(self.behaviour.span());
            return;
        };
        let allowed = self.builder.model.directives.allowed.len();
        let notes = self.builder.take_notes(self.behaviour.whole_span());
        if notes.is_some() && self.builder.model.directives.allowed.len() == allowed {
            let message = "an annotation here is about one element, but the comment is linked to none";
            let problem = Diagnostic::new(Code::LostText, span, message);
            self.report(problem.with_help("link the comment to the node or arrow that it is about"));
        }
    }

    /// Gives the place of the last comment that has an annotation.
    fn read_comments(&mut self, item: Item<'a>, about: Option<Element>) -> Option<Span> {
        let (shared, mut last) = (self.shared, None);
        for comment in shared.comments.about(item).take_while(|_| !item.project.is_spent()) {
            item.project.spend(comment.text.text.len());
            let lines =
                || comment.text.piece().lines().map(|line| line.trim()).filter(|it| !it.text.is_empty());
            lines().for_each(|line| self.builder.comment(line));
            last = lines().any(is_annotation).then_some(comment.text.span).or(last);
            let text = lines().filter(|&line| !is_annotation(line)).map(|line| line.text).join("\n");
            if let Some(note) = comment.note.filter(|_| !text.is_empty()) {
                self.builder.model.appearance.notes.push(DrawnNote { text, about, area: None });
                self.drawn.notes.push(note);
            }
        }
        last
    }

    /// The declared variables and inputs that `text` names.
    pub(super) fn declared_in<'t>(&self, text: &'t str) -> Vec<&'t str> {
        let declarations = &self.builder.model.directives.declarations;
        let words = text.split(|c: char| !c.is_alphanumeric() && c != '_');
        words.filter(|word| declarations.iter().any(|declared| declared.name.text == *word)).collect()
    }

    pub(super) fn finish(mut self) -> Builder {
        let _reported = self.check_size(self.behaviour.span());
        // A comment is read once for each element that it is linked to, and for each copy of its submachine.
        let directives = &mut self.builder.model.directives;
        let mut seen = FxHashSet::default();
        directives.declarations.retain(|it| seen.insert((it.name.span, it.name.text.clone())));
        directives.assertions.retain(|it| seen.insert((it.condition.span, it.condition.text.clone())));
        self.drawn.place(&mut self.builder.model, &self.shared.diagrams);
        self.builder
    }
}
