// The worker's side of engine.js. It imports nothing, because a bundler copies it without following imports.

/**
 * Answers messages with a module's `answer`.
 * @param {{ default(options: object): Promise<unknown>, answer(name: string, body: unknown, report: Function): Promise<any> }} glue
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
      (reply) => postMessage({ id, reply }, { transfer: reply?.parcels }),
      (problem) => postMessage({ id, problem }),
    );
  };

  // After a trap the module's memory cannot be trusted, and only an error event tells the page.
  self.onunhandledrejection = (event) => reportError(event.reason);
}

/** @typedef {{ name: string, url: string, module?: WebAssembly.Module, fetching?: Promise<unknown> }} Part */

/**
 * The functions with which a module gets the parts that the build split off it.
 * @param {Part[]} parts
 */
function loaderOf(parts) {
  /** @type {(part: Part, module: WebAssembly.Module) => WebAssembly.Module} */
  function keep(part, module) {
    postMessage({ part: part.name, module });
    return (part.module = module);
  }
  /** @param {Part} part */
  async function compile(part) {
    try {
      const reply = await fetch(part.url);
      if (!reply.ok) throw `the server answered ${reply.status}`;
      keep(part, await WebAssembly.compile(await reply.arrayBuffer()));
    } catch (cause) {
      part.fetching = undefined;
      throw cannotLoad(part, cause);
    }
  }
  return {
    /** @param {string} name */
    async fetchPart(name) {
      const part = /** @type {Part} */ (parts.find((part) => part.name === name));
      if (!part.module) await (part.fetching ??= compile(part));
    },
    /** @type {(index: number, first: WebAssembly.Exports) => void} */
    linkPart(index, first) {
      const part = parts[index];
      try {
        new WebAssembly.Instance(part.module ?? keep(part, compileNow(part.url)), { first });
      } catch (cause) {
        throw cannotLoad(part, cause);
      }
    },
  };
}

/** @type {(part: Part, cause: unknown) => Error} */
const cannotLoad = ({ url }, cause) => new Error(`cannot load ${url}: ${cause}`);

/**
 * The engine is waiting inside a call, so this cannot await.
 * @param {string} url
 */
function compileNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw `the server answered ${request.status}`;
  return new WebAssembly.Module(request.response);
}
