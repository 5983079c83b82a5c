//! The parts that a release build splits off this module.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

use js_sys::Promise;
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = fetchPart)]
    fn fetch(index: u32) -> Promise;
    #[wasm_bindgen(js_name = linkPart)]
    fn link(index: u32, first: JsValue);
}

/// Fetches the large one ahead of a request that is sure to need it, so that rows can be scrolled to meanwhile.
pub async fn fetch_rest() {
    _ = JsFuture::from(fetch(0)).await;
}

/// The build puts a call to this before each call into a part.
#[wasm_bindgen(js_name = loadPart)]
pub fn load_part(index: u32) {
    static LINKED: AtomicU32 = AtomicU32::new(0);
    if LINKED.load(Relaxed) & 1 << index == 0 {
        link(index, wasm_bindgen::exports());
        LINKED.fetch_or(1 << index, Relaxed);
    }
}
