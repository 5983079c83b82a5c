//! Buttons, and the menus and file pickers that they open.

use leptos::html;
use leptos::prelude::*;
use wasm_bindgen::JsCast;
use web_sys::{Element, File, HtmlInputElement, MouseEvent};

use super::{Glyph, Icon};
use crate::browser::{files_of, unique_id};

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Look {
    #[default]
    Outlined,
    /// The one thing to do next.
    Primary,
    /// No border, for toolbars and menus.
    Quiet,
    /// Only the icon shows.
    Icon,
}

impl Look {
    fn class(self) -> &'static str {
        ["button", "button primary", "button quiet", "button quiet icon-only"][self as usize]
    }
}

#[component]
pub fn Button(
    #[prop(into)] label: Signal<String>,
    #[prop(into)] on_press: Callback<()>,
    #[prop(optional)] icon: Option<Icon>,
    #[prop(optional)] look: Look,
    #[prop(optional, into)] disabled: Signal<bool>,
    /// A tooltip.
    #[prop(optional)]
    hint: Option<&'static str>,
    /// A number beside the label, shown unless it is 0.
    #[prop(optional, into)]
    count: Option<Signal<usize>>,
) -> impl IntoView {
    view! {
        <button
            type="button"
            class=look.class()
            title=move || hint.map(String::from).or_else(|| (look == Look::Icon).then(|| label.get()))
            disabled=move || disabled.get()
            on:click=move |_| on_press.run(())
        >
            {icon.map(|icon| view! { <Glyph icon /> })}
            <span class="label">{move || label.get()}</span>
            {count.map(badge)}
        </button>
    }
}

pub(super) fn badge(count: Signal<usize>) -> impl IntoView {
    view! { <span class="badge" hidden=move || count.get() == 0>{move || count.get().to_string()}</span> }
}

/// A button that opens its children beneath it. Pressing a button among them closes them.
#[component]
pub fn Menu(
    #[prop(into)] label: Signal<String>,
    #[prop(optional)] icon: Option<Icon>,
    #[prop(optional)] look: Look,
    #[prop(optional, into)] disabled: Signal<bool>,
    children: ChildrenFn,
) -> impl IntoView {
    let (id, popup, open) = (unique_id(), NodeRef::<html::Div>::new(), RwSignal::new(false));
    let close = move |event: MouseEvent| {
        let is_button =
            |target: wasm_bindgen::JsValue| target.dyn_ref::<Element>().is_some_and(|e| e.tag_name() == "BUTTON");
        if let Some(popup) = popup.get_untracked().filter(|_| event.composed_path().iter().any(is_button)) {
            _ = popup.hide_popover();
        }
    };
    // A browser gives the focus back by itself, but not inside a shadow root.
    let opener = NodeRef::<html::Button>::new();
    let toggle = move |event: web_sys::Event| {
        open.set(true);
        if event_target::<Element>(&event).matches(":focus-within") == Ok(true) {
            opener.get_untracked().map(|opener| opener.focus());
        }
    };
    view! {
        <button
            type="button"
            node_ref=opener
            class=look.class()
            title=move || (look == Look::Icon).then(|| label.get())
            popovertarget=id.clone()
            disabled=move || disabled.get()
        >
            {icon.map(|icon| view! { <Glyph icon /> })}
            <span class="label">{move || label.get()}</span>
            {(look != Look::Icon).then(|| view! { <Glyph icon=Icon::MENU /> })}
        </button>
        <div class="menu" popover="auto" id=id node_ref=popup on:click=close on:beforetoggle=toggle>
            {
                let opened = Memo::new(move |_| open.get());
                move || opened.get().then(|| children())
            }
        </div>
    }
}

#[component]
pub fn FileButton(
    label: &'static str,
    on_pick: Callback<Vec<File>>,
    #[prop(optional)] accept: Option<&'static str>,
    #[prop(optional)] look: Look,
) -> impl IntoView {
    let input = NodeRef::<html::Input>::new();
    let pick = move |event| {
        let input: HtmlInputElement = event_target(&event);
        on_pick.run(files_of(input.files()));
        // Otherwise picking the same file again would be no change.
        input.set_value("");
    };
    view! {
        <Button label icon=Icon::OPEN look on_press=move || input.get_untracked().map_or((), |input| input.click()) />
        <input type="file" hidden multiple=accept.is_none() accept=accept node_ref=input on:change=pick />
    }
}
