// Prints what a browser fetches from a built site: `node sizes.js FOLDER`.

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { brotliCompressSync } from "node:zlib";

/** @param {number} bytes */
const kilobytes = (bytes) => `${Math.ceil(bytes / 1000)} KB`.padStart(9);

const site = process.argv[2];
for (const name of readdirSync(site).filter((name) => /\.(wasm|js|css)$/.test(name))) {
  const content = readFileSync(join(site, name));
  console.error(`${name.padEnd(28)}${kilobytes(content.length)},${kilobytes(brotliCompressSync(content).length)} with brotli`);
}
