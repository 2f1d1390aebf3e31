use serde_json::{Value, json};
use waypath_tests::{Folder, each};

use super::editor::{Editor, list};
use super::{LOGIN, ORDER};

/// Applies the quick fix whose title holds `words`.
#[track_caller]
fn fix(editor: &mut Editor, name: &str, near: &str, words: &str) -> Value {
    editor.planned(name);
    let actions = editor.ask("codeAction", name, near);
    let action = list(&actions).iter().find(|action| action["title"].as_str().unwrap().contains(words));
    let edit = &action.unwrap_or_else(|| panic!("only {}", each(&actions, "title")))["edit"];
    editor.history(name);
    editor.apply(edit);
    edit.clone()
}

#[test]
fn a_test_for_one_transition_is_the_shortest_and_runs_on_to_the_end() {
    let model = LOGIN.replace("@enduml", "Locked --> [*] : call\n@enduml");
    let mut editor = Editor::on(Folder::with("m.puml", model).and("m.seq", "# 😀\r\nretry"), "m.puml");
    fix(&mut editor, "m.puml", "log o^ut", "this transition");
    assert_eq!(
        editor.text("m.seq"),
        "# 😀\r\nretry\r\nenter with pin=1234, log out, retry, retry, retry, call\r\n"
    );
    editor.shows("m.puml", &[]);
}

#[test]
fn tests_for_all_transitions_go_under_their_own_model() {
    let named = |name: &str| ORDER.replace("@startuml", &format!("@startuml {name}"));
    let tests = "model: first\nyes\nmodel: second\nyes\nno\n";
    let mut editor =
        Editor::on(Folder::with("m.puml", named("first") + &named("second")).and("m.seq", tests), "m.puml");
    fix(&mut editor, "m.puml", "else (n^o)", "all uncovered");
    assert!(editor.text("m.seq").starts_with(&format!("{tests}model: first\n")), "{}", editor.text("m.seq"));
    editor.shows("m.puml", &[]);
}

#[test]
fn tests_for_what_a_saved_suite_misses_go_to_a_new_file() {
    let folder = Folder::with("m.mmd", "stateDiagram-v2\n[*] --> A\nA --> A : one\n");
    folder.write("m.tests.json", folder.json("generate m.mmd").to_string());
    let edits = json!({ "workspace": { "workspaceEdit": { "documentChanges": true, "resourceOperations": ["create"] } } });
    let mut editor = Editor::with(folder, json!({ "capabilities": edits }));
    editor.open("m.mmd");
    editor.edit("m.mmd", "one\n", "one\nA --> A : two\n");
    let edit = fix(&mut editor, "m.mmd", "t^wo", "m.seq");
    assert_eq!(edit["documentChanges"][0]["kind"], "create");
    let coverage = loop {
        let coverage = editor.planned("m.mmd")[0]["coverage"].take();
        if coverage["basis"] == "written" {
            break coverage;
        }
    };
    assert_eq!((&coverage["covered"], &coverage["total"]), (&json!(2), &json!(2)));
}

#[track_caller]
fn check(lines: &str, near: &str, title: &str, added: &str) {
    let mut editor = Editor::on(Folder::with("m.puml", format!("@startuml\n{lines}\n@enduml\n")), "m.puml");
    fix(&mut editor, "m.puml", near, title);
    assert!(editor.text("m.puml").contains(added), "{}", editor.text("m.puml"));
    editor.planned("m.puml");
    assert_eq!(editor.history("m.puml").pop(), Some(json!([])));
}

#[test]
fn fixes_in_the_model_clear_their_diagnostic() {
    let guarded = |guard: &str| {
        format!("' @input amount: int 0..9\n[*] --> A\nA --> A : pay [{guard}]\nA --> A : wait")
    };
    check(&guarded("amuont > 1"), "amu^ont", "`amount`", "[amount > 1]");
    check(&guarded("amount > 1 && age > 17"), "a^ge", "@input", "' @input age: int");
    check("state A\nB --> A : one\nC --> A : two\nA --> A : stay", "^C -->", "@start", "' @start");
    check(
        "[*] --> A\nA --> A : go\n  state Spare",
        "^Spare",
        "@allow",
        "  ' @allow unreachable-node\n  state Spare",
    );
}
