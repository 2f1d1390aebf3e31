use std::io::{Read, Write};
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use portable_pty::{Child, CommandBuilder, ExitStatus, MasterPty, PtySize, native_pty_system};

use crate::{Folder, LOOKS, binary, words};

/// Only so that a test that would hang fails instead.
const SILENCE: Duration = Duration::from_secs(120);

/// `waypath` running on a pseudo-terminal. It is killed when this is dropped.
pub struct Terminal {
    child: Box<dyn Child + Send + Sync>,
    master: Box<dyn MasterPty + Send>,
    keys: Box<dyn Write + Send>,
    output: Receiver<Vec<u8>>,
    parser: vt100::Parser,
    /// All that it has written so far.
    pub bytes: Vec<u8>,
}

impl Terminal {
    pub fn start(
        folder: &Folder,
        line: &str,
        (columns, rows): (u16, u16),
        variables: &[(&str, &str)],
    ) -> Self {
        let pty = native_pty_system().openpty(PtySize { rows, cols: columns, ..PtySize::default() }).unwrap();
        let mut command = CommandBuilder::new(binary());
        command.args(words(line));
        command.cwd(folder.path());
        LOOKS.iter().for_each(|name| command.env_remove(name));
        command.env("TERM", "xterm-256color");
        variables.iter().for_each(|(name, value)| command.env(name, value));
        let child = pty.slave.spawn_command(command).unwrap();

        let (sender, output) = mpsc::channel();
        let mut reader = pty.master.try_clone_reader().unwrap();
        std::thread::spawn(move || {
            let mut buffer = [0; 4096];
            while let Ok(count @ 1..) = reader.read(&mut buffer)
                && sender.send(buffer[..count].to_vec()).is_ok()
            {}
        });
        let keys = pty.master.take_writer().unwrap();
        let parser = vt100::Parser::new(rows.try_into().unwrap(), columns.try_into().unwrap(), 0);
        Self { child, master: pty.master, keys, output, parser, bytes: Vec::new() }
    }

    pub fn screen(&self) -> &vt100::Screen {
        self.parser.screen()
    }

    pub fn press(&mut self, keys: &str) {
        self.keys.write_all(keys.as_bytes()).and_then(|()| self.keys.flush()).unwrap();
    }

    pub fn resize(&mut self, (columns, rows): (u16, u16)) {
        self.parser.screen_mut().set_size(rows.try_into().unwrap(), columns.try_into().unwrap());
        self.master.resize(PtySize { rows, cols: columns, ..PtySize::default() }).unwrap();
    }

    /// Takes in more output, and tells whether there was any.
    #[track_caller]
    fn advance(&mut self) -> bool {
        let received = self.output.recv_timeout(SILENCE);
        assert_ne!(
            received,
            Err(RecvTimeoutError::Timeout),
            "it hangs, showing:\n{}",
            self.screen().contents()
        );
        let Ok(bytes) = received else { return false };
        self.parser.process(&bytes);
        self.bytes.extend(bytes);
        true
    }

    #[track_caller]
    pub fn wait_for(&mut self, text: &str) {
        while !self.screen().contents().contains(text) {
            assert!(self.advance(), "it ended without showing {text:?}:\n{}", self.screen().contents());
        }
    }

    #[track_caller]
    pub fn wait_until(&mut self, holds: impl Fn(&vt100::Screen) -> bool) {
        while !holds(self.screen()) {
            assert!(self.advance(), "it ended, showing:\n{}", self.screen().contents());
        }
    }

    pub fn process_id(&self) -> u32 {
        self.child.process_id().unwrap()
    }

    #[track_caller]
    pub fn wait_for_exit(&mut self) -> ExitStatus {
        while self.advance() {}
        self.child.wait().unwrap()
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            self.child.kill().ok();
        }
    }
}
