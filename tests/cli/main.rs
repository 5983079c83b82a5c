//! The `pleach` command, run as a user runs it.

mod expressions;
mod folder;
mod query;
mod reading;
mod schema;
