//! The lines inside a state: its name, entry and exit effects, internal transitions, and plain description.

use super::arrows::conjunction;
use super::label::{Context, Label, Source};
use super::vocabulary::is_identifier;
use super::{Chart, Printer, doubt, outside_brackets, slash};
use crate::internal::duration;
use crate::internal::model::{Action, Edge, Element, NodeId, NodeKind, Notes, Reach};
use crate::internal::read::builder::{Builder, TooLarge};
use crate::internal::source::{Piece, Span, Text};

/// More words than this before a slash are a sentence, not an event.
const LONGEST_EVENT: usize = 4;

/// With a slash between them, these name two cases.
const OPPOSITES: &[[&str; 2]] = &[
    ["on", "off"],
    ["yes", "no"],
    ["true", "false"],
    ["in", "out"],
    ["up", "down"],
    ["input", "output"],
    ["read", "write"],
    ["send", "receive"],
    ["open", "closed"],
    ["pass", "fail"],
    ["success", "failure"],
    ["enabled", "disabled"],
    ["and", "or"],
];

/// Where words about a state stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::internal::read) enum Position {
    /// In the quotes of Mermaid's `state "words" as A`.
    Title,
    /// In Mermaid's `A : words`, which names a state that has no name yet.
    NameOrBody,
    Body,
}

pub(super) struct StateText {
    state: NodeId,
    text: Text,
    statement: Span,
    position: Position,
    /// The annotations above the statement, which are about its internal transition if it has one.
    notes: Option<Box<Notes>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Moment {
    Entry,
    Exit,
    Do,
}

impl Builder {
    /// Notes words in the statement that declares a state.
    pub(in crate::internal::read) fn add_state_text(
        &mut self,
        state: NodeId,
        text: Text,
        statement: Span,
        position: Position,
    ) {
        self.drawing.texts.push(StateText { state, text, statement, position, notes: None });
    }

    /// Notes a statement such as `A : words`, with the annotations above it.
    pub(in crate::internal::read) fn describe(
        &mut self,
        state: NodeId,
        text: Text,
        statement: Span,
        position: Position,
    ) {
        let may_be_transition = text.text.contains('/') || text.text.starts_with("defer");
        let notes = if may_be_transition { self.take_notes(statement).map(Box::new) } else { None };
        self.annotate(Element::Node(state), statement);
        self.drawing.texts.push(StateText { state, text, statement, position, notes });
    }
}

impl Chart<'_> {
    pub(super) fn read_state_texts(&mut self, texts: Vec<StateText>) -> Result<(), TooLarge> {
        let mut activities = Vec::new();
        for text in texts {
            self.read_state_text(text, &mut activities)?;
        }
        // A do activity starts after the entry effects, wherever it is written.
        for (state, action) in activities {
            self.builder.model.node_mut(state).behaviour_mut().entry.push(action);
        }
        Ok(())
    }

    fn read_state_text(
        &mut self,
        text: StateText,
        activities: &mut Vec<(NodeId, Action)>,
    ) -> Result<(), TooLarge> {
        let StateText { state, text, statement, position, mut notes } = text;
        let mut may_name = position != Position::Body && !self.named.contains(&state);
        let mut name = Vec::new();
        // The transitions library lists callbacks as `+ name`, under `- enter:` and `- exit:`.
        let mut heading = None;
        for line in statements(text.piece()) {
            let is_title = position == Position::Title && name.is_empty();
            let listed = heading.zip(line.strip_prefix("+ ")).map(|(moment, it)| (moment, effect(None, it)));
            if let Some((moment, action)) = listed.or_else(|| self.behaviour(line, may_name)) {
                let behaviour = self.builder.model.node_mut(state).behaviour_mut();
                match moment {
                    Moment::Entry => behaviour.entry.extend(action),
                    Moment::Exit => behaviour.exit.extend(action),
                    Moment::Do => activities.extend(action.map(|action| (state, action))),
                }
            } else if let Some(moment) = list_heading(line.text) {
                heading = Some(moment);
            } else if let Some(label) = (!is_title).then(|| self.transition(state, line, may_name)).flatten()
            {
                let mut edge = Edge { reach: Reach::Targetless, ..Edge::new(state, state, line.span) };
                edge.details_mut().notes = notes.take();
                let id = self.builder.edge(Edge { span: statement, ..edge })?;
                self.apply(id, &line.to_text(), label);
                let edge = self.builder.model.edge_mut(id);
                if let Some(event) = &mut edge.event
                    && let Some(spelt) = self.vocabulary.spelling_on_arrows(&event.text)
                {
                    edge.details_mut().former_event = Some(std::mem::replace(&mut event.text, spelt).into());
                }
                continue;
            } else if may_name {
                name.push(line.text);
                // A printer puts the description under the name, in the same quotes.
                may_name = self.vocabulary.printer.is_none();
                continue;
            }
            self.builder.model.node_mut(state).description.extend(line.text.lines().map(str::to_owned));
        }
        if let Some(notes) = notes {
            self.builder.model.notes_mut(Element::Node(state)).extend(*notes);
        }
        if !name.is_empty() {
            self.named.insert(state);
            let node = self.builder.model.node_mut(state);
            (node.label, node.span) = (name.join("\n"), statement);
        }
        Ok(())
    }

    fn context(&self) -> Context<'_> {
        Context { vocabulary: &self.vocabulary, source: Source::State, stays: true }
    }

    /// Reads `entry / effect`, `exit [guard] / effect` or `do / activity`. An activity counts only if it assigns.
    fn behaviour(&self, line: Piece<'_>, may_name: bool) -> Option<(Moment, Option<Action>)> {
        let line = line.of(line.text.trim_start_matches([':', ' ']));
        let (at, sign) = outside_brackets(line.text).find(|&(_, c)| c == '/' || c == ':' && !may_name)?;
        let rest = line.slice(at + 1..line.text.len()).trim();
        let head = Label::split_at(line.slice(0..at).trim(), None, &self.context());
        let [trigger] = &head.triggers[..] else { return None };
        let word = trigger.event.text.to_lowercase().replace([' ', '_'], "");
        let assigns = self.vocabulary.is_assignment(rest.text);
        let moment = match word.strip_prefix("on").unwrap_or(&word) {
            "entry" | "enter" => Moment::Entry,
            "exit" => Moment::Exit,
            "do" => Moment::Do,
            "" if word.is_empty() && sign == '/' && trigger.guards.is_empty() && assigns => Moment::Do,
            _ => return None,
        };
        Some((moment, effect(conjunction(&trigger.guards), rest).filter(|_| moment != Moment::Do || assigns)))
    }

    /// The line as an internal transition, if that is likelier than a name or a description.
    fn transition<'a>(&mut self, state: NodeId, line: Piece<'a>, may_name: bool) -> Option<Label<'a>> {
        let node = self.builder.model.node(state);
        if !matches!(node.kind, NodeKind::State | NodeKind::Parallel) {
            return None;
        }
        if let Some(label) = self.deferral(line) {
            return Some(label);
        }
        let spaced = Some(Label::read(line, &self.context())).filter(|label| label.effect.is_some());
        let is_spaced = spaced.is_some();
        let label = spaced.or_else(|| {
            let (at, _) = outside_brackets(line.text).find(|&(_, c)| c == '/')?;
            let is_tight = line.text[..at].ends_with(|c: char| !c.is_whitespace());
            is_tight.then(|| Label::split_at(line, Some(at), &self.context()))
        })?;
        let (event, effect) = (label.triggers[0].event.text, label.effect?.text);
        let is_guarded = !label.triggers[0].guards.is_empty();
        if self.vocabulary.is_assignment(effect) || label.defers() {
            return Some(label);
        }
        let is_sentence = event.split_whitespace().count() > LONGEST_EVENT
            || outside_brackets(event)
                .any(|(_, c)| matches!(c, ':' | '=' | ',' | '/') && !is_spaced || c == '=')
            || event.contains(": ");
        if is_sentence || event.is_empty() && !is_guarded {
            return None;
        }
        if is_guarded
            || slash::is_code(effect)
            || effect.starts_with('{')
            || duration::of_timer(event).is_some()
        {
            return Some(label);
        }
        let is_known = label.triggers.iter().any(|trigger| self.vocabulary.has_event(trigger.event.text));
        let is_list = effect.contains(if is_spaced { " / " } else { "/" });
        if is_list || !is_known && !event.starts_with(char::is_alphabetic) {
            return None;
        }
        let is_word = !event.contains(' ');
        let is_lower_case = event.starts_with(char::is_lowercase);
        let names_cases =
            OPPOSITES.iter().any(|pair| *pair == [&*event.to_lowercase(), &*effect.to_lowercase()])
                || may_name && (node.id == event || letters(&node.id) == letters(line.text));
        let is_plain = is_known || is_spaced && is_word && (is_lower_case || is_identifier(event));
        if is_plain && !names_cases {
            return Some(label);
        }
        let is_transition = is_spaced && !names_cases && (is_lower_case || !may_name);
        if is_transition {
            let taken = format!("this is read as an internal transition on the event `{event}`");
            self.note(doubt(
                line.span,
                taken,
                "if it only describes the state, write `or` in place of the `/`",
            ));
        } else if is_spaced || is_word && is_lower_case && !effect.contains(' ') {
            let what = if may_name { "the name" } else { "a description" };
            let taken = format!("this is read as {what} of the state, not as an internal transition");
            self.note(doubt(line.span, taken, "for a transition, write `event / effect()`"));
        }
        is_transition.then_some(label)
    }

    /// `defer / a, b` and `defer: a, b`. After a mere space, only events that some arrow has.
    fn deferral<'a>(&self, line: Piece<'a>) -> Option<Label<'a>> {
        let (word, rest) = line.text.split_at(line.text.find([' ', ':', '/'])?);
        let events = rest.trim_start().strip_prefix([':', '/']);
        if word != "defer"
            || self.vocabulary.has_event(word)
            || self.vocabulary.printer == Some(Printer::Stately)
        {
            return None;
        }
        let mut label = Label::split_at(line.of(events.unwrap_or(rest)).trim(), None, &self.context());
        label.effect = Some(line.of(word));
        let are_known = label.triggers.iter().all(|trigger| self.vocabulary.has_event(trigger.event.text));
        (label.defers() && (events.is_some() || are_known)).then_some(label)
    }
}

/// What `LoginSignup` and `Login / Signup` have in common.
fn letters(text: &str) -> String {
    text.to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

fn list_heading(line: &str) -> Option<Moment> {
    match line {
        "- enter:" => Some(Moment::Entry),
        "- exit:" => Some(Moment::Exit),
        _ => None,
    }
}

/// An effect, without the braces round a block of statements.
fn effect(guard: Option<Text>, text: Piece<'_>) -> Option<Action> {
    let block = text.text.strip_prefix('{').and_then(|rest| rest.strip_suffix('}'));
    let text = block.filter(|block| block.contains('\n')).map_or(text, |block| text.of(block).trim());
    let effect = (!text.text.is_empty()).then(|| Action::Effect(text.to_text()))?;
    Some(if guard.is_some() { Action::If(vec![(guard, vec![effect])]) } else { effect })
}

/// The lines of `text`. An effect runs on to the next line after a comma, and until its braces are closed.
fn statements(text: Piece<'_>) -> Vec<Piece<'_>> {
    let mut all = Vec::new();
    let (mut start, mut depth, mut has_effect) = (0, 0_usize, false);
    for (at, c) in text.text.char_indices().chain([(text.text.len(), '\n')]) {
        match c {
            '/' => has_effect = true,
            '{' if has_effect => depth += 1,
            '}' => depth = depth.saturating_sub(1),
            '\n' if at == text.text.len()
                || depth == 0 && !(has_effect && text.text[..at].ends_with(',')) =>
            {
                all.extend((at > start).then(|| text.slice(start..at)));
                (start, has_effect) = (at + 1, false);
            }
            _ => {}
        }
    }
    all
}
