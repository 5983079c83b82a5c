//! A service that speaks HTTP by hand, so that it can misbehave.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

/// A test that sends more than this has lost its way.
const MAX_REQUESTS: usize = 400;

#[derive(Clone, Debug)]
pub struct Seen {
    /// How many requests came before.
    pub index: usize,
    pub method: String,
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
    pub at: Instant,
}

impl Seen {
    pub fn header(&self, name: &str) -> Option<&str> {
        pleach_core::service::header(&self.headers, name)
    }

    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    /// A value from the query or a form.
    pub fn value(&self, name: &str) -> Option<String> {
        let pairs = format!("{}&{}", self.target.split_once('?').map_or("", |(_, query)| query), self.body);
        url::form_urlencoded::parse(pairs.as_bytes()).find(|(key, _)| key == name).map(|(_, value)| value.into())
    }

    pub fn number(&self, name: &str) -> usize {
        self.value(name).map_or(0, |value| value.parse().unwrap())
    }

    pub fn origin(&self) -> String {
        format!("http://{}", self.header("host").unwrap())
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Manner {
    Whole,
    /// Hangs up halfway through the promised length.
    Cut,
    /// Hangs up halfway, having promised no length.
    CutUnmeasured,
    /// Falls silent halfway.
    Stall,
    /// Hangs up without a word.
    Reset,
    /// Repeats its body until the client leaves.
    Endless,
}

pub struct Answer {
    status: u16,
    headers: String,
    body: Vec<u8>,
    manner: Manner,
}

pub fn ok(body: impl ToString) -> Answer {
    status(200, body.to_string())
}

pub fn status(status: u16, body: impl Into<Vec<u8>>) -> Answer {
    Answer { status, headers: String::new(), body: body.into(), manner: Manner::Whole }
}

impl Answer {
    pub fn header(mut self, name: &str, value: impl std::fmt::Display) -> Self {
        self.headers += &format!("{name}: {value}\r\n");
        self
    }

    pub fn but(self, manner: Manner) -> Self {
        Self { manner, ..self }
    }

    fn write(self, mut stream: TcpStream) -> io::Result<()> {
        let Self { status, mut headers, body, manner } = self;
        if matches!(manner, Manner::Whole | Manner::Cut | Manner::Stall) {
            headers += &format!("Content-Length: {}\r\n", body.len());
        }
        if manner != Manner::Reset {
            stream.write_all(format!("HTTP/1.1 {status} X\r\nConnection: close\r\n{headers}\r\n").as_bytes())?;
        }
        match manner {
            Manner::Whole => stream.write_all(&body),
            Manner::Cut | Manner::CutUnmeasured => stream.write_all(&body[..body.len() / 2]),
            Manner::Stall => stream.write_all(&body[..body.len() / 2]).and_then(|()| stream.read(&mut [0]).map(drop)),
            Manner::Reset => Ok(()),
            Manner::Endless => (0..(256 << 20) / body.len()).try_for_each(|_| stream.write_all(&body)),
        }
    }
}

pub struct Mock {
    pub url: String,
    seen: Arc<Mutex<Vec<Seen>>>,
}

impl Mock {
    pub fn start(answer: impl Fn(&Seen) -> Answer + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { url: format!("http://{}", listener.local_addr().unwrap()), seen: Arc::default() };
        let (log, answer) = (mock.seen.clone(), Arc::new(answer));
        thread::spawn(move || {
            for stream in listener.incoming().flatten().take(MAX_REQUESTS) {
                let (log, answer) = (log.clone(), answer.clone());
                thread::spawn(move || {
                    stream.set_read_timeout(Some(Duration::from_secs(30)))?;
                    answer(&receive(&stream, &log)?).write(stream)
                });
            }
        });
        mock
    }

    pub fn seen(&self) -> Vec<Seen> {
        self.seen.lock().unwrap().clone()
    }

    pub fn targets(&self) -> Vec<String> {
        self.seen().into_iter().map(|seen| seen.target).collect()
    }
}

fn receive(stream: &TcpStream, log: &Mutex<Vec<Seen>>) -> io::Result<Seen> {
    let mut reader = BufReader::new(stream);
    let lines: Vec<String> =
        reader.by_ref().lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
    let (start, rest) = lines.split_first().ok_or(io::ErrorKind::UnexpectedEof)?;
    let headers: Vec<_> =
        rest.iter().filter_map(|line| line.split_once(": ")).map(|(k, v)| (k.into(), v.into())).collect();
    let length = pleach_core::service::header(&headers, "content-length").map_or(0, |length| length.parse().unwrap());
    let mut body = String::new();
    reader.take(length).read_to_string(&mut body)?;
    let mut words = start.split(' ').map(String::from);
    let (method, target, mut log) = (words.next().unwrap(), words.next().unwrap(), log.lock().unwrap());
    let seen = Seen { index: log.len(), method, target, headers, body, at: Instant::now() };
    log.push(seen.clone());
    Ok(seen)
}
