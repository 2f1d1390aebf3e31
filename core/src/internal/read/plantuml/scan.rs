//! Small steps of scanning. What they give is borrowed from what they take, so `Piece::of` can place it.

/// PlantUML takes typographic quotes for plain ones.
pub(super) const QUOTES: [char; 5] = ['"', '“', '”', '«', '»'];

pub(super) fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// A character of an id. Combining marks count, so that decomposed accents and Indic scripts stay whole.
#[inline]
pub(super) fn is_name(c: char) -> bool {
    if c.is_ascii() {
        c.is_ascii_alphanumeric() || c == '_' || c == '.'
    } else {
        is_word(c) || unicode_width::UnicodeWidthChar::width(c) == Some(0)
    }
}

pub(super) fn split_while(text: &str, keep: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|c| !keep(c)).unwrap_or(text.len()))
}

/// What follows `start`, in any case.
pub(super) fn prefix<'a>(text: &'a str, start: &str) -> Option<&'a str> {
    let (head, rest) = text.split_at_checked(start.len())?;
    head.eq_ignore_ascii_case(start).then_some(rest)
}

/// What follows the whole words of `phrase`, trimmed. The spaces between the words are optional.
pub(super) fn keyword<'a>(text: &'a str, phrase: &str) -> Option<&'a str> {
    if !text.as_bytes().first()?.eq_ignore_ascii_case(phrase.as_bytes().first()?) {
        return None;
    }
    let rest = phrase.split(' ').try_fold(text, |rest, word| prefix(rest.trim_start(), word))?;
    (!rest.starts_with(is_word)).then(|| rest.trim_start())
}

pub(super) fn any_keyword<'a>(text: &'a str, phrases: &[&str]) -> Option<&'a str> {
    phrases.iter().find_map(|phrase| keyword(text, phrase))
}

/// Whether `text` is one of `phrases` and no more.
pub(super) fn is_any(text: &str, phrases: &[&str]) -> bool {
    phrases.iter().any(|phrase| keyword(text, phrase) == Some(""))
}

/// The id that starts `text`, and the trimmed rest.
pub(super) fn name(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = split_while(text, is_name);
    (!name.is_empty()).then(|| (name, rest.trim_start()))
}

/// The inside of the quotes that start `text`, and the trimmed rest.
pub(super) fn quoted(text: &str) -> Option<(&str, &str)> {
    let inside = text.strip_prefix(QUOTES)?;
    // Guillemets within plain quotes are far more often a stereotype than the end of the text.
    let plain = if text.starts_with('"') { inside.split_once('"') } else { None };
    plain.or_else(|| inside.split_once(QUOTES)).map(|(inside, rest)| (inside, rest.trim_start()))
}

pub(super) fn unquoted(text: &str) -> &str {
    quoted(text).filter(|(_, rest)| rest.is_empty()).map_or(text, |(inside, _)| inside)
}

/// The inside of `text`, if it starts with `open` and ends with `close`.
pub(super) fn enclosed<'a>(text: &'a str, open: &str, close: &str) -> Option<&'a str> {
    text.strip_prefix(open)?.strip_suffix(close)
}

/// What lies between the `open` that starts `text` and the first `close`, and the trimmed rest.
pub(super) fn delimited<'a>(text: &'a str, open: &str, close: &str) -> Option<(&'a str, &'a str)> {
    text.strip_prefix(open)?.split_once(close).map(|(inside, rest)| (inside, rest.trim_start()))
}

/// What follows a colour such as `#pink`, `#red/white`, `##[dashed]blue` or `#pink;line:red;text:blue`.
pub(super) fn after_colour(text: &str) -> Option<&str> {
    fn shade(text: &str) -> &str {
        let rest = text.strip_prefix('#').unwrap_or(text).trim_start_matches(is_word);
        match rest.strip_prefix(['-', '\\', '|', '/']).map(|second| second.trim_start_matches('#')) {
            Some(second) if second.starts_with(is_word) => second.trim_start_matches(is_word),
            _ => rest,
        }
    }
    let mut rest = text.strip_prefix('#')?;
    if let Some(line) = rest.strip_prefix('#') {
        return Some(shade(delimited(line, "[", "]").map_or(line, |(_, rest)| rest)).trim_start());
    }
    loop {
        let (part, after) = split_while(rest, is_name);
        let is_property = any_keyword(part, &["text", "back", "header", "line", "shadowing"]).is_some();
        rest = if is_property { after.strip_prefix(':').map_or(after, shade) } else { shade(rest) };
        match rest.strip_prefix(';') {
            Some(more) => rest = more,
            None => return Some(rest.trim_start()),
        }
    }
}

/// The stereotypes among the colours, links and tags that start `text`, and what follows them all.
pub(super) fn decorations(mut text: &str) -> (Vec<&str>, &str) {
    let mut stereotypes = Vec::new();
    loop {
        text = if let Some((stereotype, rest)) = delimited(text, "<<", ">>") {
            stereotypes.push(stereotype.trim());
            rest
        } else if let Some((_, rest)) = delimited(text, "[[", "]]") {
            rest
        } else if let Some(tag) = text.strip_prefix('$') {
            tag.trim_start_matches(|c: char| !c.is_whitespace() && !"{}<>:".contains(c)).trim_start()
        } else if let Some(rest) = after_colour(text) {
            rest
        } else {
            return (stereotypes, text);
        };
    }
}

/// `text` without the stereotypes that end it, and those stereotypes.
pub(super) fn trailing_stereotypes(mut text: &str) -> (&str, Vec<&str>) {
    let mut stereotypes = Vec::new();
    while let Some((before, stereotype)) = text.strip_suffix(">>").and_then(|rest| rest.rsplit_once("<<")) {
        if stereotype.contains(['<', '>']) {
            break;
        }
        stereotypes.push(stereotype.trim());
        text = before.trim_end();
    }
    (text, stereotypes)
}

/// The line of an arrow without its head, such as `--`, `-up-` or `-[#red,dashed]-`.
pub(super) struct Shaft<'a> {
    pub(super) hidden: bool,
    /// Whether it asks to be drawn to the right: `-right-`, or a single stroke.
    pub(super) rightwards: bool,
    pub(super) rest: &'a str,
}

/// `strokes` are the characters that the line may be drawn with.
pub(super) fn shaft<'a>(text: &'a str, strokes: &[char]) -> Option<Shaft<'a>> {
    const DIRECTIONS: [&str; 11] = ["left", "right", "down", "up", "le", "ri", "do", "l", "r", "d", "u"];
    let mut hidden = false;
    let mut style = |text: &'a str| match delimited(text, "[", "]") {
        Some((style, rest)) if rest.starts_with(|c: char| c.is_ascii_alphabetic() || "->.".contains(c)) => {
            hidden |= style.split([',', ';']).any(|part| part.trim().eq_ignore_ascii_case("hidden"));
            rest
        }
        _ => text,
    };
    let mut rest = text.trim_start_matches(strokes);
    let mut drawn = rest.len() < text.len();
    let mut rightwards = text.len() - rest.len() == 1;
    if !rest.starts_with(['>', ' ']) {
        rest = style(rest);
        let turned = DIRECTIONS.iter().find_map(|direction| prefix(rest, direction));
        let turned = turned.filter(|after| after.starts_with(['-', '.', '[', '>']));
        let names_right = turned.map(|_| rest.starts_with(['r', 'R']));
        rest = style(turned.unwrap_or(rest));
        rightwards = names_right.unwrap_or(rightwards && !rest.starts_with(strokes));
        drawn |= rest.starts_with(strokes);
        rest = rest.trim_start_matches(strokes);
    }
    drawn.then_some(Shaft { hidden, rightwards, rest })
}

/// A whole arrow that points right. Its rest is trimmed.
pub(super) fn arrow<'a>(text: &'a str, strokes: &[char]) -> Option<Shaft<'a>> {
    let shaft = shaft(text, strokes).filter(|_| text.starts_with(strokes))?;
    Some(Shaft { rest: shaft.rest.strip_prefix('>')?.trim_start(), ..shaft })
}

/// The name of a bar such as `===B1===` at the start of `text`, and the trimmed rest.
pub(super) fn bar(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = name(text.strip_prefix("==")?.trim_start_matches('=').trim_start())?;
    Some((name, rest.strip_prefix("==")?.trim_start_matches('=').trim_start()))
}
