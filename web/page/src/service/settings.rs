//! The settings of a behaviour, as its editor shows them.

use pleach_core::service::behaviour::AuthKind::{self, ApiKey, Basic, Bearer, OAuth2};
use pleach_core::service::behaviour::{Auth, ClientAuth, FollowUp, Grant};
use pleach_core::service::{Behaviour, Quotes};

use super::form::Control::{Choice, Line, Lines, Password, Short};
use super::form::{Setting, Textual, choice};
use crate::controls::optional;

const KINDS: [AuthKind; 4] = [Bearer, Basic, ApiKey, OAuth2];
const GRANTS: [&str; 4] = ["Authorisation code", "Client credentials", "Password", "A given refresh token"];
choice!(Grant: Grant::AuthorizationCode, Grant::ClientCredentials, Grant::Password, Grant::RefreshToken);
choice!(ClientAuth: ClientAuth::Basic, ClientAuth::Body);
choice!(Quotes: Quotes::Double, Quotes::Backslash);

/// A behaviour under its id.
#[derive(Clone, Default, PartialEq)]
pub struct Draft {
    pub id: String,
    pub behaviour: Behaviour,
}

macro_rules! own {
    ($label:literal, $control:expr, $field:ident) => {
        Setting { label: $label, control: $control, place: |draft| Some(&mut draft.behaviour.$field) }
    };
}

/// A setting of the authentication, where its kind and its grant match the pattern.
macro_rules! auth {
    ($label:literal, $control:expr, $field:ident, $applies:pat) => {
        Setting {
            label: $label,
            control: $control,
            place: |draft| {
                Some(
                    &mut draft
                        .behaviour
                        .auth
                        .as_mut()
                        .filter(|auth| matches!((auth.kind, auth.grant()), $applies))?
                        .$field,
                )
            },
        }
    };
}

macro_rules! follow_up {
    ($label:literal, $control:expr, $field:ident) => {
        Setting {
            label: $label,
            control: $control,
            place: |draft| Some(&mut draft.behaviour.auth.as_mut()?.follow_up.as_mut()?.$field),
        }
    };
}

macro_rules! limit {
    ($label:literal, $hint:literal, $field:ident) => {
        Setting {
            label: $label,
            control: Short($hint),
            place: |draft| Some(&mut draft.behaviour.rate_limit.get_or_insert_default().$field),
        }
    };
}

pub static GENERAL: [Setting<Draft>; 4] = [
    Setting { label: "Id", control: Short("SHOP"), place: |draft| Some(&mut draft.id) },
    own!("Description", Short(""), description),
    own!("Base URL", Line("https://api.example.com/v1"), base_url),
    own!("Headers for every request", Lines("Accept: application/json"), headers),
];

pub static AUTHENTICATION: [Setting<Draft>; 20] = [
    own!("Authentication", Choice(&["None", "Bearer token", "Basic", "API key", "OAuth 2.0"]), auth),
    auth!("Token", Password, token, (Bearer, _)),
    auth!("Key", Password, value, (ApiKey, _)),
    auth!("In the header", Short("X-API-Key"), header, (ApiKey, _)),
    auth!("Or in the parameter", Short("api_key"), parameter, (ApiKey, _)),
    auth!("Grant", Choice(&GRANTS), grant, (OAuth2, _)),
    auth!("Authorisation URL", Line(""), authorize_url, (OAuth2, Grant::AuthorizationCode)),
    auth!("Token URL", Line(""), token_url, (OAuth2, _)),
    auth!("Client id", Short(""), client_id, (OAuth2, _)),
    auth!("Client secret", Password, client_secret, (OAuth2, _)),
    auth!("User", Short(""), user, (Basic, _) | (OAuth2, Grant::Password)),
    auth!("Password", Password, password, (Basic, _) | (OAuth2, Grant::Password)),
    auth!("Refresh token", Password, refresh_token, (OAuth2, Grant::RefreshToken)),
    auth!("Scopes", Line("Separated by spaces"), scopes, (OAuth2, _)),
    auth!("Secret sent in", Choice(&["A Basic header", "The body"]), client_auth, (OAuth2, _)),
    auth!("Header from a follow-up call", Short("Such as a tenant's id"), follow_up, (OAuth2, _)),
    follow_up!("Follow-up URL", Line(""), url),
    follow_up!("Path to its values", Short("/tenantId"), path),
    follow_up!("Path to their names", Short("/tenantName"), label_path),
    auth!("Further grant parameters", Lines("audience: https://api.example.com"), parameters, (OAuth2, _)),
];

pub static LIMITS: [Setting<Draft>; 8] = [
    limit!("Most requests", "No limit", requests),
    limit!("In seconds", "60", seconds),
    limit!("Most at once", "8", concurrent),
    own!("Retries", Short("4"), retries),
    own!("Timeout in seconds", Short("60"), timeout_seconds),
    own!("Largest reply in MB", Short("1,024"), max_reply_megabytes),
    own!("A quote in a filter is", Choice(&["Doubled", "After a backslash"]), quotes),
    own!("Path to an error's text", Short("Found unaided"), error_path),
];

/// Its kind. Another kind starts blank, so that no secret lingers unseen.
impl Textual for Option<Auth> {
    fn text(&self) -> String {
        self.as_ref().map_or(0, |auth| auth.kind as usize + 1).to_string()
    }

    fn set_text(&mut self, text: String) {
        let kind = text.parse().ok().and_then(|index: usize| KINDS.get(index.checked_sub(1)?));
        *self = kind.map(|kind| Auth { kind: *kind, ..Auth::default() });
    }
}

/// Its header, without which there is no call.
impl Textual for Option<FollowUp> {
    fn text(&self) -> String {
        self.as_ref().map(|follow_up| follow_up.header.clone()).unwrap_or_default()
    }

    fn set_text(&mut self, text: String) {
        *self = optional(text).map(|header| FollowUp { header, ..self.take().unwrap_or_default() });
    }
}
