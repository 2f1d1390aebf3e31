//! What is followed.

use std::fs;

use waypath_tests::Folder;

use super::{BROKEN, Watch, assert_has, chart};

fn one_model() -> Watch {
    Watch::start(Folder::with("a.puml", chart(&["go"])), "watch")
}

#[test]
fn each_save_gives_one_line() {
    let watch = one_model();
    assert_eq!(
        watch.opening,
        "a.puml: 1 test new (T1); wrote a.tests.json\nWatching 1 model file. Press Ctrl-C to stop.\n"
    );
    watch.save("a.puml", chart(&["go", "quit"]));
    watch.says("a.puml: 1 test unchanged, 1 new (T2); wrote a.tests.json");
    watch.save("a.puml", chart(&["go", "quit"]) + "' a comment\n");
    watch.says("a.puml: 2 tests unchanged");
    watch.save("a.puml", chart(&["go", "quit"]) + "' a comment\n");
    watch.has_no_more_to_say();
}

#[test]
fn saves_in_place_and_by_way_of_a_backup_are_followed() {
    let watch = one_model();
    watch.folder.write("a.puml", chart(&["go", "two"]));
    watch.until("1 test unchanged, 1 new (T2)");
    watch.rename("a.puml", "a.puml~");
    watch.folder.write("a.puml", chart(&["go", "two", "three"]));
    watch.remove("a.puml~");
    watch.until("2 tests unchanged, 1 new (T3)");
}

#[test]
fn a_burst_ends_with_the_last_save() {
    let watch = one_model();
    (0..50).for_each(|number| watch.save("a.puml", chart(&["go", &format!("event{number}")])));
    while !watch.folder.read("a.tests.json").contains("event49") {
        watch.until("a.puml: ");
    }
    watch.folder.run("generate --check").exits(0);
}

#[test]
fn a_broken_save_leaves_the_last_good_files() {
    let watch = one_model();
    let good = watch.folder.read("a.tests.json");
    watch.save("a.puml", BROKEN);
    assert_has(&watch.until("a.puml: not saved; the last good files are kept"), "error[syntax]");
    watch.save("a.puml", "");
    watch.says("a.puml: holds no model now; kept a.tests.json");
    assert_eq!(watch.folder.read("a.tests.json"), good);
    watch.save("a.puml", chart(&["go", "quit"]));
    watch.says("a.puml: 1 test unchanged, 1 new (T2); wrote a.tests.json");
}

#[test]
fn a_renamed_model_takes_its_suite_along() {
    let watch = one_model();
    watch.save("a.puml", chart(&["first", "go"]));
    watch.until("1 new (T2)");
    watch.rename("a.puml", "b.puml");
    watch.says("a.puml: moved to b.puml, and its saved suite to b.tests.json");
    watch.until("b.puml: 2 tests unchanged");
    assert_eq!(watch.folder.names(), ["b.puml", "b.tests.json"]);
}

#[test]
fn a_deleted_model_leaves_its_suite_and_finds_it_again() {
    let watch = one_model();
    watch.remove("a.puml");
    watch.says("a.puml: removed; kept a.tests.json");
    watch.save("a.puml", chart(&["go"]));
    watch.says("a.puml: 1 test unchanged");
}

#[test]
#[cfg(unix)]
fn folders_come_move_and_go() {
    let watch = Watch::start(Folder::empty(), "watch");
    watch.save("new/deep/a.puml", chart(&["go"]));
    watch.says("new/deep/a.puml: 1 test new (T1); wrote new/deep/a.tests.json");
    watch.rename("new", "old");
    watch.says("new/deep/a.puml: moved to old/deep/a.puml");
    watch.says("old/deep/a.puml: 1 test unchanged");
    watch.save("old/deep/a.puml", chart(&["go", "quit"]));
    watch.until("old/deep/a.puml: 1 test unchanged, 1 new");
    watch.rename("old", ".trash");
    watch.says("old/deep/a.puml: removed");
}

#[test]
#[cfg(unix)]
fn the_watched_folder_may_be_replaced() {
    let watch = Watch::start(Folder::with("models/a.puml", chart(&["go"])), "watch models");
    watch.rename("models", "gone");
    watch.says("models/a.puml: removed");
    watch.save("models/b.puml", chart(&["go"]));
    watch.says("models/b.puml: 1 test new (T1); wrote models/b.tests.json");
}

#[test]
fn a_named_file_is_followed_alone() {
    let folder = Folder::with("a.puml", chart(&["go"])).and("b.puml", chart(&["go"]));
    let watch = Watch::start(folder, "watch a.puml");
    watch.save("b.puml", chart(&["other"]));
    watch.remove("a.puml");
    watch.says("a.puml: removed; kept a.tests.json");
    watch.save("a.puml", chart(&["go", "quit"]));
    watch.says("a.puml: 1 test unchanged, 1 new (T2); wrote a.tests.json");
    assert_eq!(watch.folder.names(), ["a.puml", "a.tests.json", "b.puml"]);
}

#[test]
#[cfg(unix)]
fn an_include_outside_the_folder_redoes_only_its_users() {
    let folder =
        Folder::with("models/a.puml", "@startuml\n[*] --> Idle\n!include ../lib/x/ways.iuml\n@enduml\n")
            .and("models/b.puml", chart(&["go"]));
    let watch = Watch::start(folder, "watch models");
    assert_has(&watch.opening, "ways.iuml");
    watch.save("lib/x/ways.iuml", "Idle --> [*] : go\n");
    watch.until("wrote models/a.tests.json");
    watch.save("lib/x/ways.iuml", "Idle --> [*] : go\nIdle --> [*] : quit\n");
    let said = watch.until("");
    assert!(said.starts_with("models/a.puml: 1 test unchanged, 1 new"), "{said}");
    watch.save("lib/x/ways.iuml", "' a comment\nIdle --> [*] : go\nIdle --> [*] : quit\n");
    watch.says("lib/x/ways.iuml: 1 model file up to date");
}

#[test]
fn a_called_model_redoes_its_caller() {
    let pay = |action: &str| format!("@startuml\nstart\n:{action};\nstop\n@enduml\n");
    let folder = Folder::with("buy.puml", "@startuml\nstart\n' @calls pay\n:Pay;\nstop\n@enduml\n")
        .and("pay.puml", pay("Take cash"));
    let watch = Watch::start(folder, "watch buy.puml");
    watch.save("pay.puml", pay("Take card"));
    watch.until("wrote buy.tests.json");
    assert_has(&watch.folder.read("buy.tests.json"), "Take card");
}

#[test]
fn test_files_are_checked_as_they_change() {
    let model = chart(&["go"]).replace("[*] --> Idle", "' @tests more/*.seq\n[*] --> Idle");
    let watch = Watch::start(Folder::with("a.puml", model).and("more/one.seq", "go\n"), "watch");
    for file in ["a.seq", "more/two.seq"] {
        watch.save(file, "jump\n");
        assert_has(&watch.until(&format!("{file}: 1 model file")), "error[invalid-test]");
        watch.save(file, "go\n");
        watch.says(&format!("{file}: 1 model file up to date"));
    }
}

#[test]
fn the_config_is_followed_and_its_faults_are_said_once() {
    let folder = Folder::with("a.puml", chart(&["go"])).and("b.puml", chart(&["go"]));
    let watch = Watch::start(folder, "watch");
    watch.save("waypath.toml", "criterion = \"sates\"\n");
    let said = watch.until("waypath.toml: 2 model files not saved");
    assert_eq!(said.matches("unknown criterion").count(), 1, "{said}");
    watch.save("waypath.toml", "criterion = \"states\"\n");
    watch.until("wrote b.tests.json");
    assert_has(&watch.folder.read("a.tests.json"), "\"states\"");
}

#[test]
fn ignore_files_are_honoured_as_they_change() {
    let folder = Folder::with(".gitignore", "b.puml\nbuild/\n")
        .and("a.puml", chart(&["go"]))
        .and("b.puml", chart(&["go"]))
        .and("build/c.puml", chart(&["go"]));
    let watch = Watch::start(folder, "watch");
    assert_has(&watch.opening, "Watching 1 model file.");
    watch.save("b.puml", chart(&["quit"]));
    watch.save(".gitignore", "a.puml\nbuild/\n");
    watch.says("a.puml: now ignored; kept a.tests.json");
    watch.says("b.puml: 1 test new (T1); wrote b.tests.json");
    watch.save("a.puml", chart(&["quit"]));
    watch.save("build/c.puml", chart(&["quit"]));
    watch.has_no_more_to_say();
}

#[test]
fn a_checkout_of_a_model_with_its_suite_writes_nothing() {
    let other = Folder::with("a.puml", chart(&["one", "two"]));
    other.run("generate --save").succeeds();
    let folder = Folder::with("a.puml", chart(&["go"]));
    fs::create_dir(folder.join(".git")).unwrap();
    let watch = Watch::start(folder, "watch");
    watch.folder.write(".git/index.lock", "");
    for name in ["a.puml", "a.tests.json"] {
        watch.remove(name);
        watch.folder.write(name, other.read(name));
    }
    watch.remove(".git/index.lock");
    watch.says("a.puml: 2 tests unchanged");
    assert_eq!(watch.folder.read("a.tests.json"), other.read("a.tests.json"));
}

#[test]
fn a_path_that_is_not_there_is_bad_usage() {
    Folder::empty().run("watch nowhere").exits(2).stderr_has("cannot read nowhere");
    Folder::empty().run("watch -").exits(2).stderr_has("standard input cannot be watched");
}

#[test]
#[cfg(unix)]
fn a_new_save_cancels_planning_and_so_does_ctrl_c() {
    let endless = "@startuml\n' @var n: int = 1\n[*] --> A\nA --> A : add / n += 2\nA --> [*] : even [n % 2 == 0]\n@enduml\n";
    let folder = Folder::with("a.puml", endless);
    let mut terminal =
        waypath_tests::Terminal::start(&folder, "watch --max-states 4000000000", (100, 20), &[]);
    terminal.wait_for("Planning a.puml");
    folder.write("a.puml", chart(&["go"]));
    terminal.wait_for("a.puml: 1 test new (T1)");
    folder.write("b.puml", endless);
    terminal.wait_for("Planning b.puml");
    terminal.press("\x03");
    assert!(terminal.wait_for_exit().success());
    assert_eq!(folder.names(), ["a.puml", "a.tests.json", "b.puml"]);
}
