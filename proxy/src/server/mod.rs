//! The server behind `pleach serve`.

mod page;

use std::net::{Ipv4Addr, SocketAddr};

use axum::Router;
use pleach_core::{Diagnostic, Result};
use tokio::net::TcpListener;

pub use page::{Files, NOT_BUILT};

/// A server that has its port, and answers once it is [run](Self::run).
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    files: Files,
}

impl Server {
    /// Listens on loopback; `port` 0 takes any free one.
    pub async fn bind(port: u16, files: Files) -> Result<Self> {
        let refused = |error| {
            Diagnostic::error(format!("cannot listen on port {port}: {error}"))
                .with_remedy("choose another with --port")
        };
        let listener = TcpListener::bind((Ipv4Addr::LOCALHOST, port)).await.map_err(refused)?;
        Ok(Self { address: listener.local_addr().map_err(refused)?, listener, files })
    }

    /// The address to open in a browser.
    pub fn page_url(&self) -> String {
        format!("http://localhost:{}/", self.address.port())
    }

    /// Answers requests until the process ends.
    pub async fn run(self) -> Result<()> {
        let router = Router::new().fallback_service(page::service(self.files));
        axum::serve(self.listener, router)
            .await
            .map_err(|error| Diagnostic::error(format!("the server stopped: {error}")))
    }
}
