//! The `pleach` command.

mod detect;
mod output;
mod page;
mod preview;
mod progress;
mod query;
mod read;
mod serve;
mod service;
mod source;

use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Turns nested JSON and XML, from files or web APIs, into linked, typed tables.
#[derive(Parser)]
#[command(version)]
struct Arguments {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Print a definition for some documents
    Detect(detect::Arguments),
    /// Turn documents into tables, or show a preview of them
    Read(read::Arguments),
    /// Print what a JPath or XPath finds, each result as a line of JSON
    Query(query::Arguments),
    /// Connect a behaviour that uses OAuth
    Login(service::login::Arguments),
    /// Print ready behaviours for well-known services
    Preset(service::preset::Arguments),
    /// Serve the workbench and its proxy on this machine
    Serve(serve::Arguments),
}

fn main() -> ExitCode {
    let outcome = match Arguments::parse().command {
        Command::Detect(arguments) => detect::run(arguments),
        Command::Read(arguments) => read::run(arguments),
        Command::Query(arguments) => query::run(arguments),
        Command::Login(arguments) => service::login::run(arguments),
        Command::Preset(arguments) => service::preset::run(arguments),
        Command::Serve(arguments) => serve::run(arguments),
    };
    outcome.unwrap_or_else(|error| {
        eprintln!("{error}");
        ExitCode::FAILURE
    })
}
