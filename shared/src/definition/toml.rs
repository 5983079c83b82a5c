//! A definition as TOML text.

use super::Definition;
use crate::diagnostic::{Diagnostic, Location, Result};

impl Definition {
    /// Reads the TOML in `text`; `source` names it in messages.
    pub fn from_toml(source: &str, text: &str) -> Result<Self> {
        toml_edit::de::from_str(text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            Diagnostic::error(error.message()).at(Location::in_text(source, text, offset))
        })
    }

    pub fn to_toml(&self) -> String {
        toml_edit::ser::to_string_pretty(self).expect("a definition holds only what TOML can say")
    }
}
