//! The parts that a release build splits off this module.
//!
//! A call into a part that is not there holds up the whole page, and cannot fail in good order. So views wait for theirs.

use js_sys::Promise;
use leptos::prelude::*;
use pleach_core::Result;
use pleach_protocol::{fetch_parts, later};
use wasm_bindgen::prelude::*;

use crate::browser::spawn;
use crate::controls::{Button, Message};

#[wasm_bindgen(raw_module = "./parts.js")]
extern "C" {
    #[wasm_bindgen(js_name = fetchPart)]
    fn fetch_part(name: &str) -> Promise;
    #[wasm_bindgen(js_name = hasPart)]
    fn has_part(name: &str) -> bool;
    #[wasm_bindgen(js_name = linkPart)]
    fn link(index: u32, first: JsValue);
}

/// Parts that are fetched together.
#[derive(Clone, Copy)]
pub struct Parts(&'static [&'static str]);

impl Parts {
    /// What even a read-only reader can open.
    pub const RESULTS: Self = Self(&["results"]);
    pub const REQUESTS: Self = Self(&["requests"]);
    /// All that [`later`] can lead to.
    pub const EDITING: Self = Self(&["panels", "results", "requests", "workbench"]);

    pub async fn fetch(self) -> Result<()> {
        fetch_parts(self.0, fetch_part).await
    }

    /// A failure is left for whatever needs them to meet again.
    pub fn fetch_ahead(self) {
        spawn(async move { _ = self.fetch().await });
    }

    fn show(self, view: Box<dyn Fn() -> AnyView + Send>) -> AnyView {
        let outcome = RwSignal::new(self.0.iter().all(|name| has_part(name)).then_some(Ok(())));
        let content = move || match outcome.get() {
            Some(Ok(())) => untrack(&view),
            Some(Err(problem)) => {
                let again = view! { <Button label="Try again" on_press=move || outcome.set(None) /> };
                view! { <div role="alert"><Message problem>{again}</Message></div> }.into_any()
            }
            None => {
                spawn(async move { _ = outcome.try_set(Some(self.fetch().await)) });
                view! { <p class="note muted">"Loading…"</p> }.into_any()
            }
        };
        content.into_any()
    }
}

/// A view whose code only editing needs, shown once that is there.
pub fn editing_view<V: IntoView + 'static>(view: impl Fn() -> V + Send + 'static) -> AnyView {
    Parts::EDITING.show(Box::new(move || later(|| view().into_any())))
}

/// A view whose code is among [`Parts::RESULTS`], shown once that is there.
pub fn results_view<V: IntoView + 'static>(view: impl Fn() -> V + Send + 'static) -> AnyView {
    Parts::RESULTS.show(Box::new(move || in_results(|| view().into_any())))
}

#[inline(never)] // The module is split here.
fn in_results<T>(work: impl FnOnce() -> T) -> T {
    work()
}

/// The build calls this before the first call into a part.
#[wasm_bindgen(js_name = loadPart)]
pub fn load_part(index: u32) {
    link(index, wasm_bindgen::exports());
}
