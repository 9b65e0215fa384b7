//! The chart editor's form.

use super::binder::{Binder, or_none};
use super::{Columns, names};
use crate::chart::design::{ChartKind, Design, Order, Stacking};
use crate::table::Kind;
use crate::table::step::Aggregate;

const KINDS: [(ChartKind, &str); 6] = [
    (ChartKind::Bars, "bars"),
    (ChartKind::Columns, "columns"),
    (ChartKind::Line, "line"),
    (ChartKind::Area, "area"),
    (ChartKind::Points, "points"),
    (ChartKind::Heatmap, "heatmap"),
];
const ORDERS: [(Order, &str); 4] = [
    (Order::Table, "as the table"),
    (Order::Label, "by label"),
    (Order::LargestFirst, "largest first"),
    (Order::SmallestFirst, "smallest first"),
];
const STACKINGS: [(Stacking, &str); 3] = [
    (Stacking::Stacked, "stacked"),
    (Stacking::SideBySide, "side by side"),
    (Stacking::Shares, "to 100%"),
];

pub(super) fn bind(design: &mut Design, columns: &Columns<'_>, form: &mut Binder<'_>) {
    let numbers = names(columns, |column| column.kind() == Kind::Number);
    let labels = or_none("none", names(columns, |column| !column.is_measure()));
    let aggregates = or_none("auto", Aggregate::ALL.map(|it| (it, it.name())));
    form.one("Kind", &KINDS, &mut design.kind);
    form.one("Labels", &names(columns, |_| true), &mut design.base);
    form.many("Values", &numbers, &mut design.values);
    form.one("Measure", &aggregates, &mut design.aggregate);
    form.one("Series", &labels, &mut design.series);
    form.one("Order", &ORDERS, &mut design.order);
    form.one("Stacking", &STACKINGS, &mut design.stacking);
    form.text("Title", &mut design.title);

    let has_several_values = design.values.len() > 1;
    form.require(
        !has_several_values || design.series.is_none(),
        "Several values are the series themselves. Tick one value, or choose no series",
    );
    form.require(
        design.kind != ChartKind::Heatmap || has_several_values || design.series.is_some(),
        "A heatmap needs a series, or several values",
    );
}
