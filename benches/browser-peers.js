// What a web developer would use instead of Pleach. Each peer takes a document's bytes and gives each table's row count.

import { parse } from "txml/txml";

/** @typedef {{ name: string, children: Map<string, Column>, values: unknown[], parents: number[] }} Column */

/**
 * Splits nested records into keyed, column-wise tables, finding the columns as it goes.
 * It infers no types and keeps numbers as doubles, so it does less than Pleach.
 * @param {string} name
 * @param {unknown} records
 */
function flatten(name, records) {
  /** @type {Record<string, number>} */
  const counts = {};
  /** @type {(name: string) => Column} */
  const column = (name) => ({ name, children: new Map(), values: [], parents: [] });
  /** @type {(at: Column, value: any, row: number) => void} */
  function visit(at, value, row) {
    if (Array.isArray(value)) {
      for (const item of value) visit(at, item, at.parents.push(row) - 1);
      counts[at.name] = at.parents.length;
    } else if (value !== null && typeof value === "object") {
      for (const key in value) {
        let child = at.children.get(key);
        if (!child) at.children.set(key, (child = column(key)));
        visit(child, value[key], row);
      }
    } else {
      while (at.values.length < row) at.values.push(null);
      at.values.push(value);
    }
  }
  visit(column(name), records, 0);
  return counts;
}

/** txml cannot tell what repeats, so it is told. */
const REPEATING = new Set(["Order", "Line", "Charge"]);

/** @type {(element: any) => any} */
function toRecord({ attributes: record, children }) {
  if (children.length === 1 && typeof children[0] === "string") return children[0];
  for (const child of children) {
    if (REPEATING.has(child.tagName)) (record[child.tagName] ??= []).push(toRecord(child));
    else if (child.tagName) record[child.tagName] = toRecord(child);
  }
  return record;
}

/** @type {Record<string, (bytes: Uint8Array) => Record<string, number>>} */
export const peers = {
  "JSON.parse + flatten": (bytes) => flatten("Invoices", JSON.parse(new TextDecoder().decode(bytes)).Invoices),
  // The fastest XML parser for browsers, since it checks neither well-formedness nor namespaces.
  "txml + flatten": (bytes) => {
    const nodes = /** @type {any[]} */ (parse(new TextDecoder().decode(bytes)));
    return flatten("Order", toRecord(nodes.find((node) => node.tagName === "OrderExport")).Order);
  },
};
