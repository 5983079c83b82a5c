//! The built page.

/// Empty without the `page` feature, or on a toolchain that lacks wasm32.
pub static FILES: &[(&str, &[u8])] = include!(concat!(env!("OUT_DIR"), "/page.rs"));
