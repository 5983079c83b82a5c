//! The code that a first table seldom needs, by how its functions' names start.
//!
//! All that only such a function leads to goes with it, so a list names entrances and no more.

pub struct Part {
    pub name: &'static str,
    entrances: &'static [&'static str],
}

/// The function through which the page and the worker call what can wait.
pub const LATER: &str = "pleach_protocol::later";
/// It prints any value, with the tables for fractions and for Unicode.
const WRONG_TYPE: &str = "serde_core::de::Unexpected";

/// The parts of a package's module, in the order that web/static has them. The first is for all that is not in another.
pub fn of(package: &str) -> &'static [Part] {
    match package {
        "pleach-page" => &[PANELS],
        "pleach-worker" => &[ENGINE_REST, TOML, DETECTION, DIAGNOSIS, EXPRESSIONS, TREES, FORMATS],
        _ => &[],
    }
}

/// The last entrance is for the exports of a library's streams, which nothing calls.
const PANELS: Part = Part { name: "panels", entrances: &[LATER, WRONG_TYPE, "intounderlying"] };

const ENGINE_REST: Part = Part {
    name: "rest",
    entrances: &[
        LATER,
        WRONG_TYPE,
        // Sorting, web services, and numbers that are very long or floating-point.
        "pleach_core::dataset::sort",
        "pleach_core::lookup::asker::Asker>::fetch",
        "pleach_core::lookup::call",
        "pleach_core::run::stepped",
        "pleach_core::service",
        "num_bigint",
        "core::fmt::float",
        "f64 as core::str::traits::FromStr",
    ],
};

/// For definitions that were not detected just now.
const TOML: Part = Part {
    name: "toml",
    entrances: &[
        "pleach_core::stored::read",
        "pleach_core::stored::locate",
        "pleach_core::definition::Definition>::checked",
    ],
};

/// For sources that come with no definition. The pass over the input stays behind, where its machine code is shared.
const DETECTION: Part = Part { name: "detect", entrances: &["pleach_core::detect", "pleach_core::stored::write"] };

/// For paths that found nothing, which a list that is always empty is enough for.
const DIAGNOSIS: Part = Part { name: "diagnose", entrances: &["pleach_core::path::diagnose"] };

const EXPRESSIONS: Part =
    Part { name: "expressions", entrances: &["pleach_core::expression", "pleach_core::run::Stages>::accept"] };

/// For paths that cannot be streamed.
const TREES: Part = Part { name: "trees", entrances: &["pleach_core::path::tree", "pleach_core::read::trees"] };

const FORMATS: Part =
    Part { name: "formats", entrances: &["pleach_core::value::date::DateFormat", "jiff::fmt::strtime"] };

impl Part {
    pub fn takes(&self, name: &str) -> bool {
        // Only the start counts: the compiler merges copies of a generic function, and keeps any one's arguments.
        let is_entrance = self.entrances.iter().any(|start| name.trim_start_matches('<').starts_with(start));
        // Even what was never used is dropped.
        is_entrance && !name.ends_with("::drop")
    }
}
