//! State diagrams.
//!
//! As in PlantUML there are two passes. The first places the states that are declared or described, so an arrow
//! may name a state that a later line puts inside another. The second draws everything in source order.

mod arrows;
mod names;
mod parse;
mod symfony;

use std::ops::Range;

use names::{Names, Scope, StateIndex, TOP};
use parse::{Arrow, Declaration, End, Mark, Statement};
use rustc_hash::{FxHashMap, FxHashSet};

use super::common::{self, Common};
use super::lines::Lines;
use super::note::{Note, Notes, Subject};
use super::{markup, scan};
use crate::internal::adjacency::Lists;
use crate::internal::diagnostic::{Code, Diagnostic};
use crate::internal::model::{Direction, Element, Node, NodeId, NodeKind};
use crate::internal::parallel;
use crate::internal::read::builder::{Builder, TooLarge};
use crate::internal::read::chart::{Block, Position, Usage, Uses};
use crate::internal::source::{Piece, Span};

const HELP: &str =
    "write an arrow as `A --> B : event`, and a name with spaces as `state \"Long name\" as A`";

/// Whether only a state diagram could hold this line.
pub(super) fn is_distinctive(line: &str) -> bool {
    let is_special = |end| matches!(end, End::Marker(_) | End::History(..));
    line.starts_with("[*]")
        || scan::keyword(line, "state").and_then(scan::name).is_some()
        || scan::keyword(line, "state").is_some_and(|rest| parse::declaration(rest).is_some())
        || (line.contains('[')
            && parse::arrow(line, |_| false)
                .is_some_and(|arrow| is_special(arrow.from) || is_special(arrow.to)))
}

pub(super) fn read(builder: &mut Builder, lines: Lines<'_>) -> Result<(), TooLarge> {
    let mut chart = Chart {
        builder,
        names: Names::new(),
        notes: FxHashSet::default(),
        drawn_notes: Notes::default(),
        names_with_colons: FxHashSet::default(),
        regions: FxHashMap::default(),
        markers: FxHashMap::default(),
        declared: FxHashSet::default(),
        bars: FxHashSet::default(),
        mentions: Vec::new(),
        uses: Uses::default(),
        marked_initial: Vec::new(),
        agents: Vec::new(),
        rightward_arrows: 0,
    };
    let all = lines.rest();
    let mut arrows = parallel::map(all, |at, _| parse::arrow(&all[at].text, |_| false));
    let steps = chart.place(lines, &arrows)?;
    chart.builder.model.graph.reserve_nodes(all.len() / 2);
    chart.mentions.reserve(2 * all.len());
    for (line, step) in steps {
        match step {
            Step::Comment => chart.builder.comment(line.slice(1..line.text.len())),
            Step::Arrows(scope, run) => chart.arrows(scope, &all[run.clone()], &mut arrows[run])?,
            Step::Note(note) => {
                let model = &chart.builder.model;
                let last = model.nodes().next_back().map(|(id, _)| Element::Node(id));
                chart.drawn_notes.add(note, model, last);
            }
            Step::State(state, scope, declaration) => {
                chart.declare(line, state, &declaration);
                chart.note_use(state, scope, Usage::Declared, line.of(declaration.id));
            }
            Step::Description(state, scope, id, text) => {
                let node = chart.mention(state, line.of(id));
                chart.note_use(state, scope, Usage::Declared, line.of(id));
                chart.builder.describe(node, markup::text(line.of(text)), line.span, Position::Body);
            }
        }
    }
    chart.finish();
    Ok(())
}

/// What the first pass leaves for the second.
enum Step<'a> {
    Comment,
    /// The positions of lines in a row that each draw an arrow.
    Arrows(Scope, Range<usize>),
    Note(Note<'a>),
    State(StateIndex, Scope, Box<Declaration<'a>>),
    Description(StateIndex, Scope, &'a str, &'a str),
}

struct Chart<'a, 'b> {
    builder: &'b mut Builder,
    names: Names<'a>,
    /// Notes and boxes of data. A line to one of them is no transition.
    notes: FxHashSet<&'a str>,
    drawn_notes: Notes<'a>,
    names_with_colons: FxHashSet<&'a str>,
    regions: FxHashMap<Scope, NodeId>,
    markers: FxHashMap<(Option<NodeId>, NodeKind), NodeId>,
    declared: FxHashSet<NodeId>,
    bars: FxHashSet<NodeId>,
    /// The nodes get these at the end, all at once, which is quicker in a large chart.
    mentions: Vec<(u32, Span)>,
    uses: Uses,
    marked_initial: Vec<NodeId>,
    agents: Vec<NodeId>,
    rightward_arrows: usize,
}

impl<'a> Chart<'a, '_> {
    /// `arrows` has the arrow of each line that draws one.
    fn place(
        &mut self,
        mut lines: Lines<'a>,
        arrows: &[Option<Arrow<'a>>],
    ) -> Result<Vec<(Piece<'a>, Step<'a>)>, TooLarge> {
        let mut steps = Vec::new();
        let mut scope = Scope::default();
        let mut outer = Vec::new();
        let mut is_faulty = false;
        while let Some(line) = lines.next() {
            if line.text.starts_with('\'') {
                steps.push((line, Step::Comment));
                continue;
            }
            let at = arrows.len() - lines.rest().len() - 1;
            if let Some(arrow) = &arrows[at] {
                if let End::State(name) = if arrow.leftwards { arrow.to } else { arrow.from }
                    && name.bytes().any(|byte| byte == b':')
                {
                    self.names_with_colons.insert(name);
                }
                match steps.last_mut() {
                    Some((_, Step::Arrows(_, run))) if run.end == at => run.end += 1,
                    _ => steps.push((line, Step::Arrows(scope, at..at + 1))),
                }
                continue;
            }
            match parse::statement(line.text) {
                Some(Statement::State(declaration)) => {
                    let state = self.names.declare(declaration.id, scope);
                    let around = scope;
                    if declaration.opens {
                        outer.push((std::mem::replace(&mut scope, Scope { state, part: 0 }), line.span));
                    }
                    self.builder.check_depth(outer.len().max(self.names.depth), line.span)?;
                    steps.push((line, Step::State(state, around, Box::new(declaration))));
                }
                Some(Statement::Description(id, text)) => {
                    steps.push((
                        line,
                        Step::Description(self.refer(line.of(id), id, scope)?, scope, id, text),
                    ));
                }
                Some(Statement::Separator) => {
                    self.names.states[scope.state].has_parts = true;
                    scope.part += 1;
                }
                Some(Statement::Close) => match outer.pop() {
                    Some((around, _)) => scope = around,
                    None => self.builder.report(common::stray(line, "state")),
                },
                None => {
                    let before = self.builder.diagnostics.len();
                    steps.extend(self.pass_over(line, &mut lines).map(|note| (line, Step::Note(note))));
                    if self.builder.diagnostics.len() > before {
                        is_faulty = true;
                        // Keep the braces paired, so that one bad line gives one error.
                        outer.extend(line.text.ends_with('{').then_some((scope, line.span)));
                    }
                }
            }
        }
        // PlantUML draws a state that is left open, so that alone is no error.
        if let Some(&(_, opening)) = outer.last() {
            let message = "this has no `}`, so every line after it is inside it";
            let lost = Diagnostic::new(Code::LostText, opening, message);
            self.builder.report(if is_faulty { common::unclosed(opening, "}") } else { lost });
        }
        Ok(steps)
    }

    /// Deals with a line that draws no state or arrow, and gives the note if it is one.
    fn pass_over(&mut self, line: Piece<'a>, lines: &mut Lines<'a>) -> Option<Note<'a>> {
        if let Some(separator) = scan::any_keyword(line.text, &["set separator", "set namespaceseparator"]) {
            let is_off = separator.is_empty() || scan::is_any(separator, &["none", "null"]);
            self.names.separator = (!is_off).then_some(separator);
        } else if let Some(rest) = scan::any_keyword(line.text, &["json", "map"]) {
            let named = parse::declaration(rest).map(|data| data.id).or(scan::name(rest).map(|(id, _)| id));
            self.notes.extend(named);
            if let Common::Unclosed(end) = common::braces(rest, lines) {
                self.builder.report(common::unclosed(line.span, end));
            }
        } else if self.ties_a_note(line.text) {
            let mut words = line.text.split_whitespace();
            self.drawn_notes.tie(words.next()?, words.nth(1)?);
        } else {
            let note = common::read(self.builder, line, lines, HELP)?;
            if let Subject::TiedTo(alias) = note.subject {
                self.notes.insert(alias);
            }
            return Some(note);
        }
        None
    }

    /// Whether the line is like `Note .. State`.
    fn ties_a_note(&self, line: &str) -> bool {
        let mut words = line.split_whitespace();
        [words.next(), words.nth(1)].iter().flatten().any(|word| self.notes.contains(word))
            && line.split_whitespace().nth(1).is_some_and(|tie| tie.starts_with(['.', '-']))
    }

    fn refer(&mut self, place: Piece<'_>, name: &'a str, scope: Scope) -> Result<StateIndex, TooLarge> {
        let state = self.names.refer(name, scope);
        self.builder.check_depth(self.names.depth, place.span)?;
        Ok(state)
    }

    /// The node of a state. It is made, after those around it, when the source first names it.
    fn node(&mut self, state: StateIndex, span: Span) -> NodeId {
        if let Some(node) = self.names.nodes[state] {
            return node;
        }
        let node = if state == TOP {
            self.builder.unnamed(NodeKind::Parallel, String::new(), None, span)
        } else {
            let parent = self.container(self.names.states[state].scope, span);
            let label = self.names.states[state].name;
            let label =
                if label.contains(['\\', '<', '*']) { markup::plain(label) } else { label.to_owned() };
            self.builder.model.add_node(Node::new(String::new(), label, NodeKind::State, parent, span))
        };
        self.names.nodes[state] = Some(node);
        node
    }

    /// The parent of what is drawn in `scope`.
    fn container(&mut self, scope: Scope, span: Span) -> Option<NodeId> {
        if !self.names.states[scope.state].has_parts {
            return (scope.state != TOP).then(|| self.node(scope.state, span));
        }
        let whole = self.node(scope.state, span);
        self.builder.model.node_mut(whole).kind = NodeKind::Parallel;
        let region = || self.builder.unnamed(NodeKind::Region, String::new(), Some(whole), span);
        Some(*self.regions.entry(scope).or_insert_with(region))
    }

    fn mention(&mut self, state: StateIndex, id: Piece<'_>) -> NodeId {
        let node = self.node(state, id.span);
        self.mentions.push((node.0, id.span));
        node
    }

    fn declare(&mut self, line: Piece<'_>, state: StateIndex, declaration: &Declaration<'_>) {
        let id = self.mention(state, line.of(declaration.id));
        let node = self.builder.model.node_mut(id);
        if self.declared.insert(id) {
            node.span = line.span;
        }
        if let Some(label) = declaration.label {
            node.label = markup::plain(label);
        }
        if let Some(kind) = declaration.kind {
            node.kind = kind;
        }
        if let Some(text) = declaration.description {
            self.builder.add_state_text(id, markup::text(line.of(text)), line.span, Position::Body);
        }
        match declaration.mark {
            Some(Mark::BorderPoint) => self.builder.drawing.border_points.push(id),
            Some(Mark::Initial) => self.marked_initial.push(id),
            Some(Mark::Agent) => self.agents.push(id),
            None => {}
        }
        self.builder.annotate(Element::Node(id), line.span);
    }

    fn block(&self, scope: Scope) -> Option<Block> {
        self.names.nodes[scope.state].filter(|_| scope.state != TOP).map(|owner| (owner, scope.part))
    }

    /// A path says where its state lies, so only a plain name can be mistaken.
    fn note_use(&mut self, state: StateIndex, scope: Scope, usage: Usage, name: Piece<'_>) {
        let is_plain = self.names.states[state].name == name.text;
        if let Some((node, block)) = self.names.nodes[state].zip(self.block(scope)).filter(|_| is_plain) {
            self.uses.add(node, block, usage, name.span);
        }
    }

    fn finish(self) {
        let states = self.names.states.iter().zip(&self.names.nodes).skip(1);
        let homes = states.filter_map(|(state, &node)| Some((node?, self.block(state.scope)?))).collect();
        let model = &mut self.builder.model;
        let mentions = Lists::group(model.node_count(), self.mentions.iter().copied());
        model
            .graph
            .nodes_mut()
            .iter_mut()
            .zip(mentions.iter())
            .for_each(|(node, spans)| node.mentions = spans.into());
        for &bar in &self.bars {
            common::settle_bar(model, bar);
        }
        for (index, state) in self.names.states.iter().enumerate().skip(1) {
            let Some(node) = self.names.nodes[index].map(|node| model.node_mut(node)) else { continue };
            node.id = self.names.id(index);
            if !node.children.is_empty() {
                // A stereotype cannot make a marker of something that holds states.
                let has_regions = state.has_parts && node.kind == NodeKind::Parallel;
                node.kind = if has_regions { NodeKind::Parallel } else { NodeKind::State };
            }
        }
        self.drawn_notes.finish(model);
        if 2 * self.rightward_arrows > model.edge_count() {
            model.appearance.direction = Direction::Right;
        }
        self.agents.iter().for_each(|&agent| symfony::settle_transition(model, agent));
        symfony::start_at(model, &self.marked_initial);
        self.uses.report(self.builder, &homes);
    }
}
