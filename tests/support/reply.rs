//! What the scripted server sends: a status, headers, and a body in steps.

use std::io::{self, Read, Write};
use std::net::TcpStream;
use std::sync::{Arc, Condvar, Mutex};

use serde_json::Value;

use super::PATIENCE;

/// Holds a reply until the test opens it. It then stays open.
#[derive(Clone, Default)]
pub struct Gate {
    is_open: Arc<Mutex<bool>>,
    opened: Arc<Condvar>,
}

impl Gate {
    pub fn open(&self) {
        *self.is_open.lock().unwrap() = true;
        self.opened.notify_all();
    }

    pub fn wait(&self) {
        let is_open = self.is_open.lock().unwrap();
        let waited = self
            .opened
            .wait_timeout_while(is_open, PATIENCE, |is_open| !*is_open);
        drop(waited);
    }
}

#[derive(Clone)]
enum Step {
    Bytes(Vec<u8>),
    Event(Value),
    Wait(Gate),
    Forever(Vec<u8>),
    Stall,
    Cut,
}

#[derive(Clone)]
pub struct Reply {
    status: u16,
    headers: Vec<(String, String)>,
    is_sse: bool,
    steps: Vec<Step>,
}

impl Reply {
    /// An empty body, to which the other methods add.
    pub fn new(status: u16, content_type: &str) -> Self {
        let is_sse = content_type.starts_with("text/event-stream");
        Self {
            status,
            headers: Vec::new(),
            is_sse,
            steps: Vec::new(),
        }
        .header("Content-Type", content_type)
    }

    pub fn json(body: Value) -> Self {
        Self::new(200, "application/json").bytes(body.to_string())
    }

    /// A `google.rpc.Status`.
    pub fn error(status: u16, message: &str) -> Self {
        Self::json(serde_json::json!({ "error": { "code": status, "message": message } }))
            .status(status)
    }

    pub fn redirect(location: &str) -> Self {
        Self::new(307, "text/plain").header("Location", location)
    }

    /// Google's framing: one pretty-printed JSON array.
    pub fn array(events: impl IntoIterator<Item = Value>) -> Self {
        Self::new(200, "application/json").events(events)
    }

    pub fn sse(events: impl IntoIterator<Item = Value>) -> Self {
        Self::new(200, "text/event-stream").events(events)
    }

    /// Closes the connection without a word.
    pub fn hang_up() -> Self {
        Self::new(0, "")
    }

    pub fn status(self, status: u16) -> Self {
        Self { status, ..self }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.into(), value.into()));
        self
    }

    /// More events, in the reply's framing.
    pub fn events(mut self, events: impl IntoIterator<Item = Value>) -> Self {
        self.steps.extend(events.into_iter().map(Step::Event));
        self
    }

    /// Bytes as they are, in one write.
    pub fn bytes(self, bytes: impl AsRef<[u8]>) -> Self {
        self.then(Step::Bytes(bytes.as_ref().into()))
    }

    pub fn wait(self, gate: &Gate) -> Self {
        self.then(Step::Wait(gate.clone()))
    }

    /// The same bytes again and again, until the client leaves.
    pub fn forever(self, bytes: impl AsRef<[u8]>) -> Self {
        self.then(Step::Forever(bytes.as_ref().into()))
    }

    /// Nothing more, until the client leaves.
    pub fn stall(self) -> Self {
        self.then(Step::Stall)
    }

    /// Drops the connection in the middle of the body.
    pub fn cut(self) -> Self {
        self.then(Step::Cut)
    }

    fn then(mut self, step: Step) -> Self {
        self.steps.push(step);
        self
    }

    pub(super) fn send(self, mut stream: &TcpStream) -> io::Result<()> {
        if self.status == 0 {
            return Ok(());
        }
        let mut head = format!(
            "HTTP/1.1 {} \r\nConnection: close\r\nTransfer-Encoding: chunked\r\n",
            self.status
        );
        for (name, value) in &self.headers {
            head += &format!("{name}: {value}\r\n");
        }
        stream.write_all((head + "\r\n").as_bytes())?;
        let mut in_array = false;
        for step in self.steps {
            match step {
                Step::Bytes(bytes) if bytes.is_empty() => {}
                Step::Bytes(bytes) => chunk(stream, &bytes)?,
                Step::Event(event) if self.is_sse => {
                    chunk(stream, format!("data: {event}\r\n\r\n").as_bytes())?
                }
                Step::Event(event) => {
                    let before = if in_array { "\n,\r\n" } else { "[" };
                    in_array = true;
                    chunk(stream, format!("{before}{event:#}").as_bytes())?;
                }
                Step::Wait(gate) => gate.wait(),
                Step::Forever(bytes) => loop {
                    chunk(stream, &bytes)?;
                },
                Step::Stall => return stream.read(&mut [0]).map(drop),
                Step::Cut => return Ok(()),
            }
        }
        if in_array {
            chunk(stream, b"\n]")?;
        }
        chunk(stream, b"")
    }
}

fn chunk(mut stream: &TcpStream, bytes: &[u8]) -> io::Result<()> {
    let size = format!("{:x}\r\n", bytes.len());
    stream.write_all(&[size.as_bytes(), bytes, b"\r\n"].concat())
}
