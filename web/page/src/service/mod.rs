//! Web services in the page: the request, behaviours and the trace.

mod behaviour;
mod connection;
mod curl;
pub mod form;
pub mod pager;
mod proxy;
mod request;
mod settings;
mod trace;

pub use proxy::find_proxy;
pub use request::{RefreshButton, ServicePanel, Shortfall};
pub use trace::TracePanel;
