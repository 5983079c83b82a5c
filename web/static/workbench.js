// Loads the workbench.

import { compile } from "./engine.js";
// @ts-expect-error The build writes this file.
import init, { mountWorkbench } from "./pleach-page.js";

// Both modules are fetched at once.
compile();
try {
  await init({ module_or_path: new URL("pleach-page_bg.wasm", import.meta.url) });
  mountWorkbench(document.body);
} catch (error) {
  document.body.textContent = `Pleach did not start (${error}). It needs a current browser, with WebAssembly switched on.`;
}
