//! The documents that come with the page.

use leptos::prelude::*;

use crate::browser::fetch_blob;
use crate::controls::{Button, Icon, Look};
use crate::store::{pasted, use_store};

const EXAMPLES: [(&str, &str); 2] = [("Invoices (JSON)", "invoices.json"), ("Orders (XML)", "orders.xml")];

/// A button for each example.
#[component]
pub fn Examples(#[prop(optional)] look: Look) -> impl IntoView {
    let store = use_store();
    let button = |(label, file): (&'static str, &'static str)| {
        let open = move || {
            store.attempt(async move {
                let source = pasted(file, &fetch_blob(&format!("examples/{file}")).await?.into())?;
                store.start_over();
                store.open(source);
                Ok(())
            });
        };
        view! { <Button label icon=Icon::FILE look on_press=open /> }
    };
    Vec::from(EXAMPLES.map(button))
}
