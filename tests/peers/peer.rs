//! Starting a Python peer, and asking it questions through the real binary.

use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

use serde_json::Value;

use crate::support::{Home, Output};

pub fn in_repository(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

/// A script below `tests/peers`, in one of the environments that `.ci/run` makes.
pub fn python(environment: &str, script: impl AsRef<Path>) -> Command {
    let mut command = Command::new(in_repository(&format!(
        "target/python/{environment}/bin/python"
    )));
    command
        .arg("-B")
        .arg(in_repository("tests/peers").join(script));
    command
}

/// A server that lives as long as this value.
pub struct Peer {
    pub url: String,
    child: Child,
}

impl Peer {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .stdout(Stdio::piped())
            .spawn()
            .expect(".ci/run makes the Python environments");
        let url = BufReader::new(child.stdout.take().unwrap())
            .lines()
            .next()
            .expect("the peer prints its URL");
        Self {
            url: url.unwrap(),
            child,
        }
    }

    /// An agent built with a framework, which is `adk`, `strands` or `langgraph`.
    pub fn framework(name: &str) -> Self {
        Self::start(
            python(name, "frameworks/serve.py")
                .arg(name)
                .stdin(Stdio::piped()),
        )
    }

    /// An agent on the official SDK, whose `version` is `v03` or `v10`.
    pub fn sdk(version: &str, transport: &str, flags: &[&str]) -> Self {
        Self::start(
            python(version, format!("sdk/agent_{version}.py"))
                .args(["--transport", transport])
                .args(flags),
        )
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        // A peer that reads its stdin has servers of its own to stop, and does so once that closes.
        if self.child.stdin.take().is_some() || self.child.kill().is_ok() {
            self.child.wait().ok();
        }
    }
}

/// The turn that `ask` prints for these arguments, once it has exited with `code`.
#[track_caller]
pub fn ask(home: &Home, code: i32, arguments: &[&str]) -> Value {
    Output::of(home.command(&["ask", "--format", "json"]).args(arguments))
        .exits(code)
        .json()
}

/// The turn that follows `turn` in its context.
#[track_caller]
pub fn reply(home: &Home, turn: &Value, question: &str) -> Value {
    ask(
        home,
        0,
        &["--context", turn["context"].as_str().unwrap(), question],
    )
}
