//! One context with one agent, run in this process through the library's `Workspace`.

// Each test binary uses a different part of this.
#![allow(dead_code)]

use std::io::{BufRead, BufReader};
use std::process::{Command, Stdio};
use std::sync::Arc;

use askgrid::agent::AgentDetails;
use askgrid::artifact::Turn;
use askgrid::conversation::{Failure, Kind, Question};
use askgrid::export;
use askgrid::settings;
use askgrid::store::ContextInfo;
use askgrid::workspace::{Job, Progress, Start, Workspace};
use serde_json::Value;
use tokio::runtime::Runtime;
use tokio_util::sync::CancellationToken;

use crate::support::{Home, Output, PATIENCE, wait_until};

pub struct Chat {
    pub workspace: Arc<Workspace>,
    pub context: ContextInfo,
    pub streaming: bool,
    pub runtime: Runtime,
    pub home: Home,
}

fn open(home: &Home) -> Arc<Workspace> {
    let folders = settings::Home::at(home.path().into());
    Workspace::open(folders.clone(), folders.settings().unwrap()).unwrap()
}

/// A home whose default agent, `sales`, is at `address`, with `options` as more lines of its
/// settings.
pub fn home_with(address: &str, options: &str) -> Home {
    let home = Home::new();
    home.write(
        "config.toml",
        format!("default_agent = 'sales'\n[agents.sales]\naddress = '{address}'\n{options}"),
    );
    home
}

impl Chat {
    pub fn with(address: &str) -> Self {
        Self::saved(address, "")
    }

    pub fn saved(address: &str, options: &str) -> Self {
        Self::at(home_with(address, options))
    }

    pub fn at(home: Home) -> Self {
        let runtime = tokio::runtime::Builder::new_current_thread()
            .enable_all()
            .build()
            .unwrap();
        let workspace = open(&home);
        let context = ContextInfo::new(workspace.settings().choose(None));
        Self {
            workspace,
            context,
            streaming: true,
            runtime,
            home,
        }
    }

    /// Forgets all that is not on disk.
    pub fn restart(&mut self) {
        self.workspace = open(&self.home);
    }

    /// The turns as the store has them.
    pub fn turns(&self) -> Vec<Turn> {
        self.runtime
            .block_on(self.workspace.turns(&self.context.id, 0..usize::MAX))
            .unwrap_or_default()
    }

    pub fn question(&self, text: &str) -> Question {
        let thread = self.turns().pop().map(|turn| turn.thread);
        Question::new(Kind::Ask, text, thread.unwrap_or_default())
    }

    pub fn ask(&self, text: &str) -> Arc<Turn> {
        self.run(Start::New(self.question(text)), |_, _| {})
    }

    /// Asks, and calls `act` once as soon as `is_time` holds for the turn so far.
    pub fn ask_and(
        &self,
        text: &str,
        is_time: impl Fn(&Turn) -> bool + Send,
        act: impl FnOnce(&CancellationToken) + Send,
    ) -> Arc<Turn> {
        let mut act = Some(act);
        let turn = self.run(Start::New(self.question(text)), {
            let act = &mut act;
            move |progress, stop| {
                if let Progress::Turn(turn) = progress
                    && turn.state.is_running()
                    && is_time(&turn)
                    && let Some(act) = act.take()
                {
                    act(stop);
                }
            }
        });
        assert!(act.is_none(), "the moment never came in {turn:?}");
        turn
    }

    pub fn run(
        &self,
        start: Start,
        mut watch: impl FnMut(Progress, &CancellationToken) + Send,
    ) -> Arc<Turn> {
        let job = Job {
            context: self.context.clone(),
            start,
            streaming: self.streaming,
        };
        let stop = CancellationToken::new();
        let turn = self
            .workspace
            .run(job, stop.clone(), |progress| watch(progress, &stop));
        self.runtime
            .block_on(async { tokio::time::timeout(PATIENCE * 3, turn).await })
            .unwrap()
            .unwrap()
    }

    /// Asks with the real binary in a new context, and sends it `signal` once it has saved a step.
    #[cfg(unix)]
    pub fn interrupt(&mut self, question: &str, signal: &str) -> Output {
        let mut command = self.home.command(&["ask", "--format", "json", question]);
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stderr = BufReader::new(child.stderr.as_mut().unwrap()).lines();
        let first_line = stderr.next().unwrap().unwrap();
        self.context.id = first_line.strip_prefix("context: ").unwrap().to_owned();
        wait_until("a step is saved", || {
            self.turns().iter().any(|turn| !turn.steps.is_empty())
        });
        let kill = format!("kill -{signal} {}", child.id());
        let killed = Command::new("sh").args(["-c", &kill]).status();
        assert!(killed.unwrap().success());
        child.wait_with_output().unwrap().into()
    }

    pub fn details(&self) -> Result<AgentDetails, Failure> {
        self.runtime
            .block_on(self.workspace.agent_details(&self.context.agent))
    }

    /// What the card viewer shows, as lines of `label: text`.
    pub fn card(&self) -> String {
        let mut card = String::new();
        for (title, entries) in self.details().unwrap().sections() {
            card += &format!("{title}\n");
            for (label, text) in entries {
                card += &format!("{label}: {text}\n");
            }
        }
        card
    }
}

/// The turn as `ask --format json` prints it, but for the time, so that two can be compared.
pub fn printed(turn: &Turn) -> Value {
    let json = serde_json::to_string(&export::turn::json("", turn)).unwrap();
    let mut printed: Value = serde_json::from_str(&json).unwrap();
    printed["asked_at"].take();
    printed
}

/// What went wrong and what to do, or nothing.
pub fn error(turn: &Turn) -> String {
    turn.failure
        .as_ref()
        .map(ToString::to_string)
        .unwrap_or_default()
}
