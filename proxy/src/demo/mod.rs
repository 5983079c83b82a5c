//! A made-up accounting API and mailing-list API, with the habits of real ones, to try Pleach with no account.

mod accounting;
mod books;
mod data;
mod identity;
mod mailing;

use std::collections::HashMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use axum::Router;
use axum::extract::Query;
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use axum::routing::{get, post};

use crate::server::html;

type Parameters = Query<HashMap<String, String>>;

/// What the demo remembers, for as long as the server runs.
#[derive(Clone, Default)]
struct Demo(Arc<Mutex<Memory>>);

#[derive(Default)]
struct Memory {
    grants: identity::Grants,
    usage: [accounting::Usage; books::TENANTS.len()],
}

impl Demo {
    fn memory(&self) -> MutexGuard<'_, Memory> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub fn routes() -> Router {
    Router::new()
        .route("/demo", get(about))
        .route("/demo/", get(about))
        .route("/demo/identity/authorize", get(identity::consent))
        .route("/demo/identity/allow", get(identity::allow))
        .route("/demo/identity/token", post(identity::token))
        .route("/demo/connections", get(accounting::connections))
        .route("/demo/accounting/{*resource}", get(accounting::resource))
        .route("/demo/mailing/{*resource}", get(mailing::resource))
        .with_state(Demo::default())
}

async fn about() -> Response {
    let paragraphs = [
        "This is part of Pleach. Its data is made up, and nothing leaves this machine.",
        "The accounting API has /Invoices, /Invoices/ID, /Contacts, /Accounts, /Journals and /Reports/BalanceSheet.",
        "The mailing-list API has /lists and /lists/ID/members.",
        "To use one, add a behaviour from its preset in the workbench.",
    ];
    html::notice(StatusCode::OK, "Demo service", &paragraphs, &[])
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> &'a str {
    headers.get(name).and_then(|value| value.to_str().ok()).unwrap_or_default()
}

fn text<'a>(parameters: &'a HashMap<String, String>, name: &str) -> &'a str {
    parameters.get(name).map_or("", String::as_str)
}

fn number(parameters: &HashMap<String, String>, name: &str) -> Option<usize> {
    text(parameters, name).parse().ok()
}
