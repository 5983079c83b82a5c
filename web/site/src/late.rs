//! The engine's code that a first table seldom needs. A browser test holds what is left to its budget.

/// The requests that lead to a first table.
const FIRST_REQUESTS: [&str; 6] = ["::Open>", "::Detect>", "::Parse>", "::Read>", "::Rows>", "::Cancel>"];

/// What those requests reach only for filters, expressions, mistakes, sorting and searching.
const SELDOM: [&str; 14] = [
    "pleach_core::dataset::Dataset>::found",
    "pleach_core::dataset::Dataset>::sorted",
    "pleach_core::expression",
    "pleach_core::lookup",
    "pleach_core::path::diagnose",
    "pleach_core::path::jpath::evaluate",
    "pleach_core::path::load",
    "pleach_core::path::tree",
    "pleach_core::path::xpath::evaluate",
    "pleach_core::read::trees",
    "pleach_core::service::paging",
    "pleach_core::stored::mistake",
    "jiff::fmt::strtime",
    "roxmltree",
];

pub fn is_late(symbol: &str) -> bool {
    // Each crate's name is followed by a hash in brackets.
    let function: String =
        symbol.split('[').map(|piece| piece.split_once(']').map_or(piece, |(_, rest)| rest)).collect();
    if function.starts_with("pleach_worker::handle::<") {
        return !FIRST_REQUESTS.iter().any(|request| function.contains(request));
    }
    // Even what was never used is dropped.
    SELDOM.iter().any(|part| function.contains(part)) && !function.contains("drop")
}
