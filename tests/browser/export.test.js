// The Export menu gives the files that the command line does, which other tests read back.

import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { after } from "node:test";
import { assertAccessible } from "./support/axe.js";
import { INVOICES } from "./support/documents.js";
import { button, pick } from "./support/screen.js";
import { BINARY, download, workbenchTest } from "./support/workbench.js";

const folder = mkdtempSync(join(tmpdir(), "pleach-"));
after(() => rmSync(folder, { recursive: true }));
const source = join(folder, "invoices.json");
writeFileSync(source, INVOICES);

const CHOICES = [
  ["Excel workbook", "Invoices.xlsx", "--format", "xlsx"],
  ["CSV", "Invoices-csv.zip", "--format", "csv"],
  ["JSON", "Invoices.json", "--format", "json"],
  ["JSON Lines", "Invoices-jsonl.zip", "--format", "jsonl"],
  ["Parquet", "Invoices-parquet.zip", "--format", "parquet"],
  ["SQL for PostgreSQL", "Invoices.sql", "--format", "sql"],
  ["SQL for SQLite", "Invoices.sql", "--format", "sql", "--dialect", "sqlite"],
  ["JSON Schema", "Invoices.schema.json", "--format", "json-schema"],
  ["DDL for PostgreSQL", "Invoices.schema.sql", "--format", "ddl"],
  ["Mermaid diagram", "Invoices.mmd", "--format", "mermaid"],
];

/** A file's bytes, or those of each file in a folder or an archive. A workbook's time of writing is left out. */
function contents(path, kind) {
  if (kind === "file") return readFileSync(path);
  const unpacked = kind === "archive" ? mkdtempSync(join(folder, "zip-")) : path;
  if (kind === "archive") execFileSync("python3", ["-m", "zipfile", "--extract", path, unpacked]);
  const names = readdirSync(unpacked, { recursive: true }).filter((name) => /\.\w+$/.test(name) && !name.endsWith("core.xml"));
  return names.sort().map((name) => [name, readFileSync(join(unpacked, name))]);
}

const save = (page, label) => download(page, () => button(page, label).click());

workbenchTest("every format is the command line's", async (page) => {
  await pick(page, source);
  for (const [index, [label, name, ...options]] of CHOICES.entries()) {
    await button(page, "Export").click();
    const [saved, out] = [await save(page, label), join(folder, `out${index}`)];
    execFileSync(BINARY, ["read", source, "--out", out, ...options], { stdio: "pipe" });
    const kinds = { zip: ["archive", "folder"], xlsx: ["archive", "archive"] }[name.split(".").pop()] ?? ["file", "file"];
    assert.equal(saved.name, name);
    assert.deepEqual(contents(saved.path, kinds[0]), contents(out, kinds[1]), label);
    await page.keyboard.press("Escape");
  }
});

workbenchTest("the options apply, and the exporter is fetched only when it is needed", async (page) => {
  const fetched = [];
  page.context().on("request", (request) => fetched.push(request.url()));
  await pick(page, source);
  await page.getByRole("combobox", { name: "Table" }).selectOption("Lines");
  await button(page, "Export").click();
  await page.getByLabel("One flat table").check();
  await assertAccessible(page, "the Export menu");
  assert.ok(!fetched.some((url) => url.includes("exporter")));
  assert.match((await save(page, "CSV")).text, /^_id,Invoices__id,Invoices_Number,.*\n1,1,INV-1,.*,'=1\+1,40\.00\n/);
  await page.getByText("before 2 cells").waitFor();

  await button(page, "Export").click();
  await page.getByLabel("Exact text").check();
  assert.match((await save(page, "CSV")).text, /,=1\+1,40\.00\n/);

  await button(page, "Export").click();
  await page.getByLabel("Time zone").fill("London");
  await button(page, "JSON").click();
  await page.getByText("Did you mean Europe/London?").waitFor();
});
