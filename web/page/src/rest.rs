//! The part of this module that a release build splits off, to be fetched when it is first called or just before.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./rest.js")]
extern "C" {
    #[wasm_bindgen(js_name = prefetchRest)]
    pub fn prefetch();
    #[wasm_bindgen(js_name = linkRest)]
    fn link(first: JsValue);
}

/// The build puts a call to this before each call into the rest.
#[wasm_bindgen(js_name = loadRest)]
pub fn load_rest() {
    thread_local!(static LINKED: Cell<bool> = const { Cell::new(false) });
    if !LINKED.get() {
        link(wasm_bindgen::exports());
        LINKED.set(true);
    }
}
