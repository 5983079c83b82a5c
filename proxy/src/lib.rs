//! Sends Pleach's requests with their credentials, rate limits and retries, and serves its page.
//!
//! It reads no records: paging, lookups and parsing belong to `pleach-core`.

pub mod server;
