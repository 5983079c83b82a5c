//! Files that only their owner can read, and that a crash never leaves half written.

use std::fs::{self, DirBuilder};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

pub fn create_folder(path: &Path) -> io::Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path)
}

pub fn replace(path: &Path, content: &[u8]) -> io::Result<()> {
    // A link is followed, so that it stays a link.
    let path = fs::canonicalize(path).or_else(|_| std::path::absolute(path))?;
    let folder = path.parent().unwrap_or(&path);
    // A temporary file is made for its owner alone.
    let mut file = NamedTempFile::new_in(folder)?;
    file.write_all(content)?;
    file.as_file().sync_all()?;
    file.persist(&path)?;
    // Only this makes the rename outlast a power cut. Windows and some file systems cannot do it.
    _ = fs::File::open(folder).and_then(|folder| folder.sync_all());
    Ok(())
}
