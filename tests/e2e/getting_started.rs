//! `init`, `explain`, `completions` and the help.

use waypath_tests::{Folder, Run, root};

#[test]
fn init_writes_a_model_that_is_clean_and_gives_tests() {
    let folder = Folder::empty();
    folder
        .run("init")
        .succeeds()
        .stdout_is("Wrote login.puml\nWrote waypath.toml\n\nNext: waypath generate login.puml\n");
    folder.run("check").succeeds().stdout_is("No problems in 1 model.\n");
    folder.run("generate login.puml").succeeds().stdout_has("all 5 transitions goals");
}

#[test]
fn each_key_that_the_starter_config_offers_is_valid() {
    let folder = Folder::empty();
    folder.run("init new/models").succeeds();
    let offered = folder.read("new/models/waypath.toml");
    let lines =
        offered.lines().map(|line| if line.contains(" = ") { line.trim_start_matches("# ") } else { line });
    folder.write("new/models/waypath.toml", lines.collect::<Vec<_>>().join("\n"));
    folder.run("generate").succeeds().stdout_has("transitions and boundaries goals");
}

#[test]
fn init_never_overwrites() {
    let folder = Folder::with("login.puml", "mine");
    folder
        .run("init")
        .succeeds()
        .stdout_has("Kept  login.puml, which was already there\nWrote waypath.toml\n");
    assert_eq!(folder.read("login.puml"), "mine");
    folder.run("init login.puml").exits(2).stderr_has("cannot write login.puml");
}

#[test]
fn explain_lists_the_codes_and_explains_each() {
    let folder = Folder::empty();
    let list = folder.run("explain").succeeds().stdout_has("  deadlock  ").stdout;
    let rows: Vec<Vec<&str>> = list
        .lines()
        .skip(2)
        .take_while(|line| !line.is_empty())
        .map(|row| row.split_whitespace().collect())
        .collect();
    assert!(rows.len() >= 13, "{list}");
    for row in rows {
        let line = format!("explain {}", row[0]);
        let whole = folder.run(&line).succeeds().stdout_has(&format!(
            "{}[{}]: {}\n\n",
            row[1],
            row[0],
            row[2..].join(" ")
        ));
        let narrow = Run::of(folder.command(&line).env("COLUMNS", "60"));
        assert!(whole.stdout.split_whitespace().eq(narrow.stdout.split_whitespace()), "{}", narrow.stdout);
    }
}

#[test]
fn explain_forgives_case_and_suggests_a_code() {
    Folder::empty().run("explain Dead-End").succeeds().stdout_has("warning[dead-end]");
    Folder::empty().run("explain dead-ends").exits(2).stderr_has("a similar value exists: 'dead-end'");
}

#[test]
fn completions_know_the_commands_and_flags() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        Folder::empty()
            .run(&format!("completions {shell}"))
            .succeeds()
            .stdout_has("cfamt")
            .stdout_has("reset-cost");
    }
    Folder::empty().run("completions cmd").exits(2).stderr_has("possible values");
}

#[test]
fn version_and_bad_usage() {
    Folder::empty().run("--version").succeeds().stdout_is(concat!(
        "waypath ",
        env!("CARGO_PKG_VERSION"),
        "\n"
    ));
    Folder::empty()
        .run("generate --criteron x")
        .exits(2)
        .stderr_has("a similar argument exists: '--criterion'");
}

#[test]
fn the_manual_names_every_command_and_flag() {
    let manual = std::fs::read_to_string(root().join("docs/commands.md")).unwrap();
    let help = Folder::empty().run("--help").succeeds().stdout;
    let listed = help.split("Commands:\n").nth(1).unwrap().lines().take_while(|line| !line.is_empty());
    let commands: Vec<_> = listed
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(commands.contains(&"generate"), "{help}");
    for command in commands.into_iter().filter(|&command| command != "help") {
        assert!(manual.contains(&format!("waypath {command}")), "docs/commands.md lacks `waypath {command}`");
        let help = Folder::empty().run(&format!("{command} -h")).succeeds().stdout;
        for flag in
            help.split(|c: char| c != '-' && !c.is_alphanumeric()).filter(|word| word.starts_with("--"))
        {
            assert!(manual.contains(flag), "docs/commands.md lacks {flag} of {command}");
        }
    }
}
