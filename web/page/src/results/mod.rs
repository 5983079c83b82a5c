//! The pane that shows what the definition makes of the source.

mod diagram;
mod export;
mod preview;
mod problems;

use leptos::prelude::*;
use pleach_core::diagnostic::Severity;

pub use diagram::DiagramPanel;
pub use export::ExportMenu;
pub use preview::PreviewPanel;

use crate::controls::{Tab, Tabs};
use crate::store::use_store;

#[component]
pub fn ResultsPane() -> impl IntoView {
    let store = use_store();
    let problems =
        Signal::derive(move || store.problems().iter().filter(|problem| problem.severity < Severity::Note).count());
    let tabs = vec![
        Tab::new("Preview", || PreviewPanel().into_any()),
        Tab::new("Diagram", || diagram::DiagramPanel().into_any()),
        Tab::new("Trace", || crate::service::TracePanel().into_any()),
        Tab::new("Problems", || problems::ProblemsPanel().into_any()).counting(problems),
    ];
    view! { <Tabs label="Results" tabs /> }
}
