//! The two path languages: JPath for JSON and XPath 1.0 for XML.

mod plain;

pub use plain::{Name, PlainPath, PlainStep, Target};
