//! Cutting root records out of a document, so that a tree need hold only a few.

use std::collections::VecDeque;

use crate::definition::Format;
use crate::scan::Scopes;

struct Record {
    start: u64,
    end: Option<u64>,
    top: u64,
    scope: u32,
    /// Where it starts in [`Extracts::text`], once some of it is there.
    copied: Option<usize>,
}

/// JSON records become JSON Lines. Each XML record gets a wrapper that declares the namespaces around it.
pub(in crate::read) struct Extracts {
    format: Format,
    records: VecDeque<Record>,
    text: String,
    /// Where the last record that was taken started.
    last_taken: u64,
}

impl Extracts {
    /// The path to the XML records in the text that [`take`](Self::take) gives.
    pub const XML_RECORDS: &str = "/*/*/*";

    pub fn new(format: Format) -> Self {
        Self { format, records: VecDeque::new(), text: String::new(), last_taken: 0 }
    }

    pub(super) fn open(&mut self, start: u64, top: u64, scope: u32) {
        self.records.push_back(Record { start, end: None, top, scope, copied: None });
    }

    pub(super) fn close(&mut self, end: u64) {
        self.records.back_mut().into_iter().for_each(|record| record.end = Some(end));
    }

    /// Drops the records from `offset` on, unless one of them has been taken.
    pub(super) fn retract(&mut self, offset: u64) -> bool {
        while let Some(record) = self.records.pop_back_if(|record| record.start >= offset) {
            self.text.truncate(record.copied.unwrap_or(self.text.len()));
        }
        self.last_taken < offset
    }

    /// Copies the parts of `window`, which starts at offset `start`, that lie in records.
    pub(super) fn copy_from(&mut self, window: &str, start: u64, scopes: &Scopes) {
        let within = |offset: u64| offset.saturating_sub(start).min(window.len() as u64) as usize;
        let mut wrapper = (u32::MAX, String::new());
        for record in &mut self.records {
            if record.copied.is_none() {
                record.copied = Some(self.text.len());
                if self.format == Format::Xml {
                    if wrapper.0 != record.scope {
                        wrapper = (record.scope, start_tag(scopes, record.scope));
                    }
                    self.text.push_str(&wrapper.1);
                }
            }
            // Entities shift offsets, but their documents are read whole instead.
            let part = window.get(within(record.start)..within(record.end.unwrap_or(u64::MAX)));
            self.text.push_str(part.unwrap_or_default());
            if record.end.is_some() {
                self.text.push_str(if self.format == Format::Xml { "</w>" } else { "\n" });
            }
        }
    }

    /// A document of the records that have ended, and for each the top-level value that it was in.
    pub fn take(&mut self) -> Option<(String, Vec<u64>)> {
        let mut tops = Vec::new();
        while let Some(record) = self.records.pop_front_if(|record| record.end.is_some()) {
            self.last_taken = record.start;
            tops.push(record.top);
        }
        if tops.is_empty() {
            return None;
        }
        let open = self.records.front_mut().and_then(|record| record.copied.replace(0));
        let rest = self.text.split_off(open.unwrap_or(self.text.len()));
        let text = std::mem::replace(&mut self.text, rest);
        Some((if self.format == Format::Xml { format!("<all>{text}</all>") } else { text }, tops))
    }
}

fn start_tag(scopes: &Scopes, scope: u32) -> String {
    let mut tag = String::from("<w");
    let mut prefixes = foldhash::HashSet::default();
    for (prefix, uri) in scopes.declarations(scope).filter(|(prefix, _)| prefixes.insert(*prefix)) {
        let uri = uri.replace('&', "&amp;").replace('<', "&lt;").replace('"', "&quot;");
        tag.extend([" xmlns", if prefix.is_empty() { "" } else { ":" }, prefix, "=\"", &uri, "\""]);
    }
    tag + ">"
}
