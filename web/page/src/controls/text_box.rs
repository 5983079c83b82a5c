//! One line of text from the definition.

use leptos::html;
use leptos::prelude::*;

use super::{cut_at_start, tab_stop};
use crate::store::use_store;

/// Text where blank means none.
pub fn optional(text: String) -> Option<String> {
    (!text.trim().is_empty()).then_some(text)
}

/// Keeps `input` at `value`, except while the user's typing is on its way there. Returns whether they are typing.
pub(super) fn follow(input: NodeRef<html::Input>, value: Signal<String>) -> RwSignal<bool> {
    let (store, typing) = (use_store(), RwSignal::new(false));
    Effect::new(move || {
        let value = value.get();
        if let Some(input) = input.get().filter(|input| !typing.get() && input.value() != value && !store.is_editing())
        {
            input.set_value(&value);
        }
    });
    typing
}

/// Hands over its text on Enter or on leaving, and goes back to `value` if that is refused.
#[component]
pub fn TextBox(
    #[prop(into)] label: Signal<String>,
    #[prop(into)] value: Signal<String>,
    on_change: Callback<String>,
    #[prop(optional, into)] placeholder: Signal<&'static str>,
    #[prop(optional, into)] disabled: Signal<bool>,
    #[prop(into, default = true.into())] tabbable: Signal<bool>,
) -> impl IntoView {
    let input = NodeRef::new();
    let typing = follow(input, value);
    view! {
        <input
            type="text"
            spellcheck="false"
            autocomplete="off"
            aria-label=move || label.get()
            title=move || value.get()
            class=move || cut_at_start(&value.get())
            placeholder=move || placeholder.get()
            disabled=move || disabled.get()
            tabindex=move || tab_stop(tabbable.get())
            node_ref=input
            on:input=move |_| typing.set(true)
            on:change=move |event| {
                on_change.run(event_target_value(&event));
                typing.try_set(false);
            }
            on:keydown=move |event| typing.update(|typing| *typing &= event.key() != "Escape")
            on:blur=move |_| _ = typing.try_set(false)
        />
    }
}

/// A caption above a control that has its own accessible name.
#[component]
pub fn Labelled(caption: &'static str, children: Children) -> impl IntoView {
    view! {
        <label class="labelled">
            <span>{caption}</span>
            {children()}
        </label>
    }
}
