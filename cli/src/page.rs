//! The built page.

pub static FILES: &[(&str, &[u8])] = &[];
