//! What must hold for whatever the targets manage to read.

use askgrid::artifact::{QueryResult, Turn, sql};
use askgrid::chart::{Chart, svg};
use askgrid::conversation::{Kind, Log, Question, Record, Thread};
use askgrid::export::report::Report;
use askgrid::export::{self, Format, Formulas};
use askgrid::table::Table;
use askgrid::table::query::{Query, Sort};
use askgrid::table::summary::Summary;

pub fn read(kind: Kind, records: Vec<Record>) -> Turn {
    let question = Question::new(kind, "?", Thread::default());
    Turn::from(Log {
        question,
        records,
        elapsed_ms: 0,
        is_live: false,
    })
}

/// A turn can be searched and exported, and its page holds nothing that runs or loads.
pub fn check_turn(turn: &Turn) {
    turn.searchable(10);
    let mut page = Vec::new();
    Report::Html
        .write("", std::slice::from_ref(turn), &mut page)
        .unwrap();
    let page = String::from_utf8(page).unwrap();
    assert!(
        !["<script", "<img", "href=\"javascript"]
            .iter()
            .any(|markup| page.contains(markup))
    );
    Report::Notebook
        .write("", std::slice::from_ref(turn), &mut std::io::sink())
        .unwrap();
    for query in turn.results().filter_map(|result| result.sql.as_deref()) {
        assert_eq!(
            sql::tokens(query)
                .iter()
                .map(|token| token.0)
                .collect::<String>(),
            query
        );
    }
}

/// Sorting keeps every row, the statistics can be had, and an export as JSON reads back the same.
pub fn check_table(table: &Table) {
    for (column, values) in table.columns().iter().enumerate().take(4) {
        let sort = Sort {
            column,
            descending: column % 2 == 1,
        };
        let query = Query {
            sort: Some(sort),
            filters: Vec::new(),
        };
        let mut rows = query.rows(table);
        Summary::of(values, &rows);
        rows.sort_unstable();
        assert!(rows.into_iter().eq((0..).take(table.len())));
        assert!(table.grouped(column).len() <= table.len());
    }
    let result = QueryResult {
        table: Some(table.clone().into()),
        ..QueryResult::default()
    };
    let mut json = Vec::new();
    export::write(&result, Format::Json, Formulas::Raw, &mut json).unwrap();
    let back = Table::from_json(str::from_utf8(&json).unwrap()).unwrap_or_default();
    assert!(
        back.len() == table.len() && (0..table.len()).all(|row| back.row(row).eq(table.row(row)))
    );
}

/// A chart is refused, or else every place in its picture is a number and every stop can be read
/// out.
pub fn check_chart(chart: &Chart) {
    chart.standalone_spec();
    let Ok(picture) = svg::draw(chart) else {
        return;
    };
    let mut tags = picture.split('<').filter_map(|tag| tag.split('>').next());
    assert!(
        !tags.any(|tag| tag.contains("NaN") || tag.contains("inf")),
        "{picture}"
    );
    for plot in chart.plots.iter().flatten() {
        assert!((0..plot.stops().min(50)).all(|stop| !plot.readout(stop).is_empty()));
    }
}
