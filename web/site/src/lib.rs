//! Builds the page into a folder that any static file server can serve, under any path.

mod imports;
mod parts;
mod split;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result, ensure};
use wasm_bindgen_cli_support::Bindgen;

const TARGET: &str = "wasm32-unknown-unknown";
const MODULES: [&str; 3] = ["pleach-exporter", "pleach-page", "pleach-worker"];
/// Erased components compile in a fraction of the time, and into less code.
const RUSTFLAGS: &str = "-Ctarget-feature=+simd128\x1f--cfg=erase_components";
/// At the usual 325 the engine is 4% larger and no faster. At 60 it is slower.
const LESS_INLINING: &str = "-Cllvm-args=--inlinehint-threshold=150";
/// What the site is made from, relative to the workspace.
pub const INPUTS: [&str; 7] =
    ["Cargo.lock", "Cargo.toml", "examples", "index.html", "shared/Cargo.toml", "shared/src", "web"];

/// Whether to spend time on making the modules small and fast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Profile {
    Quick,
    Release,
}

/// The root of the workspace that this crate was built in.
pub fn workspace() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

/// Whether the toolchain can build the page.
pub fn has_wasm_target() -> bool {
    let rustc = env::var_os("RUSTC").unwrap_or("rustc".into());
    let output = Command::new(rustc).args(["--print", "target-libdir", "--target", TARGET]).output();
    output.is_ok_and(|output| Path::new(String::from_utf8_lossy(&output.stdout).trim()).is_dir())
}

/// Builds the site in a folder under cargo's `target` folder, and returns that folder.
pub fn build(profile: Profile, target: &Path) -> Result<PathBuf> {
    let compiled = compile(profile, &target.join("page"))?;
    let out = target.join(if profile == Profile::Release { "site/release" } else { "site/quick" });
    if out.exists() {
        fs::remove_dir_all(&out)?;
    }
    copy_files(&workspace().join("web/static"), &out)?;
    copy_files(&workspace().join("examples"), &out.join("examples"))?;
    fs::copy(workspace().join("index.html"), out.join("index.html"))?;
    fs::write(out.join("pleach.css"), stylesheet()?)?;
    std::thread::scope(|scope| {
        let threads = MODULES.each_ref().map(|package| scope.spawn(|| bind(profile, package, &compiled, &out)));
        threads.into_iter().try_for_each(|thread| thread.join().expect("wasm-bindgen does not panic"))
    })?;
    Ok(out)
}

/// The files in `folder` itself, in the order of their names.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let entries = fs::read_dir(folder).with_context(|| format!("cannot list {}", folder.display()))?;
    let mut paths = entries.map(|entry| Ok(entry?.path())).collect::<Result<Vec<_>>>()?;
    paths.retain(|path| path.is_file());
    paths.sort();
    Ok(paths)
}

/// Every stylesheet in one, so that the page makes one request for them.
fn stylesheet() -> Result<String> {
    files_in(&workspace().join("web/styles"))?.iter().map(|path| Ok(fs::read_to_string(path)?)).collect()
}

/// Runs cargo, and returns the folder that holds the modules.
fn compile(profile: Profile, target: &Path) -> Result<PathBuf> {
    let (profile, flags) = match profile {
        // The split goes by these symbols' names, and finds pointers by the relocations.
        Profile::Release => (
            "wasm",
            format!("{RUSTFLAGS}\x1f{LESS_INLINING}\x1f-Csymbol-mangling-version=v0\x1f-Clink-arg=--emit-relocs"),
        ),
        Profile::Quick => ("wasm-dev", RUSTFLAGS.into()),
    };
    let status = Command::new(env::var_os("CARGO").unwrap_or("cargo".into()))
        .args(["build", "--target", TARGET, "--profile", profile])
        .args(MODULES.iter().flat_map(|package| ["--package", package]))
        .arg("--manifest-path")
        .arg(workspace().join("Cargo.toml"))
        .arg("--target-dir")
        .arg(target)
        .env("CARGO_ENCODED_RUSTFLAGS", flags)
        .env_remove("RUSTC_WORKSPACE_WRAPPER")
        .status()
        .context("cargo did not start")?;
    ensure!(status.success(), "the page's modules did not compile");
    Ok(target.join(TARGET).join(profile))
}

/// Writes a package's module, its parts and its JavaScript glue.
fn bind(profile: Profile, package: &str, compiled: &Path, out: &Path) -> Result<()> {
    let linked = compiled.join(package.replace('-', "_")).with_extension("wasm");
    Bindgen::new().input_path(&linked).out_name(package).web(true)?.typescript(false).generate(out)?;
    let (parts, file) = (parts::of(package), |part: &str| out.join(format!("{package}_{part}.wasm")));
    if profile == Profile::Quick {
        return parts
            .iter()
            .try_for_each(|part| Ok(fs::write(file(part.name), walrus::Module::default().emit_wasm())?));
    }
    // A stack trace then tells what called a part too soon.
    let keep_names = env::var_os("PLEACH_KEEP_NAMES").is_some();
    let (bound, glue) = (fs::read(file("bg"))?, out.join(package).with_extension("js"));
    let mut modules = split::split(&fs::read(linked)?, &bound, parts, keep_names)?;
    fs::write(&glue, imports::rename(&mut modules, fs::read_to_string(&glue)?, &bound)?)?;
    let names = ["bg"].into_iter().chain(parts.iter().map(|part| part.name));
    names.zip(modules).try_for_each(|(name, mut module)| module.emit_wasm_file(file(name)))
}

fn copy_files(from: &Path, to: &Path) -> Result<()> {
    fs::create_dir_all(to)?;
    for path in files_in(from)? {
        fs::copy(&path, to.join(path.strip_prefix(from)?))?;
    }
    Ok(())
}
