//! From SOURCE arguments to documents that can be read twice.

use std::fs::{self, File};
use std::io::{self, IsTerminal, Read};
use std::path::{Path, PathBuf};

use pleach_core::diagnostic::quoted;
use pleach_core::input::Content;
use pleach_core::{Definition, Diagnostic, Document, Result};
use tempfile::TempPath;

#[derive(clap::Args)]
#[group(id = "source")]
pub struct Arguments {
    /// A file, a pattern such as 'orders/*.xml', a URL, or - for standard input
    #[arg(value_name = "SOURCE")]
    pub sources: Vec<String>,
    /// The encoding of a source that has no byte order mark, such as windows-1252
    #[arg(long, value_name = "LABEL")]
    pub encoding: Option<String>,
}

/// What a command reads.
pub struct Sources {
    pub documents: Vec<Document>,
    /// Whether they are files of a batch, as against one file or the pages of one reply.
    pub several_files: bool,
}

/// A definition, and the file that it was read from.
pub struct Saved {
    pub definition: Definition,
    pub path: PathBuf,
    pub text: String,
}

impl Saved {
    pub fn load(path: &Path) -> Result<Self> {
        let document = file(path)?;
        let text = document.text()?;
        Ok(Self { definition: Definition::from_toml(&document.name, &text)?, path: path.into(), text })
    }
}

impl Arguments {
    /// The documents that the arguments name, or else the definition's own.
    pub fn open(&self, saved: Option<&Saved>) -> Result<Sources> {
        let own = saved.and_then(|saved| saved.definition.source.as_ref());
        let mut documents = Vec::new();
        for source in &self.sources {
            documents.extend(if source == "-" { vec![standard_input()?] } else { files(Path::new(""), source)? });
        }
        if self.sources.is_empty() {
            let folder = saved.and_then(|saved| saved.path.parent()).unwrap_or(Path::new(""));
            documents = match own.and_then(|source| source.file.as_ref()) {
                Some(pattern) => files(folder, pattern)?,
                None => crate::output::wrong_call("no SOURCE is given; name a file or a URL, or - for standard input"),
            };
        }
        let encoding = self.encoding.as_ref().or(own.and_then(|source| source.encoding.as_ref()));
        documents.iter_mut().for_each(|document| document.encoding = encoding.cloned());
        Ok(Sources { several_files: documents.len() > 1, documents })
    }
}

impl Sources {
    pub fn size(&self) -> u64 {
        self.documents.iter().map(Document::size).sum()
    }
}

/// The file of that name in `folder`, or else the files that match it as a pattern, in order of name.
fn files(folder: &Path, name: &str) -> Result<Vec<Document>> {
    let path = folder.join(name);
    if path.exists() || !name.contains(['*', '?', '[']) {
        return Ok(vec![file(&path)?]);
    }
    let pattern = Path::new(&glob::Pattern::escape(&folder.to_string_lossy())).join(name);
    let options = glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let matches = glob::glob_with(&pattern.to_string_lossy(), options)
        .map_err(|error| Diagnostic::error(format!("{} is not a file pattern: {}", quoted(name), error.msg)))?;
    let paths = matches.collect::<Result<Vec<_>, _>>().map_err(|error| unreadable(error.path(), error.error()))?;
    let documents = paths.iter().filter(|path| !path.is_dir()).map(|path| file(path)).collect::<Result<Vec<_>>>()?;
    if documents.is_empty() {
        return Err(Diagnostic::error(format!("no file matches {}", quoted(&path.to_string_lossy()))));
    }
    Ok(documents)
}

fn file(path: &Path) -> Result<Document> {
    let name = path.to_string_lossy();
    let metadata = fs::metadata(path).map_err(|error| unreadable(path, &error))?;
    if metadata.is_dir() {
        let remedy = format!("name its files with a pattern, such as '{}'", path.join("*.json").display());
        return Err(Diagnostic::error(format!("{} is a folder", quoted(&name))).with_remedy(remedy));
    }
    if metadata.is_file() {
        return Ok(Document::new(&name, OnDisk { path: path.to_owned(), size: metadata.len() }));
    }
    File::open(path).and_then(|pipe| spool(&name, pipe)).map_err(|error| unreadable(path, &error))
}

fn standard_input() -> Result<Document> {
    const NAME: &str = "standard input";
    if io::stdin().is_terminal() {
        eprintln!("Paste the document, then press Ctrl-D.");
    }
    spool(NAME, io::stdin().lock()).map_err(|error| unreadable(Path::new(NAME), &error))
}

/// Keeps what can be read only once, in a file if it is large.
fn spool(name: &str, mut reader: impl Read) -> io::Result<Document> {
    const IN_MEMORY: u64 = 4 << 20;
    let mut start = Vec::new();
    if (reader.by_ref().take(IN_MEMORY).read_to_end(&mut start)? as u64) < IN_MEMORY {
        return Ok(Document::from_bytes(name, start));
    }
    let mut file = tempfile::NamedTempFile::new()?;
    let size = io::copy(&mut start.as_slice().chain(reader), &mut file)?;
    Ok(Document::new(name, OnDisk::<TempPath> { path: file.into_temp_path(), size }))
}

struct OnDisk<P> {
    path: P,
    size: u64,
}

impl<P: AsRef<Path> + Send + Sync> Content for OnDisk<P> {
    fn open(&self) -> io::Result<Box<dyn Read + Send>> {
        Ok(Box::new(File::open(&self.path)?))
    }

    fn size(&self) -> u64 {
        self.size
    }
}

fn unreadable(path: &Path, error: &io::Error) -> Diagnostic {
    Diagnostic::error(format!("cannot read {}: {error}", quoted(&path.to_string_lossy())))
}
