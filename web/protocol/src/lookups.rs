//! Testing a lookup.

use serde::{Deserialize, Serialize};

/// Asks for the placeholders of a lookup's URL, headers and return path.
#[derive(Serialize, Deserialize)]
pub struct Placeholders {
    pub toml: String,
    pub id: String,
}

/// Sends a lookup's request, with a value for each of its [`Placeholders`].
#[derive(Serialize, Deserialize)]
pub struct TestLookup {
    pub toml: String,
    pub id: String,
    pub values: Vec<String>,
}
