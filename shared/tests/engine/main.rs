//! The engine through its public interface.

mod dataset;
mod definition_text;
mod excerpt;
mod export;
mod paths;
mod profile;
