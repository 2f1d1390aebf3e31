// Which `waypath` program to run. Nothing here touches VS Code or the disk.

import { posix, win32 } from "node:path";

export interface Surroundings {
  /** `waypath.server.path`, in the user's and in the workspace's settings. */
  userSetting?: string;
  workspaceSetting?: string;
  trusted: boolean;
  workspaceFolder?: string;
  extensionFolder: string;
  home: string;
  /** The value of PATH. */
  searchPath: string;
  windows: boolean;
  isFile: (file: string) => boolean;
}

export type Located = { program: string } | { problem: string };

const INSTALL =
  "Install the .vsix made for this platform, which holds it, or run `cargo install --path tui` in waypath's source folder.";

/** The setting, else the program inside the extension, else the one on PATH. */
export function locate(at: Surroundings): Located {
  const setting = ((at.trusted ? at.workspaceSetting : undefined) ?? at.userSetting ?? "").trim();
  if (setting !== "") return fromSetting(setting, at);
  const bundled = paths(at).join(at.extensionFolder, "server", "waypath");
  const program = existing(bundled, at) ?? onSearchPath("waypath", at);
  return program
    ? { program }
    : { problem: `The waypath program is neither in this extension nor on PATH. ${INSTALL}` };
}

/** A setting that leads nowhere is an error: to run another version in silence would mislead. */
function fromSetting(setting: string, at: Surroundings): Located {
  const path = paths(at);
  const wanted = setting
    .replace(/^(~|\$\{userHome\})(?=[/\\])/, () => at.home)
    .replace(/^\$\{workspaceFolder\}/, ".");
  const refuse = (reason: string) => ({
    problem: `The setting waypath.server.path names "${setting}", ${reason}`,
  });
  if (path.basename(wanted) === wanted) {
    const program = onSearchPath(wanted, at);
    return program ? { program } : refuse("which is not on PATH. Give its full path, or clear the setting.");
  }
  let file = path.normalize(wanted);
  if (!path.isAbsolute(wanted)) {
    if (!at.workspaceFolder) return refuse("but no folder is open. Give its full path.");
    if (!at.trusted) return refuse("which lies in this workspace. Trust the workspace, or give a full path.");
    file = path.join(at.workspaceFolder, wanted);
  }
  const program = existing(file, at);
  return program ? { program } : refuse("but there is no such file. Correct the setting, or clear it.");
}

/** Passes over relative entries, which could lead into the workspace. */
function onSearchPath(name: string, at: Surroundings): string | undefined {
  const path = paths(at);
  for (const folder of at.searchPath.split(path.delimiter)) {
    const program = path.isAbsolute(folder) && existing(path.join(folder, name), at);
    if (program) return program;
  }
  return undefined;
}

function existing(file: string, at: Surroundings): string | undefined {
  return (at.windows ? [`${file}.exe`, file] : [file]).find(at.isFile);
}

function paths(at: Surroundings) {
  return at.windows ? win32 : posix;
}
