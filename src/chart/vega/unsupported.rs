//! The parts of a spec that cannot be drawn truthfully.

use super::{MAX_LAYERS, MAX_MARKS, MAX_PLOTS};
use crate::text;

/// Why a chart is refused. Each message completes the sentence "askgrid cannot draw …".
#[derive(Clone, Debug, thiserror::Error)]
pub(super) enum Unsupported {
    #[error("a map")]
    Map,
    #[error("layers with different axes")]
    DifferentAxes,
    #[error("several charts in one layer")]
    ViewsInLayer,
    #[error("the initial state of “{0}”")]
    Selection(String),

    #[error("data at a URL, which it never fetches")]
    DataAtUrl,
    #[error("a chart with no rows")]
    NoRows,
    #[error("data that is not a list of rows")]
    NotRows,
    #[error("data that is parsed as “{0}”")]
    Parse(String),
    #[error("the field “{0}”, which its data lacks")]
    MissingField(String),
    #[error("“{}” in {column} as a number", text::clip(.cell, 30))]
    NotANumber { cell: String, column: String },
    #[error("“{}” in {column} as a date", text::clip(.cell, 30))]
    NotADate { cell: String, column: String },

    #[error("the transform “{0}”")]
    Transform(String),
    #[error("the transform “{0}” with “{1}”")]
    TransformOption(&'static str, String),
    #[error("a transform without a proper “{0}”")]
    Incomplete(String),
    #[error("a lookup in rows that the spec does not hold")]
    LookupWithoutRows,
    #[error("the expression “{}”, as {cause}", text::clip(.expression, 60))]
    Expression { expression: String, cause: String },
    #[error("the test {0}")]
    Predicate(String),

    #[error("a spec with no mark")]
    NoMark,
    #[error("the mark “{0}”")]
    Mark(String),
    #[error("the interpolation “{0}”")]
    Interpolation(String),
    #[error("the extent {0}")]
    Extent(String),
    #[error("a pie of negative values, or of nothing")]
    PieWithoutShares,
    #[error("several pies in one layer")]
    SeveralPies,
    #[error("a heatmap with several values for one cell and no aggregate")]
    HeatmapWithRepeats,
    #[error("nulls as values (“invalid”)")]
    NullsShown,

    #[error("the {0} channel")]
    Channel(String),
    #[error("the type {0}")]
    Type(String),
    #[error("a chart with no quantitative axis")]
    NoQuantitativeAxis,
    #[error("an offset by an amount")]
    ContinuousOffset,
    #[error("a {0} scale")]
    Scale(String),
    #[error("a position with no scale")]
    NoScale,
    #[error("a log scale that reaches zero")]
    LogOfZero,
    #[error("the domain {0}")]
    Domain(String),
    #[error("imputed values")]
    Imputation,
    #[error("the stack {0}")]
    Stack(String),
    #[error("the binning {0}")]
    Binning(String),
    #[error("the time unit {0}")]
    TimeUnit(String),
    #[error("the sort {0}")]
    Sort(String),
    #[error("the aggregate {0}")]
    Aggregate(String),
    #[error("the {0} of no field")]
    AggregateWithoutField(&'static str),

    #[error("more than {MAX_LAYERS} layers")]
    TooManyLayers,
    #[error("a “{0}” of more than {MAX_PLOTS} plots")]
    TooManyPlots(&'static str),
    #[error("{0} series")]
    TooManySeries(usize),
    #[error("more than {}", text::count(MAX_MARKS, "mark"))]
    TooManyMarks,
    #[error("a “{transform}” into more than {}", text::count(*.most, "row"))]
    TooManyRows {
        transform: &'static str,
        most: usize,
    },
    #[error("a transform into more than {}", text::count(*.0, "field"))]
    TooManyFields(usize),
    #[error("a chart whose transforms take more than 400 MB")]
    TooMuchData,
    #[error("a chart whose transforms take more than 100 million steps")]
    TooMuchWork,
}

impl Unsupported {
    /// The sentence that is shown in place of the chart.
    pub fn sentence(&self) -> String {
        format!(
            "askgrid cannot draw {}.",
            text::clip(&self.to_string(), 200)
        )
    }
}
