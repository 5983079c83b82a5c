//! The list of lookups, and the form for one.

use leptos::prelude::*;
use pleach_core::definition::{Edit, Lookup};

use super::mirror;
use super::trial::TestForm;
use crate::controls::{Button, Empty, Icon, Labelled, Look, Select, TextBox};
use crate::mapping::unused_name;
use crate::service::form::Control::{Choice, Line, Lines, Short};
use crate::service::form::{Setting, form};
use crate::service::pager::pager_form;
use crate::store::use_store;

static REQUEST: [Setting<Lookup>; 2] = [
    Setting { label: "Query URL", control: Line(r#"/Contacts?where=Name=="%[1]""#), place: |one| Some(&mut one.url) },
    Setting { label: "Return path", control: Line("/Contacts[]/ContactID"), place: |one| Some(&mut one.return_path) },
];
static MORE: [Setting<Lookup>; 4] = [
    Setting { label: "Lookup description", control: Line(""), place: |one| Some(&mut one.description) },
    Setting { label: "Lookup headers", control: Lines("X-Region: %[Region]"), place: |one| Some(&mut one.headers) },
    Setting { label: "Cache", control: Choice(&["Off: ask for each row", "On"]), place: |one| Some(&mut one.cache) },
    Setting { label: "Status for not found", control: Short("Such as 404"), place: |one| Some(&mut one.not_found) },
];

#[component]
pub fn LookupsPanel() -> impl IntoView {
    let (store, wanted) = (use_store(), RwSignal::new(0));
    let ids =
        Memo::new(move |_| store.with_definition(|definition| Vec::from_iter(definition.lookups.keys().cloned())));
    let chosen = Signal::derive(move || wanted.get().min(ids.with(Vec::len).saturating_sub(1)));
    let id = Memo::new(move |_| ids.get().into_iter().nth(chosen.get()));
    let add = move || {
        wanted.set(usize::MAX);
        store.edit_with(None, |definition| {
            let taken: Vec<&str> = definition.lookups.keys().map(String::as_str).collect();
            let behaviour = definition.source.as_ref().and_then(|source| source.behaviour.clone());
            vec![Edit::SetLookup {
                id: unused_name("LOOKUP", &taken),
                lookup: Some(Lookup { behaviour, ..Lookup::default() }.into()),
            }]
        });
    };
    let remove = move || store.edit(Vec::from_iter(id.get().map(|id| Edit::SetLookup { id, lookup: None })));
    let no_definition = Signal::derive(move || store.draft.with(Option::is_none));
    let is_empty = Memo::new(move |_| id.with(Option::is_none));
    move || {
        match is_empty.get() {
        true => view! {
            <Empty title="No lookups" advice="A lookup asks a web service for one value, such as a contact's id, for a calculated field or a filter.">
                <Button label="Add lookup" icon=Icon::ADD disabled=no_definition on_press=add />
            </Empty>
        }
        .into_any(),
        false => view! {
            <div class="lookup">
                <div class="trial">
                    <Select label="Lookup" options=ids chosen on_choose=Callback::new(move |index| wanted.set(index)) />
                    <Button label="Add lookup" icon=Icon::ADD on_press=add />
                    <Button label="Remove lookup" icon=Icon::DELETE look=Look::Icon on_press=remove />
                </div>
                <LookupForm id=Signal::derive(move || id.get().unwrap_or_default()) />
            </div>
        }
        .into_any(),
    }
    }
}

#[component]
fn LookupForm(id: Signal<String>) -> impl IntoView {
    let store = use_store();
    let held = Memo::new(move |_| {
        store.with_definition(|definition| definition.lookups.get(&id.get()).cloned()).unwrap_or_default()
    });
    let lookup = mirror(held, move |lookup| {
        store.edit(vec![Edit::SetLookup { id: id.get_untracked(), lookup: Some(lookup.into()) }])
    });
    let rename =
        move |name: String| store.edit(vec![Edit::RenameLookup { id: id.get_untracked(), name: name.trim().into() }]);
    view! {
        <div class="settings">
            <Labelled caption="Lookup id">
                <TextBox label="Lookup id" value=id on_change=Callback::new(rename) />
            </Labelled>
            <BehaviourChoice
                label="Lookup behaviour"
                none="None: a full URL"
                current=Signal::derive(move || lookup.get().behaviour)
                on_choose=Callback::new(move |behaviour| lookup.update(|lookup| lookup.behaviour = behaviour))
            />
            {form(lookup, &REQUEST)}
            <details class="wide">
                <summary>"Headers, cache and paging"</summary>
                <div class="settings">{form(lookup, &MORE)}{pager_form(lookup, |lookup| &mut lookup.paging)}</div>
            </details>
        </div>
        <section class="stack" aria-label="Test"><TestForm id held /></section>
    }
}

/// A choice among the proxy's behaviours. One that only the definition names stays on the list.
#[component]
pub fn BehaviourChoice(
    label: &'static str,
    none: &'static str,
    current: Signal<Option<String>>,
    on_choose: Callback<Option<String>>,
) -> impl IntoView {
    let store = use_store();
    let ids = Memo::new(move |_| {
        let listed = store.web.listing.get().map(|listing| listing.behaviours).unwrap_or_default();
        let mut ids: Vec<_> = std::iter::once(None).chain(listed.into_iter().map(|one| Some(one.id))).collect();
        if !ids.contains(&current.get()) {
            ids.push(current.get());
        }
        ids
    });
    let options = Signal::derive(move || ids.get().into_iter().map(|id| id.unwrap_or(none.into())).collect::<Vec<_>>());
    let chosen = Signal::derive(move || ids.get().iter().position(|id| *id == current.get()).unwrap_or(0));
    let choose = Callback::new(move |index: usize| on_choose.run(ids.get_untracked().into_iter().nth(index).flatten()));
    view! { <Labelled caption=label><Select label options chosen on_choose=choose /></Labelled> }
}
