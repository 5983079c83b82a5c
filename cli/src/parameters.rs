//! `--param`: values for a definition's parameters.

use pleach_core::definition::{Format, Parameter};
use pleach_core::run::Parameters;
use pleach_core::service::Transport;
use pleach_core::{Definition, Result};

#[derive(clap::Args)]
#[group(id = "parameters")]
pub struct Arguments {
    /// A value for one of the definition's parameters, or for a %[NAME] placeholder
    #[arg(long = "param", value_name = "NAME=VALUE", value_parser = pair)]
    pub given: Vec<(String, String)>,
}

fn pair(text: &str) -> Result<(String, String), &'static str> {
    text.split_once('=').map(|(name, value)| (name.into(), value.into())).ok_or("write it as NAME=VALUE")
}

impl Arguments {
    /// Without a definition, each given value declares a parameter of its own.
    pub fn values(&self, definition: Option<&Definition>, clock: &impl Transport) -> Result<Parameters> {
        let blank = self.declared_in(Definition::new(Format::Json, ""));
        Parameters::new(definition.unwrap_or(&blank), &self.given, clock.now())
    }

    /// A detected definition, with the given values as its parameters' defaults.
    pub fn declared_in(&self, mut definition: Definition) -> Definition {
        for (name, value) in &self.given {
            definition
                .parameters
                .insert(name.clone(), Parameter { default: Some(value.clone()), ..Parameter::default() });
        }
        definition
    }
}
