// The list of tests, and the steps of the chosen one.

import type { Basis, Test } from "../protocol";
import type { Place } from "./cursor";
import { byId, element } from "./dom";

const GROUPS: Record<Basis, string> = { written: "Written", saved: "Saved", generated: "Generated" };

export class Player {
  private readonly picker = byId("tests", HTMLSelectElement);
  private readonly list = byId("steps", HTMLOListElement);
  private tests?: Test[];
  private listed?: Test;

  constructor(onTest: (index: number) => void, onStep: (step: number) => void) {
    this.picker.addEventListener("change", () => onTest(Number(this.picker.value)));
    this.list.addEventListener("click", ({ target }) => {
      const row = target instanceof Element && target.closest("li");
      if (row) onStep(row.value);
    });
  }

  draw(tests: Test[], place: Place | undefined): void {
    if (tests !== this.tests) this.listTests(tests);
    if (place?.test !== this.listed) this.listSteps(place?.test);
    this.picker.value = String(place?.index ?? -1);
    this.picker.disabled = tests.length === 0;
    this.list.hidden = !place;
    byId("position", HTMLElement).textContent = place ? `step ${place.step}/${place.test.steps.length}` : "";
    byId("previous", HTMLButtonElement).disabled = !place || place.step === 0;
    byId("next", HTMLButtonElement).disabled = place
      ? place.step === place.test.steps.length
      : tests.length === 0;
    this.list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const row = place && this.list.children[place.step - 1];
    row?.setAttribute("aria-current", "step");
    (row ?? this.list.firstElementChild)?.scrollIntoView({ block: "nearest" });
  }

  private listTests(tests: Test[]): void {
    this.tests = tests;
    const groups = new Map<Basis, HTMLOptGroupElement>();
    tests.forEach(({ basis, name, steps: { length } }, index) => {
      const group = groups.get(basis) ?? Object.assign(element("optgroup", ""), { label: GROUPS[basis] });
      groups.set(basis, group);
      group.append(new Option(`${name} (${length} ${length === 1 ? "step" : "steps"})`, String(index)));
    });
    this.picker.replaceChildren(
      new Option(tests.length > 0 ? "Pick a test to step through" : "No tests", "-1"),
      ...groups.values(),
    );
  }

  private listSteps(test: Test | undefined): void {
    this.listed = test;
    const rows = (test?.steps ?? []).map(({ action, expected }, index) => {
      const results = element("span", "expected", ...expected.map((text) => element("div", "", text)));
      const row = element(
        "li",
        "",
        element("span", "number", String(index + 1)),
        element("span", "action", action),
        results,
      );
      row.value = index + 1;
      return row;
    });
    this.list.replaceChildren(...rows);
  }
}
