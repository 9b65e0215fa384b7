//! How a run went: a verdict on each question, as a summary for people and as JSON.

use std::time::Duration;

use itertools::Itertools;
use serde::Serialize;

use crate::a2a::Json;
use crate::artifact::Turn;
use crate::compare::Summary;
use crate::conversation::{Fault, State, TurnIndex, TurnRecord};
use crate::export::literal;
use crate::store::ContextInfo;
use crate::text;
use crate::text::json::Members;

const MAX_NAME_WIDTH: usize = 60;

#[derive(Clone, Debug)]
pub(crate) struct Outcome {
    pub routine: String,
    pub context: ContextInfo,
    /// In the routine's order.
    pub verdicts: Vec<Verdict>,
    /// Why part of the run is not in the store.
    pub unsaved: Option<String>,
}

/// How one question went, on one agent, once.
#[derive(Clone, Debug)]
pub(crate) struct Verdict {
    pub name: String,
    pub agent: String,
    /// Counted from 1, if the run has repeats.
    pub repeat: Option<usize>,
    /// The turn that was judged, unless the run was stopped before it.
    pub turn: Option<TurnIndex>,
    pub state: State,
    pub fault: Option<Fault>,
    pub elapsed: Duration,
    pub failures: Vec<String>,
    pub comparison: Option<Summary>,
    comparison_json: Option<Json>,
    /// Whether its table is that of the same agent's first answer. Prose alone cannot tell.
    pub agrees_with_first: Option<bool>,
}

/// In the order in which a summary lists them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
enum Standing {
    Changed,
    Failed,
    Waiting,
    Stopped,
    Passed,
}

impl Standing {
    fn word(self) -> &'static str {
        match self {
            Self::Changed => "changed",
            Self::Failed => "failed",
            Self::Waiting => "waiting",
            Self::Stopped => "stopped",
            Self::Passed => "passed",
        }
    }

    fn symbol(self) -> char {
        match self {
            Self::Changed => '~',
            Self::Failed => '✗',
            Self::Waiting => '?',
            Self::Stopped => '■',
            Self::Passed => '✓',
        }
    }
}

impl Verdict {
    pub(super) fn unasked(name: &str, agent: &str) -> Self {
        Self {
            name: name.to_owned(),
            agent: agent.to_owned(),
            repeat: None,
            turn: None,
            state: State::Cancelled,
            fault: None,
            elapsed: Duration::ZERO,
            failures: vec!["stopped: it was not asked".to_owned()],
            comparison: None,
            comparison_json: None,
            agrees_with_first: None,
        }
    }

    /// Takes in the last turn of the conversation, which may have ended before its last follow-up.
    pub(super) fn answered_by(&mut self, turn: &Turn, index: TurnIndex, is_last_question: bool) {
        self.turn = Some(index);
        self.elapsed = turn.elapsed;
        self.fault = turn.failure.as_ref().map(|failure| failure.fault.clone());
        if turn.state == State::Completed && !is_last_question {
            self.failures = vec!["stopped: a follow-up was not asked".to_owned()];
            return;
        }
        self.state = turn.state;
        self.failures = match &turn.failure {
            _ if turn.state == State::Completed => Vec::new(),
            Some(failure) => vec![format!(
                "{}: {}",
                turn.state,
                failure.to_string().replace('\n', " ")
            )],
            None if turn.state.is_waiting() => {
                vec![format!(
                    "{}, which a routine never gives: {}",
                    turn.state,
                    text::clip(&turn.text(), 200)
                )]
            }
            None => vec![turn.state.to_string()],
        };
    }

    pub(super) fn compared(&mut self, summary: Summary, record: &TurnRecord) {
        if !summary.is_same() {
            self.failures.push(format!(
                "changed: {}: {}",
                summary.sides,
                summary.differences()
            ));
        }
        if let TurnRecord::Comparison(saved) = record {
            self.comparison_json =
                Members::parse(saved.text()).and_then(|saved| Json::parse(saved.get("json")?));
        }
        self.comparison = Some(summary);
    }

    pub fn has_passed(&self) -> bool {
        self.failures.is_empty()
    }

    fn standing(&self) -> Standing {
        let comparison = self.comparison.as_ref();
        if self.state == State::Cancelled {
            Standing::Stopped
        } else if self.state.is_waiting() {
            Standing::Waiting
        } else if self.failures.len()
            > usize::from(comparison.is_some_and(|summary| !summary.is_same()))
        {
            Standing::Failed
        } else if comparison.is_some_and(|summary| !summary.is_same() || summary.has_new_logic()) {
            Standing::Changed
        } else {
            Standing::Passed
        }
    }

    /// `✗ delays`, with the agent and the repeat where a run has several.
    pub fn heading(&self, names_agent: bool) -> String {
        format!(
            "{} {}",
            self.standing().symbol(),
            self.full_name(names_agent)
        )
    }

    pub(super) fn full_name(&self, names_agent: bool) -> String {
        let mut parts = vec![text::clip(&self.name, MAX_NAME_WIDTH)];
        parts.extend(names_agent.then(|| self.agent.clone()));
        parts.extend(self.repeat.map(|repeat| format!("repeat {repeat}")));
        parts.join(" · ")
    }

    /// What there is to say of it. A change of the query comes first.
    pub fn remarks(&self) -> Vec<String> {
        let comparison = self.comparison.iter();
        let notable = comparison.filter(|summary| {
            summary.sql.is_some() && (summary.has_new_logic() || !summary.is_same())
        });
        let notes = self
            .comparison
            .iter()
            .flat_map(|summary| summary.notes.clone());
        notable
            .map(Summary::headline)
            .chain(self.failures.clone())
            .chain(notes)
            .collect()
    }
}

impl Outcome {
    pub fn has_several_agents(&self) -> bool {
        !self
            .verdicts
            .iter()
            .map(|verdict| &verdict.agent)
            .all_equal()
    }

    /// The changed and the failed first.
    pub fn by_urgency(&self) -> impl Iterator<Item = &Verdict> {
        self.verdicts
            .iter()
            .sorted_by_key(|verdict| verdict.standing())
    }

    /// `weekly: 1 changed · 1 failed · 3 passed`.
    pub fn tally(&self) -> String {
        let standings = self.by_urgency().map(Verdict::standing).dedup_with_count();
        let counts = standings.map(|(count, standing)| format!("{count} {}", standing.word()));
        format!("{}: {}", self.routine, counts.format(" · "))
    }

    /// For each question that was repeated, how often its agent gave its first table again.
    pub fn agreement(&self) -> Vec<String> {
        let repeated = self
            .verdicts
            .iter()
            .filter(|verdict| verdict.repeat.is_some());
        let mut lines = Vec::new();
        for ((name, agent), repeats) in
            &repeated.chunk_by(|verdict| (&verdict.name, &verdict.agent))
        {
            let repeats = repeats.collect_vec();
            let agreeing = repeats
                .iter()
                .filter(|verdict| verdict.agrees_with_first == Some(true))
                .count();
            let name = text::clip(name, MAX_NAME_WIDTH);
            lines.push(match agreeing {
                0 => format!("{name} · {agent}: no answer has a table to compare"),
                _ => format!(
                    "{name} · {agent}: {agreeing} of {} answers agree with the first",
                    repeats.len()
                ),
            });
        }
        lines
    }

    pub fn summary(&self) -> String {
        let mut lines = vec![self.tally()];
        let names_agent = self.has_several_agents();
        for verdict in self.by_urgency() {
            let turn = verdict
                .turn
                .map(|turn| format!(" (turn {})", turn.number()));
            let same = verdict
                .comparison
                .as_ref()
                .filter(|summary| summary.is_same());
            let same = same.map(|summary| format!(": the same values, {}", summary.sides));
            lines.push(
                [Some(verdict.heading(names_agent)), turn, same]
                    .into_iter()
                    .flatten()
                    .collect(),
            );
            lines.extend(
                verdict
                    .remarks()
                    .iter()
                    .map(|remark| format!("    {}", text::line(remark))),
            );
        }
        lines.extend(self.agreement());
        lines.join("\n") + "\n"
    }

    /// The summary for the top of a report.
    pub fn summary_as_markdown(&self) -> String {
        let mut lines = vec![format!("**{}**\n", literal(&self.tally()))];
        let names_agent = self.has_several_agents();
        for verdict in self.by_urgency() {
            lines.push(format!("- {}", literal(&verdict.heading(names_agent))));
            lines.extend(
                verdict
                    .remarks()
                    .iter()
                    .map(|remark| format!("  - {}", literal(remark))),
            );
        }
        lines.extend(
            self.agreement()
                .iter()
                .map(|line| format!("- {}", literal(line))),
        );
        lines.join("\n")
    }

    /// Its keys are a contract with scripts. A run that is not saved has no `context`.
    pub fn json(&self, is_saved: bool) -> impl Serialize {
        #[derive(Serialize)]
        struct RunJson<'a> {
            context: Option<&'a str>,
            passed: bool,
            questions: Vec<QuestionJson<'a>>,
        }

        #[derive(Serialize)]
        struct QuestionJson<'a> {
            name: &'a str,
            agent: &'a str,
            turn: Option<usize>,
            state: State,
            passed: bool,
            failures: &'a [String],
            comparison: Option<&'a Json>,
        }

        let questions = self.verdicts.iter().map(|verdict| QuestionJson {
            name: &verdict.name,
            agent: &verdict.agent,
            turn: verdict.turn.map(TurnIndex::number),
            state: verdict.state,
            passed: verdict.has_passed(),
            failures: &verdict.failures,
            comparison: verdict.comparison_json.as_ref(),
        });
        RunJson {
            context: is_saved.then_some(self.context.id.as_str()),
            passed: self.verdicts.iter().all(Verdict::has_passed),
            questions: questions.collect(),
        }
    }
}
