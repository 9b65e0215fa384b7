//! The steps that hide, move, rename, format and compute columns.

use super::{ColumnName, Stage, StepError};
use crate::table::format::ColumnFormat;
use crate::table::sql;

pub(super) fn hide(stage: &Stage, name: &str) -> Result<Stage, StepError> {
    let hidden = stage.table.index_of(name)?;
    let mut next = stage.clone();
    next.columns.retain(|&shown| shown != hidden);
    if next.columns.is_empty() {
        return Err(StepError::NothingLeft);
    }
    Ok(next)
}

pub(super) fn shift(stage: &Stage, name: &str, position: usize) -> Result<Stage, StepError> {
    let moved = stage.table.index_of(name)?;
    let mut next = stage.clone();
    if let Some(from) = next.columns.iter().position(|&shown| shown == moved) {
        next.columns.remove(from);
        next.columns.insert(position.min(next.columns.len()), moved);
    }
    Ok(next)
}

pub(super) fn rename(stage: &Stage, old: &str, new: &str) -> Result<Stage, StepError> {
    let index = stage.table.index_of(old)?;
    if new.to_lowercase() != old.to_lowercase() {
        check_new_name(stage, new)?;
    }
    let names = stage.table.unique_names();
    let mut next = stage.with_columns(|columns| {
        // Otherwise the twin of a renamed column would lose its number.
        for (column, name) in columns.iter_mut().zip(names) {
            column.name = name;
        }
        let column = &mut columns[index];
        column.reading.additivity = Some(column.additivity());
        new.clone_into(&mut column.name);
    });
    next.renames.push((old.to_owned(), new.to_owned()));
    Ok(next)
}

pub(super) fn format(
    stage: &Stage,
    names: &[ColumnName],
    format: &ColumnFormat,
) -> Result<Stage, StepError> {
    let mut formatted = Vec::new();
    for index in stage.table.indices_of(names)? {
        formatted.push((index, stage.table.columns[index].formatted(format)?));
    }
    Ok(stage.with_columns(|columns| {
        for (index, column) in formatted {
            columns[index] = column;
        }
    }))
}

pub(super) fn compute(stage: &Stage, name: &str, expression: &str) -> Result<Stage, StepError> {
    check_new_name(stage, name)?;
    let column = sql::compute(&stage.table, &stage.rows(), name, expression)?;
    Ok(stage.with_new_column(column, None))
}

fn check_new_name(stage: &Stage, name: &str) -> Result<(), StepError> {
    if name.is_empty() {
        Err(StepError::NoName)
    } else if stage.has_column(name) {
        Err(StepError::NameTaken(name.to_owned()))
    } else {
        Ok(())
    }
}
