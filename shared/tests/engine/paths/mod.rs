//! The two path languages.

mod diagnose;
mod jpath;
mod manual;
pub mod oracle;
mod syntax;
mod xpath;

use pleach_core::definition::{Format, Namespaces};
use pleach_core::path::{Path, Role, Tree};

fn format_of(document: &str) -> Format {
    if document.trim_start().starts_with('<') { Format::Xml } else { Format::Json }
}

fn namespaces() -> Namespaces {
    [("o".into(), "urn:orders".into())].into()
}

#[track_caller]
fn parse(format: Format, path: &str, role: Role) -> Path {
    Path::parse(format, path, &namespaces(), role).unwrap_or_else(|error| panic!("{path}: {error}"))
}

/// The results of a query, joined by spaces.
fn results(document: &str, path: &Path) -> String {
    let tree = Tree::parse(format_of(document), "test", document).unwrap();
    tree.roots().into_iter().flat_map(|root| tree.query(path, root)).collect::<Vec<_>>().join(" ")
}

#[track_caller]
fn check_queries(document: &str, cases: &[(&str, &str)]) {
    for (path, expected) in cases {
        assert_eq!(results(document, &parse(format_of(document), path, Role::Query)), *expected, "{path}");
    }
}

/// A field's value in each record: `-` for no match, `null`, or the text, with `+` if there were several.
fn column(document: &str, records: &str, field: &str) -> Vec<String> {
    let format = format_of(document);
    let tree = Tree::parse(format, "test", document).unwrap();
    let (records, field) = (parse(format, records, Role::Records), parse(format, field, Role::Field));
    let mut nodes = Vec::new();
    for root in tree.roots() {
        tree.select(&records, root, &mut nodes);
    }
    let cell = |record| match tree.first_value(&field, record) {
        Some(found) => format!("{}{}", found.text.as_deref().unwrap_or("null"), if found.several { "+" } else { "" }),
        None => "-".into(),
    };
    nodes.into_iter().map(cell).collect()
}

#[track_caller]
fn check_columns(document: &str, cases: &[(&str, &str, &str)]) {
    for (records, field, expected) in cases {
        assert_eq!(column(document, records, field).join(","), *expected, "{field} in {records}");
    }
}
