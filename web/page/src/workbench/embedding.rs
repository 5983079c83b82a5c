//! The HTML that shows the present work in another page.

use leptos::prelude::*;

use crate::store::Store;

pub fn copy_embed_code(store: Store) {
    let location = window().location();
    let page = location.origin().unwrap_or_default() + &location.pathname().unwrap_or_default();
    let script = format!("{}pleach.js", page.trim_end_matches(|c| c != '/'));
    let source = store.source.get();
    // What a web service answered may be private, and it was not the user who put it here.
    let sample = store.sample.get().filter(|_| !source.pages);
    let file = source.files.first().filter(|_| !source.pages).map_or("document", |file| &file.name);
    let (attribute, inline, what) = match sample {
        Some(sample) => (String::new(), pre("", &sample), "the embed code, with the document in it"),
        None => {
            let address = String::from(js_sys::encode_uri_component(file));
            (format!(" src=\"{address}\""), String::new(), "the embed code. Put the document where its `src` points")
        }
    };
    // Markdown leaves alone what is inside a div, as far as the first blank line.
    let (script, definition) = (escaped(&script).replace('"', "&quot;"), pre(" data-definition hidden", &store.toml()));
    let code = format!(
        "<div>\n<script type=\"module\" src=\"{script}\"></script>\n\
         <pleach-reader{attribute}>\n{inline}{definition}</pleach-reader>\n</div>\n"
    );
    store.copy(what, code);
}

/// An element whose text is exactly `text`, with no blank line in its source.
fn pre(attributes: &str, text: &str) -> String {
    let line = |line: &str| if line.trim().is_empty() { line.replace('\n', "&#10;") } else { line.into() };
    format!("<pre{attributes}>\n{}</pre>\n", escaped(text).split_inclusive('\n').map(line).collect::<String>())
}

/// Braces too where they pair up, since site generators would take them for a template.
fn escaped(text: &str) -> String {
    let escapes = [("&", "&amp;"), ("<", "&lt;"), ("\r", "&#13;"), ("{{", "&#123;&#123;"), ("{%", "&#123;%")];
    escapes.into_iter().fold(text.into(), |text: String, (from, to)| text.replace(from, to))
}
