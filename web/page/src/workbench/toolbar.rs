//! The bar at the top of the window.

use leptos::prelude::*;

use super::library::{Library, SavedList};
use super::saved::storage;
use super::sharing::{ShareMenu, file_name};
use super::shortcuts::ShortcutsButton;
use crate::browser::{blob_of, download};
use crate::controls::{Button, Dialog, FileButton, Glyph, Icon, Look, Menu, TextBox};
use crate::results::ExportMenu;
use crate::store::{Source, Store, use_store};

const THEME: &str = "pleach.theme";

#[component]
pub fn Toolbar(library: Library, source_shown: RwSignal<bool>) -> impl IntoView {
    let (store, browsing) = (use_store(), RwSignal::new(false));
    let no_definition = Signal::derive(move || store.draft.with(Option::is_none));
    let rename = move |name: String| {
        store.name.set(name.trim().into());
        store.edited.set(true);
    };
    let start_new = move || {
        store.start_over();
        store.open(Source::default());
        source_shown.set(true);
    };
    let open_file = Callback::new(move |files: Vec<web_sys::File>| {
        files.into_iter().for_each(|file| store.attempt(async move { store.open_definition_file(&file).await }));
    });
    let source_label =
        Signal::derive(move || if source_shown.get() { "Hide the source" } else { "Show the source" }.to_owned());
    view! {
        <header class="toolbar">
            <h1><Glyph icon=Icon::LOGO /><span>"Pleach"</span></h1>
            <Menu label="File" look=Look::Quiet>
                <Button label="New" icon=Icon::ADD look=Look::Quiet on_press=start_new />
                <Button label="Saved definitions" icon=Icon::TABLE look=Look::Quiet on_press=move || browsing.set(true) />
                <FileButton label="Open a definition file" accept=".toml" look=Look::Quiet on_pick=open_file />
                <Button label="Save as a file" icon=Icon::DOWNLOAD look=Look::Quiet disabled=no_definition on_press=move || save_file(store) />
            </Menu>
            <div class="title">
                <TextBox label="Definition name" value=Signal::derive(move || store.title()) disabled=no_definition on_change=Callback::new(rename) />
            </div>
            <Button label="Undo" icon=Icon::UNDO look=Look::Icon disabled=Signal::derive(move || !store.can_undo()) on_press=move || store.undo() />
            <Button label="Redo" icon=Icon::REDO look=Look::Icon disabled=Signal::derive(move || !store.can_redo()) on_press=move || store.redo() />
            <div class="actions">
                <Button label=source_label icon=Icon::PANEL look=Look::Icon on_press=move || source_shown.update(|shown| *shown = !*shown) />
                <ThemeMenu />
                <ShortcutsButton />
                <ShareMenu />
                <ExportMenu />
            </div>
            <Dialog title="Saved definitions" open=browsing>
                <p class="muted">"Definitions are saved in this browser as you work, each with its document if that is small."</p>
                <SavedList library on_open=Callback::new(move |()| browsing.set(false)) />
            </Dialog>
        </header>
    }
}

pub fn save_file(store: Store) {
    if store.draft.with_untracked(Option::is_some) {
        store.report(blob_of(&store.toml().into()).and_then(|blob| download(&file_name(store), &blob)));
    }
}

#[component]
fn ThemeMenu() -> impl IntoView {
    let show = |theme: &str| _ = document().document_element().map(|root| root.set_attribute("data-theme", theme));
    storage().ok().and_then(|storage| storage.get_item(THEME).ok()?).inspect(|theme| show(theme));
    let button = move |(label, theme): (&'static str, &'static str)| {
        let choose = move || {
            show(theme);
            // Without storage the choice lasts as long as the page, which needs no message.
            _ = storage().map(|storage| storage.set_item(THEME, theme));
        };
        view! { <Button label look=Look::Quiet on_press=choose /> }
    };
    view! {
        <Menu label="Theme" icon=Icon::THEME look=Look::Icon>
            {Vec::from([("Light", "light"), ("Dark", "dark"), ("As the system", "system")].map(button))}
        </Menu>
    }
}
