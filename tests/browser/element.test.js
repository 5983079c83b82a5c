// <pleach-reader> in a real MkDocs build: under a sub-path, with Pleach on another origin and a strict policy.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { INVOICES, NUMBERS_ONLY, ORDERS } from "./support/documents.js";
import { choose, pick } from "./support/screen.js";
import { eventually, serveFolder, SITE, workbenchTest } from "./support/workbench.js";

const HOSTILE_CSS = `
  html { font-size: 62.5%; }
  html.night body, html.night body * { color: #ddd; background: #111; }
  body * { letter-spacing: 3px !important; text-transform: uppercase !important; font: italic 22px/2 serif !important; }
  div, span, button, table, pre, input { border: 2px dotted red !important; text-align: center; }
  .pane, .bar, .button, [role="row"], [role="gridcell"] { display: none !important; }
  :root { --accent: red; --text: red; --surface: black; --pleach-accent: rgb(1, 2, 200); }
  .gap { height: 3000px; }`;

const THREE_READERS = `# Invoices

<div>
<pleach-reader id="fetched" src="orders.xml"></pleach-reader>
<pleach-reader id="defined" src="invoices.json" definition="bills.toml"></pleach-reader>
</div>

<div class="gap"></div>

<div>
<pleach-reader id="inline" editable><script type="application/json">[{"Colour": "teal"}]</script></pleach-reader>
</div>
`;

/** Builds and serves a site, and opens `markdown` as its page /site/guide/. */
async function openDocs(page, t, markdown) {
  const folder = mkdtempSync(join(tmpdir(), "pleach-"));
  t.after(() => rmSync(folder, { recursive: true }));
  const pleach = await serveFolder(SITE, { "access-control-allow-origin": "*" });
  const files = {
    "mkdocs.yml": JSON.stringify({
      site_name: "Accounts API",
      theme: { name: "readthedocs", highlightjs: false },
      plugins: [],
      extra_css: ["hostile.css"],
      extra_javascript: [{ path: `${pleach.url}pleach.js`, type: "module" }],
    }),
    "docs/index.md": "# Home",
    "docs/hostile.css": HOSTILE_CSS,
    "docs/guide/index.md": markdown.replace(/src="http[^"]+pleach\.js"/, `src="${pleach.url}pleach.js"`),
    "docs/guide/invoices.json": INVOICES,
    "docs/guide/orders.xml": Buffer.from(ORDERS, "latin1"),
    "docs/guide/bills.toml": NUMBERS_ONLY,
  };
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  execFileSync("mkdocs", ["build", "--quiet"], { cwd: folder });

  const { origin } = new URL(pleach.url);
  const policy = `default-src 'self'; script-src 'self' ${origin} 'wasm-unsafe-eval'; worker-src blob:; connect-src 'self' ${origin}`;
  const docs = await serveFolder(join(folder, "site"), { "content-security-policy": policy });
  t.after(() => [pleach, docs].forEach((server) => server.close()));

  const requests = [];
  page.context().on("request", (request) => requests.push(request.url()));
  await page.addInitScript(() => {
    window.heard = [];
    for (const type of ["pleach-read", "pleach-select", "pleach-error"]) {
      document.addEventListener(type, ({ target, detail }) => window.heard.push({ type, id: target.id, detail }));
    }
    // The theme has inline scripts and styles of its own.
    window.violations = [];
    document.addEventListener("securitypolicyviolation", ({ sourceFile, violatedDirective }) => {
      if (!sourceFile.startsWith(location.origin)) window.violations.push(`${violatedDirective} in ${sourceFile}`);
    });
  });
  await page.goto(`${docs.url}guide/`);
  const heard = (type) => page.evaluate((type) => window.heard.filter((event) => event.type === type), type);
  return { requests, heard, pleach: pleach.url, docs: docs.url };
}

const cell = (reader, name) => reader.getByRole("gridcell", { name, exact: true });
const style = (locator, name) => locator.evaluate((element, name) => getComputedStyle(element).getPropertyValue(name), name);
const docsTest = (name, body, options) => workbenchTest(name, body, { open: false, ...options });

docsTest("three readers work side by side, untouched by the page's styles", async (page, _, t) => {
  const { requests, heard, pleach, docs } = await openDocs(page, t, THREE_READERS);
  const [fetched, defined, inline] = ["#fetched", "#defined", "#inline"].map((id) => page.locator(id));
  await cell(fetched, "Zürich").waitFor();
  await cell(defined, "<b>R&D</b>").waitFor();
  const looks = ["font-size", "font-style", "letter-spacing", "text-transform"].map((name) => style(cell(fetched, "Zürich"), name));
  assert.match((await Promise.all(looks)).join(), /^1\dpx,normal,normal,none$/);

  assert.equal(page.workers().length, 2, "the third waits until it is in view");
  await inline.scrollIntoViewIfNeeded();
  await cell(inline, "teal").waitFor();
  await inline.getByRole("textbox").fill('[{"Colour": "rose"}, {"Colour": "sage"}]');
  await cell(inline, "sage").waitFor();
  await inline.getByRole("tab", { name: "Fields" }).click();
  await inline.getByRole("tab", { name: "Diagram" }).click();
  await eventually(async () => (await heard("pleach-read")).at(-1).detail.transactions[0].rowCount, 2);

  assert.deepEqual(await page.evaluate(() => window.violations), []);
  assert.deepEqual(requests.filter((url) => ![pleach, docs, "blob:"].some((place) => url.startsWith(place))), []);
  assert.equal(requests.filter((url) => url.endsWith("_bg.wasm")).length, 2, "the readers share their modules");
  assert.equal(await page.evaluate(() => localStorage.length), 0);
});

docsTest("keys pressed in a reader don't reach the site's own shortcuts", async (page, _, t) => {
  await openDocs(page, t, '<div><pleach-reader src="invoices.json"></pleach-reader></div>');
  await page.evaluate(() => document.addEventListener("keydown", () => (document.title = "turned the page")));
  await cell(page, "INV-1").click();
  await page.keyboard.press("ArrowRight");
  assert.notEqual(await page.title(), "turned the page");
});

docsTest("a page whose reader is out of view fetches only the loader", async (page, _, t) => {
  const { requests, pleach } = await openDocs(page, t, '<div class="gap"></div><div><pleach-reader src="orders.xml"></pleach-reader></div>');
  await page.waitForLoadState("networkidle");
  assert.deepEqual(requests.filter((url) => url.startsWith(pleach) || url.endsWith(".xml")), [`${pleach}pleach.js`, `${pleach}engine.js`]);
});

docsTest("it follows the page's theme, variables and attributes, and tells what happens", async (page, _, t) => {
  const { heard } = await openDocs(page, t, '<div><pleach-reader src="invoices.json"></pleach-reader></div>');
  const reader = page.locator("pleach-reader");
  await cell(reader, "INV-1").waitFor();
  const scheme = () => style(reader.getByRole("treegrid"), "color-scheme");
  assert.equal(await scheme(), "light");
  assert.equal(await style(reader.getByRole("treegrid"), "--accent"), "rgb(1, 2, 200)");
  await page.evaluate(() => document.documentElement.classList.add("night"));
  await eventually(scheme, "dark");
  await reader.evaluate((element) => element.setAttribute("theme", "light"));
  await eventually(scheme, "light");

  await reader.getByRole("combobox", { name: "Table" }).selectOption("Lines");
  await eventually(async () => (await heard("pleach-select")).map((event) => event.detail), ["Lines"]);
  const [{ detail }, ...more] = await heard("pleach-read");
  assert.deepEqual([detail.transactions, more], [[{ name: "Invoices", rowCount: 2 }, { name: "Lines", rowCount: 3 }], []]);

  await reader.evaluate((element) => element.setAttribute("src", "gone.json"));
  await reader.getByText("gone.json: the server answered 404").waitFor();
  await eventually(async () => (await heard("pleach-error")).length, 1);
  await reader.evaluate((element) => element.setAttribute("src", "orders.xml"));
  await cell(reader, "Leeds").waitFor();
  await reader.evaluate((element) => element.remove());
  await eventually(() => page.workers().length, 0);
});

docsTest(
  "the workbench's embed code shows the same tables, and links back",
  async (page, site, t) => {
    await page.goto(site);
    await pick(page, { name: "invoices.json", buffer: Buffer.from(INVOICES) });
    await choose(page, "Share", "Copy embed code");
    await page.getByText("Copied the embed code").waitFor();
    const code = await page.evaluate(() => navigator.clipboard.readText());
    assert.ok(code.includes(`src="${site}pleach.js"`) && !/\n\s*\n|\{\{/.test(code), code);

    await openDocs(page, t, `# Pasted\n\n${code}`);
    await cell(page, "<b>R&D</b>").waitFor();
    await page.getByRole("tab", { name: "Document" }).click();
    assert.equal(await page.locator("pre.document").textContent(), INVOICES);

    const link = page.getByRole("link", { name: "Open in the workbench" });
    await eventually(async () => (await link.getAttribute("href")).includes("#"), true);
    const [workbench] = await Promise.all([page.context().waitForEvent("page"), link.click()]);
    await cell(workbench, "9007199254740993").waitFor();
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);
