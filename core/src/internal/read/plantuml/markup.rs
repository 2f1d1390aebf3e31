//! Reduces Creole and PlantUML's HTML tags to plain text.

use super::scan;
use crate::internal::read::characters;
use crate::internal::source::{Piece, Text};

/// How far the end of a tag or a link is looked for.
const LONGEST_TAG: usize = 2048;

/// The words of `label`. The span is exact unless markup had to be removed.
pub(super) fn text(label: Piece<'_>) -> Text {
    let label = label.trim();
    let plain = plain(label.text);
    let kept = if plain.len() == label.text.len() { None } else { label.text.find(&plain) };
    let span = kept.map_or(label.span, |at| label.slice(at..at + plain.len()).span);
    Text::new(plain, span)
}

/// The words of `label`, with `\n` between its lines.
pub(super) fn plain(label: &str) -> String {
    if label.bytes().all(|byte| {
        byte.is_ascii_alphanumeric() || matches!(byte, b' ' | b',' | b'?' | b'!' | b'(' | b')' | b'\'')
    }) {
        return label.trim().to_owned();
    }
    let mut plain = String::with_capacity(label.len());
    for line in unescaped(label).lines().filter(|line| !matches!(line.trim(), "<code>" | "</code>")) {
        let words = inline(without_rule(line.trim()));
        if !words.trim().is_empty() {
            plain.extend([if plain.is_empty() { "" } else { "\n" }, words.trim()]);
        }
    }
    plain
}

fn unescaped(label: &str) -> String {
    let mut text = String::with_capacity(label.len());
    let mut chars = label.chars().peekable();
    while let Some(c) = chars.next() {
        let escape = chars.next_if(|next| c == '\\' && matches!(next, 'n' | 'l' | 'r' | 't' | '\\'));
        text.push(match (escape, c) {
            (Some('t'), _) | (None, '\t' | '\u{a0}') => ' ',
            (Some('\\'), _) | (None, _) => c,
            (Some(_), _) => '\n',
        });
    }
    text
}

/// A line without the marks of a heading, or of a rule across the box.
fn without_rule(line: &str) -> &str {
    for mark in ['=', '-', '.', '_'] {
        let doubled = |text: &mut dyn Iterator<Item = char>| text.take(2).eq([mark, mark]);
        if line != "..." && doubled(&mut line.chars()) && doubled(&mut line.chars().rev()) {
            return line.trim_matches(mark);
        }
    }
    // `== 0` and `=> x` on a branch are comparisons.
    let heading = line.trim_start_matches('=');
    let is_heading = heading.trim_start().starts_with(|c: char| c.is_alphabetic() || "<*".contains(c));
    if is_heading { heading } else { line }
}

fn inline(line: &str) -> String {
    const STYLES: [&str; 6] = ["**", "//", "\"\"", "__", "~~", "--"];
    let mut plain = String::with_capacity(line.len());
    let mut open = [false; STYLES.len()];
    let mut rest = line;
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let style = STYLES.iter().position(|mark| rest.starts_with(mark));
        let style = style.filter(|&style| is_style(STYLES[style], open[style], &plain, &rest[2..]));
        rest = if let Some(style) = style {
            open[style] = !open[style];
            &rest[2..]
        } else if c == '~' && after.starts_with(['*', '/', '"', '_', '-', '<', '[', ']', '#', '=', '.', '\\'])
        {
            plain.push_str(&after[..1]);
            &after[1..]
        } else if let Some((words, after)) = link(rest) {
            plain.push_str(words);
            after
        } else if let Some((decoded, after)) = entity(rest) {
            plain.push_str(&decoded.replace(|c: char| c.is_control() || c.is_whitespace(), " "));
            after
        } else if let Some(after) = after_tag(rest) {
            after
        } else {
            plain.push(c);
            after
        };
    }
    plain
}

/// Whether a doubled `mark` opens or closes a style, rather than being part of `i--`, `x == ""` or an address.
fn is_style(mark: &str, open: bool, before: &str, after: &str) -> bool {
    if mark == "//" && before.ends_with(':') && after.starts_with(scan::is_word) {
        return false;
    }
    let is_code = matches!(mark, "--" | "\"\"" | "__")
        && (before.ends_with(scan::is_word) || after.starts_with([' ', '>', ';', ')', ']']));
    open || (!is_code && after.find(mark).is_some_and(|at| at > 0))
}

/// The short run of `allowed` characters between `open` and `close` at the start of `text`, and the rest.
fn nearby<'a>(
    text: &'a str,
    open: &str,
    allowed: fn(char) -> bool,
    close: &str,
) -> Option<(&'a str, &'a str)> {
    let text = text.strip_prefix(open)?;
    let (inside, _) = scan::split_while(&text[..text.floor_char_boundary(LONGEST_TAG)], allowed);
    Some((inside, text[inside.len()..].strip_prefix(close)?))
}

/// The words that `[[address{tooltip} words]]` shows.
fn link(text: &str) -> Option<(&str, &str)> {
    let text = text.strip_prefix("[[").filter(|inside| !inside.starts_with("[["))?;
    let inside = text[..text.floor_char_boundary(LONGEST_TAG)].split_once("]]")?.0;
    let rest = &text[inside.len() + 2..];
    let inside = inside.trim();
    let (address, words) =
        scan::quoted(inside).unwrap_or_else(|| scan::split_while(inside, |c| !c.is_whitespace() && c != '{'));
    let words = scan::delimited(words.trim_start(), "{", "}").map_or(words, |(_, words)| words).trim();
    Some((if words.is_empty() { address } else { words }, rest))
}

/// Decodes an HTML entity, or PlantUML's own `<U+0041>`.
fn entity(text: &str) -> Option<(String, &str)> {
    match nearby(text, "<U+", |c| c.is_ascii_hexdigit(), ">") {
        Some((digits, rest)) => Some((char::from_u32(u32::from_str_radix(digits, 16).ok()?)?.into(), rest)),
        None => characters::entity(text.strip_prefix('&')?),
    }
}

/// What follows a tag, an icon, a sprite or an emoji.
fn after_tag(text: &str) -> Option<&str> {
    const BARE: [&str; 14] =
        ["b", "i", "u", "s", "w", "del", "strike", "plain", "sub", "sup", "math", "latex", "text", "qrcode"];
    const WITH_VALUES: [&str; 5] = ["color", "back", "size", "font", "img"];
    let (inside, rest) = nearby(text, "<", |c| c != '<' && c != '>', ">")?;
    let (name, value) = scan::split_while(inside.trim_start_matches('/'), scan::is_word);
    let is_picture = inside
        .strip_prefix(['&', '$', ':', '#'])
        .is_some_and(|name| name.starts_with(scan::is_word) && !name.contains(char::is_whitespace));
    let is_tag = if scan::is_any(name, &BARE) {
        value.is_empty() || value.starts_with(':')
    } else {
        scan::is_any(name, &WITH_VALUES)
            // With no value, `<size>` is a placeholder that PlantUML draws.
            && (value.is_empty() && inside.starts_with('/') || value.starts_with([':', ' ', '=']))
            && !value.contains(['&', '|'])
    };
    (is_picture || is_tag).then_some(rest)
}
