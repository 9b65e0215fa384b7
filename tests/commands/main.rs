//! The real binary's commands, against the demo and scripted agents.

mod agents;
mod approvals;
mod ask;
#[path = "../support/chat.rs"]
mod chat;
mod comparing;
mod contexts;
mod damage;
mod deleting;
mod demo;
mod figures;
mod formats;
#[cfg(target_os = "linux")]
mod memory;
mod printing;
mod routines;
mod settings;
mod sharing;
mod sql;
mod store;
#[path = "../support/mod.rs"]
mod support;
mod unsaved;
mod upgrading;
mod warehouse;

use std::io::Write;
use std::process::{Child, Stdio};

use serde_json::Value;
use support::{Home, Output, Reply, Server, events};

const STORE: &str = "askgrid.db";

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

    fn questions(&self, id: &str) -> Vec<Value> {
        let shown = self.show(id);
        let turns = shown["turns"].as_array().unwrap();
        turns.iter().map(|turn| turn["question"].clone()).collect()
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

    /// The context as an archive.
    fn export(&self, id: &str) -> String {
        self.run(&["contexts", "export", id, "--output", "out.json"])
            .exits(0);
        self.read("out.json")
    }

    /// Imports an archive, and returns the id that it got.
    fn import(&self, archive: &str) -> String {
        self.write("in.json", archive);
        let output = self.run(&["contexts", "import", "in.json"]).exits(0);
        output.stdout.trim().to_owned()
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

    /// The names of the files directly in the home that hold these bytes.
    fn files_holding(&self, wanted: impl AsRef<[u8]>) -> Vec<String> {
        let mut names = Vec::new();
        for entry in self.path().read_dir().unwrap().flatten() {
            if let Ok(bytes) = std::fs::read(entry.path())
                && memchr::memmem::find(&bytes, wanted.as_ref()).is_some()
            {
                names.push(entry.file_name().into_string().unwrap());
            }
        }
        names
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
