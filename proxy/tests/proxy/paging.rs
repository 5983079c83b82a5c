//! Every record exactly once, or a failure that says what to set.

use pleach_core::Definition;
use pleach_core::definition::{Format, Source};
use pleach_core::service::{Dialect, Pages, Paging};
use serde_json::{Value, json};

use crate::bench::{Bench, assert_has, failure, records, source};
use crate::mock::{Answer, Mock, Seen, ok, status};

pub const PAGE: &str = r#"{ kind = "page", parameter = "page" }"#;
const OFFSET: &str = r#"{ kind = "offset", parameter = "offset", size_parameter = "limit", size = 50 }"#;
const CURSOR: &str = r#"{ kind = "cursor", parameter = "cursor", path = "/meta/next_cursor" }"#;
const NEXT_URL: &str = r#"{ kind = "next_url", path = "/next" }"#;

pub type Service = fn(&Seen) -> Answer;

pub async fn read(paging: &str, service: Service) -> (pleach_core::Result<crate::bench::Read>, Mock) {
    let mock = Mock::start(service);
    let settings = if paging.is_empty() { String::new() } else { format!("paging = {paging}") };
    (Bench::new(&mock, &settings).read("/things").await, mock)
}

/// Page `page` of seven records, three at a time.
pub fn page(seen: &Seen) -> Value {
    records((seen.number("page").max(1) - 1) * 3, 3, 7)
}

fn xml(seen: &Seen, name: &str) -> String {
    let start = seen.number(name);
    (start..7.min(start + 3))
        .map(|n| format!("<Order><Id>record-{n}</Id><Line>a</Line><Line>b</Line></Order>"))
        .collect()
}

/// The cursor or offset after a page of three, or null.
fn next(start: usize) -> Option<usize> {
    Some(start + 3).filter(|next| *next < 7)
}

/// A page that takes a token as `parameter` and gives the next under `name`.
fn by_token(seen: &Seen, parameter: &str, name: &str) -> Answer {
    let start = seen.value(parameter).map_or(0, |token| token.strip_prefix("itr/").unwrap().parse().unwrap());
    ok(json!({ "records": records(start, 3, 7), name: next(start).map(|n| format!("itr/{n}")) }))
}

#[tokio::test]
async fn each_pager_reads_every_record_once() {
    let cases: &[(&str, &str, usize, Service)] = &[
        ("a short page is not the end", PAGE, 4, |seen| {
            ok(match seen.number("page") {
                1 => records(0, 2, 7),
                2 => records(2, 1, 7),
                page => records(3 + (page - 3) * 4, 4, 7),
            })
        }),
        ("pages from 0", r#"{ kind = "page", parameter = "p", start = 0 }"#, 4, |seen| {
            ok(records(seen.number("p") * 3, 3, 7))
        }),
        ("a total saves the empty page", r#"{ kind = "page", parameter = "page", total = "/n" }"#, 3, |seen| {
            ok(json!({ "n": 7, "things": page(seen) }))
        }),
        ("has-more", r#"{ kind = "page", parameter = "page", has_more = "/more" }"#, 3, |seen| {
            ok(json!({ "more": seen.number("page") < 3, "data": page(seen) }))
        }),
        ("an end status", r#"{ kind = "page", parameter = "page", end_status = 404 }"#, 4, |seen| {
            if seen.number("page") > 3 { status(404, "") } else { ok(page(seen)) }
        }),
        ("an error past the total", PAGE, 4, |seen| {
            if seen.number("page") > 3 { status(400, "{}") } else { ok(page(seen)).header("X-WP-Total", 7) }
        }),
        ("no content", PAGE, 4, |seen| if seen.number("page") > 3 { status(204, "") } else { ok(page(seen)) }),
        ("the list is left out when empty", PAGE, 4, |seen| {
            ok(if seen.number("page") > 3 { json!({}) } else { json!({ "things": page(seen) }) })
        }),
        ("a longer list that is not the records", PAGE, 4, |seen| {
            ok(json!({ "codes": [1, 2, 3, 4, 5], "things": page(seen) }))
        }),
        ("a [meta, rows] pair", PAGE, 4, |seen| {
            ok(json!([{ "page": seen.number("page"), "pages": 3, "total": 7 }, page(seen)]))
        }),
        ("records under their ids", PAGE, 4, |seen| {
            let by_id = page(seen).as_array().unwrap().iter().map(|r| (format!("k{}", r["id"]), r.clone())).collect();
            ok(json!({ "n": 1, "things": Value::Object(by_id) }))
        }),
        ("JSON Lines", r#"{ kind = "page", parameter = "page", end_status = 404 }"#, 4, |seen| {
            let lines: Vec<String> = page(seen).as_array().unwrap().iter().map(Value::to_string).collect();
            if lines.is_empty() { status(404, "") } else { ok(lines.join("\n")) }
        }),
        ("the last page again and again", PAGE, 4, |seen| ok(records((seen.number("page").min(3) - 1) * 3, 3, 7))),
        ("a clamped size", OFFSET, 4, |seen| ok(json!({ "things": records(seen.number("offset"), 3, 7) }))),
        ("XML, with one record last", OFFSET, 4, |seen| {
            ok(format!("<R xmlns='urn:r'><Orders>{}</Orders></R>", xml(seen, "offset")))
        }),
        ("a cursor", CURSOR, 3, |seen| {
            let start =
                seen.value("cursor").map_or(0, |cursor| cursor.strip_prefix("a+b&=/").unwrap().parse().unwrap());
            ok(
                json!({ "data": records(start, 3, 7), "meta": { "next_cursor": next(start).map(|n| format!("a+b&=/{n}")) } }),
            )
        }),
        ("a cursor that stays on an empty page", CURSOR, 4, |seen| {
            let start = seen.number("cursor");
            ok(json!({ "data": records(start, 3, 7), "meta": { "next_cursor": 7.min(start + 3) } }))
        }),
        ("links relative to the page", NEXT_URL, 3, |seen| {
            let start = seen.number("from");
            ok(json!({ "data": records(start, 3, 7), "next": next(start).map(|n| format!("?from={n}")) }))
        }),
    ];
    for (name, paging, requests, service) in cases {
        let (outcome, mock) = read(paging, *service).await;
        let numbers = outcome.unwrap_or_else(|error| panic!("{name}: {error}")).numbers();
        assert_eq!((numbers, mock.seen().len()), (Vec::from_iter(0..7), *requests), "{name}");
    }
}

#[tokio::test]
async fn a_read_that_may_be_short_fails() {
    let cases: &[(&str, &[&str], Service)] = &[
        (r#"{ kind = "page", parameter = "page", max_pages = 2 }"#, &["limit of 2 pages", "max_pages"], |seen| {
            ok(page(seen))
        }),
        (PAGE, &["after 7 records", "counts 9"], |seen| ok(json!({ "total_count": 9, "things": page(seen) }))),
        (PAGE, &["ignores the `page` pager", "100 records", r#"kind = "none""#], |seen| {
            ok(json!({ "Id": seen.index, "Journals": records(0, 100, 500) }))
        }),
        (PAGE, &["ignores the `page` pager", r#"kind = "next_url""#], |_| {
            ok(json!({ "data": records(0, 3, 7), "next": "/api/x?a=1" }))
        }),
        (PAGE, &["slow down"], |seen| {
            ok(if seen.index == 1 { json!({ "message": "slow down" }) } else { json!({ "things": page(seen) }) })
        }),
        (PAGE, &["answered 404"], |seen| if seen.index == 1 { status(404, "") } else { ok(page(seen)) }),
        (OFFSET, &["repeats the list `/codes`", "`records`"], |seen| {
            ok(json!({ "codes": [1, 2, 3, 4], "orders": records(seen.number("offset"), 3, 7) }))
        }),
        (CURSOR, &["does not reach them", r#"path = "/next_cursor""#], |_| {
            ok(json!({ "data": records(0, 3, 7), "next_cursor": "x" }))
        }),
        (r#"{ kind = "cursor", parameter = "c", path = "/c", has_more = "/more" }"#, &["no way to them"], |_| {
            ok(json!({ "data": records(0, 3, 7), "more": true }))
        }),
        (NEXT_URL, &["leads back"], |seen| {
            ok(json!({ "data": records(seen.index * 3, 3, 99), "next": format!("?n={}", seen.index % 2) }))
        }),
    ];
    for (paging, parts, service) in cases {
        assert_has(&failure(read(paging, *service).await.0), parts);
    }
}

#[tokio::test]
async fn a_cap_of_exactly_the_pages_there_are_is_not_hit() {
    let paging = r#"{ kind = "page", parameter = "page", max_pages = 3 }"#;
    read(paging, |seen| ok(page(seen))).await.0.unwrap().has_once(0..7);
}

#[tokio::test]
async fn an_ignored_pager_gives_no_duplicates_and_says_so() {
    let (outcome, _) = read(PAGE, |seen| ok(json!({ "Id": seen.index, "Accounts": records(0, 7, 7) }))).await;
    let read = outcome.unwrap();
    read.has_once(0..7);
    assert_has(&read.notes, &["ignores the `page` pager"]);
}

#[tokio::test]
async fn with_no_pager_the_one_that_fits_is_named_and_works() {
    let cases: &[(&str, Service)] = &[
        (r#"{ kind = "link_header" }"#, |seen| match seen.number("page").max(1) {
            3 => ok(page(seen)),
            number => ok(page(seen)).header("Link", format!("<?page={}>; rel=next", number + 1)),
        }),
        (r#"{ kind = "page", parameter = "page", total = "/pagination/itemCount" }"#, |seen| {
            let pagination = json!({ "page": seen.number("page").max(1), "pageCount": 3, "itemCount": 7 });
            ok(json!({ "Id": "x", "pagination": pagination, "Invoices": page(seen) }))
        }),
        (r#"{ kind = "offset", parameter = "offset", total = "/total_items" }"#, |seen| {
            ok(json!({ "lists": records(seen.number("offset"), 3, 7), "total_items": 7, "_links": [1, 2, 3, 4] }))
        }),
        (r#"{ kind = "offset", parameter = "startAt", total = "/total" }"#, |seen| {
            ok(
                json!({ "startAt": seen.number("startAt"), "total": 7, "issues": records(seen.number("startAt"), 3, 7) }),
            )
        }),
        (
            r#"{ kind = "cursor", parameter = "starting_after", path = "/data[-1]/id", has_more = "/has_more" }"#,
            |seen| {
                let start = seen.value("starting_after").map_or(0, |_| seen.number("starting_after") + 1);
                ok(json!({ "data": records(start, 3, 7), "has_more": next(start).is_some() }))
            },
        ),
        (r#"{ kind = "cursor", parameter = "pageToken", path = "/nextPageToken" }"#, |seen| {
            let start = seen.number("pageToken");
            ok(json!({ "files": records(start, 3, 7), "nextPageToken": next(start).map(|n| n.to_string()) }))
        }),
        (r#"{ kind = "cursor", parameter = "after", path = "/paging/next/after" }"#, |seen| {
            let paging = next(seen.number("after")).map(|n| json!({ "next": { "after": n.to_string() } }));
            ok(json!({ "results": records(seen.number("after"), 3, 7), "paging": paging }))
        }),
        (r#"{ kind = "cursor", parameter = "cursor", path = "/next" }"#, |seen| by_token(seen, "cursor", "next")),
        (r#"{ kind = "cursor", parameter = "offset", path = "/offset" }"#, |seen| by_token(seen, "offset", "offset")),
        (r#"{ kind = "cursor", parameter = "ExclusiveStartKey", path = "/LastEvaluatedKey" }"#, |seen| {
            let key: Value = seen.value("ExclusiveStartKey").map_or(Value::Null, |key| key.parse().unwrap());
            let start = key["id"]["N"].as_u64().unwrap_or(0) as usize;
            let last = next(start).map(|n| json!({ "id": { "N": n } }));
            ok(json!({ "Items": records(start, 3, 7), "LastEvaluatedKey": last }))
        }),
        (r#"{ kind = "offset", parameter = "from", total = "/hits/total/value" }"#, |seen| {
            let hits = json!({ "total": { "value": 7, "relation": "eq" }, "hits": records(seen.number("from"), 3, 7) });
            ok(json!({ "_shards": { "total": 1 }, "took": 1, "hits": hits }))
        }),
        (r#"{ kind = "offset", parameter = "from" }"#, |seen| {
            let hits =
                json!({ "total": { "value": 5, "relation": "gte" }, "hits": records(seen.number("from"), 3, 7) });
            ok(json!({ "took": 1, "hits": hits }))
        }),
        (r#"{ kind = "page", parameter = "page", start = 0, total = "/nbHits" }"#, |seen| {
            let page = seen.number("page");
            ok(json!({ "hits": records(page * 3, 3, 7), "page": page, "nbPages": 3, "nbHits": 7 }))
        }),
        (r#"{ kind = "page", parameter = "page", start = 0, total = "/totalElements" }"#, |seen| {
            let (page, pageable) = (seen.number("page"), json!({ "offset": seen.number("page") * 3 }));
            let content = records(page * 3, 3, 7);
            ok(json!({ "content": content, "pageable": pageable, "number": page, "totalPages": 3, "totalElements": 7 }))
        }),
        (PAGE, |seen| ok(page(seen)).header("X-WP-Total", 7).header("X-WP-TotalPages", 3)),
        (PAGE, |seen| ok(page(seen)).header("X-Total-Pages", 3)),
        (PAGE, |seen| ok(json!({ "things": page(seen), "nbPages": 3 }))),
        (PAGE, |seen| ok(json!({ "things": page(seen), "next": (seen.number("page") < 3).then_some(2) }))),
        (r#"{ kind = "next_url", path = "/link[relation='next']/url" }"#, |seen| {
            let links = next(seen.number("at"))
                .map(|n| json!({ "relation": "next", "url": format!("{}/api/more?at={n}", seen.origin()) }));
            ok(json!({ "id": "bundle", "link": Vec::from_iter(links), "entry": records(seen.number("at"), 3, 7) }))
        }),
        (r#"{ kind = "next_url", path = "/*:feed/*:link[@rel='next']/@href" }"#, |seen| {
            let link =
                next(seen.number("at")).map(|n| format!("<link rel='next' href='things?at={n}'/>")).unwrap_or_default();
            ok(format!(
                "<feed xmlns='urn:atom'><link rel='self' href='x'/>{link}{}</feed>",
                xml(seen, "at").replace("Order", "entry")
            ))
        }),
    ];
    for (paging, service) in cases {
        assert_has(&failure(read("", *service).await.0), &["no pager is set", paging]);
        read(paging, *service).await.0.unwrap().has_once(0..7);
        read(r#"{ kind = "none" }"#, *service).await.0.unwrap().has_once(0..3);
    }
}

#[tokio::test]
async fn a_whole_reply_is_not_taken_for_a_page() {
    let cases: &[Service] = &[
        |_| ok(json!({ "id": 5, "total": 90, "total_items": 12, "item_count": 12, "lines": records(0, 2, 2) })),
        |_| ok(json!({ "order": { "total": 90 }, "period": { "start": 1 }, "lines": records(0, 2, 2) })),
        |_| ok(json!({ "total": 250, "payments": records(0, 2, 2) })),
        |_| ok(json!({ "name": "record-0 record-1", "next": "https://example.com/comic/2" })),
        |_| ok(json!({ "data": records(0, 2, 2), "pageInfo": { "endCursor": "x", "hasNextPage": false } })),
        |_| ok(json!({ "results": records(0, 2, 2), "next": null, "next_cursor": "", "total_count": 2 })),
        |_| ok(json!({ "id": 5, "next": "chapter-6", "totalPages": 30, "lines": records(0, 2, 2) })),
        |_| ok(json!({ "offset": "+01:00", "tags": { "next": "2.0.0" }, "lines": records(0, 2, 2) })),
        |_| ok(json!({ "totalPages": 2, "pages": records(0, 2, 2), "next": false })),
        |_| ok(json!({ "errors": records(0, 2, 2) })),
    ];
    for service in cases {
        read("", *service).await.0.unwrap().has_once(0..2);
    }
}

#[tokio::test]
async fn the_request_keeps_its_own_start_size_and_pager() {
    let mock = Mock::start(|seen| ok(json!({ "things": records(seen.number("offset"), 3, 7), "total_items": 7 })));
    let bench = Bench::new(&mock, &format!("paging = {OFFSET}"));
    bench.read("/things?limit=3&offset=4").await.unwrap().has_once(4..7);
    let unpaged = Source { paging: Some(Paging::default()), ..source("S", "/things") };
    bench.read_source(unpaged).await.unwrap().has_once(0..3);
    assert_eq!(mock.targets(), ["/api/things?limit=3&offset=4", "/api/things?limit=3&offset=7", "/api/things"]);
}

#[tokio::test]
async fn a_cursor_goes_into_a_body_of_any_kind() {
    let cases = [
        (
            "variables/after",
            r#"{"query":"q","variables":{"min":1.10}}"#,
            r#"{"query":"q","variables":{"min":1.10,"after":"a\"<&"}}"#,
        ),
        ("variables/after", r#"{"query":"q","variables":null}"#, r#"{"query":"q","variables":{"after":"a\"<&"}}"#),
        ("After", "<q><m:After/></q>", "<q><m:After>a&quot;&lt;&amp;</m:After></q>"),
        ("After", "<q><After>0</After></q>", "<q><After>a&quot;&lt;&amp;</After></q>"),
        ("after", "x=1", "x=1&after=a%22%3C%26"),
    ];
    for (parameter, first, second) in cases {
        // As in GraphQL, the last page still has a cursor.
        let mock = Mock::start(|seen| {
            let info = json!({ "endCursor": "a\"<&", "hasNextPage": seen.index == 0 });
            ok(json!({ "data": { "issues": { "nodes": records(seen.index * 3, 3, 5), "pageInfo": info } } }))
        });
        let paths = r#"path = "/data/issues/pageInfo/endCursor", has_more = "/data/issues/pageInfo/hasNextPage""#;
        let bench = Bench::new(
            &mock,
            &format!(r#"paging = {{ kind = "cursor", parameter = "{parameter}", in_body = true, {paths} }}"#),
        );
        bench.read_source(Source { body: Some(first.into()), ..source("S", "") }).await.unwrap().has_once(0..5);
        let sent: Vec<_> = mock.seen().into_iter().map(|seen| (seen.method, seen.body)).collect();
        assert_eq!(sent, [("POST".into(), first.into()), ("POST".into(), second.into())]);
    }
}

#[tokio::test]
async fn xml_for_want_of_accept_is_diagnosed() {
    let mock = Mock::start(|_| ok("<Response><Invoices/></Response>"));
    let bench = Bench::new(&mock, "");
    assert_has(&bench.read("/Invoices").await.unwrap().notes, &["Accept: application/json"]);
    let pages = Pages::new(source("S", "/Invoices").request().unwrap(), None, &Dialect::default()).unwrap();
    let outcome = pages.for_definition(&Definition::new(Format::Json, "/Invoices")).next(&bench.client).await;
    assert_has(&failure(outcome), &["answered in XML, not JSON", "Accept: application/json"]);
}

#[tokio::test]
async fn a_failed_request_can_be_tried_again_but_a_fault_of_the_pages_stays() {
    let mock = Mock::start(|seen| if seen.index == 1 { status(400, "") } else { ok(page(seen)) });
    let client = Bench::with_file("").client;
    let request = Source { url: Some(mock.url.clone()), ..Source::default() }.request().unwrap();
    let paging = Paging { max_pages: Some(2), ..PAGE.parse().unwrap() };
    let mut pages = Pages::new(request, Some(&paging), &Dialect::default()).unwrap();
    for succeeds in [true, false, true, false, false] {
        assert_eq!(pages.next(&client).await.is_ok(), succeeds);
    }
    assert!(!pages.is_done() && mock.seen().len() == 4);
}

#[tokio::test]
async fn a_very_large_reply_can_show_more_too() {
    let mock = Mock::start(|seen| {
        let rows = format!(r#""{}","#, "x".repeat(1 << 20)).repeat(17);
        ok(format!(r#"{{"value":[{rows}""],"{}":"/api/more"}}"#, seen.value("last").unwrap()))
    });
    let bench = Bench::new(&mock, "");
    assert_has(&failure(bench.read("/a?last=@odata.nextLink").await), &["no pager is set"]);
    assert_eq!(bench.read("/a?last=self").await.unwrap().pages.len(), 1);
}

#[tokio::test]
async fn a_reply_of_a_usual_page_size_is_doubted_until_a_pager_is_set() {
    let hundred: Service = |_| ok(records(0, 100, 100));
    assert_has(&read("", hundred).await.0.unwrap().notes, &["exactly 100 records"]);
    assert_eq!(read(r#"{ kind = "none" }"#, hundred).await.0.unwrap().notes, "");
}
