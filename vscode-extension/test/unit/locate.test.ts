import assert from "node:assert/strict";
import { test } from "node:test";
import { locate, type Surroundings } from "../../src/locate";

const FILES = [
  "/ext/server/waypath",
  "/bin/waypath",
  "/bin/waypath-next",
  "/opt/waypath",
  "/home/me/waypath",
  "/project/tools/waypath",
  "tools/waypath",
  "C:\\bin\\waypath.exe",
  "C:\\ext\\server\\waypath.exe",
];

/** `expected` is the program, or a pattern for the problem. */
function check(given: Partial<Surroundings>, expected: string | RegExp) {
  const located = locate({
    trusted: true,
    workspaceFolder: "/project",
    extensionFolder: "/ext",
    home: "/home/me",
    searchPath: "/empty:/bin",
    windows: false,
    isFile: (file) => FILES.includes(file),
    ...given,
  });
  if (typeof expected === "string") assert.deepEqual(located, { program: expected });
  else assert.match("problem" in located ? located.problem : "", expected);
}

test("the setting comes first, then the bundle, then PATH", () => {
  check({ userSetting: "/opt/waypath" }, "/opt/waypath");
  check({ userSetting: " " }, "/ext/server/waypath");
  check({ extensionFolder: "/bare" }, "/bin/waypath");
});

test("a setting may be a name, or start at the home or workspace folder", () => {
  check({ userSetting: "waypath-next" }, "/bin/waypath-next");
  check({ userSetting: "~/waypath" }, "/home/me/waypath");
  check({ userSetting: "${userHome}/waypath" }, "/home/me/waypath");
  check({ userSetting: "${workspaceFolder}/tools/waypath" }, "/project/tools/waypath");
  check({ userSetting: "tools/waypath" }, "/project/tools/waypath");
});

test("a trusted workspace overrides the user's setting", () => {
  check({ userSetting: "/opt/waypath", workspaceSetting: "tools/waypath" }, "/project/tools/waypath");
  check({ userSetting: "/opt/waypath", workspaceSetting: "" }, "/ext/server/waypath");
});

test("an untrusted workspace has no say", () => {
  const trusted = false;
  check({ trusted, workspaceSetting: "/project/tools/waypath" }, "/ext/server/waypath");
  check({ trusted, workspaceSetting: "/project/tools/waypath", userSetting: "/opt/waypath" }, "/opt/waypath");
  check({ trusted, userSetting: "tools/waypath" }, /Trust the workspace/);
  check({ trusted, userSetting: "${workspaceFolder}/tools/waypath" }, /Trust the workspace/);
  check({ trusted, extensionFolder: "/bare", searchPath: "tools::/bin" }, "/bin/waypath");
});

test("a missing program is explained", () => {
  check({ extensionFolder: "/bare", searchPath: "" }, /Install the \.vsix .*cargo install/);
  check({ userSetting: "/gone/waypath" }, /"\/gone\/waypath", but there is no such file/);
  check({ userSetting: "gone" }, /not on PATH/);
  check({ userSetting: "tools/waypath", workspaceFolder: undefined }, /no folder is open/);
});

test("on Windows the ending may be left out", () => {
  const windows = { windows: true, extensionFolder: "C:\\ext", searchPath: "C:\\empty;C:\\bin" };
  check(windows, "C:\\ext\\server\\waypath.exe");
  check({ ...windows, extensionFolder: "C:\\bare" }, "C:\\bin\\waypath.exe");
  check({ ...windows, userSetting: "C:/bin/waypath" }, "C:\\bin\\waypath.exe");
});
