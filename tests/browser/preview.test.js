// The preview grid and the diagram.

import assert from "node:assert/strict";
import { numbered, SHOP } from "./support/documents.js";
import { button, column, control, paste, pick, preview, settled, shows, tab } from "./support/screen.js";
import { download, eventually, workbenchTest } from "./support/workbench.js";

const heading = (page, name) => preview(page).getByRole("columnheader", { name });
const clipboard = (page) => page.evaluate(() => navigator.clipboard.readText());

workbenchTest("rows are sorted and searched, and null is not empty", async (page) => {
  await paste(page, SHOP);
  await shows(page, "note", ["", null, "=1+1"]);
  await control(page, "Search rows").fill("WASH");
  await shows(page, "no", ["C"]);
  await control(page, "Search rows").fill("");
  await control(page, "Table").selectOption("lines");
  for (const order of [["1", "2", "10"], ["10", "2", "1"], ["2", "10", "1"]]) {
    await heading(page, "qty").click();
    await shows(page, "qty", order);
  }
});

workbenchTest(
  "the keyboard alone moves, opens, resizes and copies",
  async (page) => {
    await paste(page, SHOP);
    await shows(page, "no", ["A", "B", "C"]);
    const press = async (...keys) => {
      for (const key of keys) await page.keyboard.press(key);
    };
    await preview(page).focus();
    await press("ArrowDown", "ArrowRight", "Enter");
    await shows(page, "sku", ["bolt", "nut"]);
    await press("Control+c");
    await eventually(() => clipboard(page), "A");

    const width = async () => (await heading(page, /^no$/).boundingBox()).width;
    const before = await width();
    await press("Alt+ArrowRight");
    await eventually(width, before + 24);

    await press("Control+End", "Shift+End", "Control+c");
    await eventually(() => clipboard(page), "C\t100.25\t'=1+1");
    await press("Control+a", "Control+c");
    await eventually(() => clipboard(page), "_id\tno\ttotal\tnote\n1\tA\t12.50\t\n2\tB\t3.00\t\n3\tC\t100.25\t'=1+1");
  },
  { permissions: ["clipboard-read", "clipboard-write"] },
);

workbenchTest("a column is resized by its edge", async (page) => {
  await paste(page, SHOP);
  const box = await heading(page, "total").boundingBox();
  await page.mouse.move(box.x + box.width - 3, box.y + 10);
  await page.mouse.down();
  await page.mouse.move(box.x + 200, box.y + 10, { steps: 3 });
  await page.mouse.up();
  await eventually(async () => Math.round((await heading(page, "total").boundingBox()).width), 200);
  assert.equal(await heading(page, "total").getAttribute("aria-sort"), null);
});

workbenchTest("more rows than a browser can lay out scroll to the last, with few in the page", async (page) => {
  await pick(page, { name: "many.json", buffer: Buffer.from(`[${"7,".repeat(399_999)}8]`) });
  await settled(page);
  await preview(page).evaluate((grid) => grid.scrollTo(0, grid.scrollHeight));
  await eventually(async () => (await column(page, "_id")).at(-1), "400000");
  const [last, grid] = [await preview(page).getByRole("row").last().boundingBox(), await preview(page).boundingBox()];
  assert.ok(Math.abs(last.y + last.height - grid.y - grid.height) < 20);
  assert.ok((await preview(page).getByRole("row").count()) < 60);
});

workbenchTest("two thousand fields scroll to the last, with few in the page", async (page) => {
  await paste(page, JSON.stringify([1, 2].map((row) => Object.fromEntries(Array.from({ length: 2000 }, (_, n) => [`field${n}`, n % 2 ? `${row}:${n}` : row])))));
  await settled(page);
  await preview(page).focus();
  await page.keyboard.press("End");
  await shows(page, "field1999", ["1:1999", "2:1999"]);
  await control(page, "Find a field").fill("field1998");
  await control(page, "Name of field1998").waitFor();
  assert.ok((await preview(page).getByRole("columnheader").count()) < 60);
});

workbenchTest("a long read can be cancelled and taken up again", async (page) => {
  await pick(page, { name: "long.json", buffer: Buffer.from(numbered(200_000)) });
  await settled(page);
  // Pressed the moment that it appears, since a fast machine leaves little time.
  await page.getByRole("status", { name: "Status" }).evaluate((status) => {
    const cancel = [...document.querySelectorAll("footer button")].find((button) => button.textContent === "Cancel");
    new MutationObserver((_, observer) => (observer.disconnect(), cancel.click())).observe(status, { subtree: true, characterData: true });
  });
  await control(page, "Type of n").selectOption("Decimal");
  await page.getByText("Cancelled: the tables are incomplete").waitFor();
  assert.ok(await button(page, "Export").isDisabled());
  await button(page, "Read again").click();
  await page.getByText("200,000 rows in 1 table").waitFor();
});

workbenchTest("the diagram is saved as an SVG file that stands alone", async (page) => {
  await paste(page, SHOP.replaceAll("sku", "s<k>u"));
  await settled(page);
  await tab(page, "Diagram");
  const { text } = await download(page, () => button(page, "Save as SVG").click());
  const words = await page.evaluate((text) => {
    const drawing = new DOMParser().parseFromString(text, "image/svg+xml").documentElement;
    return drawing instanceof SVGSVGElement && [...drawing.querySelectorAll("title")].map((title) => title.textContent);
  }, text);
  assert.deepEqual(words, ["data", "_id", "no", "total", "note", "lines", "_id", "_parent_id", "s<k>u", "qty"]);
});
