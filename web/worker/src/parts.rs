//! The parts that a release build splits off this module.

use std::cell::Cell;

use js_sys::Promise;
use pleach_protocol::{Cancel, Detect, Listen, Open, Parse, Read, Request, Rows};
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
pub async fn prepare_for(request: &str) {
    if ![Listen::NAME, Open::NAME, Detect::NAME, Parse::NAME, Read::NAME, Rows::NAME, Cancel::NAME].contains(&request) {
        _ = JsFuture::from(fetch(0)).await;
    }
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
