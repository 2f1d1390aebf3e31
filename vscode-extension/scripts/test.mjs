// Compiles the given TypeScript files into out/ and runs them, one at a time, under Node's test runner.

import { spawnSync } from "node:child_process";
import process from "node:process";
import { build } from "esbuild";

const { metafile } = await build({
  entryPoints: process.argv.slice(2),
  outdir: "out",
  bundle: true,
  packages: "external",
  platform: "node",
  sourcemap: "inline",
  metafile: true,
});
const flags = ["--enable-source-maps", "--test", "--test-concurrency=1", "--test-reporter=spec"];
const { status } = spawnSync(process.execPath, [...flags, ...Object.keys(metafile.outputs)], {
  stdio: "inherit",
});
process.exit(status ?? 1);
