//! The explorer on a real pseudo-terminal.

use waypath_tests::{Folder, Terminal};

const MODEL: &str = "@startuml\n[*] --> Shut\nShut --> Open : push\nOpen --> Gone : kick\n@enduml\n";

fn explore(folder: &Folder, line: &str, variables: &[(&str, &str)]) -> Terminal {
    let mut terminal = Terminal::start(folder, line, (80, 24), variables);
    terminal.wait_for("step 0/2");
    terminal
}

#[track_caller]
fn assert_restored(terminal: &Terminal) {
    let screen = terminal.screen();
    assert!(!screen.alternate_screen() && !screen.hide_cursor() && !screen.bracketed_paste());
    assert_eq!(screen.mouse_protocol_mode(), vt100::MouseProtocolMode::None);
}

#[test]
fn it_steps_reloads_resizes_and_quits() {
    let folder = Folder::with("door.puml", MODEL);
    let mut terminal = explore(&folder, "door.puml", &[]);
    terminal.press("nn");
    terminal.wait_for("step 2/2");
    folder.write(".draft", MODEL.replace("@enduml", "Gone --> Mended : glue\n@enduml"));
    std::fs::rename(folder.join(".draft"), folder.join("door.puml")).unwrap();
    terminal.wait_for("step 2/3");
    folder.write("door.seq", "push, fly");
    terminal.wait_for("✗1");
    terminal.resize((160, 50));
    terminal.wait_for("z zoom");
    terminal.press("q");
    assert!(terminal.wait_for_exit().success());
    assert_restored(&terminal);
}

#[test]
fn a_model_that_is_saved_into_the_folder_appears() {
    let folder = Folder::with("door.puml", MODEL);
    let mut terminal = Terminal::start(&folder, "", (80, 24), &[]);
    terminal.wait_for("1 model");
    folder.write("deep/down/gate.puml", MODEL);
    terminal.wait_for("2 models");
}

#[test]
fn ascii_and_no_color_are_obeyed() {
    let terminal = explore(&Folder::with("door.puml", MODEL), "door.puml --ascii", &[("NO_COLOR", "1")]);
    assert!(terminal.bytes.is_ascii());
    let mut cells = (0..24).flat_map(|row| (0..80).map(move |column| (row, column)));
    assert!(
        cells
            .all(|(row, column)| terminal.screen().cell(row, column).unwrap().fgcolor()
                == vt100::Color::Default)
    );
}

#[test]
fn model_picks_among_the_diagrams_of_a_file() {
    let folder = Folder::with(
        "two.puml",
        format!(
            "@startuml One\n[*] --> A\nA --> B : go\n@enduml\n{}",
            MODEL.replace("@startuml", "@startuml Two")
        ),
    );
    explore(&folder, "two.puml --model Two", &[]);
    Terminal::start(&folder, "two.puml --model Three", (80, 24), &[]).wait_for("no model is called `Three`");
}

#[test]
fn without_a_terminal_it_names_generate() {
    let folder = Folder::with("door.puml", MODEL);
    folder
        .run("door.puml")
        .exits(2)
        .stdout_is("")
        .stderr_has("needs a terminal")
        .stderr_has("waypath generate door.puml");
    folder.run("gone.puml").exits(2).stderr_has("cannot read gone.puml");
    folder.run("genrate").exits(2).stderr_has("no command, file or folder");
}

#[cfg(unix)]
mod unix {
    use std::process::Command;

    use super::*;

    /// The editor is a script, which sends a signal to its parent or reads keys as an editor would.
    fn with_editor(name: &str, script: &str) -> (Folder, Terminal) {
        let folder = Folder::with(name, MODEL).and("editor.sh", script);
        let terminal = explore(&folder, &format!("'{name}'"), &[("VISUAL", "sh editor.sh")]);
        (folder, terminal)
    }

    fn signal(terminal: &Terminal, name: &str) {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill -{name} {}", terminal.process_id())])
                .status()
                .unwrap()
                .success()
        );
    }

    #[test]
    fn the_editor_gets_the_terminal_the_keys_and_the_path_as_it_is() {
        let script =
            "echo \"line $1 of ${2##*/}\"; read word; sed \"s/kick/$word/\" \"$2\" > new; cat new > \"$2\"";
        let (folder, mut terminal) = with_editor("a $(touch hit); b.puml", script);
        terminal.press("e");
        terminal.wait_for("line +2 of a $(touch hit); b.puml");
        assert_restored(&terminal);
        terminal.press("quiet\r");
        terminal.wait_for("2 quiet → Gone");
        assert!(terminal.screen().alternate_screen() && !folder.join("hit").exists());
    }

    #[test]
    fn an_interrupt_in_the_editor_ends_only_the_editor() {
        let (_folder, mut terminal) = with_editor("door.puml", "echo editing; read word");
        terminal.press("e");
        terminal.wait_for("editing");
        terminal.press("\x03");
        terminal.wait_for("sh failed");
        terminal.press("n");
        terminal.wait_for("step 1/2");
    }

    #[test]
    fn a_signal_restores_the_terminal() {
        for name in ["TERM", "INT", "HUP"] {
            let mut terminal = explore(&Folder::with("door.puml", MODEL), "door.puml", &[]);
            signal(&terminal, name);
            assert!(terminal.wait_for_exit().signal().is_some());
            assert_restored(&terminal);
        }
    }

    #[test]
    fn it_is_suspended_and_goes_on() {
        let folder = Folder::with("door.puml", MODEL);
        let mut terminal = explore(&folder, "door.puml", &[]);
        terminal.press("\x1a");
        terminal.wait_until(|screen| !screen.alternate_screen() && !screen.hide_cursor());
        assert_restored(&terminal);
        let state =
            || Command::new("ps").args(["-o", "stat=", "-p", &terminal.process_id().to_string()]).output();
        while !state().unwrap().stdout.contains(&b'T') {}
        signal(&terminal, "CONT");
        terminal.wait_for("step 0/2");
        terminal.press("n");
        terminal.wait_for("step 1/2");
    }
}
