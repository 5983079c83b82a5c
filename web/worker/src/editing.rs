//! Reading and changing a definition's text.

use pleach_core::definition::Edit;
use pleach_core::{Definition, Document, Result};
use pleach_protocol::{Apply, Decode, Draft, Parse};

use crate::blob::BlobContent;
use crate::{Answer, Job, Session};

impl Answer for Decode {
    async fn answer(self, _: &Session, _: Job) -> Result<String> {
        Document::new(&self.file.name, BlobContent(self.file.blob)).settings_text()
    }
}

impl Answer for Parse {
    async fn answer(self, session: &Session, _: Job) -> Result<Draft> {
        let read = if self.unfinished { Definition::from_unfinished_toml } else { Definition::from_toml };
        Ok(session.draft(read(&self.name, &self.toml)?, self.toml))
    }
}

impl Answer for Apply {
    async fn answer(self, session: &Session, _: Job) -> Result<Draft> {
        session.edited(&self.toml, &self.edits)
    }
}

impl Session {
    /// The definition in `toml` after `edits`, with its comments kept.
    pub fn edited(&self, toml: &str, edits: &[Edit]) -> Result<Draft> {
        let mut definition = Definition::clone(&*self.definition(toml)?);
        definition.apply_all(edits)?;
        let toml = definition.update_toml(toml)?;
        Ok(self.draft(definition, toml))
    }
}
