// Times read() against its peers in Chromium, and prints a line of JSON for each contender and file.
//
//     node benches/browser.mjs SITE FILE...
//
// Each FILE is the invoices JSON or the orders XML of the benchmarks. Every contender starts from the same bytes in
// memory, and Pleach's time includes starting its worker. `ratio` is the peer's time over the contender's.

import assert from "node:assert/strict";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { basename, extname } from "node:path";
import { launch, median, serve } from "./browser-host.mjs";

const RUNS = Number(process.env.PLEACH_RUNS ?? 5);
const [site, ...files] = process.argv.slice(2);
if (!files.length) {
  console.error("usage: node benches/browser.mjs SITE FILE...");
  process.exit(2);
}

const origin = await serve(site, files);

const sum = (/** @type {number[]} */ numbers) => numbers.reduce((total, number) => total + number, 0);
const rounded = (/** @type {string} */ _, /** @type {unknown} */ value) =>
  typeof value === "number" ? Math.round(value * 1000) / 1000 : value;

/**
 * Runs in the page. Gives a function that reads the document once.
 * @param {{ tool: string, index: number, definition?: string }} contender
 */
async function prepare({ tool, index, definition }) {
  const [{ read }, { peers }] = await Promise.all(["/site/pleach.js", "/benches/browser-peers.js"].map((url) => import(url)));
  const bytes = new Uint8Array(await (await fetch(`/files/${index}`)).arrayBuffer());
  return async () => {
    const start = performance.now();
    const result = tool in peers ? peers[tool](bytes) : await read(bytes, { definition });
    const seconds = (performance.now() - start) / 1000;
    const counts = result.transactions?.map((/** @type {any} */ { rowCount }) => rowCount) ?? Object.values(result);
    await result.close?.();
    return { seconds, rows: /** @type {number[]} */ (counts).sort((a, b) => a - b), definition: result.definition };
  };
}

/** The processor time of all the browser's processes so far, and on Linux their peak memory since the last call. */
async function usage(/** @type {import("playwright-core").Browser} */ browser) {
  const { processInfo } = await (await browser.newBrowserCDPSession()).send("SystemInfo.getProcessInfo");
  const statuses = processInfo.map(({ id }) => `/proc/${id}/status`).filter(existsSync);
  const peaks = statuses.map((status) => Number(readFileSync(status, "utf8").match(/VmHWM:\s*(\d+)/)?.[1] ?? 0));
  statuses.forEach((status) => writeFileSync(status.replace("status", "clear_refs"), "5"));
  return { cpuSeconds: sum(processInfo.map(({ cpuTime }) => cpuTime)), megabytes: sum(peaks) / 1024 };
}

/**
 * Each contender has a browser to itself, so that it inherits no garbage and its memory is its own.
 * @param {Parameters<typeof prepare>[0]} contender
 */
async function measure(contender) {
  const browser = await launch();
  try {
    const page = await browser.newPage();
    await page.goto(origin);
    const readOnce = await page.evaluateHandle(prepare, contender);
    const runs = [];
    while (runs.length <= RUNS) {
      await page.requestGC();
      await usage(browser);
      const [before, run, after] = [await usage(browser), await readOnce.evaluate((read) => read()), await usage(browser)];
      runs.push({ ...run, cpuSeconds: after.cpuSeconds - before.cpuSeconds, megabytes: after.megabytes - before.megabytes });
    }
    const [first, ...warm] = runs;
    const [seconds, cpuSeconds] = [median(warm.map((run) => run.seconds)), median(warm.map((run) => run.cpuSeconds))];
    return { ...first, firstSeconds: first.seconds, seconds, cpuSeconds };
  } finally {
    await browser.close();
  }
}

for (const [index, file] of files.entries()) {
  const peerName = extname(file) === ".xml" ? "txml + flatten" : "JSON.parse + flatten";
  const peer = await measure({ tool: peerName, index });
  const detecting = await measure({ tool: "pleach", index });
  const defined = await measure({ tool: "pleach", index, definition: detecting.definition });
  const results = { [peerName]: peer, "pleach, detecting": detecting, "pleach, with a definition": defined };
  for (const [tool, { seconds, firstSeconds, cpuSeconds, megabytes, rows }] of Object.entries(results)) {
    assert.deepEqual(rows, peer.rows, `${tool} read other rows than ${peerName}`);
    const times = { seconds, first_seconds: firstSeconds, cpu_seconds: cpuSeconds, ratio: peer.seconds / seconds };
    console.log(JSON.stringify({ file: basename(file), bytes: statSync(file).size, tool, ...times, megabytes, rows }, rounded));
  }
}
