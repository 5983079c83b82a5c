// Every panel of the workbench, on the documents and definitions that are at a limit.

import assert from "node:assert/strict";
import { test } from "node:test";
import { button, control, pick, preview, status, tab } from "../browser/support/screen.js";
import { cappedPage } from "./browser.js";
import { HEAVY, casesFor, prepare } from "./support.js";

const idle = (page) => page.getByRole("status", { name: "Status" }).getByText(/rows? in|Stopped/).waitFor();

const STEPS = {
  async sort(page) {
    await preview(page).getByRole("columnheader").last().click();
    await preview(page).locator("[aria-sort=ascending]").waitFor();
  },
  async search(page) {
    await control(page, "Search rows").fill("nowhere");
    await preview(page).getByRole("gridcell").first().waitFor({ state: "detached" });
    await control(page, "Search rows").fill("");
    await preview(page).getByRole("gridcell").first().waitFor();
  },
  async export(page) {
    await button(page, "Export").click();
    await Promise.all([page.waitForEvent("download"), button(page, "CSV").click()]);
    await page.keyboard.press("Escape");
  },
  async tree(page) {
    await tab(page, "Tree");
    await page.getByRole("tree", { name: "Source document" }).or(page.getByText("cannot be shown apart")).waitFor();
  },
  async diagram(page) {
    await tab(page, "Diagram");
    await button(page, "Save as SVG").waitFor();
    await tab(page, "Preview");
  },
  async toml(page) {
    await tab(page, "TOML");
    await page.getByRole("tabpanel", { name: "TOML" }).getByRole("textbox").waitFor();
    await tab(page, "Fields");
  },
  async diagnosis(page) {
    await control(page, "Entry point").fill("/nowhere");
    await page.getByText(/Matches 0 records|matches nothing/).filter({ visible: true }).first().waitFor();
    await control(page, "Entry point").blur();
    await tab(page, "Problems");
    await page.getByRole("tabpanel", { name: "Problems" }).getByText("nowhere").first().waitFor();
  },
};

const toured = casesFor("browser").filter(({ gives, sends, tour }) => gives && !sends && (HEAVY || tour));
for (const one of toured) {
  test(one.name, async (t) => {
    const { source, definition } = await prepare(t, one);
    const page = await cappedPage(t, "", one);
    const [engine, costs] = [page.workers()[0] ?? (await page.waitForEvent("worker")), []];
    const read = async () => {
      await pick(page, ...[source, definition ?? []].flat());
      await idle(page);
      assert.match(await status(page), /rows? in/);
    };
    for (const [name, step] of Object.entries({ read, ...STEPS })) {
      const started = performance.now();
      await step(page);
      costs.push(`${name} ${((performance.now() - started) / 1_000).toFixed(1)} s`);
      assert.ok(page.workers().includes(engine), `the engine stopped at ${name}`);
    }
    if (HEAVY) t.diagnostic(costs.join(", "));
  });
}
