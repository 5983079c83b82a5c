//! The few plain pages that the server writes itself.

use axum::http::{StatusCode, header};
use axum::response::{Html, IntoResponse, Response};
use pleach_core::service::template::in_markup;

const LAYOUT: &str = include_str!("notice.html");
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; frame-ancestors 'none'";

/// A page with a heading, paragraphs of text, and links that look like buttons.
pub fn notice(status: StatusCode, title: &str, paragraphs: &[&str], links: &[(&str, &str)]) -> Response {
    let paragraphs = paragraphs.iter().map(|text| format!("<p>{}</p>", in_markup(text)));
    let links = links.iter().map(|(label, url)| format!(r#"<a href="{}">{}</a>"#, in_markup(url), in_markup(label)));
    let content: String = paragraphs.chain(links).collect();
    let headers = [
        (header::CONTENT_SECURITY_POLICY, POLICY),
        (header::REFERRER_POLICY, "no-referrer"),
        (header::CACHE_CONTROL, "no-store"),
    ];
    (status, headers, Html(LAYOUT.replace("{title}", &in_markup(title)).replace("{content}", &content))).into_response()
}
