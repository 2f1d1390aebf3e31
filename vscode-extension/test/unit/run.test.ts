import assert from "node:assert/strict";
import { test } from "node:test";
import { firstProblem, run } from "../../src/run";

test("arguments arrive as they are", async () => {
  const name = `it's $HOME & "more" *.puml`;
  const { stdout } = await run(process.execPath, ["-p", "process.argv[1]", name], ".");
  assert.equal(stdout, `${name}\n`);
});

test("a failed run is an outcome, but a missing program or a stopped run is an error", async () => {
  assert.equal((await run(process.execPath, ["-e", "process.exit(1)"], ".")).succeeded, false);
  await assert.rejects(run("./no-such-program", [], "."), /ENOENT/);
  await assert.rejects(
    run(process.execPath, ["-e", "process.stdin.resume()"], ".", AbortSignal.abort()),
    /abort/,
  );
});

test("the first error is picked out from warnings", () => {
  assert.equal(
    firstProblem("warning[dead-end]: stuck\n --> a.puml\nerror[syntax]: no target\n1 error\n"),
    "no target",
  );
  assert.equal(firstProblem("\nout of memory\n"), "out of memory");
});
