//! What a waiting agent asks of the user: an approval, a choice or a sign-in, and the reply to it.

use itertools::Itertools;

use super::{Block, Turn, sources};
use crate::a2a::{Content, Part};
use crate::conversation::{Attachment, Question, Thread};
use crate::text;
use crate::text::json::{self, Members};

const APPROVALS: [&str; 3] = ["yes", "y", "approve"];
const REFUSALS: [&str; 5] = ["no", "n", "refuse", "reject", "deny"];
/// A question that begins with one of these is not answered by yes or no.
const OPEN_WORDS: [&str; 12] = [
    "which", "what", "who", "when", "where", "how", "why", "enter", "provide", "specify", "name",
    "choose",
];

/// Unless it also has one of these.
const CONSENT_WORDS: [&str; 7] = [
    "yes", "y", "confirm", "approve", "approval", "proceed", "allow",
];

/// One thing that an agent asks.
#[derive(Clone, Debug)]
pub(super) struct Request {
    /// The agent's own, which the reply must carry.
    pub id: String,
    /// All that the agent said of it, which is only ever shown as text.
    pub quotation: String,
    pub wanted: Wanted,
    /// Makes the part that the framework takes for an answer to the request with this id.
    pub reply: fn(&str, &Answer) -> Part,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) enum Wanted {
    Approval,
    OneOf(Vec<String>),
    AnyText,
    SignIn,
}

/// A reply that fits what was wanted.
pub(super) struct Answer {
    pub text: String,
    pub approves: bool,
}

impl Wanted {
    pub fn one_of(choices: Vec<String>) -> Self {
        if choices.is_empty() {
            Self::AnyText
        } else {
            Self::OneOf(choices)
        }
    }

    /// The words that go before a request's quotation.
    pub fn introduction(&self) -> &'static str {
        match self {
            Self::Approval => "The agent asks for your approval of this:",
            Self::OneOf(_) => "The agent asks you to choose:",
            Self::AnyText => "The agent asks:",
            Self::SignIn => "The agent asks you to sign in at this address:",
        }
    }
}

impl Request {
    /// A request whose `value` is whatever JSON the agent's author chose. Unless it lists choices or
    /// plainly asks an open question, it is taken for an approval, since a framework that takes any
    /// text for an answer may take any text for a yes.
    pub fn from_value(id: &str, value: &str, reply: fn(&str, &Answer) -> Part) -> Self {
        let members = Members::parse(value);
        let options = members
            .as_ref()
            .and_then(|members| json::elements(members.get_any(&["options", "choices"])?));
        let question = match &members {
            Some(members) => members.string(&["question", "prompt", "message"]),
            None => json::string(value),
        };
        let wanted = match options {
            Some(options) => Wanted::one_of(options.into_iter().map(sources::readable).collect()),
            None if question.is_some_and(|question| is_open(&question)) => Wanted::AnyText,
            None => Wanted::Approval,
        };
        Self {
            id: id.to_owned(),
            quotation: sources::describe_members(value),
            wanted,
            reply,
        }
    }

    pub fn reply_in_words(_id: &str, answer: &Answer) -> Part {
        Content::Text(answer.text.as_str().into()).into()
    }

    /// The quotation, with any choices that it does not list itself.
    pub fn in_full(&self) -> String {
        match &self.wanted {
            Wanted::OneOf(choices) if self.quotation.is_empty() => choices.join("\n"),
            _ => self.quotation.clone(),
        }
    }
}

fn is_open(question: &str) -> bool {
    let question = question.to_lowercase();
    let mut words = question.split(|c: char| !c.is_alphabetic());
    let first = words.find(|word| !word.is_empty() && *word != "please");
    first.is_some_and(|word| OPEN_WORDS.contains(&word))
        && !CONSENT_WORDS
            .iter()
            .any(|word| text::mentions(&question, word))
}

/// What a task waits for. One reply answers all of its requests, which want the same.
#[derive(Clone, Debug)]
pub(crate) struct Prompt {
    first: Request,
    others: Vec<Request>,
}

/// A reply that is none of a prompt's choices.
#[derive(Debug, thiserror::Error)]
#[error("That is none of the choices, so nothing was sent. The agent waits for {0}.")]
pub(crate) struct NoChoice(String);

impl Prompt {
    /// The prompt that a question with `thread` would answer, given the turns before it, the newest
    /// first. A local query or a reply that was refused may have come since the agent asked.
    pub fn pending<'a>(thread: &Thread, turns: impl IntoIterator<Item = &'a Turn>) -> Option<Self> {
        let turns = turns.into_iter();
        turns
            .take_while(|turn| turn.waits_in(thread))
            .filter(|turn| turn.thread.shown == thread.shown)
            .find_map(Turn::prompt)
    }

    pub fn choices(&self) -> Vec<String> {
        match &self.first.wanted {
            Wanted::Approval => vec![APPROVALS[0].to_owned(), REFUSALS[0].to_owned()],
            Wanted::OneOf(choices) => choices.clone(),
            Wanted::AnyText | Wanted::SignIn => Vec::new(),
        }
    }

    /// What the user must know before they answer, if one answer settles several requests.
    pub fn reach(&self) -> Option<String> {
        let requests = self.others.len() + 1;
        (requests > 1).then(|| format!("Your answer is for all {requests} requests above."))
    }

    /// The parts that carry `question` as a reply. If the user has attached data, they have made the
    /// reply by hand, and it goes as it is.
    pub fn reply(&self, question: &Question) -> Result<Vec<Part>, NoChoice> {
        let mut parts = Vec::new();
        if question.attachments.iter().any(Attachment::is_data) {
            parts.push(Content::Text(question.text.as_str().into()).into());
        } else {
            let answer = self.answer(&question.text)?;
            for request in [&self.first].into_iter().chain(&self.others) {
                parts.push((request.reply)(&request.id, &answer));
            }
            // Words that answer several requests are said once.
            parts.dedup();
        }
        parts.extend(question.attachments.iter().map(Attachment::to_part));
        Ok(parts)
    }

    /// Fails if `typed` is none of the choices.
    pub fn check(&self, typed: &str) -> Result<(), NoChoice> {
        self.answer(typed).map(drop)
    }

    fn answer(&self, typed: &str) -> Result<Answer, NoChoice> {
        let word = typed.trim().trim_matches(['“', '”']).to_lowercase();
        let text = match &self.first.wanted {
            Wanted::AnyText | Wanted::SignIn => Some(typed),
            Wanted::Approval => {
                let word = word.trim_end_matches(['.', '!']);
                let mut known = APPROVALS.into_iter().chain(REFUSALS);
                known.find(|known| *known == word)
            }
            Wanted::OneOf(choices) => chosen(choices, typed.trim(), &word),
        };
        let Some(text) = text else {
            let choices = self.choices();
            let mut quoted = choices.iter().map(|choice| format!("“{choice}”"));
            return Err(NoChoice(quoted.join(" or ")));
        };
        Ok(Answer {
            text: text.to_owned(),
            approves: self.first.wanted == Wanted::Approval && APPROVALS.contains(&text),
        })
    }
}

/// The choice that was typed, or else the one with that number.
fn chosen<'a>(choices: &'a [String], typed: &str, lower_case: &str) -> Option<&'a str> {
    let exact = choices.iter().find(|choice| choice.trim() == typed);
    let alike = || {
        choices
            .iter()
            .find(|choice| choice.trim().to_lowercase() == lower_case)
    };
    let has_numbers = choices.iter().any(|choice| choice.parse::<f64>().is_ok());
    let numbered = || {
        let number = typed.parse::<usize>().ok().filter(|_| !has_numbers)?;
        choices.get(number.checked_sub(1)?)
    };
    exact.or_else(alike).or_else(numbered).map(String::as_str)
}

impl Turn {
    /// Whether the task that `thread` would reply to was waiting when this turn ended.
    pub(crate) fn waits_in(&self, thread: &Thread) -> bool {
        !thread.task_id.is_empty() && self.thread.task_id == thread.task_id
    }

    /// What the agent asked as this turn ended, if askgrid knows how to answer it.
    pub(crate) fn prompt(&self) -> Option<Prompt> {
        if !self.state.is_waiting() {
            return None;
        }
        let folded = self.blocks.iter().filter_map(|block| match block {
            Block::Data(data) if data.is_folded() => Some(data),
            _ => None,
        });
        let mut requests = folded.flat_map(sources::requests);
        let first = requests.next()?;
        let is_like_first =
            |other: &Request| first.wanted == Wanted::Approval && other.wanted == first.wanted;
        let others = requests.filter(is_like_first).collect();
        Some(Prompt { first, others })
    }
}
