//! A behaviour: all that is true of every request to one service.

mod auth;
mod secret;

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

pub use auth::{Auth, AuthKind, ClientAuth, FollowUp, Grant};
pub use secret::{Secret, Slot, is_secret, is_secret_name};

use super::{Dialect, Paging, Quotes};

/// One entry of `services.toml`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Behaviour {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub description: Option<String>,
    pub base_url: String,
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub headers: IndexMap<String, Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub paging: Option<Paging>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub rate_limit: Option<RateLimit>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub quotes: Option<Quotes>,
    /// Leads to the message in a failed reply, where it has no usual name.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error_path: Option<String>,
    /// How often a request that failed for a passing reason is sent again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub retries: Option<u32>,
    /// The longest silence before a request counts as stalled.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub timeout_seconds: Option<u64>,
    /// The largest reply, once decompressed.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub max_reply_megabytes: Option<u64>,
    /// Whether a public proxy lets anyone send it GET requests.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub public: bool,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub auth: Option<Auth>,
    /// Pagers for the paths that page in their own way; `*` stands for one segment.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub endpoints: IndexMap<String, Paging>,
}

/// At most `requests` in any `seconds`, and `concurrent` at once.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct RateLimit {
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub requests: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub seconds: Option<u32>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub concurrent: Option<u32>,
}

impl Behaviour {
    pub fn dialect(&self) -> Dialect {
        let accept = self.headers.iter().find(|(name, _)| name.eq_ignore_ascii_case("accept"));
        Dialect {
            accept: accept.map(|(_, value)| if let Secret::Text(text) = value { text.clone() } else { "…".into() }),
            base_path: self.base_url.splitn(4, '/').nth(3).map(|path| format!("/{path}")).unwrap_or_default(),
            paging: self.paging.clone(),
            endpoints: self.endpoints.clone(),
            quotes: self.quotes.unwrap_or_default(),
            error_path: self.error_path.clone(),
            rate_limit: self.rate_limit.unwrap_or_default(),
        }
    }

    /// Its authentication, if that is OAuth.
    pub fn oauth(&self) -> Option<&Auth> {
        self.auth.as_ref().filter(|auth| auth.kind == AuthKind::OAuth2)
    }

    /// Every setting that may come from the environment.
    pub fn slots(&mut self) -> Vec<Slot<'_>> {
        let headers = self.headers.iter_mut().map(|(name, value)| Slot {
            name: format!("headers.{name}"),
            confidential: is_secret_name(name),
            value,
        });
        headers.chain(self.auth.iter_mut().flat_map(Auth::slots)).collect()
    }
}
