// An element or a script whose files come late, wrong or not at all.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { INVOICES, NUMBERS_ONLY } from "./support/documents.js";
import { button, control, shows, tab } from "./support/screen.js";
import { eventually, host, SITE, workbenchTest } from "./support/workbench.js";

const CODES = ["INV-1", "<b>R&D</b>"];
const reader = (attributes = "", definition = NUMBERS_ONLY, document = INVOICES) =>
  `<pleach-reader ${attributes}><script type="application/toml">${definition}</script>${document && `<script type="application/json">${document}</script>`}</pleach-reader>`;

const blankTest = (name, body) => workbenchTest(name, body, { open: false });
/** Only a release build is split. */
const splitTest = (name, body) => SITE.endsWith("quick") || blankTest(name, body);

/** Answers 503 for a file, until the function that it gives is called. */
async function breakFile(page, name) {
  const pattern = `**/${name}`;
  await page.context().route(pattern, (route) => route.fulfill({ status: 503 }));
  // A worker that dies says why on the console too.
  page.removeAllListeners("pageerror");
  return () => page.context().unroute(pattern);
}

splitTest("a reader keeps its document and definition while the engine lacks a part", async (page, site) => {
  const mend = await breakFile(page, "pleach-worker_toml.wasm");
  await host(page, site, reader());
  await page.getByRole("alert").getByText(/cannot load .*_toml\.wasm.*503/).waitFor();
  await page.getByText("Check the connection").waitFor();
  await mend();
  await button(page, "Start the engine again").click();
  await shows(page, "Code", CODES);
});

blankTest("a reader that did not start can try again", async (page, site) => {
  const mend = await breakFile(page, "pleach-page_bg.wasm");
  await host(page, site, reader());
  await page.getByText(/did not start.*pleach-page_bg\.wasm/).waitFor();
  await mend();
  await button(page, "Try again").click();
  await shows(page, "Code", CODES);
});

blankTest("a tab whose code did not come says so, and can try again", async (page, site) => {
  const mend = await breakFile(page, "pleach-page_results.wasm");
  await host(page, site, reader());
  await shows(page, "Code", CODES);
  await tab(page, "Problems");
  await page.getByRole("alert").getByText(/Cannot load .*_results\.wasm/).waitFor();
  await mend();
  await button(page, "Try again").click();
  await page.getByRole("list", { name: "Problems" }).waitFor();
});

blankTest("a dataset keeps its rows when a part does not come", async (page, site) => {
  const mend = await breakFile(page, "pleach-worker_viewing.wasm");
  await host(page, site, "");
  const table = await page.evaluateHandle(async () => (await (await import("./pleach.js")).read('[{"a": 1}]')).transactions[0]);
  await assert.rejects(table.evaluate(({ rows }) => rows()), /cannot load .*_viewing\.wasm/);
  await mend();
  assert.deepEqual(await table.evaluate(({ rows }) => rows()), [{ _id: "1", a: "1" }]);
});

for (const file of ["pleach-worker_detect.wasm", "pleach-worker.js"]) {
  splitTest(`a read is refused if a cache has ${file} from another build`, async (page, site) => {
    const stale = readFileSync(join(SITE, file), "latin1").replace(/(?<=build_)[0-9a-f]{8}/, "xxxxxxxx");
    const contentType = file.endsWith(".js") ? "text/javascript" : "application/wasm";
    await page.context().route(site + file, (route) => route.fulfill({ contentType, body: Buffer.from(stale, "latin1") }));
    await host(page, site, "");
    page.removeAllListeners("pageerror");
    await assert.rejects(page.evaluate(async () => (await import("./pleach.js")).read('[{"a": 1}]')), /from one build/);
  });
}

blankTest("nothing can be typed where a document is still to come", async (page, site) => {
  const held = [];
  await page.route(`${site}late.json`, (route) => held.push(route));
  await host(page, site, '<pleach-reader editable src="late.json"></pleach-reader>');
  assert.equal(await control(page, "Document").isEditable(), false);
  await held[0].fulfill({ body: '[{"a": 1}]' });
  await shows(page, "a", ["1"]);
  await control(page, "Document").fill('[{"a": 2}]');
  await shows(page, "a", ["2"]);
});

blankTest("a mistake in an editable reader's definition can be mended in it", async (page, site) => {
  const broken = NUMBERS_ONLY.replace('"Bills"', '"Bills');
  await host(page, site, reader("editable", broken));
  await page.getByRole("alert").getByText("not valid TOML").waitFor();
  assert.equal(await control(page, "Document").inputValue(), INVOICES.trim());
  await tab(page, "TOML");
  await eventually(() => control(page, "Definition TOML").inputValue(), broken);
  await control(page, "Definition TOML").fill(NUMBERS_ONLY);
  await shows(page, "Code", CODES);
});

blankTest("a read-only reader with a definition and nothing to read says so", async (page, site) => {
  await host(page, site, reader("", NUMBERS_ONLY, ""));
  await page.getByRole("alert").getByText("there is no document").waitFor();
});

blankTest("closing a reader's menu gives the focus back", async (page, site) => {
  await host(page, site, reader());
  await button(page, "Export").click();
  await button(page, "CSV").focus();
  await page.keyboard.press("Escape");
  await eventually(() => button(page, "Export").evaluate((button) => button.matches(":focus")), true);
});
