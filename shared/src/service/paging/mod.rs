//! Reading a request page by page.

mod settings;

pub use settings::{MAX_PAGES, Paging, PagingKind};
