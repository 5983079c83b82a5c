//! The part that a release build splits off this module.

use std::cell::Cell;

use js_sys::Promise;
use pleach_protocol::{Cancel, Detect, Listen, Open, Parse, Read, Request, Rows};
use wasm_bindgen::prelude::*;
use wasm_bindgen_futures::JsFuture;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = fetchRest)]
    fn fetch() -> Promise;
    #[wasm_bindgen(js_name = linkRest)]
    fn link(first: JsValue);
}

/// Fetches it ahead of a request that is sure to need it, so that rows can be scrolled to meanwhile.
pub async fn prepare_for(request: &str) {
    if ![Listen::NAME, Open::NAME, Detect::NAME, Parse::NAME, Read::NAME, Rows::NAME, Cancel::NAME].contains(&request) {
        _ = JsFuture::from(fetch()).await;
    }
}

/// The build puts a call to this before each call into the part.
#[wasm_bindgen(js_name = loadPart)]
pub fn load_part(_index: u32) {
    thread_local!(static LINKED: Cell<bool> = const { Cell::new(false) });
    if !LINKED.get() {
        link(wasm_bindgen::exports());
        LINKED.set(true);
    }
}
