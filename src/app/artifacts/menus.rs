//! The lists to pick from: what fits the current column, and the steps so far.

use crate::app::action::{Action, NewStep, ShapeAction, TableAction};
use crate::app::keymap::Keymap;
use crate::app::overlays::picker::{Choice, Item, Kind as PickerKind, Picker, Wording};
use crate::app::overlays::state::Overlay;
use crate::artifact::Shape;
use crate::table::step::Step;
use crate::table::{Column, Kind};

const fn new(step: NewStep) -> Action {
    Action::Shape(ShapeAction::New(step))
}

const FOR_AMOUNTS: &[Action] = &[
    new(NewStep::Format),
    new(NewStep::Share),
    new(NewStep::RunningTotal),
    new(NewStep::Change),
    new(NewStep::Rank),
    new(NewStep::Top),
];
const FOR_DATES: &[Action] = &[new(NewStep::Period), new(NewStep::Format)];
const FOR_LABELS: &[Action] = &[
    new(NewStep::Pivot),
    Action::Table(TableAction::Group),
    new(NewStep::Group),
];
const FOR_ANY: &[Action] = &[
    Action::Table(TableAction::Filter),
    Action::Table(TableAction::Sort),
    Action::Shape(ShapeAction::ThenSort),
    Action::Shape(ShapeAction::Totals),
    Action::Shape(ShapeAction::EditChart),
    new(NewStep::Compute),
    new(NewStep::Pivot),
    new(NewStep::Unpivot),
    new(NewStep::Rename),
    new(NewStep::Format),
    new(NewStep::Retype),
    Action::Shape(ShapeAction::MoveLeft),
    Action::Shape(ShapeAction::MoveRight),
    Action::Table(TableAction::Hide),
    Action::Table(TableAction::Statistics),
    Action::Shape(ShapeAction::Name),
];

/// What can be done with a column, and first what is special to its type.
pub(super) fn column(column: &Column, keys: &Keymap) -> Overlay {
    let (title, special): (_, &[&[Action]]) = match column.kind() {
        _ if column.is_measure() => ("This column of amounts", &[FOR_AMOUNTS]),
        Kind::Date(_) => ("This column of dates", &[FOR_DATES, FOR_LABELS]),
        _ => ("This column of labels", &[FOR_LABELS]),
    };
    let mut actions = special.concat();
    for action in FOR_ANY {
        if !actions.contains(action) {
            actions.push(*action);
        }
    }
    let mut items = Vec::new();
    for action in actions {
        if let Some(binding) = keys
            .bindings
            .iter()
            .find(|binding| binding.action == action)
        {
            items.push(Item::new(
                binding.help,
                binding.keys_text(),
                Choice::Act(action),
            ));
        }
    }
    picker(title, items)
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum StepChoice {
    Edit(usize),
    Remove(usize),
    RemoveChart,
    RemoveAll,
}

pub(super) fn steps(shape: &Shape) -> Overlay {
    let item = |label: String, choice| Item::new(label, "", Choice::Step(choice));
    let mut items = Vec::new();
    for (index, step) in shape.steps.iter().enumerate() {
        if !matches!(step, Step::Totals | Step::Drill { .. } | Step::Unknown(_)) {
            items.push(item(
                format!("Edit   {}  {step}", index + 1),
                StepChoice::Edit(index),
            ));
        }
    }
    for (index, step) in shape.steps.iter().enumerate() {
        items.push(item(
            format!("Remove {}  {step}", index + 1),
            StepChoice::Remove(index),
        ));
    }
    if shape.chart.is_some() {
        items.push(item("Remove your chart".into(), StepChoice::RemoveChart));
    }
    items.push(item(
        "Remove everything, and start again".into(),
        StepChoice::RemoveAll,
    ));
    picker("Steps", items)
}

fn picker(title: &'static str, items: Vec<Item>) -> Overlay {
    let wording = Wording {
        title,
        placeholder: "Type to search",
        no_match: "Nothing here is called that.",
    };
    Overlay::Picker(Picker::new(PickerKind::Commands, wording, items).into())
}
