// The worker's side of engine.js. It imports nothing, because a bundler copies it without following imports.

/**
 * Answers messages with a module's `answer`.
 * @param {{ default(options: object): Promise<unknown>, answer(name: string, body: unknown, report: Function): Promise<unknown> }} glue
 */
export function serve({ default: init, answer }) {
  /** @type {Promise<unknown>} */
  let ready;

  self.onmessage = async ({ data: { module, parts, id, name, body } }) => {
    if (module) {
      Object.assign(self, loaderOf(parts));
      ready = init({ module_or_path: module });
      return;
    }
    await ready;
    /** @param {unknown} progress */
    const report = (progress) => postMessage({ id, progress });
    answer(name, body, report).then(
      (reply) => postMessage({ id, reply }),
      (problem) => postMessage({ id, problem }),
    );
  };

  // After a trap the module's memory cannot be trusted, and only an error event tells the page.
  self.onunhandledrejection = (event) => reportError(event.reason);
}

/**
 * The functions with which a module gets the parts that the build split off it.
 * @param {string[]} urls
 */
function loaderOf(urls) {
  /** @type {WebAssembly.Module[]} */
  const compiled = [];
  /** @type {Promise<unknown>[]} */
  const fetching = [];
  return {
    /** @param {number} index */
    fetchPart(index) {
      const keep = async (/** @type {Response} */ reply) => (compiled[index] = await WebAssembly.compile(await reply.arrayBuffer()));
      return (fetching[index] ??= fetch(urls[index]).then(keep));
    },
    /** @type {(index: number, first: WebAssembly.Exports) => unknown} */
    linkPart: (index, first) => new WebAssembly.Instance(compiled[index] ?? compileNow(urls[index]), { first }),
  };
}

/**
 * The engine is waiting inside a call, so this cannot await.
 * @param {string} url
 */
function compileNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${url} answered ${request.status}`);
  return new WebAssembly.Module(request.response);
}
