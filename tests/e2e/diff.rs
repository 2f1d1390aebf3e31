//! `waypath diff`.

use serde_json::json;
use waypath_tests::{Folder, each};

use crate::watch::{BROKEN, chart};

const OLD: &str = "@startuml
[*] --> Shut
Shut --> Open : open
' @req DOOR-2
Open --> [*] : leave
' @req DOOR-1
Shut --> [*] : ring
Shut --> [*] : knock
@enduml
";

fn edited() -> Folder {
    let folder = Folder::with("door.puml", OLD);
    folder.run("generate --save").succeeds();
    folder
        .and("door.puml", OLD.replace("Open --> [*] : leave", "Open --> Hall : enter\nHall --> [*] : leave"))
}

#[test]
fn the_steps_that_differ_are_shown_and_nothing_is_written() {
    let folder = edited();
    let saved = folder.read("door.tests.json");
    folder.run("diff door.puml").succeeds().stdout_is(
        "
door  door.puml
Compared with door.tests.json

T1  changed
  0  (start) => In Shut
  1  open => In Open
- 2  leave => Finished (DOOR-2)
+ 2  enter => In Hall (DOOR-2)
+ 3  leave => Finished

Requirements touched: DOOR-2
2 tests unchanged, 1 changed (T1).
",
    );
    assert_eq!(folder.read("door.tests.json"), saved);
}

#[test]
fn json_lists_each_kind_of_change() {
    let folder = Folder::with("a.puml", chart(&["one", "two"]));
    let first = &folder.json("diff")["suites"][0];
    assert_eq!((&first["against"], each(&first["new"], "id")), (&json!(null), json!(["T1", "T2"])));
    folder.run("generate --save").succeeds();
    folder.write("a.puml", chart(&["one"]));
    let second = &folder.json("diff")["suites"][0];
    assert_eq!((&second["unchanged"], each(&second["retired"], "id")), (&json!(["T1"]), json!(["T2"])));
    assert_eq!(edited().json("diff")["suites"][0]["requirements"], json!(["DOOR-2"]));
}

#[test]
fn the_earlier_side_may_be_a_model_or_a_suite_in_a_file_or_a_pipe() {
    let folder = edited().and("old.puml", OLD);
    let suite = folder.read("door.tests.json");
    let expected = folder.json("diff door.puml")["suites"][0]["changed"].clone();
    assert_eq!(expected.as_array().unwrap().len(), 1);
    folder.write("old.json", &suite);
    folder.run("generate --save --fresh door.puml").succeeds();
    for (old, stdin) in [("old.puml", ""), ("old.json", ""), ("-", OLD), ("-", &suite)] {
        let found =
            folder.run_with_stdin(&format!("diff {old} door.puml --format json"), stdin).succeeds().json();
        assert_eq!(found["suites"][0]["changed"], expected, "{old}");
    }
}

#[test]
fn in_a_folder_only_the_models_that_differ_are_shown() {
    let folder = edited().and("same.puml", chart(&["go"]));
    folder.run("generate --save same.puml").succeeds();
    let run = folder.run("diff").succeeds().never_says("same.puml");
    run.stdout_has("In all: 2 models, 3 tests unchanged, 1 changed.");
}

#[test]
fn what_cannot_be_compared_is_named() {
    let folder = edited().and("broken.puml", BROKEN);
    folder.run("diff broken.puml").exits(1).stderr_has("error[syntax]");
    folder.run("diff broken.puml door.puml").exits(2).stderr_has("broken.puml is neither");
    folder.run("diff door.tests.json").exits(2).stderr_has("only a model file");
    folder.write("door.tests.json", "<<<<<<< ours\n");
    folder
        .run("diff door.puml")
        .exits(2)
        .stderr_has("door.tests.json cannot be compared, because it holds a merge");
}
