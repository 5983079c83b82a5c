//! The code that a first table seldom needs, by pieces of its functions' names.
//!
//! A browser test checks that a first table does without these parts, and holds what is left to its budget.

use crate::split::Reached;

pub struct Part {
    pub name: &'static str,
    takes: &'static [&'static str],
    leaves: &'static [&'static str],
}

/// The parts of a package's module. Each is split off what the ones before it left.
pub fn of(package: &str) -> &'static [Part] {
    match package {
        "pleach-page" => &[PANELS, EDITOR],
        "pleach-worker" => &[ENGINE_REST],
        _ => &[],
    }
}

const ENGINE_REST: Part = Part {
    name: "rest",
    takes: &[
        "pleach_worker::handle::<",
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
        "pleach_worker::service::transport",
        "bigdecimal",
        "core::num::imp::flt2dec",
        "jiff::fmt::strtime",
        "num_bigint",
        "roxmltree",
        // Mistakes.
        "as core::fmt::Debug>",
        "jiff::error",
        "jiff_core::bounds",
        "pleach_core::path::diagnose",
        "pleach_core::stored::locate",
        "pleach_core::stored::mistake",
    ],
    leaves: &["::Listen>", "::Open>", "::Detect>", "::Parse>", "::Read>", "::Rows>", "::Cancel>"],
};

const PANELS: Part = Part {
    name: "panels",
    takes: &[
        "pleach_core::service::behaviour",
        "pleach_core::service::trace::Exchange as",
        "pleach_page::lookups",
        "pleach_page::mapping::changes::__component_changes::",
        "pleach_page::mapping::settings",
        "pleach_page::mapping::toml",
        "pleach_page::results::diagram",
        "pleach_page::results::export::Exporting>::run",
        "pleach_page::results::problems::__component",
        "pleach_page::service",
        "pleach_page::source::tree",
        "pleach_page::workbench::sharing::__component_link_form",
    ],
    leaves: &["service::proxy", "shortfall", "Shortfall", "refresh_button", "RefreshButton"],
};

const EDITOR: Part = Part {
    name: "editor",
    takes: &[
        "mountWorkbench",
        "pleach_page::controls::code_box",
        "pleach_page::controls::splitter",
        "pleach_page::controls::text_box",
        "pleach_page::mapping",
        "pleach_page::service::proxy",
        "pleach_page::source",
        "pleach_page::store::Store>::enqueue",
        "pleach_page::store::Store>::fetch",
        "pleach_page::store::Store>::review",
        "pleach_page::workbench",
    ],
    leaves: &[
        "workbench::status::__component_toast",
        "workbench::status::Toast",
        "link::fragment",
        "link::drain",
        "link::Compression",
        "saved::Work",
    ],
};

/// Functions that are no part's own: even what was never used is dropped, and memos of one type compare alike.
const SHARED: &[&str] = &["::drop", ">::new<pleach_page"];

impl Part {
    pub fn takes(&self, symbol: &str, how: Reached) -> bool {
        // Each crate's name is followed by a hash in brackets.
        let name: String =
            symbol.split('[').map(|piece| piece.split_once(']').map_or(piece, |(_, rest)| rest)).collect();
        let has_any = |pieces: &[&str]| pieces.iter().any(|piece| name.contains(piece));
        // One function boxes every request.
        let is_shared = SHARED.iter().any(|piece| name.contains(piece))
            || name.starts_with("pleach_worker::handle::<") && name.ends_with('>');
        // The compiler merges the copies of a library's generic function, and keeps the name of any one of them.
        // So where one is called, its arguments say nothing of who needs it.
        let own = name.trim_start_matches('<');
        let is_taken = if how == Reached::ByCall {
            self.takes.iter().any(|piece| own.starts_with(piece))
        } else {
            has_any(self.takes)
        };
        is_taken && !has_any(self.leaves) && !is_shared
    }
}
