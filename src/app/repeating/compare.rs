//! Choosing what to compare a result with, or another key for a comparison.

use super::Pick;
use crate::app::open_context::{Context, Draft};
use crate::app::overlays::picker::{Choice, Item, Kind, Picker, Wording};
use crate::app::overlays::state::Overlay;
use crate::app::state::App;
use crate::app::transcript::turns;
use crate::artifact::Turn;
use crate::compare::{Reference, Summary};
use crate::conversation::TurnIndex;

pub(super) fn picker(context: &Context) -> Overlay {
    let is_comparison = context
        .result()
        .is_some_and(|result| result.comparison_view().is_some());
    let turn = context
        .selection()
        .and_then(|selection| context.turn(selection.turn));
    let picker = match turn.and_then(|turn| turn.comparison()) {
        Some(summary) if is_comparison => keys(&summary, context),
        _ => other_results(context),
    };
    Overlay::Picker(Box::new(picker))
}

fn item(label: impl Into<String>, aside: impl Into<String>, pick: Pick) -> Item {
    Item::new(label, aside, Choice::Repeat(pick))
}

/// The results of the turns in memory: first the earlier ones, the nearest first, then the later.
fn other_results(context: &Context) -> Picker {
    let mut others = Vec::new();
    let mut selected = None;
    for (index, turn) in &context.turns {
        for (number, result) in (1..).zip(turn.results()) {
            let reference = reference(*index, turn, number);
            if context
                .result()
                .is_some_and(|shown| std::sync::Arc::ptr_eq(shown, result))
            {
                selected = Some((others.len(), reference));
            } else if result.table.is_some() && result.comparison_view().is_none() {
                let aside = format!(
                    "turn {} · {}",
                    index + 1,
                    turn.question.local_time().format("%-d %b")
                );
                others.push((reference, result.caption(), aside));
            }
        }
    }
    let (position, ours) = selected.unwrap_or_default();
    let later = others.split_off(position);
    let mut items = Vec::new();
    for (reference, caption, aside) in others.into_iter().rev() {
        items.push(item(
            caption,
            aside,
            Pick::Send(format!("/compare {reference} {ours}")),
        ));
    }
    for (reference, caption, aside) in later {
        items.push(item(
            caption,
            aside,
            Pick::Send(format!("/compare {ours} {reference}")),
        ));
    }
    let elsewhere = Pick::Offer(format!("/compare {ours} "));
    items.push(item(
        "A file, or a turn of any context…",
        "FILE or ID:TURN",
        elsewhere,
    ));
    let wording = Wording {
        title: "Compare with",
        placeholder: "Type to search",
        no_match: "For any other result, write /compare OLD NEW.",
    };
    Picker::new(Kind::Commands, wording, items)
}

/// The shortest way to name a result in `/compare`.
fn reference(index: usize, turn: &Turn, number: usize) -> String {
    if turn.answer_results().count() == 1 {
        (index + 1).to_string()
    } else {
        format!("{}:{number}", index + 1)
    }
}

/// A side as `/compare` takes it today. A turn in memory is found by its time, whatever its number was.
fn typed(reference: &Reference, context: &Context) -> String {
    let (number, result) = reference
        .typed
        .split_at(reference.typed.find(':').unwrap_or(reference.typed.len()));
    let Ok(was_at) = TurnIndex::of_number(number) else {
        return reference.typed.clone();
    };
    let is_the_turn = |turn: &Turn| Some(turn.question.asked_at) == reference.asked_at;
    match context.turns.iter().find(|(_, turn)| is_the_turn(turn)) {
        Some((index, _)) => format!("{}{result}", index + 1),
        None if context.turn(was_at).is_some() => "deleted".to_owned(),
        None => reference.typed.clone(),
    }
}

fn keys(summary: &Summary, context: &Context) -> Picker {
    let quoted = |word: &str| shlex::try_quote(word).unwrap_or_default().into_owned();
    let [old, new] = &summary
        .references
        .each_ref()
        .map(|reference| typed(reference, context));
    let mut command = format!("/compare {} {}", quoted(old), quoted(new));
    if let Some(tolerance) = &summary.tolerance {
        command += &format!(" --tolerance {tolerance}");
    }
    let mut items = Vec::new();
    for column in &summary.other_keys {
        let pick = Pick::Send(format!("{command} --key={}", quoted(column)));
        items.push(item(format!("Match rows on {column}"), "", pick));
    }
    items.push(item(
        "Match on several columns…",
        "--key A --key B",
        Pick::Offer(format!("{command} --key ")),
    ));
    if summary.tolerance.is_none() {
        let pick = Pick::Offer(format!("{command} --tolerance 0.5%"));
        items.push(item("Allow small differences…", "a tolerance", pick));
    }
    let wording = Wording {
        title: "Compare in another way",
        placeholder: "Type to search",
        no_match: "The two sides share no such column.",
    };
    Picker::new(Kind::Commands, wording, items)
}

impl App {
    pub(super) fn compare_by(&mut self, command: String) {
        self.focus_composer();
        turns::submit(
            &mut self.context,
            Draft::new(command),
            self.now,
            &mut self.out,
        );
    }
}
