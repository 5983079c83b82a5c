//! The engine through its public interface.

mod definition_text;
mod paths;
mod profile;
