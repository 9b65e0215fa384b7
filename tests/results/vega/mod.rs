//! What becomes of each part of Vega-Lite. `tests/peers/vega` holds the positions of marks against
//! Vega-Lite's own.

mod notes;
mod pictures;
mod transforms;

use serde_json::json;

use crate::support::events::with;
use crate::*;

const SALES: &str = "k,g,v\na,x,1\na,y,3\nb,x,10\nb,y,2\nc,y,4\n";

fn amount(field: &str) -> Value {
    json!({ "field": field, "type": "quantitative" })
}

/// Bars of `v` by `k`, with the `changes` laid over their spec.
fn bars(changes: Value) -> Value {
    let encoding = json!({ "x": { "field": "k" }, "y": amount("v") });
    with(json!({ "mark": "bar", "encoding": encoding }), changes)
}
