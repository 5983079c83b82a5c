// The built `pleach`, under a cap on memory and time.

import assert from "node:assert/strict";
import { execFile } from "node:child_process";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { BINARY } from "../services/support.js";
import { HEAVY, MEGABYTES, secondsFor } from "./support.js";

/** Gives the `error` if the command refuses, and fails if it crashes or is stopped. `./dev limits` also gets its costs. */
export async function capped(folder, words, { megabytes = MEGABYTES, heavy } = {}) {
  const costs = join(folder, "costs");
  const measured = HEAVY ? ["/usr/bin/time", "--quiet", "--format=%U %S %M", `--output=${costs}`] : [];
  const script = `ulimit -d ${megabytes * 1024} && ulimit -t ${secondsFor({ heavy })} && exec "$@"`;
  const options = { cwd: folder, timeout: 2_000 * secondsFor({ heavy }), maxBuffer: Infinity };
  const [failure, output, said] = await new Promise((ended) => {
    execFile("sh", ["-c", script, "sh", ...measured, BINARY, ...words], options, (...outcome) => ended(outcome));
  });
  assert.ok(!failure || failure.code === 1, `pleach ${words[0]} ended with ${failure?.code ?? failure?.signal}: ${said.slice(0, 500)}`);
  const [user, system, kilobytes] = HEAVY ? (await readFile(costs, "utf8")).split(" ").map(Number) : [];
  return { error: failure ? said : undefined, output, said, seconds: user + system, megabytes: kilobytes / 1024 };
}
