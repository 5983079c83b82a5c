// All that a browser asks for before it shows a first table, in every way to come to one.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { brotliCompressSync } from "node:zlib";
import { button, choose, column, paste, pick, tab } from "./support/screen.js";
import { eventually, example, host, serveFolder, SITE, workbenchTest } from "./support/workbench.js";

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
function budgetTest(name, visit) {
  const body = async (page, usedSite, t) => {
    const site = await serveFolder(SITE);
    t.after(site.close);
    await page.addInitScript(watchForTable);
    await visit(page, site.url, usedSite);
    const shown = await (await page.waitForFunction(() => window.tableShown)).jsonValue();
    const names = site.requests.filter(({ time }) => time <= shown).map(({ name }) => name);
    t.diagnostic(`${total(names)} bytes, with ${names.flatMap((name) => name.match(/_(?!bg)(\w+)\.wasm/)?.[1] ?? []).join(" ")}`);
    assert.ok(total(names) <= 600_000, `${total(names)} bytes in ${names}`);
  };
  // Only a release build is split and small.
  if (!SITE.endsWith("quick")) workbenchTest(`${name} comes within 600 KB`, body, { open: false });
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

const ORDERS = Array.from({ length: 30 }, (_, index) => index + 1);
const DOCUMENTS = {
  json: JSON.stringify(ORDERS.map((no) => ({ no, due: "29/03/2026", lines: [{ sku: "a", price: 1.5 }, { sku: "b", price: 4 }] }))),
  xml: `<orders>${ORDERS.map(
    (no) => `<order><no>${no}</no><due>29/03/2026</due><lines sku="a"><price>1.5</price></lines><lines sku="b"><price>4</price></lines></order>`,
  ).join("")}</orders>`,
};

const field = (name, type, source) => `[[transactions.fields]]\nname = "${name}"\ntype = "${type}"\n${source}\n`;
const child = (name, keys) => `[[transactions]]\nname = "${name}"\nparent = "Orders"\n${keys}\n`;

/** What each feature adds to a definition, in an order in which they can follow each other, and a first cell that shows it. */
const features = (format) => ({
  "a row filter": ["filter = '%No > 1'\n", "No", "2"],
  "a date format": [field("Due", "date", 'path = "due"\nformat = "%d/%m/%Y"'), "Due", "2026-03-29"],
  "a filter in a path": [field("Dear", "text", format === "xml" ? 'path = "lines[price > 2]/@sku"' : 'path = "lines[price > 2]/sku"'), "Dear", "b"],
  "a path that finds nothing": [field("Note", "text", 'path = "note"'), "Note", null],
  "a calculated field": [field("Code", "text", `expression = 'UCase("a") & Round(10 / 3, 2)'`), "Code", "A3.33"],
  "date functions": [field("Month", "text", `expression = 'Format(DateAdd("m", 1, "2026-03-29"), "yyyy/mm")'`), "Month", "2026/04"],
  "a sum over children": [
    field("Total", "decimal", `expression = 'Sum(%Price, "Lines")'`) + child("Lines", 'path = "lines"') + field("Price", "decimal", 'path = "price"'),
    "Total",
    "5.5",
  ],
});
const REQUESTS = {
  "a lookup": `${field("Name", "text", `expression = 'WebserviceLookup("NAME", %No, False)'`)}[lookups.NAME]
    url = "http://127.0.0.1/names/%[1]"
    return_path = "/name"`,
  "a stepped read": child("Notes", 'url = "http://127.0.0.1/notes/%[No]"\npath = "/"') + field("Text", "text", 'path = "text"'),
};

function definitionWith(format, additions, source = "") {
  const [keys, tables] = [true, false].map((isKey) => additions.filter((text) => text.startsWith("[") !== isKey).join(""));
  const top = `version = 1\nformat = "${format}"\nentry_point = "${format === "xml" ? "/orders/order" : "/"}"\n${source}\n`;
  return `${top}[[transactions]]\nname = "Orders"\n${keys}${field("No", "integer", 'path = "no"')}${tables}`;
}

const reader = (definition, document = "", attributes = "") =>
  `<pleach-reader ${attributes}><script type="application/toml">${definition}</script>${document && `<script type="text/plain">${document}</script>`}</pleach-reader>`;
const startsWith = (page, heading, cell) => eventually(async () => (await column(page, heading))[0], cell);

for (const [format, document] of Object.entries(DOCUMENTS)) {
  const all = Object.values(features(format));
  for (const [feature, [addition, heading, cell]] of Object.entries(features(format))) {
    budgetTest(`${format} with ${feature}`, async (page, site) => {
      await host(page, site, reader(definitionWith(format, [addition]), document));
      await startsWith(page, heading, cell);
    });
  }
  budgetTest(`${format} with all of those, and editable,`, async (page, site) => {
    await host(page, site, reader(definitionWith(format, all.map(([addition]) => addition)), document, "editable"));
    for (const [, heading, cell] of all) await startsWith(page, heading, cell);
    await tab(page, "Problems");
    await page.getByRole("list", { name: "Problems" }).getByText("matches nothing").waitFor();
  });
  for (const [feature, addition] of Object.entries(REQUESTS)) {
    budgetTest(`${format} with ${feature}`, async (page, site) => {
      await host(page, site, reader(definitionWith(format, [addition]), document));
      await button(page, "Send the requests").waitFor();
    });
  }
  for (const feature of format === "json" ? ["a date format", "a calculated field"] : ["a date format"]) {
    budgetTest(`${format} from a web service, with ${feature},`, async (page, site) => {
      const [addition, heading, cell] = features(format)[feature];
      await page.context().route(`${site}orders`, (route) => route.fulfill({ contentType: `application/${format}`, body: document }));
      await host(page, site, reader(definitionWith(format, [addition], `source = { url = "${site}orders" }`)));
      await button(page, "Send the request").click();
      await startsWith(page, heading, cell);
    });
  }
}
