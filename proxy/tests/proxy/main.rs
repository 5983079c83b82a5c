//! The client and the server, against scripted services on loopback.

mod bench;
mod demo;
mod faults;
mod guards;
mod limits;
mod mock;
mod oauth;
mod paging;
mod paging_flaws;
mod presets;
mod requests;
mod services_file;
