//! A spec's parameters and selections, as they are before anyone has touched the chart.

use std::collections::HashMap;

use serde_json::{Value, json};

use super::context::Context;
use super::datum::Datum;
use super::expression::Expression;
use super::{Result, Unsupported, audit, children};

#[derive(Default)]
pub(super) struct Params {
    variables: HashMap<String, Datum>,
    /// The predicate that each selection stands for, or null if nothing is selected.
    selections: HashMap<String, Value>,
}

impl Params {
    pub fn variable(&self, name: &str) -> Option<Datum> {
        if self.selections.get(name).is_some_and(Value::is_null) {
            return Some(Datum::Object([].into()));
        }
        self.variables.get(name).cloned()
    }

    pub fn selection(&self, name: &str) -> Option<&Value> {
        self.selections.get(name)
    }

    pub fn is_empty_selection(&self, name: &Value) -> bool {
        let selection = name.as_str().and_then(|name| self.selection(name));
        selection.is_some_and(Value::is_null)
    }
}

/// Gathers the parameters of `spec` and of every spec inside it.
pub(super) fn read(spec: &Value, inherited: &Value, context: &mut Context) -> Result<()> {
    let encoding = super::compose::merge_encodings(inherited, &spec["encoding"]);
    for param in spec["params"].as_array().into_iter().flatten() {
        audit::PARAM.check(param, "a parameter", context);
        let name = param["name"].as_str().unwrap_or_default().to_owned();
        if param.get("select").is_some() {
            let predicate = selected(&name, &param["select"], &param["value"], &encoding)?;
            context.params.selections.insert(name, predicate);
        } else if let Some(source) = param["expr"].as_str() {
            // One that cannot be had is refused only if something uses it.
            if let Ok(value) = Expression::constant(source, context) {
                context.params.variables.insert(name, value);
            }
        } else {
            let value = Datum::of_json(&param["value"]);
            context.params.variables.insert(name, value);
        }
    }
    // Vega-Lite 4 declares its selections by name.
    for (name, select) in spec["selection"].as_object().into_iter().flatten() {
        let predicate = selected(name, select, &select["init"], &encoding)?;
        context.params.selections.insert(name.clone(), predicate);
    }
    for child in children(spec) {
        read(child, &encoding, context)?;
    }
    Ok(())
}

/// The predicate for a selection's initial `value`.
fn selected(name: &str, select: &Value, value: &Value, encoding: &Value) -> Result<Value> {
    let unsupported = || Unsupported::Selection(name.into());
    let is_interval = select == "interval" || select["type"] == "interval";
    let tuples = match value {
        Value::Null => return Ok(Value::Null),
        _ if select["bind"] == "scales" => return Err(unsupported()),
        Value::Array(tuples) => tuples.clone(),
        Value::Object(_) => vec![value.clone()],
        _ => {
            let key = select["fields"][0].as_str();
            let key = key.or(select["encodings"][0].as_str());
            vec![json!({ key.ok_or_else(unsupported)?: value })]
        }
    };
    let mut alternatives = Vec::new();
    for tuple in &tuples {
        let mut tests = Vec::new();
        for (key, wanted) in tuple.as_object().ok_or_else(unsupported)? {
            let channel = &encoding[key];
            if !channel["bin"].is_null() || !channel["aggregate"].is_null() {
                return Err(unsupported());
            }
            let field = channel["field"].as_str().unwrap_or(key);
            let operator = if is_interval { "range" } else { "equal" };
            tests
                .push(json!({ "field": field, "timeUnit": channel["timeUnit"], operator: wanted }));
        }
        alternatives.push(json!({ "and": tests }));
    }
    if alternatives.is_empty() {
        return Ok(Value::Null);
    }
    Ok(json!({ "or": alternatives }))
}

/// Puts its value in the place of every `{"expr": …}` that has one without a row.
pub(super) fn substitute(json: &mut Value, context: &Context) {
    match json {
        Value::Object(members) if members.len() == 1 && members.contains_key("expr") => {
            let source = members["expr"].as_str().unwrap_or_default();
            if let Ok(value) = Expression::constant(source, context) {
                *json = value.to_json();
            }
        }
        Value::Object(members) => {
            for member in members.values_mut() {
                substitute(member, context);
            }
        }
        Value::Array(items) => {
            for item in items {
                substitute(item, context);
            }
        }
        _ => {}
    }
}
