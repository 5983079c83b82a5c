//! The part of this module that a release build splits off, to be fetched when it is first called.

use std::cell::Cell;

use wasm_bindgen::prelude::*;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = fetchRest)]
    fn fetch_rest();
}

/// The build puts a call to this before each call into the rest.
#[wasm_bindgen(js_name = loadRest)]
pub fn load_rest() {
    thread_local!(static LOADED: Cell<bool> = const { Cell::new(false) });
    if !LOADED.get() {
        fetch_rest();
        LOADED.set(true);
    }
}
