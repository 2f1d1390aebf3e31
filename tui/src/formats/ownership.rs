//! Telling the files that a command wrote in one of its own formats from other people's.

use std::io::{self, Write};
use std::path::Path;

use waypath_core::project::{CONFIG_NAME, is_test_path};
use waypath_core::read::is_model_path;

use crate::output::Output;
use crate::saving;

const SEAL: &str =
    "Written by waypath, which replaces this file only as long as nobody has edited it. Checksum";

/// The formats that people write too, each with what opens and what closes a comment.
const COMMENTS: &[(&str, &str, &str)] = &[
    ("seq", "# ", ""),
    ("mermaid", "%% ", ""),
    ("plantuml", "' ", ""),
    ("dot", "// ", ""),
    ("markdown", "<!-- ", " -->"),
    ("svg", "<!-- ", " -->"),
    ("junit", "<!-- ", " -->"),
];

/// What is among the first bytes of each other format that can be known.
const MARKS: &[&str] = &["\"format_version\"", "sarif-2.1.0", "Node,Activity,Predicate,Model"];

/// Line ends do not count, because git changes them on checkout.
fn checksum(body: &[u8]) -> String {
    let mut sum = crc32fast::Hasher::new();
    body.split(|&byte| byte == b'\r').for_each(|part| sum.update(part));
    format!("{SEAL} {:08x}", sum.finalize())
}

/// Adds a last line with a checksum, where `format` has comments. Mermaid's front matter leaves no room for a first.
pub(super) fn write_sealed(
    out: &mut Output<'_>,
    format: &str,
    write: impl FnOnce(&mut Output<'_>) -> io::Result<()>,
) -> io::Result<()> {
    let Some((_, open, close)) = COMMENTS.iter().find(|(name, ..)| *name == format) else {
        return write(out);
    };
    let mut body = Vec::new();
    let mut held = Output::plain(&mut body);
    write(&mut held).and_then(|()| held.flush())?;
    drop(held);
    if !body.ends_with(b"\n") {
        body.push(b'\n');
    }
    out.write_all(&body)?;
    writeln!(out, "{open}{}{close}", checksum(&body))
}

fn is_sealed(bytes: &[u8]) -> bool {
    let start = bytes.trim_ascii_end().iter().rposition(|&byte| byte == b'\n').map_or(0, |end| end + 1);
    String::from_utf8_lossy(&bytes[start..]).contains(&checksum(&bytes[..start]))
}

/// Whether the file at `path`, which holds `old`, may give way to one in `format`.
pub(super) fn may_replace(path: &Path, old: &[u8], format: &str) -> bool {
    let head = String::from_utf8_lossy(&old[..old.len().min(200)]);
    // Only `--save` knows how to keep the ids of a saved suite.
    let is_saved = saving::is_saved_suite(path) && String::from_utf8_lossy(old).contains("\"saved\"");
    let is_marked = MARKS.iter().any(|mark| head.contains(mark)) && !is_saved;
    // Plain text has no place for a mark, so it replaces whatever waypath would not read.
    let is_read = is_model_path(path) || is_test_path(path) || path.ends_with(CONFIG_NAME);
    is_sealed(old) || is_marked || ["text", "github"].contains(&format) && !is_read
}
