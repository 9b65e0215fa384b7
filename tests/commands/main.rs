//! The real binary's commands, against the demo and scripted agents.

mod agents;
mod ask;
mod contexts;
mod demo;
mod printing;
mod settings;
mod sql;
mod store;
#[path = "../support/mod.rs"]
mod support;

use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::Value;
use support::{Home, Output, Reply, Server, events};

impl Home {
    /// Runs `ask --format json` with these arguments.
    fn ask(&self, arguments: &[&str]) -> Output {
        self.run(&[&["ask", "--format", "json"], arguments].concat())
    }

    /// Asks in a new context, whatever comes of it, and returns its id.
    fn begin(&self, agent: &str, question: &str) -> String {
        self.ask(&["--agent", agent, question]).json()["context"]
            .as_str()
            .unwrap()
            .into()
    }

    fn show(&self, id: &str) -> Value {
        self.run(&["contexts", "show", id, "--json"])
            .exits(0)
            .json()
    }

    fn list(&self) -> Vec<Value> {
        serde_json::from_value(self.run(&["contexts", "list", "--json"]).exits(0).json()).unwrap()
    }

    /// The ids of the contexts that hold `text`.
    fn search(&self, text: &str) -> Vec<String> {
        let found = self
            .run(&["contexts", "search", text, "--json"])
            .exits(0)
            .json();
        found
            .as_array()
            .unwrap()
            .iter()
            .map(|context| context["id"].as_str().unwrap().into())
            .collect()
    }

    fn spawn(&self, arguments: &[&str]) -> Child {
        self.command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap()
    }

    fn pipe(&self, input: impl AsRef<[u8]>, arguments: &[&str]) -> Output {
        let mut child = self.spawn(arguments);
        // It may refuse the input before it has read all of it.
        let _ = child.stdin.take().unwrap().write_all(input.as_ref());
        finish(child)
    }

    /// The names of the files directly in the home whose bytes hold `text`.
    fn files_holding(&self, text: &str) -> Vec<String> {
        let holds = |bytes: Vec<u8>| memchr::memmem::find(&bytes, text.as_bytes()).is_some();
        let entries = self.path().read_dir().unwrap().flatten();
        let holding = entries.filter(|entry| std::fs::read(entry.path()).is_ok_and(holds));
        holding
            .map(|entry| entry.file_name().into_string().unwrap())
            .collect()
    }
}

fn finish(child: Child) -> Output {
    child.wait_with_output().unwrap().into()
}

/// An agent whose answer is the question.
fn echo() -> Server {
    Server::answering(|request| {
        Reply::array([events::answer(&request.question()), events::completed()])
    })
}

fn analyst() -> Server {
    Server::agent(Reply::array(events::revenue()))
}
