// Work outlasts reloads, faults in storage and the worker's death, and travels in files and links.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { readFile } from "node:fs/promises";
import { deflateSync } from "node:zlib";
import { INVOICES, NUMBERS_ONLY, SHOP } from "./support/documents.js";
import { button, choose, control, enter, fieldNames, message, paste, pick, shows } from "./support/screen.js";
import { download, eventually, workbenchTest } from "./support/workbench.js";

const VERSION_1 = await readFile(new URL("fixtures/work-version-1.json", import.meta.url), "utf8");
const CLIPBOARD = { permissions: ["clipboard-read", "clipboard-write"] };

const linkTo = (json, options) => `#work=${deflateSync(json, options).toString("base64url")}`;
const stored = (page) => page.evaluate(() => Object.entries(localStorage).filter(([key]) => key.startsWith("pleach.work.")).sort());
const says = (page, text) => message(page).filter({ hasText: text }).waitFor();

async function edited(page) {
  await paste(page, SHOP);
  await enter(page, "Name of no", "Number");
  await shows(page, "Number", ["A", "B", "C"]);
}

async function reloadWith(page, item) {
  await page.evaluate((item) => Object.assign(localStorage, { "pleach.work.1": item, "pleach.current": "pleach.work.1" }), item);
  await page.reload();
}

workbenchTest("work survives a reload, and several definitions are kept by name", async (page) => {
  await edited(page);
  await enter(page, "Definition name", "Shop");
  await page.reload();
  await shows(page, "Number", ["A", "B", "C"]);

  await choose(page, "File", "New");
  await paste(page, '[{"other": 1}]');
  await shows(page, "other", ["1"]);
  await enter(page, "Definition name", "Second");
  await choose(page, "File", "Saved definitions");
  // The list moves once that is saved.
  await button(page, "Delete Second").waitFor();
  await page.getByRole("dialog").getByRole("button", { name: /^Shop/ }).click();
  await shows(page, "Number", ["A", "B", "C"]);

  await choose(page, "File", "Saved definitions");
  await button(page, "Delete Second").click();
  await button(page, "Delete Second for good").click();
  await eventually(async () => (await stored(page)).map(([, text]) => JSON.parse(text).name), ["Shop"]);
});

workbenchTest("a half-typed path survives a reload, and can be put right", async (page) => {
  await edited(page);
  await enter(page, "Path of total", "lines[");
  await eventually(async () => /lines\["/.test((await stored(page)).map(([, text]) => JSON.parse(text).definition)), true);
  await page.reload();
  await enter(page, "Path of total", "lines[1]/qty");
  await shows(page, "total", ["2", null, "1"]);
});

workbenchTest("two tabs never write over each other's work", async (page, url) => {
  await edited(page);
  await eventually(async () => /Number/.test(await stored(page)), true);
  const other = await page.context().newPage();
  await other.goto(url);
  await enter(other, "Name of total", "Theirs");
  await eventually(async () => /Theirs/.test(await stored(page)), true);
  await enter(page, "Name of total", "Mine");
  await eventually(async () => (await stored(page)).map(([, text]) => text.match(/Theirs|Mine/)?.[0]), ["Theirs", "Mine"]);
});

workbenchTest("a definition is saved as a file and opened again, and copied as a command", async (page) => {
  await edited(page);
  await enter(page, "Definition name", "Shop's orders");
  const file = await download(page, () => choose(page, "File", "Save as a file"));
  await choose(page, "Share", "Copy as command");
  const command = `pleach read FILE --definition ${file.name} --format csv --out tables`;
  await eventually(() => page.evaluate(() => navigator.clipboard.readText()), command);

  await choose(page, "File", "New");
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), choose(page, "File", "Open a definition file")]);
  await chooser.setFiles({ name: file.name, mimeType: "text/plain", buffer: Buffer.from(`\uFEFF${file.text.replaceAll("\n", "\r\n")}`) });
  await eventually(() => fieldNames(page), ["Number", "total", "note"]);
  await paste(page, SHOP);
  await shows(page, "Number", ["A", "B", "C"]);
}, CLIPBOARD);

workbenchTest("a definition opens from UTF-16, and is refused if it is not Unicode", async (page) => {
  const definition = NUMBERS_ONLY.replace("Code", "Número");
  await pick(page, { name: "old.toml", buffer: Buffer.from(definition, "latin1") });
  await says(page, /not valid UTF-8.*save the file as UTF-8/is);
  await pick(page, { name: "wide.TOML", buffer: Buffer.from(`\uFEFF${definition}`, "utf16le") }, { name: "a.json", buffer: Buffer.from(INVOICES) });
  await shows(page, "Número", ["INV-1", "<b>R&D</b>"]);
});

workbenchTest("an embedded reader refuses a definition that is not UTF-8", async (page, url) => {
  await page.route("**/old.toml", (route) => route.fulfill({ body: Buffer.from(NUMBERS_ONLY.replace("Code", "Número"), "latin1") }));
  const body = '<script type="module" src="pleach.js"></script><pleach-reader definition="old.toml">{}</pleach-reader>';
  await page.route("**/host.html", (route) => route.fulfill({ body, contentType: "text/html" }));
  await page.goto(`${url}host.html`);
  await page.getByText("save the file as UTF-8").waitFor();
}, { open: false });

workbenchTest("a link carries the definition, and the document only if asked", async (page) => {
  await edited(page);
  await choose(page, "Share", "Share a link");
  const link = async () => {
    await button(page, "Copy link").and(page.locator(":enabled")).waitFor();
    return control(page, "Link").inputValue();
  };
  const bare = await link();
  await page.getByLabel("Include the document").check();
  const full = await link();

  const visitor = await page.context().browser().newPage();
  await visitor.goto(bare);
  await eventually(() => fieldNames(visitor), ["Number", "total", "note"]);
  assert.equal(await control(visitor, "Document").inputValue(), "");
  await visitor.goto(full);
  await shows(visitor, "Number", ["A", "B", "C"]);
  await visitor.close();
});

workbenchTest("work at version 1 opens from storage and from a link", async (page, url) => {
  await reloadWith(page, VERSION_1);
  await shows(page, "Amount", ["1.50"]);
  await choose(page, "File", "New");
  await page.goto(url + linkTo(VERSION_1.replace("1.50", "2.50")));
  await shows(page, "Amount", ["2.50"]);
});

for (const [fault, item, complaint] of [
  ["damaged", VERSION_1.slice(0, 60), "saved work is damaged"],
  ["from a newer version", '{"version": 2, "layout": "unknown"}', "newer version"],
  ["holding a newer definition", VERSION_1.replace("version = 1", "version = 2"), "version 2"],
]) {
  workbenchTest(`saved work that is ${fault} is refused and left untouched`, async (page) => {
    await reloadWith(page, item);
    await says(page, complaint);
    await edited(page);
    await eventually(async () => (await stored(page)).length, 2);
    assert.equal((await stored(page))[0][1], item);
  });
}

workbenchTest("full storage is reported, and what it held stays", async (page) => {
  await edited(page);
  await eventually(async () => /Number/.test(await stored(page)), true);
  await page.evaluate(() => {
    for (let size = 1 << 23, filler = ""; size >= 1; size >>= 1) {
      try {
        localStorage.filler = filler + "x".repeat(size);
        filler = localStorage.filler;
      } catch {
        // A smaller piece may fit.
      }
    }
  });
  await enter(page, "Name of total", "T".repeat(2 * SHOP.length));
  await says(page, "storage is full");
  await page.reload();
  await shows(page, "Number", ["A", "B", "C"]);
});

workbenchTest("a link opens at each of its limits, and not past it", async (page, url) => {
  // Deflate adds 11 bytes to what it stores as it is, and 48,000 bytes are 64,000 characters.
  for (const [bytes, level] of [[48_000 - 11, 0], [4_000_000, 9]]) {
    const link = (bytes) => linkTo(VERSION_1.replace("1.50", `${level}.25`).padEnd(bytes), { level, chunkSize: 1 << 20 });
    await page.goto(url + link(bytes));
    await shows(page, "Amount", [`${level}.25`]);
    await page.goto(url + link(bytes + 1));
    await says(page, "too large for a link");
  }
});

workbenchTest("links that are cut short or too large are refused", async (page, url) => {
  for (const [fragment, complaint] of [
    [linkTo(VERSION_1).slice(0, -20), "link is damaged"],
    [linkTo(" ".repeat(30_000_000)), "too large for a link"],
    [linkTo('{"version": 2}'), "newer version"],
  ]) {
    await page.goto(url + fragment);
    await says(page, complaint);
  }
  await paste(page, JSON.stringify([{ noise: randomBytes(60_000).toString("hex") }]));
  await choose(page, "Share", "Share a link");
  await page.getByLabel("Include the document").check();
  await page.getByRole("dialog").getByText("Leave the document out").waitFor();
});

workbenchTest("a worker that dies is replaced, once by itself and then on request", async (page) => {
  await edited(page);
  const kill = () => page.workers().at(-1).evaluate(() => reportError(new WebAssembly.RuntimeError("unreachable"))).catch(() => {});
  const replaced = page.waitForEvent("worker");
  await kill();
  await says(page, "started again");
  await replaced;
  await shows(page, "Number", ["A", "B", "C"]);

  await kill();
  await button(page, "Start the engine again").click();
  await enter(page, "Name of total", "Total");
  await shows(page, "Total", ["12.50", "3.00", "100.25"]);
});
