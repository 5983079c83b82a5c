//! Reading from web services: requests, pagers and the trace, over a [`Transport`] that the host supplies.

pub mod behaviour;
mod message;
mod paging;
pub mod template;
pub mod trace;
mod transport;

pub use behaviour::Behaviour;
pub use message::{BodyKind, Head, Headers, Method, Reply, Request, header, is_absolute};
pub use paging::{MAX_PAGES, Paging, PagingKind};
pub use template::Quotes;
pub use transport::{Dialect, Transport};
