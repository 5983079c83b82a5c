// The worker's side of engine.js. It imports nothing, because a bundler copies it without following imports.

/**
 * Answers messages with a module's `answer`.
 * @param {{ default(options: object): Promise<WebAssembly.Exports>, answer(name: string, body: unknown, report: Function): Promise<unknown> }} glue
 */
export function serve({ default: init, answer }) {
  /** @type {Promise<unknown>} */
  let ready;

  self.onmessage = async ({ data: { module, rest, id, name, body } }) => {
    if (module) {
      ready = init({ module_or_path: module }).then((first) => Object.assign(self, { fetchRest: () => fetchRest(rest, first) }));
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
 * Links in the part of a module that the build split off. The engine is waiting inside a call, so this cannot await.
 * @param {string} url
 * @param {WebAssembly.Exports} first
 */
function fetchRest(url, first) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`${url} answered ${request.status}`);
  new WebAssembly.Instance(new WebAssembly.Module(request.response), { first });
}
