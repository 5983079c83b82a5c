//! The parts that a release build splits off this module.
//!
//! A call into a part that is not there waits for it. Those that can be foreseen are fetched side by side instead.

use js_sys::Promise;
use pleach_core::definition::Format;
use pleach_core::{Definition, Result};
use pleach_protocol::fetch_parts;
use wasm_bindgen::prelude::*;

use crate::Session;

#[wasm_bindgen]
extern "C" {
    #[wasm_bindgen(js_name = fetchPart)]
    fn fetch_part(name: &str) -> Promise;
    #[wasm_bindgen(js_name = linkPart)]
    fn link(index: u32, first: JsValue);
}

/// Fails in good order, where a call into a part that cannot be had would end the worker and lose its rows.
pub async fn demand(names: &[&str]) -> Result<()> {
    fetch_parts(names, fetch_part).await
}

/// A failure is left for the call into the part, which tries again.
pub async fn fetch(names: &[&str]) {
    _ = demand(names).await;
}

pub async fn fetch_for_detection(session: &Session) {
    let format = session.source.borrow().documents.first().and_then(|document| document.format().ok());
    let is_xml = format == Some(Format::Xml);
    fetch_wanted([("xml", is_xml), ("xparse", is_xml), ("survey", true), ("detect", true)]).await;
}

pub async fn fetch_for_reading(definition: &Definition) {
    let transactions = || definition.transactions.iter();
    let fields = || transactions().flat_map(|transaction| &transaction.fields);
    let calculates = transactions().any(|one| one.filter.is_some()) || fields().any(|field| field.expression.is_some());
    let has_date_format = fields().any(|field| field.format.is_some() && !field.kind.is_number());
    let is_xml = definition.format == Format::Xml;
    fetch_wanted([("xml", is_xml), ("xparse", is_xml), ("expressions", calculates), ("formats", has_date_format)])
        .await;
}

pub async fn fetch_for_trees(format: Format) {
    fetch(&["trees", if format == Format::Xml { "xpath" } else { "jpath" }]).await;
}

async fn fetch_wanted(parts: [(&str, bool); 4]) {
    fetch(&Vec::from_iter(parts.into_iter().filter_map(|(name, is_wanted)| is_wanted.then_some(name)))).await;
}

/// The build calls this before the first call into a part.
#[wasm_bindgen(js_name = loadPart)]
pub fn load_part(index: u32) {
    link(index, wasm_bindgen::exports());
}
