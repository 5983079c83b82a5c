//! The parts that a release build splits off this module, to be fetched when they are first called or just before.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./parts.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchPanels)]
    pub fn fetch_panels();
    #[wasm_bindgen(js_name = linkPart)]
    fn link(index: u32, first: JsValue);
}

/// The build puts a call to this before each call into a part.
#[wasm_bindgen(js_name = loadPart)]
pub fn load_part(index: u32) {
    thread_local!(static LINKED: Cell<u32> = const { Cell::new(0) });
    if LINKED.get() & 1 << index == 0 {
        link(index, wasm_bindgen::exports());
        LINKED.set(LINKED.get() | 1 << index);
    }
}
