//! A page with just the records of an earlier one. The page after it tells whether the service ignores the pager.

use super::ending::{digest, is_round};
use super::flaws::Flaw;
use super::page::Page;
use super::{Pages, Repeats};
use crate::diagnostic::{Diagnostic, Result, counted};
use crate::service::Request;

/// A repeated page that was left out.
pub struct Repeat {
    url: String,
    count: u64,
    /// Whether its records have ids of their own, and so are not merely equal.
    has_ids: bool,
}

impl Pages {
    /// The request after the repeated `page`: one more, unless that has been tried or could tell nothing.
    pub(super) fn after_repeat(&mut self, url: &str, page: &Page) -> Result<Option<Request>> {
        if let Some(Repeat { url, .. }) = self.repeat.take() {
            return self.end_on_repeat(&url, page).map(|()| None);
        }
        let may_go_on = !self.has_all() && page.has_more != Some(false) && !self.is_same_thing(page);
        match self.pager.advance(&self.paging, page, url, false)? {
            Some(next) if may_go_on && !self.asked.contains(&digest(&next)) => {
                let has_ids = self.memory.tells_apart(&page.items);
                self.repeat = Some(Repeat { url: url.into(), count: page.count, has_ids });
                Ok(Some(next))
            }
            _ => self.end_on_repeat(url, page).map(|()| None),
        }
    }

    /// Accounts for a repeated page, once another reply has shown that the pager works.
    pub(super) fn settle_repeat(&mut self) -> Result<()> {
        let Some(Repeat { url, count, has_ids }) = self.repeat.take() else { return Ok(()) };
        self.has_had_copies = true;
        self.filled += 1;
        match self.paging.repeats {
            Some(Repeats::Drop) => {}
            _ if has_ids => self.flaws.count(Flaw::DroppedRepeat, count, &url),
            _ => {
                return Err(Diagnostic::error(format!("{url} repeats an earlier page, though the pager works"))
                    .with_remedy(
                        "if the service really has equal records, set the pager's `repeats = \"keep\"`; \
                        if they are copies, `repeats = \"drop\"`",
                    ));
            }
        }
        Ok(())
    }

    fn is_same_thing(&self, page: &Page) -> bool {
        page.owner.is_some() && self.previous.as_ref().is_some_and(|last| last.owner == page.owner)
    }

    fn end_on_repeat(&mut self, url: &str, page: &Page) -> Result<()> {
        let has_worked = self.seen.len() > 1;
        let stays_on_last =
            has_worked && self.pager.counts() && self.previous.as_ref().is_some_and(|last| last.digest == page.digest);
        let is_full = self.paging.size == Some(page.count) || is_round(page.count) && !self.is_same_thing(page);
        // Pages of one record over and over are equal whether or not the pager works.
        let is_uniform = page.count > 1
            && self.paging.repeats.is_none()
            && page.items.windows(2).all(|pair| pair[0].digest == pair[1].digest);
        let ignored =
            format!("{url} repeats an earlier page, so the service ignores the `{}` pager", self.paging.kind.name());
        let error = match self.previous.take().and_then(|last| last.more).filter(|_| !self.has_all()) {
            Some(more) => self.cut_short(format!("{ignored}, yet the reply {}", more.evidence), Some(&more)),
            None if !self.has_all() && (is_full && !stays_on_last || is_uniform) => {
                self.cut_short(format!("{ignored}, and {} may not be all", counted(page.count, "record")), None)
            }
            None => {
                // A service that does not page at all has a `total` for other reasons.
                self.pager.assumes_one &= has_worked;
                let note = Diagnostic::note(format!("{ignored} there; each record was read once"));
                self.notes.push(if self.memory.tells_apart(&page.items) { note } else { note.with_remedy(KEEP) });
                return self.end(url, None);
            }
        };
        let remedy = format!("{}; {KEEP}", error.remedy.as_deref().unwrap_or_default());
        Err(error.with_remedy(remedy))
    }
}

const KEEP: &str = "if its pages really are equal, set the pager's `repeats = \"keep\"`";
