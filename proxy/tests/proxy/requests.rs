//! What is sent, where it goes, and what may be seen of it.

use pleach_core::definition::Source;
use pleach_core::service::trace::{BODY_KEPT, Origin, Watch};
use pleach_core::service::{Headers, Paging, PagingKind};
use serde_json::json;

use crate::bench::{Bench, assert_has, failure, records, source};
use crate::mock::{Mock, ok, status};

const SECRET: &str = "s3cret/+ value=1";
const KEY_IN_HEADER: &str = r#"auth = { kind = "api_key", header = "X-Shop", value = "s3cret/+ value=1" }"#;
const KEY_IN_QUERY: &str = r#"auth = { kind = "api_key", parameter = "k", value = "s3cret/+ value=1" }"#;

fn headers(pairs: &[(&str, &str)]) -> Headers {
    pairs.iter().map(|(name, value)| ((*name).into(), (*value).into())).collect()
}

#[tokio::test]
async fn headers_are_the_requests_over_the_behaviours_over_the_authentications() {
    let mock = Mock::start(|_| ok("[]"));
    let settings = r#"headers = { accept = "b", X-Shop = "b", X-Both = "b" }"#;
    let bench = Bench::new(&mock, &format!("{settings}\n{KEY_IN_HEADER}"));
    bench.read_source(Source { headers: headers(&[("x-both", "r")]), ..source("S", "/a") }).await.unwrap();
    let (seen, traced) = (&mock.seen()[0], &bench.trace()[0].headers);
    assert_eq!(["accept", "x-shop", "x-both"].map(|name| seen.header(name).unwrap()), ["b", "b", "r"]);
    assert!(seen.header("user-agent").unwrap().starts_with("pleach/"));
    let origin = |name: &str| traced.iter().find(|header| header.name.eq_ignore_ascii_case(name)).unwrap().origin;
    assert_eq!(["user-agent", "x-shop", "x-both"].map(origin), [Origin::Default, Origin::Behaviour, Origin::Request]);
    assert_eq!(traced.len(), seen.headers.len() - 1, "the trace has all but Host");
}

#[tokio::test]
async fn a_relative_url_continues_the_base() {
    let mock = Mock::start(|_| ok("[]"));
    let cases = [
        ("/v2", "/Invoices?a=1", "/v2/Invoices?a=1"),
        ("/v2/", "Invoices", "/v2/Invoices"),
        ("/v2/", "//Invoices#top", "/v2/Invoices"),
        ("/graphql", "", "/graphql"),
        ("/v2?version=3&a=0", "/b?a=1", "/v2/b?version=3&a=1"),
        ("", r#"/C?where=Name=="Café A""#, "/C?where=Name==%22Caf%C3%A9%20A%22"),
    ];
    for (base, url, target) in cases {
        let bench = Bench::with_file(format!("version = 1\nbehaviours.S.base_url = '{}{base}'", mock.url));
        bench.get(url).await.unwrap();
        assert_eq!(mock.targets().last().unwrap(), target);
    }
}

#[tokio::test]
async fn each_kind_of_credential_is_sent_and_never_shown() {
    let cases = [
        (r#"auth = { kind = "bearer", token = "s3cret/+ value=1" }"#, "Bearer s3cret/+ value=1"),
        (
            r#"auth = { kind = "basic", user = "me", password = "s3cret/+ value=1" }"#,
            "Basic bWU6czNjcmV0LysgdmFsdWU9MQ==",
        ),
        (r#"auth = { kind = "basic", user = "s3cret/+ value=1" }"#, "Basic czNjcmV0LysgdmFsdWU9MTo="),
        (r#"headers = { X-Api-Key = "s3cret/+ value=1" }"#, SECRET),
        (KEY_IN_HEADER, SECRET),
        (KEY_IN_QUERY, "k=s3cret%2F%2B%20value%3D1"),
    ];
    for (settings, sent) in cases {
        let mock = Mock::start(|seen| {
            let echo =
                json!({ "message": format!("{} {:?}", seen.target, seen.headers) }).to_string().replace('/', "\\/");
            status(if seen.index == 0 { 200 } else { 400 }, echo)
                .header("X-Echo", &seen.target)
                .header("Set-Cookie", "s3cret")
        });
        let bench = Bench::new(&mock, settings);
        let reply = bench.get("/a").await.unwrap();
        assert_has(&format!("{:?}", mock.seen()[0]), &[sent]);
        assert_has(&Watch::default().observe(&reply.head).unwrap().message, &["repeats a secret"]);
        let shown = format!(
            "{:?} {} {} {}",
            reply.head,
            reply.body.text().unwrap(),
            failure(bench.read("/a").await),
            bench.trace_text()
        );
        assert!(!shown.contains("s3cret") && !shown.contains("czNjcmV0"), "{settings}: {shown}");
    }
}

#[tokio::test]
async fn a_short_secret_is_taken_out_of_data_unless_it_is_a_word() {
    let mock = Mock::start(|_| ok(r#"[{"role":"admin"}]"#));
    let bench = Bench::new(&mock, r#"auth = { kind = "basic", user = "me", password = "admin" }"#);
    assert_eq!(bench.read("/a").await.unwrap().pages, [r#"[{"role":"admin"}]"#]);
    let bench = Bench::new(&Mock::start(|_| ok(r#"["key-12"]"#)), r#"auth = { kind = "bearer", token = "key-12" }"#);
    assert_eq!(bench.read("/a").await.unwrap().pages, [r#"["[redacted]"]"#]);
}

#[tokio::test]
async fn a_secret_is_taken_out_of_a_reply_too_large_for_memory() {
    let mock = Mock::start(|_| ok(format!("{SECRET}.").repeat(400_000)));
    let bench = Bench::new(&mock, KEY_IN_HEADER);
    assert!(bench.get("/a").await.unwrap().body.text().unwrap() == "[redacted].".repeat(400_000));
    assert!(bench.trace()[0].reply_body.len() <= BODY_KEPT);
}

#[tokio::test]
async fn secrets_are_known_by_name_too() {
    let mock = Mock::start(|_| status(400, r#"{"message":"no: hidden-2", "x": {"access_token" : "hid\"den-4"}}"#));
    let bench = Bench::with_file("");
    let url = format!("{}/a?page_token=shown&api_key=hidden-1", mock.url);
    let body = Some("<Login><Password>hidden-3</Password></Login>".into());
    let own =
        Source { url: Some(url), headers: headers(&[("Authorization", "Token hidden-2")]), body, ..Source::default() };
    let shown = failure(bench.read_source(own).await) + &bench.trace_text();
    assert!(!shown.contains("den-") && shown.contains("page_token=shown"), "{shown}");
}

#[tokio::test]
async fn a_failure_to_connect_shows_no_key() {
    // The port is this test's, and does not listen.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind(([127, 0, 0, 1], 0).into()).unwrap();
    let port = socket.local_addr().unwrap().port();
    let bench = Bench::with_file(format!(
        "version = 1\n[behaviours.S]\nbase_url = 'http://127.0.0.1:{port}'\nretries = 0\n{KEY_IN_QUERY}"
    ));
    let shown = failure(bench.get("/a").await) + &bench.trace_text();
    assert!(shown.contains("cannot reach") && !shown.contains("s3cret"), "{shown}");
}

#[tokio::test]
async fn a_link_that_echoes_the_key_still_works() {
    let mock = Mock::start(|seen| {
        ok(
            json!({ "data": records(seen.index, 1, 2), "next": (seen.index == 0).then(|| format!("{}&n=2", seen.target)) }),
        )
    });
    let bench = Bench::new(&mock, &format!("paging = {{ kind = 'next_url', path = '/next' }}\n{KEY_IN_QUERY}"));
    bench.read("/a").await.unwrap().has_once(0..2);
    assert_eq!(mock.targets()[1], "/api/a?n=2&k=s3cret%2F%2B%20value%3D1");
}

#[tokio::test]
async fn nothing_is_sent_to_another_origin() {
    let elsewhere = Mock::start(|_| ok("[]"));
    let away = elsewhere.url.clone();
    let home = Mock::start(move |seen| match seen.path() {
        "/api/redirect" => status(302, "").header("Location", &away),
        "/api/link" => ok("[1]").header("Link", format!("<{away}/2>; rel=next")),
        "/api/schemeless" => ok("[1]").header("Link", format!("<{}/2>; rel=next", away.replace("http:", ""))),
        _ => ok("[1]").header("Link", format!("<{}>; rel=next", seen.origin().replace("http:", "https:"))),
    });
    let bench = Bench::new(&home, &format!("paging = {{ kind = 'link_header' }}\n{KEY_IN_HEADER}"));
    for url in
        ["/redirect", "/link", "/schemeless", "/scheme", &elsewhere.url, &home.url.replace("127.0.0.1", "localhost")]
    {
        assert_has(&failure(bench.read(url).await), &["so nothing is sent to"]);
    }
    let disguised = format!("{}@{}", home.url, elsewhere.url.replace("http://", ""));
    assert_has(&failure(bench.read(&disguised).await), &["user name"]);
    let host = Source { headers: headers(&[("Host", "other")]), ..source("S", "/link") };
    assert_has(&failure(bench.read_source(host).await), &["belongs to the connection"]);
    assert!(elsewhere.seen().is_empty());
}

#[tokio::test]
async fn redirects_within_the_origin_keep_the_credentials_and_end() {
    let mock = Mock::start(|seen| match seen.path() {
        "/api/old" => status(301, "").header("Location", "new"),
        "/api/new" => ok("[]"),
        _ => status(307, "").header("Location", "loop"),
    });
    let bench = Bench::new(&mock, KEY_IN_HEADER);
    assert!(bench.get("/old").await.unwrap().head.url.ends_with("/api/new"));
    assert_eq!(mock.seen()[1].header("x-shop"), Some(SECRET));
    assert_has(&failure(bench.get("/loop").await), &["more than 10 redirects"]);
}

#[tokio::test]
async fn with_no_behaviour_a_link_may_leave_but_its_headers_stay() {
    let elsewhere = Mock::start(|seen| match seen.index {
        0 => ok(records(1, 1, 3)).header("Link", "</3>; rel=next"),
        _ => ok(records(2, 1, 3)),
    });
    let away = elsewhere.url.clone();
    let home = Mock::start(move |_| ok(records(0, 1, 3)).header("Link", format!("<{away}/2>; rel=next")));
    let paging = Some(Paging::new(PagingKind::LinkHeader));
    let own = Source { url: Some(home.url.clone()), headers: headers(&[("X-Own", "1")]), paging, ..Source::default() };
    Bench::with_file("").read_source(own).await.unwrap().has_once(0..3);
    assert_eq!(home.seen()[0].header("x-own"), Some("1"));
    assert!(elsewhere.seen().iter().all(|seen| seen.header("x-own").is_none()));
}

#[tokio::test]
async fn a_failed_request_shows_the_services_own_message() {
    let soap = r#"<s:Envelope xmlns:s="urn:s"><s:Body><s:Fault><faultstring>No such order</faultstring></s:Fault></s:Body></s:Envelope>"#;
    let cases = [
        (400, r#"{"ErrorNumber":16,"Type":"QueryParseException","Message":"Bad filter"}"#, "400: Bad filter"),
        (403, r#"{"Title":"Forbidden","Status":403,"Detail":"Wrong tenant"}"#, "403: Forbidden: Wrong tenant"),
        (404, r#"{"type":"x","title":"Not Found","status":404,"detail":"No list"}"#, "404: Not Found: No list"),
        (402, r#"{"error":{"code":"x","message":"Card declined"}}"#, "402: Card declined"),
        (400, r#"{"odd":{"why":"By its path"},"message":"Not this"}"#, "400: By its path"),
        (503, "The service is\n  resting", "503: The service is resting"),
        (502, "<html><head><title>Bad Gateway</title></head></html>", "502: a web page titled “Bad Gateway”"),
        (200, "<!DOCTYPE html><title>Sign in</title>", "a web page titled “Sign in”, not with data"),
        (200, r#"{"data":{"a":[1]},"errors":[{"message":"Field is secret"}]}"#, "200: Field is secret"),
        (200, r#"{"ok":false,"error":"invalid_auth"}"#, "200: invalid_auth"),
        (500, soap, "500: No such order"),
        (200, soap, "200: No such order"),
    ];
    for (code, body, message) in cases {
        let mock = Mock::start(move |_| status(code, body));
        assert_has(&failure(Bench::new(&mock, "retries = 0\nerror_path = '/odd/why'").read("/a").await), &[message]);
    }
}

#[tokio::test]
async fn the_charset_of_a_reply_is_used() {
    let mock = Mock::start(|_| {
        status(200, b"[\"caf\xe9\"]".to_vec()).header("Content-Type", r#"text/html; Charset="ISO-8859-1""#)
    });
    assert_eq!(Bench::new(&mock, "").read("/a").await.unwrap().pages, ["[\"café\"]"]);
}

#[tokio::test]
async fn a_falling_quota_is_reported_once() {
    let mock = Mock::start(|seen| {
        ok("[]")
            .header("X-MinLimit-Remaining", 60 - seen.index * 15)
            .header("X-DayLimit-Remaining", 900 - seen.index * 50)
    });
    let (bench, mut watch, mut warnings) = (Bench::new(&mock, ""), Watch::default(), Vec::new());
    for _ in 0..4 {
        warnings.extend(watch.observe(&bench.get("/a").await.unwrap().head).map(|warning| warning.message));
    }
    assert_eq!(warnings, ["the quota is falling fast: `x-daylimit-remaining` went from 900 to 800"]);
    assert_has(&bench.trace()[3].circumstances(), &["x-daylimit-remaining 750"]);
}
