//! Whether a read goes on after a page, and whether it is whole when it stops.

use super::page::Page;
use super::records::digest_of;
use super::signs::More;
use super::{LoneReply, Pages, Paging, PagingKind};
use crate::diagnostic::{Diagnostic, Result, counted, grouped};
use crate::service::Request;

const COPIES: &str = "a record that came twice was counted once; \
    if the service really has it twice, set the pager's `repeats = \"keep\"`, and else read again";

impl Pages {
    pub(super) fn has_all(&self) -> bool {
        self.received.zip(self.total).is_some_and(|(received, total)| received >= total)
    }

    /// Notes what suggests, without showing, that an unpaged reply is not all there is.
    pub(super) fn voice_doubts(&mut self, page: &Page, url: &str) {
        if !page.hollow.is_empty() {
            let note = format!("every record has an empty `{}`; is paging off?", page.hollow.join("` and `"));
            let remedy = "some services send child lists only to a paged request; if this is one, set its pager";
            self.notes.push(Diagnostic::note(note).with_remedy(remedy));
        }
        if !self.is_set && page.more.is_none() && page.total.is_none() && page.owner.is_none() {
            self.lone_reply = Some(LoneReply { count: page.count, wants_more: true, url: url.into() });
        }
    }

    /// The request after `page`, by the pager's own stop rule and the optional ones.
    pub(super) fn after(
        &mut self,
        request: &Request,
        url: &str,
        page: &Page,
        is_empty: bool,
    ) -> Result<Option<Request>> {
        let reached_total =
            page.stated_total.is_some() && self.has_all() && page.next.is_none() && !self.tally.has_fallen();
        if page.has_more == Some(false) || reached_total && page.has_more.is_none() {
            return self.end(url, None).map(|()| None);
        }
        if let Some(header) = &page.hidden_header
            && self.replies == 1
            && !is_empty
            && !self.has_all()
        {
            self.doubt_header(header, url, page.count)?;
        }
        match self.pager.advance(&self.paging, page, url, is_empty)? {
            Some(next) if !self.asked.contains(&digest(&next)) => Ok(Some(next)),
            Some(next) if digest(&next) != digest(request) || page.has_more == Some(true) => {
                Err(Diagnostic::error(format!("{url} leads back to a page that was already read"))
                    .with_remedy("check the pager's `path`"))
            }
            // A cursor or link that stays where it is: the last page, or a service that did not get it.
            Some(_) if !is_empty && !self.has_all() && is_round(page.count) => {
                Err(self.cut_short(format!("{url} names itself as the next page"), None))
            }
            Some(_) => self.end(url, None).map(|()| None),
            None if page.has_more == Some(true) => {
                let cause = format!("{url} says that there are more pages, but gives the pager no way to them");
                Err(self.cut_short(cause, page.more.as_ref()))
            }
            None => {
                let more = page.more.as_ref().filter(|_| !self.pager.counts() || page.count > 0 || self.replies == 1);
                self.end(url, more).map(|()| None)
            }
        }
    }

    /// A browser hides a header from another origin unless the service exposes it, which looks just like a last page.
    fn doubt_header(&mut self, header: &str, url: &str, count: u64) -> Result<()> {
        let doubt = format!(
            "the browser shows no `{header}` header from {url}, so {} may not be all",
            counted(count, "record")
        );
        let remedy =
            "give it a behaviour and read it through `pleach serve`, or set the pager `none` if one page is all";
        if is_round(count) || self.paging.size == Some(count) {
            return Err(Diagnostic::error(doubt).with_remedy(remedy));
        }
        self.notes.push(Diagnostic::warning(doubt).with_remedy(remedy));
        Ok(())
    }

    /// Checks that nothing is left, when the pager stops at `url`.
    pub(super) fn end(&mut self, url: &str, more: Option<&More>) -> Result<()> {
        self.settle_repeat()?;
        self.tally.check(self.received)?;
        if let Some(shortfall) = self.shortfall_from_one(more) {
            let from_zero = Paging { start: Some(0), ..self.paging.clone() };
            let remedy = match self.has_had_copies {
                true => COPIES.into(),
                false => format!(
                    "if its pages count from 0, set `paging = {from_zero}`; if from 1, set `start = 1`; \
                    if that number is something else, such as money, set `total = \"none\"`"
                ),
            };
            return Err(Diagnostic::error(format!("the pages ended at {url} after {shortfall}")).with_remedy(remedy));
        }
        match (more, self.received.zip(self.total)) {
            _ if self.is_set && self.paging.kind == PagingKind::None => Ok(()),
            (Some(more), _) => {
                let lack = if self.is_set { "the pager does not reach them" } else { "no pager is set" };
                Err(self.cut_short(format!("there are more pages and {lack}: {url} {}", more.evidence), Some(more)))
            }
            (None, Some((received, total))) if received < total => {
                let (received, total) = (counted(received, "record"), grouped(total));
                Err(Diagnostic::error(format!(
                    "the pages ended at {url} after {received}, but the service counts {total}"
                ))
                .with_remedy(if self.has_had_copies {
                    COPIES
                } else {
                    "if records changed meanwhile, read again; else check the pager's `start`, `records` and `total`"
                }))
            }
            (None, _) => Ok(()),
        }
    }

    /// How far short the read is of what the service counts, if a page 0 that was never asked for could be why.
    fn shortfall_from_one(&self, more: Option<&More>) -> Option<String> {
        let received = self.received.filter(|received| self.pager.assumes_one && (more.is_none() || *received == 0))?;
        let (pages, short) = (self.filled, |read, of| format!("{read}, but the service counts {}", grouped(of)));
        match self.total.or(self.extent.records) {
            Some(total) if received < total => Some(short(counted(received, "record"), total)),
            Some(total) if received == total => None,
            _ => self
                .extent
                .pages
                .filter(|count| (1..*count).contains(&pages))
                .map(|of| short(counted(pages, "page"), of)),
        }
    }

    pub(super) fn cut_short(&mut self, cause: String, more: Option<&More>) -> Diagnostic {
        let is_another = |paging: &&Paging| {
            (paging.kind, &paging.parameter, &paging.path, &paging.header)
                != (self.paging.kind, &self.paging.parameter, &self.paging.path, &self.paging.header)
        };
        self.proposal =
            more.map(|more| &more.paging).filter(|paging| paging.kind != PagingKind::None).filter(is_another).cloned();
        let none = Paging::default();
        Diagnostic::error(cause).with_remedy(match &self.proposal {
            Some(paging) => format!("set `paging = {paging}`, or `paging = {none}` to read one page only"),
            None => format!("set the pager that the service documents, or `paging = {none}` if one page is all"),
        })
    }
}

pub(super) fn digest(request: &Request) -> u64 {
    digest_of((&request.url, &request.body))
}

/// Whether `count` looks like a page size.
pub(super) fn is_round(count: u64) -> bool {
    count.is_multiple_of(10) || count.is_multiple_of(25)
}
