//! Runs the examples in the manual's tables, each against the document above it.

use super::diagnose::corrected;
use super::{check_queries, column};

/// For each row of each table: the document above it, the table's heading, and the row's cells that are code.
fn examples(page: &str) -> Vec<(&str, &str, Vec<&str>)> {
    let sections: Vec<_> = page.split("```").skip(1).collect();
    let mut examples = Vec::new();
    for [block, prose] in sections.as_chunks().0 {
        let (_language, document) = block.split_once('\n').unwrap();
        for table in prose.split("\n\n").filter(|table| table.starts_with("| Query") || table.starts_with("| Records"))
        {
            let rows = table.lines().skip(2).map(|row| row.split('`').skip(1).step_by(2).collect());
            examples.extend(rows.map(|cells| (document, table.lines().next().unwrap(), cells)));
        }
    }
    assert!(examples.len() >= 20, "only {} examples were found", examples.len());
    examples
}

#[test]
fn the_paths_give_the_results_shown() {
    for (document, heading, cells) in examples(include_str!("../../../../docs/paths.md")) {
        if heading.starts_with("| Query") {
            check_queries(document, &[(cells[0], cells[1])]);
        } else {
            assert_eq!(column(document, cells[0], cells[1]).join(", ").replace('-', "null"), cells[2], "{cells:?}");
        }
    }
}

#[test]
fn the_mistakes_get_the_corrections_shown() {
    for (document, _, cells) in examples(include_str!("../../../../docs/troubleshooting.md")) {
        assert_eq!(corrected(document, &cells[..2].join(": ")).1, cells[2..4].join(": "));
    }
}
