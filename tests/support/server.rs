//! A loopback HTTP server that answers from a script. It runs on threads of its own, so any test
//! can use it.

use std::io::{self, BufRead, BufReader, Read};
use std::net::{SocketAddr, TcpListener, TcpStream};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, Mutex};

use serde_json::Value;

use super::{Reply, events};

/// The resource name of the scripted agent. `--endpoint` with [`Server::origin`] reaches it by that
/// name.
pub const RESOURCE: &str = "projects/p/locations/global/dataAgents/sales";

#[derive(Clone, Debug)]
pub struct Request {
    pub method: String,
    /// The path with its query.
    pub target: String,
    pub headers: Vec<(String, String)>,
    pub body: String,
}

impl Request {
    pub fn path(&self) -> &str {
        self.target.split('?').next().unwrap()
    }

    pub fn header(&self, name: &str) -> Option<&str> {
        self.headers
            .iter()
            .find(|(key, _)| key.eq_ignore_ascii_case(name))
            .map(|(_, value)| value.as_str())
    }

    /// A parameter of the query, or of a form in the body.
    pub fn parameter(&self, name: &str) -> Option<String> {
        let query = self.target.split_once('?').map_or("", |(_, query)| query);
        let mut pairs = [query, &self.body]
            .into_iter()
            .flat_map(|text| url::form_urlencoded::parse(text.as_bytes()));
        pairs
            .find(|(key, _)| key == name)
            .map(|(_, value)| value.into())
    }

    /// The body, or null if it is not JSON.
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.body).unwrap_or_default()
    }

    /// The message that it sends, in any dialect; null for any other request.
    pub fn message(&self) -> Value {
        let body = self.json();
        body.get("params").unwrap_or(&body)["message"].clone()
    }

    /// The first text of that message.
    pub fn question(&self) -> String {
        let message = self.message();
        message.get("content").unwrap_or(&message["parts"])[0]["text"]
            .as_str()
            .unwrap_or_default()
            .into()
    }

    fn read(stream: &TcpStream) -> io::Result<Self> {
        let mut reader = BufReader::new(stream);
        let head: Vec<_> = reader
            .by_ref()
            .lines()
            .map_while(Result::ok)
            .take_while(|line| !line.is_empty())
            .collect();
        let (first, rest) = head.split_first().ok_or(io::ErrorKind::UnexpectedEof)?;
        let mut words = first.split(' ').map(String::from);
        let headers = rest.iter().filter_map(|line| line.split_once(": "));
        let mut request = Self {
            method: words.next().unwrap_or_default(),
            target: words.next().unwrap_or_default(),
            headers: headers
                .map(|(name, value)| (name.into(), value.into()))
                .collect(),
            body: String::new(),
        };
        let length = request
            .header("content-length")
            .map_or(0, |length| length.parse().unwrap());
        reader.take(length).read_to_string(&mut request.body)?;
        Ok(request)
    }
}

#[derive(Default)]
struct Log {
    requests: Mutex<Vec<Request>>,
    open: AtomicUsize,
    stopped: AtomicBool,
}

pub struct Server {
    socket: SocketAddr,
    log: Arc<Log>,
}

impl Server {
    /// A server whose every route is up to `script`: an agent of any dialect, a token endpoint, a
    /// proxy.
    pub fn new(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let server = Self {
            socket: listener.local_addr().unwrap(),
            log: Arc::default(),
        };
        let log = server.log.clone();
        std::thread::spawn(move || accept(&listener, &log, Arc::new(script)));
        server
    }

    /// An agent that serves `card` wherever one is looked for, and leaves the rest to `script`.
    pub fn with_card(
        card: Value,
        script: impl Fn(&Request) -> Reply + Send + Sync + 'static,
    ) -> Self {
        Self::new(move |request| {
            let path = request.path();
            if path.ends_with("/v1/card") || path.ends_with("/agent-card.json") {
                Reply::json(card.clone())
            } else {
                script(request)
            }
        })
    }

    /// An agent with [`events::card`] whose answers are up to `script`.
    pub fn answering(script: impl Fn(&Request) -> Reply + Send + Sync + 'static) -> Self {
        Self::with_card(events::card(), script)
    }

    /// An agent that gives the same `reply` to every question.
    pub fn agent(reply: Reply) -> Self {
        Self::answering(move |_| reply.clone())
    }

    /// An agent that gives `replies` in order, and then the last one again.
    pub fn in_turn(replies: impl IntoIterator<Item = Reply>) -> Self {
        let replies = Vec::from_iter(replies);
        let next = AtomicUsize::new(0);
        Self::answering(move |_| {
            let index = next.fetch_add(1, SeqCst).min(replies.len() - 1);
            replies[index].clone()
        })
    }

    /// `http://127.0.0.1:PORT`. As `--agent`, the card chooses the dialect.
    pub fn origin(&self) -> String {
        format!("http://{}", self.socket)
    }

    /// What to give `--agent` for Google's dialect, with no credentials.
    pub fn address(&self) -> String {
        format!("{}/v1beta/a2a/{RESOURCE}", self.origin())
    }

    pub fn requests(&self) -> Vec<Request> {
        self.log.requests.lock().unwrap().clone()
    }

    /// The requests that sent a message.
    pub fn questions(&self) -> Vec<Request> {
        self.requests()
            .into_iter()
            .filter(|request| request.message().is_object())
            .collect()
    }

    /// How many replies are still being sent. A stalled one ends when the client leaves.
    pub fn open_replies(&self) -> usize {
        self.log.open.load(SeqCst)
    }
}

type Script = Arc<dyn Fn(&Request) -> Reply + Send + Sync>;

/// Answers each connection on a thread of its own, until the server is dropped.
fn accept(listener: &TcpListener, log: &Arc<Log>, script: Script) {
    for stream in listener.incoming().flatten() {
        if log.stopped.load(SeqCst) {
            break;
        }
        let log = log.clone();
        let script = script.clone();
        // A client may leave at any point, so an error here fails no test.
        std::thread::spawn(move || answer(&stream, &log, &script));
    }
}

fn answer(stream: &TcpStream, log: &Log, script: &Script) -> io::Result<()> {
    stream.set_nodelay(true)?;
    let request = Request::read(stream)?;
    log.open.fetch_add(1, SeqCst);
    log.requests.lock().unwrap().push(request.clone());
    let sent = script(&request).send(stream);
    log.open.fetch_sub(1, SeqCst);
    sent
}

impl Drop for Server {
    fn drop(&mut self) {
        self.log.stopped.store(true, SeqCst);
        // This wakes the thread that waits for a connection.
        let _ = TcpStream::connect(self.socket);
    }
}
