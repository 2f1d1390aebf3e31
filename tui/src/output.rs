//! Where results go: standard output, or a file that is replaced whole or not at all.

use std::fs::{self, File};
use std::io::{self, BufWriter, IsTerminal, Write};
use std::path::Path;

use anstream::stream::{AsLockedWrite, RawStream};
use anstream::{AutoStream, ColorChoice};
use anstyle::Style;

use crate::disk;
use crate::failure::{Failure, cause};
use crate::text::printable;

const BUFFER_BYTES: usize = 64 * 1024;
/// The most that Linux grants by default.
#[cfg(target_os = "linux")]
const PIPE_BYTES: i32 = 1 << 20;

/// A buffered sink that knows how text should look in it.
///
/// On a terminal, control characters that are written to it are spelled out, whatever the format.
pub(crate) struct Output<'a> {
    sink: BufWriter<Box<dyn Write + 'a>>,
    is_terminal: bool,
    has_colour: bool,
    width: Option<usize>,
    /// The first byte of a character that may be a control character, until the second is written.
    holds_lead: bool,
}

impl<'a> Output<'a> {
    pub(crate) fn plain(sink: impl Write + 'a) -> Self {
        let sink = BufWriter::with_capacity(BUFFER_BYTES, Box::new(sink) as Box<dyn Write>);
        Self { sink, is_terminal: false, has_colour: false, width: None, holds_lead: false }
    }

    #[cfg(test)]
    pub(crate) fn with_width(self, width: usize) -> Self {
        Self { width: Some(width), ..self }
    }

    /// Standard output or standard error.
    pub(crate) fn standard(stream: impl RawStream + AsLockedWrite + IsTerminal + 'a) -> Self {
        let is_terminal = IsTerminal::is_terminal(&stream);
        let has_colour = AutoStream::choice(&stream) != ColorChoice::Never;
        let asked = std::env::var("COLUMNS").ok().and_then(|columns| columns.parse().ok());
        let measured = || crossterm::terminal::size().ok().map(|(columns, _)| usize::from(columns));
        let width = asked.or_else(|| is_terminal.then(measured)?).filter(|&width| width > 0);
        let output = if has_colour { Self::plain(AutoStream::always(stream)) } else { Self::plain(stream) };
        Self { is_terminal, has_colour, width, ..output }
    }

    /// The columns that a line may fill. `None` in a file or a pipe, unless `COLUMNS` is set.
    pub(crate) fn width(&self) -> Option<usize> {
        self.width
    }

    pub(crate) fn has_colour(&self) -> bool {
        self.has_colour
    }

    /// Writes text within a line, in a style if there is colour.
    pub(crate) fn paint(&mut self, style: Style, text: &str) -> io::Result<()> {
        self.paint_printable(style, &printable(text))
    }

    /// Like [`Self::paint`], for text that holds no control characters but its own colours.
    pub(crate) fn paint_printable(&mut self, style: Style, text: &str) -> io::Result<()> {
        if self.has_colour && !style.is_plain() && !text.is_empty() {
            write!(self.sink, "{style}{text}{style:#}")
        } else {
            self.sink.write_all(text.as_bytes())
        }
    }

    pub(crate) fn pad(&mut self, mut columns: usize) -> io::Result<()> {
        const BLANKS: [u8; 64] = [b' '; 64];
        while columns > 0 {
            let now = columns.min(BLANKS.len());
            self.sink.write_all(&BLANKS[..now])?;
            columns -= now;
        }
        Ok(())
    }

    pub(crate) fn end_line(&mut self) -> io::Result<()> {
        self.sink.write_all(b"\n")
    }

    /// The escapes are JSON's, so that a JSON document still means the same.
    fn write_spelling_out_controls(&mut self, bytes: &[u8]) -> io::Result<()> {
        const LEAD: u8 = 0xc2;
        for &byte in bytes {
            match (std::mem::take(&mut self.holds_lead), byte) {
                (false, LEAD) => self.holds_lead = true,
                (true, 0x80..=0x9f) | (false, 0..=8 | 0x0b..=0x1f | 0x7f) => {
                    write!(self.sink, "\\u{byte:04x}")?
                }
                (true, _) => self.sink.write_all(&[LEAD, byte])?,
                (false, _) => self.sink.write_all(&[byte])?,
            }
        }
        Ok(())
    }
}

impl Write for Output<'_> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.write_all(bytes).map(|()| bytes.len())
    }

    #[inline]
    fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        if self.is_terminal { self.write_spelling_out_controls(bytes) } else { self.sink.write_all(bytes) }
    }

    fn flush(&mut self) -> io::Result<()> {
        self.sink.flush()
    }
}

pub(crate) fn fill(
    mut output: Output<'_>,
    write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
) -> io::Result<()> {
    write(&mut output).and_then(|()| output.flush())
}

/// A reader that stops early, as `head` does, is no failure.
pub(crate) fn to_stdout(write: impl FnOnce(&mut Output<'_>) -> io::Result<()>) -> Result<(), Failure> {
    // With the usual 64 kB, the writer and the reader of a large suite mostly wait for each other. This fails,
    // harmlessly, for anything but a pipe.
    #[cfg(target_os = "linux")]
    let _ = nix::fcntl::fcntl(io::stdout(), nix::fcntl::FcntlArg::F_SETPIPE_SZ(PIPE_BYTES));
    match fill(Output::standard(io::stdout()), write) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::new(format!("cannot write to standard output: {}", cause(&error))))
        }
        _ => Ok(()),
    }
}

/// Writes a draft and renames it, so that `path` holds the whole old text or the whole new one if the process dies.
pub(crate) fn to_file(
    path: &Path,
    write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
) -> Result<(), Failure> {
    replace(path, write).map_err(|error| Failure::writing(path, &error))
}

fn replace(path: &Path, write: impl FnOnce(&mut Output<'_>) -> io::Result<()>) -> io::Result<()> {
    let old = fs::metadata(path).ok();
    if let (None, Ok(target)) = (&old, fs::read_link(path)) {
        return Err(io::Error::other(format!("it is a link to {}, which does not exist", target.display())));
    }
    if old.as_ref().is_some_and(|old| !old.is_file()) {
        // A rename would put a file in the place of a pipe or a device.
        return fill(Output::plain(File::create(path)?), write);
    }
    // The rename goes to the target of a link, so that the link stays.
    let path = if old.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
    let folder = disk::or_current(path.parent().unwrap_or(&path));
    // Opened like any new file, since a temporary one would be readable by its owner alone.
    let draft =
        tempfile::Builder::new().prefix(".waypath-").make_in(folder, |path| File::create_new(path))?;
    if let Some(old) = old {
        if old.permissions().readonly() {
            return Err(io::Error::other("it is read-only"));
        }
        draft.as_file().set_permissions(old.permissions())?;
    }
    fill(Output::plain(draft.as_file()), write)?;
    draft.persist(path).map(drop).map_err(|failed| failed.error)
}
