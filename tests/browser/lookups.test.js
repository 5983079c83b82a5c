// Lookups, parameters, expressions and stepped reads in the page.

import assert from "node:assert/strict";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { mock, workplace } from "../services/support.js";
import { assertAccessible } from "./support/axe.js";
import { button, choose, column, control, enter, fieldNames, paste, select, settled, shows, tab, transactions } from "./support/screen.js";
import { ROOT, eventually, workbenchTest } from "./support/workbench.js";

const editor = (page) => page.getByRole("dialog", { name: "Behaviour" });
const result = (page) => page.getByRole("status", { name: "Lookup result" });

async function calculate(page, name, expression) {
  await tab(page, "Fields");
  await button(page, "Add calculated field").click();
  await enter(page, "Name of Calculated", name);
  await enter(page, `Expression of ${name}`, expression);
}

workbenchTest("the lookup guide can be followed against the demo service", async (page, _, t) => {
  const guide = await readFile(join(ROOT, "docs/lookups.md"), "utf8");
  const named = (name) => (assert.ok(guide.includes(name), `the guide has no ${name}`), name);
  await page.goto(await (await workplace(t)).serve());
  await tab(page, "Service");
  await choose(page, "New behaviour", named("Demo accounting API"));
  const [consent] = await Promise.all([page.waitForEvent("popup"), button(editor(page), "Connect").click()]);
  await consent.getByRole("link", { name: "Allow access" }).click();
  await control(editor(page), "Connected to").selectOption("Demo Orchard");
  await consent.close();
  await button(editor(page), "Save").click();
  await choose(page, "New behaviour", named("Demo mailing-list API"));
  await button(editor(page), "Save").click();
  await tab(page, "Document");
  await paste(page, guide.match(/```json\n([^]*?)```/)[1]);
  await settled(page);

  async function tested(value, outcome) {
    await control(page, named("Value for %[1]")).fill(named(value));
    await button(page, named("Test lookup")).click();
    await result(page).getByText(outcome).waitFor();
  }
  async function add(id, behaviour, url, path) {
    await button(page, named("Add lookup")).click();
    await eventually(() => control(page, "Lookup id").inputValue(), "LOOKUP");
    await enter(page, named("Lookup id"), named(id));
    await control(page, "Lookup").getByText(id).waitFor({ state: "attached" });
    await control(page, named("Lookup behaviour")).selectOption(named(behaviour));
    await enter(page, named("Query URL"), named(url));
    await enter(page, named("Return path"), named(path));
  }
  await tab(page, named("Lookups"));
  await add("CONTACT", "DEMO_ACCOUNTING", '/Contacts?where=Name=="%[1]"', "/Contacts[]/ContactID");
  await tested("Nobody", /The request worked, but the path found nothing/);
  await tested("Basket Shop", /Return value/);
  const contact = await result(page).locator(".message code").textContent();
  await add("AUDIENCE", "DEMO_MAILING", "/lists", "/lists[name='%[1]']/id");
  await tested("Growers' Club", /Return value/);
  const audience = await result(page).locator(".message code").textContent();
  await assertAccessible(page, "the lookup editor");

  await calculate(page, "Contact", named('WebserviceLookup("CONTACT", %Name, False)'));
  await calculate(page, "List", named('WebserviceLookup("AUDIENCE", %Audience, True)'));
  await page.getByText(/need at least 4 requests/).waitFor();
  await shows(page, "Contact", [null, null, null]);
  await button(page, named("Send the requests")).click();
  await eventually(async () => [(await column(page, "Contact"))[0], (await column(page, "List"))[1]], [contact, audience]);

  await enter(page, "Expression of Contact", named('WebserviceLookup("CONTACT", %Name, False, "/Contacts[]/Name")'));
  await shows(page, "Contact", ["Basket Shop", "Hedge & Ditch Ltd", ""]);
  await enter(page, "Expression of Contact", 'WebserviceLookup("CONTACT", %Name, True)');
  await page.getByRole("alert").getByText(/row 3.*found nothing for/).waitFor();
});

workbenchTest("a filter is checked and completed, and follows a parameter", async (page) => {
  await paste(page, '[{"Town": "Leeds"}, {"Town": "York"}]');
  await settled(page);
  await tab(page, "Parameters");
  await button(page, "Add parameter").click();
  await enter(page, "Default", "York");
  await enter(page, "Parameter name", "Wanted");
  await assertAccessible(page, "the parameters");
  await tab(page, "Fields");
  await control(page, "Filter").fill("%Twon");
  await page.getByRole("status").getByText(/did you mean %Town/).waitFor();
  await control(page, "Filter").fill("%Town = %Wa");
  await page.getByRole("option", { name: /%Wanted/ }).click();
  await shows(page, "Town", ["York"]);
  await tab(page, "Parameters");
  await enter(page, "Value for this run", "Leeds");
  await shows(page, "Town", ["Leeds"]);
});

workbenchTest("a stepped read sends nothing until it is asked to", async (page, _, t) => {
  const { url, seen } = await mock(t, ({ path }) => ({ headers: { "access-control-allow-origin": "*" }, json: { lines: [{ item: path }] } }));
  await paste(page, '[{"id": 1, "lines": [{"item": "x"}]}, {"id": 2}]');
  await select(page, "lines");
  await button(page, "Transaction settings").click();
  await enter(page, "Stepped URL", `${url}/%[id]`);
  await button(page, "Close").click();
  await page.getByText(/need 2 requests/).waitFor();
  assert.equal(seen.length, 0);
  await button(page, "Send the requests").click();
  await shows(page, "item", ["/1", "/2"]);
});

workbenchTest("a read-only reader sends its lookups when asked to, and only then says that it has read", async (page, site, t) => {
  const { url } = await mock(t, ({ path }) => ({ headers: { "access-control-allow-origin": "*" }, json: { name: `of ${path}` } }));
  const definition = `version = 1
    format = "json"
    entry_point = "/"
    lookups.NAME = { url = "${url}/%[1]", return_path = "/name" }
    [[transactions]]
    name = "Things"
    fields = [
      { name = "id", type = "text", path = "id" },
      { name = "Name", type = "text", expression = 'WebserviceLookup("NAME", %id, True)' },
    ]`;
  await page.goto(site);
  await page.setContent(`<script type="module" src="${site}pleach.js"></script>
    <script>window.reads = 0; document.addEventListener("pleach-read", () => window.reads++)</script>
    <pleach-reader><script type="application/toml">${definition}</script><pre>[{"id": "a"}]</pre></pleach-reader>`);
  await shows(page, "Name", [null]);
  assert.equal(await page.evaluate(() => window.reads), 0);
  await button(page, "Send the requests").click();
  await shows(page, "Name", ["of /a"]);
  await eventually(() => page.evaluate(() => window.reads), 1);
}, { open: false });

workbenchTest("Refresh Schema proposes a stepped transaction's fields from the first 20 replies", async (page, _, t) => {
  const { url, seen } = await mock(t, ({ path }) => ({
    headers: { "access-control-allow-origin": "*" },
    json: { lines: [{ item: path, kilograms: 2.5, tags: ["new"] }] },
  }));
  const orders = Array.from({ length: 25 }, (_, index) => ({ id: index + 1, lines: [{ item: "x" }] }));
  await paste(page, JSON.stringify(orders));
  await select(page, "lines");
  await button(page, "Transaction settings").click();
  await enter(page, "Stepped URL", `${url}/%[id]`);
  await button(page, "Close").click();
  await page.getByText(/need 25 requests/).waitFor();

  await button(page, "Refresh Schema").click();
  await page.getByRole("dialog", { name: "Schema Changes" }).getByRole("radio", { name: /^Apply: .*kilograms/ }).waitFor();
  assert.equal(seen.length, 20);
  await button(page, "OK").click();
  await eventually(() => fieldNames(page), ["item", "kilograms"]);
  assert.ok((await transactions(page)).includes("--tags"));

  await page.getByText(/need 5 requests/).waitFor();
  await button(page, "Send the requests").click();
  await eventually(async () => (await column(page, "kilograms"))[0], "2.5");
  await eventually(() => seen.length, 25);
});
