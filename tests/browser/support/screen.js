// The workbench's parts, found as a user finds them: by role and label.

import { eventually } from "./workbench.js";

export const button = (page, name) => page.getByRole("button", { name, exact: true });
export const control = (page, label) => page.getByLabel(label, { exact: true }).and(page.locator("input, select, textarea"));
export const tab = (page, name) => page.getByRole("tab", { name }).click();
export const preview = (page) => page.getByRole("treegrid", { name: "Preview" });
export const hierarchy = (page) => page.getByRole("tree", { name: "Hierarchy" });
export const message = (page) => page.getByRole("alert", { name: "Message" });
export const status = (page) => page.getByRole("status", { name: "Status" }).textContent();

export const paste = (page, text) => control(page, "Document").fill(text);
export const select = (page, name) => hierarchy(page).getByRole("treeitem", { name, exact: true }).click();
export const settled = (page) => eventually(async () => /rows? in/.test(await status(page)), true);

export async function choose(page, menu, item) {
  await button(page, menu).click();
  await button(page, item).last().click();
}

/** Types into a box and leaves it. */
export async function enter(page, label, text) {
  await control(page, label).fill(text);
  await control(page, label).blur();
}

/** Picks files, each a path or `{ name, buffer }`. */
export async function pick(page, ...files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, "Open files").click()]);
  await chooser.setFiles(files.map((file) => (typeof file === "string" ? file : { mimeType: "text/plain", ...file })));
}

/** The transactions, each with a dash for every level below the root. */
export const transactions = (page) =>
  hierarchy(page)
    .getByRole("treeitem")
    .evaluateAll((items) => items.map((item) => "-".repeat(item.ariaLevel - 1) + item.ariaLabel));

export const fieldNames = (page) =>
  page.getByRole("table", { name: "Fields" }).getByLabel(/^Name of /).evaluateAll((boxes) => boxes.map((box) => box.value));

/** The cells under every heading of that name, from top to bottom, child tables included. */
export const column = (page, name) =>
  preview(page)
    .getByRole("row")
    .evaluateAll((rows, name) => {
      const [indexByLevel, cells] = [{}, []];
      for (const row of rows) {
        const headings = [...row.querySelectorAll("[role=columnheader]")];
        if (headings.length) indexByLevel[row.ariaLevel] = headings.find((heading) => heading.textContent === name)?.ariaColIndex;
        else cells.push(...row.querySelectorAll(`[aria-colindex="${indexByLevel[row.ariaLevel]}"]`));
      }
      return cells.map((cell) => (cell.classList.contains("null") ? null : cell.textContent));
    }, name);

export const shows = (page, name, cells) => eventually(() => column(page, name), cells);
