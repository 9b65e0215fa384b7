//! Text, as a table of each format.
#![no_main]

use askgrid::chart::Chart;
use askgrid::table::{Table, markdown};
use askgrid::text::Rope;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let prose = Rope::from(text);
    let delimited = Table::from_delimited(text).ok();
    let in_prose = markdown::locate(&prose)
        .into_iter()
        .map(|table| Table::from_markdown(&prose, table));
    let others = [
        delimited.as_ref().map(Table::tidied),
        delimited,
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
