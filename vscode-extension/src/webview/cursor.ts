// The place in a model's tests that is on show. It is kept by name, so that it outlasts edits.

import type { Basis, Test } from "../protocol";

export interface Cursor {
  basis: Basis;
  name: string;
  /** Tells apart tests of one name: how many of them come before this one. */
  repeat: number;
  /** How many steps have been taken. */
  step: number;
}

export interface Place {
  index: number;
  test: Test;
  step: number;
}

export function cursorAt(tests: Test[], index: number, step = 0): Cursor | undefined {
  const test = tests[index];
  if (!test) return undefined;
  const repeat = namesakes(tests, test).indexOf(test);
  return { basis: test.basis, name: test.name, repeat, step: Math.max(0, Math.min(step, test.steps.length)) };
}

/** Where the cursor is in the present tests, if its test is still among them. */
export function resolve(tests: Test[], cursor: Cursor | undefined): Place | undefined {
  if (!cursor) return undefined;
  // Once a generated test is saved, it is still the same test.
  const test = namesakes(tests, cursor)[cursor.repeat] ?? tests.find(({ name }) => name === cursor.name);
  return test && { index: tests.indexOf(test), test, step: Math.min(cursor.step, test.steps.length) };
}

/** Moves within the test, or within the first if none is picked. */
export function stepBy(tests: Test[], cursor: Cursor | undefined, steps: number): Cursor | undefined {
  const place = resolve(tests, cursor);
  return cursorAt(tests, place?.index ?? 0, (place?.step ?? 0) + steps);
}

export function testBy(tests: Test[], cursor: Cursor | undefined, by: 1 | -1): Cursor | undefined {
  const from = resolve(tests, cursor)?.index ?? (by === 1 ? -1 : 0);
  return cursorAt(tests, (from + by + tests.length) % tests.length);
}

function namesakes(tests: Test[], of: { basis: Basis; name: string }): Test[] {
  return tests.filter(({ basis, name }) => basis === of.basis && name === of.name);
}
