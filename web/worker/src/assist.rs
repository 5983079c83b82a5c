//! Completions and a live account for a path or an expression.

use pleach_core::definition::Field;
use pleach_core::diagnostic::{counted, grouped, quoted};
use pleach_core::excerpt::{Excerpt, Matches};
use pleach_core::{Definition, Result};
use pleach_protocol::{Assist, Assistance, Place};

use crate::{Answer, Job, Session};

impl Answer for Assist {
    async fn answer(self, session: &Session, _: Job) -> Result<Assistance> {
        let definition = session.definition(&self.toml)?;
        let excerpt = session.source.borrow_mut().excerpt().ok();
        let account = excerpt.map_or(Ok(String::new()), |excerpt| account(&self, &definition, &excerpt));
        Ok(Assistance { completions: Vec::new(), problem: account.clone().err(), status: account.unwrap_or_default() })
    }
}

fn account(request: &Assist, definition: &Definition, excerpt: &Excerpt) -> Result<String> {
    let scope = if excerpt.is_whole() { "" } else { " at the start of the source" };
    match request.place {
        Place::Records(transaction) => {
            let records = excerpt.count_records(definition, transaction, &request.text)?;
            Ok(format!("Matches {}{scope}", counted(records as u64, "record")))
        }
        Place::FieldPath(transaction, field) => {
            let field = definition.transactions.get(transaction).and_then(|own| own.fields.get(field));
            let Some(field) = field else { return Ok(String::new()) };
            let field = Field { path: Some(request.text.clone()), ..field.clone() };
            let Matches { records, matched, several, example } =
                excerpt.match_field(definition, transaction, &field)?;
            let several = (several > 0).then(|| format!(", and more than once in {}", grouped(several as u64)));
            let example = example.map(|example| format!(", such as {}", quoted(&example)));
            let (matched, records) = (grouped(matched as u64), counted(records as u64, "record"));
            Ok(format!(
                "Matches in {matched} of {records}{scope}{}{}",
                several.unwrap_or_default(),
                example.unwrap_or_default()
            ))
        }
        Place::Filter(_) | Place::Expression(..) => Ok(String::new()),
    }
}
