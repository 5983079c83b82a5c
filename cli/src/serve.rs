//! `pleach serve`: the workbench and its proxy.

use std::process::ExitCode;

use pleach_core::{Diagnostic, Result};
use pleach_proxy::server::{NOT_BUILT, Server};

use crate::page::FILES;

#[derive(clap::Args)]
pub struct Arguments {
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 7878, value_name = "N")]
    port: u16,
    /// Open the workbench in a browser
    #[arg(long)]
    open: bool,
}

pub fn run(arguments: Arguments) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
    runtime.map_err(|error| Diagnostic::error(format!("cannot use the network: {error}")))?.block_on(async {
        let server = Server::bind(arguments.port, FILES).await?;
        if FILES.is_empty() {
            eprintln!("{NOT_BUILT}");
        }
        println!("{}", server.page_url());
        if arguments.open
            && let Err(error) = open::that_detached(server.page_url())
        {
            eprintln!("{}", Diagnostic::warning(format!("cannot open a browser: {error}")));
        }
        server.run().await?;
        Ok(ExitCode::SUCCESS)
    })
}
