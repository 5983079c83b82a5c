//! Values from outside the record. A second scanner runs ahead for them, since they may follow the records.

use super::Stream;
use super::trie::{DOCUMENT, Trie};
use crate::diagnostic::Result;
use crate::input::Document;
use crate::read::plan::{Plan, streamed};
use crate::read::rows::Rows;
use crate::scan::Scanner;
use crate::value::Scalar;

/// Reads each top-level value as one row of the plan's outside fields, and only as far as it must.
pub(in crate::read) struct Outside {
    scanner: Scanner,
    stream: Stream,
    has_more: bool,
    /// The top-level value that `values` are from.
    top: u64,
    values: Vec<Option<String>>,
}

impl Outside {
    pub(super) fn new(plan: &Plan, document: &Document) -> Result<Self> {
        let mut trie = Trie::new(1);
        trie.nodes[DOCUMENT].records.push(0);
        trie.nodes[DOCUMENT].ignored = true;
        for (index, path) in plan.outside.iter().filter_map(|field| streamed(&field.path)).enumerate() {
            trie.insert(Trie::record(0), &path).fields.push((index, path.target));
        }
        let mut scanner = Scanner::new();
        scanner.start(document)?;
        let stream = Stream::new(trie, plan.format, Rows::untyped(plan.outside.len()));
        Ok(Self { scanner, stream, has_more: true, top: 0, values: Vec::new() })
    }

    /// Sets a cell to outside field `index` of top-level value `top`, which never goes back.
    pub fn fill(&mut self, top: u64, index: usize, rows: &mut Rows, column: usize, row: u64) {
        if top != self.top {
            self.seek(top);
        }
        rows.fields[column].several += self.stream.rows.fields[index].several.min(1);
        if let Some(value) = &self.values[index] {
            rows.put(column, row, Scalar::Bare, value);
        }
    }

    fn seek(&mut self, top: u64) {
        self.top = top;
        loop {
            let rows = &mut self.stream.rows;
            let (count, table) = (rows.count(0), &rows.tables[0]);
            if count >= top || !self.has_more {
                let has_ended = count > top || table.open.is_empty() || !self.has_more;
                let row = (top - 1).saturating_sub(table.taken) as usize;
                self.values = rows.fields.iter().map(|field| field.get(row).map(Into::into)).collect();
                if has_ended || self.values.iter().all(Option::is_some) {
                    return;
                }
            }
            _ = rows.take(&"".into(), false);
            // A fault here is one that the main scanner will meet and report.
            self.has_more = self.scanner.advance(&mut self.stream).unwrap_or(false);
        }
    }
}
