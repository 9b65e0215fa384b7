//! A folder that stands in for the user's home, and the real binary confined to it.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use rusqlite::Connection;
use serde_json::Value;
use tempfile::TempDir;

pub struct Home(TempDir);

#[derive(Debug)]
pub struct Output {
    /// The exit code, or -1 after a signal.
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Home {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// `HOME`, `ASKGRID_HOME` and the working folder of every command.
    pub fn path(&self) -> &Path {
        self.0.path()
    }

    /// Writes a file below the home, such as `config.toml`.
    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> PathBuf {
        let path = self.path().join(name);
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        std::fs::write(&path, content).unwrap();
        path
    }

    /// The store's own file, for a test to look into or to damage.
    pub fn database(&self) -> Connection {
        Connection::open(self.path().join(askgrid::store::FILE)).unwrap()
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path().join(name)).unwrap()
    }

    /// Writes a shell script into `bin`, which is first on the `PATH` of every command.
    #[cfg(unix)]
    pub fn script(&self, name: &str, body: &str) -> PathBuf {
        // A child writes it: a file that this process holds open while another test forks cannot be
        // run.
        let source = self.write(&format!("bin/{name}.txt"), format!("#!/bin/sh\n{body}\n"));
        let path = self.path().join("bin").join(name);
        let installed = Command::new("install").arg(source).arg(&path).status();
        assert!(installed.unwrap().success());
        path
    }

    /// The whole environment of a command.
    pub fn environment(&self) -> [(&'static str, String); 3] {
        let home = self.path().display().to_string();
        [
            ("PATH", format!("{home}/bin:/usr/bin:/bin")),
            ("HOME", home.clone()),
            ("ASKGRID_HOME", home),
        ]
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        self.confine(Command::new(env!("CARGO_BIN_EXE_askgrid")), arguments)
    }

    /// The binary, started by a shell that first runs `setup`, such as a `ulimit`.
    #[cfg(unix)]
    pub fn command_after(&self, setup: &str, arguments: &[&str]) -> Command {
        let mut shell = Command::new("sh");
        let script = format!(r#"{setup}; exec "$@""#);
        shell.args(["-c", &script, "sh", env!("CARGO_BIN_EXE_askgrid")]);
        self.confine(shell, arguments)
    }

    fn confine(&self, mut command: Command, arguments: &[&str]) -> Command {
        command
            .args(arguments)
            .env_clear()
            .envs(self.environment())
            .current_dir(self.path())
            .stdin(Stdio::null());
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Output {
        Output::of(&mut self.command(arguments))
    }
}

impl Output {
    pub fn of(command: &mut Command) -> Self {
        command.output().unwrap().into()
    }

    /// Fails the test unless the command exited with `code`.
    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(
            self.code, code,
            "stdout:\n{}\nstderr:\n{}",
            self.stdout, self.stderr
        );
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap_or_else(|error| panic!("{error} in {self:?}"))
    }
}

impl From<std::process::Output> for Output {
    fn from(output: std::process::Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self {
            code: output.status.code().unwrap_or(-1),
            stdout: text(output.stdout),
            stderr: text(output.stderr),
        }
    }
}
