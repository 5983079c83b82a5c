//! The routes behind the page's behaviour editor.

use axum::Json;
use axum::extract::{Path, State};
use pleach_core::service::wire::{Acted, Action, Listed, Listing};

use super::{Refusal, Workbench};
use crate::presets;

pub async fn list(State(Workbench { client, logins, port }): State<Workbench>) -> Result<Json<Listing>, Refusal> {
    let behaviours = client.catalogue.all()?.into_iter().map(|(id, service)| {
        // Whatever is wrong with a token is told when it is used.
        Listed { connection: client.connection(&id).unwrap_or_default(), behaviour: service.withheld(), id }
    });
    let presets = presets::all(port)?.into_iter().map(|(id, behaviour)| Listed { id, behaviour, connection: None });
    Ok(Json(Listing {
        file: client.catalogue.path().display().to_string(),
        redirect_url: logins.redirect_url.clone(),
        behaviours: behaviours.collect(),
        presets: presets.collect(),
    }))
}

pub async fn act(
    State(Workbench { client, logins, .. }): State<Workbench>,
    Path(id): Path<String>,
    Json(action): Json<Action>,
) -> Result<Json<Acted>, Refusal> {
    let mut acted = Acted::default();
    match action {
        Action::Save(behaviour) => acted.cleared = client.catalogue.save(&id, *behaviour)?,
        Action::Remove => {
            // Most behaviours have no token to forget.
            _ = client.disconnect(&id).await;
            client.catalogue.remove(&id)?;
        }
        Action::Connect => acted.consent_url = logins.begin(&id).await?.map(|(url, _)| url),
        Action::Choose(value) => client.choose(&id, &value).await?,
        Action::Disconnect => client.disconnect(&id).await?,
    }
    Ok(Json(acted))
}
