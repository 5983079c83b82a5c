//! The part that a release build splits off this module, to be fetched when it is first called or just before.

use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use wasm_bindgen::prelude::*;

#[wasm_bindgen(raw_module = "./parts.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchPanels)]
    pub fn fetch_panels();
    #[wasm_bindgen(js_name = linkPanels)]
    fn link_panels(first: JsValue);
}

/// The build puts a call to this before each call into the part.
#[wasm_bindgen(js_name = loadPart)]
pub fn load_part(_index: u32) {
    static LINKED: AtomicBool = AtomicBool::new(false);
    if !LINKED.load(Relaxed) {
        link_panels(wasm_bindgen::exports());
        LINKED.store(true, Relaxed);
    }
}
