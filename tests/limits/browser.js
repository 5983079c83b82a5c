// Chromium, with a cap on the memory of each WebAssembly module.

import assert from "node:assert/strict";
import { after } from "node:test";
import { SITE, launchBrowser, serveFolder } from "../browser/support/workbench.js";
import { MEGABYTES, secondsFor } from "./support.js";

const PAGES_IN_A_MEGABYTE = 16;
const site = await serveFolder(SITE);
const browsers = new Map();
after(() => Promise.all([...browsers.values()].map(async (browser) => (await browser).close())));

/** A new page at `path` in the site. An uncaught error in it fails the test. */
export async function cappedPage(t, path, { megabytes = MEGABYTES, heavy } = {}) {
  const args = [`--js-flags=--wasm-max-mem-pages=${megabytes * PAGES_IN_A_MEGABYTE}`];
  if (!browsers.has(megabytes)) browsers.set(megabytes, launchBrowser({ args }));
  const page = await (await browsers.get(megabytes)).newPage({ viewport: { width: 1440, height: 900 } });
  const uncaught = [];
  page.on("pageerror", (error) => uncaught.push(error.message)).setDefaultTimeout(1_000 * secondsFor({ heavy }));
  t.after(async () => (await page.close(), assert.deepEqual(uncaught, [])));
  await page.goto(site.url + path);
  return page;
}

/** A page with nothing but `api`, and with `file` as the File at `path`. */
export async function apiPage(t, path, options) {
  const page = await cappedPage(t, "pleach.d.ts", options);
  await page.setContent('<input type="file">');
  await page.setInputFiles("input", path);
  await page.evaluate(async () => Object.assign(window, { api: await import("./pleach.js"), file: document.querySelector("input").files[0] }));
  return page;
}

/** The most that the engine has needed, since a module's memory never shrinks. */
export const engineMegabytes = (page) =>
  page.workers()[0].evaluate(async (glue) => (await (await import(glue)).default()).memory.buffer.byteLength / 2 ** 20, `${site.url}pleach-worker.js`);
