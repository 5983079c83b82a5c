//! Runs the examples in the manual's tables, each against the document above it.

use super::{check_queries, column};

const MANUAL: &str = include_str!("../../../../docs/paths.md");

#[test]
fn the_examples_are_right() {
    let sections: Vec<_> = MANUAL.split("```").skip(1).collect();
    let mut examples = 0;
    for [block, prose] in sections.as_chunks().0 {
        let (_language, document) = block.split_once('\n').unwrap();
        for table in prose.split("\n\n") {
            for row in table.lines().skip(2) {
                let cells: Vec<_> = row.split('`').skip(1).step_by(2).collect();
                if table.starts_with("| Query |") {
                    check_queries(document, &[(cells[0], cells[1])]);
                } else if table.starts_with("| Records |") {
                    assert_eq!(column(document, cells[0], cells[1]).join(", ").replace('-', "null"), cells[2], "{row}");
                } else {
                    continue;
                }
                examples += 1;
            }
        }
    }
    assert!(examples > 30, "only {examples} examples were found");
}
