//! The code that not every first table needs, by how its functions' names start.
//!
//! All that only such a function leads to goes with it, so a list names entrances and no more.

pub struct Part {
    pub name: &'static str,
    entrances: &'static [&'static str],
}

/// The function through which the page and the worker call what can wait.
pub const LATER: &str = "pleach_protocol::parts::later";
/// It prints any value, with the tables for fractions and for Unicode.
const WRONG_TYPE: &str = "serde_core::de::Unexpected";

/// The parts of a package's module, in the order that web/static/parts.js has them.
///
/// No first table needs the one in front. Code that takes two of the others to reach goes in the earlier.
pub fn of(package: &str) -> &'static [Part] {
    match package {
        "pleach-page" => PAGE,
        "pleach-worker" => WORKER,
        _ => &[],
    }
}

const PAGE: &[Part] = &[
    // The last entrance is for the exports of a library's streams, which nothing calls.
    Part { name: "panels", entrances: &[LATER, WRONG_TYPE, "intounderlying"] },
    Part { name: "results", entrances: &["pleach_page::parts::in_results"] },
    Part {
        name: "requests",
        entrances: &[
            "pleach_page::store::Store>::refresh",
            "pleach_page::store::Store>::fetch_rest",
            "pleach_page::store::Store>::traced",
        ],
    },
    Part { name: "editor", entrances: &["pleach_page::reader::editor"] },
    Part { name: "workbench", entrances: &["mountWorkbench"] },
];

const WORKER: &[Part] = &[
    Part {
        name: "rest",
        entrances: &[
            LATER,
            WRONG_TYPE,
            "pleach_core::definition::edit::Edit as serde_core::de::Deserialize",
            // Reads a list where a table belongs.
            "toml_edit::de::array::ArrayDeserializer as serde_core::de::Deserializer>::deserialize_any::<<pleach_core",
            // These put a failure into words.
            "pleach_core::stored::locate",
            "pleach_core::stored::mistake",
            "pleach_core::expression::scope::Scope>::unknown",
            "pleach_core::expression::scope::missing",
            "pleach_core::service::failure::of",
            "str as core::fmt::Debug",
            "toml_edit::error",
        ],
    },
    Part {
        name: "viewing",
        entrances: &[
            "pleach_core::dataset::sort",
            "pleach_core::dataset::Dataset>::found",
            "pleach_worker::handle::<pleach_protocol::exporting::Pack>",
            "pleach_worker::handle::<pleach_protocol::reading::CopyCells>",
            "pleach_worker::handle::<pleach_protocol::reading::Objects>",
        ],
    },
    // Numbers of very many digits, and floating-point ones as text.
    Part {
        name: "numbers",
        entrances: &[
            "pleach_core::expression::number::slowly",
            "num_bigint",
            "core::num::imp::dec2flt::lemire",
            "core::fmt::float",
        ],
    },
    Part {
        name: "seldom",
        entrances: &[
            "pleach_core::scan::xml::attribute_lists",
            "pleach_core::scan::xml::Scanner>::read_doctype",
            "pleach_core::read::stream::Stream>::forget",
            "pleach_core::path::respell",
            "pleach_core::service::paging::parameter::parse",
            "pleach_core::service::paging::settings::Paging as core::fmt::Display",
            "pleach_core::service::retry::http_date",
            "jiff::fmt::rfc2822",
            "toml_datetime::datetime",
            "serde_json::de::Deserializer<serde_json::read::StrRead>>::parse_integer",
        ],
    },
    Part { name: "toml", entrances: &["pleach_core::stored::read", "pleach_core::definition::Definition>::checked"] },
    Part { name: "detect", entrances: &["pleach_worker::handle::<pleach_protocol::reading::Detect>"] },
    Part {
        name: "diagnose",
        entrances: &[
            "pleach_core::path::diagnose",
            "pleach_core::read::unmatched::Sample>::explain",
            "pleach_core::read::unmatched::check_empty",
            "pleach_core::lookup::search::Search>::diagnosis",
        ],
    },
    Part { name: "jpath", entrances: &["pleach_core::path::jpath::evaluate"] },
    Part { name: "xpath", entrances: &["pleach_core::path::xpath::evaluate"] },
    // Apart from the rest of XML, since a lookup's path is parsed before the format of its reply is known.
    Part { name: "xparse", entrances: &["pleach_core::path::xpath::parse"] },
    Part {
        name: "xml",
        entrances: &["pleach_core::scan::xml", "pleach_core::path::xpath::tree", "pleach_core::path::xpath::document"],
    },
    Part { name: "survey", entrances: &["pleach_core::summary::survey"] },
    // For more than twenty items.
    Part {
        name: "sorting",
        entrances: &["core::slice::sort::unstable::ipnsort", "core::slice::sort::stable::driftsort_main"],
    },
    Part {
        name: "trees",
        entrances: &[
            "pleach_core::path::tree",
            "pleach_core::path::load",
            "pleach_core::path::Path>::split",
            "pleach_core::read::trees",
            "f64 as core::str::traits::FromStr",
        ],
    },
    Part {
        name: "service",
        entrances: &[
            "pleach_worker::handle::<pleach_protocol::fetching::Fetch>",
            "pleach_worker::handle::<pleach_protocol::fetching::FetchRest>",
            "pleach_core::service::paging::Pages>::new",
            "pleach_core::service::paging::Pages>::next",
        ],
    },
    Part {
        name: "lookups",
        entrances: &[
            "pleach_core::expression::compile::Compiler>::lookup",
            "pleach_core::lookup::asker::Asker as",
            "pleach_core::lookup::asker::Asker>::fetch",
            "pleach_core::lookup::call",
            "pleach_core::run::plan::Planner>::stepped",
            "pleach_core::run::stepped",
        ],
    },
    Part {
        name: "functions",
        entrances: &[
            "pleach_core::expression::functions::date",
            "pleach_core::expression::functions::format",
            "pleach_core::expression::functions::convert::read_as",
            "pleach_core::expression::evaluate::Block>::aggregate",
            "jiff::civil::datetime::DateTimeArithmetic",
        ],
    },
    Part {
        name: "expressions",
        entrances: &[
            "pleach_core::expression",
            "pleach_core::run::plan::Planner>::calculation",
            "pleach_core::run::parameters::Parameters>::value",
            "pleach_core::run::Stages>::accept",
            "pleach_core::run::Stages>::finish_steps",
        ],
    },
    Part { name: "formats", entrances: &["pleach_core::value::date::DateFormat", "jiff::fmt::strtime"] },
];

impl Part {
    pub fn takes(&self, name: &str) -> bool {
        // Only the start counts: the compiler merges copies of a generic function, and keeps any one's arguments.
        let is_entrance = self.entrances.iter().any(|start| name.trim_start_matches('<').starts_with(start));
        // Even what was never used is dropped.
        is_entrance && !name.ends_with("::drop")
    }
}
