//! Builds the page, and lists its files for `src/page.rs` to embed.

use std::error::Error;
use std::path::{Path, PathBuf};
use std::{env, fs};

fn main() -> Result<(), Box<dyn Error>> {
    println!("cargo::rerun-if-changed=build.rs");
    let out = PathBuf::from(env::var("OUT_DIR")?);
    let entry = |(name, path): (String, PathBuf)| format!("({name:?}, include_bytes!({path:?})),\n");
    let entries: String = page_files(&out)?.into_iter().map(entry).collect();
    Ok(fs::write(out.join("page.rs"), format!("&[\n{entries}]"))?)
}

/// Each file's name in the site, and a copy of it under `out`.
#[cfg(feature = "page")]
fn page_files(out: &Path) -> Result<Vec<(String, PathBuf)>, Box<dyn Error>> {
    use pleach_site::Profile;

    for input in pleach_site::INPUTS {
        println!("cargo::rerun-if-changed={}", pleach_site::workspace().join(input).display());
    }
    if !pleach_site::has_wasm_target() {
        println!("cargo::warning=building without the page: this toolchain lacks wasm32, which `./dev build` sets up");
        return Ok(Vec::new());
    }
    let profile = if env::var("PROFILE")? == "release" { Profile::Release } else { Profile::Quick };
    // `out` is TARGET/PROFILE/build/PACKAGE/out.
    let site = pleach_site::build(profile, out.ancestors().nth(4).unwrap_or(out))?;
    let mut files = Vec::new();
    for folder in ["", "examples"] {
        fs::create_dir_all(out.join(folder))?;
        for path in pleach_site::files_in(&site.join(folder))? {
            let name = path.strip_prefix(&site)?;
            fs::copy(&path, out.join(name))?;
            files.push((name.to_string_lossy().replace('\\', "/"), out.join(name)));
        }
    }
    Ok(files)
}

#[cfg(not(feature = "page"))]
fn page_files(_out: &Path) -> Result<Vec<(String, PathBuf)>, Box<dyn Error>> {
    Ok(Vec::new())
}
