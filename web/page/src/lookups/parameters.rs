//! A definition's parameters, and their values for the rows on show.

use leptos::prelude::*;
use pleach_core::definition::{Edit, FieldType, Parameter};

use super::mirror;
use crate::controls::{Button, Icon, Labelled, Look, TextBox, optional};
use crate::mapping::unused_name;
use crate::service::form::Control::{Choice, Line, Short};
use crate::service::form::{Setting, Textual, form};
use crate::store::use_store;

const TYPES: [&str; 6] = ["Text", "Integer", "Decimal", "Boolean", "Date", "Date/Time"];

static SETTINGS: [Setting<Parameter>; 3] = [
    Setting { label: "Parameter type", control: Choice(&TYPES), place: |one| Some(&mut one.kind) },
    Setting {
        label: "Default",
        control: Short("None"),
        place: |one| one.expression.is_none().then_some(&mut one.default),
    },
    Setting {
        label: "Calculated default",
        control: Line("Such as DateSerial(Year(Now), Month(Now) - 1, 1)"),
        place: |one| Some(&mut one.expression),
    },
];

impl Textual for FieldType {
    fn text(&self) -> String {
        (*self as usize).to_string()
    }

    fn set_text(&mut self, text: String) {
        *self = text.parse().ok().and_then(|index| Self::ALL.into_iter().nth(index)).unwrap_or_default();
    }
}

#[component]
pub fn ParametersPanel() -> impl IntoView {
    let store = use_store();
    let names = move || store.with_definition(|definition| Vec::from_iter(definition.parameters.keys().cloned()));
    let add = move || {
        store.edit_with(None, |definition| {
            let taken: Vec<&str> = definition.parameters.keys().map(String::as_str).collect();
            let parameter = Parameter { default: Some(String::new()), ..Parameter::default() };
            vec![Edit::SetParameter { name: unused_name("Parameter", &taken), parameter: Some(parameter) }]
        });
    };
    view! {
        <div class="stack page">
            <p class="muted">"A parameter is a value that each run can set: %[Name] in a URL, a header or a body, and %Name in an expression."</p>
            <For each=names key=Clone::clone children=|name| view! { <ParameterForm name=Signal::stored(name) /> } />
            <div class="actions">
                <Button label="Add parameter" icon=Icon::ADD disabled=Signal::derive(move || store.draft.with(Option::is_none)) on_press=add />
            </div>
        </div>
    }
}

#[component]
fn ParameterForm(name: Signal<String>) -> impl IntoView {
    let store = use_store();
    let held = Memo::new(move |_| {
        store.with_definition(|definition| definition.parameters.get(&name.get()).cloned()).unwrap_or_default()
    });
    let set = move |parameter| store.edit(vec![Edit::SetParameter { name: name.get_untracked(), parameter }]);
    let parameter = mirror(held, move |parameter| set(Some(parameter)));
    let rename = move |new: String| {
        store.edit(vec![Edit::RenameParameter { parameter: name.get_untracked(), name: new.trim().into() }])
    };
    let value =
        Signal::derive(move || store.parameters.with(|given| given.get(&name.get()).cloned()).unwrap_or_default());
    let give = move |text| store.set_parameter(name.get_untracked(), optional(text));
    view! {
        <div class="settings parameter" role="group" aria-label=name.get_untracked()>
            <Labelled caption="Parameter name">
                <TextBox label="Parameter name" value=name on_change=Callback::new(rename) />
            </Labelled>
            <div class="trial">
                <Labelled caption="Value for this run">
                    <TextBox label="Value for this run" placeholder="The default" value on_change=Callback::new(give) />
                </Labelled>
                <Button label="Remove parameter" icon=Icon::DELETE look=Look::Icon on_press=move || set(None) />
            </div>
            {form(parameter, &SETTINGS)}
        </div>
    }
}
