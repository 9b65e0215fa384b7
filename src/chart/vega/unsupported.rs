//! The parts of a spec that cannot be drawn truthfully.

use super::{MAX_LAYERS, MAX_MARKS};
use crate::text;

/// Why a chart is refused. Each message completes the sentence "askgrid cannot draw …".
#[derive(Debug, thiserror::Error)]
pub(super) enum Unsupported {
    #[error("several charts in one (“{0}”)")]
    Composition(&'static str),
    #[error("a map")]
    Map,
    #[error("a chart of only rules or text")]
    OnlyRulesOrText,
    #[error("layers with different axes")]
    DifferentAxes,

    #[error("data at a URL, which it never fetches")]
    DataAtUrl,
    #[error("a generated sequence")]
    Sequence,
    #[error("a chart with no rows")]
    NoRows,
    #[error("data that is not a list of rows")]
    NotRows,
    #[error("the transform “{0}”")]
    Transform(String),
    #[error("the field “{0}”, which its data lacks")]
    MissingField(String),
    #[error("“{}” in {column} as a number", text::clip(.cell, 30))]
    NotANumber { cell: String, column: String },
    #[error("“{}” in {column} as a date", text::clip(.cell, 30))]
    NotADate { cell: String, column: String },

    #[error("a spec with no mark")]
    NoMark,
    #[error("the mark “{0}”")]
    Mark(String),
    #[error("a stepped line")]
    SteppedLine,
    #[error("a line that runs downward")]
    DownwardLine,
    #[error("the order channel of a line")]
    LineOrder,
    #[error("a centred stack")]
    CentredStack,
    #[error("a pie with no theta field")]
    PieWithoutTheta,
    #[error("a pie of negative values, or of nothing")]
    PieWithoutShares,
    #[error("rectangles with no amount as their colour")]
    HeatmapWithoutAmount,
    #[error("rectangles on one axis")]
    HeatmapOnOneAxis,
    #[error("a heatmap with several values for one cell and no aggregate")]
    HeatmapWithRepeats,
    #[error("a rule for each row")]
    RulePerRow,
    #[error("a rule that is not at a number")]
    RuleWithoutNumber,

    #[error("the {0} channel")]
    Channel(&'static str),
    #[error("a chart with no quantitative axis")]
    NoQuantitativeAxis,
    #[error("a {0} scale")]
    Scale(String),
    #[error("imputed values")]
    Imputation,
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
    #[error("an aggregate on two channels")]
    TwoAggregates,

    #[error("more than {MAX_LAYERS} layers")]
    TooManyLayers,
    #[error("{0} series")]
    TooManySeries(usize),
    #[error("more than {}", text::count(MAX_MARKS, "mark"))]
    TooManyMarks,
    #[error("a fold of so much data")]
    FoldTooLarge,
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
