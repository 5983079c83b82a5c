// The npm tarball, installed in a new Vite project that has no settings.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after, test } from "node:test";
import { build, createServer } from "vite";
import { INVOICES } from "./support/documents.js";
import { ROOT, serveFolder, SITE, workbenchTest } from "./support/workbench.js";

const root = mkdtempSync(join(tmpdir(), "pleach-"));
after(() => rmSync(root, { recursive: true }));
const run = (...[command, ...words]) => execFileSync(command, words, { cwd: root, encoding: "utf8" }).trim();

const FILES = {
  "package.json": '{"type": "module"}',
  "index.html": `<!doctype html><output></output><pleach-reader><pre>[{"Colour": "teal"}]</pre></pleach-reader>
    <script type="module" src="main.ts"></script>`,
  "main.ts": `import { detect, read, type Row } from "pleach";
    const text = ${JSON.stringify(INVOICES)};
    const dataset = await read(text, { definition: await detect(text) });
    const [row]: Row[] = await dataset.transactions[1].rows(0, 1);
    const { file } = await dataset.export("xlsx");
    document.querySelector("output")!.textContent = row.Amount + " " + file.name;
    document.addEventListener("pleach-read", (event) => event.detail.transactions[0].rowCount);
    // @ts-expect-error There is no such format.
    export const wrong = () => dataset.export("docx");`,
};
Object.entries(FILES).forEach(([name, text]) => writeFileSync(join(root, name), text));
run("npm", "install", "--offline", "--no-audit", run(join(ROOT, "web/npm/pack"), SITE, root));

async function assertWorks(page, url) {
  await page.goto(url);
  await page.getByText("40.00 Invoices.xlsx").waitFor();
  await page.getByRole("gridcell", { name: "teal" }).waitFor();
}

workbenchTest(
  "vite build",
  async (page, _, t) => {
    await build({ root, base: "./", logLevel: "error" });
    const server = await serveFolder(join(root, "dist"));
    t.after(server.close);
    await assertWorks(page, server.url);
  },
  { open: false },
);

workbenchTest(
  "vite dev",
  async (page, _, t) => {
    const server = await (await createServer({ root, logLevel: "error", server: { host: "127.0.0.1", port: 0 } })).listen();
    t.after(() => server.close());
    await assertWorks(page, server.resolvedUrls.local[0]);
  },
  { open: false },
);

test("the types fit a strict project", () => {
  const options = ["--noEmit", "--strict", "--target", "es2022", "--module", "preserve"];
  assert.equal(run(join(ROOT, "node_modules/.bin/tsc"), ...options, "main.ts"), "");
});

test("a server can import it", () => {
  assert.equal(run("node", "--input-type=module", "--eval", 'console.log(typeof (await import("pleach")).read)'), "function");
});
