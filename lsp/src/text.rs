//! The one place that converts between byte offsets and the protocol's lines and UTF-16 columns.

use std::ops;
use std::path::{Path, PathBuf};
use std::sync::{Arc, OnceLock};

use line_index::{LineIndex, TextSize, WideEncoding, WideLineCol};
use tower_lsp::lsp_types::{Position, Range, TextDocumentContentChangeEvent, Url};

/// What core calls a document. One that is no file gets a relative path, in a folder that holds nothing else.
pub(crate) fn path_of(uri: &Url) -> PathBuf {
    let on_disk = (uri.scheme() == "file").then(|| uri.to_file_path().ok()).flatten();
    on_disk.unwrap_or_else(|| {
        let name = uri.path().rsplit('/').find(|name| !name.is_empty()).unwrap_or("untitled");
        Path::new(&uri.as_str().replace('%', "%25").replace('/', "%2F")).join(name)
    })
}

/// One version of a file, as the client knows it.
#[derive(Debug)]
pub(crate) struct Text {
    pub(crate) uri: Url,
    pub(crate) path: PathBuf,
    /// `None` for a file that is not open.
    pub(crate) version: Option<i32>,
    pub(crate) content: Arc<str>,
    index: OnceLock<LineIndex>,
}

impl Text {
    pub(crate) fn new(uri: Url, version: Option<i32>, content: impl Into<Arc<str>>) -> Self {
        Self { path: path_of(&uri), uri, version, content: content.into(), index: OnceLock::new() }
    }

    fn index(&self) -> &LineIndex {
        self.index.get_or_init(|| index_of(&self.content))
    }

    /// A position past the end of its line or of the text stands for that end.
    pub(crate) fn offset(&self, position: Position) -> usize {
        offset_in(&self.content, self.index(), position)
    }

    pub(crate) fn offsets(&self, range: Range) -> ops::Range<usize> {
        let (start, end) = (self.offset(range.start), self.offset(range.end));
        start.min(end)..start.max(end)
    }

    pub(crate) fn position(&self, offset: usize) -> Position {
        let offset = TextSize::new(self.content.floor_char_boundary(offset) as u32);
        let place = self.index().try_line_col(offset);
        let place = place.and_then(|place| self.index().to_wide(WideEncoding::Utf16, place));
        place.map(|place| Position::new(place.line, place.col)).unwrap_or_default()
    }

    pub(crate) fn range(&self, offsets: ops::Range<usize>) -> Range {
        Range::new(self.position(offsets.start), self.position(offsets.end))
    }

    pub(crate) fn slice(&self, offsets: ops::Range<usize>) -> &str {
        self.content.get(offsets).unwrap_or_default()
    }

    /// The line that holds `offset`, without its ending.
    pub(crate) fn line_at(&self, offset: usize) -> ops::Range<usize> {
        line_in(&self.content, self.index(), self.position(offset).line)
    }

    /// This text after `changes`, each of which counts positions in the result of the one before.
    pub(crate) fn changed(&self, version: i32, changes: Vec<TextDocumentContentChangeEvent>) -> Self {
        let mut content = self.content.to_string();
        let mut fresh = None;
        // An index holds for the lines above an edit, and clients list the edits of a batch from the bottom up.
        let mut indexed_lines = u32::MAX;
        for change in changes {
            let Some(range) = change.range else {
                (content, indexed_lines) = (change.text, 0);
                continue;
            };
            if range.start.line.max(range.end.line) >= indexed_lines {
                fresh = Some(index_of(&content));
            }
            let index = fresh.as_ref().unwrap_or_else(|| self.index());
            let [start, end] = [range.start, range.end].map(|position| offset_in(&content, index, position));
            let first = start.min(end);
            // A line feed that is put after a carriage return changes the line above too.
            let touched = first - usize::from(content[..first].ends_with('\r'));
            indexed_lines = index.try_line_col(TextSize::new(touched as u32)).map_or(0, |place| place.line);
            content.replace_range(first..start.max(end), &change.text);
        }
        Self::new(self.uri.clone(), Some(version), content)
    }
}

/// The protocol also ends a line at a carriage return that stands alone.
fn index_of(text: &str) -> LineIndex {
    let is_alone = |after: &str| !after.starts_with('\n');
    if text.split('\r').skip(1).any(is_alone) {
        LineIndex::new(&text.replace("\r\n", " \n").replace('\r', "\n"))
    } else {
        LineIndex::new(text)
    }
}

fn line_in(text: &str, index: &LineIndex, line: u32) -> ops::Range<usize> {
    let whole = index.line(line).map_or(text.len()..text.len(), ops::Range::from);
    let length = text.get(whole.clone()).unwrap_or_default().trim_end_matches(['\r', '\n']).len();
    whole.start..whole.start + length
}

fn offset_in(text: &str, index: &LineIndex, position: Position) -> usize {
    let line = line_in(text, index, position.line);
    let wide = WideLineCol { line: position.line, col: position.character };
    let column = index.to_utf8(WideEncoding::Utf16, wide).map_or(line.len(), |place| place.col as usize);
    text.floor_char_boundary(line.start + column.min(line.len()))
}

#[cfg(test)]
mod tests {
    use super::*;

    type Edit<'a> = ((u32, u32), (u32, u32), &'a str);

    fn text(content: &str) -> Text {
        Text::new(Url::parse("untitled:a").unwrap(), Some(1), content)
    }

    #[track_caller]
    fn check(before: &str, edits: &[Edit<'_>], expected: &str) {
        let change = |&(start, end, text): &Edit<'_>| TextDocumentContentChangeEvent {
            range: Some(Range::new(Position::new(start.0, start.1), Position::new(end.0, end.1))),
            range_length: None,
            text: text.to_owned(),
        };
        assert_eq!(&*text(before).changed(2, edits.iter().map(change).collect()).content, expected);
    }

    #[test]
    fn counts_utf16_units_and_every_line_ending() {
        let text = text("a😀é!\r\nb\rc\n");
        for (offset, line, column) in [(1, 0, 1), (5, 0, 3), (7, 0, 4), (10, 1, 0), (12, 2, 0), (14, 3, 0)] {
            assert_eq!(text.position(offset), Position::new(line, column));
            assert_eq!(text.offset(Position::new(line, column)), offset);
        }
    }

    #[test]
    fn a_position_past_an_end_is_that_end() {
        check("ab\r\ncd", &[((0, 9), (0, u32::MAX), "!")], "ab!\r\ncd");
        check("ab\ncd", &[((7, 0), (u32::MAX, 3), "!")], "ab\ncd!");
        check("ab", &[((7, 0), (7, 0), "\nc"), ((1, 0), (1, 1), "d")], "ab\nd");
    }

    #[test]
    fn never_cuts_a_character() {
        check("😀b", &[((0, 1), (0, 1), "a")], "a😀b");
    }

    #[test]
    fn each_edit_counts_in_the_result_of_the_last() {
        check("a\nb\nc", &[((2, 0), (2, 1), "z"), ((0, 0), (0, 1), "x\ny")], "x\ny\nb\nz");
        check("a\nb\nc", &[((0, 0), (1, 0), ""), ((1, 0), (1, 1), "😀"), ((1, 2), (1, 2), "!")], "b\n😀!");
    }
}
