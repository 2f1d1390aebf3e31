//! The statements of a state diagram.

use crate::internal::model::NodeKind;
use crate::internal::read::plantuml::scan;

const BORDER_POINTS: [&str; 6] =
    ["entrypoint", "exitpoint", "inputpin", "outputpin", "expansioninput", "expansionoutput"];

/// One end of an arrow.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum End<'a> {
    State(&'a str),
    Bar(&'a str),
    /// `[*]`
    Marker(&'a str),
    /// `[H]` or `[H*]`, after the name of its state if it has one.
    History(&'a str, bool),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Arrow<'a> {
    pub(super) from: End<'a>,
    pub(super) to: End<'a>,
    pub(super) label: &'a str,
    pub(super) hidden: bool,
    pub(super) leftwards: bool,
    /// Whether it asks for its target to be drawn to the right of its source.
    pub(super) rightwards: bool,
    /// Whether an end is a note. The line alone does not tell.
    pub(super) has_note: bool,
}

impl Arrow<'_> {
    pub(super) fn is_transition(&self) -> bool {
        !self.hidden && !self.has_note
    }
}

/// What a declaration says that no kind of node does.
#[derive(Clone, Copy, Debug)]
pub(super) enum Mark {
    BorderPoint,
    Initial,
    Agent,
}

#[derive(Debug)]
pub(super) struct Declaration<'a> {
    pub(super) id: &'a str,
    pub(super) label: Option<&'a str>,
    pub(super) kind: Option<NodeKind>,
    pub(super) mark: Option<Mark>,
    pub(super) description: Option<&'a str>,
    pub(super) opens: bool,
}

#[derive(Debug)]
pub(super) enum Statement<'a> {
    State(Declaration<'a>),
    Description(&'a str, &'a str),
    Separator,
    Close,
}

/// A line that is no [`arrow`].
pub(super) fn statement(line: &str) -> Option<Statement<'_>> {
    if let Some(state) = scan::keyword(line, "state").and_then(declaration) {
        return Some(Statement::State(state));
    }
    if let Some(frame) = scan::keyword(line, "frame").and_then(declaration).filter(|frame| frame.opens) {
        return Some(Statement::State(frame));
    }
    if let Some(agent) = scan::keyword(line, "agent").and_then(declaration) {
        return Some(Statement::State(Declaration { mark: Some(Mark::Agent), ..agent }));
    }
    if line == "}" || scan::is_any(line, &["end state"]) {
        return Some(Statement::Close);
    }
    if line.len() >= 2 && b"-|".iter().any(|&mark| line.bytes().all(|byte| byte == mark)) {
        return Some(Statement::Separator);
    }
    let (id, rest) = scan::quoted(line).or(scan::name(line))?;
    Some(Statement::Description(id, rest.strip_prefix(':')?))
}

/// In `A --> B:go` the colon starts the label, unless `is_state` knows `B:go`.
pub(super) fn arrow<'a>(line: &'a str, is_state: impl Fn(&str) -> bool) -> Option<Arrow<'a>> {
    plain_arrow(line).or_else(|| any_arrow(line, is_state))
}

/// A fast path for the commonest line of a large chart, `A --> B : label`.
fn plain_arrow(line: &str) -> Option<Arrow<'_>> {
    fn word(text: &str) -> Option<(End<'_>, &str)> {
        let length = text.bytes().take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'_').count();
        (length > 0).then(|| (End::State(&text[..length]), &text[length..]))
    }
    let (from, rest) = word(line)?;
    let (to, rest) = word(rest.strip_prefix(" --> ")?)?;
    let label = if rest.is_empty() { rest } else { rest.strip_prefix(" :")? };
    Some(Arrow { from, to, label, hidden: false, leftwards: false, rightwards: false, has_note: false })
}

fn any_arrow(line: &str, is_state: impl Fn(&str) -> bool) -> Option<Arrow<'_>> {
    let (left, rest) = end(line, |_| true)?;
    let tail = rest.strip_prefix('o').map_or(rest, str::trim_start);
    let (leftwards, hidden, rightwards, rest) = if let Some(rest) = tail.strip_prefix('<') {
        let shaft = scan::shaft(rest, &['-'])?;
        (true, shaft.hidden, false, shaft.rest.strip_prefix("x ").unwrap_or(shaft.rest))
    } else {
        let shaft = scan::arrow(rest.strip_prefix('x').unwrap_or(rest), &['-'])?;
        let circled = shaft.rest.strip_prefix("o ").filter(|rest| !rest.trim_start().starts_with(':'));
        (false, shaft.hidden, shaft.rightwards, circled.unwrap_or(shaft.rest))
    };
    let (right, rest) = end(rest.trim_start(), is_state)?;
    let (_, rest) = scan::decorations(rest);
    let label = if rest.is_empty() { rest } else { rest.strip_prefix(':')? };
    let (from, to) = if leftwards { (right, left) } else { (left, right) };
    Some(Arrow { from, to, label, hidden, leftwards, rightwards, has_note: false })
}

fn end(text: &str, is_state: impl Fn(&str) -> bool) -> Option<(End<'_>, &str)> {
    if let Some(rest) = text.strip_prefix("[*]") {
        return Some((End::Marker(&text[..3]), rest.trim_start()));
    }
    if let Some((name, rest)) = scan::bar(text) {
        return Some((End::Bar(name), rest));
    }
    if let Some((name, rest)) = scan::quoted(text).filter(|(name, _)| !name.is_empty()) {
        return Some((End::State(name), rest));
    }
    let (mut name, mut rest) = scan::split_while(text, scan::is_name);
    if rest.starts_with(':') {
        let whole = scan::split_while(text, |c| scan::is_name(c) || c == ':').0.trim_end_matches(':');
        if whole.contains("::") || is_state(whole) {
            (name, rest) = text.split_at(whole.len());
        }
    }
    for (mark, deep) in [("[H]", false), ("[H*]", true)] {
        if let Some(rest) = scan::prefix(rest, mark) {
            return Some((End::History(name, deep), rest.trim_start()));
        }
    }
    (!name.is_empty()).then(|| (End::State(name), rest.trim_start()))
}

/// What follows the word `state`.
pub(super) fn declaration(text: &str) -> Option<Declaration<'_>> {
    let is_quoted = text.starts_with(scan::QUOTES);
    let (first, rest) = scan::quoted(text).or(scan::name(text))?;
    let (id, label, rest) = match scan::keyword(rest, "as") {
        None => (first, None, rest),
        Some(alias) => match scan::quoted(alias) {
            Some((label, rest)) if !is_quoted => (first, Some(label), rest),
            _ => scan::name(alias).map(|(id, rest)| (id, Some(first), rest))?,
        },
    };
    let (stereotypes, rest) = scan::decorations(rest);
    let opens = rest == "{" || scan::is_any(rest, &["begin"]);
    let is_bare =
        rest.is_empty() || scan::enclosed(rest, "{", "}").is_some_and(|body| body.trim().is_empty());
    let description = if opens || is_bare { None } else { Some(rest.strip_prefix(':')?) };
    let stereotypes: Vec<String> = stereotypes.into_iter().map(str::to_ascii_lowercase).collect();
    let kind = stereotypes.iter().find_map(|stereotype| stereotyped(stereotype));
    let mark = stereotypes.iter().find_map(|stereotype| match stereotype.as_str() {
        "initial" => Some(Mark::Initial),
        point => BORDER_POINTS.contains(&point).then_some(Mark::BorderPoint),
    });
    (!id.is_empty()).then_some(Declaration { id, label, kind, mark, description, opens })
}

fn stereotyped(stereotype: &str) -> Option<NodeKind> {
    Some(match stereotype {
        "start" => NodeKind::Initial,
        "end" => NodeKind::Final,
        "fork" => NodeKind::Fork,
        "join" => NodeKind::Join,
        "history" => NodeKind::History,
        "history*" => NodeKind::DeepHistory,
        "terminate" => NodeKind::Terminate,
        "choice" | "junction" => NodeKind::Choice,
        point if BORDER_POINTS.contains(&point) => NodeKind::Choice,
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use itertools::iproduct;

    use super::*;

    #[test]
    fn the_fast_path_reads_an_arrow_as_the_grammar_does() {
        let names = ["A", "o", "x", "o_1", "state", "9", "é", "A.B", "A:B", "A[H]", "[*]", ""];
        let shafts = [" --> ", " -> ", "-->", " -->  ", " --> o "];
        let rests = ["", " :", " : go", ":go", " :: go", " : a --> b : c", " #red : go", " <<s>>", " x"];
        let mut plain = 0;
        for (from, shaft, to, rest) in iproduct!(names, shafts, names, rests) {
            let line = format!("{from}{shaft}{to}{rest}");
            for is_state in [false, true] {
                assert_eq!(arrow(&line, |_| is_state), any_arrow(&line, |_| is_state), "{line}");
            }
            plain += usize::from(plain_arrow(&line).is_some());
        }
        assert!(plain > 100, "{plain}");
    }
}
