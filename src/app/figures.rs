//! The figures of the answers on screen: having them traced, and stepping through them.

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use super::artifacts::grid::{CellPosition, Mode};
use super::artifacts::id::ArtifactId;
use super::artifacts::pane::{ArtifactPane, Tab};
use super::effect::Effect;
use super::focus::Pane;
use super::open_context::Context;
use super::outbox::Outbox;
use crate::artifact::Turn;
use crate::conversation::{Kind, TurnIndex};
use crate::figures::{self, Finding, Trace, Tracer};

#[derive(Default)]
pub(crate) struct Figures {
    traces: HashMap<TurnIndex, Traced>,
    cursor: Option<Cursor>,
}

#[derive(Debug)]
pub(crate) struct Traced {
    /// The reading of the turn that it is for, which also tells one context's turn from another's.
    turn: Weak<Turn>,
    /// How many of the turns before it were in memory. It is traced again when more are.
    earlier: usize,
    trace: Trace,
}

/// The figure that the user has stepped to.
struct Cursor {
    turn: TurnIndex,
    figure: usize,
    /// The artifact that the step left selected.
    selection: Option<ArtifactId>,
}

/// Answers to trace off the loop, with the turns around them.
#[derive(Debug)]
pub(crate) struct Tracing {
    turns: BTreeMap<usize, Arc<Turn>>,
    wanted: Vec<TurnIndex>,
}

impl Traced {
    fn is_for(&self, turn: &Arc<Turn>) -> bool {
        std::ptr::eq(self.turn.as_ptr(), Arc::as_ptr(turn))
    }
}

impl Tracing {
    pub fn run(self) -> Vec<(TurnIndex, Traced)> {
        let mut traces = Vec::new();
        let mut tracer = Tracer::default();
        for (&index, turn) in &self.turns {
            let index = TurnIndex(index);
            if self.wanted.contains(&index) {
                let traced = Traced {
                    turn: Arc::downgrade(turn),
                    earlier: self.turns.range(figures::turns_before(index)).count(),
                    trace: tracer.trace(index, turn),
                };
                traces.push((index, traced));
            }
            tracer.remember(index, turn);
        }
        traces
    }
}

impl Figures {
    pub fn of(&self, context: &Context, index: TurnIndex) -> Option<&Trace> {
        let traced = self.traces.get(&index)?;
        traced.is_for(context.turn(index)?).then_some(&traced.trace)
    }

    /// Which of a turn's figures the user has stepped to, while they are still at that turn.
    pub fn current(&self, context: &Context, index: TurnIndex) -> Option<usize> {
        let cursor = self.cursor.as_ref()?;
        (cursor.turn == index && context.picked == Some(index.0)).then_some(cursor.figure)
    }

    /// Asks for the trace of each answer in memory that has ended and has none.
    pub(super) fn request_missing(&mut self, context: &Context, out: &mut Outbox) {
        self.traces.retain(|&index, traced| {
            let turn = context.turn(index);
            turn.is_some_and(|turn| traced.is_for(turn))
        });
        let mut wanted = Vec::new();
        for (&index, turn) in &context.turns {
            let index = TurnIndex(index);
            let is_answer = turn.question.kind == Kind::Ask && !turn.state.is_running();
            if !is_answer || turn.passages().next().is_none() {
                continue;
            }
            let earlier = context.turns.range(figures::turns_before(index)).count();
            let known = self.traces.get(&index);
            if known.is_none_or(|traced| traced.earlier < earlier) {
                let traced = self.traces.entry(index).or_insert_with(|| Traced {
                    turn: Arc::downgrade(turn),
                    earlier,
                    trace: Trace::default(),
                });
                traced.earlier = earlier;
                wanted.push(index);
            }
        }
        if !wanted.is_empty() {
            let turns = context.turns.clone();
            out.effect(Effect::Trace(Tracing { turns, wanted }));
        }
    }

    /// Takes in the traces that are still wanted.
    pub(super) fn traced(&mut self, traces: Vec<(TurnIndex, Traced)>) {
        for (index, traced) in traces {
            if let Some(known) = self.traces.get_mut(&index)
                && known.turn.ptr_eq(&traced.turn)
                && known.earlier == traced.earlier
            {
                *known = traced;
            }
        }
    }

    /// The turn whose figures the key steps through. A step may lead to an earlier turn's table,
    /// and the next one still goes on in the same answer.
    fn turn_to_step(&self, context: &Context, focus: Pane) -> TurnIndex {
        match (&self.cursor, context.selection()) {
            _ if focus != Pane::Artifacts => context.active_turn(),
            (Some(cursor), selection) if cursor.selection == selection => cursor.turn,
            (_, Some(selection)) => selection.turn,
            (_, None) => context.active_turn(),
        }
    }

    pub(super) fn can_step(&self, context: &Context, focus: Pane) -> bool {
        let trace = self.of(context, self.turn_to_step(context, focus));
        trace.is_some_and(|trace| trace.summary().is_some())
    }

    /// Goes to the next figure and says how it was found. Returns where, if it was.
    pub(super) fn step(
        &mut self,
        context: &mut Context,
        focus: Pane,
        out: &mut Outbox,
    ) -> Option<Finding> {
        let turn = self.turn_to_step(context, focus);
        let trace = self.of(context, turn);
        let Some(trace) = trace.filter(|trace| !trace.figures.is_empty()) else {
            out.note("This answer states no figures.");
            return None;
        };
        let count = trace.figures.len();
        let number = self.current(context, turn).map_or(0, |at| (at + 1) % count);
        let figure = trace.figures[number].clone();

        context.picked = Some(turn.0);
        context.highlight.clear();
        context.seek = Some(turn.0);
        let position = format!("{} of {count}", number + 1);
        let excerpt = &figure.excerpt;
        match &figure.finding {
            Some(finding) => {
                context.select(ArtifactId {
                    turn: finding.turn,
                    index: finding.artifact,
                });
                out.focus(Pane::Artifacts);
                out.note(format!(
                    "{position}: “{excerpt}”\n{} was found as {}.",
                    figure.text, finding.how
                ));
            }
            None => {
                out.focus(Pane::Transcript);
                out.note(format!(
                    "{position}: “{excerpt}”\n{} was not found in the tables. It may still be right.",
                    figure.text
                ));
            }
        }
        self.cursor = Some(Cursor {
            turn,
            figure: number,
            selection: context.selection(),
        });
        figure.finding
    }
}

/// Puts the grid's cursor on a finding's cell, unless the user's own steps have hidden that. Says
/// whether it did.
pub(super) fn show_cell(pane: &mut ArtifactPane, finding: &Finding) -> bool {
    pane.tab = Tab::Table;
    let Some(grid) = pane.grid.as_mut().filter(|grid| grid.parent.is_none()) else {
        return false;
    };
    grid.mode = Mode::Rows;
    let view = &grid.view;
    let row = (0..view.height()).position(|position| view.row(position) == finding.row);
    let column = view
        .columns
        .iter()
        .position(|&shown| shown == finding.column);
    let (Some(row), Some(column)) = (row, column) else {
        return false;
    };
    grid.move_to(CellPosition { row, column });
    true
}
