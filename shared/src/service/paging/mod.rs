//! Reading a request page by page, so that every record comes exactly once or the read fails.

mod ending;
mod flaws;
mod link;
mod page;
mod pager;
mod parameter;
mod settings;
mod signs;

use std::collections::HashSet;

pub use flaws::Flaws;
pub use settings::{MAX_PAGES, Paging, PagingKind};

use super::redact::Redactor;
use super::{Dialect, Reply, Request, Transport, failure, header};
use crate::definition::{Definition, Format, Namespaces};
use crate::diagnostic::{Diagnostic, Result, counted};
use crate::input::Document;
use ending::digest;
use page::{Inspection, Page};
use pager::Pager;
use signs::Extent;

/// The pages that a preview reads, since requests cost quota.
pub const PREVIEW_PAGES: u64 = 3;
/// A lone reply larger than this is parsed whole only if one of its ends has a word of paging in it.
const MAX_INSPECTED: u64 = 16 << 20;

/// The pages of one request. A fault that a page reveals is reported by the call after the one that gave that page.
pub struct Pages {
    paging: Paging,
    /// Whether the pager was set at all, which is not the same as being set to none.
    is_set: bool,
    pager: Pager,
    dialect: Dialect,
    format: Option<Format>,
    encoding: Option<String>,
    namespaces: Namespaces,
    upcoming: Result<Option<Request>>,
    asked: HashSet<u64>,
    /// The path to the records, once a page has had some.
    records: Option<String>,
    /// The digests of the pages so far, each with that of its other lists.
    seen: HashSet<(u64, Option<u64>)>,
    previous: Option<Page>,
    replies: u64,
    /// `None` if the read did not begin with the first record.
    received: Option<u64>,
    total: Option<u64>,
    /// What the first page hints at.
    extent: Extent,
    flaws: Flaws,
    status: Option<u16>,
    proposal: Option<Paging>,
    notes: Vec<Diagnostic>,
}

impl Pages {
    /// `request` has its placeholders filled. Its own `paging` overrides the dialect's.
    pub fn new(request: Request, paging: Option<&Paging>, dialect: &Dialect) -> Result<Self> {
        let set = paging.or_else(|| dialect.paging_for(&request.url));
        let paging = set.cloned().unwrap_or_default();
        let pager = Pager::new(request, &paging)?;
        Ok(Self {
            is_set: set.is_some(),
            dialect: dialect.clone(),
            format: None,
            encoding: None,
            namespaces: Namespaces::new(),
            upcoming: Ok(Some(pager.request(&paging)?)),
            asked: HashSet::new(),
            records: paging.records.clone(),
            seen: HashSet::new(),
            previous: None,
            replies: 0,
            received: pager.starts_at_the_top(&paging).then_some(0),
            total: None,
            extent: Extent::default(),
            flaws: Flaws::default(),
            status: None,
            proposal: None,
            notes: Vec::new(),
            paging,
            pager,
        })
    }

    /// Refuses replies in the other format than `definition`'s, and lends the pager's paths its namespaces.
    #[must_use]
    pub fn for_definition(self, definition: &Definition) -> Self {
        Self { format: Some(definition.format), namespaces: definition.namespaces.clone(), ..self }
    }

    /// Reads replies in the encoding that the user chose.
    #[must_use]
    pub fn in_encoding(self, encoding: Option<String>) -> Self {
        Self { encoding, ..self }
    }

    /// The next page, or `None` after the last. Only the first page can be an empty one.
    pub async fn next(&mut self, transport: &impl Transport) -> Result<Option<Document>> {
        while let Some(request) = self.upcoming.as_ref().map_err(Clone::clone)? {
            let reply = transport.send(request).await?;
            if let Some(document) = self.accept(reply)? {
                return Ok(Some(document));
            }
        }
        Ok(None)
    }

    /// Whether the last page has been given, and nothing is amiss.
    pub fn is_done(&self) -> bool {
        matches!(self.upcoming, Ok(None))
    }

    /// Whether the pages themselves are at fault, so that asking for the next one again cannot help.
    pub fn has_failed(&self) -> bool {
        self.upcoming.is_err()
    }

    /// The HTTP status of the latest reply.
    pub fn status(&self) -> Option<u16> {
        self.status
    }

    /// The share of the records that have come, from 0 to 1; 0 unless the service has given their number.
    pub fn share_done(&self) -> f64 {
        self.received.zip(self.total).map_or(0.0, |(received, total)| (received as f64 / total.max(1) as f64).min(1.0))
    }

    /// The pager that fits, once a reply has shown pages that this one will not fetch.
    pub fn proposal(&self) -> Option<&Paging> {
        self.proposal.as_ref()
    }

    pub fn notes(&self) -> Vec<Diagnostic> {
        self.notes.iter().cloned().chain(self.flaws.warnings()).collect()
    }

    /// Hands over the flaws so far, for those who report on many requests at once.
    pub(crate) fn take_flaws(&mut self) -> Flaws {
        std::mem::take(&mut self.flaws)
    }

    fn accept(&mut self, mut reply: Reply) -> Result<Option<Document>> {
        let Some(request) = self.upcoming.clone()? else { return Ok(None) };
        reply.body.encoding.clone_from(&self.encoding);
        let (status, url) = (reply.head.status, &reply.head.url);
        self.status = Some(status);
        let past_the_end = self.has_all() && matches!(status, 400 | 404 | 416);
        if self.replies > 0 && (self.paging.end_status == Some(status) || past_the_end) || status == 204 {
            self.upcoming = self.end(url, None).map(|()| None);
            return Ok(None);
        }
        // Until here nothing has changed, so a request that failed can be tried again. From here a fault is final.
        let page = self.inspect(&request, &reply)?;
        self.heed(&request, &reply, &page)?;
        self.take(&request, reply, page).inspect_err(|error| self.upcoming = Err(error.clone()))
    }

    fn is_empty(&self, page: &Page) -> bool {
        let is_as_before = self.previous.as_ref().is_some_and(|last| last.others == page.others);
        page.count == 0 && (page.others.is_none() || is_as_before)
    }

    /// Fails on a reply that has an error or a promise in place of records, and notes an error beside them.
    fn heed(&mut self, request: &Request, reply: &Reply, page: &Page) -> Result<()> {
        let (is_later, is_empty) = (self.replies > 0, self.is_empty(page));
        if is_later && is_empty && self.has_all() {
            return Ok(());
        }
        let lacks_records = is_empty && (is_later || !page.is_single);
        let complaint = page.complaint.as_ref().filter(|complaint| is_later || !complaint.is_of_a_resource);
        let is_pending =
            reply.head.status == 202 && (lacks_records || is_empty && self.paging.kind != PagingKind::None);
        if is_pending || complaint.is_some_and(|complaint| lacks_records || complaint.is_alone) {
            return Err(failure::of(request, reply, &self.dialect));
        }
        if let Some(complaint) = complaint {
            let message = Some(complaint.message.as_str()).filter(|message| !message.is_empty());
            let said = format!("{} says {}", reply.head.url, message.unwrap_or("that it failed"));
            self.flaws.add(Flaws::complaint(Redactor::default().with_those_of(request).text(&said)));
        }
        Ok(())
    }

    /// Counts `page` in, settles what comes after it, and gives its document unless it adds nothing.
    fn take(&mut self, request: &Request, reply: Reply, page: Page) -> Result<Option<Document>> {
        let url = &reply.head.url;
        self.voice_doubts(&page);
        self.replies += 1;
        self.asked.insert(digest(request));

        let is_empty = self.is_empty(&page);
        let previous = self.previous.take();
        let repeats = previous.as_ref().map_or(0, |previous| flaws::overlap(previous, &page));
        if self.replies == 1 {
            self.extent = page.extent;
        }
        if is_empty && page.is_message && self.records.is_some() && self.replies > 1 && !self.has_all() {
            let error = failure::of(request, &reply, &self.dialect);
            return Err(error.with_remedy("if this is how the service ends its pages, set the pager's `records`"));
        }
        if page.count > 0 && !self.seen.insert((page.digest, page.others)) {
            self.upcoming = self.end_on_repeat(url, page.count, previous.and_then(|last| last.more)).map(|()| None);
            return Ok(None);
        }
        if page.count > 0 && previous.is_some_and(|last| last.digest == page.digest) {
            let list = page.records.unwrap_or_default();
            return Err(Diagnostic::error(format!("{url} repeats the list `{list}` while another list goes on"))
                .with_remedy("set the pager's `records` to the path of the list that is paged"));
        }
        // Until a page has had records, an empty list may just be the wrong list.
        let is_wanted = !is_empty || self.replies == 1 || self.records.is_none() && !self.pager.counts();
        let cap = self.paging.max_pages.unwrap_or(MAX_PAGES);
        if self.replies > cap + u64::from(is_empty) {
            return Err(Diagnostic::error(format!("{url} is past the limit of {}", counted(cap, "page")))
                .with_remedy("ask for larger pages, or raise the pager's `max_pages`"));
        }

        if page.count > 0 {
            self.records.clone_from(&page.records);
            self.received = self.received.map(|received| received + page.count - repeats);
            self.flaws.add(Flaws::repeats(repeats, url));
        }
        // Some services give a total of 0 with the empty page after the last.
        self.total = page.total.filter(|_| page.count > 0 || self.replies == 1).or(self.total);
        self.upcoming = self.after(request, url, &page, is_empty);
        self.previous = Some(page);
        Ok(is_wanted.then_some(reply.body))
    }

    fn inspect(&mut self, request: &Request, reply: &Reply) -> Result<Page> {
        if !reply.head.is_success() {
            return Err(failure::of(request, reply, &self.dialect));
        }
        if let Some(page) = failure::web_page(reply) {
            return Err(Diagnostic::error(format!("{} answered with {page}, not with data", reply.head.url))
                .with_remedy("check the URL; a sign-in page means that credentials are missing or were refused"));
        }
        let format = reply.body.format()?;
        self.check_format(request, &reply.head.url, format)?;
        let inspection = Inspection {
            request,
            paging: &self.paging,
            namespaces: &self.namespaces,
            dialect: &self.dialect,
            records: self.records.as_deref(),
            received: self.received,
        };
        if self.paging.kind == PagingKind::None && reply.body.size() > MAX_INSPECTED && !signs::at_either_end(reply) {
            return Ok(Page { is_single: true, ..inspection.unparsed(reply) });
        }
        inspection.page(reply, format)
    }

    fn check_format(&mut self, request: &Request, url: &str, format: Format) -> Result<()> {
        let accept = header(&request.headers, "accept").or(self.dialect.accept.as_deref());
        let ask_for = |format: Format| {
            let kind = format.to_string().to_lowercase();
            format!("to get {format}, add the header `Accept: application/{kind}` to the behaviour or the source")
        };
        match (self.format.replace(format), accept) {
            (Some(wanted), None) if wanted != format => {
                let message =
                    format!("{url} answered in {format}, not {wanted}, and no `Accept` header asked otherwise");
                return Err(Diagnostic::error(message).with_remedy(ask_for(wanted)));
            }
            (Some(wanted), Some(accept)) if wanted != format => {
                let message = format!("{url} answered `Accept: {accept}` in {format}, not {wanted}");
                return Err(Diagnostic::error(message).with_remedy(ask_for(wanted)));
            }
            (None, None) if format == Format::Xml && request.behaviour.is_some() && request.body.is_none() => {
                let note = Diagnostic::note("the service answered in XML, and no `Accept` header asked otherwise");
                self.notes.push(note.with_remedy(ask_for(Format::Json)));
            }
            _ => {}
        }
        Ok(())
    }
}
