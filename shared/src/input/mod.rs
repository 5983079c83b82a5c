//! Documents, and their bytes as text.

use std::fmt;
use std::io::{self, Cursor, Read};
use std::sync::Arc;

/// Bytes that can be read more than once, since detection and reading are separate passes.
pub trait Content: Send + Sync {
    /// A reader at the first byte.
    fn open(&self) -> io::Result<Box<dyn Read + Send>>;
    /// The number of bytes, for progress.
    fn size(&self) -> u64;
}

/// One file, paste or fetched page. Cloning it is cheap.
#[derive(Clone)]
pub struct Document {
    /// Names it in messages and in `_source`.
    pub name: Arc<str>,
    /// The encoding label that the user chose. Only a byte order mark overrides it.
    pub encoding: Option<String>,
    /// The charset that an HTTP reply named.
    pub charset: Option<String>,
    content: Arc<dyn Content>,
}

impl Document {
    pub fn new(name: &str, content: impl Content + 'static) -> Self {
        Self { name: name.into(), encoding: None, charset: None, content: Arc::new(content) }
    }

    /// A document held in memory.
    pub fn from_bytes(name: &str, bytes: impl Into<Vec<u8>>) -> Self {
        Self::new(name, Memory(Arc::new(bytes.into())))
    }

    pub fn size(&self) -> u64 {
        self.content.size()
    }
}

impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_struct("Document").field("name", &self.name).finish_non_exhaustive()
    }
}

#[derive(Clone)]
struct Memory(Arc<Vec<u8>>);

impl AsRef<[u8]> for Memory {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

impl Content for Memory {
    fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(Cursor::new(self.clone())))
    }

    fn size(&self) -> u64 {
        self.0.len() as u64
    }
}
