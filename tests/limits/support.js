// What the command line's and the browser's tests of the limits share.

import assert from "node:assert/strict";
import { mkdtemp, rm, writeFile } from "node:fs/promises";
import { createServer } from "node:http";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { pipeline } from "node:stream/promises";
import { createGzip } from "node:zlib";
import { listen } from "../services/support.js";
import { CASES, padded } from "./cases.js";

/** `./dev limits` sets this, to add the cases that take gigabytes or minutes. */
export const HEAVY = Boolean(process.env.PLEACH_HEAVY);
export const MEGABYTES = 400;
export const secondsFor = ({ heavy }) => (heavy ? 300 : 30);

export const casesFor = (where) => CASES.filter(({ only = where, heavy }) => only === where && (HEAVY || !heavy));

/** A service that is as long, as large or as slow as the address asks. */
function answer(request, response) {
  const { pathname, searchParams: query } = new URL(request.url, "http://localhost");
  const n = Number(query.get("n") ?? 1);
  const open = { "access-control-allow-origin": "*", "access-control-expose-headers": "*" };
  const reply = (status, headers) => response.writeHead(status, { ...open, ...headers });
  const item = `{"items":[{"n":${n}}]}`;
  if (pathname === "/wait") return reply(429, { "retry-after": n }).end();
  if (pathname === "/redirect" && n > 0) return reply(302, { location: `?n=${n - 1}` }).end();
  if (pathname === "/pages" && n < query.get("of")) return reply(200, { link: `<?of=${query.get("of")}&n=${n + 1}>; rel="next"` }).end(item);
  if (pathname !== "/large") return reply(200).end(item);
  const body = padded(n, '{"other":[', `"${"x".repeat(997)}",`, '0],"items":[{"n":7}]}');
  const stages = query.has("gzip") ? [createGzip({ level: 1 }), reply(200, { "content-encoding": "gzip" })] : [reply(200)];
  // The reader hangs up on a reply that is past the limit.
  pipeline(body, ...stages).catch(() => {});
}

export const service = (t) => listen(t, createServer(answer));

/** Writes a case's files in a folder that lasts as long as the test. */
export async function prepare(t, { source, definition }) {
  const folder = await mkdtemp(join(tmpdir(), "pleach-"));
  t.after(() => rm(folder, { recursive: true }));
  const files = { folder, source: join(folder, "source"), toml: definition?.(await service(t)) };
  await writeFile(files.source, source());
  if (definition) await writeFile((files.definition = join(folder, "definition.toml")), files.toml);
  return files;
}

/** Holds an outcome to its case: an `error`, or `tables` that each have a count of `rows` and the cells of the `last`. */
export function judge({ gives, refused }, { error, tables }) {
  if (refused) return assert.match(error ?? "it was read", refused);
  assert.equal(error, undefined);
  const cells = tables.flatMap(({ last }) => last);
  const rows = tables.reduce((sum, { rows }) => sum + rows, 0);
  assert.deepEqual({ tables: tables.length, rows, last: cells.includes(gives.last) ? gives.last : cells.at(-1) }, gives);
}
