//! Tells the kinds of diagram apart.
//!
//! PlantUML takes the first grammar that fits every line. A diagram that is still being typed fits none, so here
//! the first statement that only one grammar has decides.

use std::cell::LazyCell;

use super::lines::Lines;
use super::{activity, common, legacy, scan, state};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Kind {
    State,
    Activity,
    LegacyActivity,
    Other(&'static str),
    Empty,
}

/// Words that start a statement only in other kinds of diagram.
const FOREIGN: [(&str, &[&str]); 8] = [
    (
        "sequence",
        &[
            "participant",
            "activate",
            "deactivate",
            "autonumber",
            "autoactivate",
            "alt",
            "opt",
            "loop",
            "box",
            "ref",
        ],
    ),
    ("class", &["class", "abstract", "enum", "annotation", "namespace", "struct", "protocol", "exception"]),
    ("object", &["object"]),
    ("use case", &["usecase"]),
    ("component", &["component", "port", "archimate"]),
    ("deployment", &["node", "cloud", "artifact", "folder", "storage", "agent", "file", "stack", "hexagon"]),
    ("timing", &["robust", "concise", "clock", "binary", "analog"]),
    ("non-UML", &["salt", "ditaa", "digraph", "nwdiag", "listsprites", "listopeniconic"]),
];

/// Words that several other kinds share, each with the likeliest.
const SHARED: [(&str, &[&str]); 2] = [
    ("sequence", &["actor", "boundary", "control", "database", "collections", "queue"]),
    ("class", &["interface", "entity"]),
];

pub(super) fn of(mut lines: Lines<'_>) -> Kind {
    let mut likeliest = Kind::Empty;
    let mut is_foreign = false;
    let all = lines.rest();
    let has_semicolon = LazyCell::new(|| all.iter().any(|line| activity::ends_text(&line.text)));
    while let Some(line) = lines.next() {
        let text = line.text;
        if text.starts_with('\'') {
            continue;
        }
        if !is_foreign {
            if state::is_distinctive(text) {
                return Kind::State;
            } else if legacy::is_distinctive(text) {
                return Kind::LegacyActivity;
            } else if !is_actor(text, *has_semicolon) && activity::is_distinctive(text) {
                return Kind::Activity;
            }
        }
        if scan::is_any(text, &["start"]) && *has_semicolon {
            return Kind::Activity;
        }
        if common::parse(text, &mut lines).is_some() {
            continue;
        }
        if let Some(kind) = declared(text, &FOREIGN) {
            return kind;
        }
        if let Some(kind) = declared(text, &SHARED) {
            common::braces(text, &mut lines);
            (likeliest, is_foreign) = (if is_foreign { likeliest } else { kind }, true);
        } else if let Some(kind) = hinted(text)
            && (likeliest == Kind::Empty || (likeliest == Kind::Other("sequence") && kind != Kind::Activity))
        {
            likeliest = kind;
        } else if likeliest == Kind::Activity && !activity::is_statement(text) {
            likeliest = Kind::Other("class");
        }
    }
    likeliest
}

fn declared(line: &str, table: &[(&'static str, &[&str])]) -> Option<Kind> {
    let (word, rest) = scan::split_while(line, scan::is_word);
    let is_name = rest.trim_start().starts_with(['-', ':', '.', '=']) || rest.trim_start().starts_with("<-");
    let found = table.iter().find(|(_, words)| !is_name && scan::is_any(word, words));
    found.map(|&(name, _)| Kind::Other(name))
}

/// `:User:` in a use case diagram, as opposed to the first line of an action.
fn is_actor(line: &str, has_semicolon: bool) -> bool {
    scan::delimited(line, ":", ":").is_some_and(|(_, rest)| {
        let is_linked = scan::arrow(rest, &['-', '.']).is_some_and(|arrow| arrow.rest.starts_with('('));
        !has_semicolon || is_linked
    })
}

/// What a line suggests, where no line decides.
fn hinted(line: &str) -> Option<Kind> {
    if legacy::is_likely(line) {
        return Some(Kind::LegacyActivity);
    }
    let (_, rest) = scan::quoted(line).or(scan::name(line)).unwrap_or(("", line));
    let head = line.split(" : ").next().unwrap_or(line);
    let arrow = rest.trim_start_matches(['<', 'o', 'x']).trim_start_matches('-');
    let is_message =
        (rest.starts_with('<') && !arrow.starts_with(['|', '.'])) || arrow.starts_with(['>', '[']);
    Some(Kind::Other(if line.starts_with(['*', '-']) && activity::is_statement(line) {
        return Some(Kind::Activity);
    } else if line.starts_with([':', '(']) || (head.ends_with(')') && head.contains("> (")) {
        "use case"
    } else if line.starts_with('[') && !line.starts_with("[-") && !line.starts_with("[<") {
        "component"
    } else if is_message && !rest.contains("|>") {
        "sequence"
    } else if rest.starts_with('(') {
        "macro-drawn"
    } else if rest.starts_with(['-', '.', '<', '*', ':']) {
        "class"
    } else if line.ends_with('{') {
        "component"
    } else {
        return None;
    }))
}
