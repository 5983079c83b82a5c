// The parts that a release build splits off the modules, in the order of web/site/src/parts.rs.

import { compile } from "./engine.js";

/** @import { Code } from "./engine.js" */

/** @type {Code} */
export const PAGE = { code: new URL("pleach-page_bg.wasm", import.meta.url) };
/** @type {Record<string, Code & { module?: WebAssembly.Module }>} */
const PAGE_PARTS = {
  panels: { code: new URL("pleach-page_panels.wasm", import.meta.url) },
  results: { code: new URL("pleach-page_results.wasm", import.meta.url) },
  requests: { code: new URL("pleach-page_requests.wasm", import.meta.url) },
  editor: { code: new URL("pleach-page_editor.wasm", import.meta.url) },
  workbench: { code: new URL("pleach-page_workbench.wasm", import.meta.url) },
};
/** @type {Record<string, Code>} */
export const ENGINE_PARTS = {
  rest: { code: new URL("pleach-worker_rest.wasm", import.meta.url) },
  viewing: { code: new URL("pleach-worker_viewing.wasm", import.meta.url) },
  numbers: { code: new URL("pleach-worker_numbers.wasm", import.meta.url) },
  seldom: { code: new URL("pleach-worker_seldom.wasm", import.meta.url) },
  toml: { code: new URL("pleach-worker_toml.wasm", import.meta.url) },
  detect: { code: new URL("pleach-worker_detect.wasm", import.meta.url) },
  diagnose: { code: new URL("pleach-worker_diagnose.wasm", import.meta.url) },
  jpath: { code: new URL("pleach-worker_jpath.wasm", import.meta.url) },
  xpath: { code: new URL("pleach-worker_xpath.wasm", import.meta.url) },
  xparse: { code: new URL("pleach-worker_xparse.wasm", import.meta.url) },
  xml: { code: new URL("pleach-worker_xml.wasm", import.meta.url) },
  survey: { code: new URL("pleach-worker_survey.wasm", import.meta.url) },
  sorting: { code: new URL("pleach-worker_sorting.wasm", import.meta.url) },
  trees: { code: new URL("pleach-worker_trees.wasm", import.meta.url) },
  service: { code: new URL("pleach-worker_service.wasm", import.meta.url) },
  lookups: { code: new URL("pleach-worker_lookups.wasm", import.meta.url) },
  functions: { code: new URL("pleach-worker_functions.wasm", import.meta.url) },
  expressions: { code: new URL("pleach-worker_expressions.wasm", import.meta.url) },
  formats: { code: new URL("pleach-worker_formats.wasm", import.meta.url) },
};

/**
 * The engine's parts as a new worker takes them. It starts with those that any other has compiled, machine code and all.
 * @param {Worker} worker
 */
export function lendParts(worker) {
  worker.addEventListener("message", ({ data: { part, module } }) => {
    if (part) ENGINE_PARTS[part].compiled ??= Promise.resolve(module);
  });
  const lend = async (/** @type {[string, Code]} */ [name, { code, compiled }]) =>
    ({ name, url: code.href, module: await compiled?.catch(() => {}) });
  return Promise.all(Object.entries(ENGINE_PARTS).map(lend));
}

/** @param {string} name */
export async function fetchPart(name) {
  PAGE_PARTS[name].module = await compile(PAGE_PARTS[name]);
}

export const hasPart = (/** @type {string} */ name) => !!PAGE_PARTS[name].module;

/** @type {(index: number, first: WebAssembly.Exports) => void} */
export function linkPart(index, first) {
  const part = Object.values(PAGE_PARTS)[index];
  new WebAssembly.Instance((part.module ??= new WebAssembly.Module(fetchNow(part.code))), { first });
  part.compiled ??= Promise.resolve(part.module);
}

/**
 * The page is waiting inside a call, so this cannot await; and a window may wait only for text.
 * @param {URL} url
 */
function fetchNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  if (request.status !== 200) throw new Error(`${url} answered ${request.status}`);
  const text = request.responseText;
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}
