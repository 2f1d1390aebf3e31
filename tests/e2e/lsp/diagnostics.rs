use serde_json::json;
use waypath_tests::{Folder, each};

use super::LOGIN;
use super::editor::{Editor, list};

const LOCKED: &str = "uncovered-transition: Prompt --> Locked : retry [tries >= 2]";
const LOG_OUT: &str = "uncovered-transition: Home --> Prompt : log out";
const SOME_TESTS: &str = "retry, enter\n";
const ALL_TESTS: &str = "enter, log out, retry, retry, retry\n";

fn login() -> Folder {
    Folder::with("login.puml", LOGIN.replace("@enduml", "' @end Locked, Home\n@enduml"))
}

#[test]
fn ranges_hold_with_crlf_and_astral_characters() {
    let text = "@startuml\r\n[*] --> A\r\nA --> A : 😀 é\r\nstate \"😀😀\" as Lost\r\n@enduml\r\n";
    let mut editor = Editor::on(Folder::with("m.puml", text), "m.puml");
    let found = editor.shows("m.puml", &["unreachable-node: state \"😀😀\" as Lost"]);
    assert_eq!(found[0]["range"]["end"], json!({ "line": 3, "character": 20 }));
    assert_eq!((&found[0]["tags"], &found[0]["severity"]), (&json!([1]), &json!(2)));

    editor.edit("m.puml", " é\r\n", " 𝒳\r\nA --> Lost : 😀\r\nLost --> A : 😀\r\n' 😀\r\n' @start Lots\r\n");
    editor.shows("m.puml", &["unknown-name: Lots"]);
}

#[test]
fn they_are_those_of_check() {
    let text = "@startuml\n' @var n: int = 0\n[*] --> A\nA --> B : go\nA --> C : go\nB --> A : back [n > 3]\nstate D\nA -->\n@enduml\n";
    let mut editor = Editor::on(Folder::with("m.puml", text), "m.puml");
    editor.planned("m.puml");
    let shown = editor.history("m.puml").pop().unwrap();
    let checked = editor.folder.run("check m.puml --format json").json()["diagnostics"].take();
    assert!(list(&checked).len() >= 4, "{checked}");
    assert_eq!(each(&shown, "code"), each(&checked, "code"));
    let rivals = list(&shown).iter().find(|found| found["code"] == "nondeterministic").unwrap();
    assert_eq!(editor.places(&each(&rivals["relatedInformation"], "location")), ["m.puml:3 A --> B : go"]);
}

#[test]
fn other_diagrams_and_plain_files_get_nothing() {
    let mut editor = Editor::new(Folder::empty());
    let files = [
        ("talk.puml", "@startuml\nAlice -> Bob : hello\n@enduml\n"),
        ("notes.md", "# Notes\n\n```mermaid\npie\n\"a\" : 1\n```\n"),
        ("package.json", "{ \"name\": "),
        ("empty.mmd", ""),
    ];
    for (name, text) in files {
        editor.open_with(name, text);
        assert_eq!(editor.planned(name), json!([]));
        assert_eq!(editor.history(name), [json!([])], "{name}");
    }
}

#[test]
fn unsaved_tests_count_until_they_are_closed() {
    let mut editor = Editor::on(login().and("login.seq", SOME_TESTS), "login.puml");
    editor.shows("login.puml", &[LOCKED, LOG_OUT]);
    editor.open("login.seq");
    editor.edit("login.seq", "enter", "enter, log out");
    editor.shows("login.puml", &[LOCKED]);
    editor.close("login.seq");
    editor.shows("login.puml", &[LOCKED, LOG_OUT]);
}

#[test]
fn changes_on_the_disk_are_seen_with_no_event() {
    let mut editor = Editor::on(login(), "login.puml");
    editor.planned("login.puml");
    editor.folder.write("login.seq", SOME_TESTS);
    editor.shows("login.puml", &[LOCKED, LOG_OUT]);
    editor.folder.write("waypath.toml", "[diagnostics]\nuncovered-transition = \"allow\"\n");
    editor.shows("login.puml", &[]);
}

#[test]
fn a_client_that_can_watch_is_asked_to() {
    let watches = json!({ "workspace": { "didChangeWatchedFiles": { "dynamicRegistration": true } } });
    let mut editor = Editor::with(login().and("login.seq", SOME_TESTS), json!({ "capabilities": watches }));
    let asked = editor.wait(|message| message["method"] == "client/registerCapability");
    assert_eq!(asked["params"]["registrations"][0]["method"], "workspace/didChangeWatchedFiles");
    editor.open("login.puml");
    editor.shows("login.puml", &[LOCKED, LOG_OUT]);
    editor.folder.write("login.seq", ALL_TESTS);
    editor.notify(
        "workspace/didChangeWatchedFiles",
        json!({ "changes": [{ "uri": editor.uri("login.seq"), "type": 2 }] }),
    );
    editor.shows("login.puml", &[]);
}

#[test]
fn an_include_is_marked_in_its_own_file_and_cleared_with_its_model() {
    let folder =
        Folder::with("m.puml", "@startuml\n[*] --> A\nA --> A : stay\n!include part.iuml\n@enduml\n");
    let mut editor = Editor::on(folder.and("part.iuml", "state B\n"), "m.puml");
    editor.shows("part.iuml", &["unreachable-node: state B"]);
    editor.close("m.puml");
    editor.shows("part.iuml", &[]);
}

#[test]
fn an_invalid_test_is_marked_though_its_model_is_not_open() {
    let model = LOGIN.replace("[*]", "' @tests ../tests/*.seq\n[*]");
    let folder =
        Folder::with("models/login.puml", model).and("tests/smoke.seq", "# 😀\r\n\"😀\": enter, retry\r\n");
    let mut editor = Editor::on(folder, "tests/smoke.seq");
    editor.shows("tests/smoke.seq", &["invalid-test: retry"]);
    editor.edit("tests/smoke.seq", "retry", "log out");
    editor.shows("tests/smoke.seq", &[]);
}

#[test]
fn typing_never_takes_down_what_the_search_found() {
    let mut editor = Editor::on(login().and("login.seq", SOME_TESTS), "login.puml");
    editor.shows("login.puml", &[LOCKED, LOG_OUT]);
    for (old, new) in [("[*]", "' a remark\n\n[*]"), ("a remark", "😀"), ("@enduml", "' more\n@enduml")] {
        editor.edit("login.puml", old, new);
        let first = editor.published("login.puml");
        assert_eq!(editor.squiggles("login.puml", &first), [LOCKED, LOG_OUT]);
    }
    editor.planned("login.puml");
    editor.edit("login.puml", "log out", "log me out");
    let first = editor.published("login.puml");
    assert_eq!(editor.squiggles("login.puml", &first), [LOCKED, &LOG_OUT.replace("log", "log me")]);
}
