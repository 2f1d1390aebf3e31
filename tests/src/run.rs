use std::process::Command;

use serde_json::Value;

/// A command that has ended. Its checks can be chained.
pub struct Run {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Run {
    pub fn of(command: &mut Command) -> Self {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    fn require(self, holds: bool, wanted: &str) -> Self {
        let Self { code, stdout, stderr } = &self;
        assert!(holds, "wanted {wanted}\n--- exit code {code:?}\n--- stdout\n{stdout}--- stderr\n{stderr}");
        self
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        let holds = self.code == Some(code);
        self.require(holds, &format!("exit code {code}"))
    }

    /// Exit code 0, and nothing on standard error.
    #[track_caller]
    pub fn succeeds(self) -> Self {
        self.exits(0).stderr_is("")
    }

    /// A line break at the start of `text` is passed over, so that it can be laid out as it is printed.
    #[track_caller]
    pub fn stdout_is(self, text: &str) -> Self {
        let holds = self.stdout == text.strip_prefix('\n').unwrap_or(text);
        self.require(holds, &format!("on stdout exactly:\n{text}"))
    }

    #[track_caller]
    pub fn stderr_is(self, text: &str) -> Self {
        let holds = self.stderr == text.strip_prefix('\n').unwrap_or(text);
        self.require(holds, &format!("on stderr exactly:\n{text}"))
    }

    #[track_caller]
    pub fn stdout_has(self, text: &str) -> Self {
        let holds = self.stdout.contains(text);
        self.require(holds, &format!("on stdout:\n{text}"))
    }

    #[track_caller]
    pub fn stderr_has(self, text: &str) -> Self {
        let holds = self.stderr.contains(text);
        self.require(holds, &format!("on stderr:\n{text}"))
    }

    #[track_caller]
    pub fn never_says(self, text: &str) -> Self {
        let holds = !self.stdout.contains(text) && !self.stderr.contains(text);
        self.require(holds, &format!("no {text:?}"))
    }

    /// Standard output, which must be one JSON document of format 1.
    #[track_caller]
    pub fn json(self) -> Value {
        let document: Value = serde_json::from_str(&self.stdout).unwrap_or_default();
        self.require(document["format_version"] == 1, "JSON of format 1");
        document
    }
}
