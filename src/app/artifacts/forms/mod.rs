//! The forms that shape a result: one for each kind of step, the chart editor, and its name.
//!
//! While a form is open, the pane shows what it would give. Enter keeps that, and Esc drops it.

mod binder;
mod chart;
mod defaults;
mod step;

use std::sync::Arc;

use itertools::Itertools;

use self::binder::Binder;
use super::pane::{ArtifactPane, Tab};
use super::shaping::Draft;
use super::steps;
use crate::app::action::NewStep;
use crate::app::open_context::Context;
use crate::app::outbox::Outbox;
use crate::app::overlays::form::{Form, Input};
use crate::app::overlays::state::Overlay;
use crate::artifact::Shape;
use crate::chart::design::{Design, OwnChart};
use crate::table::Column;
use crate::table::step::{ColumnName, Stage, Step};
use crate::text;

/// Some columns, each with the name by which a step knows it.
type Columns<'a> = [(ColumnName, &'a Column)];

/// The columns that `suits`, as the options of a field.
fn names(columns: &Columns<'_>, suits: impl Fn(&Column) -> bool) -> Vec<(ColumnName, ColumnName)> {
    let suiting = columns.iter().filter(|(_, column)| suits(column));
    suiting
        .map(|(name, _)| (name.clone(), name.clone()))
        .collect()
}

/// What a form is about.
#[derive(Debug)]
pub(crate) struct Subject {
    /// The shape of the result when the form was opened.
    shape: Shape,
    /// The stage whose columns the form offers.
    stage: Arc<Stage>,
    part: Part,
}

/// The part of a shape that a form changes, as the form starts out.
#[derive(Clone, Debug)]
enum Part {
    /// An index past the last step adds one.
    Step {
        index: usize,
        step: Step,
    },
    Chart(Design),
    Name {
        name: String,
        /// The names that the context's tables came with.
        taken: Vec<String>,
    },
}

impl Part {
    fn bind(&mut self, stage: &Stage, form: &mut Binder<'_>) {
        let columns = stage.named_columns();
        match self {
            Self::Step { step, .. } => step::bind(step, &columns, form),
            Self::Chart(design) => chart::bind(design, &columns, form),
            Self::Name { name, taken } => {
                form.text("Name", name);
                let plain = text::identifier(name);
                let advice = format!("A name has letters, digits and _, as in {plain}");
                form.require(plain == name.to_lowercase(), &advice);
                let is_taken = taken.iter().any(|taken| taken.eq_ignore_ascii_case(name));
                form.require(!is_taken, "A table of this context came with that name");
            }
        }
    }

    fn put_into(self, shape: &mut Shape) {
        match self {
            Self::Step { index, step } if index < shape.steps.len() => shape.steps[index] = step,
            Self::Step {
                step: Step::Rename { column, name },
                ..
            } if column == name => {}
            Self::Step { step, .. } => shape.steps.push(step),
            Self::Chart(design) => shape.chart = Some(OwnChart::Designed(design)),
            Self::Name { name, .. } => shape.name = (!name.is_empty()).then_some(name),
        }
    }
}

pub(super) fn open_new_step(kind: NewStep, context: &Context, out: &mut Outbox) {
    let Some(pane) = context.pane() else { return };
    let (Some(grid), Some(pipeline)) = (&pane.grid, pane.shaping.shown()) else {
        return;
    };
    let positions = grid.chosen_columns().into_iter();
    let chosen = positions
        .filter_map(|at| steps::name_at(grid, at))
        .collect_vec();
    let step = match defaults::step(kind, pipeline.last(), &chosen) {
        Ok(step) => step,
        Err(lack) => return out.note(lack),
    };
    let steps = &pane.shaping.shape().steps;
    // A second look at the format that was just set changes that step.
    if let (Step::Format { columns, .. }, Some(Step::Format { columns: last, .. })) =
        (&step, steps.last())
        && columns == last
    {
        return open_step(steps.len() - 1, context, out);
    }
    let index = steps.len();
    open(pane, pipeline.last(), Part::Step { index, step }, out);
}

pub(super) fn open_step(index: usize, context: &Context, out: &mut Outbox) {
    let Some(pane) = context.pane() else { return };
    let step = pane.shaping.shape().steps.get(index).cloned();
    match (step, pane.shaping.stage_before(index)) {
        (Some(step), Some(stage)) => open(pane, stage, Part::Step { index, step }, out),
        _ => out.note("The steps before that one are still being worked out."),
    }
}

/// The editor starts from the chart on show, be it the user's or the agent's.
pub(super) fn open_chart(context: &mut Context, out: &mut Outbox) {
    let result = context.result().cloned();
    let (Some(result), Some(pane)) = (result, context.pane_mut()) else {
        return;
    };
    pane.tab = Tab::Chart;
    let Some(stage) = pane.shaping.shown().map(|pipeline| pipeline.last()) else {
        return;
    };
    let columns = stage.named_columns();
    let design = match (&pane.shaping.shape().chart, pane.chart(&result)) {
        (Some(OwnChart::Designed(design)), _) => Some(design.renamed(stage)),
        (_, Some(chart)) => Design::of(chart, &columns),
        (_, None) => None,
    };
    let design = design.unwrap_or_else(|| Design::suiting(&columns));
    open(pane, stage, Part::Chart(design), out);
}

pub(super) fn open_name(context: &Context, out: &mut Outbox) {
    let Some(pane) = context.pane() else { return };
    let results = context.turns.values().flat_map(|turn| turn.results());
    let part = Part::Name {
        name: pane.shaping.shape().name.clone().unwrap_or_default(),
        taken: results.map(|result| result.name.clone()).collect(),
    };
    if let Some(pipeline) = pane.shaping.shown() {
        open(pane, pipeline.last(), part, out);
    }
}

fn open(pane: &ArtifactPane, stage: &Arc<Stage>, part: Part, out: &mut Outbox) {
    let fields = binder::fields(|form| part.clone().bind(stage, form));
    let (title, hint) = match &part {
        Part::Step {
            step: step @ Step::Compute { .. },
            ..
        } => {
            let columns = stage.named_columns().into_iter();
            let names = columns
                .map(|(name, _)| text::sql::name_as_needed(&name))
                .join(", ");
            (step::title(step), Some(format!("SQL over {names}")))
        }
        Part::Step { step, .. } => (step::title(step), None),
        Part::Chart(_) => ("Chart", None),
        Part::Name { .. } => {
            let hint = "/sql knows the shaped table by it, in every context. Empty removes it.";
            ("Name the result", Some(hint.to_owned()))
        }
    };
    let subject = Subject {
        shape: pane.shaping.shape().clone(),
        stage: stage.clone(),
        part,
    };
    let form = Form {
        hint,
        ..Form::new(title, subject, fields)
    };
    out.show(Overlay::Form(form.into()));
}

/// Makes the open form the draft of the pane. With no form open, the pane has no draft.
pub fn draft(overlay: &mut Option<Overlay>, context: &mut Context) {
    let pane = context.pane_mut();
    let (Some(Overlay::Form(form)), Some(pane)) = (&mut *overlay, pane) else {
        overlay.take_if(|overlay| matches!(overlay, Overlay::Form(_)));
        if let Some(pane) = context.pane_mut() {
            pane.shaping.draft = None;
        }
        return;
    };
    let Subject { shape, stage, part } = &form.subject;
    // Another result has come under the form.
    if shape != pane.shaping.shape() {
        pane.shaping.draft = None;
        *overlay = None;
        return;
    }
    let mut part = part.clone();
    if let Err(advice) = binder::read(&form.fields, |binder| part.bind(stage, binder)) {
        return refuse(form, advice);
    }
    let step = match part {
        Part::Step { index, .. } => Some(index),
        _ => None,
    };
    let mut shape = shape.clone();
    part.put_into(&mut shape);
    pane.shaping.draft = Some(Draft { shape, step });
}

/// Tells the open form how its draft has turned out, and closes it if that was all that it waited
/// for. Says whether it did.
pub fn settle(overlay: &mut Option<Overlay>, context: &mut Context) -> bool {
    let (Some(Overlay::Form(form)), Some(pane)) = (&mut *overlay, context.pane_mut()) else {
        return false;
    };
    let shaping = &mut pane.shaping;
    if form.error.is_some() || !shaping.is_settled() {
        return false;
    }
    let step = shaping.drafted_step();
    if let Some(misfit) = step.and_then(|index| shaping.shown()?.misfit(index)) {
        refuse(form, misfit.to_string());
        return false;
    }
    let Some(draft) = shaping.draft.take_if(|_| form.is_submitted) else {
        return false;
    };
    shaping.edit(|shape| *shape = draft.shape);
    *overlay = None;
    true
}

/// A text that is still being typed is not yet wrong, so its error waits for Enter.
fn refuse(form: &mut Form, cause: String) {
    if form.is_submitted || matches!(form.focused(), Some(Input::Options(_))) {
        form.error = Some(cause);
    }
    form.is_submitted = false;
}
