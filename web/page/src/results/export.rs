//! Saving the tables as files.

use leptos::prelude::*;
use pleach_protocol::ExportCsv;

use crate::browser::download;
use crate::controls::{Button, Icon, Look, Menu};
use crate::store::{Activity, use_store};

#[component]
pub fn ExportMenu() -> impl IntoView {
    let store = use_store();
    let csv = move || {
        store.attempt(async move {
            let file = store.ask(ExportCsv { table: store.transaction.get_untracked() }).await?;
            download(&file.name, &file.blob)
        });
    };
    view! {
        <Menu label="Export" icon=Icon::DOWNLOAD look=Look::Primary disabled=Signal::derive(move || store.activity.get() != Activity::Complete)>
            <Button label="CSV" look=Look::Quiet on_press=csv />
        </Menu>
    }
}
