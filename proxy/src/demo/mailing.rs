//! The demo mailing-list API: a key, offsets, a default of ten records, and a `fields` list.

use axum::extract::{Path, Query};
use axum::http::{HeaderMap, StatusCode};
use axum::response::Response;
use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use super::data::{Data, object};
use super::{Parameters, header, number};

/// It guards nothing, and is in the preset.
const KEY: &str = "demo-mailing-key-us1";
/// More than the default count, so that an unpaged lookup misses the last two.
const AUDIENCES: [&str; 12] = [
    "Orchard News",
    "Trade Customers",
    "Northern Dealers",
    "Southern Dealers",
    "Spring Catalogue",
    "Autumn Catalogue",
    "Pruning Courses",
    "Open Days",
    "Landscape Architects",
    "Schools",
    "Overseas Dealers",
    "Growers' Club",
];

fn problem(status: StatusCode, detail: &str) -> Response {
    let title = status.canonical_reason().unwrap_or_default();
    object! { "type": "about:blank", "title": title, "status": usize::from(status.as_u16()), "detail": detail }
        .into_json(status)
}

fn has_key(authorization: &str) -> bool {
    match authorization.split_once(' ') {
        Some(("Bearer", key)) => key == KEY,
        Some(("Basic", pair)) => {
            BASE64_STANDARD.decode(pair).is_ok_and(|pair| pair.ends_with(format!(":{KEY}").as_bytes()))
        }
        _ => false,
    }
}

fn id(audience: usize) -> String {
    format!("a{:09x}", (audience + 1) * 0x0b3c_5d71)
}

fn size(audience: usize) -> usize {
    if audience == 0 { 1_250 } else { audience * 3 }
}

fn list(audience: usize) -> Data {
    object! { "id": id(audience), "name": AUDIENCES[audience], "stats": object! { "member_count": size(audience) } }
}

fn member(audience: usize, number: usize) -> Data {
    let tags = ["hedging", "fruit"].into_iter().take(number % 3).map(|tag| object! { "name": tag });
    object! {
        "id": format!("m{audience:02}{number:05}"), "email_address": format!("subscriber{number}@example.com"),
        "status": if number % 9 == 8 { "unsubscribed" } else { "subscribed" },
        "list_id": id(audience), "tags": Vec::from_iter(tags),
    }
}

pub async fn resource(Path(resource): Path<String>, Query(parameters): Parameters, headers: HeaderMap) -> Response {
    if !has_key(header(&headers, "authorization")) {
        return problem(StatusCode::UNAUTHORIZED, "The API key is missing or wrong");
    }
    let segments: Vec<&str> = resource.trim_end_matches('/').split('/').collect();
    let audience = (0..AUDIENCES.len()).find(|audience| segments.get(1) == Some(&id(*audience).as_str()));
    let (name, records): (_, Vec<Data>) = match (&segments[..], audience) {
        (["lists"], _) => ("lists", (0..AUDIENCES.len()).map(list).collect()),
        (["lists", _], Some(audience)) => return list(audience).into_json(StatusCode::OK),
        (["lists", _, "members"], Some(audience)) => {
            ("members", (1..=size(audience)).map(|number| member(audience, number)).collect())
        }
        _ => return problem(StatusCode::NOT_FOUND, "The demo has no such resource"),
    };

    let wanted = |field: &str| {
        let fields = parameters.get("fields").map(|fields| fields.split(','));
        fields.is_none_or(|mut fields| fields.any(|asked| asked == field || asked == name && field.contains('.')))
    };
    let (total, count) = (records.len(), number(&parameters, "count").unwrap_or(10).min(1000));
    let mut page: Vec<Data> =
        records.into_iter().skip(number(&parameters, "offset").unwrap_or(0)).take(count).collect();
    for record in &mut page {
        if let Data::Object(members) = record {
            members.retain(|(key, _)| wanted(&format!("{name}.{key}")));
        }
    }
    let total = wanted("total_items").then(|| ("total_items", total.into()));
    Data::Object([(name, page.into())].into_iter().chain(total).collect()).into_json(StatusCode::OK)
}
