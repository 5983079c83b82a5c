//! The settings that give a child transaction a request of its own.

use leptos::prelude::*;
use pleach_core::definition::Transaction;

use super::editor::BehaviourChoice;
use super::mirror;
use crate::service::form::Control::{Line, Lines, Short};
use crate::service::form::{Setting, form};
use crate::service::pager::pager_form;
use crate::store::use_store;

static URL: [Setting<Transaction>; 1] = [Setting {
    label: "Stepped URL",
    control: Line("Such as /Invoices/%[InvoiceID]"),
    place: |one| Some(&mut one.url),
}];
static MORE: [Setting<Transaction>; 2] = [
    Setting { label: "Status for no records", control: Short("Such as 404"), place: |one| Some(&mut one.not_found) },
    Setting { label: "Stepped headers", control: Lines("X-Region: %[Region]"), place: |one| Some(&mut one.headers) },
];

#[component]
pub fn SteppedRead() -> impl IntoView {
    let store = use_store();
    let held = Memo::new(move |_| store.with_transaction(Transaction::clone));
    let own = mirror(held, move |changed| {
        store.edit_transaction(store.transaction.get_untracked(), None, |own| *own = changed)
    });
    view! {
        <div class="settings">{form(own, &URL)}</div>
        <p class="muted">"With a URL, the records come from one request for each parent row, whose fields fill the placeholders. The path then starts at the reply, and Refresh Schema proposes the fields."</p>
        <div hidden=move || own.with(|own| own.url.is_none())>
            <div class="settings">
                <BehaviourChoice
                    label="Stepped behaviour"
                    none="The source's"
                    current=Signal::derive(move || own.with(|own| own.behaviour.clone()))
                    on_choose=Callback::new(move |behaviour| own.update(|own| own.behaviour = behaviour))
                />
                {form(own, &MORE)}
                {pager_form(own, |own| &mut own.paging)}
            </div>
        </div>
    }
}
