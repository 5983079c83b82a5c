// The worker's side of engine.js.

// @ts-expect-error The build writes this file.
import init, { answer } from "./pleach-worker.js";

/** @type {Promise<unknown>} */
let ready;

self.onmessage = async ({ data: { module, id, name, body } }) => {
  if (module) return void (ready = init({ module_or_path: module }));
  await ready;
  /** @param {unknown} progress */
  const report = (progress) => postMessage({ id, progress });
  answer(name, body, report).then(
    (/** @type {unknown} */ reply) => postMessage({ id, reply }),
    (/** @type {unknown} */ problem) => postMessage({ id, problem }),
  );
};

// After a trap the module's memory cannot be trusted, and only an error event tells the page.
self.onunhandledrejection = (event) => reportError(event.reason);
