//! What a newcomer sees first.

use leptos::prelude::*;

use super::library::{Library, SavedList};
use crate::source::Examples;

#[component]
pub fn Welcome(library: Library) -> impl IntoView {
    let step = |(title, words): (&'static str, &'static str)| view! { <li><strong>{title}</strong><span class="muted">{words}</span></li> };
    let steps = [
        (
            "Give it a document",
            "Paste one, drop files anywhere, or read a web API under Service. They stay on your machine.",
        ),
        ("Correct the tables", "Pleach finds the records, fields and types. Every edit shows in the preview at once."),
        ("Export, or run it again", "Download the tables, or save the definition and run it from the command line."),
    ];
    view! {
        <section class="welcome" aria-label="Welcome">
            <h2>"Nested JSON and XML, as linked, typed tables"</h2>
            <ol>{Vec::from(steps.map(step))}</ol>
            <h3>"Try an example"</h3>
            <div class="actions">
                <Examples />
            </div>
            <div hidden=move || library.saved.with(Vec::is_empty)>
                <h3>"Or go on with"</h3>
                <SavedList library on_open=Callback::new(|()| {}) />
            </div>
        </section>
    }
}
