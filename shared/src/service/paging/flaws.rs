//! What is amiss with pages that are read all the same: errors beside the records, and records that come twice.

use std::collections::HashSet;

use super::page::Page;
use crate::diagnostic::{Diagnostic, counted};

/// Among this many records that all differ, two alike at the seam of their pages are no coincidence.
const TELLING: usize = 10;

/// Counts of flaws, each with its first case.
#[derive(Default)]
pub struct Flaws {
    complaints: Option<(u64, String)>,
    repeats: Option<(u64, String)>,
}

impl Flaws {
    pub(super) fn complaint(said: String) -> Self {
        Self { complaints: Some((1, said)), repeats: None }
    }

    pub(super) fn repeats(count: u64, url: &str) -> Self {
        Self { complaints: None, repeats: (count > 0).then(|| (count, url.into())) }
    }

    pub fn add(&mut self, later: Self) {
        for (own, later) in [(&mut self.complaints, later.complaints), (&mut self.repeats, later.repeats)] {
            if let Some((count, case)) = later {
                own.get_or_insert((0, case)).0 += count;
            }
        }
    }

    pub fn warnings(&self) -> impl Iterator<Item = Diagnostic> {
        let complaints = self.complaints.iter().map(|(count, said)| {
            Diagnostic::warning(format!("{} came with an error beside the data: {said}", counted(*count, "page")))
                .with_remedy("records or values may be missing; the trace shows each reply")
        });
        complaints.chain(self.repeats.iter().map(|(count, url)| {
            Diagnostic::warning(format!("pages overlap, so {} came twice, first at {url}", counted(*count, "record")))
                .with_remedy(
                    "both copies are kept; ask for a fixed order, such as by id, and check the pager's `start`",
                )
        }))
    }
}

/// How many records of `page` were on the page before it. No earlier page is kept, so memory stays flat.
pub(super) fn overlap(previous: &Page, page: &Page) -> u64 {
    let (before, now) = (&previous.record_digests, &page.record_digests);
    let (known, own) = (HashSet::<&u64>::from_iter(before), HashSet::<&u64>::from_iter(now));
    // Records that are alike within a page may be alike across pages too.
    if known.len() < before.len() || own.len() < now.len() {
        return 0;
    }
    let shared = known.intersection(&own).count();
    let is_at_the_seam = before.ends_with(&now[..shared]) && (shared > 1 || before.len() + now.len() >= TELLING);
    if page.has_ids || is_at_the_seam { shared as u64 } else { 0 }
}
