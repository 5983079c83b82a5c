//! Turns nested JSON and XML into linked, typed tables.
//!
//! The engine opens no file or socket and reads no clock, so the same code runs natively and as WebAssembly.

pub mod definition;
pub mod diagnostic;
pub mod export;
pub mod input;
pub mod path;
pub mod profile;
pub mod service;
pub mod stored;
pub mod table;

pub use definition::Definition;
pub use diagnostic::{Diagnostic, Result};
pub use input::Document;
