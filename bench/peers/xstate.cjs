// Prints the steps in XState's shortest paths for the machine in a JSON file.
const { readFileSync } = require("node:fs");
const { createMachine } = require("xstate");
const { createTestModel } = require("xstate/graph");

const machine = createMachine(JSON.parse(readFileSync(process.argv[2], "utf8")));
const paths = createTestModel(machine).getShortestPaths();
// Each path begins with XState's own initial event, which is no step.
console.log(paths.reduce((steps, path) => steps + path.steps.length - 1, 0));
