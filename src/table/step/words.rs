//! Each step in a few words, for the list above the grid.

use std::fmt;

use itertools::Itertools;

use super::{GroupKey, Measure, Pivot, SortKey, Step, Whole};

impl fmt::Display for Step {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Sort { keys } => write!(out, "sorted by {}", keys.iter().join(", ")),
            Self::Filter { column, condition } if condition.starts_with(['<', '>', '=', '!']) => {
                write!(out, "{column} {condition}")
            }
            Self::Filter { column, condition } => write!(out, "{column} has “{condition}”"),
            Self::Top {
                column,
                count,
                with_rest,
            } => {
                let rest = if *with_rest { " and the rest" } else { "" };
                write!(out, "top {count} by {column}{rest}")
            }
            Self::Hide { column } => write!(out, "{column} hidden"),
            Self::Move { column, position } => {
                write!(out, "{column} as column {}", position.saturating_add(1))
            }
            Self::Rename { column, name } => write!(out, "{column} renamed {name}"),
            Self::Format { columns, format } => write!(out, "{} as {format}", columns.join(", ")),
            Self::Retype { column, to } => write!(out, "{column} read as {}", to.name()),
            Self::Compute { name, expression } => write!(out, "{name} = {expression}"),
            Self::Window {
                function,
                column,
                within,
            } => {
                write!(out, "{} of {column}", function.name())?;
                if !within.is_empty() {
                    write!(out, " within {}", within.join(", "))?;
                }
                Ok(())
            }
            Self::Period { column, period } => write!(out, "{} of {column}", period.name()),
            Self::Group { by, .. } => write!(out, "grouped by {}", by.join(", ")),
            Self::Pivot(pivot) => pivot.fmt(out),
            Self::Unpivot { .. } => out.write_str("unpivoted"),
            Self::Drill { keys } => write!(out, "rows behind {}", keys.iter().join(", ")),
            Self::Totals => out.write_str("totals"),
            Self::Unknown(saved) => out.write_str(saved["step"].as_str().unwrap_or("a step")),
        }
    }
}

impl fmt::Display for Pivot {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rows = self.rows.join(", ");
        write!(
            out,
            "pivot of {} by {rows} and {}",
            self.measure, self.across
        )?;
        out.write_str(match self.share_of {
            None => "",
            Some(Whole::Row) => ", as shares of each row",
            Some(Whole::Column) => ", as shares of each column",
            Some(Whole::Table) => ", as shares of all",
        })
    }
}

impl fmt::Display for Measure {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Count => out.write_str("count"),
            Self::Of(aggregate, column) => write!(out, "{}({column})", aggregate.name()),
        }
    }
}

impl fmt::Display for SortKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let arrow = if self.descending { '↓' } else { '↑' };
        write!(out, "{} {arrow}", self.column)
    }
}

impl fmt::Display for GroupKey {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let value = self.value.as_deref().unwrap_or("null");
        write!(out, "{} = {value}", self.column)
    }
}
