//! Aligned columns that fit the terminal.

use std::io;

use anstyle::Style;

use super::{FAINT, PLAIN, printable, wrap};
use crate::output::Output;

/// How wide a table may be in a file or a pipe.
const DEFAULT_WIDTH: usize = 120;
const INDENT: usize = 2;
const GAP: usize = 2;
/// A longer table is laid out and written a page at a time, so that it never lies in memory whole.
const PAGE_ROWS: usize = 5_000;

#[derive(Clone, Copy)]
pub(crate) struct Column {
    title: &'static str,
    style: Style,
    is_number: bool,
}

impl Column {
    pub(crate) const fn new(title: &'static str) -> Self {
        Self { title, style: PLAIN, is_number: false }
    }

    /// Set to the right, and never wrapped.
    pub(crate) const fn number(title: &'static str) -> Self {
        Self { title, style: FAINT, is_number: true }
    }

    pub(crate) const fn styled(self, style: Style) -> Self {
        Self { style, ..self }
    }
}

/// A column that is empty throughout is left out, and so is the heading if no column has a title.
pub(crate) struct Table<'o, 'a, const N: usize> {
    out: &'o mut Output<'a>,
    columns: [Column; N],
    /// The cells of this page end to end, and where each ends.
    text: String,
    ends: Vec<usize>,
    /// The widest line of each column so far.
    needed: [usize; N],
    /// The widths under the last heading that was written.
    written: Option<[usize; N]>,
}

impl<'o, 'a, const N: usize> Table<'o, 'a, N> {
    pub(crate) fn new(out: &'o mut Output<'a>, columns: [Column; N]) -> Self {
        Self { out, columns, text: String::new(), ends: Vec::new(), needed: [0; N], written: None }
    }

    /// Each cell is a list of items, which stand one under another.
    pub(crate) fn row_of_lists(&mut self, cells: [&[impl AsRef<str>]; N]) -> io::Result<()> {
        for (items, needed) in cells.into_iter().zip(&mut self.needed) {
            for (number, item) in items.iter().enumerate() {
                let item = printable(item.as_ref());
                *needed = wrap::width(&item).max(*needed);
                self.text.push_str(if number > 0 { "\n" } else { "" });
                self.text.push_str(&item);
            }
            self.ends.push(self.text.len());
        }
        if self.ends.len() >= PAGE_ROWS * N { self.write_page() } else { Ok(()) }
    }

    pub(crate) fn row(&mut self, cells: [&str; N]) -> io::Result<()> {
        self.row_of_lists(cells.each_ref().map(std::slice::from_ref))
    }

    pub(crate) fn finish(mut self) -> io::Result<()> {
        self.write_page()
    }

    fn write_page(&mut self) -> io::Result<()> {
        if self.ends.is_empty() {
            return Ok(());
        }
        let widths = self.widths();
        let titles = self.columns.map(|column| column.title);
        if self.written.replace(widths) != Some(widths) && titles.iter().any(|title| !title.is_empty()) {
            let heading = self.columns.map(|column| column.styled(FAINT));
            write_row(self.out, &heading, widths, titles)?;
            let rules = widths.map(|width| "-".repeat(width));
            write_row(self.out, &heading, widths, rules.each_ref().map(String::as_str))?;
        }
        let mut start = 0;
        for ends in self.ends.as_chunks::<N>().0 {
            let cells = ends.map(|end| &self.text[std::mem::replace(&mut start, end)..end]);
            write_row(self.out, &self.columns, widths, cells)?;
        }
        self.text.clear();
        self.ends.clear();
        Ok(())
    }

    /// What each column needs, with the widest cut down to one width so that all fit. 0 leaves a column out.
    fn widths(&self) -> [usize; N] {
        let shown = self.needed.iter().filter(|&&needed| needed > 0).count();
        let room =
            self.out.width().unwrap_or(DEFAULT_WIDTH).saturating_sub(INDENT + GAP * shown.saturating_sub(1));
        let capped = |cap: usize| -> [usize; N] {
            std::array::from_fn(|at| match (self.needed[at], self.columns[at]) {
                (0, _) => 0,
                (needed, column) if column.is_number => needed.max(column.title.len()),
                (needed, column) => needed.max(column.title.len()).min(cap),
            })
        };
        let widest = capped(room).into_iter().max().unwrap_or(0);
        let cap = (wrap::LEAST_ROOM..=widest).rev().find(|&cap| capped(cap).iter().sum::<usize>() <= room);
        capped(cap.unwrap_or(wrap::LEAST_ROOM))
    }
}

fn write_row<const N: usize>(
    out: &mut Output<'_>,
    columns: &[Column; N],
    widths: [usize; N],
    cells: [&str; N],
) -> io::Result<()> {
    let is_short =
        |(cell, width): (&&str, usize)| cell.len() <= width && !cell.bytes().any(|byte| byte == b'\n');
    if cells.iter().zip(widths).all(is_short) {
        return write_line(out, columns, widths, cells);
    }
    let wrapped: [Vec<&str>; N] = std::array::from_fn(|at| match widths[at] {
        0 => Vec::new(),
        width => wrap::lines(cells[at], width).collect(),
    });
    (0..wrapped.iter().map(Vec::len).max().unwrap_or(0)).try_for_each(|line| {
        write_line(
            out,
            columns,
            widths,
            wrapped.each_ref().map(|lines| lines.get(line).copied().unwrap_or("")),
        )
    })
}

fn write_line<const N: usize>(
    out: &mut Output<'_>,
    columns: &[Column; N],
    widths: [usize; N],
    cells: [&str; N],
) -> io::Result<()> {
    // Blanks are owed until text follows, so that no line ends in them.
    let mut owed = INDENT;
    for ((column, width), cell) in columns.iter().zip(widths).zip(cells).filter(|((_, width), _)| *width > 0)
    {
        let spare = width.saturating_sub(wrap::width(cell));
        let (before, after) = if column.is_number { (spare, 0) } else { (0, spare) };
        owed += before;
        if !cell.is_empty() {
            out.pad(std::mem::take(&mut owed))?;
            out.paint_printable(column.style, cell)?;
        }
        owed += after + GAP;
    }
    out.end_line()
}
