//! The layouts of the last frame, so that the next one lays out only what changed.

use std::any::Any;
use std::collections::HashMap;
use std::hash::{BuildHasher, Hash};
use std::rc::Rc;
use std::sync::Arc;

use super::lines::Lines;
use super::theme::Palette;

#[derive(Default)]
pub struct Cache {
    this_frame: HashMap<u64, Kept>,
    last_frame: HashMap<u64, Kept>,
    /// How many layouts have been made.
    pub layouts: usize,
    /// The colours that they are all made for.
    pub palette: Palette,
}

struct Kept {
    lines: Rc<Lines>,
    /// Keeps an address in the key from being given to anything else.
    _source: Option<Arc<dyn Any>>,
}

impl Cache {
    pub fn with_palette(palette: Palette) -> Self {
        Self {
            palette,
            ..Self::default()
        }
    }

    /// `key` must cover everything that the lines depend on.
    pub fn get(&mut self, key: impl Hash, lay_out: impl FnOnce() -> Lines) -> Rc<Lines> {
        self.keep(key, None, lay_out)
    }

    /// Like [`Self::get`], for lines of a `source` that is too big to hash and never changes.
    pub fn of<T: Any>(
        &mut self,
        source: &Arc<T>,
        key: impl Hash,
        lay_out: impl FnOnce() -> Lines,
    ) -> Rc<Lines> {
        self.keep((Arc::as_ptr(source), key), Some(source.clone()), lay_out)
    }

    fn keep(
        &mut self,
        key: impl Hash,
        source: Option<Arc<dyn Any>>,
        lay_out: impl FnOnce() -> Lines,
    ) -> Rc<Lines> {
        let key = self.this_frame.hasher().hash_one(key);
        if let Some(kept) = self.this_frame.get(&key) {
            return kept.lines.clone();
        }
        let kept = match self.last_frame.remove(&key) {
            Some(kept) => kept,
            None => {
                self.layouts += 1;
                Kept {
                    lines: lay_out().into(),
                    _source: source,
                }
            }
        };
        let lines = kept.lines.clone();
        self.this_frame.insert(key, kept);
        lines
    }

    pub fn end_frame(&mut self) {
        self.last_frame = self.this_frame.drain().collect();
    }
}
