//! Refusing a spec that is too large to read. Reading builds a tree of it, which takes twenty times
//! the size of its text.

use std::sync::Arc;

use serde::Deserialize;

use crate::a2a::Json;
use crate::chart::Chart;
use crate::table::Table;
use crate::text;

const MAX_VALUES: usize = 1_500_000;

/// Counts the spec's values by the marks that come before them, which needs no parsing.
pub fn is_too_large(spec: &Json) -> bool {
    let marks = memchr::memchr3_iter(b',', b'{', b'[', spec.text().as_bytes());
    marks.count() > MAX_VALUES
}

/// A chart that names the limit. It keeps the spec's own rows, which make a table of any size.
pub fn refuse(spec: Json, table: Option<Arc<Table>>) -> Chart {
    #[derive(Deserialize)]
    struct Spec {
        data: Data,
    }

    #[derive(Deserialize)]
    struct Data {
        values: Json,
    }

    let rows = spec.read::<Spec>().map(|spec| spec.data.values);
    let own_table = rows.and_then(|rows| Table::from_json(rows.text()));
    let limit = text::count(MAX_VALUES, "value");
    Chart {
        title: String::new(),
        table_name: None,
        data: own_table.map(Arc::new).or(table),
        plots: Err(format!(
            "askgrid cannot draw a chart over the limit of {limit}."
        )),
        notes: Vec::new(),
        spec,
    }
}
