//! Mermaid flowcharts and state diagrams.

mod cursor;
mod flowchart;
mod plain_text;
mod script;
mod state;
#[cfg(test)]
mod tests;

use cursor::Cursor;
use script::Script;

use super::Reading;
use super::builder::{Builder, TooLarge};
use crate::internal::diagnostic::{Code, Diagnostic, Severity};
use crate::internal::limits;
use crate::internal::model::{Direction, ModelKind, NodeId};
use crate::internal::source::{FileId, Piece, Span};
use crate::internal::spelling;

const READ: &[(&str, ModelKind)] = &[
    ("flowchart", ModelKind::Activity),
    ("graph", ModelKind::Activity),
    ("flowchart-elk", ModelKind::Activity),
    ("flowchart-v2", ModelKind::Activity),
    ("swimlane-beta", ModelKind::Activity),
    ("stateDiagram-v2", ModelKind::StateChart),
    ("stateDiagram", ModelKind::StateChart),
];

/// The first words of the other diagrams, without `-beta` or `-v2`.
const PASSED_OVER: &[(&str, &str)] = &[
    ("sequenceDiagram", "sequence diagram"),
    ("zenuml", "sequence diagram"),
    ("classDiagram", "class diagram"),
    ("erDiagram", "entity relationship diagram"),
    ("requirementDiagram", "requirement diagram"),
    ("journey", "user journey"),
    ("gantt", "Gantt chart"),
    ("pie", "pie chart"),
    ("quadrantChart", "quadrant chart"),
    ("xychart", "XY chart"),
    ("radar", "radar chart"),
    ("gitGraph", "Git graph"),
    ("mindmap", "mind map"),
    ("timeline", "timeline"),
    ("kanban", "kanban board"),
    ("treemap", "tree map"),
    ("sankey", "Sankey diagram"),
    ("block", "block diagram"),
    ("packet", "packet diagram"),
    ("architecture", "architecture diagram"),
    ("C4Context", "C4 diagram"),
    ("C4Container", "C4 diagram"),
    ("C4Component", "C4 diagram"),
    ("C4Dynamic", "C4 diagram"),
    ("C4Deployment", "C4 diagram"),
];

/// Past this many mistakes, the text is taken to be something other than the diagram that it claims to be.
const MISTAKES: usize = 100;

pub(super) fn recognises(text: &str) -> bool {
    let script = Script::new(Piece::whole(FileId::MAIN, text).lines().take(1000));
    let word = first_word(&mut script.cursor()).text;
    READ.iter().any(|&(known, _)| known == word) || other_kind(word).is_some()
}

/// Reads the diagram in `lines`: those of a file, or of a fenced block.
pub(super) fn read<'a>(reading: &mut Reading<'_>, lines: impl Iterator<Item = Piece<'a>>) {
    let script = Script::new(lines);
    reading.diagnostics.extend(script.problem.clone());
    let mut cursor = script.cursor();
    let word = first_word(&mut cursor);
    let Some(&(_, kind)) = READ.iter().find(|(known, _)| known.eq_ignore_ascii_case(word.text)) else {
        return pass_over(reading, word, cursor);
    };
    let mut builder = Builder::new(kind, script.span);
    builder.model.title.clone_from(&script.title);
    builder.model.annotation_site = script.second_line.map(|span| (span, "%%"));
    let mut diagram =
        Diagram { builder, cursor, comments: &script.comments, references: Vec::new(), mistakes: 0 };
    let _reported = match kind {
        ModelKind::Activity => flowchart::read(&mut diagram),
        ModelKind::StateChart => state::read(&mut diagram),
    };
    reading.finish_unless_empty(diagram.finish(), word.span);
}

fn first_word<'a>(cursor: &mut Cursor<'a>) -> Piece<'a> {
    cursor.skip_space();
    cursor.take_while(|c| c.is_alphanumeric() || c == '-')
}

fn other_kind(word: &str) -> Option<&'static str> {
    let word = word.trim_end_matches("-beta").trim_end_matches("-v2");
    PASSED_OVER.iter().find(|&&(known, _)| known == word).map(|&(_, name)| name)
}

/// Notes a diagram of another kind, and reports one that was meant to be of ours.
fn pass_over(reading: &mut Reading<'_>, word: Piece<'_>, rest: Cursor<'_>) {
    let near = spelling::nearest(word.text, READ.iter().map(|&(known, _)| known));
    if let Some(kind) = other_kind(word.text) {
        reading.passed_over.push((word.span, kind.into()));
    } else if near.is_some() {
        let message = format!("`{}` is not a kind of Mermaid diagram", word.text);
        reading.diagnostics.push(Diagnostic::new(Code::Syntax, word.span, message).with_suggestion(near));
    } else if word.text.ends_with("-beta") {
        reading.passed_over.push((word.span, format!("`{}` diagram", word.text)));
    } else if rest.line().contains("-->") {
        let problem = Diagnostic::new(Code::Syntax, word.span, "the diagram does not say what kind it is");
        let help = "put `flowchart TD` or `stateDiagram-v2` on a line above";
        reading.diagnostics.push(problem.with_help(help));
    }
}

/// Why a statement was not read to its end.
enum Stop {
    Mistake(Box<Diagnostic>),
    TooLarge,
}

impl From<Diagnostic> for Stop {
    fn from(problem: Diagnostic) -> Self {
        Self::Mistake(Box::new(problem))
    }
}

impl From<TooLarge> for Stop {
    fn from(_: TooLarge) -> Self {
        Self::TooLarge
    }
}

fn mistake(span: Span, message: impl Into<String>, help: impl Into<String>) -> Stop {
    Diagnostic::new(Code::Syntax, span, message).with_help(help).into()
}

/// Something whose meaning is plain, but that Mermaid refuses.
fn undrawable(span: Span, what: &str) -> Diagnostic {
    Diagnostic::new(Code::Syntax, span, format!("Mermaid cannot draw {what}"))
        .with_severity(Severity::Warning)
}

/// What reading a flowchart and reading a state diagram have in common.
struct Diagram<'a> {
    builder: Builder,
    cursor: Cursor<'a>,
    /// Whole-line comments that the builder has not had yet.
    comments: &'a [Piece<'a>],
    /// Ids in statements that draw nothing, such as `class`.
    references: Vec<Piece<'a>>,
    mistakes: usize,
}

impl<'a> Diagram<'a> {
    /// Runs `statement` until the text is used up, going on at the next line after a mistake.
    fn statements(
        &mut self,
        mut statement: impl FnMut(&mut Self) -> Result<(), Stop>,
    ) -> Result<(), TooLarge> {
        loop {
            self.cursor.skip_space();
            if self.cursor.rest().is_empty() {
                self.comments.iter().for_each(|&comment| self.builder.comment(comment));
                return Ok(());
            }
            let start = self.cursor.here();
            self.comments_above(start);
            if self.trailing_comment() {
                continue;
            }
            match statement(self) {
                Ok(()) => self.builder.check_node_count(start)?,
                Err(Stop::TooLarge) => return Err(TooLarge),
                Err(Stop::Mistake(problem)) => {
                    self.builder.report(*problem);
                    self.cursor.take_line();
                    self.mistakes += 1;
                    if self.mistakes == MISTAKES {
                        let message = format!("reading stopped here, after {MISTAKES} mistakes");
                        self.builder.report(Diagnostic::new(Code::Syntax, self.cursor.here(), message));
                        return Ok(());
                    }
                }
            }
        }
    }

    fn comments_above(&mut self, place: Span) {
        while let Some((&comment, later)) = self.comments.split_first()
            && comment.span < place
        {
            self.builder.comment(comment);
            self.comments = later;
        }
    }

    /// Takes a comment that ends the line, if one is next.
    fn trailing_comment(&mut self) -> bool {
        let found = self.cursor.after_blanks().eat("%%");
        if found {
            let is_flowchart = self.builder.model.kind == ModelKind::Activity;
            let follows_label = self.cursor.line_so_far().contains(':');
            let line = self.cursor.take_line().trim();
            let comment = line.of(line.text.trim_start_matches('%'));
            if comment.text.trim_start().starts_with('@') && (is_flowchart || follows_label) {
                let message = if is_flowchart {
                    "Mermaid cannot draw a flowchart with a comment after a statement"
                } else {
                    "Mermaid draws this comment as part of the label"
                };
                let problem =
                    Diagnostic::new(Code::Syntax, line.span, message).with_severity(Severity::Warning);
                self.builder.report(problem.with_help("move it to a line of its own, above the statement"));
            }
            self.builder.comment(comment);
        }
        found
    }

    /// Passes over an accessible title or description, or a `direction`, if one is next. That of a frame, or
    /// one after the first line of a flowchart, is not `of_diagram`.
    fn skip_setting(&mut self, directions: &[&str], of_diagram: bool) -> Result<bool, Stop> {
        let mut ahead = self.cursor;
        let word = ahead.take_while(|c| c.is_ascii_alphabetic());
        let is = |keyword: &str| word.text.eq_ignore_ascii_case(keyword);
        ahead.skip_blanks();
        let value = ahead;
        if (is("accTitle") || is("accDescr")) && ahead.eat(":") {
            ahead.take_line();
        } else if is("accDescr") && ahead.eat("{") {
            ahead.take_while(|c| c != '}');
            if !ahead.eat("}") {
                return Err(mistake(word.span, "this description is never closed", "end it with `}`"));
            }
        } else if is("direction") && ahead.eat_word(directions) {
            if of_diagram {
                self.builder.model.appearance.direction = Direction::from_code(ahead.since(value).text);
            }
            ahead.take_while(|c| c != '\n' && c != '}');
        } else {
            return Ok(false);
        }
        self.cursor = ahead;
        Ok(true)
    }

    /// Notes the ids of a list such as `a,b` or `a, b`.
    fn refer_to_list(&mut self) {
        loop {
            self.cursor.skip_blanks();
            self.references.push(self.cursor.take_while(|c| !c.is_whitespace() && c != ',' && c != ';'));
            if !self.cursor.eat(",") {
                return;
            }
        }
    }

    /// Puts a node that has no parent yet into `parent`, unless that lies inside it.
    fn adopt(&mut self, parent: NodeId, node: NodeId) -> Result<(), TooLarge> {
        let depth = self.builder.model.ancestors(parent).take(limits::NESTING).count() + 1;
        self.builder.check_depth(depth, self.builder.model.node(node).span)?;
        self.builder.reparent(node, Some(parent));
        Ok(())
    }

    fn finish(mut self) -> Builder {
        for id in self.references {
            if let Some(node) = self.builder.find(id.text) {
                self.builder.model.node_mut(node).mentions.push(id.span);
            }
        }
        self.builder.model.graph.nodes_mut().iter_mut().for_each(|node| node.mentions.sort_unstable());
        self.builder
    }
}
