//! What a finished read has to say of its definition.

use super::{OnMisfit, Reader};
use crate::definition::{Acknowledged, Definition, Difference, Edit, Field, FieldType, Format, Transaction};
use crate::diagnostic::{Diagnostic, Result, Severity, Subject, counted, listed};
use crate::path::quote_key;
use crate::scan::{Link, PlaceId, Places, XSI};
use crate::summary::prefix_in;

pub(super) fn gather(reader: &Reader) -> Result<Vec<Diagnostic>> {
    let definition = &reader.definition;
    let mut diagnostics = reader.sample.diagnose(definition, &reader.plan, reader.rows());
    if let Some(error) = diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
        return Err(error.clone());
    }
    let subjects = diagnostics.iter().filter_map(|diagnostic| diagnostic.subject.as_deref());
    let explained: Vec<Subject> = subjects.cloned().collect();
    diagnostics.extend(reader.stream.repeats.warnings());
    let fields = definition.transactions.iter().flat_map(|one| one.fields.iter().map(move |field| (one, field)));
    for ((transaction, field), cells) in fields.zip(&reader.rows().fields) {
        let is_this =
            |known: &Subject| known.transaction == transaction.name && known.field.as_ref() == Some(&field.name);
        if cells.several > 0 && !explained.iter().any(is_this) && !accepts_several(transaction, field) {
            diagnostics.push(several(transaction, field, cells.several));
        }
        if cells.misfits > 0 {
            diagnostics.push(misfits(transaction, field, cells.misfits, reader.options.on_misfit));
        }
    }
    diagnostics.extend(unread(reader));
    Ok(diagnostics)
}

fn accepts_several(transaction: &Transaction, field: &Field) -> bool {
    let is_this =
        |known: &Acknowledged| known.change == Difference::Repeats && Some(&known.path) == field.path.as_ref();
    transaction.acknowledged.iter().any(is_this)
}

fn several(transaction: &Transaction, field: &Field, rows: u64) -> Diagnostic {
    let (name, rows) = (&transaction.name, counted(rows, "row"));
    Diagnostic::warning(format!("{name}.{} matches several values in {rows}, and gives the first", field.name))
        .with_remedy("to keep them all, add a transaction at its path; to choose one, add a position such as `[1]`")
        .about(name, Some(&field.name))
}

fn misfits(transaction: &Transaction, field: &Field, count: u64, on_misfit: OnMisfit) -> Diagnostic {
    let outcome = if on_misfit == OnMisfit::Null { "left null" } else { "marked" };
    let (name, values) = (&transaction.name, counted(count, "value"));
    let message = format!("{name}.{} has {values} that {} cannot hold, {outcome}", field.name, field.kind);
    let edit = Edit::SetFieldType { transaction: name.clone(), field: field.name.clone(), kind: FieldType::Text };
    Diagnostic::warning(message)
        .with_remedy("widen the field's type, or give it a format")
        .with_fix("Make it Text", vec![edit])
        .about(name, Some(&field.name))
}

fn unread(reader: &Reader) -> impl Iterator<Item = Diagnostic> {
    let places = &reader.scanner.places;
    let mut paths = vec![indexmap::IndexSet::new(); reader.tables.len()];
    for unread in reader.stream.unread() {
        let name = &places[unread.place].name;
        if name.namespace != XSI || name.local == "type" {
            paths[unread.table].insert(spell(&reader.definition, places, unread.record, unread.place));
        }
    }
    reader.tables.iter().zip(paths).filter(|(_, paths)| !paths.is_empty()).map(|(table, paths)| {
        let named = listed(paths);
        Diagnostic::warning(format!("{} has data that no field reads: {named}", table.name))
            .with_remedy("add it or acknowledge it with `pleach diff`, or Refresh Schema")
            .about(&table.name, None)
    })
}

/// The path from `record` down to `place`.
fn spell(definition: &Definition, places: &Places, record: PlaceId, place: PlaceId) -> String {
    if place == record {
        return ".".into();
    }
    let (parent, name) = (places[place].parent, &places[place].name);
    let written = match prefix_in(&definition.namespaces, &name.namespace) {
        _ if definition.format == Format::Json => quote_key(&name.local).into(),
        Some("") => name.local.clone(),
        Some(prefix) => format!("{prefix}:{}", name.local),
        None => format!("{{{}}}{}", name.namespace, name.local),
    };
    let outer = if parent == record { String::new() } else { spell(definition, places, record, parent) };
    let slash = if outer.is_empty() { "" } else { "/" };
    match places[place].link {
        Link::Item | Link::Position(_) => outer + "[]",
        Link::Other => outer + slash + "*",
        Link::Attribute => outer + slash + "@" + &written,
        Link::Member | Link::Top => outer + slash + &written,
    }
}
