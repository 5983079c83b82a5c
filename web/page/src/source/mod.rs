//! The pane where a source is chosen and looked at.

mod document;
mod examples;
mod tree;

use leptos::prelude::*;

pub use document::{DocumentPanel, PASTED};
pub use examples::Examples;

use crate::controls::{Tab, Tabs};
use crate::parts::editing_view;

#[component]
pub fn SourcePane() -> impl IntoView {
    let tabs = vec![
        Tab::new("Document", || document::DocumentPanel().into_any()),
        Tab::new("Service", || editing_view(crate::service::ServicePanel)),
        Tab::new("Tree", || editing_view(tree::TreePanel)),
    ];
    view! { <Tabs label="Source" tabs /> }
}
