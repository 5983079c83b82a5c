//! The names by which a module, its glue and its parts find each other.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use anyhow::{Context, Result};
use walrus::{ExportItem, ImportKind, Module};

/// Renames what the first of `modules` imports from `glue`, and the memory that the others import. Returns the glue.
///
/// wasm-bindgen ends each name with a hash, which does not compress. One hash of the `whole` module takes their place,
/// so that a file from another build, which a cache may still hold, fails to link and cannot give a wrong result.
pub fn rename(modules: &mut [Module], mut glue: String, whole: &[u8]) -> Result<String> {
    let stamp = format!("build_{:x}", BuildHasherDefault::<DefaultHasher>::new().hash_one(whole));
    let (first, parts) = modules.split_first_mut().context("there is no module")?;
    for (index, import) in first.imports.iter_mut().filter(|import| import.name.starts_with("__wbg_")).enumerate() {
        let old = std::mem::replace(&mut import.name, if index == 0 { stamp.clone() } else { format!("_{index}") });
        glue = glue.replace(&old, &import.name);
    }
    first.exports.add(&stamp, ExportItem::Memory(first.get_memory_id()?));
    let imports = parts.iter_mut().flat_map(|part| part.imports.iter_mut());
    imports
        .filter(|import| matches!(import.kind, ImportKind::Memory(_)))
        .for_each(|import| import.name = stamp.clone());
    Ok(glue)
}
