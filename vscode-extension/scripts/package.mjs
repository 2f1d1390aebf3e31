// Packages a .vsix for one platform, with the server inside.

import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import process from "node:process";
import { parseArgs } from "node:util";
import { createVSIX } from "@vscode/vsce";
import { bundledPackages } from "./build.mjs";

const root = path.dirname(import.meta.dirname);
const host = `${process.platform}-${process.arch}`;
const { values } = parseArgs({
  options: { target: { type: "string", default: host }, server: { type: "string" }, out: { type: "string" } },
});

/** npm runs scripts in the package's folder, but a path means what it meant where it was typed. */
function typed(file) {
  return path.resolve(process.env.INIT_CWD ?? ".", file);
}

function fail(message) {
  process.stderr.write(`error: ${message}\n`);
  process.exit(2);
}

function buildServer() {
  if (values.target !== host) fail(`give the binary for ${values.target} with --server`);
  const messages = execFileSync(
    "cargo",
    ["build", "--release", "--locked", "--package=waypath", "--message-format=json-render-diagnostics"],
    { cwd: root, encoding: "utf8", stdio: ["ignore", "pipe", "inherit"], maxBuffer: Infinity },
  );
  const built = messages
    .trim()
    .split("\n")
    .map((line) => JSON.parse(line));
  return built.findLast((message) => message.executable).executable;
}

function licences() {
  const own = ["LICENSE-MIT", "LICENSE-APACHE"].map((name) => ["waypath", path.join(root, "..", name)]);
  const others = [...bundledPackages].sort().flatMap((folder) =>
    fs
      .readdirSync(path.join(root, folder))
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => [path.basename(folder), path.join(root, folder, name)]),
  );
  return [...own, ...others]
    .map(([name, file]) => `== ${name} ==\n\n${fs.readFileSync(file, "utf8")}`)
    .join("\n");
}

const binary = values.server ? typed(values.server) : buildServer();
if (!fs.statSync(binary, { throwIfNoEntry: false })?.isFile()) fail(`there is no file at ${binary}`);

const folder = path.join(root, "server");
const licence = path.join(root, "LICENSE.txt");
try {
  const server = path.join(folder, values.target.startsWith("win32") ? "waypath.exe" : "waypath");
  fs.mkdirSync(folder, { recursive: true });
  fs.copyFileSync(binary, server);
  fs.chmodSync(server, 0o755);
  fs.writeFileSync(licence, licences());
  await createVSIX({
    cwd: root,
    target: values.target,
    packagePath: values.out ? typed(values.out) : path.join(root, `waypath-${values.target}.vsix`),
    dependencies: false,
    allowMissingRepository: true,
  });
} finally {
  // Left here, the copy would hide a newer server on PATH when the extension is run from source.
  fs.rmSync(folder, { recursive: true, force: true });
  fs.rmSync(licence, { force: true });
}
