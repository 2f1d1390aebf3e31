//! Breaking text into lines of a given width on screen.

use std::borrow::Cow;

use textwrap::{Options, WordSplitter};
use unicode_width::UnicodeWidthStr;

/// In a terminal with less room than this, text overflows rather than stands a letter to a line.
pub(super) const LEAST_ROOM: usize = 8;

pub(super) fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// Breaks a line between words, and within a word only if it fits no line. Further lines begin with `indent`.
pub(super) fn lines<'a>(text: &'a str, room: usize, indent: &'a str) -> Vec<Cow<'a, str>> {
    if text.len() <= room {
        return vec![text.into()];
    }
    // A hyphen in a model is more often part of `->` or of a name than a place to break.
    let options = Options::new(room).subsequent_indent(indent).word_splitter(WordSplitter::NoHyphenation);
    textwrap::wrap(text, options)
}
