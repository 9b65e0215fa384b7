//! A Vega-Lite spec, through to its SVG. One that brings no rows draws a table with a column of
//! each kind.
#![no_main]

use std::sync::{Arc, LazyLock};

use askgrid::a2a::Json;
use askgrid::chart::Chart;
use askgrid::table::Table;

static ROWS: LazyLock<Option<Arc<Table>>> = LazyLock::new(|| {
    let rows = "k,g,d,v,w\n\
                a,x,2026-01-31,1,0.5\n\
                a,y,2026-02-01,-2,\n\
                b,x,2027-02-01 10:30,30,9007199254740993\n";
    Table::from_delimited(rows).ok().map(Arc::new)
});

libfuzzer_sys::fuzz_target!(|text: &str| {
    let Some(spec) = Json::parse(text) else {
        return;
    };
    Chart::is_spec(&spec);
    askgrid_fuzz::check_chart(&Chart::read(spec, ROWS.clone()));
});
