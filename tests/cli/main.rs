//! The `pleach` command, run as a user runs it.

mod folder;
mod query;
mod reading;
mod schema;
