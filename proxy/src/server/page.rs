//! The workbench's own files.

use axum::http::{StatusCode, Uri, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{MethodRouter, get};

/// Each file's path from the site's root, with no leading slash, and its content.
pub type Files = &'static [(&'static str, &'static [u8])];

/// What a visitor, and the terminal, are told by a binary that was built without its page.
pub const NOT_BUILT: &str = "This pleach was built without its page. Run `./dev run` in a checkout, \
    or build again on a Rust toolchain that has the wasm32-unknown-unknown target.";

pub fn service(files: Files) -> MethodRouter {
    get(move |uri: Uri| async move { file(files, uri.path()) })
}

fn file(files: Files, path: &str) -> Response {
    let mut path = path.trim_start_matches('/').to_owned();
    if path.is_empty() || path.ends_with('/') {
        path.push_str("index.html");
    }
    let Some((_, content)) = files.iter().find(|(name, _)| *name == path) else {
        return (StatusCode::NOT_FOUND, if files.is_empty() { NOT_BUILT } else { "Not found" }).into_response();
    };
    let headers = [
        (header::CONTENT_TYPE, content_type(&path)),
        (header::CACHE_CONTROL, "no-cache"),
        (header::CONTENT_SECURITY_POLICY, "frame-ancestors 'none'"),
        (header::X_FRAME_OPTIONS, "DENY"),
        (header::X_CONTENT_TYPE_OPTIONS, "nosniff"),
        // The files hold nothing private, and a local documentation site may embed the reader from here.
        (header::ACCESS_CONTROL_ALLOW_ORIGIN, "*"),
        (header::REFERRER_POLICY, "no-referrer"),
    ];
    (headers, *content).into_response()
}

fn content_type(path: &str) -> &'static str {
    match path.rsplit('.').next().unwrap_or_default() {
        "html" => "text/html; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "wasm" => "application/wasm",
        "svg" => "image/svg+xml",
        "png" => "image/png",
        "json" => "application/json",
        "xml" => "application/xml",
        _ => "text/plain; charset=utf-8",
    }
}
