//! What must hold for any input. A panic, a hang or a broken assertion is a finding.

mod documents;
mod paths;

pub use documents::check_document;
pub use paths::check_path;

use pleach_core::definition::Format;
use pleach_core::read::{self, OnMisfit};
use pleach_core::{Definition, Document, Result};

/// The project's example document in a format.
pub fn example(format: Format) -> Document {
    match format {
        Format::Json => Document::from_bytes("invoices.json", include_str!("../../examples/invoices.json")),
        Format::Xml => Document::from_bytes("orders.xml", include_str!("../../examples/orders.xml")),
    }
}

/// A row's id, its parent's id and its cells.
pub type Row = (u64, Option<u64>, Vec<Option<String>>);

/// The rows of each table.
pub fn rows(definition: &Definition, document: &Document, on_misfit: OnMisfit) -> Result<Vec<Vec<Row>>> {
    let options = read::Options { on_misfit, ..read::Options::default() };
    let mut tables = vec![Vec::new(); definition.transactions.len()];
    for batch in read::read_all(definition, std::slice::from_ref(document), options)?.0 {
        tables[batch.table].extend((0..batch.len()).map(|row| {
            let cells = batch.columns.iter().map(|column| column.get(row).map(String::from)).collect();
            (batch.ids[row], batch.parent_ids.get(row).copied(), cells)
        }));
    }
    Ok(tables)
}
