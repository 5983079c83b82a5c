//! `pleach detect`: a definition for some documents.

use std::process::ExitCode;

use pleach_core::Result;
use pleach_core::definition::{Namespaces, Source};
use pleach_core::detect::{self, Detection};
use pleach_core::diagnostic::{counted, printable};
use pleach_core::summary::{Summary, Survey};

use crate::output::{print, say};
use crate::progress::Progress;
use crate::service::source::Purpose;
use crate::source::{self, Sources};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  pleach detect invoices.json > invoices.toml
  pleach detect 'inbox/*.xml'                    one definition that covers them all
  pleach detect invoices.json --entry-point /    keep the envelope too")]
pub struct Arguments {
    #[command(flatten)]
    source: source::Arguments,
    #[command(flatten)]
    choices: Choices,
}

/// The options that steer detection.
#[derive(clap::Args)]
pub struct Choices {
    /// The path to the root records, such as /Invoices; / keeps everything (XML: /*)
    #[arg(long, short, value_name = "PATH")]
    pub entry_point: Option<String>,
    /// Make every field Text, spelled as in the source
    #[arg(long)]
    pub text: bool,
}

impl Choices {
    pub fn detect(&self, sources: &Sources) -> Result<Detection> {
        detect::detect(&survey(sources)?, &self.options())
    }

    pub fn options(&self) -> detect::Options {
        detect::Options { entry_point: self.entry_point.clone(), text: self.text, namespaces: Namespaces::new() }
    }
}

pub fn survey(sources: &Sources) -> Result<Summary> {
    let progress = Progress::new("Detecting", sources.size());
    let mut survey = Survey::new(sources.documents.clone());
    while survey.advance()? {
        progress.set(survey.bytes_read());
    }
    Ok(survey.finish())
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let sources = arguments.source.open_for(None, Purpose::Detection)?;
    let Detection { mut definition, candidates, mut diagnostics } = arguments.choices.detect(&sources)?;
    if let Some(source) = &sources.web {
        diagnostics.extend(definition.set_web_source(source));
    } else if arguments.source.encoding.is_some() {
        definition.source = Some(Source { encoding: arguments.source.encoding, ..Source::default() });
    }
    print(definition.to_toml())?;
    diagnostics.iter().for_each(say);
    if candidates.len() > 1 {
        say("Entry points, the chosen one first:");
        for candidate in candidates.iter().take(8) {
            say(format_args!("  {}  ({})", printable(&candidate.path), counted(candidate.records, "record")));
        }
    }
    crate::suggest::mention_for(&definition, &sources);
    Ok(ExitCode::SUCCESS)
}
