//! Services that break off, stall, or send too much.

use std::io::Write;

use flate2::Compression;
use flate2::write::{GzEncoder, ZlibEncoder};

use crate::bench::{Bench, assert_has, failure, records};
use crate::mock::{Manner, Mock, ok, status};

const PAGED: &str = "paging = { kind = 'page', parameter = 'page' }\ntimeout_seconds = 2";

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

/// Fails in `manner` on the second page, `times` times.
fn faulty(manner: Manner, times: usize) -> Mock {
    Mock::start(move |seen| {
        let page = ok(records((seen.number("page") - 1) * 3, 3, 7));
        if (1..=times).contains(&seen.index) { page.but(manner) } else { page }
    })
}

#[tokio::test]
async fn a_page_that_fails_once_is_read_again() {
    for manner in [Manner::Cut, Manner::Reset, Manner::Stall] {
        let bench = Bench::new(&faulty(manner, 1), PAGED);
        bench.read("/a").await.unwrap().has_once(0..7);
        assert!(bench.trace()[1].failure.is_some() && bench.trace()[2].retry == 1);
    }
}

#[tokio::test]
async fn a_page_that_never_arrives_whole_fails_the_read() {
    let cases = [
        (Manner::Cut, "broke off"),
        (Manner::Reset, "broke off"),
        (Manner::Stall, "sent nothing for 2 s"),
        (Manner::CutUnmeasured, "line 1, column"),
    ];
    for (manner, message) in cases {
        let bench = Bench::new(&faulty(manner, 9), &format!("{PAGED}\nretries = 1"));
        assert_has(&failure(bench.read("/a").await), &["page=2", message]);
    }
}

#[tokio::test]
async fn compressed_replies_are_read() {
    let mock = Mock::start(|seen| {
        let text = records(0, 5, 5).to_string();
        let mut deflate = ZlibEncoder::new(Vec::new(), Compression::fast());
        deflate.write_all(text.as_bytes()).unwrap();
        match seen.path() {
            "/api/gzip" => status(200, gzip(text.as_bytes())).header("Content-Encoding", "gzip"),
            "/api/cut" => {
                status(200, gzip(text.as_bytes())).header("Content-Encoding", "gzip").but(Manner::CutUnmeasured)
            }
            "/api/deflate" => status(200, deflate.finish().unwrap()).header("Content-Encoding", "deflate"),
            _ => ok("?").header("Content-Encoding", "br"),
        }
    });
    let bench = Bench::new(&mock, "retries = 0");
    bench.read("/gzip").await.unwrap().has_once(0..5);
    bench.read("/deflate").await.unwrap().has_once(0..5);
    assert_has(&failure(bench.read("/cut").await), &["broke off"]);
    assert_has(&failure(bench.read("/br").await), &["compression `br`"]);
}

#[tokio::test]
async fn a_reply_past_the_limit_is_refused() {
    let mock = Mock::start(|seen| match seen.path() {
        "/api/endless" => ok("[1,2,3],".repeat(1000)).but(Manner::Endless),
        _ => status(200, gzip(&vec![b' '; seen.number("size")])).header("Content-Encoding", "gzip"),
    });
    let bench = Bench::new(&mock, "max_reply_megabytes = 1");
    assert_eq!(bench.get("/packed?size=1048576").await.unwrap().body.size(), 1 << 20);
    for url in ["/packed?size=1048577", "/endless"] {
        assert_has(&failure(bench.get(url).await), &["limit of 1 MB", "max_reply_megabytes"]);
    }
    assert_eq!(mock.seen().len(), 3);
}
