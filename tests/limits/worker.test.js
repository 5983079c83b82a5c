// Each limit in the browser's worker, through the JavaScript API.

import { test } from "node:test";
import { apiPage, engineMegabytes } from "./browser.js";
import { HEAVY, casesFor, judge, prepare, secondsFor } from "./support.js";

async function readInPage({ definition, entryPoint, seconds }) {
  const started = performance.now();
  const brief = (cell) => (cell?.length > 2_000 ? `${cell.length} characters` : String(cell ?? ""));
  const summarise = async ({ rowCount, rows }) => ({ rows: rowCount, last: (await rows(rowCount - 1)).flatMap(Object.values).map(brief) });
  try {
    const { transactions } = await window.api.read(window.file, { definition, entryPoint, signal: AbortSignal.timeout(1_000 * seconds) });
    return { seconds: (performance.now() - started) / 1_000, tables: await Promise.all(transactions.map(summarise)) };
  } catch (error) {
    return { seconds: (performance.now() - started) / 1_000, error: error.message };
  }
}

for (const one of casesFor("browser")) {
  test(one.name, async (t) => {
    const { source, toml } = await prepare(t, one);
    const page = await apiPage(t, source, one);
    const outcome = await page.evaluate(readInPage, { definition: toml, entryPoint: one.entryPoint, seconds: secondsFor(one) });
    if (HEAVY) t.diagnostic(`${outcome.seconds.toFixed(2)} s${outcome.error ? "" : `, ${(await engineMegabytes(page)).toFixed(0)} MB`}`);
    judge(one, outcome);
  });
}
