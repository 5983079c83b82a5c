//! The engine through its public interface.

mod definition_text;
mod export;
mod paths;
mod profile;
