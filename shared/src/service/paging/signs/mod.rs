//! What a reply says of further pages, in the words that services use, and the pager that would fetch them.

mod names;
mod next;

use std::io::{self, Read};

use super::{Paging, PagingKind};
use crate::diagnostic::grouped;
use crate::service::outline::{Outline, Value, simplified};
use crate::service::trace::BODY_KEPT;
use crate::service::{Head, Method, Reply, Request, query};
use names::{
    ASKED_SIZES, CURSORS, HAS_MORE, LAST_KEY, LINKS, LOOSE_TOTALS, NEXT_OFFSETS, OFFSETS, PAGE_COUNT_HEADERS,
    PAGE_COUNTS, PAGES, SIZES, SURE_PAGE_COUNTS, TOTALS, WITHIN_RECORD, WRAPPERS,
};

/// Evidence of a further page.
pub struct More {
    /// Completes "the reply …".
    pub evidence: String,
    pub paging: Paging,
}

/// The size of the whole result, by names too loose to show more pages on their own.
#[derive(Clone, Copy, Default)]
pub struct Extent {
    pub records: Option<u64>,
    pub pages: Option<u64>,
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

    fn in_header(&self, names: &[&str]) -> Option<u64> {
        names.iter().find_map(|name| self.head.header(name)?.parse().ok())
    }

    fn is_resource(&self) -> bool {
        self.value(&["id"]).is_some_and(|id| id.depth == 0)
    }

    /// A value with an everyday name, if it stands where those of paging do.
    fn in_envelope(&self, names: &[&str]) -> Option<&Value> {
        let outline = self.outline?;
        let holder = outline.records().and_then(|list| list.path.rsplit_once('/')).map(|(holder, _)| holder);
        let is_beside_records =
            |value: &Value| !self.is_resource() && (value.depth == 0 || Some(value.holder()) == holder);
        let is_placed = |value: &&Value| WRAPPERS.contains(&value.parent.as_str()) || is_beside_records(value);
        names.iter().find_map(|name| outline.values.iter().filter(|value| value.name == *name).find(is_placed))
    }

    /// The page's own number. Spring calls it just `number`.
    fn page_number(&self) -> Option<u64> {
        let beside_count = || {
            let holder = self.number(&PAGE_COUNTS[..SURE_PAGE_COUNTS])?.0.holder();
            self.outline?
                .values
                .iter()
                .find(|value| value.name == "number" && value.holder() == holder)?
                .text
                .parse()
                .ok()
        };
        self.number(&PAGES).map(|(_, page)| page).or_else(beside_count)
    }

    /// Elasticsearch's `hits.total`, which may be a lower bound. A search for aggregates alone has no pages.
    fn hits(&self) -> Option<(&Value, u64)> {
        let outline = self.outline.filter(|outline| outline.records().is_some_and(|list| !list.items.is_empty()))?;
        let total = outline.values.iter().find(|value| ["/hits/total", "/hits/total/value"].contains(&&*value.path))?;
        Some((total, total.text.parse().ok()?))
    }

    pub fn extent(&self) -> Extent {
        let number = |names| self.in_envelope(names)?.text.parse().ok();
        Extent {
            records: number(&["total", "itemcount", "count"]),
            pages: number(&PAGE_COUNTS).or(self.in_header(&PAGE_COUNT_HEADERS)),
        }
    }

    /// How many records the reply says that a page holds at most.
    pub fn page_size(&self) -> Option<u64> {
        self.in_envelope(&SIZES)?.text.parse().ok().filter(|size| Some(*size) != self.own_length())
    }

    /// QuickBooks gives the length of the page as both `maxResults` and `totalCount`.
    fn own_length(&self) -> Option<u64> {
        self.value(&["startposition"]).and(self.number(&["maxresults"])).map(|(_, length)| length)
    }

    /// A count of pages, which shows more on a first page even if that has no number.
    pub fn more_than_one_page(&self) -> Option<More> {
        // A document that lists its own pages counts them too.
        let lists_pages = self.outline?.records().is_some_and(|list| simplified(&list.path).ends_with("pages"));
        let in_body = || self.in_envelope(&PAGE_COUNTS[..SURE_PAGE_COUNTS]).filter(|_| !lists_pages)?.text.parse().ok();
        let count = self.in_header(&PAGE_COUNT_HEADERS).or_else(in_body).filter(|count| *count > 1)?;
        let evidence = format!("is the first of {} pages", grouped(count));
        self.page_number().is_none().then(|| More { evidence, paging: self.by_number() })
    }

    /// The number of records on all pages, and the path to it if it is in the body.
    pub fn total(&self) -> Option<(u64, Option<&str>)> {
        let values = self.outline.map_or(&[][..], |outline| &outline.values);
        let is_beside_paging = |total: &Value| {
            let is_paging = |value: &Value| [&PAGES[..], &OFFSETS, &SIZES].concat().contains(&value.name.as_str());
            values.iter().any(|value| value.holder() == total.holder() && is_paging(value))
        };
        let is_exact = self.value(&["relation"]).is_none_or(|relation| relation.text != "gte");
        let in_body = (self.number(&TOTALS).filter(|(total, _)| !self.is_resource() || is_beside_paging(total)))
            .or_else(|| self.number(&LOOSE_TOTALS).filter(|(total, _)| is_beside_paging(total)))
            .or_else(|| self.hits().filter(|_| is_exact))
            .filter(|(_, total)| Some(*total) != self.own_length());
        // PostgREST and others count records where HTTP counts bytes: `0-24/3573`.
        let range = self.head.header("content-range").filter(|range| !range.starts_with("bytes"));
        let in_header =
            || self.in_header(&["x-total-count", "x-wp-total"]).or_else(|| range?.rsplit_once('/')?.1.parse().ok());
        in_body.map(|(value, total)| (total, Some(value.path.as_str()))).or_else(|| Some((in_header()?, None)))
    }

    /// Any evidence, given that `received` records have come so far.
    pub fn more(&self, received: Option<u64>) -> Option<More> {
        self.next_page().or_else(|| {
            let (total, received) =
                (self.total().map(|(total, _)| total).or(self.hits().map(|(_, total)| total))?, received?);
            let evidence = format!("brings the records to {} of {}", grouped(received), grouped(total));
            (received < total).then(|| More { evidence, paging: self.by_number() })
        })
    }

    /// A page pager if the reply numbers its page, and else an offset pager.
    fn by_number(&self) -> Paging {
        let total = self.total().and_then(|(_, path)| path.map(Into::into));
        let counts_pages = self.number(&PAGE_COUNTS).is_some() || self.in_header(&PAGE_COUNT_HEADERS).is_some();
        let next = self.in_envelope(&["next"]).is_some_and(|next| ["2", "true"].contains(&next.text.as_str()));
        let paged = self.page_number().is_some() || counts_pages || next || self.value(&["nextpage"]).is_some();
        // Spring tells the offset of a page, but takes only its number.
        let (kind, parameter, start) = match self.number(&OFFSETS).filter(|(offset, _)| offset.parent != "pageable") {
            Some((offset, start)) => (PagingKind::Offset, offset.spelled.as_str(), (start == 1).then_some(1)),
            None if paged => (PagingKind::Page, "page", self.page_number().filter(|page| *page == 0)),
            None if self.hits().is_some() => (PagingKind::Offset, "from", None),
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
    let names =
        [&LINKS[..], &CURSORS, &HAS_MORE, &TOTALS, &PAGE_COUNTS, &SIZES, &NEXT_OFFSETS, &["offset", LAST_KEY]].concat();
    read.is_err() || text.split(['"', '\'', '<', '>', ':']).any(|word| names.contains(&simplified(word).as_str()))
}

/// Whether `request` asks for pages of `size`, as `per_page=15`, `"first": 15` and `LIMIT 15` do.
pub fn asks_for_size(request: &Request, paging: &Paging, size: u64) -> bool {
    let text = [&query::decoded(query::of(&request.url)), request.body.as_deref().unwrap_or_default()].join(" ");
    let own = paging.size_parameter.as_deref().and_then(|name| words(name).last());
    let is_size = |word: &str| {
        let name = simplified(word);
        Some(word) == own || SIZES.contains(&name.as_str()) || ASKED_SIZES.contains(&name.as_str())
    };
    words(&text).zip(words(&text).skip(1)).any(|(name, number)| number.parse() == Ok(size) && is_size(name))
}

fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_' && c != '-').filter(|word| !word.is_empty())
}

/// The sign that a list within a record, `written` as JSON, has pages of its own.
pub fn within_record(written: &str) -> Option<&'static str> {
    WITHIN_RECORD.iter().find(|(spelling, _)| written.contains(spelling)).map(|(_, name)| *name)
}

pub fn truth(text: &str) -> Option<bool> {
    match text.to_ascii_lowercase().as_str() {
        "true" | "1" | "yes" => Some(true),
        "false" | "0" | "no" => Some(false),
        _ => None,
    }
}
