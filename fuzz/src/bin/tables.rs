//! Text, as a table of each format.
#![no_main]

use askgrid::artifact::local;
use askgrid::chart::Chart;
use askgrid::table::{Table, markdown};
use askgrid::text::Rope;

libfuzzer_sys::fuzz_target!(|text: &str| {
    // A user's own file is read with more care, and may be refused.
    local::file("table.csv", text.as_bytes()).ok();
    let prose = Rope::from(text);
    let in_prose = markdown::locate(&prose)
        .into_iter()
        .map(|table| Table::from_markdown(&prose, table));
    let others = [
        Table::from_delimited(text).ok(),
        Table::from_json(text),
        Table::from_json_lines(text).ok(),
    ];
    for table in in_prose.chain(others.into_iter().flatten()) {
        askgrid_fuzz::check_table(&table);
        if let Some(last) = table.columns().len().checked_sub(1) {
            let value = if last > 0 { Some(last) } else { None };
            askgrid_fuzz::check_chart(&Chart::of(table.into(), 0, value, None, &[]));
        }
    }
});
