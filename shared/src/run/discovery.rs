//! Detection for stepped transactions, whose records are in replies and not in the source.

use super::plan::{Plan, Step};
use super::stepped::reply_definition;
use super::{Options, Run};
use crate::changes::{Change, compare_values};
use crate::definition::{Definition, Edit};
use crate::diagnostic::Result;
use crate::input::Document;
use crate::read::OnMisfit;
use crate::service::Transport;
use crate::summary::Summary;

/// How the replies of each stepped transaction differ from its fields, asking for at most `parents` rows of each.
///
/// One whose URL needs a field that another has yet to gain is left until those changes are applied.
pub async fn stepped_changes(
    definition: &Definition,
    documents: &[Document],
    options: &Options,
    parents: usize,
    transport: &impl Transport,
) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for (table, transaction) in definition.transactions.iter().enumerate().filter(|(_, one)| one.url.is_some()) {
        let plan = match Plan::up_to_replies(definition, table) {
            Err(_) if !changes.is_empty() => continue,
            plan => plan?,
        };
        let run = Run::following(plan, definition, Options { on_misfit: OnMisfit::Null, ..options.clone() })?;
        let replies = run.sample(table, documents, parents, transport).await?;
        if !replies.is_empty() {
            let mut found = compare_values(&reply_definition(definition, table), &Summary::of(&replies)?, &replies)?;
            found.iter_mut().for_each(|change| redirect(change.edits_mut(), &transaction.name));
            changes.extend(found);
        }
    }
    Ok(changes)
}

/// Makes edits of a [`reply_definition`] fit the whole definition, where its entry point is a transaction's path.
pub(super) fn redirect(edits: &mut [Edit], transaction: &str) {
    for edit in edits {
        if let Edit::SetEntryPoint { path } = edit {
            *edit = Edit::SetTransactionPath { transaction: transaction.into(), path: std::mem::take(path) };
        }
    }
}

impl Run {
    async fn sample(
        mut self,
        table: usize,
        documents: &[Document],
        parents: usize,
        transport: &impl Transport,
    ) -> Result<Vec<Document>> {
        *self.sample_of(table) = Some((Vec::new(), parents));
        'documents: for document in documents {
            self.start(document)?;
            while self.next_batches(transport).await?.is_some() {
                if let Some((_, 0)) = self.sample_of(table) {
                    break 'documents;
                }
            }
        }
        Ok(self.sample_of(table).take().unwrap_or_default().0)
    }

    fn sample_of(&mut self, table: usize) -> &mut Option<(Vec<Document>, usize)> {
        let sample = self.plan.steps.iter_mut().find_map(|step| match step {
            Step::Read(stepped) if stepped.table() == table => Some(&mut stepped.sample),
            _ => None,
        });
        sample.expect("the plan was made to reach this transaction")
    }
}
