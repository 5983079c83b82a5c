// The part of the page's module that a release build splits off: panels and dialogs that are not on show at first.

const ADDRESS = new URL("pleach-page_rest.wasm", import.meta.url);

/** @type {WebAssembly.Module | undefined} */
let compiled;
/** @type {Promise<unknown> | undefined} */
let fetching;

/** Fetches it in the background, when it is likely to be needed soon. */
export function prefetchRest() {
  fetching ??= fetch(ADDRESS)
    .then(async (response) => (compiled = await WebAssembly.compile(await response.arrayBuffer())))
    .catch(() => (fetching = undefined));
}

/** @param {WebAssembly.Exports} first */
export function linkRest(first) {
  new WebAssembly.Instance(compiled ?? new WebAssembly.Module(fetchNow()), { first });
}

/** The page is waiting inside a call, so this cannot await; and a window may wait only for text. */
function fetchNow() {
  const request = new XMLHttpRequest();
  request.open("GET", ADDRESS, false);
  request.overrideMimeType("text/plain; charset=x-user-defined");
  request.send();
  if (request.status !== 200) throw new Error(`${ADDRESS} answered ${request.status}`);
  const text = request.responseText;
  return new Uint8Array(text.length).map((_, index) => text.charCodeAt(index));
}
