// The parts that a release build splits off the page's module, in the order of web/site/src/parts.rs.

/** @type {{ url: URL, fetching?: Promise<unknown>, compiled?: WebAssembly.Module }[]} */
const PARTS = [
  { url: new URL("pleach-page_panels.wasm", import.meta.url) },
  { url: new URL("pleach-page_editor.wasm", import.meta.url) },
];

/** Fetches the panels and dialogs that start closed. */
export const fetchPanels = () => prefetch(PARTS[0]);
/** Fetches all that the workbench has and a read-only reader lacks. */
export const fetchEditor = () => prefetch(PARTS[1]);

/**
 * A failure is left for `linkPart` to meet again, since the part may never be needed.
 * @param {typeof PARTS[0]} part
 */
function prefetch(part) {
  return (part.fetching ??= fetch(part.url)
    .then(async (response) => (part.compiled = await WebAssembly.compile(await response.arrayBuffer())))
    .catch(() => (part.fetching = undefined)));
}

/**
 * @param {number} index
 * @param {WebAssembly.Exports} first
 */
export function linkPart(index, first) {
  const { url, compiled } = PARTS[index];
  new WebAssembly.Instance(compiled ?? new WebAssembly.Module(fetchNow(url)), { first });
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
