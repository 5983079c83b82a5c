//! `pleach read`: documents to tables.

use std::path::PathBuf;
use std::process::ExitCode;

use pleach_core::advice::Adviser;
use pleach_core::definition::FieldType;
use pleach_core::diagnostic::{counted, printable};
use pleach_core::read::{self, Reader};
use pleach_core::{Definition, Result};

use crate::detect::Choices;
use crate::output::{self, print, say};
use crate::preview::Preview;
use crate::progress::Progress;
use crate::service::source::Purpose;
use crate::source::{self, Saved};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pleach read invoices.json                                    a preview
  pleach read invoices.json --out tables                       a CSV file for each transaction
  pleach read invoices.json --format parquet --out tables
  pleach read invoices.json --join LineItems --out lines.csv   one flat table
  pleach read 'inbox/*.xml' --definition orders.toml --out orders.xlsx
  pleach read invoices.json --format sql | psql accounts")]
pub struct Arguments {
    #[command(flatten)]
    source: source::Arguments,
    /// The definition to read with [default: detect one]
    #[arg(long, short, value_name = "FILE")]
    definition: Option<PathBuf>,
    #[command(flatten)]
    choices: Choices,
    /// What becomes of a value that does not fit its field's type
    #[arg(long, value_name = "CHOICE", default_value = "fail")]
    on_misfit: OnMisfit,
    #[command(flatten)]
    output: output::Arguments,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum OnMisfit {
    /// Stop, naming the row, the field and the value
    Fail,
    /// Leave the cell null, and say how many were
    Null,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let is_preview = arguments.output.format().is_none();
    let saved = arguments.definition.as_deref().map(Saved::load).transpose()?;
    let sources =
        arguments.source.open_for(saved.as_ref(), if is_preview { Purpose::Preview } else { Purpose::Run })?;
    let (definition, mut diagnostics) = match saved {
        Some(saved) => (with_choices(saved.definition, &arguments.choices), Vec::new()),
        None => arguments.choices.detect(&sources).map(|found| (found.definition, found.diagnostics))?,
    };
    let on_misfit = match arguments.on_misfit {
        OnMisfit::Fail if is_preview => read::OnMisfit::Keep,
        OnMisfit::Fail => read::OnMisfit::Fail,
        OnMisfit::Null => read::OnMisfit::Null,
    };
    let options = read::Options { on_misfit, whole_records: false, several_files: sources.several_files };
    let mut reader = Reader::new(&definition, options)?;
    let tables = reader.tables().to_vec();
    let (mut export, mut preview) = (arguments.output.open(&tables, &sources.documents)?, Preview::new(&tables));

    let mut adviser = Adviser::new(&definition);

    let progress = Progress::new("Reading", sources.size());
    for document in &sources.documents {
        reader.start(document)?;
        while let Some(batches) = reader.next_batches()? {
            match &mut export {
                Some(export) => export.write(batches)?,
                None => batches.iter().for_each(|batch| {
                    preview.add(batch);
                    adviser.add(batch);
                }),
            }
            progress.set(reader.bytes_read());
        }
    }
    drop(progress);
    let report = reader.finish()?;
    diagnostics.retain(|diagnostic| !report.diagnostics.contains(diagnostic));
    diagnostics.extend(report.diagnostics);
    match export {
        Some(export) => diagnostics.extend(export.finish()?),
        None => print(preview.render(&report.rows))?,
    }
    diagnostics.iter().for_each(say);
    if is_preview {
        crate::suggest::mention(&adviser.finish());
    } else {
        for (table, rows) in tables.iter().zip(report.rows) {
            say(format_args!("{}: {}", printable(&table.name), counted(rows, "row")));
        }
    }
    Ok(ExitCode::SUCCESS)
}

/// The options override what a saved definition says.
fn with_choices(mut definition: Definition, choices: &Choices) -> Definition {
    if let Some(entry_point) = &choices.entry_point {
        definition.entry_point.clone_from(entry_point);
    }
    let fields = definition.transactions.iter_mut().flat_map(|transaction| &mut transaction.fields);
    for field in fields.filter(|field| choices.text && field.path.is_some()) {
        (field.kind, field.format) = (FieldType::Text, None);
    }
    definition
}
