//! Paths of the released library that have since moved. Nothing in this crate uses them.

pub use crate::chart::Chart;
pub use crate::table::Table;

#[deprecated(note = "use `askgrid::chart`")]
pub mod chart {
    pub use crate::chart::*;
}

#[deprecated(note = "use `askgrid::export`")]
pub mod export {
    pub use crate::export::*;
}

#[deprecated(note = "use `askgrid::table`")]
pub mod table {
    pub use crate::table::*;
}
