//! Whether a field's values still fit its type.

use foldhash::HashMap;

use super::coverage::Finding;
use crate::definition::{Definition, Field, FieldType};
use crate::diagnostic::Result;
use crate::input::Document;
use crate::read::{OnMisfit, Options, Reader};
use crate::value::{Converted, Converter, Extent, Scalar, Spelling};

/// The type that each field with misfits needs, and the first of them, by transaction and field.
pub(super) type Misfits = HashMap<(usize, usize), (FieldType, String)>;

/// What a summary says of a field's type.
pub(super) enum Verdict {
    Fits,
    Needs(FieldType),
    /// Only the values can tell, since a format, a filter or a lenient type stands between them and the summary.
    Doubtful(Option<FieldType>),
}

pub(super) fn verdict(field: &Field, finding: &Finding, are_records_exact: bool) -> Verdict {
    let mut values = Extent::default();
    finding.places.iter().for_each(|place| values.merge(&place.shape.values));
    let needed = match values.kind_if_unquoted() {
        FieldType::DateTime if !values.has(Spelling::TimeOfDay) => FieldType::Date,
        kind => kind,
    };
    let wider = field.kind.widened(needed);
    if field.kind == FieldType::Text || field.format.is_none() && (values.is_blank() || wider == field.kind) {
        Verdict::Fits
    } else if field.format.is_some() || !finding.is_exact || !are_records_exact {
        Verdict::Doubtful(None)
    } else if wider == FieldType::Text {
        // `1` is a Boolean, and `.5` a Decimal, to a user who says so.
        Verdict::Doubtful(Some(wider))
    } else {
        Verdict::Needs(wider)
    }
}

/// Reads `documents` to find the values that don't fit.
pub(super) fn misfits(definition: &Definition, documents: &[Document]) -> Result<Misfits> {
    let mut reader = Reader::new(definition, Options { on_misfit: OnMisfit::Keep, ..Options::default() })?;
    let mut misfits = Misfits::default();
    for document in documents {
        reader.start(document)?;
        while let Some(batches) = reader.next_batches()? {
            for (batch, misfit) in
                batches.iter().flat_map(|batch| batch.misfits.iter().map(move |misfit| (batch, misfit)))
            {
                let field = &definition.transactions[batch.table].fields[misfit.field];
                let value = batch.columns[misfit.field].get(misfit.row).unwrap_or_default();
                let (kind, _) =
                    misfits.entry((batch.table, misfit.field)).or_insert_with(|| (field.kind, value.into()));
                if *kind != FieldType::Text {
                    *kind = kind.widened(wider_for(field, value));
                }
            }
        }
    }
    Ok(misfits)
}

fn wider_for(field: &Field, value: &str) -> FieldType {
    let wider = match field.kind {
        FieldType::Integer => FieldType::Decimal,
        FieldType::Date => FieldType::DateTime,
        _ => return FieldType::Text,
    };
    let fits =
        |converter: Converter| converter.convert_scalar(Scalar::Bare, value, &mut String::new()) != Converted::Misfit;
    if Converter::new(wider, field.format.as_deref()).is_ok_and(fits) { wider } else { FieldType::Text }
}
