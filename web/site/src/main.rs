//! Builds the page alone, without the command line: `pleach-site quick|release`.

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail};
use pleach_site::Profile;

fn main() -> Result<()> {
    let profile = match env::args().nth(1).as_deref() {
        Some("quick") => Profile::Quick,
        Some("release") => Profile::Release,
        _ => bail!("usage: pleach-site quick|release"),
    };
    let target = env::var_os("CARGO_TARGET_DIR").map_or(pleach_site::workspace().join("target"), PathBuf::from);
    println!("{}", pleach_site::build(profile, &target)?.canonicalize()?.display());
    Ok(())
}
