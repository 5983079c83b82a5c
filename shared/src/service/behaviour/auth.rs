//! How a behaviour proves who is asking.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Secret, Slot};

/// A behaviour's `auth` table. Which keys it needs depends on `kind` and `grant`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Auth {
    pub kind: AuthKind,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token: Option<Secret>,
    /// The header that carries an API key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub header: Option<String>,
    /// The query parameter that carries an API key.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub parameter: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub value: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub grant: Option<Grant>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub authorize_url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub token_url: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client_id: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client_secret: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub client_auth: Option<ClientAuth>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub user: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub password: Option<Secret>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub refresh_token: Option<Secret>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub scopes: Vec<String>,
    /// Sent with the first request of a grant, such as `audience`.
    #[serde(default, skip_serializing_if = "IndexMap::is_empty")]
    pub parameters: IndexMap<String, String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub follow_up: Option<FollowUp>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum AuthKind {
    #[default]
    Bearer,
    Basic,
    ApiKey,
    #[serde(rename = "oauth2")]
    OAuth2,
}

/// How an OAuth client gets its first token.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Grant {
    #[default]
    #[serde(alias = "authorisation_code")]
    AuthorizationCode,
    ClientCredentials,
    Password,
    RefreshToken,
}

/// Where the token endpoint wants the client's secret.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum ClientAuth {
    #[default]
    Basic,
    Body,
}

/// A header whose value comes from a call made with the new token, such as a tenant's id.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct FollowUp {
    pub header: String,
    pub url: String,
    /// Leads to each value that the header could take.
    pub path: String,
    /// Leads to a name for each of those values.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub label_path: Option<String>,
    /// The value or the name to take, where there are several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub choose: Option<String>,
}

impl Auth {
    pub fn grant(&self) -> Grant {
        self.grant.unwrap_or_default()
    }

    pub(super) fn slots(&mut self) -> impl Iterator<Item = Slot<'_>> {
        // Some services take an API key as the user name, with no password.
        let user_is_key = self.password.as_ref().is_none_or(|password| *password == Secret::default());
        let slots = [
            ("token", true, &mut self.token),
            ("value", true, &mut self.value),
            ("client_id", false, &mut self.client_id),
            ("client_secret", true, &mut self.client_secret),
            ("user", user_is_key, &mut self.user),
            ("password", true, &mut self.password),
            ("refresh_token", true, &mut self.refresh_token),
        ];
        slots.into_iter().filter_map(|(name, confidential, value)| {
            Some(Slot { name: format!("auth.{name}"), confidential, value: value.as_mut()? })
        })
    }
}
