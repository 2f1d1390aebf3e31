import assert from "node:assert/strict";
import { test } from "node:test";
import type { Basis, Test } from "../../src/protocol";
import { type Cursor, cursorAt, resolve, stepBy, testBy } from "../../src/webview/cursor";

function made(name: string, length: number, basis: Basis = "generated"): Test {
  return {
    name,
    basis,
    start: [],
    steps: Array.from({ length }, () => ({ action: "", expected: [], nodes: [], edges: [] })),
  };
}

/** `expected` is the index of the test, and the step. */
function check(tests: Test[], cursor: Cursor | undefined, expected: [number, number] | undefined) {
  const place = resolve(tests, cursor);
  assert.deepEqual(place && [place.index, place.step], expected);
}

const TESTS = [made("T1", 2), made("T2", 4)];

test("stepping stops at both ends, and starts the first test if none is picked", () => {
  check(TESTS, stepBy(TESTS, undefined, 1), [0, 1]);
  check(TESTS, stepBy(TESTS, cursorAt(TESTS, 1, 3), Infinity), [1, 4]);
  check(TESTS, stepBy(TESTS, cursorAt(TESTS, 1), -1), [1, 0]);
  check([], stepBy([], undefined, 1), undefined);
});

test("the choice of test wraps round", () => {
  check(TESTS, testBy(TESTS, cursorAt(TESTS, 1, 3), 1), [0, 0]);
  check(TESTS, testBy(TESTS, undefined, -1), [1, 0]);
  check([], testBy([], undefined, 1), undefined);
});

test("the place outlasts edits", () => {
  const cursor = cursorAt(TESTS, 1, 3);
  check([made("T2", 9, "written"), ...TESTS], cursor, [2, 3]);
  check([made("T2", 2)], cursor, [0, 2]);
  check([made("T2", 4, "saved")], cursor, [0, 3]);
  check([made("T1", 2)], cursor, undefined);
});

test("tests of one name are told apart", () => {
  const twins = [made("login", 1), made("login", 2)];
  check(twins, cursorAt(twins, 1), [1, 0]);
});
