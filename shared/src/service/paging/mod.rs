//! Reading a request page by page, so that every record comes exactly once or the read fails.

mod ending;
mod flaws;
mod ignored;
mod intake;
mod link;
mod overlap;
mod page;
mod pager;
mod parameter;
mod records;
mod repeat;
mod settings;
mod signs;
mod tally;
mod terms;
mod totals;

use std::collections::HashSet;

pub use flaws::{Flaw, Flaws, LoneReply};
pub use settings::{MAX_PAGES, Paging, PagingKind, Repeats};

use super::{Dialect, Request, Transport};
use crate::definition::Definition;
use crate::diagnostic::{Diagnostic, Result};
use crate::input::Document;
use overlap::Copies;
use page::Page;
use pager::Pager;
use repeat::RepeatedPages;
use terms::Terms;
use totals::Totals;

/// The pages that a preview reads, since requests cost quota.
pub const PREVIEW_PAGES: u64 = 3;

/// The pages of one request. A fault that a page reveals is reported by the call after the one that gave that page.
pub struct Pages {
    paging: Paging,
    /// Whether the pager was set at all, which is not the same as being set to none.
    is_set: bool,
    pager: Pager,
    terms: Terms,
    upcoming: Result<Option<Request>>,
    asked: HashSet<u64>,
    /// The path to the records, once a page has had some.
    records: Option<String>,
    previous: Option<Page>,
    replies: u64,
    has_had_lines: bool,
    totals: Totals,
    repeated: RepeatedPages,
    copies: Copies,
    findings: Findings,
}

/// What a read has to tell beside its pages. No rule depends on it.
#[derive(Default)]
struct Findings {
    flaws: Flaws,
    lone_reply: Option<LoneReply>,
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
            terms: Terms::new(dialect),
            upcoming: Ok(Some(pager.request(&paging)?)),
            asked: HashSet::new(),
            records: paging.records.clone(),
            previous: None,
            replies: 0,
            has_had_lines: false,
            totals: Totals::new(pager.starts_at_the_top(&paging)),
            repeated: RepeatedPages::default(),
            copies: Copies::default(),
            findings: Findings::default(),
            paging,
            pager,
        })
    }

    /// Refuses replies in the other format than `definition`'s, and lends the pager's paths its namespaces.
    #[must_use]
    pub fn for_definition(mut self, definition: &Definition) -> Self {
        (self.terms.format, self.terms.namespaces) = (Some(definition.format), definition.namespaces.clone());
        self
    }

    /// Reads replies in the encoding that the user chose.
    #[must_use]
    pub fn in_encoding(mut self, encoding: Option<String>) -> Self {
        self.terms.encoding = encoding;
        self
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
        self.findings.status
    }

    /// The share of the records that have come, from 0 to 1; 0 unless the service has given their number.
    pub fn share_done(&self) -> f64 {
        self.totals.share_done()
    }

    /// The pager that fits, once a reply has shown pages that this one will not fetch.
    pub fn proposal(&self) -> Option<&Paging> {
        self.findings.proposal.as_ref()
    }

    pub fn notes(&self) -> Vec<Diagnostic> {
        let doubt = self.findings.lone_reply.as_ref().and_then(LoneReply::doubt);
        self.findings.notes.iter().cloned().chain(doubt).chain(self.findings.flaws.warnings()).collect()
    }

    pub(crate) fn lone_reply(&self) -> Option<&LoneReply> {
        self.findings.lone_reply.as_ref()
    }

    /// Hands over the flaws so far, for those who report on many requests at once.
    pub(crate) fn take_flaws(&mut self) -> Flaws {
        std::mem::take(&mut self.findings.flaws)
    }
}
