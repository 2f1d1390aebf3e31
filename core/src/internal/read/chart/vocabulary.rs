//! The words that a chart uses, which settle what a doubtful label means.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Drawing, Printer, slash};
use crate::internal::model::{Edge, Model, Role};

pub(super) struct Vocabulary {
    pub(super) printer: Option<Printer>,
    /// The `help` of each label that starts like `/help`.
    pub(super) commands: FxHashSet<String>,
    /// The `open` of `open /home` and `open /about` out of one state, which only their paths tell apart.
    pub(super) before_paths: FxHashSet<String>,
    /// The events of the arrows, each with whether some arrow has no other.
    events: FxHashMap<String, bool>,
    declared: Vec<(String, Role)>,
}

impl Vocabulary {
    pub(super) fn new(model: &Model, drawing: &Drawing) -> Self {
        let labels = || model.edges().map(|(_, edge)| edge.label.text.as_str());
        let has_marks = |edge: &&Edge| edge.label.text.bytes().any(|byte| matches!(byte, b'/' | b','));
        let marked: Vec<&Edge> = model.edges().map(|(_, edge)| edge).filter(has_marks).collect();
        let commands = marked
            .iter()
            .filter_map(|edge| edge.label.text.strip_prefix('/'))
            .filter(|rest| rest.starts_with(char::is_alphanumeric) && !slash::is_code(rest))
            .filter_map(|rest| rest.split_whitespace().next().map(str::to_owned))
            .collect();
        let mut firsts = FxHashMap::default();
        let before_paths = marked.iter().filter_map(|edge| {
            let (before, path) = edge
                .label
                .text
                .split_once(" /")
                .filter(|(_, path)| path.starts_with(char::is_alphanumeric))?;
            let path = path.split(' ').next()?;
            let differs =
                !edge.label.text.contains('[') && *firsts.entry((edge.from, before)).or_insert(path) != path;
            differs.then(|| before.to_owned())
        });
        let before_paths = before_paths.collect();
        let mut events = FxHashMap::<String, bool>::default();
        // Most large charts have nothing that the events would settle.
        if !drawing.texts.is_empty() || marked.iter().any(|edge| edge.label.text.contains(',')) {
            for triggers in labels().filter_map(|label| label.split(['[', '/', '\n']).next()) {
                for event in triggers.split([',', '|']).map(str::trim).filter(|event| !event.is_empty()) {
                    *events.entry(event.to_owned()).or_default() |= event == triggers.trim();
                }
            }
        }
        let declared =
            model.directives.declarations.iter().map(|it| (it.name.text.clone(), it.role)).collect();
        Self { printer: drawing.printer, commands, before_paths, events, declared }
    }

    pub(super) fn has_event(&self, name: &str) -> bool {
        self.events.contains_key(name)
    }

    /// python-statemachine calls one event `next_phase` inside a state and `Next phase` on an arrow.
    pub(super) fn spelling_on_arrows(&self, name: &str) -> Option<String> {
        let mut letters = name.chars().map(|c| if c == '_' { ' ' } else { c });
        let spelt: String = letters.next()?.to_uppercase().chain(letters).collect();
        (!self.has_event(name) && self.has_event(&spelt)).then_some(spelt)
    }

    pub(super) fn has_sole_event(&self, name: &str) -> bool {
        self.events.get(name) == Some(&true)
    }

    pub(super) fn declares(&self, name: &str) -> bool {
        self.declared.iter().any(|(known, _)| known == name)
    }

    /// Whether `effect` changes a declared variable.
    pub(super) fn is_assignment(&self, effect: &str) -> bool {
        self.declared.iter().any(|(name, role)| *role == Role::Variable && assigns(effect, name))
    }
}

fn assigns(effect: &str, name: &str) -> bool {
    effect.match_indices(name).any(|(at, _)| {
        let (before, after) = (&effect[..at], effect[at + name.len()..].trim_start());
        let signs = ["=", ":=", "+=", "-=", "*=", "/=", "%=", "++", "--"];
        !before.ends_with(|c: char| c.is_alphanumeric() || matches!(c, '_' | '.' | '$'))
            && (signs.iter().any(|sign| after.starts_with(sign)) && !after.starts_with("==")
                || before.ends_with("++")
                || before.ends_with("--"))
    })
}

/// Whether a word is spelt as only a program's names are: `DOOR`, `door_open`, `doorOpen` or `open()`.
pub(super) fn is_identifier(word: &str) -> bool {
    word.contains(['_', '(']) || word.chars().skip(1).any(char::is_uppercase)
}
