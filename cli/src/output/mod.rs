//! Where a run's tables go, and in which format.

mod arguments;
mod destination;
#[cfg(feature = "exporters")]
mod sqlite;
mod staging;
mod stdout;

use std::sync::mpsc::{SyncSender, sync_channel};
use std::thread::{self, JoinHandle};

use pleach_core::export::Sink;
use pleach_core::table::{Batch, Table};
use pleach_core::{Diagnostic, Document, Result};

pub use self::arguments::{Arguments, wrong_call};
use self::destination::Destination;
pub use self::stdout::{print, say};
use crate::progress::while_busy;

/// Enough to ride out the writer's pauses, and few enough to keep memory flat.
const WAITING_BATCHES: usize = 4;

/// An export under way, on a thread of its own. Dropping it unfinished leaves earlier output as it was.
pub struct Export {
    sender: Option<SyncSender<Vec<Batch>>>,
    writer: Option<JoinHandle<Result<Box<dyn Sink>>>>,
    destination: Destination,
}

impl Arguments {
    /// Starts the export that the arguments ask for, if they ask for one.
    pub fn open(&self, tables: &[Table], sources: &[Document]) -> Result<Option<Export>> {
        let Some(format) = self.format() else { return Ok(None) };
        let mut destination = Destination::new(self, format, tables)?;
        let mut sink = format.sink(tables, &self.options(), &mut destination)?;
        if let Destination::Staged(staging) = &destination {
            staging.spare(sources)?;
        }
        let (sender, receiver) = sync_channel::<Vec<Batch>>(WAITING_BATCHES);
        let writer = thread::spawn(move || {
            receiver.into_iter().flatten().try_for_each(|batch| sink.write(&batch))?;
            Ok(sink)
        });
        Ok(Some(Export { sender: Some(sender), writer: Some(writer), destination }))
    }
}

impl Export {
    pub fn write(&mut self, batches: Vec<Batch>) -> Result<()> {
        let sent = self.sender.as_ref().is_some_and(|sender| sender.send(batches).is_ok());
        if sent { Ok(()) } else { self.wait_for_writer().map(drop) }
    }

    /// Completes the files and puts them in place. Gives what the user should know about them.
    pub fn finish(mut self) -> Result<Vec<Diagnostic>> {
        let sink = self.wait_for_writer()?;
        let mut notes =
            if self.destination.is_stdout() { sink.finish() } else { while_busy("Writing", || sink.finish()) }?;
        notes.extend(self.destination.commit()?);
        Ok(notes)
    }

    fn wait_for_writer(&mut self) -> Result<Box<dyn Sink>> {
        self.sender = None;
        let outcome = self.writer.take().and_then(|writer| writer.join().ok());
        outcome.unwrap_or_else(|| Err(Diagnostic::error("the export has stopped")))
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        // The writer must let go of the staged files before they are removed.
        _ = self.wait_for_writer();
    }
}

/// Writes `text` to `path`, which stays as it was unless all of it is written.
pub fn replace_file(path: &std::path::Path, text: &str) -> Result<()> {
    let mut staging = staging::Staging::for_file(path)?;
    let (staged, _) = staging.reserve("")?;
    std::fs::write(staged, text).map_err(|error| staging::cannot_write(path, &error))?;
    staging.commit().map(drop)
}
