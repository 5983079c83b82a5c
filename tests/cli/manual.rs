//! The manual's commands on the example documents, and its links.

use std::fs;
use std::path::{Path, PathBuf};

use crate::folder::Folder;

fn root() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("..")
}

fn pages() -> impl Iterator<Item = (PathBuf, String)> {
    let docs = fs::read_dir(root().join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.filter(|path| path.extension().is_some_and(|end| end == "md")).chain([root().join("README.md")]);
    paths.map(|path| (path.clone(), fs::read_to_string(path).unwrap()))
}

#[test]
#[cfg_attr(not(feature = "exporters"), ignore = "some examples write workbooks")]
fn the_commands_on_the_examples_succeed() {
    let mut count = 0;
    for (page, text) in pages() {
        let folder = Folder::with(&[]);
        for name in ["examples/invoices.json", "examples/orders.xml"] {
            folder.write(name, &fs::read_to_string(root().join(name)).unwrap());
        }
        // The walk-through saves this from the workbench.
        folder.write("Orders.toml", &folder.run("detect examples/orders.xml").out);
        let lines = text.lines().map(|line| line.trim_start_matches("$ ").trim_start_matches("target/release/"));
        for command in lines.filter_map(|line| line.strip_prefix("pleach ")).filter(|line| line.contains("examples/")) {
            let command = command.split(['#', '|']).next().unwrap().trim_end();
            let (arguments, saved_as) = command.split_once(" > ").unwrap_or((command, "printed"));
            let outcome = folder.run(arguments);
            assert!(outcome.status == 0 && !outcome.messages.contains("warning"), "{page:?}: {command}: {outcome:?}");
            folder.write(saved_as, &outcome.out);
            count += 1;
        }
    }
    assert!(count >= 10, "{count}");
}

#[test]
fn links_lead_somewhere() {
    let anchor = |heading: &str| {
        let kept = |c: &char| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_');
        heading.trim_start_matches('#').trim().to_lowercase().chars().filter(kept).collect::<String>().replace(' ', "-")
    };
    for (page, text) in pages() {
        let prose: String = text.split('`').step_by(2).collect();
        for link in prose.split("](").skip(1).map(|rest| rest.split(')').next().unwrap()) {
            let (file, heading) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(link.starts_with("http") || target.exists(), "{page:?}: {link}");
            if !heading.is_empty() && !link.starts_with("http") {
                let has_it = |line: &str| line.starts_with('#') && anchor(line) == heading;
                assert!(fs::read_to_string(target).unwrap().lines().any(has_it), "{page:?}: {link}");
            }
        }
    }
}
