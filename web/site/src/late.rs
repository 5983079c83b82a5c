//! The code that a first table seldom needs. A browser test checks that it does without, and holds it to its budget.

/// The requests that lead to a first table.
const FIRST_REQUESTS: &[&str] = &["::Listen>", "::Open>", "::Detect>", "::Read>", "::Rows>", "::Cancel>"];

/// Parts of the names of functions.
const LATE: &[&str] = &[
    // Sorting, searching, filters, expressions and web services.
    "pleach_core::dataset::Dataset>::found",
    "pleach_core::dataset::Dataset>::sorted",
    "pleach_core::dataset::sort",
    "pleach_core::expression",
    "pleach_core::lookup",
    "pleach_core::path::jpath::evaluate",
    "pleach_core::path::load",
    "pleach_core::path::tree",
    "pleach_core::path::xpath::evaluate",
    "pleach_core::read::trees",
    "pleach_core::service::paging",
    "bigdecimal",
    "jiff::fmt::strtime",
    "num_bigint",
    "roxmltree",
    // Definitions that were not detected just now.
    "pleach_core::definition::Definition>::checked",
    "toml_edit::de",
    "toml_edit::parser",
    "toml_parser",
    // Mistakes.
    "as core::fmt::Debug>",
    "jiff::error",
    "jiff_core::bounds",
    "pleach_core::path::diagnose",
    // Panels and dialogs that start closed.
    "pleach_page::lookups",
    "pleach_page::mapping::changes::__component_changes::",
    "pleach_page::mapping::settings",
    "pleach_page::mapping::toml",
    "pleach_page::results::diagram",
    "pleach_page::results::problems",
    "pleach_page::service::behaviour",
    "pleach_page::service::connection",
    "pleach_page::service::curl",
    "pleach_page::service::form",
    "pleach_page::service::pager",
    "pleach_page::service::request",
    "pleach_page::service::settings",
    "pleach_page::service::trace",
    "pleach_page::source::tree",
    "pleach_page::workbench::sharing::__component_link_form",
];

pub fn is_late(symbol: &str) -> bool {
    // Each crate's name is followed by a hash in brackets.
    let function: String =
        symbol.split('[').map(|piece| piece.split_once(']').map_or(piece, |(_, rest)| rest)).collect();
    if function.starts_with("pleach_worker::handle::<") {
        return !FIRST_REQUESTS.iter().any(|request| function.contains(request));
    }
    // Even what was never used is dropped.
    LATE.iter().any(|part| function.contains(part)) && !function.contains("drop")
}
