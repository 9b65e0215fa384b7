//! The life of a context's turns: queued, started, growing and ended, or loaded from the store.

use std::ops::Range;
use std::sync::Arc;
use std::time::Instant;

use crate::app::composer::command::Command;
use crate::app::effect::{Change, Effect};
use crate::app::open_context::{Context, Draft, Run};
use crate::app::outbox::{Outbox, Outcome};
use crate::app::scroll::Scroll;
use crate::artifact::Turn;
use crate::conversation::{Failure, Fault, Kind, Question, State, Thread, TurnIndex};
use crate::workspace::{Baseline, Job, Progress, Start};

/// Whether a context is the one on screen.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Visibility {
    Current,
    Background,
}

/// Sends a question from the current context, or queues it behind the turn that is running there.
pub fn submit(context: &mut Context, draft: Draft, now: Instant, out: &mut Outbox) {
    let was_new = context.is_new();
    context.queue.push_back(draft);
    context.scroll = Scroll::END;
    context.picked = None;
    context.highlight.clear();
    start_next(context, now, out);
    if was_new {
        out.effect(Effect::Save(context.id(), Change::Current));
    }
}

/// Sends the first waiting question, if no turn runs in the context.
fn start_next(context: &mut Context, now: Instant, out: &mut Outbox) {
    if !is_idle(context) {
        return;
    }
    let Some(draft) = context.queue.pop_front() else {
        return;
    };
    start(
        context,
        question_of(draft, context.thread()),
        None,
        now,
        out,
    );
}

/// Begins a turn at the end of the context. Its answer is compared with the `baseline`, if any.
pub fn start(
    context: &mut Context,
    question: Question,
    baseline: Option<Baseline>,
    now: Instant,
    out: &mut Outbox,
) {
    if context.is_new() {
        context.info.title = question.title();
    }
    let index = TurnIndex(context.info.turns);
    context.info.turns += 1;
    context.info.updated_at = question.asked_at;
    context.is_fresh = false;
    let turn = Turn::begun(question.clone());
    context.turns.insert(index.0, turn.into());
    context.run = Some(Run::new(index, now));
    let job = job(context, Start::New(question));
    out.effect(match baseline {
        Some(baseline) => Effect::RunAgainst(job, baseline),
        None => Effect::Run(job),
    });
    out.outcome(Outcome::RefreshList);
}

/// A last turn that is not in memory yet may be running.
pub fn is_idle(context: &Context) -> bool {
    let has_ended = context.last().is_some_and(|turn| !turn.state.is_running());
    context.run.is_none() && (context.is_new() || has_ended)
}

fn question_of(draft: Draft, thread: Thread) -> Question {
    let question = match Command::parse(&draft.text) {
        Command::Sql(query) => Question::new(Kind::Sql, query, thread),
        Command::Compare(sides) => Question::new(Kind::Sql, format!("/compare {sides}"), thread),
        Command::Load(path) => Question::new(Kind::Load, path, thread),
        Command::Fetch(source) => {
            Question::new(Kind::Sql, format!("/fetch {source}").trim_end(), thread)
        }
        Command::BigQuery(query) => Question::new(Kind::Sql, format!("/bigquery {query}"), thread),
        Command::Ask(text) => Question::new(Kind::Ask, text, thread),
        Command::Attach(_) | Command::Unknown => Question::new(Kind::Ask, &draft.text, thread),
    };
    Question {
        attachments: draft.attachments,
        ..question
    }
}

fn job(context: &Context, start: Start) -> Box<Job> {
    Box::new(Job {
        context: context.info.clone(),
        start,
        streaming: true,
    })
}

/// Takes up an interrupted last turn, where the agent lets us. That sends no question.
pub fn resume(context: &mut Context, now: Instant, out: &mut Outbox) {
    let (Some(index), Some(turn)) = (context.last_index(), context.last()) else {
        return;
    };
    if turn.is_resumable && context.run.is_none() {
        let began = now.checked_sub(turn.elapsed).unwrap_or(now);
        context.run = Some(Run::new(index, began));
        out.effect(Effect::Run(job(context, Start::Resume(index.0))));
    }
}

/// Takes in news of the running turn. A new artifact is selected unless `keep_selection`.
pub fn progress(context: &mut Context, progress: Progress, keep_selection: bool) {
    let Some(run) = &mut context.run else {
        return;
    };
    let index = run.turn();
    match progress {
        Progress::Waiting(reason) => run.waiting = reason,
        Progress::Unsaved(cause) => context.unsaved = Some(cause),
        // Another process asked first, so the store has put our turn further on.
        Progress::Placed(saved_at) if saved_at != index.0 && context.unsaved.is_none() => {
            run.place = saved_at;
            if let Some(turn) = context.turns.remove(&index.0) {
                context.turns.insert(saved_at, turn);
            }
            context.info.turns = saved_at + 1;
        }
        Progress::Placed(_) => {}
        Progress::Turn(turn) => {
            let count = turn.artifacts().count();
            let before = context.turn(index);
            let count_before = before.map_or(0, |before| before.artifacts().count());
            context.replace_turn(index, turn);
            context.has_news = !context.scroll.follows_end();
            if count > count_before && !keep_selection {
                context.select_in_turn(index);
            }
        }
    }
}

/// Ends our run. A resumption that found nothing to do has no `turn`.
pub fn ended(
    context: &mut Context,
    turn: Option<&Arc<Turn>>,
    visibility: Visibility,
    now: Instant,
    out: &mut Outbox,
) {
    // An answer to a question that was asked again comes with the shapes of the earlier one.
    if let Some(run) = context.run.take() {
        read_shapes(context, run.place..run.place + 1, out);
    }
    context.info.unread = turn.is_some() && visibility == Visibility::Background;
    if context.info.unread {
        out.effect(Effect::Save(context.id(), Change::Unread(true)));
    }
    if turn.is_none_or(|turn| turn.state == State::Completed) {
        start_next(context, now, out);
    } else {
        return_queue(context, visibility, out);
    }
    out.outcome(Outcome::RefreshList);
}

/// Takes in that the refused turns are saved. A turn that runs may be refused yet, and its end
/// brings this news again.
pub fn saved(context: &mut Context, out: &mut Outbox) {
    if context.run.is_none() {
        context.unsaved = None;
        out.outcome(Outcome::RefreshList);
    }
}

/// Asks the store for turns that have come near the view, and lets go of those that are far off.
pub fn load_missing(context: &mut Context, out: &mut Outbox) {
    context.evict();
    if !context.loading
        && let Some(turns) = context.missing()
    {
        context.loading = true;
        out.effect(Effect::Load {
            context: context.id(),
            turns,
        });
    }
}

/// Asks the store how the turns that run in other processes stand.
pub fn poll(context: &Context, out: &mut Outbox) {
    for turn in context.foreign_turns() {
        out.effect(Effect::Load {
            context: context.id(),
            turns: turn.0..turn.next().0,
        });
    }
}

/// Takes in the turns that were `wanted` from the store.
pub fn loaded(
    context: &mut Context,
    wanted: Range<usize>,
    turns: anyhow::Result<Vec<Turn>>,
    visibility: Visibility,
    now: Instant,
    out: &mut Outbox,
) {
    let was_running_elsewhere = context.runs_elsewhere();
    let (mut turns, cause) = match turns {
        Ok(turns) => (turns, "It is no longer in the store.".to_owned()),
        Err(error) => (Vec::new(), error.to_string()),
    };
    turns.resize_with(wanted.len(), || unreadable(&cause));
    context.loading = false;
    context.insert_saved(TurnIndex(wanted.start), turns);
    read_shapes(context, wanted.clone(), out);
    if let Some(sought) = context.seek
        && wanted.contains(&sought)
    {
        context.select_in_turn(TurnIndex(sought));
    }

    if context.run.is_some() || context.runs_elsewhere() {
        return;
    }
    if was_running_elsewhere && context.state() != Some(State::Completed) {
        return_queue(context, visibility, out);
    } else {
        start_next(context, now, out);
    }
}

fn read_shapes(context: &Context, turns: Range<usize>, out: &mut Outbox) {
    let context = context.id();
    out.effect(Effect::ReadShapes { context, turns });
}

/// Stands in for a turn that cannot be had, so that it is not asked for again and again.
fn unreadable(cause: &str) -> Turn {
    let message = format!("This turn cannot be read. {cause}");
    Turn {
        state: State::Failed,
        failure: Some(Failure::new(Fault::Other, message, "")),
        ..Turn::begun(Question::new(Kind::Ask, "", Thread::default()))
    }
}

/// A question that waited for a turn goes out only if that completed. Else it is a draft again.
fn return_queue(context: &mut Context, visibility: Visibility, out: &mut Outbox) {
    if context.queue.is_empty() {
        return;
    }
    match visibility {
        Visibility::Current => out.outcome(Outcome::ReturnQueue),
        Visibility::Background => {
            let draft = std::mem::take(&mut context.draft.text);
            context.return_queue_to_draft(&draft);
        }
    }
}
