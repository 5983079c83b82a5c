// A worker that runs out of memory, and files that change after they were picked.

import assert from "node:assert/strict";
import { rm, writeFile } from "node:fs/promises";
import { test } from "node:test";
import { enter, pick, shows } from "../browser/support/screen.js";
import { apiPage, cappedPage } from "./browser.js";
import { MB, padded } from "./cases.js";
import { prepare } from "./support.js";

const SCARCE = { megabytes: 32 };
const TOO_LARGE = { source: () => padded(48 * MB, "[", `{"a":"${"x".repeat(990)}"},`, "{}]") };
const alert = (page, text) => page.getByRole("alert").filter({ hasText: text }).waitFor();

test("read() rejects when the rows do not fit, and the next one works", async (t) => {
  const page = await apiPage(t, (await prepare(t, TOO_LARGE)).source, SCARCE);
  assert.match(await page.evaluate(() => window.api.read(window.file).catch(String)), /^PleachError: the engine stopped.*out of memory/);
  assert.equal(await page.evaluate(async () => (await window.api.read("[1, 2]")).transactions[0].rowCount), 2);
});

test("the workbench outlives rows that do not fit, and keeps the definition", async (t) => {
  const page = await cappedPage(t, "", SCARCE);
  await pick(page, { name: "small.json", buffer: Buffer.from('[{"a": "1"}]') });
  await enter(page, "Name of a", "Mine");
  await shows(page, "Mine", ["1"]);
  await pick(page, (await prepare(t, TOO_LARGE)).source);
  await alert(page, "out of memory");
  await pick(page, { name: "small.json", buffer: Buffer.from('[{"a": "2"}]') });
  await shows(page, "Mine", ["2"]);
});

for (const [fault, change] of [["changes", (file) => writeFile(file, '[{"a": 1}]')], ["vanishes", rm]]) {
  test(`a picked file that ${fault} is not read again`, async (t) => {
    const { source } = await prepare(t, { source: () => '[{"a": 1}, {"a": 2}]' });
    const page = await cappedPage(t, "");
    await pick(page, source);
    await shows(page, "a", ["1", "2"]);
    await change(source);
    await enter(page, "Name of a", "b");
    await alert(page, "changed or moved since it was picked");
  });
}
