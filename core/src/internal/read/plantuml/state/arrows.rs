//! The arrows of a state diagram, and the nodes at their ends.

use super::Chart;
use super::names::{Scope, TOP};
use super::parse::{self, Arrow, End};
use crate::internal::model::{Edge, EdgeId, Element, NodeId, NodeKind};
use crate::internal::parallel;
use crate::internal::read::builder::TooLarge;
use crate::internal::read::chart::{self, Usage};
use crate::internal::read::plantuml::lines::Line;
use crate::internal::read::plantuml::{markup, scan};
use crate::internal::source::Piece;

/// An arrow with its words. Its ends are still to be set.
fn labelled(line: Piece<'_>, label: &str) -> Edge {
    let mut edge = Edge::new(NodeId(0), NodeId(0), line.span);
    if !label.is_empty() {
        edge.label = markup::text(line.of(label));
    }
    // Symfony quotes every name, the event's too.
    if line.text.starts_with('"')
        && let Some(words) = scan::enclosed(&edge.label.text, "\"", "\"").filter(|it| !it.contains('"'))
    {
        let words = edge.label.piece().of(words).to_text();
        edge.details_mut().former_event = Some(std::mem::replace(&mut edge.label, words).text.into());
    }
    edge.event = chart::is_event_alone(&edge.label.text).then(|| edge.label.clone());
    edge
}

impl<'a> Chart<'a, '_> {
    /// Draws `lines`, of which each has one of `arrows`. Their ends are looked up while their labels are read.
    pub(super) fn arrows(
        &mut self,
        scope: Scope,
        lines: &'a [Line<'a>],
        arrows: &mut [Option<Arrow<'a>>],
    ) -> Result<(), TooLarge> {
        if !self.names_with_colons.is_empty() || !self.notes.is_empty() {
            lines.iter().zip(arrows.iter_mut().flatten()).for_each(|(line, arrow)| self.reread(line, arrow));
        }
        let all = || lines.iter().map(Line::piece).zip(arrows.iter().flatten());
        let shown = || all().filter(|(_, arrow)| arrow.is_transition());
        let first = self.builder.model.edge_count();
        let find_ends = || {
            let mut ends = Vec::with_capacity(lines.len());
            for (line, arrow) in all() {
                if arrow.is_transition() {
                    ends.push(self.ends(line, scope, arrow)?);
                    self.builder.check_edge_count(first + ends.len(), line.span)?;
                } else {
                    self.link(line, scope, arrow)?;
                }
            }
            Ok(ends)
        };
        let read_labels = || {
            let mut edges = Vec::with_capacity(lines.len());
            edges.extend(shown().map(|(line, arrow)| labelled(line, arrow.label)));
            edges
        };
        let (ends, edges) = parallel::beside(lines.len(), find_ends, read_labels);
        self.builder.model.graph.add_edges(edges, ends?);
        // A comment would have ended the row of arrows, so only the first can have annotations.
        if let Some((line, _)) = shown().next() {
            self.builder.annotate(Element::Edge(EdgeId(first as u32)), line.span);
        }
        Ok(())
    }

    /// Reads an arrow again, now that all notes and all names with a colon are known.
    fn reread(&self, line: &'a Line<'a>, arrow: &mut Arrow<'a>) {
        if !self.names_with_colons.is_empty() {
            *arrow = parse::arrow(&line.text, |name| self.names_with_colons.contains(name)).unwrap_or(*arrow);
        }
        let is_note = |end| matches!(end, End::State(name) if self.notes.contains(name));
        arrow.has_note = is_note(arrow.from) || is_note(arrow.to);
    }

    /// An arrow that is no transition still makes the states that it names.
    fn link(&mut self, line: Piece<'a>, scope: Scope, arrow: &Arrow<'a>) -> Result<(), TooLarge> {
        if let (false, End::State(one), End::State(other)) = (arrow.hidden, arrow.from, arrow.to) {
            self.drawn_notes.tie(one, other);
        }
        for end in [arrow.from, arrow.to] {
            if matches!(end, End::State(name) if !self.notes.contains(name)) {
                self.end(line, end, scope, NodeKind::State)?;
            }
        }
        Ok(())
    }

    /// The source and the target of a transition.
    fn ends(
        &mut self,
        line: Piece<'a>,
        scope: Scope,
        arrow: &Arrow<'a>,
    ) -> Result<(NodeId, NodeId), TooLarge> {
        let Arrow { from, to, .. } = *arrow;
        self.rightward_arrows += usize::from(arrow.rightwards);
        let ends = if arrow.leftwards {
            let to = self.end(line, to, scope, NodeKind::Final)?;
            (self.end(line, from, scope, NodeKind::Initial)?, to)
        } else {
            (self.end(line, from, scope, NodeKind::Initial)?, self.end(line, to, scope, NodeKind::Final)?)
        };
        let target = if matches!(from, End::Marker(_)) { Usage::First } else { Usage::Target };
        for (end, usage) in [(from, Usage::Source), (to, target)] {
            if let End::State(name) = end
                && scope.state != TOP
            {
                let state = self.names.refer(name, scope);
                self.note_use(state, scope, usage, line.of(name));
            }
        }
        Ok(ends)
    }

    /// The node at one end of an arrow. `star` is what `[*]` means there.
    fn end(
        &mut self,
        line: Piece<'_>,
        end: End<'a>,
        scope: Scope,
        star: NodeKind,
    ) -> Result<NodeId, TooLarge> {
        let (parent, kind, span) = match end {
            End::State(name) | End::Bar(name) => {
                let id = line.of(name);
                let state = self.refer(id, name, scope)?;
                let node = self.mention(state, id);
                self.bars.extend(matches!(end, End::Bar(_)).then_some(node));
                return Ok(node);
            }
            End::Marker(text) => (self.container(scope, line.span), star, line.of(text).span),
            End::History(name, deep) => {
                let parent = match name {
                    "" => self.container(scope, line.span),
                    _ => Some(self.end(line, End::State(name), scope, star)?),
                };
                (parent, if deep { NodeKind::DeepHistory } else { NodeKind::History }, line.span)
            }
        };
        let marker = || self.builder.unnamed(kind, String::new(), parent, span);
        Ok(*self.markers.entry((parent, kind)).or_insert_with(marker))
    }
}
