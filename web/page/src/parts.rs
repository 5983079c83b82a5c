//! The parts that a release build splits off this module, to be fetched when they are first called or just before.

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./parts.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchAllParts)]
    pub fn fetch_all_parts();
    #[wasm_bindgen(js_name = fetchPart)]
    pub fn fetch_part(name: &str);
    #[wasm_bindgen(js_name = linkPart)]
    fn link(index: u32, first: JsValue);
}

/// Like [`later`](pleach_protocol::later), for what even a read-only reader can open. That has a small part of its own.
#[inline(never)]
pub fn for_results<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The build calls this before the first call into a part.
#[wasm_bindgen(js_name = loadPart)]
pub fn load_part(index: u32) {
    link(index, wasm_bindgen::exports());
}
