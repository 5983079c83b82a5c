//! An export's files as blobs, which the browser may keep on disk.

use std::io::{self, BufWriter, Write};
use std::sync::mpsc::{Receiver, Sender, channel};

use js_sys::{Array, Uint8Array};
use pleach_core::Result;
use pleach_core::export::{Files, Format, Output};
use pleach_protocol::SourceFile;
use web_sys::Blob;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::{bytes_of, failed, out_of_space};

const PIECE_BYTES: usize = 256 << 10;
/// Each file holds a piece in memory, so those after this many get smaller ones.
const FILES_WITH_WHOLE_PIECES: usize = 128;

/// Each file's name, and the pieces that were written to it.
#[derive(Default)]
pub struct Blobs(Vec<(String, Receiver<Blob>)>);

struct Pieces(Sender<Blob>);

impl Files for Blobs {
    fn create(&mut self, name: &str) -> Result<Output> {
        let (sender, receiver) = channel();
        self.0.push((name.into(), receiver));
        let bytes = if self.0.len() <= FILES_WITH_WHOLE_PIECES { PIECE_BYTES } else { PIECE_BYTES / 16 };
        Ok(Box::new(BufWriter::with_capacity(bytes, Pieces(sender))))
    }
}

impl Blobs {
    /// The only file, or a ZIP archive of them all, since a browser saves one file for one click.
    pub fn into_one(self, format: Format) -> Result<SourceFile> {
        let (name, pieces) = self.0.first().ok_or_else(|| failed("there are no tables"))?;
        if self.0.len() > 1 {
            let stem = name.split('.').next().unwrap_or_default();
            return self.archive(&format!("{stem}-{}.zip", format.extension()))?.into_one(format);
        }
        let blob = Blob::new_with_blob_sequence(&pieces.try_iter().collect::<Array>()).map_err(out_of_space)?;
        Ok(SourceFile { name: name.clone(), blob, charset: None })
    }

    fn archive(&self, name: &str) -> Result<Self> {
        let mut archive = Self::default();
        let mut zip = ZipWriter::new_stream(archive.create(name)?);
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Deflated);
        for (name, pieces) in &self.0 {
            let pieces: Vec<_> = pieces.try_iter().collect();
            let large = pieces.iter().map(Blob::size).sum::<f64>() >= u32::MAX.into();
            zip.start_file(name, options.compression_level(Some(2)).large_file(large)).map_err(failed)?;
            pieces.iter().try_for_each(|piece| zip.write_all(&bytes_of(piece)?).map_err(failed))?;
        }
        zip.finish().map_err(failed)?.flush().map_err(failed)?;
        Ok(archive)
    }
}

impl Write for Pieces {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let piece = Blob::new_with_u8_array_sequence(&Array::of1(&Uint8Array::from(bytes)));
        piece.ok().and_then(|piece| self.0.send(piece).ok()).ok_or(io::ErrorKind::StorageFull)?;
        Ok(bytes.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}
