// All that a browser asks for before it shows a first table, in every way to come to one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { brotliCompressSync } from "node:zlib";
import { NUMBERS_ONLY } from "./support/documents.js";
import { choose, paste, pick } from "./support/screen.js";
import { example, serveFolder, SITE, workbenchTest } from "./support/workbench.js";

const EXAMPLES = { "Invoices (JSON)": "invoices.json", "Orders (XML)": "orders.xml" };

const sizes = {};
const size = (name) => (sizes[name] ??= brotliCompressSync(readFileSync(join(SITE, name))).length);
const total = (names) => names.reduce((sum, name) => sum + size(name), 0);

/** Runs in the page. Notes when the first frame with a cell in it is drawn. */
function watchForTable() {
  const root = document.querySelector("pleach-reader")?.shadowRoot ?? document;
  if (root.querySelector("[role=gridcell]")) window.tableShown = Date.now();
  else requestAnimationFrame(watchForTable);
}

/** `visit` gets a page, the address of a site that the browser has never seen, and that of one for preparations. */
function budgetTest(name, visit, budget = 600_000) {
  const body = async (page, usedSite, t) => {
    const site = await serveFolder(SITE);
    t.after(site.close);
    await page.addInitScript(watchForTable);
    await visit(page, site.url, usedSite);
    const shown = await (await page.waitForFunction(() => window.tableShown)).jsonValue();
    const names = site.requests.filter(({ time }) => time <= shown).map(({ name }) => name);
    t.diagnostic(`${total(names)} bytes, with ${names.filter((name) => name.endsWith(".wasm")).join(" ")}`);
    assert.ok(total(names) <= budget, `${total(names)} bytes in ${names}`);
  };
  // Only a release build is split and small.
  if (!SITE.endsWith("quick")) workbenchTest(`${name} comes within ${budget / 1000} KB`, body, { open: false });
}

/** Opens a page of `html` beside the site's own files. */
async function host(page, site, html) {
  const body = `<!doctype html><link rel="icon" href="data:,"><script type="module" src="pleach.js"></script>${html}`;
  await page.route(`${site}host.html`, (route) => route.fulfill({ contentType: "text/html; charset=utf-8", body }));
  await page.goto(`${site}host.html`);
}

test("the loader comes within its budget", () => assert.ok(total(["pleach.js", "engine.js"]) <= 5000));

for (const [label, file] of Object.entries(EXAMPLES)) {
  async function definition(page, site) {
    await host(page, site, "");
    return page.evaluate(async (text) => (await import("./pleach.js")).detect(text), await example(file));
  }
  for (const mode of ["read-only", "editable"]) {
    const element = (content) => `<pleach-reader src="examples/${file}" ${mode}>${content}</pleach-reader>`;
    budgetTest(`${file}, ${mode} and detected,`, (page, site) => host(page, site, element("")));
    budgetTest(`${file}, ${mode} with a definition,`, async (page, site, usedSite) => {
      await host(page, site, element(`<script type="application/toml">${await definition(page, usedSite)}</script>`));
    });
  }
  budgetTest(`${file} from the workbench's examples`, async (page, site) => {
    await page.goto(site);
    await choose(page, "Examples", label);
  });
  budgetTest(`${file} pasted into the workbench`, async (page, site) => {
    await page.goto(site);
    await paste(page, await example(file));
  });
  budgetTest(`${file} opened in the workbench with a definition`, async (page, site, usedSite) => {
    const buffer = Buffer.from(await definition(page, usedSite));
    await page.goto(site);
    await pick(page, { name: "given.toml", buffer }, { name: file, buffer: Buffer.from(await example(file)) });
  });
  budgetTest(`${file} from a reader's link to the workbench`, async (page, site, usedSite) => {
    await host(page, usedSite, `<pleach-reader src="examples/${file}"></pleach-reader>`);
    const link = page.getByRole("link", { name: "Open in the workbench" }).and(page.locator("[href*='#']"));
    await page.goto(site + new URL(await link.getAttribute("href")).hash);
  });
}

budgetTest("a definition whose list is always empty, which takes a diagnosis,", (page, site) => {
  const definition = `${NUMBERS_ONLY}
    [[transactions]]
    name = "Credits"
    parent = "Bills"
    path = "Credits[]"
    fields = [{ name = "Amount", type = "decimal", path = "Amount" }]`;
  const document = '{"Invoices": [{"Number": "INV-1", "Credits": []}]}';
  return host(page, site, `<pleach-reader editable><script type="application/toml">${definition}</script>${document}</pleach-reader>`);
});

const JSON_DOCUMENT = '[{"due": "29/03/2026", "qty": 2, "price": 1.50, "tags": [{"name": "a", "value": "x"}]}]';
const XML_DOCUMENT = '<script type="application/xml"><r><tag name="a">x</tag></r></script>';
for (const [feature, format, field, budget] of [
  ["a date format", "json", 'type = "date", path = "due", format = "%d/%m/%Y"', 600_000],
  ["a JPath filter", "json", `type = "text", path = "tags[name='a']/value"`, 630_000],
  ["an XPath predicate", "xml", `type = "text", path = "tag[@name='a']"`, 630_000],
  ["a calculated field", "json", `type = "text", expression = 'UCase("a") & Round(%_id * 1.2, 2)'`, 710_000],
]) {
  const definition = `version = 1
    format = "${format}"
    entry_point = "${format === "xml" ? "/r" : "/"}"
    [[transactions]]
    name = "Rows"
    fields = [{ name = "Value", ${field} }]`;
  const content = `<script type="application/toml">${definition}</script>${format === "xml" ? XML_DOCUMENT : JSON_DOCUMENT}`;
  budgetTest(`a definition with ${feature}`, (page, site) => host(page, site, `<pleach-reader>${content}</pleach-reader>`), budget);
}
