//! Fields' profiles in words.

use pleach_core::Result;
use pleach_core::definition::FieldType;
use pleach_core::diagnostic::{counted, grouped};
use pleach_core::profile::Profile as Figures;
use pleach_protocol::{FieldProfile, Profile};

use crate::{Answer, Job, Session};

impl Answer for Profile {
    async fn answer(self, session: &Session, mut job: Job) -> Result<Vec<FieldProfile>> {
        let fields = session.dataset.borrow().tables().get(self.table).map(|table| table.fields.clone());
        let mut profiles = Vec::new();
        for (index, field) in fields.unwrap_or_default().into_iter().enumerate() {
            job.pause().await?;
            profiles.push(in_words(
                field.kind,
                &Figures::of(field.kind, index, session.dataset.borrow().batches(self.table)),
            ));
        }
        Ok(profiles)
    }
}

fn in_words(kind: FieldType, figures: &Figures) -> FieldProfile {
    let span =
        |least: &str, greatest: &str| if least == greatest { least.into() } else { format!("{least} to {greatest}") };
    let range = figures.range.as_ref().filter(|_| !matches!(kind, FieldType::Text | FieldType::Boolean));
    let range = range.map(|(least, greatest)| span(least, greatest));
    let examples = figures.examples.iter().map(|example| example.value.as_str()).collect::<Vec<_>>().join(", ");
    let unless_none = |count: u64| (count > 0).then(|| grouped(count));
    let about = if figures.distinct_is_exact { "" } else { "about " };
    let facts = [
        ("Filled", Some(format!("{} of {}", grouped(figures.filled), counted(figures.rows, "row")))),
        ("Empty", unless_none(figures.empty)),
        ("Not fitting", unless_none(figures.misfits)),
        ("Distinct", unless_none(figures.distinct).map(|count| format!("{about}{count}"))),
        ("Range", range.clone()),
        ("Sum", figures.sum.clone()),
        ("Length", figures.lengths.map(|(shortest, longest)| span(&shortest.to_string(), &longest.to_string()))),
    ];
    FieldProfile {
        filled: match figures.filled {
            0 => 0,
            all if all == figures.rows => 100,
            some => (some * 100 / figures.rows).clamp(1, 99) as u8,
        },
        summary: match range {
            _ if figures.misfits > 0 => format!("{} not fitting", counted(figures.misfits, "value")),
            _ if figures.filled == 0 => "no values".into(),
            range => range.unwrap_or(examples),
        },
        facts: facts.into_iter().filter_map(|(label, figure)| Some((label.into(), figure?))).collect(),
    }
}
