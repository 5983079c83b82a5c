//! The `pleach` command, run as a user runs it.

mod folder;
mod reading;
mod query;
mod schema;
