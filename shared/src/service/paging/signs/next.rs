//! A link, a cursor or a flag that shows a further page.

use super::names::{CONTINUATION, CURSORS, HAS_MORE, LAST_KEY, LINKS, NEXT_OFFSETS, OFFSETS, PAGE_COUNTS, PAGES};
use super::{More, Signs, truth};
use crate::diagnostic::grouped;
use crate::service::outline::{Outline, Value, simplified};
use crate::service::paging::{Paging, PagingKind, link};
use crate::service::{Method, is_absolute};

impl Signs<'_> {
    /// A link, a cursor, a page count or a flag that shows a further page.
    pub fn next_page(&self) -> Option<More> {
        if link::next(self.head).is_some() {
            return Some(More {
                evidence: "has a `Link` to the next".into(),
                paging: Paging::new(PagingKind::LinkHeader),
            });
        }
        if let Some(more) = self.continuation() {
            return Some(more);
        }
        // Such as `HasMoreOrders`.
        let is_flag = |value: &&Value| value.name.starts_with("hasmore") && truth(&value.text) == Some(true);
        let flag = self.value(&HAS_MORE).or_else(|| self.outline?.values.iter().find(is_flag));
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
        if let Some(link) = self.outline?.values.iter().filter(is_link).find(|link| !self.is_to_a_sibling(link)) {
            return Some(more(link, at(PagingKind::NextUrl, link)));
        }
        let cursor = self.value(&CURSORS).filter(|cursor| !["0", "-1"].contains(&cursor.text.as_str()));
        let in_body = self.method == Method::Post;
        let cursor = cursor.or_else(|| flag.and(self.value(&["cursor", "after", "next"])));
        if let Some(cursor) = cursor.or_else(|| self.plain_cursor()) {
            let parameter = Some(cursor_parameter(cursor, in_body));
            return Some(more(cursor, Paging { parameter, in_body, ..at(PagingKind::Cursor, cursor) }));
        }
        if let Some((path, key)) = self.last_key() {
            let parameter = Some(if key.starts_with('L') { "ExclusiveStartKey" } else { "exclusiveStartKey" }.into());
            let paging = Paging { parameter, in_body, path: Some(path), ..Paging::new(PagingKind::Cursor) };
            return Some(More { evidence: format!("has `{key}`"), paging });
        }
        if let (Some(page), Some((_, count))) = (self.page_number(), self.number(&PAGE_COUNTS)) {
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
        let next_number = self.number(&["nextpage"]).filter(|(_, page)| *page > 1).map(|(value, _)| value);
        let sign = flag.or(next_number).map(|value| more(value, paging));
        sign.or_else(|| self.next_offset()).or_else(|| {
            self.in_envelope(&["next"]).filter(|next| leads_on(next)).map(|next| more(next, self.by_number()))
        })
    }

    /// Whether `link` is a single thing's way to the next thing, as a post has.
    fn is_to_a_sibling(&self, link: &Value) -> bool {
        let is_own = link.depth == 0 && self.outline.and_then(Outline::owner).is_some();
        is_own && link.name == "next" && !link.text.contains('?') && !link.text.contains("page")
    }

    /// A number that says where the next page starts: just past these records, and short of any total.
    fn next_offset(&self) -> Option<More> {
        let (value, next) = self.number(&NEXT_OFFSETS)?;
        let (start, count) =
            (self.number(&OFFSETS).map_or(0, |(_, start)| start), self.outline?.records()?.items.len());
        let total = self
            .total()
            .map(|(total, _)| total)
            .or(self.in_envelope(&["total"]).and_then(|total| total.text.parse().ok()));
        let paging =
            Paging { kind: PagingKind::Offset, parameter: Some(cursor_parameter(value, false)), ..self.by_number() };
        (count > 0 && next.checked_sub(start) == Some(count as u64) && total.is_none_or(|total| next < total))
            .then(|| More { evidence: format!("has `{}`", value.spelled), paging })
    }

    /// A cursor in a header. Only Azure DevOps takes it back as one parameter, so no pager fits the others.
    fn continuation(&self) -> Option<More> {
        let mut names =
            self.head.headers.iter().filter(|(_, value)| !value.is_empty()).map(|(name, _)| name.to_lowercase());
        let name = names.find(|name| name.starts_with(CONTINUATION))?;
        let paging = match name.ends_with("token") {
            true => Paging {
                parameter: Some("continuationToken".into()),
                header: Some(name.clone()),
                ..Paging::new(PagingKind::Cursor)
            },
            false => Paging::default(),
        };
        Some(More { evidence: format!("has the header `{name}`"), paging })
    }

    /// A cursor under an everyday name: `next`, `next.after`, or an `offset` that is no number.
    fn plain_cursor(&self) -> Option<&Value> {
        let is_token = |value: &&Value| leads_on(value) && value.text.parse::<f64>().is_err() && value.text != "true";
        let is_within_next = |value: &&Value| {
            ["next", "nextpage"].contains(&value.parent.as_str())
                && ["after", "cursor", "token", "offset", "startingafter"].contains(&value.name.as_str())
        };
        (self.outline?.values.iter().filter(is_within_next).find(|value| leads_on(value)))
            .or_else(|| self.in_envelope(&["next", "nextpage"]).filter(is_token))
            // An offset with a sign is a time zone's.
            .or_else(|| self.in_envelope(&["offset"]).filter(is_token).filter(|at| !at.text.contains([':', '+'])))
    }

    /// The path to a [`LAST_KEY`] that holds something, and its spelling.
    fn last_key(&self) -> Option<(String, &str)> {
        self.outline?.values.iter().filter(|value| !value.text.is_empty()).find_map(|value| {
            let key = value.path.split('/').find(|step| simplified(step) == LAST_KEY)?;
            Some((format!("{}{key}", value.path.split_once(key)?.0), key))
        })
    }
}

/// Whether `next` is more than a way of saying that nothing follows.
fn leads_on(next: &Value) -> bool {
    !["", "0", "-1", "false", "null", "none"].contains(&next.text.to_ascii_lowercase().as_str())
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
