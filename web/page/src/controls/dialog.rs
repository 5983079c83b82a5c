//! A modal dialog.

use leptos::html;
use leptos::prelude::*;

use super::{Button, Icon, Look};

/// Shows its children, made afresh each time, while `open` is true. A `<footer>` among them holds the buttons.
#[component]
pub fn Dialog(title: &'static str, open: RwSignal<bool>, children: ChildrenFn) -> impl IntoView {
    let (dialog, shown) = (NodeRef::<html::Dialog>::new(), Memo::new(move |_| open.get()));
    let content = move || {
        // The content must be there first, for the browser to put the focus in it.
        let show = shown.get();
        request_animation_frame(move || match dialog.try_get_untracked().flatten() {
            Some(dialog) if show => _ = dialog.show_modal(),
            Some(dialog) => dialog.close(),
            None => {}
        });
        show.then(|| {
            view! {
                <h2>{title}</h2>
                {children()}
                <Button label="Close" icon=Icon::CLOSE look=Look::Icon on_press=move || open.set(false) />
            }
        })
    };
    view! { <dialog aria-label=title node_ref=dialog on:close=move |_| open.set(false)>{content}</dialog> }
}
