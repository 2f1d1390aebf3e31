//! `--exec`, and stopping.

use std::process::Command;

use waypath_tests::Folder;

use super::{BROKEN, Watch, assert_has, chart};

const ENDED: &str = "The command ";

fn running(script: &str) -> Watch {
    Watch::start(Folder::with("a.puml", chart(&["go"])).and("run.sh", script), "watch --exec 'sh run.sh'")
}

fn signal(watch: &Watch, name: &str) {
    let kill = format!("kill -s {name} {}", watch.child.id());
    assert!(Command::new("sh").args(["-c", &kill]).status().unwrap().success());
}

#[test]
fn the_command_runs_after_good_saves_only() {
    let watch = running("grep -q quit a.tests.json && exit 3; echo \"[$WAYPATH_MODELS] [$WAYPATH_WRITTEN]\"");
    watch.says("$ sh run.sh");
    watch.says("[a.puml] [a.tests.json]");
    watch.until("The command succeeded");
    watch.save("a.puml", BROKEN);
    watch.until("not saved");
    watch.save("a.puml", chart(&["go", "quit"]));
    watch.says("a.puml: 1 test unchanged, 1 new (T2); wrote a.tests.json");
    assert_has(&watch.until("The command failed"), "(exit code 3)");
}

#[test]
fn a_file_name_stays_text() {
    let name = "a $(touch made); 'b' `touch made`.puml";
    let watch = Watch::start(Folder::with(name, chart(&["go"])), "watch --exec 'echo \"<$WAYPATH_MODELS>\"'");
    assert_has(&watch.until(ENDED), &format!("<{name}>"));
    assert!(!watch.folder.join("made").exists());
}

#[test]
fn what_the_command_writes_does_not_start_it_again() {
    let watch =
        running("echo run >> runs.log; cp runs.log report.md; echo go >> a.seq; echo \"' seen\" >> a.puml");
    watch.until(ENDED);
    watch.has_no_more_to_say();
    watch.until(ENDED);
    assert_eq!(watch.folder.read("runs.log"), "run\nrun\n");
}

#[test]
fn a_command_that_keeps_changing_the_tests_is_held_back() {
    let watch = running(
        "echo >> runs; printf 'stateDiagram\\n[*] --> A\\nA --> [*] : e%s\\n' $(wc -l < runs) > b.mmd",
    );
    watch.until("the command now waits");
    assert_eq!(watch.folder.read("runs").len(), 4);
}

#[test]
fn saves_during_a_run_are_followed_and_give_one_more_run() {
    let watch =
        running("echo \"[$WAYPATH_MODELS]\"; until [ -e ended ] || [ ! -e run.sh ]; do sleep 0.05; done");
    watch.until("[a.puml]");
    for events in [&["go"][..], &["go", "quit"]] {
        watch.save("b.puml", chart(events));
        watch.until("wrote b.tests.json");
    }
    watch.folder.write("ended", "");
    watch.until(ENDED);
    assert_has(&watch.until(ENDED), "[b.puml]");
    watch.has_no_more_to_say();
}

#[test]
fn ctrl_c_in_the_middle_of_writing_leaves_only_whole_files() {
    let folder =
        (0..200).fold(Folder::empty(), |folder, n| folder.and(&format!("m{n}.puml"), chart(&["go"])));
    let mut watch = Watch::spawn(folder.and("broken.puml", BROKEN), "watch");
    watch.until("wrote");
    signal(&watch, "INT");
    assert_eq!(watch.child.wait().unwrap().code(), Some(0));
    for name in watch.folder.names().iter().filter(|name| !name.ends_with(".puml")) {
        assert!(name.ends_with(".tests.json"), "{name}");
        serde_json::from_str::<serde_json::Value>(&watch.folder.read(name)).unwrap();
    }
}

#[test]
fn stopping_ends_the_command_too() {
    let mut watch =
        Watch::start(Folder::with("a.puml", chart(&["go"])), "watch --exec 'echo up; exec sleep 600'");
    watch.until("$ ");
    watch.says("up");
    signal(&watch, "TERM");
    assert_eq!(watch.child.wait().unwrap().code(), Some(0));
    // The pipe closes when the last process that holds it has ended.
    assert_eq!(
        watch.lines.recv_timeout(super::PATIENCE),
        Err(std::sync::mpsc::RecvTimeoutError::Disconnected)
    );
}
