//! The start of a source as a tree, and what a definition reads of it.

use pleach_core::definition::Edit;
use pleach_core::detect::detect;
use pleach_core::excerpt::Excerpt;
use pleach_core::summary::Summary;
use pleach_core::{Definition, Document};

const JSON: &str = r#"{"status": "ok", "data": [
    {"no": 1, "to": {"Tel/Fax": "0113"}, "lines": [{"qty": 2}, {"qty": 2.5}], "grid": [[1, 2], [3]]}, {"no": 2}]}"#;
const XML: &str = r#"<all xmlns="urn:a" xmlns:c="urn:c" generated="2026-01-02">
    <order id="7"><c:name>Ann</c:name><tag>x</tag><tag>y</tag><note>Very <b>late</b></note></order><order id="8"/></all>"#;

fn opened(text: &str) -> (Excerpt, Definition) {
    let document = Document::from_bytes("", text);
    let summary = Summary::of(std::slice::from_ref(&document)).unwrap();
    (Excerpt::of(&document).unwrap(), detect(&summary, &Default::default()).unwrap().definition)
}

fn bare(mut definition: Definition) -> Definition {
    definition.transactions.truncate(1);
    definition.transactions[0].fields.clear();
    definition
}

fn last_labelled(excerpt: &Excerpt, label: &str) -> usize {
    excerpt.entries().iter().rposition(|entry| entry.child.label == label).unwrap()
}

#[test]
fn detection_leaves_only_the_envelope_unmapped() {
    for text in [JSON, XML] {
        let (excerpt, definition) = opened(text);
        assert_eq!(excerpt.marks(&definition)[0].unmapped, 1, "{text}");
    }
}

#[test]
fn a_field_added_for_a_node_reads_that_node() {
    for text in [JSON, XML] {
        let (excerpt, detected) = opened(text);
        let mut definition = bare(detected);
        let is_value =
            |index: &usize| matches!(excerpt.entries()[*index].child.holds, pleach_core::path::Holds::Value(..));
        for entry in (0..excerpt.entries().len()).filter(is_value) {
            let edits = excerpt.add_field(&definition, entry).unwrap();
            definition.apply_all(&edits).unwrap();
            let added = (0, definition.transactions[0].fields.len() - 1);
            assert!(excerpt.marks(&definition)[entry].read_by.contains(&added), "{edits:?}");
        }
        assert_eq!(excerpt.marks(&definition)[0].unmapped, 0);
    }
}

#[test]
fn added_fields_are_named_typed_and_anchored() {
    for (text, label, expected) in [
        (JSON, "Tel/Fax", "to_Tel/Fax Text to/'Tel/Fax' true"),
        (JSON, "qty", "lines_qty Decimal lines[2]/qty true"),
        (JSON, "status", "status Text status false"),
        (XML, "@generated", "all_generated Date /a:all/@generated false"),
        (XML, "tag", "tag Text a:tag[2] true"),
    ] {
        let (excerpt, definition) = opened(text);
        let edits = excerpt.add_field(&bare(definition), last_labelled(&excerpt, label)).unwrap();
        let [Edit::AddField { field, .. }] = edits.as_slice() else { panic!("{edits:?}") };
        assert_eq!(
            format!("{} {} {} {}", field.name, field.kind, field.path.as_ref().unwrap(), field.relative),
            expected
        );
    }
}

#[test]
fn an_added_transaction_has_all_the_like_nodes_as_records() {
    for (text, label, path) in [(JSON, "lines", "lines[]"), (XML, "tag", "a:tag")] {
        let (excerpt, detected) = opened(text);
        let mut definition = bare(detected);
        definition.apply_all(&excerpt.add_transaction(&definition, last_labelled(&excerpt, label)).unwrap()).unwrap();
        assert_eq!(definition.transactions[1].path.as_deref(), Some(path));
        assert_eq!(excerpt.count_records(&definition, 1, path).unwrap(), 2);
    }
}

#[test]
fn a_large_document_is_cut_between_records() {
    for (start, record, end) in [
        (r#"{"data": ["#, r#"{"a": "é", "b": [{"c": 1}]},"#, r#"{"a": "z"}]}"#),
        ("", "{\"a\": \"é\", \"b\": [{\"c\": 1}]}\r\n", ""),
        (
            "\u{feff}<?xml version='1.0'?><n:all xmlns:n='urn:n'\n><list>",
            "<r k='1'><a>é</a><b/></r>\r\n",
            "</list></n:all>",
        ),
    ] {
        let (excerpt, definition) = opened(&format!("{start}{}{end}", record.repeat(50_000)));
        let matches = excerpt.match_field(&definition, 0, &definition.transactions[0].fields[0]).unwrap();
        assert!(!excerpt.is_whole() && excerpt.entries().len() < 6000);
        assert!((5_000..40_000).contains(&matches.records) && matches.matched == matches.records, "{matches:?}");
    }
}

#[test]
fn the_start_reaches_to_the_end_of_a_long_first_value() {
    // The first whole window ends after the text, and inside its end tag.
    let mut document = Document::from_bytes("test", format!("<r><a>{}</a></r>", "x".repeat(600_000)));
    document.window = std::num::NonZeroUsize::new(600_008);
    assert_eq!(Excerpt::of(&document).unwrap().entries().last().unwrap().child.label, "a");
}
