// Invoices with their lines, tracking, credit notes and payments, from detection to a corrected preview.

import assert from "node:assert/strict";
import { button, choose, column, control, enter, fieldNames, select, shows, tab, transactions } from "./support/screen.js";
import { eventually, workbenchTest } from "./support/workbench.js";

const NUMBERS = ["INV-0101", "INV-0102", "INV-0103", "INV-0104"];
const value = (page, label) => control(page, label).inputValue();

workbenchTest("a definition is initialised, corrected and previewed", async (page) => {
  await choose(page, "Examples", "Invoices (JSON)");
  await button(page, "Delete transaction").click();
  await page.getByText("No transactions", { exact: true }).waitFor();
  await enter(page, "Entry point", "/Invoices");

  const initialise = page.getByRole("dialog", { name: "Schema Changes" }).getByRole("radio", { name: /^Apply: .*detected/ });
  await button(page, "Refresh Schema").click();
  assert.ok(await initialise.isChecked());
  await page.getByRole("dialog").getByRole("button", { name: "Cancel" }).click();
  assert.deepEqual(await transactions(page), []);
  await button(page, "Refresh Schema").click();
  await button(page, "OK").click();
  await enter(page, "Transaction name", "Invoice");
  await eventually(() => transactions(page), ["Invoice", "-LineItems", "--Tracking", "-CreditNotes", "-Payments"]);

  assert.equal(await value(page, "Path of Contact_ContactID"), "Contact/ContactID");
  const types = ["AmountDue", "HasAttachments", "UpdatedDateUTCString"].map((name) => value(page, `Type of ${name}`));
  assert.deepEqual(await Promise.all(types), ["Decimal", "Boolean", "Date/Time"]);

  await tab(page, "Problems");
  await page.getByRole("listitem").filter({ hasText: "DueDateString" }).filter({ hasText: /epoch|twin|twice/ }).getByRole("button").first().click();
  await eventually(async () => (await fieldNames(page)).filter((name) => /^(Due)?Date/.test(name)), ["Date", "DueDate"]);
  assert.deepEqual([await value(page, "Path of Date"), await value(page, "Path of DueDate")], ["DateString", "DueDateString"]);
  await tab(page, "Preview");

  await button(page, "Add field").click();
  await enter(page, "Name of Field", "Batch");
  await enter(page, "Path of Batch", "Id");
  await control(page, "Batch is relative").uncheck();
  await eventually(async () => new Set(await column(page, "Batch")), new Set(["90c192cf-d3ac-44af-8f21-ddb66cad4a26"]));

  assert.equal(await control(page, "Transaction path").count(), 0);
  await select(page, "LineItems");
  assert.equal(await value(page, "Transaction path"), "LineItems[]");

  await select(page, "Invoice");
  await shows(page, "InvoiceNumber", NUMBERS);
  await button(page, "Expand Invoice 1").click();
  await button(page, "Expand LineItems 1").click();
  await eventually(async () => (await column(page, "Option"))[0], "North");
});

workbenchTest("an entry point written with dots is explained and corrected", async (page) => {
  await choose(page, "Examples", "Invoices (JSON)");
  await enter(page, "Entry point", "$.Invoices");
  await page.getByRole("alert").filter({ hasText: "/Invoices" }).getByRole("button").first().click();
  await eventually(() => value(page, "Entry point"), "/Invoices");
  await shows(page, "InvoiceNumber", NUMBERS);
});
