//! The code that a first table seldom needs, by how its functions' names start.
//!
//! A browser test checks that a first table does without these parts, and holds what is left to its budget.

pub struct Part {
    pub name: &'static str,
    takes: &'static [&'static str],
    leaves: &'static [&'static str],
}

/// The parts of a package's module. Each is split off what the ones before it left.
pub fn of(package: &str) -> &'static [Part] {
    match package {
        "pleach-page" => &[PANELS, EDITOR],
        "pleach-worker" => &[ENGINE_REST, TOML, DETECTION],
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
        "pleach_core::lookup::asker",
        "pleach_core::lookup::call",
        "pleach_core::lookup::fetcher::Route",
        "pleach_core::lookup::search",
        "pleach_core::lookup::trial",
        "pleach_core::path::jpath::evaluate",
        "pleach_core::path::load",
        "pleach_core::path::tree",
        "pleach_core::path::xpath::evaluate",
        "pleach_core::read::trees",
        "pleach_core::run::Stages>::accept",
        "pleach_core::run::calculation",
        "pleach_core::run::chunk",
        "pleach_core::run::plan::Planner>::calculation",
        "pleach_core::run::Run>::work",
        "pleach_core::run::stepped",
        "pleach_core::service",
        "pleach_worker::service::transport",
        "bigdecimal",
        "core::num::imp::flt2dec",
        "jiff::fmt::strtime",
        "num_bigint",
        "pleach_core::path::xpath::document",
        // Mistakes, repeated keys and formats.
        "&jiff",
        "core::fmt::builders",
        "core::fmt::float",
        "core::slice::sort::unstable::ipnsort::<pleach_core::table::Misfit",
        "jiff::fmt::temporal::printer::DateTimePrinter>::print_posix",
        "jiff::zoned",
        "serde_core::de::Unexpected",
        "str as core::fmt::Debug",
        "jiff::error",
        "jiff::fmt::friendly",
        "jiff_core::bounds",
        "core::str::iter::EscapeDebug",
        "pleach_core::path::diagnose",
        "pleach_core::path::respell",
        "pleach_core::read::stream::Stream>::forget",
        "pleach_core::value::date::DateFormat",
        "pleach_core::stored::locate",
        "pleach_core::stored::mistake",
    ],
    leaves: &[
        "::now",
        "Chunk>::len",
        "Default>::default",
        "::Listen>",
        "::Open>",
        "::Detect>",
        "::Parse>",
        "::Read>",
        "::Rows>",
        "::Cancel>",
    ],
};

/// For definitions that were not detected just now.
const TOML: Part = Part {
    name: "toml",
    takes: &[
        "pleach_core::definition::Definition>::checked",
        "pleach_core::stored::read",
        "toml_edit::de",
        "toml_edit::parser",
        "toml_parser",
    ],
    leaves: &[],
};

/// For sources that come with no definition. The pass over the input stays behind, where its machine code is shared.
const DETECTION: Part = Part { name: "detect", takes: &["pleach_core::detect"], leaves: &[] };

const PANELS: Part = Part {
    name: "panels",
    takes: &[
        "core::fmt::builders",
        "pleach_core::definition::lookup",
        "pleach_core::service::trace",
        "pleach_page::store::Store>::start::<<pleach_page::store::Store>::fetch",
        "serde_core::de::Unexpected",
        "str as core::fmt::Debug",
        "pleach_core::service::behaviour",
        "pleach_core::service::curl",
        "pleach_core::service::paging",
        "pleach_core::service::redact",
        "core::fmt::float",
        "pleach_page::lookups::editor",
        "pleach_page::lookups::parameters",
        "pleach_page::lookups::stepped",
        "pleach_page::lookups::trial",
        "pleach_page::results::preview::grid::Grid>::copy",
        "pleach_page::results::preview::grid::Grid>::press",
        "pleach_page::store::Store>::edit",
        "pleach_page::store::Store>::recover",
        "pleach_page::store::Store>::traced",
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
    leaves: &["Default>::default", "service::proxy", "shortfall", "Shortfall", "refresh_button", "RefreshButton"],
};

const EDITOR: Part = Part {
    name: "editor",
    takes: &[
        "leptos::component::component_view::<pleach_page::controls::code_box",
        "leptos::component::component_view::<pleach_page::controls::text_box",
        "leptos::for_loop::__component_for::<pleach_page::mapping",
        "leptos::for_loop::__component_for<pleach_page::mapping",
        "leptos::for_loop::__component_for<pleach_page::service",
        "leptos::for_loop::__component_for<pleach_page::source",
        "mountWorkbench",
        "pleach_page::controls::code_box",
        "pleach_page::controls::splitter",
        "pleach_page::controls::text_box",
        "pleach_page::mapping",
        "pleach_page::service::proxy",
        "pleach_page::source",
        "pleach_page::store::Store>::enqueue",
        "pleach_page::store::Store>::fetch",
        "pleach_page::store::Store>::refresh",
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

impl Part {
    pub fn takes(&self, symbol: &str) -> bool {
        // Each crate's name is followed by a hash in brackets.
        let name: String =
            symbol.split('[').map(|piece| piece.split_once(']').map_or(piece, |(_, rest)| rest)).collect();
        // Only the start counts. The compiler merges copies of a generic function, and keeps any one's arguments.
        let is_taken = self.takes.iter().any(|start| name.trim_start_matches('<').starts_with(start));
        // Even what was never used is dropped, and one function boxes every request.
        let is_shared = name.ends_with("::drop") || name.starts_with("pleach_worker::handle::<") && name.ends_with('>');
        is_taken && !is_shared && !self.leaves.iter().any(|piece| name.contains(piece))
    }
}
