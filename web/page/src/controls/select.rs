//! A choice from a list.

use leptos::prelude::*;

use super::tab_stop;

#[component]
pub fn Select(
    #[prop(into)] label: Signal<String>,
    #[prop(into)] options: Signal<Vec<String>>,
    /// An index into `options`.
    #[prop(into)]
    chosen: Signal<usize>,
    on_choose: Callback<usize>,
    #[prop(into, default = true.into())] tabbable: Signal<bool>,
) -> impl IntoView {
    let option = move |(index, text): (usize, String)| view! { <option prop:selected=move || chosen.get() == index>{text}</option> };
    view! {
        <select
            aria-label=move || label.get()
            tabindex=move || tab_stop(tabbable.get())
            on:change:target=move |event| on_choose.run(event.target().selected_index() as usize)
        >
            {move || options.get().into_iter().enumerate().map(option).collect::<Vec<_>>()}
        </select>
    }
}
