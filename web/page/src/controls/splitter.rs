//! Edges that can be dragged.

use leptos::html;
use leptos::prelude::*;
use web_sys::{Element, KeyboardEvent, PointerEvent};

/// Keeps the pointer's events coming to the element that was pressed, until it is released.
pub fn drag(event: &PointerEvent) {
    event.prevent_default();
    _ = event_target::<Element>(event).set_pointer_capture(event.pointer_id());
}

/// The edge between two panes. `percent` is the first one's share of their parent.
#[component]
pub fn Splitter(label: &'static str, percent: RwSignal<i32>, #[prop(optional)] upright: bool) -> impl IntoView {
    let edge = NodeRef::<html::Div>::new();
    let set = move |share: i32| percent.set(share.clamp(10, 85));
    let follow = move |event: PointerEvent| {
        let dragged = edge.get_untracked().filter(|edge| edge.has_pointer_capture(event.pointer_id()));
        if let Some(whole) =
            dragged.and_then(|edge| edge.parent_element()).map(|parent| parent.get_bounding_client_rect())
        {
            let share = match upright {
                true => (f64::from(event.client_x()) - whole.left()) / whole.width(),
                false => (f64::from(event.client_y()) - whole.top()) / whole.height(),
            };
            set((share * 100.0).round() as i32);
        }
    };
    let step = move |event: KeyboardEvent| match event.key().as_str() {
        "ArrowLeft" | "ArrowUp" => set(percent.get_untracked() - 4),
        "ArrowRight" | "ArrowDown" => set(percent.get_untracked() + 4),
        _ => {}
    };
    view! {
        <div
            class="splitter"
            role="separator"
            tabindex="0"
            aria-label=label
            aria-orientation=if upright { "vertical" } else { "horizontal" }
            aria-valuenow=move || percent.get().to_string()
            node_ref=edge
            on:pointerdown=|event| drag(&event)
            on:pointermove=follow
            on:keydown=step
        />
    }
}
