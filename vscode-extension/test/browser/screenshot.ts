// Takes the manual's screenshot. One in a light theme goes to out/, to look at.

import { readFileSync } from "node:fs";
import { Editor, shows } from "./editor";

const editor = new Editor({
  files: {
    "lockout.puml": readFileSync("../examples/lockout.puml", "utf8"),
    "lockout.seq": "second try: wrong, right, logout\n",
  },
  settings: {
    "workbench.activityBar.location": "hidden",
    "breadcrumbs.enabled": false,
    "window.commandCenter": false,
    "window.title": "lockout.puml",
    "editor.fontSize": 13,
    "editor.lightbulb.enabled": "off",
    "editor.occurrencesHighlight": "off",
  },
});

editor.test("screenshot", async () => {
  const { page, preview } = editor;
  await page.emulateMedia({ colorScheme: "dark" });
  await page.setViewportSize({ width: 1180, height: 680 });
  await editor.open("lockout.puml");
  await editor.command("View: Toggle Primary Side Bar Visibility");
  await editor.command("waypath: Open Preview to the Side");
  await preview.locator("#next").click();
  await preview.locator("#next").click();
  await shows(preview.locator("#position"), /step 2\/3/);
  await editor.focusText();
  await editor.goTo(11);
  await page.keyboard.press("F8");
  await shows(page.locator(".marker-widget"), /unreachable-node/);
  await page.mouse.move(0, 0);
  await editor.theme("dark");
  await editor.lines.getByText("@var", { exact: true }).waitFor();
  await page.screenshot({ path: "../docs/images/vscode.png" });
  await editor.theme("light");
  await page.screenshot({ path: "out/light.png" });
});
