//! The driver of every read. It adds to a [`Reader`]'s rows what is not in the documents: calculated fields,
//! filters, lookups and stepped reads. Only this waits for the network, and only between batches.

mod calculation;
mod chunk;
mod discovery;
mod parameters;
mod plan;
mod stepped;

use serde::{Deserialize, Serialize};

pub use discovery::stepped_changes;
pub use parameters::Parameters;
pub use plan::{check, check_expression};

use crate::definition::Definition;
use crate::diagnostic::{Diagnostic, Result};
use crate::input::Document;
use crate::lookup::{Estimate, Fetcher, Replies};
use crate::read::{self, OnMisfit, Reader};
use crate::service::Transport;
use crate::table::{Batch, Table};
use chunk::Chunk;
use plan::{Plan, Step};

/// Rows are gathered up to this many before requests are sent, so that there are enough to send at once.
const ROWS_FOR_REQUESTS: usize = 500;

#[derive(Clone, Default)]
pub struct Options {
    pub on_misfit: OnMisfit,
    /// Gives root rows `_source`.
    pub several_files: bool,
    pub parameters: Parameters,
    /// Counts requests instead of sending them. What depends on one is left null, or without rows.
    pub hold_requests: bool,
    pub replies: Replies,
}

/// How a run went.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// For each table, after filters.
    pub rows: Vec<u64>,
    pub diagnostics: Vec<Diagnostic>,
    /// The requests that were held back, without which the tables are incomplete.
    pub held: Option<Estimate>,
}

/// Reads documents one after another into the same tables.
pub struct Run {
    reader: Reader,
    plan: Plan,
    context: Context,
    /// Rows that have been read and not yet worked on.
    gathered: Chunk,
    rows: Vec<u64>,
}

/// What all steps share.
struct Context {
    tables: Vec<Table>,
    parameters: Parameters,
    on_misfit: OnMisfit,
    fetcher: Fetcher,
}

impl Run {
    pub fn new(definition: &Definition, options: Options) -> Result<Self> {
        definition.check()?;
        Self::following(Plan::new(definition, options.on_misfit)?, definition, options)
    }

    fn following(plan: Plan, definition: &Definition, options: Options) -> Result<Self> {
        let Options { on_misfit, several_files, parameters, hold_requests, replies } = options;
        parameters.cover(definition)?;
        let reader =
            Reader::new(definition, read::Options { on_misfit, whole_records: plan.whole_records, several_files })?;
        let tables = reader.tables().to_vec();
        let context = Context { tables, parameters, on_misfit, fetcher: Fetcher::new(replies, hold_requests) };
        Ok(Self { rows: vec![0; context.tables.len()], gathered: Chunk::default(), reader, plan, context })
    }

    pub fn tables(&self) -> &[Table] {
        &self.context.tables
    }

    /// Whether it has lookups or stepped reads. If not, it never uses its transport and never waits.
    pub fn makes_requests(&self) -> bool {
        self.plan.requesters > 0
    }

    /// Begins the next document, once the last has given all its batches.
    pub fn start(&mut self, document: &Document) -> Result<()> {
        self.reader.start(document)
    }

    /// Reads on a little. The batches may be none; `None` is the end of the document.
    pub async fn next_batches(&mut self, transport: &impl Transport) -> Result<Option<Vec<Batch>>> {
        let batches = match self.reader.next_batches()? {
            None if self.gathered.len() == 0 => return Ok(None),
            Some(batches) if self.plan.steps.is_empty() => batches,
            read => {
                let has_more = read.is_some();
                read.into_iter().flatten().for_each(|batch| self.gathered.append(batch));
                if has_more && self.makes_requests() && self.gathered.len() < ROWS_FOR_REQUESTS {
                    return Ok(Some(Vec::new()));
                }
                self.work(transport).await?
            }
        };
        batches.iter().for_each(|batch| self.rows[batch.table] += batch.len() as u64);
        Ok(Some(batches))
    }

    async fn work(&mut self, transport: &impl Transport) -> Result<Vec<Batch>> {
        let mut chunk = std::mem::take(&mut self.gathered);
        chunk.reserve(self.context.tables.len());
        for step in &mut self.plan.steps {
            match step {
                Step::Calculate(calculation) => calculation.apply(&mut chunk, &mut self.context, transport).await?,
                Step::Read(stepped) => stepped.apply(&mut chunk, &mut self.context, transport).await?,
            }
        }
        Ok(chunk.into_batches())
    }

    /// Source bytes read, over all documents.
    pub fn bytes_read(&self) -> u64 {
        self.reader.bytes_read()
    }

    pub fn finish(self) -> Result<Report> {
        let held = self.context.fetcher.estimate(self.plan.requesters > 1);
        let mut diagnostics = self.reader.finish()?.diagnostics;
        for step in self.plan.steps {
            match step {
                Step::Calculate(calculation) => diagnostics.extend(calculation.diagnostics(&self.context)),
                Step::Read(stepped) => diagnostics.extend(stepped.finish(&self.context)?),
            }
        }
        Ok(Report { rows: self.rows, diagnostics, held })
    }

    /// Reads all of `documents`, and hands each lot of batches to `take`.
    pub async fn read(
        mut self,
        documents: &[Document],
        transport: &impl Transport,
        mut take: impl FnMut(Vec<Batch>, u64) -> Result<()>,
    ) -> Result<Report> {
        for document in documents {
            self.start(document)?;
            while let Some(batches) = self.next_batches(transport).await? {
                take(batches, self.bytes_read())?;
            }
        }
        self.finish()
    }
}
