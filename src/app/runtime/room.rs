//! Remembering how the user has sized the panes.

use serde_json::json;

use crate::app::room::Room;
use crate::store::{self, Store};

const NOTE: &str = "sizes of the panes";

/// Sizes that cannot be read are the usual ones.
pub fn read(store: &Store) -> store::Result<Room> {
    let note = store.note(NOTE)?.unwrap_or_default();
    Ok(serde_json::from_str(&note).unwrap_or_default())
}

pub fn save(store: &mut Store, room: &Room) -> store::Result<()> {
    store.set_note(NOTE, &json!(room).to_string())
}
