//! Breaking text into lines of a given width on screen.

use textwrap::{Options, WordSplitter};
use unicode_width::UnicodeWidthStr;

/// In a terminal with less room than this, text overflows rather than stands a letter to a line.
pub(super) const LEAST_ROOM: usize = 8;

pub(super) fn width(text: &str) -> usize {
    if text.is_ascii() { text.len() } else { text.width() }
}

/// The lines of `text`, broken at each `\n`, then between words, and within a word only if it fits no line.
pub(super) fn lines(text: &str, room: usize) -> impl Iterator<Item = &str> {
    text.split('\n').flat_map(move |line| {
        let fits = line.len() <= room || width(line) <= room;
        fits.then_some(line).into_iter().chain(if fits { Vec::new() } else { broken(line, room) })
    })
}

fn broken(line: &str, room: usize) -> Vec<&str> {
    // A hyphen in a model is more often part of `->` or of a name than a place to break.
    let options = Options::new(room).word_splitter(WordSplitter::NoHyphenation);
    let borrowed = |piece| if let std::borrow::Cow::Borrowed(piece) = piece { piece } else { "" };
    textwrap::wrap(line, options).into_iter().map(borrowed).collect()
}
