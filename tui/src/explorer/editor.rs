//! Opening the user's editor at a place in a file. No shell is involved.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::failure::cause;

const FALLBACK: &str = if cfg!(windows) { "notepad" } else { "vi" };

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) path: PathBuf,
    pub(super) line: usize,
    pub(super) column: usize,
}

/// Returns when the editor has ended.
pub(super) fn open(place: &Place) -> Result<(), String> {
    let set = ["VISUAL", "EDITOR"].into_iter().flat_map(std::env::var).find(|value| !value.trim().is_empty());
    // An absolute path cannot be taken for an option.
    let path = std::path::absolute(&place.path).map_err(|error| cause(&error))?;
    let mut command = command(set.as_deref().unwrap_or(FALLBACK), &Place { path, ..*place })?;
    let program = command.get_program().display().to_string();
    match command.status() {
        Ok(status) if status.success() => Ok(()),
        Ok(status) => Err(format!("{program} failed ({status})")),
        Err(error) => Err(format!("cannot run {program}: {}; set EDITOR to your editor", cause(&error))),
    }
}

fn command(editor: &str, Place { path, line, column }: &Place) -> Result<Command, String> {
    let words =
        if Path::new(editor).is_file() { Ok(vec![editor.to_owned()]) } else { shell_words::split(editor) };
    let words = words.map_err(|error| format!("cannot read `{editor}` as a command: {error}"))?;
    let (program, flags) = words.split_first().ok_or(format!("`{editor}` names no editor"))?;
    let mut with_position = OsString::from(path);
    with_position.push(format!(":{line}:{column}"));
    let name = Path::new(program).file_stem().unwrap_or_default().to_string_lossy().to_lowercase();
    let mut command = Command::new(program);
    command.args(flags);
    match name.as_str() {
        "code" | "code-insiders" | "codium" | "cursor" => command.arg("--goto").arg(with_position),
        "subl" | "zed" | "hx" | "helix" => command.arg(with_position),
        "notepad" | "open" | "xdg-open" => command.arg(path),
        _ => command.arg(format!("+{line}")).arg(path),
    };
    Ok(command)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn check(editor: &str, expected: &[&str]) {
        let command = command(editor, &Place { path: "/a b/$(c);.puml".into(), line: 7, column: 3 }).unwrap();
        assert_eq!(
            [command.get_program()].into_iter().chain(command.get_args()).collect::<Vec<_>>(),
            expected
        );
    }

    #[test]
    fn each_editor_gets_the_place_in_its_own_way() {
        check("vim", &["vim", "+7", "/a b/$(c);.puml"]);
        check("'/my apps/code' --wait", &["/my apps/code", "--wait", "--goto", "/a b/$(c);.puml:7:3"]);
        check("hx", &["hx", "/a b/$(c);.puml:7:3"]);
        check("Notepad.exe", &["Notepad.exe", "/a b/$(c);.puml"]);
    }
}
