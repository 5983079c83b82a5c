//! Turns nested JSON and XML into linked, typed tables.
//!
//! The engine opens no file or socket and reads no clock, so the same code runs natively and as WebAssembly.

pub mod advice;
pub mod dataset;
pub mod definition;
pub mod detect;
pub mod diagnostic;
pub mod excerpt;
pub mod export;
pub mod input;
mod names;
pub mod path;
pub mod profile;
pub mod read;
mod scan;
pub mod service;
pub mod stored;
pub mod summary;
pub mod table;
pub mod value;

pub use definition::Definition;
pub use diagnostic::{Diagnostic, Result};
pub use input::Document;
pub use scan::MAX_DEPTH;
