//! Which of its conditions each mark of a channel meets.

use itertools::Itertools;
use serde_json::Value;

use super::channel::has_data;
use super::context::Context;
use super::frame::Frame;
use super::{Result, audit, predicate};

/// What a channel gives the marks that meet one condition, or none.
pub(super) struct Branch {
    /// Empty if every mark takes this branch.
    pub label: String,
    /// A constant, or nothing if the channel's field or the mark's own property decides.
    pub value: Option<Value>,
}

pub(super) struct Conditions {
    branches: Vec<Branch>,
    /// The branch of each mark.
    taken: Vec<usize>,
}

fn conditions(definition: &Value) -> &[Value] {
    match &definition["condition"] {
        Value::Array(conditions) => conditions,
        Value::Null => &[],
        only => std::slice::from_ref(only),
    }
}

/// The part of a channel's definition that names its data, which may be inside a condition.
pub(super) fn data_definition(definition: &Value) -> Option<Value> {
    let mut candidates = std::iter::once(definition).chain(conditions(definition));
    let mut found = candidates.find(|candidate| has_data(candidate))?.clone();
    let members = found.as_object_mut()?;
    members.retain(|key, _| !matches!(key.as_str(), "test" | "param" | "selection" | "empty"));
    // A layer's constant wins over the field that it inherits.
    if members.get("datum").is_some_and(|datum| !datum.is_null()) {
        members.retain(|key, _| !matches!(key.as_str(), "field" | "aggregate" | "bin"));
    }
    Some(found)
}

impl Conditions {
    pub fn read(definition: &Value, frame: &Frame, context: &Context) -> Result<Self> {
        let conditions = conditions(definition);
        let otherwise = conditions.len();
        let mut taken = vec![otherwise; frame.len()];
        let mut branches = Vec::new();
        for (index, condition) in conditions.iter().enumerate() {
            if !has_data(condition) {
                audit::CONDITION.check(condition, "a condition", context);
            }
            let test = condition.get("test").unwrap_or(condition);
            for (branch, passes) in taken.iter_mut().zip(predicate::test(test, frame, context)?) {
                if passes && *branch == otherwise {
                    *branch = index;
                }
            }
            branches.push(Branch::of(condition, predicate::describe(test)));
        }
        branches.push(Branch::of(definition, "otherwise".into()));
        if taken.iter().all_equal() {
            for branch in &mut branches {
                branch.label.clear();
            }
        }
        Ok(Self { branches, taken })
    }

    /// A mark's branch, and its place among them.
    pub fn of_row(&self, row: usize) -> (usize, &Branch) {
        (self.taken[row], &self.branches[self.taken[row]])
    }
}

impl Branch {
    fn of(definition: &Value, label: String) -> Self {
        if has_data(definition) {
            return Self {
                label: String::new(),
                value: None,
            };
        }
        Self {
            label,
            value: definition.get("value").cloned(),
        }
    }
}
