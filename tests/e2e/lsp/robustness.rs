use serde_json::{Value, json};
use waypath_tests::Folder;

use super::editor::{Editor, list};
use super::{LOGIN, ORDER};

const REQUESTS: [&str; 11] = [
    "hover",
    "completion",
    "definition",
    "references",
    "documentHighlight",
    "prepareRename",
    "rename",
    "documentSymbol",
    "foldingRange",
    "inlayHint",
    "codeAction",
];
const REFUSED: i64 = -32803;

fn ask_everything(editor: &mut Editor, mut params: Value) {
    params["newName"] = json!("other");
    for method in REQUESTS {
        let response = editor.response(&format!("textDocument/{method}"), params.clone());
        assert!(
            response.get("result").is_some() || response["error"]["code"] == REFUSED,
            "{method} {params}: {response}"
        );
    }
}

#[test]
fn half_typed_text_is_answered_at_every_key() {
    let typed = [
        ("a.puml", LOGIN, "@enduml", "state \"😀\" as É {\nÉ -> Home : 😀 [pin<1] / In('"),
        ("b.puml", ORDER, "stop", "' @input é: int 1..\nwhile (é > 😀) is (\n:a"),
        ("c.md", "```mermaid\nflowchart TD\nA --> B\n```\n", "```\n", "B -->|😀| C{\"é\"} & D[\n%% @end "),
        ("a.seq", "enter\n#end", "#end", "é: {enter with pin=1, \"😀\\\" -> ("),
    ];
    let mut editor = Editor::new(Folder::empty());
    for (name, text, before, keys) in typed {
        editor.open_with(name, text);
        let mut at = text.find(before).unwrap();
        editor.replace(name, at..at, "\n");
        for key in keys.chars() {
            editor.replace(name, at..at, &key.to_string());
            at += key.len_utf8();
            let params = editor.at(name, &format!("{}^", &editor.text(name)[..at]));
            ask_everything(&mut editor, params);
        }
    }
}

#[test]
fn positions_past_the_end_and_unknown_documents_are_answered() {
    let mut editor = Editor::on(Folder::with("m.puml", LOGIN), "m.puml");
    for (name, line, character) in
        [("m.puml", 4, u32::MAX), ("m.puml", u32::MAX, 7), ("never-opened.puml", 0, 0)]
    {
        let (mut params, far) = (editor.at("m.puml", "^@"), json!({ "line": line, "character": character }));
        params["textDocument"]["uri"] = json!(editor.uri(name));
        (params["position"], params["range"]["start"]) = (far.clone(), far);
        ask_everything(&mut editor, params);
    }
}

#[test]
fn an_untitled_buffer_is_analysed_by_its_text() {
    let mut editor = Editor::new(Folder::with("Untitled-1.seq", "nothing"));
    editor.open_with("untitled:Untitled-1", "stateDiagram-v2\n[*] --> A\nA --> A : go\nLost\n");
    editor.shows("untitled:Untitled-1", &["unreachable-node: Lost"]);
    assert_eq!(editor.planned("untitled:Untitled-1")[0]["coverage"]["basis"], "generated");
    let params = editor.at("untitled:Untitled-1", "^Lost");
    ask_everything(&mut editor, params);
}

#[test]
fn a_burst_of_edits_ends_with_the_diagnostics_of_the_last() {
    let mut editor = Editor::on(Folder::with("m.puml", ring(2_000)), "m.puml");
    for _ in 0..200 {
        editor.edit("m.puml", "@startuml\n", "@startuml\n'\n");
    }
    editor.edit("m.puml", "@enduml", "state Lost\n@enduml");
    editor.shows("m.puml", &["unreachable-node: state Lost"]);
    assert!(editor.history("m.puml").len() < 200, "each edit was analysed");
}

fn ring(states: usize) -> String {
    let arrows: String =
        (0..states).map(|state| format!("S{state} --> S{} : e{state}\n", (state + 1) % states)).collect();
    format!("@startuml\n[*] --> S0\n{arrows}@enduml\n")
}

#[test]
fn answers_about_a_large_model_are_capped_and_say_so() {
    let mut editor = Editor::on(Folder::with("m.puml", ring(3_000)).and("m.seq", "e0\n"), "m.puml");
    let model = editor.request("waypath/preview", editor.document("m.puml"))["models"][0].take();
    assert_eq!((&model["svg"], list(&model["omitted"]).len()), (&json!(null), 1));
    editor.planned("m.puml");
    let shown = editor.history("m.puml").pop().unwrap();
    assert_eq!(list(&shown).len(), 1_001);
    assert!(list(&shown).iter().any(|found| found["message"].as_str().unwrap().contains("not shown (1999)")));
    assert_eq!(editor.ask("completion", "m.puml", "--> S^0")["isIncomplete"], true);
}

#[test]
fn a_file_past_the_limit_is_refused_and_the_next_is_served() {
    let mut editor = Editor::new(Folder::empty());
    editor.open_with("huge.puml", &"x".repeat((64 << 20) + 1));
    editor.shows("huge.puml", &["too-large: "]);
    editor.open_with("m.puml", ORDER);
    editor.shows("m.puml", &[]);
}

#[test]
fn the_exit_status_tells_whether_there_was_a_shutdown() {
    for (shuts_down, says_exit, status) in
        [(true, true, 0), (true, false, 0), (false, true, 1), (false, false, 1)]
    {
        let mut editor = Editor::on(Folder::with("m.puml", ring(2_000)), "m.puml");
        if shuts_down {
            assert_eq!(editor.request("shutdown", json!(null)), json!(null));
        }
        if says_exit {
            editor.notify("exit", json!(null));
        } else {
            editor.server.stdin.take();
        }
        // Waiting on the child would close its stdin, and `exit` must do without that.
        let _held_open = editor.server.stdin.take();
        assert_eq!(editor.server.wait().unwrap().code(), Some(status));
    }
}
