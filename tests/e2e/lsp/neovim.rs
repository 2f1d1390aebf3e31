use std::process::Command;

use waypath_tests::{Folder, Run, binary, root};

use super::LOGIN;

#[test]
#[ignore = "needs Neovim 0.11 or later on PATH; .ci/neovim installs it and runs this"]
fn neovim_works_with_the_documented_lines() {
    let manual = std::fs::read_to_string(root().join("docs/editors.md")).unwrap();
    let set_up = manual.split("```lua").nth(1).and_then(|rest| rest.split("```").next()).unwrap();
    let model = LOGIN.replace("@enduml", "' @end Locked, Home\nstate \"😀\" as Lost\n@enduml");
    let folder = Folder::with("init.lua", set_up)
        .and("login.puml", model)
        .and("login.seq", "retry, retry, retry\nenter\n");

    let inherited = std::env::var_os("PATH").unwrap_or_default();
    let path = binary().parent().map(ToOwned::to_owned).into_iter().chain(std::env::split_paths(&inherited));
    let mut nvim = Command::new("nvim");
    nvim.args(["--headless", "--clean", "-u", "init.lua", "-l"]).arg(root().join("tests/e2e/lsp/neovim.lua"));
    nvim.current_dir(folder.path())
        .env("PATH", std::env::join_paths(path).unwrap())
        .env("XDG_STATE_HOME", folder.path());
    Run::of(&mut nvim).exits(0);
    assert_eq!(
        folder.read("login.seq"),
        "retry, retry, retry\nenter\nenter with pin=1234, sign off, enter with pin=1234\n"
    );
}
