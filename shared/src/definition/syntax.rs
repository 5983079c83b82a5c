//! Checks the paths and expressions in a definition, so that a mistake in one can be shown in its file.

use super::Definition;
use super::check::{Checked, Mistake};
use crate::path::{Path, Role};
use crate::stored::Step;
use crate::value::Converter;

impl Definition {
    pub(super) fn check_syntax(&self) -> Checked {
        if !self.entry_point.is_empty() {
            self.check_path("entry_point", Some(&self.entry_point), Role::Records)?;
        }
        (0..self.transactions.len()).try_for_each(|index| {
            self.check_paths(index)
                .map_err(|mistake| mistake.within("transactions", index).about(&self.transactions[index].name, None))
        })
    }

    fn check_paths(&self, index: usize) -> Checked {
        let transaction = &self.transactions[index];
        self.check_path("path", transaction.path.as_ref(), Role::Records)?;
        for (index, path) in transaction.nested.iter().enumerate() {
            self.check_path("nested", Some(path), Role::Records).map_err(|mut mistake| {
                mistake.place.push(Step::Index(index));
                mistake
            })?;
        }
        transaction.fields.iter().enumerate().try_for_each(|(index, field)| {
            let format =
                Converter::new(field.kind, field.format.as_deref()).map_err(|error| Mistake::at("format", error));
            format
                .and_then(|_| self.check_path("path", field.path.as_ref(), Role::Field))
                .map_err(|mistake| mistake.within("fields", index).about(&transaction.name, Some(&field.name)))
        })
    }

    fn check_path(&self, key: &str, path: Option<&String>, role: Role) -> Checked {
        let Some(path) = path else { return Ok(()) };
        Path::parse(self.format, path, &self.namespaces, role).map(drop).map_err(|error| Mistake::at(key, error))
    }
}
