// Small documents whose values a careless reader would change.

export const INVOICES = `{"Invoices": [
  {"Number": "INV-1", "Id": 9007199254740993, "Paid": true, "Due": "2026-03-29", "Note": "=1+1",
   "Lines": [{"Amount": 40.00}, {"Amount": 0.10}]},

  {"Number": "<b>R&D</b>", "Id": 2, "Paid": false, "Due": null, "Note": "{{ x }}", "Lines": [{"Amount": 7.5}]}
]}`;

export const ORDERS = `<?xml version="1.0" encoding="windows-1252"?>
<Orders><Order id="007"><City>Zürich</City></Order><Order id="008"><City>Leeds</City></Order></Orders>`;

export const NUMBERS_ONLY = `version = 1
format = "json"
entry_point = "/Invoices"

[[transactions]]
name = "Bills"
fields = [{ name = "Code", type = "text", path = "Number" }]
`;

export const SHOP = JSON.stringify({
  status: "ok",
  data: [
    { no: "A", total: "12.50", note: "", lines: [{ sku: "bolt", qty: 2 }, { sku: "nut", qty: 10 }] },
    { no: "B", total: "3.00", note: null, lines: [] },
    { no: "C", total: "100.25", note: "=1+1", lines: [{ sku: "washer", qty: 1 }] },
  ],
});

export const numbered = (count) =>
  JSON.stringify(Array.from({ length: count }, (_, index) => ({ n: index + 1, name: `Row ${index + 1}` })));
