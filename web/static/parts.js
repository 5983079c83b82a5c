// The part that a release build splits off the page's module: the panels and dialogs that start closed.

const PANELS = new URL("pleach-page_panels.wasm", import.meta.url);

/** @type {Promise<unknown> | undefined} */
let fetching;
/** @type {WebAssembly.Module | undefined} */
let compiled;

/** A failure is left for `linkPanels` to meet again, since the part may never be needed. */
export function fetchPanels() {
  fetching ??= fetch(PANELS)
    .then(async (response) => (compiled = await WebAssembly.compile(await response.arrayBuffer())))
    .catch(() => (fetching = undefined));
}

/** @param {WebAssembly.Exports} first */
export function linkPanels(first) {
  new WebAssembly.Instance(compiled ?? new WebAssembly.Module(fetchNow(PANELS)), { first });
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
