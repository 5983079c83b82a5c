//! Keys that work anywhere in the window, and the list of all keys.

use leptos::ev;
use leptos::prelude::*;
use web_sys::Element;

use super::toolbar::save_file;
use crate::controls::{Button, Dialog, Icon, Look};
use crate::store::Store;

const KEYS: [(&str, &str); 11] = [
    ("Ctrl Z, Ctrl Shift Z", "Undo, redo"),
    ("Ctrl S", "Save the definition as a file"),
    ("Ctrl Space", "Complete a path or an expression"),
    ("↑ ↓", "Go to another field, transaction or node"),
    ("Alt ↑, Alt ↓", "Move the field"),
    ("Enter", "In the tree: add the value as a field"),
    ("Enter", "In the preview: open the row, or sort by the heading"),
    ("Shift and arrows", "Select cells"),
    ("Ctrl A, Ctrl C", "Select all cells, copy"),
    ("Ctrl Home, Ctrl End", "Go to the first or last row"),
    ("Alt ←, Alt →", "Narrow or widen the column"),
];

pub fn listen(store: Store) {
    window_event_listener(ev::keydown, move |event| {
        if !(event.ctrl_key() || event.meta_key()) || event.alt_key() {
            return;
        }
        // A text box has its own undo.
        let in_text = || {
            event_target::<Element>(&event).matches("textarea, [type=text], [type=search], [type=password]") == Ok(true)
        };
        match event.key().to_ascii_lowercase().as_str() {
            "s" => save_file(store),
            "z" | "y" if in_text() => return,
            "z" if !event.shift_key() => store.undo(),
            "z" | "y" => store.redo(),
            _ => return,
        }
        event.prevent_default();
    });
}

#[component]
pub fn ShortcutsButton() -> impl IntoView {
    let open = RwSignal::new(false);
    let entry = |(keys, effect): (&'static str, &'static str)| view! { <dt><kbd>{keys}</kbd></dt><dd>{effect}</dd> };
    view! {
        <Button label="Keyboard shortcuts" icon=Icon::KEYBOARD look=Look::Icon on_press=move || open.set(true) />
        <Dialog title="Keyboard shortcuts" open>
            <dl class="keys">{Vec::from(KEYS.map(entry))}</dl>
            <p class="muted">"On a Mac, ⌘ works for Ctrl."</p>
        </Dialog>
    }
}
