//! Rows kept to be looked at.

use pleach_core::Document;
use pleach_core::dataset::{Dataset, Outline, RowId, Sort, View};
use pleach_core::detect::detect;
use pleach_core::read::{Options, read_all};
use pleach_core::summary::Summary;
use pleach_core::table::Table;

const ORDERS: &str = r#"[
    {"no": "A", "lines": [{"sku": "bolt", "tags": [{"tag": "Énorme"}]}, {"sku": "nut"}]},
    {"no": "B", "lines": []},
    {"no": "C", "lines": [{"sku": "Washer"}]}]"#;

fn dataset(json: &str) -> Dataset {
    let documents = [Document::from_bytes("", json)];
    let definition = detect(&Summary::of(&documents).unwrap(), &Default::default()).unwrap().definition;
    let mut dataset = Dataset::new(Table::all(&definition, false));
    read_all(&definition, &documents, Options::default()).unwrap().0.into_iter().for_each(|batch| dataset.push(batch));
    dataset
}

/// Each row's first field, marked `+` or `-` if it can be opened or closed, and each heading's count in brackets.
fn shown(dataset: &Dataset, view: View) -> String {
    let window = Outline::new(dataset, view).window(dataset, 0..100, 40);
    let lines = window.lines.iter().map(|line| match &line.row {
        None => format!("[{}]", line.heads),
        Some(row) => {
            let keys = dataset.tables()[line.table].keys().count();
            row.open.map_or("", |open| if open { "-" } else { "+" }).to_owned()
                + row.cells[keys].as_deref().unwrap_or("null")
        }
    });
    lines.collect::<Vec<_>>().join(" ")
}

fn nested(open: &[(usize, u64)], search: &str) -> View {
    let open = open.iter().map(|&(table, id)| RowId { table, id }).collect();
    View { nested: true, open, search: search.into(), ..View::default() }
}

#[test]
fn open_rows_have_their_children_below_them() {
    let orders = dataset(ORDERS);
    assert_eq!(shown(&orders, View::default()), "A B C");
    assert_eq!(shown(&orders, nested(&[], "")), "+A B +C");
    assert_eq!(shown(&orders, nested(&[(0, 1), (0, 3), (1, 1)], "")), "-A [2] -bolt [1] Énorme nut B -C [1] Washer");
    assert_eq!(shown(&orders, nested(&[(1, 1), (0, 99), (7, 1)], "")), "+A B +C");
    assert_eq!(shown(&orders, View { table: 9, ..View::default() }), "");
}

#[test]
fn children_are_found_under_a_parent_that_is_nested_in_itself() {
    let thread = dataset(
        r#"[{"say": "a", "replies": [{"say": "b", "replies": [{"say": "c", "replies": [{"say": "d", "replies": [{"say": "e",
        "replies": [], "likes": [{"by": "E"}]}], "likes": []}], "likes": []}], "likes": [{"by": "B"}]}], "likes": [{"by": "A"}]}]"#,
    );
    let table = thread.tables().iter().position(|table| table.nested).unwrap();
    let open: Vec<_> = (1..=5).map(|id| (table, id)).collect();
    assert!(shown(&thread, View { table, ..nested(&open, "") }).ends_with("-b [1] B c d -e [1] E"));
}

#[test]
fn a_search_ignores_letter_case_and_looks_in_children_when_nested() {
    let orders = dataset(ORDERS);
    assert_eq!(shown(&orders, nested(&[], "WASH")), "+C");
    assert_eq!(shown(&orders, nested(&[], "énorme")), "+A");
    assert_eq!(shown(&orders, nested(&[], "boltnut")), "");
    assert_eq!(shown(&orders, View { search: "b".into(), ..View::default() }), "B");
}

#[test]
fn each_type_sorts_by_its_value_with_nulls_last() {
    for (values, ascending) in [
        ("10, null, 9, -3, 1e1, -20.5", "-20.5 -3 9 10 1e1 null"),
        (
            "9007199254740993, 9007199254740992, -9007199254740992, -9007199254740993",
            "-9007199254740993 -9007199254740992 9007199254740992 9007199254740993",
        ),
        (
            "10000000000000000001, 9999999999999999999, 10000000000000000000",
            "9999999999999999999 10000000000000000000 10000000000000000001",
        ),
        (r#""2026-01-01T00:30:00Z", "2026-01-01T01:00:00+02:00""#, "2026-01-01T01:00:00+02:00 2026-01-01T00:30:00Z"),
        (r#""invoice-b", "Zed", "INVOICE-A", "apple""#, "apple INVOICE-A invoice-b Zed"),
    ] {
        let rows: Vec<String> = values.split(", ").map(|value| format!(r#"{{"v": {value}}}"#)).collect();
        let view = View { sort: Some(Sort { column: 1, descending: false }), ..View::default() };
        assert_eq!(shown(&dataset(&format!("[{}]", rows.join(","))), view), ascending);
    }
    let view = View { sort: Some(Sort { column: 1, descending: true }), ..View::default() };
    assert_eq!(shown(&dataset(r#"[{"v": null}, {"v": 1}, {"v": 2}]"#), view), "2 1 null");
}

#[test]
fn a_window_reaches_any_line_across_batches() {
    let rows: Vec<String> = (1..=30_000).map(|n| format!(r#"{{"n": {n}, "parts": [{{"of": {n}}}]}}"#)).collect();
    let many = dataset(&format!("[{}]", rows.join(",")));
    assert!(many.batches(0).len() > 1);
    let window = Outline::new(&many, nested(&[(0, 30_000)], "")).window(&many, 30_001..30_050, 3);
    assert_eq!((window.line_count, window.row_count, window.lines.len()), (30_002, 30_000, 1));
    assert_eq!(window.lines[0].row.as_ref().unwrap().cells[2].as_deref(), Some("300…"));
}
