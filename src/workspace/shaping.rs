//! What the analyst did to the results of a turn: reading it from the store, and saving it.
