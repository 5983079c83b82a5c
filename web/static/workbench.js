// Loads the workbench.

import { compile } from "./engine.js";
import { fetchPart } from "./parts.js";
// @ts-expect-error The build writes this file.
import init, { mountWorkbench } from "./pleach-page.js";

// The modules are fetched side by side.
compile();
try {
  await Promise.all([init({ module_or_path: new URL("pleach-page_bg.wasm", import.meta.url) }), fetchPart("workbench")]);
  mountWorkbench(document.body);
} catch (error) {
  document.body.textContent = `Pleach did not start (${error}). It needs a current browser, with WebAssembly switched on.`;
}
