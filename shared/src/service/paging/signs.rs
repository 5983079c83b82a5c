//! What a reply says of further pages, in the words that services use, and the pager that would fetch them.

use std::io::{self, Read};

use super::{Paging, PagingKind, link};
use crate::diagnostic::grouped;
use crate::service::outline::{Outline, Value, simplified};
use crate::service::trace::BODY_KEPT;
use crate::service::{Head, Method, Reply, is_absolute};

const LINKS: [&str; 9] = [
    "odatanextlink",
    "nextlink",
    "nextrecordsurl",
    "nexturl",
    "nextpageurl",
    "nextpageuri",
    "nexthref",
    "nextpage",
    "next",
];
const CURSORS: [&str; 8] = [
    "endcursor",
    "nextcursor",
    "nextpagetoken",
    "nexttoken",
    "nextcontinuationtoken",
    "continuationtoken",
    "nextmarker",
    "nextpagecursor",
];
const HAS_MORE: [&str; 6] = ["hasmore", "hasnextpage", "hasnext", "hasmorepages", "morerecords", "istruncated"];
const TOTALS: [&str; 9] = [
    "totalitems",
    "totalcount",
    "totalsize",
    "totalresults",
    "totalrecords",
    "totalelements",
    "totalentries",
    "odatacount",
    "numfound",
];
/// These count the records only beside other paging values; an order has a total too.
const LOOSE_TOTALS: [&str; 3] = ["itemcount", "total", "items"];
const PAGES: [&str; 3] = ["page", "currentpage", "pagenumber"];
const PAGE_COUNTS: [&str; 4] = ["pagecount", "totalpages", "lastpage", "pages"];
const OFFSETS: [&str; 5] = ["offset", "skip", "startat", "startindex", "start"];
const SIZES: [&str; 4] = ["limit", "perpage", "pagesize", "maxresults"];

/// Evidence of a further page.
pub struct More {
    /// Completes "the reply …".
    pub evidence: String,
    pub paging: Paging,
}

pub struct Signs<'a> {
    pub head: &'a Head,
    pub method: Method,
    /// Absent if the reply holds no list, since one resource has a `next` or a `total` for other reasons.
    pub outline: Option<&'a Outline>,
    /// The path to the last record's id.
    pub last_id: Option<String>,
}

impl Signs<'_> {
    fn value(&self, names: &[&str]) -> Option<&Value> {
        self.outline?.value(names)
    }

    fn number(&self, names: &[&str]) -> Option<(&Value, u64)> {
        names.iter().find_map(|name| self.value(&[name]).and_then(|value| Some((value, value.text.parse().ok()?))))
    }

    /// The number of records on all pages, and the path to it if it is in the body.
    pub fn total(&self) -> Option<(u64, Option<&str>)> {
        let values = self.outline.map_or(&[][..], |outline| &outline.values);
        let is_beside_paging = |total: &Value| {
            let is_paging = |value: &Value| [&PAGES[..], &OFFSETS, &SIZES].concat().contains(&value.name.as_str());
            values.iter().any(|value| value.holder() == total.holder() && is_paging(value))
        };
        let is_resource = self.value(&["id"]).is_some_and(|id| id.depth == 0);
        let in_body = (self.number(&TOTALS).filter(|(total, _)| !is_resource || is_beside_paging(total)))
            .or_else(|| self.number(&LOOSE_TOTALS).filter(|(total, _)| is_beside_paging(total)));
        let in_header = || ["x-total-count", "x-wp-total"].iter().find_map(|name| self.head.header(name)?.parse().ok());
        in_body.map(|(value, total)| (total, Some(value.path.as_str()))).or_else(|| Some((in_header()?, None)))
    }

    /// A link, a cursor, a page count or a flag that shows a further page.
    pub fn next_page(&self) -> Option<More> {
        if link::next(self.head).is_some() {
            return Some(More {
                evidence: "has a `Link` to the next".into(),
                paging: Paging::new(PagingKind::LinkHeader),
            });
        }
        let flag = self.value(&HAS_MORE);
        if flag.is_some_and(|flag| truth(&flag.text) != Some(true)) {
            return None;
        }
        let more = |value: &Value, paging: Paging| More {
            evidence: format!("has `{}`", value.spelled),
            paging: Paging { has_more: flag.map(|flag| flag.path.clone()), ..paging },
        };
        let at = |kind, value: &Value| Paging { path: Some(value.path.clone()), ..Paging::new(kind) };
        let is_link = |value: &&Value| {
            let named = LINKS.contains(&value.name.as_str())
                || value.parent.starts_with("next") && ["href", "url", "uri", "link"].contains(&value.name.as_str());
            named && (is_absolute(&value.text) || value.text.starts_with(['/', '?']) || value.text.contains('?'))
        };
        if let Some(link) = self.outline?.values.iter().find(is_link) {
            return Some(more(link, at(PagingKind::NextUrl, link)));
        }
        let cursor = self.value(&CURSORS).filter(|cursor| !["0", "-1"].contains(&cursor.text.as_str()));
        if let Some(cursor) = cursor.or_else(|| flag.and(self.value(&["cursor", "after", "next"]))) {
            let in_body = self.method == Method::Post;
            let parameter = Some(cursor_parameter(cursor, in_body));
            return Some(more(cursor, Paging { parameter, in_body, ..at(PagingKind::Cursor, cursor) }));
        }
        if let (Some((_, page)), Some((_, count))) = (self.number(&PAGES), self.number(&PAGE_COUNTS)) {
            // A service that counts from 0 shows a page 0 before it could be mistaken.
            let evidence = format!("is page {page} of {}", grouped(count));
            return (page.max(1) < count).then(|| More { evidence, paging: self.by_number() });
        }
        let by_number = self.number(&PAGES).or(self.number(&OFFSETS)).is_some();
        let paging = match self.last_id.clone().filter(|_| !by_number) {
            Some(path) => {
                Paging { parameter: Some("starting_after".into()), path: Some(path), ..Paging::new(PagingKind::Cursor) }
            }
            None => self.by_number(),
        };
        flag.or(self.number(&["nextpage"]).filter(|(_, page)| *page > 1).map(|(value, _)| value))
            .map(|value| more(value, paging))
    }

    /// Any evidence, given that `received` records have come so far.
    pub fn more(&self, received: Option<u64>) -> Option<More> {
        self.next_page().or_else(|| {
            let (total, received) = (self.total()?.0, received?);
            let evidence = format!("brings the records to {} of {}", grouped(received), grouped(total));
            (received < total).then(|| More { evidence, paging: self.by_number() })
        })
    }

    /// A page pager if the reply numbers its page, and else an offset pager.
    fn by_number(&self) -> Paging {
        let total = self.total().and_then(|(_, path)| path.map(Into::into));
        let paged =
            self.number(&PAGES).is_some() || self.number(&PAGE_COUNTS).is_some() || self.value(&["nextpage"]).is_some();
        let (kind, parameter, start) = match self.number(&OFFSETS) {
            Some((offset, start)) => (PagingKind::Offset, offset.spelled.as_str(), (start == 1).then_some(1)),
            None if paged => (PagingKind::Page, "page", self.number(&PAGES).map(|(_, page)| page).filter(|p| *p == 0)),
            None => (PagingKind::Offset, "offset", None),
        };
        Paging {
            parameter: Some(parameter.into()),
            in_body: self.method == Method::Post,
            start,
            total,
            ..Paging::new(kind)
        }
    }
}

/// Whether a name of paging stands near the start or the end of `reply`, which is where an envelope's values are.
pub fn at_either_end(reply: &Reply) -> bool {
    let mut end = Vec::new();
    let read = reply.body.bytes().and_then(|mut bytes| {
        io::copy(&mut bytes.by_ref().take(reply.body.size().saturating_sub(BODY_KEPT as u64)), &mut io::sink())?;
        bytes.read_to_end(&mut end)
    });
    let text = reply.start() + &String::from_utf8_lossy(&end);
    let names = [&LINKS[..], &CURSORS, &HAS_MORE, &TOTALS, &PAGE_COUNTS, &SIZES].concat();
    read.is_err() || text.split(['"', '\'', '<', '>', ':']).any(|word| names.contains(&simplified(word).as_str()))
}

/// The usual name for sending a cursor back: `next_cursor` as `cursor`, `nextPageToken` as `pageToken`.
fn cursor_parameter(cursor: &Value, in_body: bool) -> String {
    let stem = cursor.spelled.get("next".len()..).unwrap_or_default().trim_start_matches(['_', '-']);
    match cursor.name.as_str() {
        "endcursor" if in_body => "variables/after".into(),
        "endcursor" => "after".into(),
        "nextcontinuationtoken" => "continuation-token".into(),
        "next" => "cursor".into(),
        name if name == "nexttoken" || !name.starts_with("next") || !stem.is_ascii() => cursor.spelled.clone(),
        _ => stem[..1].to_ascii_lowercase() + &stem[1..],
    }
}

pub fn truth(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" => Some(true),
        "false" | "0" | "no" => Some(false),
        _ => None,
    }
}
