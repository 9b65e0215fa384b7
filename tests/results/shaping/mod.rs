//! What analysts do to a table: steps, formats and charts of their own.
