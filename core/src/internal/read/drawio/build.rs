//! From the outline of a page to its model.

use itertools::Itertools;
use rustc_hash::FxHashSet;

use super::arrows::Arrow;
use super::geometry::{Rect, least};
use super::outline::Outline;
use super::style::Form;
use super::{annotations, kinds, regions};
use crate::internal::diagnostic::{Code, Diagnostic, Severity};
use crate::internal::model::{DrawnNote, Edge, Element, Lane, ModelKind, NodeId, NodeKind, one_line};
use crate::internal::read::builder::{Builder, TooLarge};
use crate::internal::read::chart::Position;

/// What draw.io calls a new page, in its commonest languages, without the number.
const PAGE: &[&str] = &[
    "page",
    "seite",
    "página",
    "pagina",
    "strona",
    "halaman",
    "страница",
    "第页",
    "第頁",
    "ページ",
    "페이지",
];
/// In pixels: the radius of a start marker that is not drawn, and how far from a border a point on it may lie.
const MARKER_RADIUS: f64 = 8.0;
const ON_BORDER: f64 = 6.0;

pub(super) fn model(outline: &Outline<'_, '_>, kind: ModelKind, doubt: Option<Box<Diagnostic>>) -> Builder {
    let mut builder = Builder::new(kind, outline.page.span);
    let (number, word): (String, String) =
        outline.page.name.chars().filter(|c| c.is_alphanumeric()).partition(|c| c.is_numeric());
    if number != "1" || !PAGE.contains(&word.to_lowercase().as_str()) {
        builder.model.name.clone_from(&outline.page.name);
    }
    doubt
        .map(|doubt| *doubt)
        .into_iter()
        .chain(outline.doubts.iter().cloned())
        .for_each(|it| builder.report(it));
    let elements = vec![Vec::new(); outline.cells.len()];
    let mut page = PageBuilder { outline, builder, elements, is_chart: kind == ModelKind::StateChart };
    let _reported = page.build();
    page.builder
}

struct PageBuilder<'o, 'p, 'a> {
    outline: &'o Outline<'p, 'a>,
    builder: Builder,
    /// By cell: its node, or its one or two edges.
    elements: Vec<Vec<Element>>,
    is_chart: bool,
}

impl PageBuilder<'_, '_, '_> {
    fn build(&mut self) -> Result<(), TooLarge> {
        let outline = self.outline;
        self.add_nodes()?;
        outline.lines.flows.iter().try_for_each(|arrow| self.add_arrow(arrow))?;
        self.add_strays()?;
        if self.is_chart {
            regions::divide(&mut self.builder);
        } else {
            self.join_connectors()?;
        }
        self.add_bodies();
        self.add_remarks();
        self.report_unread();
        annotations::read(outline, &self.elements, &mut self.builder);
        self.choose_starts();
        Ok(())
    }

    fn node(&self, cell: usize) -> Option<NodeId> {
        match self.elements[cell][..] {
            [Element::Node(node)] => Some(node),
            _ => None,
        }
    }

    fn is_lane(&self, cell: usize) -> bool {
        let (outline, shape) = (self.outline, &self.outline.cells[cell]);
        let is_state = self.is_chart && shape.style.has("rounded", "1");
        let is_table_cell = shape.parent.is_some_and(|row| outline.cells[row].style.name == "tableRow");
        shape.form == Form::Lane && !outline.is_step(cell) && !is_state && !is_table_cell
    }

    /// By cell: whether an arrow crosses its outline.
    fn crossed_frames(&self) -> Vec<bool> {
        let mut is_crossed = vec![false; self.outline.cells.len()];
        for arrow in &self.outline.lines.flows {
            let around =
                |end: Option<usize>| end.into_iter().flat_map(|it| self.outline.nesting.outwards(it));
            let [from, to] = arrow.ends.map(|end| around(end).collect_vec());
            let shared = from.iter().rev().zip(to.iter().rev()).take_while(|(a, b)| a == b).count();
            for &frame in from[..from.len() - shared].iter().chain(&to[..to.len() - shared]) {
                is_crossed[frame] = true;
            }
        }
        is_crossed
    }

    fn add_nodes(&mut self) -> Result<(), TooLarge> {
        let (outline, is_crossed) = (self.outline, self.crossed_frames());
        let lanes = (0..outline.cells.len()).filter(|&at| self.is_lane(at));
        let pools: FxHashSet<usize> = lanes.filter_map(|lane| outline.nesting.holders[lane]).collect();
        for (at, cell) in outline.cells.iter().enumerate() {
            let label = outline.labels[at].clone();
            if self.is_lane(at) && !outline.nesting.is_ignored[at] {
                // A picture heads a wide lane at its left, where the heading of a pool may cover its lanes.
                let [width, height] = cell.area.size();
                if !pools.contains(&at) || cell.style.has("horizontal", "0") == (width > height) {
                    let lane = Lane { name: one_line(&label), area: Some(cell.area.to_area()) };
                    self.builder.model.appearance.lanes.push(lane);
                }
                continue;
            }
            // A frame that no arrow meets or crosses is only a border round a diagram or a region.
            let is_composite =
                is_crossed[at] && !label.is_empty() && (self.is_chart || cell.form != Form::Lane);
            if !outline.is_step(at) && !is_composite {
                continue;
            }
            let kind =
                if self.is_chart { kinds::in_chart(outline, at) } else { kinds::in_activity(outline, at) };
            let node = self.builder.unnamed(kind, label.clone(), None, cell.span);
            self.builder.check_node_count(cell.span)?;
            if !cell.id.is_empty() {
                self.builder.give_id(node, cell.id.to_owned());
            }
            self.elements[at].push(Element::Node(node));
            self.builder.model.appearance.boxes.insert(node, cell.area.to_area());
            let lane =
                outline.nesting.outwards(at).find(|&it| self.is_lane(it) && !outline.labels[it].is_empty());
            self.builder.model.node_mut(node).lane = lane.map(|lane| one_line(&outline.labels[lane]));
            if kind == NodeKind::State && label.contains('\n') {
                self.builder.add_state_text(node, cell.text(&label), cell.span, Position::Title);
            }
            if self.is_chart && cell.style.name == "doubleEllipse" && kind == NodeKind::State {
                self.builder.model.directives.ends.push(cell.text(cell.id));
            }
        }
        for at in 0..outline.cells.len() {
            let Some(node) = self.node(at) else { continue };
            let border = self.bordered_state(at);
            let parent = border.or_else(|| outline.nesting.outwards(at).find_map(|holder| self.node(holder)));
            if border.is_some() {
                self.builder.model.node_mut(node).kind = NodeKind::Choice;
                self.builder.drawing.border_points.push(node);
            }
            self.builder.reparent(node, parent);
        }
        Ok(())
    }

    /// The composite state on whose border a small circle is an entry or exit point.
    fn bordered_state(&self, at: usize) -> Option<NodeId> {
        let (outline, point) = (self.outline, &self.outline.cells[at]);
        let is_point = matches!(point.form, Form::Round | Form::Crossed) && point.area.longer_side() <= 40.0;
        if !self.is_chart || !is_point || outline.entering[at].is_empty() || outline.leaving[at].is_empty() {
            return None;
        }
        let composites = outline.nesting.near(point.area.centre()).filter(|&it| outline.holds_steps[it]);
        let gaps = composites.map(|it| (outline.cells[it].area.border_distance(point.area.centre()), it));
        self.node(least(gaps.filter(|&(gap, _)| gap <= ON_BORDER))?)
    }

    fn add_arrow(&mut self, arrow: &Arrow) -> Result<(), TooLarge> {
        let [Some(from), Some(to)] = arrow.ends.map(|end| self.node(end?)) else { return Ok(()) };
        arrow.doubts(self.outline.cells).into_iter().for_each(|doubt| self.builder.report(doubt));
        self.add_edge(arrow, from, to)
    }

    fn add_edge(&mut self, arrow: &Arrow, from: NodeId, to: NodeId) -> Result<(), TooLarge> {
        let cell = &self.outline.cells[arrow.cell];
        let mut edge = Edge { label: cell.text(&arrow.label), ..Edge::new(from, to, cell.span) };
        edge.details_mut().id = (!cell.id.is_empty()).then(|| cell.id.into());
        let back = (arrow.heads == 2 && from != to).then(|| edge.clone());
        let id = self.builder.edge(edge)?;
        self.builder.model.appearance.bends.insert(id, arrow.route.clone());
        self.elements[arrow.cell].push(Element::Edge(id));
        if let Some(edge) = back {
            let back = self.builder.edge(Edge { from: to, to: from, reverse_of: Some(id), ..edge })?;
            self.elements[arrow.cell].push(Element::Edge(back));
        }
        Ok(())
    }

    /// Reports the arrows that lack an end. In a chart with no start marker, a sole arrow from nowhere is one.
    fn add_strays(&mut self) -> Result<(), TooLarge> {
        let outline = self.outline;
        let has_start = self.builder.model.nodes().any(|(_, node)| node.kind == NodeKind::Initial);
        let is_entry =
            |arrow: &&Arrow| arrow.heads == 1 && arrow.ends[1].is_some_and(|it| self.node(it).is_some());
        let entry = outline.lines.strays.iter().filter(is_entry).exactly_one().ok();
        let entry = entry.filter(|_| self.is_chart && !has_start).map(|arrow| arrow.cell);
        for arrow in &outline.lines.strays {
            let (cell, tail) = (&outline.cells[arrow.cell], arrow.route.first().copied());
            if let Some(to) =
                arrow.ends[1].and_then(|end| self.node(end)).filter(|_| entry == Some(arrow.cell))
            {
                let marker = self.builder.unnamed(NodeKind::Initial, String::new(), None, cell.span);
                let area = Rect::at(tail.unwrap_or_default()).grown(MARKER_RADIUS).to_area();
                self.builder.model.appearance.boxes.insert(marker, area);
                let is_caption = arrow.label.eq_ignore_ascii_case("start");
                let mut arrow = arrow.clone();
                arrow.label.retain(|_| !is_caption);
                self.add_edge(&arrow, marker, to)?;
                continue;
            }
            let is_sample = tail.is_some_and(|tail| outline.nesting.is_by_legend(tail))
                && !arrow.ends.iter().flatten().any(|&end| outline.is_step(end));
            if let Some(loss) = arrow.loss(outline.cells).filter(|_| !is_sample) {
                self.builder.report(loss);
            }
        }
        Ok(())
    }

    /// Leads each connector that no arrow leaves to the one with the same mark that has an arrow out.
    fn join_connectors(&mut self) -> Result<(), TooLarge> {
        let outline = self.outline;
        let connectors = outline.steps().filter(|&step| kinds::is_connector(outline, step));
        let (ends, starts): (Vec<_>, Vec<_>) = connectors.partition(|&it| outline.leaving[it].is_empty());
        let starts = starts.into_iter().into_group_map_by(|&it| outline.labels[it].as_str());
        for end in ends {
            let (cell, mark) = (&outline.cells[end], outline.labels[end].as_str());
            let start =
                starts.get(mark).filter(|found| found.len() == 1).and_then(|found| self.node(found[0]));
            if let Some((from, to)) = self.node(end).zip(start) {
                [from, to].into_iter().for_each(|it| self.builder.model.node_mut(it).kind = NodeKind::Merge);
                self.builder.edge(Edge::new(from, to, cell.span))?;
            } else if cell.form == Form::OffPage
                || starts.contains_key(mark)
                || cell.area.longer_side() <= 60.0
            {
                let message = format!(
                    "the connector {} has no single partner on this page, so tests end here",
                    cell.name()
                );
                let problem = Diagnostic::new(Code::Unsupported, cell.span, message);
                self.builder.report(
                    problem.with_help("to go on with another page, give it `@calls` and that page's name"),
                );
            }
        }
        Ok(())
    }

    fn add_bodies(&mut self) {
        for &(shape, text) in &self.outline.bodies {
            let (Some(node), cell) = (self.node(shape), &self.outline.cells[text]) else { continue };
            if self.is_chart {
                self.builder.add_state_text(node, cell.text(&cell.label), cell.span, Position::Body);
            } else {
                self.builder.model.node_mut(node).description.extend(cell.label.lines().map(str::to_owned));
            }
        }
    }

    /// Keeps notes and titles for the picture, and reports the shapes that look like steps but have no arrow.
    fn add_remarks(&mut self) {
        let (outline, cells) = (self.outline, self.outline.cells);
        let ties = outline.lines.ties.iter().copied().into_group_map();
        let look = |at: usize| (cells[at].style.name, cells[at].style.get("fontSize"));
        let looks: FxHashSet<_> = outline.steps().map(look).collect();
        for &at in &outline.remarks {
            let cell = &cells[at];
            let is_free = !ties.contains_key(&at) && !outline.nesting.is_by_legend(cell.area.centre());
            if cell.form == Form::BlockArrow && is_free {
                let message = "this arrow is a shape, which has no ends, so it is left out";
                let problem = Diagnostic::new(Code::Unsupported, cell.span, message);
                self.builder.report(problem.with_help("draw a connector from one step to the other"));
            }
            let text = cell.label.lines().filter(|line| !line.starts_with('@')).join("\n");
            if text.is_empty() || cell.form == Form::Lane {
                continue;
            }
            if is_free && cell.form.is_solid() && text == cell.label && cell.form != Form::BlockArrow {
                let severity = if looks.contains(&look(at)) { Severity::Warning } else { Severity::Hint };
                let message = format!("no arrow joins {} to another shape, so it is no step", cell.name());
                let problem =
                    Diagnostic::new(Code::UnreachableNode, cell.span, message).with_severity(severity);
                self.builder.report(problem.with_help("draw its arrows, or make it a note or plain text"));
            }
            let about = ties.get(&at).and_then(|tied| self.elements[tied[0]].first().copied());
            self.builder.model.appearance.notes.push(DrawnNote {
                text,
                about,
                area: Some(cell.area.to_area()),
            });
        }
    }

    fn report_unread(&mut self) {
        let cells = self.outline.cells;
        for (cell, elements) in cells.iter().zip(&self.elements) {
            let is_outermost = cell.parent.is_none_or(|parent| !cells[parent].is_hidden);
            let problem = |message: &str| Diagnostic::new(Code::Unsupported, cell.span, message);
            if let Some(meaning) = cell.style.unread_meaning(&cell.label).filter(|_| !elements.is_empty()) {
                self.builder
                    .report(problem(meaning).with_help("draw what it does with decisions, bars and arrows"));
            } else if cell.is_repeat && cell.is_shape {
                let message =
                    format!("an earlier shape has the id `{}` too, and gets all the arrows", cell.id);
                self.builder.report(problem(&message).with_help("give one of them another id"));
            } else if cell.is_hidden && is_outermost && !cell.is_shape && !cell.is_arrow {
                let message = format!("the layer `{}` is hidden, so it is left out", cell.label);
                let hint = Diagnostic::new(Code::Ambiguous, cell.span, message);
                self.builder.report(hint.with_help("show the layer to have it read"));
            }
        }
    }

    /// Without `@start`, every drawn start of the page is one. So is a start marker that an arrow leads back to.
    fn choose_starts(&mut self) {
        let (outline, model) = (self.outline, &self.builder.model);
        let is_start = |&step: &usize| {
            self.node(step).map(|node| model.node(node)).is_some_and(|node| {
                node.parent.is_none()
                    && (node.kind == NodeKind::Initial || outline.cells[step].form == Form::Start)
            })
        };
        let starts =
            outline.steps().filter(|&step| !outline.leaving[step].is_empty()).filter(is_start).collect_vec();
        let is_implied = matches!(starts[..], [only] if outline.entering[only].is_empty());
        if model.directives.starts.is_empty() && !is_implied {
            let ids = starts.into_iter().map(|start| outline.cells[start].text(outline.cells[start].id));
            self.builder.model.directives.starts.extend(ids);
        }
    }
}
