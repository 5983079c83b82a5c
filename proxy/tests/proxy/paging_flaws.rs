//! Pages that look like the last and are not, and pages that overlap.

use pleach_core::Definition;
use pleach_core::input::Document;
use pleach_core::run::{Options, Run};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has, failure, records};
use crate::mock::{Mock, ok, status};
use crate::paging::{PAGE, Service, page, read};

#[tokio::test]
async fn an_error_in_place_of_records_fails_on_any_page() {
    let cases = [
        (200, r#"{"items":[],"error":"backend timeout"}"#, "backend timeout"),
        (200, r#"{"items":[],"errors":[{"message":"shard down"}]}"#, "shard down"),
        (200, r#"{"errors":[{"message":"shard down"}]}"#, "shard down"),
        (200, r#"{"items":[],"meta":{"error":{"code":7,"message":"busy"}}}"#, "busy"),
        (200, r#"{"items":[],"status":"ERROR","message":"quota"}"#, "quota"),
        (200, r#"{"items":null,"status":"error","message":"quota"}"#, "quota"),
        (200, r#"{"items":[],"success":false}"#, r#""success":false"#),
        (202, r#"{"items":[]}"#, "answered 202"),
    ];
    for (code, body, message) in cases {
        for index in [0, 1] {
            let mock = Mock::start(move |seen| match seen.index == index {
                true => status(code, body),
                false => ok(json!({ "items": page(seen) })),
            });
            assert_has(&failure(Bench::new(&mock, &format!("paging = {PAGE}")).read("/a").await), &[message]);
        }
    }
    assert_has(&failure(read("", |_| ok("<R><Error>Too busy</Error><Orders/></R>")).await.0), &["Too busy"]);
}

#[tokio::test]
async fn an_error_beside_records_is_a_warning() {
    let service: Service = |seen| {
        let errors = Vec::from_iter((seen.index < 2).then(|| json!({ "message": "shard down" })));
        ok(json!({ "items": page(seen), "errors": errors }))
    };
    let read = read(PAGE, service).await.0.unwrap();
    read.has_once(0..7);
    assert_has(&read.notes, &["2 pages came with an error", "shard down"]);
}

#[tokio::test]
async fn what_only_looks_like_an_error_is_read_in_silence() {
    let cases: &[(&str, Service)] = &[
        (PAGE, |seen| ok(json!({ "items": page(seen), "error": null, "errors": {}, "ok": true }))),
        (PAGE, |seen| ok(json!({ "items": page(seen), "error": { "code": "ok", "log": "a1" } }))),
        (PAGE, |seen| {
            ok(json!({ "items": page(seen), "total_count": 7, "error": (seen.index == 3).then_some("no such page") }))
        }),
        ("", |_| ok(json!({ "id": 1, "status": "error", "error": "disk full", "files": [] }))),
        ("", |_| status(202, r#"{"ticket":"a1"}"#)),
    ];
    for (paging, service) in cases {
        assert_eq!(read(paging, *service).await.0.unwrap().notes, "");
    }
}

#[tokio::test]
async fn a_page_0_is_not_skipped_in_silence() {
    for (name, count, total) in [("nbHits", 7, 7), ("total", 7, 7), ("count", 2, 2), ("totalPages", 3, 7)] {
        let mock =
            Mock::start(move |seen| ok(json!({ "hits": records(seen.number("page") * 3, 3, total), name: count })));
        let from_zero = r#"paging = { kind = "page", parameter = "page", start = 0 }"#;
        assert_has(&failure(Bench::new(&mock, &format!("paging = {PAGE}")).read("/a").await), &[from_zero]);
        Bench::new(&mock, from_zero).read("/a").await.unwrap().has_once(0..total);
    }
    read(PAGE, |_| ok(json!({ "total": 250, "payments": records(0, 2, 2) }))).await.0.unwrap().has_once(0..2);
}

#[tokio::test]
async fn overlapping_pages_are_counted_but_records_that_are_alike_are_not() {
    let cases = [
        (json!([[{ "id": 1 }, { "id": 2 }], [{ "id": 3 }, { "id": 1 }], [{ "id": 3 }]]), "2 records came twice"),
        (json!([[{ "t": 1 }, { "t": 2 }, { "t": 3 }], [{ "t": 2 }, { "t": 3 }, { "t": 4 }]]), "2 records came twice"),
        (json!([[1, 2, 3, 4, 5], [5, 6, 7, 8, 9]]), "1 record came twice"),
        (json!([[{ "user_id": 1 }, { "user_id": 2 }], [{ "user_id": 2 }, { "user_id": 3 }]]), ""),
        (json!([[1, 1, 2, 3, 4, 5], [4, 5, 6, 7, 8]]), ""),
    ];
    for (pages, warning) in cases {
        let mock = Mock::start(move |seen| ok(pages.get(seen.index).unwrap_or(&Value::Array(Vec::new()))));
        let notes = Bench::new(&mock, &format!("paging = {PAGE}")).read("/a").await.unwrap().notes;
        assert!(notes.contains(warning) && notes.is_empty() == warning.is_empty(), "{warning}: {notes}");
    }
}

#[tokio::test]
async fn a_repeated_record_does_not_make_up_for_a_missing_one() {
    let service: Service = |seen| ok(json!({ "total_count": 6, "items": records([0, 2, 9][seen.index], 3, 6) }));
    assert_has(&failure(read(PAGE, service).await.0), &["after 5 records", "counts 6"]);
}

/// The messages of a run that looks up the record 5.
async fn looked_up(service: Service) -> pleach_core::Result<String> {
    let text = r#"version = 1
        format = "json"
        entry_point = "/"
        lookups.L = { behaviour = "S", url = "/a", return_path = "/results[id=%[1]]/name" }
        [[transactions]]
        name = "T"
        fields = [{ name = "found", type = "text", expression = 'WebserviceLookup("L", 5, False)' }]"#;
    let mock = Mock::start(service);
    let (bench, mut run) = (Bench::new(&mock, ""), Run::new(&Definition::from_toml("", text)?, Options::default())?);
    run.start(&Document::from_bytes("", "[{}]"))?;
    while run.next_batches(&bench.client).await?.is_some() {}
    Ok(run.finish()?.diagnostics.iter().map(ToString::to_string).collect())
}

#[tokio::test]
async fn a_lookup_tells_of_what_it_did_not_see() {
    let first_page = looked_up(|seen| ok(json!({ "results": page(seen), "paging": { "next": { "after": "3" } } })));
    assert_has(&failure(first_page.await), &["no pager is set", "/paging/next/after"]);
    let partial = looked_up(|seen| ok(json!({ "results": page(seen), "errors": ["shard down"] })));
    assert_has(&partial.await.unwrap(), &["shard down"]);
}
