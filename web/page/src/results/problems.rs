//! Problems and suggestions, each with its fix.

use leptos::prelude::*;

use crate::controls::{Empty, Message};
use crate::store::use_store;

const LISTED: usize = 200;

#[component]
pub fn ProblemsPanel() -> impl IntoView {
    let store = use_store();
    let problems = Memo::new(move |_| store.problems());
    move || {
        let problems = problems.get();
        if problems.is_empty() {
            return view! { <Empty title="No problems" advice="Anything doubtful about the source or the definition is listed here, with its fix." /> }.into_any();
        }
        let unlisted = problems.len().saturating_sub(LISTED);
        let items = problems.into_iter().take(LISTED).map(|problem| view! { <li><Message problem /></li> });
        view! {
            <ul class="problems" aria-label="Problems" tabindex="0">{items.collect::<Vec<_>>()}</ul>
            <p class="note muted" hidden=unlisted == 0>{format!("and {unlisted} more")}</p>
        }
        .into_any()
    }
}
