//! The record of what was sent and what came back. Whoever makes one has redacted its secrets.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::{Head, Method};
use crate::diagnostic::{counted, printable};

/// The most bytes of a reply's body that the trace keeps.
pub const BODY_KEPT: usize = 16 * 1024;

/// One request as sent and its outcome. A retry or a redirect is another exchange.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Exchange {
    pub method: Method,
    pub url: String,
    pub headers: Vec<SentHeader>,
    pub body: Option<String>,
    /// How many tries of the same request came before.
    pub retry: u32,
    /// The time for which a rate limit or a back-off held the request.
    pub waited_ms: u64,
    pub elapsed_ms: u64,
    pub reply: Option<Head>,
    /// The start of the reply's body.
    pub reply_body: String,
    pub reply_size: u64,
    /// Why there was no reply, or no whole one.
    pub failure: Option<String>,
}

/// A header and what put it there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct SentHeader {
    pub name: String,
    pub value: String,
    pub origin: Origin,
}

/// Where a header came from, weakest first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Origin {
    Default,
    Authentication,
    Behaviour,
    Request,
}

impl Head {
    /// The headers that count the requests left, such as `X-DayLimit-Remaining`, with their counts.
    pub fn quota(&self) -> impl Iterator<Item = (&str, u64)> {
        let counters = self.headers.iter().filter(|(name, _)| name.to_ascii_lowercase().contains("remaining"));
        counters.filter_map(|(name, value)| Some((name.as_str(), value.trim().parse().ok()?)))
    }
}

impl Exchange {
    /// Timing, waits, retries and quota in one line.
    pub fn circumstances(&self) -> String {
        let mut parts = vec![format!("{} ms", self.elapsed_ms), counted(self.reply_size, "byte")];
        if self.retry > 0 {
            parts.push(format!("retry {}", self.retry));
        }
        if self.waited_ms > 0 {
            parts.push(format!("waited {} ms", self.waited_ms));
        }
        parts.extend(self.reply.iter().flat_map(Head::quota).map(|(name, left)| format!("{name} {left}")));
        parts.join(", ")
    }
}

impl fmt::Display for Origin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Default => "default",
            Self::Authentication => "authentication",
            Self::Behaviour => "behaviour",
            Self::Request => "request",
        })
    }
}

/// For a terminal: `>` marks what was sent and `<` what came back.
impl fmt::Display for Exchange {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut line = |mark: char, text: &str| writeln!(f, "{mark} {}", printable(text));
        line('>', &format!("{} {}", self.method, self.url))?;
        for SentHeader { name, value, origin } in &self.headers {
            line('>', &format!("{name}: {value}  ({origin})"))?;
        }
        self.body.iter().flat_map(|body| body.lines()).try_for_each(|text| line('>', text))?;
        if let Some(head) = &self.reply {
            line('<', &format!("{} ({})", head.status, self.circumstances()))?;
            head.headers.iter().try_for_each(|(name, value)| line('<', &format!("{name}: {value}")))?;
        }
        self.reply_body.lines().try_for_each(|text| line('<', text))?;
        if self.reply_size > BODY_KEPT as u64 {
            line('<', "…")?;
        }
        self.failure.iter().try_for_each(|failure| line('!', failure))
    }
}
