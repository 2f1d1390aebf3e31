// Bundles the extension and the page of its preview into dist/.

import path from "node:path";
import { build } from "esbuild";

const shared = {
  absWorkingDir: path.dirname(import.meta.dirname),
  outdir: "dist",
  bundle: true,
  minify: true,
  sourcemap: "external",
  metafile: true,
  logLevel: "warning",
};

const results = await Promise.all([
  build({
    ...shared,
    entryPoints: ["src/extension.ts"],
    platform: "node",
    target: "node20",
    external: ["vscode"],
  }),
  build({ ...shared, entryPoints: { preview: "src/webview/main.ts" }, target: "chrome122" }),
  build({ ...shared, entryPoints: ["src/webview/preview.css"], target: "chrome122" }),
]);

/** The folders of the npm packages whose code is in the bundles. */
export const bundledPackages = new Set(
  results
    .flatMap(({ metafile }) => Object.keys(metafile.inputs))
    .flatMap((input) => /^.*node_modules\/(@[^/]+\/)?[^/]+/.exec(input)?.[0] ?? []),
);
