//! `check`, and how diagnostics look.

use serde_json::json;
use waypath_tests::{Folder, Run, each};

use crate::models::{BROKEN, DOOR, LOCKOUT, ORDER};

const ORPHAN: &str = "@startuml\n[*] --> A\nA --> A : go\nstate \"😀 é\" as Orphan\n@enduml\n";

#[test]
fn a_sound_model_has_no_problems() {
    let folder = Folder::with("m.puml", ORDER);
    folder.run("check m.puml").succeeds().stdout_is("No problems in 2 models.\n");
    assert_eq!(folder.json("check m.puml")["diagnostics"], json!([]));
}

#[test]
fn a_warning_shows_its_line_and_does_not_fail() {
    let run = Folder::with("m.puml", LOCKOUT).run("check m.puml").succeeds();
    assert!(run.stdout.starts_with("warning[uncovered-transition]: "), "{}", run.stdout);
    let snippet = "
 --> m.puml:7:1
  |
7 | Prompt --> Locked : audit [tries > 5]
  | ^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^^
  |
  = help: ";
    run.stdout_has(snippet).stdout_has(" in 1 model.\nFor more about a code, run `waypath explain ");
}

#[test]
fn a_related_place_follows_as_a_note() {
    let model = "@startuml\n[*] --> A\nA --> A : go\nA --> B : go\nB --> A : back\n@enduml\n";
    let run = Folder::with("m.puml", model).run("check m.puml").stdout_has("warning[nondeterministic]");
    run.stdout_has("\nnote: ").stdout_has("3 | A --> A : go").stdout_has("4 | A --> B : go");
}

#[test]
fn json_counts_columns_in_characters_from_1() {
    let found = &Folder::with("m.puml", ORPHAN).json("check m.puml")["diagnostics"][0];
    let keys = ["code", "severity", "file", "line", "column", "end_line", "end_column"];
    assert_eq!(
        json!(keys.map(|key| &found[key])),
        json!(["unreachable-node", "warning", "m.puml", 4, 1, 4, 22])
    );
    assert!(found["message"].as_str().unwrap().contains("😀 é"));
}

#[test]
fn json_is_whole_whatever_the_exit_code() {
    let folder = Folder::with("m.puml", BROKEN).and("empty.puml", "");
    let codes = |line, code| each(&folder.run(line).exits(code).json()["diagnostics"], "code");
    assert!(codes("check m.puml -f json", 1).as_array().unwrap().contains(&json!("syntax")));
    assert_eq!(codes("check missing.puml empty.puml -f json", 2), json!(["no-model"]));
    assert_eq!(codes("check m.puml --model other -f json", 2), json!([]));
}

#[test]
fn the_tests_beside_a_model_are_checked_too() {
    let folder = Folder::with("m.puml", DOOR).and("m.seq", "open, close, lock\nclose\n");
    let found = &folder.run("check m.puml -f json").exits(1).json()["diagnostics"];
    assert_eq!(each(found, "code"), json!(["uncovered-transition", "invalid-test"]));
    assert_eq!((each(found, "file"), each(found, "line")), (json!(["m.puml", "m.seq"]), json!([6, 2])));
    folder
        .run("check m.puml")
        .exits(1)
        .stdout_has("1 error, 1 warning in 1 model.")
        .stdout_has("explain invalid-test`");
}

#[test]
fn generate_leaves_the_details_to_check() {
    let folder = Folder::with("m.puml", ORPHAN);
    folder.run("check m.puml").stdout_has("unreachable-node");
    folder.run("generate m.puml").exits(0).stderr_has("flaws: unreachable-node").never_says("^^^");
}

#[test]
fn crlf_looks_like_lf() {
    let check = |model: String| Folder::with("m.puml", model).run("check m.puml").stdout_has("^^^").stdout;
    assert_eq!(check(LOCKOUT.replace('\n', "\r\n")), check(LOCKOUT.to_owned()));
}

#[test]
fn a_very_long_line_is_cut_and_keeps_its_columns() {
    let states: String = (0..300).map(|at| format!("<state id=\"é{at:03}\"/>")).collect();
    let folder = Folder::with("m.scxml", format!("<scxml>{states}</scxml>"));
    let found = &folder.json("check m.scxml")["diagnostics"];
    let unreachable = found.as_array().unwrap().iter().filter(|found| found["code"] == "unreachable-node");
    let columns: Vec<_> = unreachable.map(|found| found["column"].as_u64().unwrap()).collect();
    assert_eq!(columns.len(), 299);
    assert!(columns.windows(2).all(|pair| pair[1] - pair[0] == 18), "{columns:?}");
    let run = folder.run("check m.scxml").exits(0).stdout_has(&format!("--> m.scxml:1:{}\n", columns[298]));
    assert!(run.stdout.lines().all(|line| line.chars().count() < 200));
}

#[test]
fn a_long_statement_is_cut_to_the_terminal() {
    let folder = Folder::with("m.puml", ORPHAN.replace("😀 é", &"far away ".repeat(14)));
    let run = Run::of(folder.command("check m.puml").env("COLUMNS", "80")).stdout_has("4 | state \"far away");
    assert!(run.stdout.lines().all(|line| line.len() <= 80), "{}", run.stdout);
}
