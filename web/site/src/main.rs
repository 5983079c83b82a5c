//! Builds the page alone, without the command line: `pleach-site quick|release FOLDER`.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use pleach_site::Profile;

fn main() -> Result<()> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let (profile, out) = match arguments.as_slice() {
        [profile, out] if profile == "quick" => (Profile::Quick, out),
        [profile, out] if profile == "release" => (Profile::Release, out),
        _ => bail!("usage: pleach-site quick|release FOLDER"),
    };
    let target = env::var_os("CARGO_TARGET_DIR").map_or(pleach_site::workspace().join("target"), PathBuf::from);
    for module in pleach_site::build(profile, &target, Path::new(out))? {
        eprintln!("{module}");
    }
    Ok(())
}
