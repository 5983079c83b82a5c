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
use crate::parts::{editing_view, results_view};
use crate::store::use_store;

#[component]
pub fn ResultsPane() -> impl IntoView {
    use_store().wants_review.set_value(true);
    let tabs = vec![
        Tab::new("Preview", || PreviewPanel().into_any()),
        Tab::new("Diagram", || results_view(DiagramPanel)),
        Tab::new("Trace", || editing_view(crate::service::TracePanel)),
        problems_tab(Severity::Suggestion),
    ];
    view! { <Tabs label="Results" tabs /> }
}

/// The Problems tab, with a count of those that are at least `counted`.
pub fn problems_tab(counted: Severity) -> Tab {
    let store = use_store();
    let count = Signal::derive(move || store.problems().iter().filter(|problem| problem.severity <= counted).count());
    Tab::new("Problems", || results_view(problems::ProblemsPanel)).counting(count)
}
